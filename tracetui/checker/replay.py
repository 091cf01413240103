"""The real rules replayed on a record, with a hook wherever learners differ or go wrong."""

from collections.abc import Iterator
from copy import copy
from functools import cache
from math import isclose
from typing import Any, Self

import numpy as np

from tracetui.arrays import Floats, Number
from tracetui.checker.record import Record, Step
from tracetui.rules.control import cleared
from tracetui.rules.td import accumulating, dutch, replacing, td_error, td_lambda, true_online

FAINT = 1e-3
"""A right learner may drop traces below this."""
MOST_BRANCHES = 64
TRACE_RULES = {"accumulating": accumulating, "replacing": replacing, "dutch": dutch}


class Undecided(Exception):
    """The record leaves too many of the learner's choices open."""


class Replay:
    """On-line TD(λ), which is Sarsa(λ) where entries are pairs of a state and an action.

    Attributes are replaced and never changed in place, so a shallow copy is a branch.
    """

    step: Step
    x: Floats
    delta: Floats
    used: Floats
    """The traces that the latest update used."""

    def __init__(self, record: Record, trace: str | None) -> None:
        self.record, self.case, self.kind = record, record.case, trace
        self.width = record.initial.shape[1]
        self.w = record.initial.ravel()
        self.z = np.zeros_like(self.w)
        self.steps = self.episodes = self.age = 0
        self.old_value: Floats | None = None
        self.slack = 0.0
        """The most that dropping faint traces can have changed a value."""

    @property
    def table(self) -> Floats:
        return self.w.reshape(-1, self.width)

    def readings(self, step: Step, last: bool) -> list[Step]:
        """What the learner may have made of a step. At a cut, its next action is not on record."""
        if step.done or not last:
            return [step]
        unseen = self.case.control and step.next_action is None
        steps = self.with_any_next_action(step) if unseen else [step]
        # Where the learner ends an episode of its own accord, that end may be part of its task.
        return steps if step.truncated else [*steps, step._replace(done=True)]

    def with_any_next_action(self, step: Step) -> list[Step]:
        return [step._replace(next_action=action) for action in range(self.width)]

    def after(self, step: Step, last: bool) -> Self:
        branch = copy(self)
        branch.step, branch.x = step, self.features(step.state, step.action)
        branch.learn()
        branch.steps, branch.age = self.steps + 1, self.age + 1
        if self.record.may_prune and 0 < (self.case.gamma * self.case.lam) ** branch.age < FAINT:
            # Each such step may lose a little, but learning also makes up for earlier losses.
            lost = 2 * FAINT * abs(branch.delta.item(0))
            branch.slack = max(
                self.slack, min(self.slack + lost * (self.case.alpha or 1), 5 * lost)
            )
        if last:
            branch.end_episode()
            branch.episodes, branch.age, branch.old_value = self.episodes + 1, 0, None
        return branch

    def learn(self) -> None:
        value, next_value = self.value(self.step.state, self.step.action), self.next_value()
        self.delta = self.error(value, next_value)
        drift = 0 * value if self.old_value is None else value - self.old_value
        self.w, self.z = self.updated(drift)
        self.old_value, self.used = next_value[:1], self.z

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        common = self.w, self.z, self.x, self.delta, self.alpha(), self.decay()
        if self.kind == "dutch":
            return true_online(*common, drift)
        return td_lambda(*common, self.trace)

    def trace(self, z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        if self.kind == "clearing":
            return replacing(cleared(z, self.features(self.step.state)), x, decay, alpha)
        return TRACE_RULES[self.kind or "accumulating"](z, x, decay, alpha)

    def features(self, state: int, action: int | None = None) -> Floats:
        """Without an action, those of all the state's actions."""
        x = np.zeros(self.w.size)
        x[self.place(state, action)] = 1
        return x

    def place(self, state: int, action: int | None) -> slice:
        if action is None or self.width == 1:
            return slice(state * self.width, (state + 1) * self.width)
        return slice(state * self.width + action, state * self.width + action + 1)

    def value(self, state: int, action: int | None = None) -> Floats:
        """Without an action, that of each."""
        return self.w[self.place(state, action)]

    def next_value(self) -> Floats:
        return np.zeros(1) if self.ends() else self.ahead()

    def ends(self) -> bool:
        return self.step.done

    def ahead(self) -> Floats:
        return self.value(self.step.next_state, self.step.next_action or 0)

    def error(self, value: Floats, next_value: Floats) -> Floats:
        delta: Floats = td_error(self.reward(), self.gamma(), next_value, value)
        return delta

    def reward(self) -> float:
        return self.step.reward

    def gamma(self) -> float:
        return self.case.gamma

    def decay(self) -> Number:
        return self.case.gamma * self.case.lam

    def alpha(self) -> Number:
        return 1.0 if self.case.alpha is None else self.case.alpha

    def end_episode(self) -> None:
        self.z = np.zeros_like(self.z)

    def is_credible(self) -> bool:
        """Whatever was fitted to the record is something that a right learner would choose."""
        return True

    def agrees(self, values: Floats) -> bool:
        return not self.record.differs(self.table, values, self.slack).any()

    def agrees_so_far(self) -> bool:
        """With what the record has of the latest step."""
        watched = self.record.after_each_step
        if self.record.deltas:
            return isclose(self.delta.item(0), self.record.deltas[self.steps - 1], abs_tol=1e-3)
        return not watched or self.agrees(watched[self.steps - 1])


@cache
def combined(parts: tuple[Any, ...]) -> type[Replay]:
    """A learner with the departures of all these subclasses, the first applied last."""
    return type("Combined", parts, {})


def replay(rules: type[Replay], record: Record, trace: str | None) -> Replay | None:
    """The learner at the record's end, if some reading of its steps leads to its values."""
    branches = [rules(record, trace)]
    for episode in record.case.episodes:
        for index, step in enumerate(episode, 1):
            last = index == len(episode)
            branches = [
                branch.after(reading, last)
                for branch in branches
                for reading in branch.readings(step, last)
            ]
            if len(branches) > 1:
                branches = _thinned(branches)
    return next((b for b in branches if b.agrees(record.values) and b.is_credible()), None)


def follow(rules: type[Replay], record: Record, trace: str | None) -> Iterator[Replay]:
    """The learner before the first step and after each, by the likeliest reading of it."""
    yield (learner := rules(record, trace))
    for episode in record.case.episodes:
        for index, step in enumerate(episode, 1):
            last = index == len(episode)
            branches = [learner.after(reading, last) for reading in learner.readings(step, last)]
            yield (learner := _thinned(branches)[0] if len(branches) > 1 else branches[0])


def _thinned(branches: list[Replay]) -> list[Replay]:
    # A learner may update a step late, so a branch is dropped only if another one agrees.
    likely = [branch for branch in branches if branch.agrees_so_far()] or branches
    if (first := likely[0]).record.after_each_step and first.agrees_so_far():
        seen = first.record.after_each_step[first.steps - 1]
        misses = [np.abs(branch.table - seen).max() for branch in likely]
        likely = [
            b for b, miss in zip(likely, misses, strict=True) if not miss > min(misses) + 1e-6
        ]
    distinct = {(each.w.round(10).tobytes(), each.z.tobytes()): each for each in reversed(likely)}
    if len(distinct) > MOST_BRANCHES:
        raise Undecided
    return list(reversed(distinct.values()))
