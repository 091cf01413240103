"""The right algorithms, each in the forms that people write it."""

from dataclasses import dataclass

import numpy as np

from tracetui.arrays import Floats, Number
from tracetui.checker.record import Step
from tracetui.checker.replay import Replay, Undecided, combined, place
from tracetui.rules.control import watkins
from tracetui.rules.forward import lambda_return, move_toward

MOST_FRESH_STEPS = 50_000
"""Computing each return afresh takes time as the square of an episode's length."""


class OffLine(Replay):
    """δ comes from the values that the episode began with."""

    frozen: Floats

    def learn(self) -> None:
        if self.age == 0:
            self.frozen = self.w
        super().learn()

    def value(self, state: int, action: int | None = None) -> Floats:
        return self.frozen[place(self.width, state, action)]


class LambdaReturn(Replay):
    """After an episode, each state in turn moves toward a return that was computed beforehand."""

    visited: tuple[Step, ...] = ()

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        self.visited = (*self.visited[: self.age], self.step)
        return self.w, self.z

    def end_episode(self) -> None:
        for step, target in zip(self.visited, self.returns(self.visited), strict=True):
            self.move(step, target)

    def returns(self, steps: tuple[Step, ...]) -> list[Floats]:
        targets: list[Floats] = []
        for step in reversed(steps):
            targets.append(self.target(step, targets[-1] if targets else None))
        return targets[::-1]

    def target(self, step: Step, following: Floats | None) -> Floats:
        self.step = step
        ahead = self.next_value()
        onward = ahead if following is None else following
        return np.asarray(lambda_return(self.reward(), self.gamma(), self.case.lam, ahead, onward))

    def move(self, step: Step, target: Floats) -> None:
        self.w = move_toward(self.w, self.features(step.state, step.action), target, self.alpha())


class FreshReturns(LambdaReturn):
    """Each return is computed when its state's turn comes."""

    def end_episode(self) -> None:
        if self.case.length * len(self.visited) > 2 * MOST_FRESH_STEPS:
            raise Undecided
        for index, step in enumerate(self.visited):
            self.move(step, self.returns(self.visited[index:])[0])


class BackwardReturns(LambdaReturn):
    """One pass from the episode's end computes the returns and moves the states."""

    def end_episode(self) -> None:
        target = None
        for step in reversed(self.visited):
            self.move(step, target := self.target(step, target))


class Watkins(Replay):
    def ahead(self) -> Floats:
        q = self.value(self.step.next_state)
        return q[q.argmax(), None]

    def learn(self) -> None:
        before = self.value(self.step.next_state)
        super().learn()
        self.z = self.z * self.survival(before)

    def survival(self, q: Floats) -> Number:
        """`q` has the next state's action values before the update."""
        return watkins(q[self.step.next_action or 0], q[q.argmax()])[1]


class FirstOfTies(Watkins):
    """Only the action that `argmax` gives counts as greedy."""

    def survival(self, q: Floats) -> Number:
        return float(q.argmax() == self.step.next_action)


class JudgedAfterUpdate(Watkins):
    """The next action is chosen, and judged, once the update is made."""

    def survival(self, q: Floats) -> Number:
        return super().survival(self.value(self.step.next_state))


class Cautious(Watkins):
    """It may also cut on a greedy action, such as one that exploring happened to pick."""

    def readings(self, step: Step, last: bool) -> list[Step]:
        return super().readings(step, last) if last else [step, step._replace(next_action=None)]

    def survival(self, q: Floats) -> Number:
        action, rows = self.step.next_action, (q, self.value(self.step.next_state))
        near = 1e-6 + self.slack
        return float(action is not None and any(row[action] >= row.max() - near for row in rows))


class Naive(Watkins):
    def survival(self, q: Floats) -> Number:
        return 1.0


class Peng(Naive):
    """Earlier pairs learn from the change in the best value, and the latest from its own δ."""

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        w, z = super().updated(drift)
        shortfall = self.value(self.step.state).max() - self.value(*self.step[:2])
        return w - self.alpha() * shortfall * (z - self.x), z


class Expected(Replay):
    """It bootstraps from the mean under an ε-greedy policy. ε is read off the values."""

    epsilon = 1.0
    has_risen = False

    def ahead(self) -> Floats:
        q = self.value(self.step.next_state)
        return np.array([q.max() + self.epsilon * (q.mean() - q.max())])

    def learn(self) -> None:
        greedy, uniform = (self._learned_with(epsilon) for epsilon in (0.0, 1.0))
        span = uniform - greedy
        if self.record.after_each_step and np.abs(span).max() > 1e-4:
            seen = self.record.after_each_step[self.steps].ravel() - greedy
            last, self.epsilon = self.epsilon, float(seen @ span / (span @ span))
            self.has_risen |= not -0.01 < self.epsilon < min(last + 0.01, 0.999)
        super().learn()

    def _learned_with(self, epsilon: float) -> Floats:
        trial = self.branch()
        trial.epsilon = epsilon
        Replay.learn(trial)
        return trial.w

    def is_credible(self) -> bool:
        return not self.has_risen


@dataclass(frozen=True)
class Algorithm:
    method: str
    title: str
    rules: type[Replay]
    traces: tuple[str | None, ...]
    is_main: bool = True
    """Mistakes are looked for in it, even if neither a name nor `--method` points to it."""
    is_alias: bool = False
    """Its values are those of another, so it is named only where a name or `--method` asks."""

    def describe(self, trace: str | None) -> str:
        if not trace or self.is_alias:
            return self.title
        return f"{'true online ' * (trace == 'dutch')}{self.title} with {trace} traces"


PLAIN = ("accumulating", "replacing")
PAIRED = (*PLAIN, "clearing")
WATKINS = "Watkins's Q(λ)"
FORWARD = tuple(
    Algorithm("lambda-return", "the off-line λ-return", rules, (None,), is_main=False)
    for rules in (LambdaReturn, FreshReturns, BackwardReturns)
)
PREDICTION = (
    Algorithm("online-lambda-return", "the online λ-return", Replay, ("dutch",), is_alias=True),
    Algorithm("lambda-return", "the off-line λ-return", OffLine, PLAIN[:1], is_alias=True),
    Algorithm("td", "TD(λ)", Replay, (*PLAIN, "dutch")),
    Algorithm("offline-td", "off-line TD(λ)", OffLine, PLAIN),
    *FORWARD,
)
CONTROL = (
    Algorithm("sarsa", "Sarsa(λ)", Replay, (*PAIRED, "dutch")),
    Algorithm("watkins", WATKINS, Watkins, PAIRED),
    *(
        Algorithm("watkins", WATKINS, rules, PAIRED, is_main=False)
        for rules in (FirstOfTies, JudgedAfterUpdate, combined((JudgedAfterUpdate, FirstOfTies)))
    ),
    Algorithm("watkins", WATKINS, Watkins, ("dutch",), is_main=False),
    Algorithm("peng", "Peng's Q(λ)", Peng, PLAIN[:1], is_main=False),
    Algorithm("naive", "naive Q(λ)", Naive, PAIRED, is_main=False),
    Algorithm("offline-sarsa", "off-line Sarsa(λ)", OffLine, PAIRED, is_main=False),
    *FORWARD,
)
CAUTIOUS = Algorithm("watkins", WATKINS, Cautious, PAIRED)
EXPECTED = Algorithm("expected-sarsa", "Expected Sarsa(λ)", Expected, PAIRED)
METHODS = ("td", "offline-td", "lambda-return", "online-lambda-return", "sarsa", "watkins")
"""Those that `--method` may demand."""
