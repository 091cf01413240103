"""Two closer ways to watch a call than reading its table of values."""

import sys
from contextlib import suppress
from functools import cached_property
from types import FrameType
from typing import Any

import numpy as np

from tracetui.checker.probing.addresses import Snapshot, snapshot
from tracetui.checker.probing.calling import Call
from tracetui.checker.probing.tables import Route


class Survey(Call):
    @cached_property
    def snapshots(self) -> dict[int, Snapshot]:
        return {}

    def _look(self, steps: int) -> None:
        self.scopes.note_callers()
        if self.route and (not steps or steps not in self.snapshots):
            self.snapshots[steps] = snapshot(self.scopes.at(self.route))


def undoes_a_bump(call: Call) -> bool:
    """Watches it line by line for a table, other than its values, that rises and is wiped."""
    risen: dict[Route, int] = {}
    undone: set[int] = set()

    def on_line(frame: FrameType, *_: Any) -> Any:
        if frame.f_code not in call.entry.reach:
            return None
        call.scopes.note(frame)
        for route, table in call.tables().items():
            if np.nan_to_num(table).any():
                risen.setdefault(route, call.world.steps)
            elif risen.pop(route, None) == call.world.steps:
                undone.add(call.world.steps)
        return on_line

    before = sys.gettrace()
    sys.settrace(on_line)
    try:
        with suppress(Exception):
            call.run(0)
    finally:
        sys.settrace(before)
    return len(undone) > 1
