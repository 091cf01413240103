"""What a verdict rests on: the experience that a learner had, and the values that it ended with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tracetui.arrays import Bools, Floats, Number

TOLERANCE = 1e-5
"""Wide enough for float32. Every mistake is far beyond it."""
MOST_CHECKPOINTS = 100


class Transition(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    done: bool
    """The next state is terminal. An episode whose last step is not done was cut short."""
    truncated: bool = False
    """The learner was told that time had run out."""
    next_action: int | None = None
    """None where it was never taken, and so never seen."""


type PlayedEpisodes = tuple[tuple[Transition, ...], ...]


@dataclass(frozen=True)
class Case:
    """Episodes, and the settings to learn from them with."""

    episodes: PlayedEpisodes
    states: int
    """Terminal ones included."""
    actions: int
    control: bool
    alpha: float | None
    """None where the learner was given none."""
    gamma: float
    lam: float
    options: Mapping[str, Any] | None = None
    """Those that play these episodes in the app, if any do."""
    epsilon: float | None = None

    @cached_property
    def steps(self) -> list[Transition]:
        return [step for episode in self.episodes for step in episode]

    @cached_property
    def turns(self) -> list[tuple[Transition, bool]]:
        """Each step, and whether it is its episode's last."""
        return [
            (step, k == len(episode))
            for episode in self.episodes
            for k, step in enumerate(episode, 1)
        ]

    @property
    def length(self) -> int:
        return len(self.steps)

    @property
    def live_states(self) -> range:
        """The states that the app has values for."""
        return range(self.states) if self.control else range(1, self.states - 1)

    @cached_property
    def terminals(self) -> list[int]:
        ends = {step.next_state for step in self.steps if step.done}
        return sorted(ends - {step.state for step in self.steps})


@dataclass(frozen=True, eq=False)
class Record:
    """Tables have the shape (states, actions), with one action in prediction."""

    case: Case
    initial: Floats
    values: Floats
    after_each_step: Sequence[Floats] = ()
    """The values then, where the learner could be watched and learned as it went."""
    deltas: Sequence[float] = ()
    """The learner's own δ at each step, where it logged that."""
    rounding: Number = 0.0
    """How far the values may be off for want of digits."""
    bump_undone: bool = False
    """A trace was seen to rise, and to be zero again within the step."""
    state_names: Sequence[str] = ()
    action_names: Sequence[str] = ()
    unknown: Bools | bool = False
    """The entries that no value was given for."""

    @cached_property
    def settled(self) -> dict[int, Bools]:
        """By a number of episodes, the entries that were last visited then."""
        last = np.zeros(self.initial.shape, int)
        for number, episode in enumerate(self.case.episodes, 1):
            for step in episode:
                last[step.state, step.action if self.case.control else 0] = number
        return {number: last == number for number in np.unique(last)[:MOST_CHECKPOINTS].tolist()}

    @cached_property
    def scale(self) -> float:
        """The size of the numbers that the learner works with."""
        rewards = [abs(step.reward) for step in self.case.steps]
        return max(*rewards, np.abs(self.initial[np.isfinite(self.initial)]).max(initial=0))

    def differs(self, expected: Floats, actual: Floats, slack: float = 0.0) -> Bools:
        allowed = TOLERANCE * (self.scale + np.abs(expected)) + slack + self.rounding
        same = (np.abs(actual - expected) <= allowed) | self.unknown
        # A learner may put a terminal state's value to 0 when it gets there.
        same[self.case.terminals] |= actual[self.case.terminals] == 0
        return np.asarray(~same)

    def before_step(self, index: int) -> Floats:
        """The values just before this step, where the learner was watched."""
        return self.after_each_step[index - 1] if index else self.initial

    def state_name(self, state: int) -> str:
        return self.state_names[state] if self.state_names else str(state)

    def action_name(self, action: int) -> str:
        return self.action_names[action] if self.action_names else str(action)

    def entry_name(self, state: int, action: int) -> str:
        """As it stands between the brackets of V[] or Q[]."""
        if self.case.control:
            return f"{self.state_name(state)},{self.action_name(action)}"
        return self.state_name(state)


@dataclass
class Evidence:
    """The records of one learner, and what keeps them from being the whole truth."""

    records: list[Record]
    provisos: list[str] = field(default_factory=list)
    """What had to be assumed. Each reads on from "provided that"."""
    guesses: list[str] = field(default_factory=list)
    """Why the checker may be the cause of a mismatch. With one, a learner is right or unusable."""
    artefacts: dict[str, str] = field(default_factory=dict)
    """By a mistake's name, why the way in which it was called may only seem to make it."""
    oddities: list[str] = field(default_factory=list)
    """What it did that no known algorithm does, and that its values do not show."""
    notes: list[str] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    """Which of `gamma` and `lam` the learner set for itself."""
    other_gammas: list[float] = field(default_factory=list)
    """Numbers in its code that may be its γ."""
    caller_may_clear: bool = False
    """Clearing the traces between episodes may be the job of a loop that was not seen."""
    terminals_were_filled: bool = False
    """It is the checker's doing that terminal states had values other than 0."""
    lacks_lambda: bool = False

    @property
    def doubts(self) -> list[str]:
        return [*self.guesses, *self.artefacts.values()]
