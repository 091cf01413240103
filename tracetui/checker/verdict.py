"""What the checker finds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tracetui.arrays import Bools, Floats
from tracetui.checker.record import Case, Record, Transition
from tracetui.export.records import run_command
from tracetui.settings.defaults import IN_THE_APP
from tracetui.settings.options import read_options
from tracetui.settings.settings import resolve
lazy from tracetui.checker.report import report

STATUSES = {"right": 0, "differs": 1, "wrong": 1, "unusable": 2}
"""Each with its exit status."""


class WrongStep(NamedTuple):
    """The first step that goes wrong. Tables are shaped as a record's."""

    episode: int
    number: int
    """Within its episode. Both count from 1."""
    step: Transition
    delta: float
    traces: Floats
    before: Floats
    expected: Floats
    actual: Floats | None
    """None where the values could not be watched."""
    logged_delta: float | None = None


@dataclass(frozen=True, eq=False)
class Counterexample:
    record: Record
    method: str | None
    """As the app names it, if the app has it."""
    trace: str | None
    held_against: str
    """The algorithm, in words."""
    expected: Floats
    differs: Bools
    first_wrong_step: WrongStep | None

    @property
    def case(self) -> Case:
        return self.record.case

    @property
    def initial(self) -> Floats:
        return self.record.initial

    @property
    def actual(self) -> Floats:
        return self.record.values

    @cached_property
    def command(self) -> str | None:
        """It plays the episodes in the app, and starts paused."""
        case = self.case
        start = self.initial[case.live_states]
        if not (case.options and self.method and np.isfinite(start).all()):
            return None
        options = {"alpha": case.alpha, "gamma": case.gamma, "lam": case.lam, "trace": self.trace}
        options["initial"] = start.item(0) if np.ptp(start) == 0 else None
        settings = resolve(read_options({**case.options, **options, "method": self.method}))
        return run_command(["--paused"], settings, IN_THE_APP)


@dataclass(frozen=True, repr=False)
class Verdict:
    file: str
    function: str
    status: str
    """One of STATUSES."""
    summary: str
    trace: str | None = None
    """The kind that it has, where that can be told."""
    mistake: str | None = None
    advice: str | None = None
    counterexample: Counterexample | None = None
    method: str | None = None
    """The algorithm that it is, or that it is a faulty form of."""
    notes: tuple[str, ...] = ()
    provided: tuple[str, ...] = ()
    """All that was assumed. The summary ends with it."""

    def provided_that(self, *provisos: str) -> Verdict:
        summary, provided = self.summary, self.provided
        for proviso in provisos:
            summary += f", and that {proviso}" if provided else f", provided that {proviso}"
            provided = (*provided, proviso)
        return replace(self, summary=summary, provided=provided)

    @property
    def headline(self) -> str:
        where = ":".join(filter(None, (self.file, self.function)))
        return f"{where}: {self.status}: {self.summary}"

    def __repr__(self) -> str:
        """The whole report, so that a notebook shows it."""
        return "\n".join(report(self))


def our_fault(error: Exception) -> str:
    return f"a fault in tracetui's checker, not in your program ({error!r:.200})"
