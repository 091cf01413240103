"""Judges a log. It is one record only, so the verdict says what that leaves open."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from tracetui.arrays import Bools
from tracetui.checker.judge.hypothesis import hypotheses
from tracetui.checker.judge.judge import Demands, Judge
from tracetui.checker.judge.replay import Replay
from tracetui.checker.judge.search import BUDGET, Search
from tracetui.checker.record import TOLERANCE, Evidence, Record
from tracetui.checker.verdict import Verdict
from tracetui.errors import quoted

SHORT = 2000
"""Steps, on so few of which every algorithm can be tried from several starts."""
MOST_NAMES = 5


@np.errstate(all="ignore")
def judge_log(record: Record, start_is_known: bool, demands: Demands) -> Verdict:
    judge = _judge(record, demands) if start_is_known else _with_likeliest_start(record, demands)
    verdict = judge.verdict()
    [record] = judge.search.records
    if verdict.status == "right" and not record.differs(record.initial, record.values).any():
        return _unusable(
            "its values cannot tell a right learner from one by which nothing is learned; "
            "write them with more digits, or log more episodes"
        )
    if verdict.status == "unusable":
        return verdict

    notes = _unvisited_states(record)
    start = np.delete(record.initial, record.case.terminals, 0)
    if not start_is_known:
        if verdict.status == "differs" and np.ptp(start):
            why = "its values seem to have started unequal; give them with --initial FILE"
            return _unusable(" ".join([f"{why}.", *notes]))
        if start.any() or verdict.status != "right":
            verdict = verdict.provided_that(f"values start at {np.median(start):g}")
            notes.append("--initial gives other starting values.")
    rounding = np.max(record.rounding)
    if rounding > 10 * TOLERANCE:
        verdict = verdict.provided_that(
            f"{rounding:g} is near enough, as the values have few digits"
        )
    if missing := _missing_values(record):
        verdict = verdict.provided_that(f"the values that were not given agree: {missing}")
    hidden = _hidden_mistakes(judge.search, verdict) if verdict.status == "right" else []
    if hidden:
        notes += ["This log would look the same with any of these mistakes:", *hidden]
    if verdict.status == "differs" and judge.search.spent >= BUDGET:
        notes.append("The log is too long to try every mistake on. A few episodes may name it.")
    return replace(verdict, notes=tuple(notes))


def _judge(record: Record, demands: Demands) -> Judge:
    return Judge(Evidence([record]), "", demands)


def _unusable(why: str) -> Verdict:
    return Verdict("", "", "unusable", why)


def _listed(names: list[str]) -> str:
    shown = ", ".join(quoted(name, 20) for name in names[:MOST_NAMES])
    return f"{shown} and {len(names) - MOST_NAMES:,} more" if names[MOST_NAMES:] else shown


def _unvisited_states(record: Record) -> list[str]:
    met = {state for step in record.case.steps for state in (step.state, step.next_state)}
    names = [name for state, name in enumerate(record.state_names) if state not in met]
    return [f"These states have values, but are not in the log: {_listed(names)}."] if names else []


def _missing_values(record: Record) -> str:
    entries = dict.fromkeys((step.state, step.action) for step in record.case.steps)
    unknown = np.asarray(record.unknown)
    return _listed([record.entry_name(*entry) for entry in entries if unknown[entry]])


def _with_likeliest_start(record: Record, demands: Demands) -> Judge:
    """A judge with the first start from which some right algorithm fits, or else the likeliest."""
    # What was never visited still holds its first value.
    idle = _known(record) & record.settled.get(0, False)
    level = np.median(record.values[idle]) if idle.any() else 0.0
    first = _judge(replace(record, initial=np.where(idle, record.values, level)), demands)
    if first.search.fitting(hypotheses(first.search.algorithms)) or first.search.unfinished:
        return first
    for other in _other_starts(first.search):
        judge = _judge(replace(record, initial=np.full_like(record.initial, other)), demands)
        mains = [algorithm for algorithm in judge.search.algorithms if algorithm.is_main]
        if any(judge.search.fits(right, may_prune=False) for right in hypotheses(mains)):
            return judge
    return first


def _known(record: Record) -> Bools:
    known = ~np.asarray(record.unknown)
    known[record.case.terminals] = False
    return known


def _other_starts(search: Search) -> Iterator[float]:
    """Round starting values that may explain the final ones, which are linear in the start."""
    [record] = search.records
    raised = replace(record, initial=record.initial + 1)
    linear = [known for known in search.algorithms if known.rules is Replay and not known.is_alias]
    is_short = record.case.length < SHORT
    for right in islice(hypotheses(linear), None if is_short else 2):
        low, high = search.endings(right, record)[:1], search.endings(right, raised)[:1]
        # Both may have been refuted early, but then at entries that were already settled.
        if not (low and high) or low[0].steps != high[0].steps:
            continue
        settled = [entries for k, entries in record.settled.items() if 0 < k <= low[0].episodes]
        known = _known(record) & np.any([*settled, np.zeros_like(record.unknown)], 0)
        slope, gap = (high[0].table - low[0].table)[known], (record.values - low[0].table)[known]
        if not np.abs(slope).max(initial=0) > TOLERANCE:
            break  # the start is forgotten
        shift = slope @ gap / (slope @ slope)
        if known.sum() > 1 and np.abs(gap - shift * slope).max() < 0.01 + np.max(record.rounding):
            yield round(float(record.initial[known][0] + shift), 1)
    if is_short:
        yield from (0.5, 1.0)


def _hidden_mistakes(search: Search, verdict: Verdict) -> list[str]:
    """The mistakes that would have left the same values, of those that the budget covers."""
    [record] = search.records
    found = next(fit for fit in search.best() if fit.algorithm.method == verdict.method)
    algorithm = replace(found.algorithm, traces=(verdict.trace or found.trace,))
    names: dict[str, None] = {}
    for mistake in search.mistakes:
        for faulty in hypotheses([algorithm], (mistake,), found.variants):
            affordable = search.spent + record.case.length <= BUDGET
            if affordable and search.endings(faulty, record) and not search.refutes(record, faulty):
                names[f"  {mistake.name}"] = None
    return list(names)
