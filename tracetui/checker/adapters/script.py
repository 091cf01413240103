"""The scripted world. It dictates states and rewards, accepts any action, and records it all."""

from collections import deque
from collections.abc import Callable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.record import Case, Transition

COLUMNS = 3
"""Of the grid, for a learner that wants its states as (row, column)."""


class Misuse(Exception):
    """The learner does something that the script cannot follow."""


class Hopeless(Misuse):
    """No other style of calling would help."""


class Exhausted(BaseException):
    """The learner wants more episodes than the script has."""


class Style(NamedTuple):
    """What the checker cannot read off a signature, and finds by trying."""

    layout: str
    """Of a step, where the learner indexes it and does not unpack it."""
    reset_gives_info: bool = False
    features_of_pairs: bool = False
    table: str = "array"
    """The form of one that is passed in."""
    initial_is_table: bool = False
    states_are_cells: bool = False
    many_episodes: bool = False
    """It is told of many, as a schedule or a progress line may need."""
    terminals_hold_values: bool = False
    states_from_one: bool = False
    """State 1 has the table's first row."""


def number_of(state: Any) -> int:
    if isinstance(state, tuple):
        row, column = state
        return int(row * COLUMNS + column)
    return int(state)


class Script:
    """One case, played once. `look` is told the steps so far, before each step and episode."""

    def __init__(self, case: Case, style: Style, look: Callable[[int], None]) -> None:
        self.case, self.style, self.look = case, style, look
        self.to_come = deque(case.episodes)
        self.played: list[list[Transition]] = []
        self.steps = 0
        self.state = case.episodes[0][0].state
        self.given: set[str] = set()
        """The roles of all that the learner was given or has asked for."""
        self.unpacked: dict[str, str] = {}
        """The fields of a step that it has taken, in order, with its names for them."""
        self.stand_ins_used: list[str] = []
        self.steppers: set[str] = set()
        """The functions that have taken a step."""
        self.policy_was_asked = False
        self.policy_misuse = ""
        self._advice: list[tuple[object, int]] = []
        """What the policy was asked about since the last step, and what it answered."""
        self._ahead: deque[Transition] = deque()
        self._is_fresh = False

    @property
    def is_under_way(self) -> bool:
        return bool(self._ahead)

    def shown_as(self, state: int) -> Any:
        return divmod(state, COLUMNS) if self.style.states_are_cells else state

    def reset(self) -> int:
        self.look(self.steps)
        if not self._is_fresh:
            self._ahead = deque(self.to_come.popleft() if self.to_come else ())
            self._is_fresh = True
            self._advice = []
        if self._ahead:
            self.state = self._ahead[0].state
        return self.state

    def step(self, action: Any = None) -> Transition:
        if not self.steps:
            self.reset()
        self.look(self.steps)
        if not self._ahead:
            if self._is_fresh:
                raise Exhausted
            raise Misuse("it steps on after an episode has ended, without a reset")
        self._check_advice(action)
        if self._is_fresh:
            self.played.append([])
        step = self._ahead.popleft()
        self.played[-1].append(step if action is None else step._replace(action=action))
        self.steps, self.state = self.steps + 1, step.next_state
        self._is_fresh, self._advice = False, []
        return step

    def hand_over(self) -> tuple[Transition, ...]:
        """The next episode, all at once."""
        if not self.to_come:
            self.look(self.steps)
            raise Exhausted
        episode = self.to_come.popleft()
        self.played.append(list(episode))
        self.steps += len(episode)
        return episode

    def action(self, state: object = None) -> int:
        """The scripted action. Asked twice, a real policy may answer differently, as this does."""
        self.policy_was_asked = True
        if not self._ahead:
            return 0
        again = bool(self._advice) and not self._is_fresh
        answer = (self._ahead[0].action + again) % self.case.actions
        self._advice.append((state, answer))
        return answer

    def _check_advice(self, action: Any) -> None:
        """The script goes its way whatever the action, and so would hide these slips."""
        if not self._advice or self.policy_misuse:
            return
        here = self.shown_as(self.state)
        asked = [state for state, _ in self._advice if isinstance(state, Integral | tuple)]
        if len(asked) == len(self._advice) and here not in asked:
            self.policy_misuse = f"it asks its policy about state {asked[-1]} when in state {here}"
        elif isinstance(action, Integral) and action not in [answer for _, answer in self._advice]:
            self.policy_misuse = "it takes another action than its policy gave"

    def features(self, state: Any, *action: int) -> Floats:
        """A one-hot vector over the states, or the pairs. A terminal state has all zeros."""
        x, row = np.zeros(self.n_features), number_of(state)
        x.reshape(self.case.states, -1)[row, *action] = row not in self.case.terminals
        return x

    @property
    def n_features(self) -> int:
        return self.case.states * (self.case.actions if self.style.features_of_pairs else 1)
