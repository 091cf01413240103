"""The real methods replayed on a record, with a hook wherever learners differ or go wrong."""

from collections.abc import Iterator
from functools import cache, lru_cache
from math import isclose
from typing import Any, Self

import numpy as np

from tracetui.arrays import Floats, Number
from tracetui.checker.record import Record, Transition
from tracetui.learning.method import Step
from tracetui.learning.td import TD, TrueOnlineTD
from tracetui.learning.traces import TRACES

FAINT = 1e-3
"""A right learner may drop traces below this."""
MOST_BRANCHES = 64
LONG = 500
"""Steps, past which a replay stops once a value that is final is far off."""
NOTHING = np.zeros(1)


class Undecided(Exception):
    """The record leaves too many of the learner's choices open."""


@cache
def place(width: int, state: int, action: int | None) -> slice:
    """An entry's place in a flat table. Without an action, that of the state's whole row."""
    if action is None or width == 1:
        return slice(state * width, (state + 1) * width)
    return slice(state * width + action, state * width + action + 1)


@lru_cache(256)
def _one_hot(size: int, width: int, state: int, action: int | None) -> Floats:
    x = np.zeros(size)
    x[place(width, state, action)] = 1
    return x


@cache
def _no_features(size: int) -> Floats:
    return np.zeros(size)


