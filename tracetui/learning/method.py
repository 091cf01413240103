"""What every method is given, and what it says about itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tracetui.arrays import Floats, Number, TraceRule, dot
from tracetui.learning.traces import NEGLIGIBLE, accumulating


class Step(NamedTuple):
    """One step of experience. It is all that a method sees of its task."""

    x: Floats
    """The features of the state that was left. In control, of that state and its action."""
    reward: Number
    next_x: Floats
    """The same for the state that was reached. A terminal state's are all 0."""
    end: str = ""
    """`terminal` or `cut` on an episode's last step. A task that never ends has neither."""
    rho: float = 1.0
    """π(a|s)/b(a|s), which is 1 when the policy that acts is the one that is learned about."""

    # In control only:
    next_q: Sequence[float] = ()
    """The value of each action in the state that was reached. At a terminal state all are 0."""
    next_action: int = 0
    state_x: Floats | None = None
    """For clearing traces: the features of all the actions of the state that was left."""

    def __deepcopy__(self, memo: object) -> Step:
        return self


class Effect(NamedTuple):
    """What a step did, as the screen says it.

    The screen fills in {alpha}, {delta} and {entry}, which is what a weight is called. In control
    it also has {z}. In prediction it has the latest update's {state} and {target}, and the counts
    {updated}, {steps} and {episodes}.
    """

    long: str
    short: str


@dataclass(eq=False)
class Method(ABC):
    """A linear learner: the value of features x is wᵀx.

    `learn` replaces w and z, and never changes them in place. In a sweep, w has a row for each
    step size and α is a column, so the same lines serve them all.
    """

    w: Floats
    alpha: Number
    gamma: float
    lam: Number = 0.0
    n: int = 1
    epsilon: float = 0.0
    trace: TraceRule = accumulating

    title: ClassVar[str]
    meaning: ClassVar[str]
    """In a few words, for lists to pick from."""
    takes: ClassVar[tuple[str, ...]] = ("alpha", "lam", "trace")
    """Which of `alpha`, `lam`, `n` and `trace` mean something to it."""
    control: ClassVar[bool] = False
    """It learns action values, and acts on them."""
    off_line: ClassVar[bool] = False
    """It has traces, but its values change only when an episode ends."""
    redoes: ClassVar[bool] = False
    """Every step goes over the episode so far."""
    longest_episode: ClassVar[int | None] = None
    """The limit on an episode's expected length, where one step may go over all of it."""

    def __post_init__(self) -> None:
        self.begin_episode()

    def begin_episode(self) -> None:
        self.z: Floats = np.zeros(self.w.shape)
        self.waiting: list[Step] = []
        """The latest steps, if their updates are still to be made."""
        self.last_return: Number | None = None
        """In the forward view, the return that the latest update aimed at."""

    @abstractmethod
    def learn(self, step: Step) -> None: ...

    @abstractmethod
    def effect(self, step: Step) -> Effect:
        """Of the step that it has just learned from."""

    def value(self, x: Floats) -> Any:
        return dot(self.w, x)

    def drop_faint_traces(self) -> None:
        """Left alone, they would stick at a subnormal number, on which arithmetic is slow."""
        self.z = self.z * (np.abs(self.gamma * self.lam * self.z) > NEGLIGIBLE)


def step_size(alpha: Any, episode: Any, tau: float | None) -> Any:
    """α/(1 + k/τ) in episode k, counted from 0. Without τ the step size is constant."""
    if tau is None:
        return alpha
    return alpha / (1 + episode / tau)
