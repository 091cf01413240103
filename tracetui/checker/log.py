"""Judges a log. It is one record only, so the verdict says what that leaves open."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from tracetui.arrays import Bools
from tracetui.checker.judge import BUDGET, Demands, Judge
from tracetui.checker.log_file import read_log
from tracetui.checker.record import TOLERANCE, Evidence, Record
from tracetui.checker.replay import FAINT, Replay
from tracetui.checker.theory import theories_of
from tracetui.checker.verdict import Verdict

SHORT = 2000
"""Steps, on so few of which every algorithm can be tried from several starts."""


@np.errstate(all="ignore")
def check_log(
    log: str,
    values: str,
    numbers: tuple[float | None, float, float],
    initial: float | str | None,
    demands: Demands,
) -> Verdict:
    judge = _likeliest(read_log(log, values, numbers, initial), initial is None, demands)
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
    if judge.may_prune:
        summary += f", if it drops traces below {FAINT:g}"
    if (rounding := np.max(record.rounding)) > 10 * TOLERANCE:
        summary += f"; the values have few digits, so this holds only to within {rounding:g}"
    if verdict.status == "right" and (hidden := _hidden_mistakes(judge, verdict)):
        notes += ["This log would look the same with any of these mistakes:", *hidden]
    if verdict.status == "wrong" and not verdict.method and judge.spent >= BUDGET:
        notes.append("The log is too long to try every mistake on. A few episodes may name it.")
    return replace(verdict, file=log, summary=summary, notes=tuple(notes))


def _likeliest(record: Record, start_is_open: bool, demands: Demands) -> Judge:
    """By the first reading on which the log is some right algorithm, or else by the very first."""
    if start_is_open:
        # What was never visited still holds its first value.
        idle = _known(record) & record.settled.get(0, False)
        level = np.median(record.values[idle]) if idle.any() else 0.0
        record = replace(record, initial=np.where(idle, record.values, level))
    first = Judge(Evidence([record]), "", demands)
    for first.may_prune in (False, True):
        if first.fitting(theories_of(first.algorithms, (), ())):
            return first
    first.may_prune = False
    for level in _other_starts(first) if start_is_open and not first.untried else ():
        evenly = replace(record, initial=np.full_like(record.initial, level))
        judge = Judge(Evidence([evenly]), "", demands)
        judge.may_prune = False
        if judge.fitting(theories_of([each for each in judge.algorithms if each.is_main], (), ())):
            return judge
    return first


def _known(record: Record) -> Bools:
    known = ~np.asarray(record.unknown)
    known[record.case.terminals] = False
    return known


def _other_starts(judge: Judge) -> Iterator[float]:
    """Final values are linear in a common starting value. Only a round one is believed."""
    [record] = judge.records
    raised = replace(record, initial=record.initial + 1)
    plain = [each for each in judge.algorithms if each.rules is Replay and not each.is_alias]
    is_short = record.case.length < SHORT
    for theory in islice(theories_of(plain, (), ()), None if is_short else 2):
        low, high = (judge.endings(theory, each)[:1] for each in (record, raised))
        # Both may have been refuted early, but then at entries that were already settled.
        if not (low and high) or low[0].steps != high[0].steps:
            continue
        over = (entries for k, entries in record.settled.items() if 0 < k <= low[0].episodes)
        known = _known(record) & np.any([*over, np.zeros_like(record.unknown)], 0)
        slope, gap = (high[0].table - low[0].table)[known], (record.values - low[0].table)[known]
        if not np.abs(slope).max(initial=0) > TOLERANCE:
            break  # the start is forgotten
        shift = slope @ gap / (slope @ slope)
        if known.sum() > 1 and np.abs(gap - shift * slope).max() < 0.01 + np.max(record.rounding):
            yield round(float(record.initial[known][0] + shift), 1)
    if is_short:
        yield from (0.5, 1.0)


def _hidden_mistakes(judge: Judge, verdict: Verdict) -> list[str]:
    """Those that would have left the same values, as far as the budget lets them be tried."""
    [record] = judge.records
    algorithm = next(each for each in judge.algorithms if each.method == verdict.method)
    algorithm = replace(algorithm, traces=(verdict.trace or algorithm.traces[0],))
    theories = (t for each in judge.mistakes for t in theories_of([algorithm], (each,), ()))
    affordable = islice(theories, max(BUDGET - judge.spent, 0) // record.case.length)
    return [
        *dict.fromkeys(f"  {t.mistakes[0].name}" for t in affordable if judge.agrees(t, record))
    ]