class Replay:
    """On-line TD(λ), which is Sarsa(λ) where entries are pairs of a state and an action.

    Attributes are replaced and never changed in place, so a shallow copy is a branch.
    """

    keeps_to_its_episode = True
    """An episode moves only the values of the entries that it visits."""
    step: Transition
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

    def branch(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def readings(self, step: Transition, last: bool) -> list[Transition]:
        """What the learner may have made of a step. At a cut, its next action is not on record."""
        if step.done or not last:
            return [step]
        unseen = self.case.control and step.next_action is None
        steps = self.with_any_next_action(step) if unseen else [step]
        # Where the learner ends an episode of its own accord, that end may be part of its task.
        return steps if step.truncated else [*steps, step._replace(done=True)]

    def with_any_next_action(self, step: Transition) -> list[Transition]:
        return [step._replace(next_action=action) for action in range(self.width)]

    def take(self, step: Transition, last: bool) -> Self:
        self.step, self.x = step, self.features(step.state, step.action)
        self.learn()
        self.steps, self.age = self.steps + 1, self.age + 1
        if 0 < (self.case.gamma * self.case.lam) ** self.age < FAINT:
            # Each such step may lose a little, but learning also makes up for earlier losses.
            lost = 2 * FAINT * abs(self.delta.item(0))
            if 5 * lost > self.slack:
                self.slack = min(self.slack + lost * (self.case.alpha or 1), 5 * lost)
        if last:
            self.end_episode()
            self.episodes, self.age, self.old_value = self.episodes + 1, 0, None
        return self

    def learn(self) -> None:
        value, next_value = self.value(self.step.state, self.step.action), self.next_value()
        self.delta = self.error(value, next_value)
        old = self.old_value if self.kind == "dutch" else None
        self.w, self.z = self.updated(NOTHING if old is None else value - old)
        self.old_value, self.used = next_value[:1], self.z

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        """The method's own step. The hooks have made its target, which it gets as the reward."""
        learner = self.method()(self.w, self.alpha(), 1.0, self.decay(), trace=self.trace)
        value = learner.value(self.x)
        learner.z = self.z
        if isinstance(learner, TrueOnlineTD):
            learner.old_value = value - drift
        delta = self.delta.item() if self.delta.size == 1 else self.delta  # it is quicker so
        learner.learn(Step(self.x, value + delta, next_x=_no_features(self.w.size)))
        return learner.w, learner.z

    def method(self) -> type[TD]:
        return TrueOnlineTD if self.kind == "dutch" else TD

    def trace(self, z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        trace = TRACES[self.kind or "accumulating"]
        if trace.clears:
            z = np.where(self.features(self.step.state), 0.0, z)
        return trace.rule(z, x, decay, alpha)

    def features(self, state: int, action: int | None = None) -> Floats:
        """The entry's one-hot vector. Without an action, it marks all the state's actions."""
        return _one_hot(self.w.size, self.width, state, action)

    def value(self, state: int, action: int | None = None) -> Floats:
        """The entry's value. Without an action, the values of all the state's actions."""
        return self.w[place(self.width, state, action)]

    def next_value(self) -> Floats:
        return NOTHING if self.ends() else self.ahead()

    def ends(self) -> bool:
        return self.step.done

    def ahead(self) -> Floats:
        return self.value(self.step.next_state, self.step.next_action or 0)

    def error(self, value: Floats, next_value: Floats) -> Floats:
        return self.reward() + self.gamma() * next_value - value

    def reward(self) -> float:
        return self.step.reward

    def gamma(self) -> float:
        return self.case.gamma

    def decay(self) -> Number:
        return self.case.gamma * self.case.lam

    def alpha(self) -> Number:
        return 1.0 if self.case.alpha is None else self.case.alpha

    def epsilon(self) -> float:
        return self.case.epsilon or 0.0

    def end_episode(self) -> None:
        self.z = np.zeros_like(self.z)

    def is_credible(self) -> bool:
        """Whether what was fitted to the record is something that a right learner would choose."""
        return True

    @classmethod
    def fit_together(cls, endings: list[Replay]) -> bool:
        """Whether what was fitted to all the records is credible when taken together."""
        return True

    def agrees(self, values: Floats, may_prune: bool = True) -> bool:
        slack = self.slack if may_prune else 0.0
        return self.is_credible() and not self.record.differs(self.table, values, slack).any()

    def agrees_so_far(self) -> bool:
        """Whether it agrees with what the record has of the latest step."""
        watched = self.record.after_each_step
        if self.record.deltas:
            return isclose(self.delta.item(0), self.record.deltas[self.steps - 1], abs_tol=1e-3)
        return not watched or self.agrees(watched[self.steps - 1])


@cache
def combined(parts: tuple[Any, ...]) -> type[Replay]:
    """A learner with the departures of all these subclasses, the first applied last."""
    return type("Combined", parts, {})


def replay(rules: type[Replay], record: Record, trace: str | None) -> list[Replay]:
    """The learner at the record's end, by each reading of its steps, or where it was refuted."""
    branches = [rules(record, trace)]
    is_long = record.case.length > LONG
    settled = record.settled if is_long and rules.keeps_to_its_episode else {}
    for step, last in record.case.turns:
        branches = _branches(branches, step, last)
        entries = settled.get(branches[0].episodes) if last else None
        if entries is not None:
            misses = (record.differs(b.table, record.values, 10 * b.slack) for b in branches)
            if all((miss & entries).any() for miss in misses):
                break
    return branches


def follow(rules: type[Replay], record: Record, trace: str | None) -> Iterator[Replay]:
    """The learner before the first step and after each, by the likeliest reading of it."""
    learner = rules(record, trace)
    yield learner
    for step, last in record.case.turns:
        learner = _branches([learner.branch()], step, last)[0]
        yield learner


def _branches(learners: list[Replay], step: Transition, last: bool) -> list[Replay]:
    if len(learners) == 1:
        readings = learners[0].readings(step, last)
        if len(readings) == 1:
            return [learners[0].take(readings[0], last)]
    forks = [(learner, reading) for learner in learners for reading in learner.readings(step, last)]
    return _thinned([learner.branch().take(reading, last) for learner, reading in forks])


def _thinned(branches: list[Replay]) -> list[Replay]:
    # A learner may update a step late, so a branch is dropped only if another one agrees.
    likely = [branch for branch in branches if branch.agrees_so_far()] or branches
    first = likely[0]
    if first.record.after_each_step and first.agrees_so_far():
        seen = first.record.after_each_step[first.steps - 1]
        misses = [np.abs(branch.table - seen).max() for branch in likely]
        likely = [
            b for b, miss in zip(likely, misses, strict=True) if not miss > min(misses) + 1e-6
        ]
    distinct = {(fork.w.round(10).tobytes(), fork.z.tobytes()): fork for fork in reversed(likely)}
    if len(distinct) > MOST_BRANCHES:
        raise Undecided
    return list(reversed(distinct.values()))
