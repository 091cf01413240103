"""The scripted world. It dictates states and rewards, accepts any action, and records it all."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.probing.addresses import Addresses
from tracetui.checker.record import Case, Step
from tracetui.checker.spellings import field_of

COLUMNS = 3
"""Of the grid, for a learner that wants its states as (row, column)."""


class Cell(tuple[int, ...]):
    """A state in parts. They also serve as its attributes, in the order first asked for."""

    world: World
    number: int

    def __getattr__(self, name: str) -> Any:
        if field_of(name) == "done":
            return self.world.is_terminal(self.number)
        if name.startswith("_") or name in ("world", "number"):
            raise AttributeError(name)
        return self[self.world.parts.setdefault(name, len(self.world.parts)) % len(self)]

    def copy(self, *_: object) -> Cell:
        return self

    __copy__ = __deepcopy__ = copy


def number_of(state: Any) -> int:
    if isinstance(state, Cell):
        return state.number
    if isinstance(state, tuple):
        row, column = state
        return int(row * COLUMNS + column)
    return int(state)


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
    policy_gives_odds: bool = False
    features_of_pairs: bool = False
    table: str = "array"
    cells: int = 0
    """If not 0, states are (row, column), padded to so many parts."""
    in_earnest: bool = False
    """It is told of many episodes, as a schedule may need, and its tests and scores are skipped."""
    terminals_hold_values: bool = False
    from_one: bool = False
    """State 1 has the table's first row."""
    actions: tuple[Any, ...] = ()
    """Its own, where it keeps a dict of them and does not ask the env."""
    is_steered: bool = False
    """It has only two actions, and one that it fails to choose is chosen for it."""
    origin: int = 0
    """What the parts of a state count from."""
    addresses: Addresses | None = None
    """Of a grafted learner's values."""


class World:
    """One case, played once. `look` is called before each step and after each episode."""

    def __init__(self, case: Case, style: Style, look: Callable[[int], None]) -> None:
        self.case, self.style, self.look = case, style, look
        self.to_come = list(case.episodes)
        self.played: list[list[Step]] = []
        self.steps = 0
        self.state = self.first_state = case.episodes[0][0].state
        self.given: set[str] = set()
        """The roles of all that the learner was given or has asked for."""
        self.shown: dict[str, str] = {}
        """The fields of a step that it has unpacked, with its names for them."""
        self.stood_in: list[str] = []
        """What it called while learning, from modules that are missing."""
        self.stand_in: Callable[[str], Any] | None = None
        """For a grafted learner, it makes whatever the checker does not have."""
        self.parts: dict[str, int] = {}
        self.own_policy_asked = self.learns_q = self.has_features = self.reread = False
        self._ahead: list[Step] = []
        self._fresh, self._answers = False, 0

    @property
    def is_under_way(self) -> bool:
        return bool(self._ahead)

    @property
    def is_grafted(self) -> bool:
        return self.stand_in is not None

    def shown_as(self, state: int) -> Any:
        if not self.style.cells:
            return state
        parts = (*divmod(state, COLUMNS), 0, 0)[: self.style.cells]
        cell = Cell(part + self.style.origin for part in parts)
        cell.world, cell.number = self, state
        return cell

    def reset(self) -> int:
        self.look(self.steps)
        if not self._fresh:
            self._ahead, self._fresh = list(self.to_come.pop(0) if self.to_come else ()), True
        self.state = self.first_state = self._ahead[0].state if self._ahead else self.first_state
        return self.state

    def step(self, action: Any = None) -> Step:
        if not self.steps:
            self.reset()
        self.look(self.steps)
        if not self._ahead:
            if self._fresh or not self.to_come:
                raise Exhausted
            raise Misuse("it steps on after an episode has ended, without a reset")
        if self._fresh:
            self.played.append([])
        step = self._ahead.pop(0)
        self.played[-1].append(step if action is None else step._replace(action=action))
        self.steps, self.state = self.steps + 1, step.next_state
        self._fresh, self._answers = False, 0
        return step

    def action(self, may_differ: bool = True) -> int:
        """The scripted one. Asked twice, a real policy may give two answers, and so does this."""
        if not self._ahead:
            return 0
        self._answers += may_differ and not self._fresh
        return (self._ahead[0].action + (may_differ and self._answers > 1)) % self.n_actions

    def is_terminal(self, state: int | None = None) -> bool:
        return (self.state if state is None else state) in self.case.terminals

    def features(self, state: Any, *action: int) -> Floats:
        """One for each state, or for each pair. A terminal state has none."""
        x, row = np.zeros(self.n_features), number_of(state)
        x.reshape(self.case.states, -1)[row, *action] = not self.is_terminal(row)
        return x

    @property
    def n_actions(self) -> int:
        return 2 if self.style.is_steered else self.case.actions

    @property
    def n_features(self) -> int:
        return self.case.states * (self.n_actions if self.style.features_of_pairs else 1)
