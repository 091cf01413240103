"""The right algorithms, each in the forms that people write it."""

from dataclasses import dataclass

import numpy as np

from tracetui.arrays import Floats, Number
from tracetui.checker.judge.replay import Replay, Undecided, combined, place
from tracetui.checker.record import Transition
from tracetui.learning.returns import lambda_return
from tracetui.learning.sarsa import Watkins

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


class StoredReturns(Replay):
    """After an episode, each state in turn moves toward a return that was computed beforehand."""

    visited: tuple[Transition, ...] = ()

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        self.visited = (*self.visited[: self.age], self.step)
        return self.w, self.z

    def end_episode(self) -> None:
        for step, target in zip(self.visited, self.returns(self.visited), strict=True):
            self.move(step, target)

    def returns(self, steps: tuple[Transition, ...]) -> list[Floats]:
        targets: list[Floats] = []
        for step in reversed(steps):
            targets.append(self.target(step, targets[-1] if targets else None))
        return targets[::-1]

    def target(self, step: Transition, following: Floats | None) -> Floats:
        self.step = step
        ahead = self.next_value()
        onward = ahead if following is None else following
        return np.asarray(lambda_return(self.reward(), self.gamma(), self.case.lam, ahead, onward))

    def move(self, step: Transition, target: Floats) -> None:
        x = self.features(step.state, step.action)
        self.w = self.w + self.alpha() * (target - self.w.dot(x)) * x


class FreshReturns(StoredReturns):
    """Each return is computed when its state's turn comes."""

    def end_episode(self) -> None:
        if self.case.length * len(self.visited) > 2 * MOST_FRESH_STEPS:
            raise Undecided
        for index, step in enumerate(self.visited):
            self.move(step, self.returns(self.visited[index:])[0])


class BackwardReturns(StoredReturns):
    """One pass from the episode's end computes the returns and moves the states."""

    def end_episode(self) -> None:
        target = None
        for step in reversed(self.visited):
            target = self.target(step, target)
            self.move(step, target)


class WatkinsReplay(Replay):
    def ahead(self) -> Floats:
        q = self.value(self.step.next_state)
        return q[q.argmax(), None]

    def learn(self) -> None:
        before = self.value(self.step.next_state)
        super().learn()
        self.z = self.z * self.survival(before)

    def survival(self, q: Floats) -> Number:
        """`q` has the next state's action values before the update."""
        return Watkins.trace_factor(q.tolist(), self.step.next_action or 0, self.epsilon())


class FirstOfTies(WatkinsReplay):
    """Only the action that `argmax` gives counts as greedy."""

    def survival(self, q: Floats) -> Number:
        return float(q.argmax() == self.step.next_action)


class JudgedAfterUpdate(WatkinsReplay):
    """The next action is chosen, and judged, once the update is made."""

    def survival(self, q: Floats) -> Number:
        return super().survival(self.value(self.step.next_state))


class Cautious(WatkinsReplay):
    """It may also cut on a greedy action, such as one that exploring happened to pick."""

    greedy_actions = needless_cuts = 0

    def readings(self, step: Transition, last: bool) -> list[Transition]:
        return super().readings(step, last) if last else [step, step._replace(next_action=None)]

    def survival(self, q: Floats) -> Number:
        near = 1e-6 + self.slack
        chosen = self.case.steps[self.steps].next_action
        rows = q, self.value(self.step.next_state)
        if chosen is None or not any(row[chosen] >= row.max() - near for row in rows):
            return 0.0
        cuts = self.step.next_action is None
        self.greedy_actions += 1
        self.needless_cuts += cuts
        return float(not cuts)

    @classmethod
    def fit_together(cls, endings: list[Replay]) -> bool:
        """Most greedy actions are picked on purpose, and keep their traces."""
        cautious = [ending for ending in endings if isinstance(ending, Cautious)]
        cuts = sum(ending.needless_cuts for ending in cautious)
        return cuts < 0.6 * sum(ending.greedy_actions for ending in cautious)


class Naive(WatkinsReplay):
    def survival(self, q: Floats) -> Number:
        return 1.0


class Peng(Naive):
    """Earlier pairs learn from the change in the best value, and the latest from its own δ."""

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        w, z = super().updated(drift)
        shortfall = self.value(self.step.state).max() - self.value(*self.step[:2])
        return w - self.alpha() * shortfall * (z - self.x), z


class Expected(Replay):
    """It bootstraps from the mean under an ε-greedy policy."""

    def ahead(self) -> Floats:
        q = self.value(self.step.next_state)
        return np.array([q.max() + self.epsilon() * (q.mean() - q.max())])


@dataclass(frozen=True)
class Algorithm:
    method: str
    title: str
    rules: type[Replay]
    traces: tuple[str | None, ...]
    is_main: bool = True
    """Mistakes are looked for in it, even if it is not the one demanded."""
    is_alias: bool = False
    """Its values are those of another, so it is named only where it is demanded."""
    proviso: str = ""

    def describe(self, trace: str | None) -> str:
        if not trace or self.is_alias:
            return self.title
        title = f"true online {self.title}" if trace == "dutch" else self.title
        return f"{title} with {trace} traces"


PLAIN = ("accumulating", "replacing")
PAIRED = (*PLAIN, "clearing")
WATKINS = "Watkins's Q(λ)"
FORWARD = tuple(
    Algorithm("lambda-return", "the off-line λ-return", rules, (None,), is_main=False)
    for rules in (StoredReturns, FreshReturns, BackwardReturns)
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
    Algorithm("watkins", WATKINS, WatkinsReplay, PAIRED),
    *(
        Algorithm("watkins", WATKINS, rules, PAIRED, is_main=False)
        for rules in (FirstOfTies, JudgedAfterUpdate, combined((JudgedAfterUpdate, FirstOfTies)))
    ),
    Algorithm("watkins", WATKINS, WatkinsReplay, ("dutch",), is_main=False),
    Algorithm("peng", "Peng's Q(λ)", Peng, PLAIN[:1], is_main=False),
    Algorithm("naive", "naive Q(λ)", Naive, PAIRED, is_main=False),
    Algorithm("offline-sarsa", "off-line Sarsa(λ)", OffLine, PAIRED, is_main=False),
    *FORWARD,
)
CAUTIOUS = Algorithm(
    "watkins", WATKINS, Cautious, PAIRED, proviso="it cuts on a greedy action only when exploring"
)
EXPECTED = Algorithm("expected-sarsa", "Expected Sarsa(λ)", Expected, PAIRED)
METHODS = ("td", "offline-td", "lambda-return", "online-lambda-return", "sarsa", "watkins")
"""Those that `--method` may demand."""
