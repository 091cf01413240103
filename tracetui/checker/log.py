"""Judges a log. It is one record only, so the verdict says what that leaves open."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from tracetui.checker.judge import BUDGET, Demands, Judge
from tracetui.checker.log_file import read_log
from tracetui.checker.record import TOLERANCE, Evidence, Record
from tracetui.checker.replay import FAINT, Replay, follow
from tracetui.checker.theory import theories_of
from tracetui.checker.verdict import Verdict


@np.errstate(all="ignore")
def check_log(
    log: str,
    values: str,
    numbers: tuple[float | None, float, float],
    initial: float | str | None,
    demands: Demands,
) -> Verdict:
    as_read = read_log(log, values, numbers, initial)
    judge = _likeliest(_readings(as_read, initial is None), demands)
    verdict, [record] = judge.verdict(), judge.records
    summary, notes = verdict.summary, []
    start = np.delete(record.initial, record.case.terminals, 0)
    if initial is None and verdict.status == "wrong" and not verdict.method:
        if np.ptp(start):
            summary = "its values seem to have started unequal; give them with --initial FILE"
            return Verdict(log, "", "unusable", summary)
        summary += f", if values start at {start.item(0):g}"
    if initial is None and (start.any() or verdict.status == "wrong"):
        notes.append(f"Values were taken to start at {np.median(start):g}; --initial gives others.")
    if record.may_prune:
        summary += f", if it drops traces below {FAINT:g}"
    if (rounding := np.max(record.rounding)) > 10 * TOLERANCE:
        summary += f"; the values have few digits, so this holds only to within {rounding:g}"
    if verdict.status == "right" and (hidden := _hidden_mistakes(judge, verdict)):
        notes += ["This log would look the same with any of these mistakes:", *hidden]
    if verdict.status == "wrong" and not verdict.method and judge.spent >= BUDGET:
        notes.append("The log is too long to try every mistake on. A few episodes may name it.")
    return replace(verdict, file=log, summary=summary, notes=tuple(notes))


def _likeliest(readings: Iterator[Record], demands: Demands) -> Judge:
    """The first reading by which the log is some right algorithm, or else the very first."""
    judges: list[Judge] = []
    for record in readings:
        judge = Judge(Evidence([record]), "", demands)
        algorithms = [each for each in judge.algorithms if each.is_main or not judges]
        if judge.fitting(theories_of(algorithms, (), ())):
            return judge
        judges.append(judge)
    return judges[0]


def _readings(record: Record, start_is_open: bool) -> Iterator[Record]:
    """What else may have been so, of all that a log does not say. The likeliest comes first."""
    if start_is_open:
        # What was never visited still holds its first value.
        idle = ~np.asarray(record.unknown)
        idle[record.case.terminals] = False
        for step in record.case.steps:
            idle[step.state, step.action] = False
        level = np.median(record.values[idle]) if idle.any() else 0.0
        record = replace(record, initial=np.where(idle, record.values, level))
    yield record
    yield replace(record, may_prune=True)
    for level in dict.fromkeys([0.5, *_fitted_starts(record), 1.0]) if start_is_open else ():
        yield replace(record, initial=np.full_like(record.initial, level))


def _fitted_starts(record: Record) -> Iterator[float]:
    """Final values are linear in a common starting value. Only a round one is believed."""
    for trace in ("accumulating", "replacing", "dutch"):
        starts = (replace(record, initial=np.full_like(record.initial, c)) for c in (0, 1))
        low, high = ([*follow(Replay, each, trace)][-1].table for each in starts)
        known = ~np.asarray(record.unknown)
        known[record.case.terminals] = False
        slope, gap = (high - low)[known], (record.values - low)[known]
        if known.sum() > 1 and np.isfinite(level := slope @ gap / (slope @ slope)):
            yield round(float(level), 1)


def _hidden_mistakes(judge: Judge, verdict: Verdict) -> list[str]:
    """Those that would have left the same values, as far as the budget lets them be tried."""
    [record] = judge.records
    algorithm = next(each for each in judge.algorithms if each.method == verdict.method)
    algorithm = replace(algorithm, traces=(verdict.trace or algorithm.traces[0],))
    theories = (t for each in judge.mistakes for t in theories_of([algorithm], (each,), ()))
    affordable = islice(theories, BUDGET // record.case.length)
    return [
        *dict.fromkeys(f"  {t.mistakes[0].name}" for t in affordable if judge.agrees(t, record))
    ]
