"""Sets a record beside a right algorithm, and finds the step at which they part."""

from itertools import pairwise

import numpy as np

from tracetui.checker.algorithms import METHODS, Algorithm, LambdaReturn
from tracetui.checker.record import Record
from tracetui.checker.replay import Replay, follow
from tracetui.checker.verdict import Counterexample, WrongStep


def counterexample(
    record: Record, algorithm: Algorithm, rules: type[Replay], trace: str | None
) -> Counterexample:
    first = None
    watched = bool(record.after_each_step or record.deltas) and algorithm.rules is Replay
    watched |= bool(record.after_each_step or record.deltas) and algorithm.method == "watkins"
    for before, learner in pairwise(follow(rules, record, trace)):
        if watched and not first and not learner.agrees_so_far():
            first = _wrong_step(before, learner)
    differs = record.differs(learner.table, record.values, learner.slack)
    if not first and not issubclass(rules, LambdaReturn):
        # Unwatched, a value shows that it went wrong no later than the last step to move it.
        last_moves: dict[int, tuple[Replay, Replay]] = {}
        for before, after in pairwise(follow(rules, record, trace)):
            moved = np.flatnonzero(differs.ravel() & (after.w != before.w))
            last_moves |= dict.fromkeys(moved.tolist(), (before, after))
        if last_moves:
            earliest = min(last_moves.values(), key=lambda pair: pair[0].steps)
            first = _wrong_step(*earliest)._replace(actual=None, logged_delta=None)
    playable = algorithm.method in METHODS and rules.__bases__ == (algorithm.rules,)
    playable &= not (record.case.control and algorithm.method == "lambda-return")
    playable &= not algorithm.is_alias
    method = algorithm.method if playable else None
    title = algorithm.describe(trace)
    return Counterexample(record, method, trace, title, learner.table, differs, first)


def _wrong_step(before: Replay, after: Replay) -> WrongStep:
    record = after.record
    return WrongStep(
        before.episodes + 1,
        before.age + 1,
        after.step,
        after.delta.item(0),
        after.used.reshape(after.table.shape),
        before.table,
        after.table,
        record.after_each_step[before.steps] if record.after_each_step else None,
        record.deltas[before.steps] if record.deltas else None,
    )
