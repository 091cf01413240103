"""Sets a record beside a right algorithm, and finds the step at which they part."""

from itertools import pairwise

import numpy as np

from tracetui.checker.judge.algorithms import METHODS, OffLine, StoredReturns
from tracetui.checker.judge.hypothesis import Hypothesis
from tracetui.checker.judge.replay import Replay, follow
from tracetui.checker.record import Record
from tracetui.checker.verdict import Counterexample, WrongStep


def counterexample(record: Record, right: Hypothesis) -> Counterexample:
    algorithm, rules, trace = right.algorithm, right.rules, right.trace
    first = None
    is_stepwise = not issubclass(rules, StoredReturns)
    watched = bool(record.after_each_step or record.deltas) and is_stepwise
    watched &= not issubclass(rules, OffLine)
    last_moves = np.zeros(record.initial.size, int)
    last_steps: dict[int, tuple[Replay, Replay]] = {}
    for before, learner in pairwise(follow(rules, record, trace)):
        if watched and not first and not learner.agrees_so_far():
            first = _wrong_step(before, learner)
        last_moves[learner.w != before.w] = learner.steps
        last_steps[learner.steps] = before, learner
        if learner.steps % 200 == 0:  # to keep only those that may be shown
            last_steps = {k: last_steps[k] for k in set(last_moves.tolist()) if k}
    differs = record.differs(learner.table, record.values, learner.slack)
    moves = last_moves[differs.ravel() & (last_moves > 0)]
    if not first and is_stepwise and moves.size:
        # Unwatched, a value shows that it went wrong no later than the last step to move it.
        first = _wrong_step(*last_steps[moves.min()])._replace(actual=None, logged_delta=None)
    playable = algorithm.method in METHODS and rules.__bases__ == (algorithm.rules,)
    playable &= not (record.case.control and algorithm.method == "lambda-return")
    playable &= not algorithm.is_alias
    method = algorithm.method if playable else None
    return Counterexample(record, method, trace, right.title, learner.table, differs, first)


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
