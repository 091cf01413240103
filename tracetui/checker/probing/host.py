"""What grafted code calls, in place of its own world."""

import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.probing.env import ENV
from tracetui.checker.probing.world import Misuse

PLAIN = Real, tuple, list, np.ndarray
MOST_IDLE_TURNS = 100


class Host:
    def __init__(self) -> None:
        self._turns = 0
        """Those that the loop has begun since its latest step."""
        self._features: dict[Any, dict[str, int]] = defaultdict(dict)
        self._forms: dict[Any, Any] = {}
        self._fatal: BaseException | None = None

    def tick(self) -> None:
        self._turns += 1
        if self._turns > MOST_IDLE_TURNS:
            self._turns = 0
            raise Misuse("its loop takes no step")

    def start(self, part: int | None) -> Any:
        ENV.world.reset()
        return self.state(part)

    def state(self, part: int | None) -> Any:
        return ENV.state if part is None else ENV.state[part]

    def features(self, name: str, own: Callable[[], Any], *arguments: Any) -> Any:
        """One for each thing that is asked about, in the form that its own function gives."""
        ENV.world.has_features = True
        plain: list[Any] = [each for each in arguments if isinstance(each, PLAIN)]
        key = name, ENV.world.style.cells, ENV.world.style.origin
        known = self._features[key]
        index = known.setdefault(str([np.ravel(each).tolist() for each in plain]), len(known))
        if key not in self._forms:
            with suppress(Exception):
                self._forms[key] = np.array(own()) + 0
        form = self._forms.get(key)
        is_list = form is None or form.dtype.kind == "i"
        if is_list and ("tile" in name.lower() or (form is not None and form.max() > 1)):
            return [index]
        vector = np.zeros(ENV.world.n_features if form is None else form.shape)
        vector.flat[index] = 1
        return vector

    def step(self, layout: str, action: Any = None) -> list[Any]:
        """One a turn, however many lines work out where it leads."""
        world, fields = ENV.world, layout.split()
        if self._turns:
            world.step(tuple(action) if isinstance(action, list | np.ndarray) else action)
        self._turns = 0
        world.shown |= dict.fromkeys(fields, "_")
        parts = iter(ENV.state if fields.count("next_state") > 1 else [ENV.state])
        return [next(parts, 0) if each == "next_state" else self.latest(each) for each in fields]

    def latest(self, field: str) -> Any:
        played = ENV.world.played
        return getattr(played[-1][-1], field, defaultdict(float)) if played else 0

    def is_over(self, state: Any = None) -> bool:
        world = ENV.world
        if not (world.played and world.is_terminal()):
            return False
        return str(state) != str(world.shown_as(world.played[-1][-1].state))

    def action(self) -> int:
        self.excuse(not ENV.world.style.is_steered)
        return ENV.world.action()

    def zeros(self, paired: bool) -> Floats:
        world = ENV.world
        return np.zeros((world.case.states, world.n_actions)[: 1 + paired])

    def excuse(self, is_needed: bool) -> None:
        """Within an `except`. An error from a line that learns passes through every caller."""
        error = sys.exception()
        if error and (is_needed or isinstance(error, Misuse) or error is self._fatal):
            self._fatal = error
            raise error
