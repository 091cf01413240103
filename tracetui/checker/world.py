"""The scripted world. It dictates states and rewards, accepts any action, and records it all."""

import dis
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from types import CodeType
from typing import Any, NamedTuple, Self

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.record import Case, Step
from tracetui.checker.spellings import fields_of, role_of

OUTCOMES = (
    "next_state reward done truncated info",
    "next_state reward done info",
    "next_state reward done",
    "next_state reward",
    "reward next_state done info",
    "reward next_state done",
    "reward next_state",
    "next_state done reward",
)
"""What `env.step` may return."""
TRANSITIONS = (
    "state reward next_state",
    "state action reward next_state done",
    "state action reward next_state",
    "state reward next_state done",
    "state action reward",
    "state reward",
    "state next_state reward",
    "state next_state reward done",
    "state action next_state reward",
    "state action next_state reward done",
    "state action reward next_state next_action",
    "state action reward next_state next_action done",
)
"""What the steps of a recorded episode may be."""


class Misuse(Exception):
    """The learner does something that the script cannot follow."""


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
    terminals_hold_values: bool = False


class Fields(tuple[Any, ...]):
    """A step, which unpacks in the order that the names on the left of the `=` ask for."""

    by_name: dict[str, Any]
    layouts: tuple[str, ...]

    @classmethod
    def of(cls, step: Step, layout: str, layouts: tuple[str, ...]) -> Self:
        by_name: dict[str, Any] = {**step._asdict(), "info": {}}
        fields = cls(by_name[name] for name in layout.split())
        fields.by_name, fields.layouts = by_name, layouts
        return fields

    def __iter__(self) -> Iterator[Any]:
        caller = sys._getframe(1)
        if not (names := _targets(caller.f_code, caller.f_lasti)):
            return super().__iter__()
        layout = _layout(names, self.layouts)
        ENV.world.shown.update(layout)
        return (self.by_name[name] for name in layout)

    def __getattr__(self, name: str) -> Any:
        [field] = fields_of([name])
        if field is None:
            raise AttributeError(name)
        return self.by_name[field]


@cache
def _targets(code: CodeType, offset: int) -> tuple[str, ...]:
    """The names that the instruction at this offset unpacks to, if that is what it does."""
    unpack, *rest = (each for each in dis.get_instructions(code) if each.offset >= offset)
    if unpack.opname != "UNPACK_SEQUENCE":
        return ()
    stored = (each.argval for each in rest if each.opname.startswith("STORE_"))
    names = [name for each in stored for name in (each if isinstance(each, tuple) else [each])]
    return tuple(map(str, names[: unpack.argval]))


@cache
def _layout(names: tuple[str, ...], layouts: tuple[str, ...]) -> list[str]:
    def fits(field: str | None, given: str) -> bool:
        flags = {field, given} <= {"done", "truncated", "info"}
        return field in (None, given, given.removeprefix("next_")) or flags

    fields = fields_of(list(names))
    for layout in map(str.split, layouts):
        if len(layout) == len(names) and all(map(fits, fields, layout)):
            return layout
    raise Misuse(f"the checker cannot tell how to give it a step as ({', '.join(names)})")


class World:
    """One case, played once. `look` is called before each step and after each episode."""

    def __init__(self, case: Case, style: Style, look: Callable[[int], None]) -> None:
        self.case, self.style, self.look = case, style, look
        self.to_come = list(case.episodes)
        self.played: list[list[Step]] = []
        self.steps = 0
        self.state = case.episodes[0][0].state
        self.given: set[str] = set()
        """The roles of all that the learner was given or has asked for."""
        self.shown: set[str] = set()
        """The fields of a step that it has unpacked."""
        self.own_policy_asked = False
        self._ahead: list[Step] = []
        self._fresh, self._answers = False, 0

    def reset(self) -> int:
        self.look(self.steps)
        if not self._fresh:
            self._ahead, self._fresh = list(self.to_come.pop(0) if self.to_come else ()), True
        self.state = self.case.episodes[0][0].state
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
        self.steps, self.state, self._fresh, self._answers = (
            self.steps + 1,
            step.next_state,
            False,
            0,
        )
        return step

    def action(self) -> int:
        """The scripted one. Asked twice, a real policy may give two answers, and so does this."""
        if not self._ahead:
            return 0
        self._answers += not self._fresh
        return (self._ahead[0].action + (self._answers > 1)) % self.case.actions

    def is_terminal(self, state: int | None = None) -> bool:
        return (self.state if state is None else state) in self.case.terminals

    @property
    def n_features(self) -> int:
        return self.case.states * (self.case.actions if self.style.features_of_pairs else 1)

    def supply(self, role: str | None) -> Any:
        """A value for this role, or None."""
        case = self.case
        self.given.add(role or "")
        return {
            "alpha": case.alpha,
            "gamma": case.gamma,
            "lam": case.lam,
            "epsilon": 0.5,
            "episodes": len(case.episodes),
            "cap": 1000,
            "n_states": case.states,
            "n_actions": case.actions,
            "n_features": self.n_features,
            "initial": 0.5,
            "seed": 1,
            "least": 0.01,
            "fading": 0.99,
            "env": ENV,
            "settings": Settings(),
            "policy": Policy(self),
            "features": Features(self),
            "states": Space(range(case.states)),
            "actions": Space(range(case.actions)),
            "rng": np.random.default_rng(0) if role == "rng" else None,
        }.get(role or "")


class Space(list[int]):
    """A list of states or actions that also passes for Gymnasium's `Discrete`."""

    shape, start = (), 0

    @property
    def n(self) -> int:
        return len(self)

    def sample(self) -> int:
        return random.choice(self)

    def seed(self, *_: object) -> None:
        pass

    def __call__(self, *_: object) -> list[int]:
        return list(self)

    def __index__(self) -> int:
        return len(self)


class Settings:
    """For `config.alpha` and `config["alpha"]`."""

    def __getattr__(self, name: str) -> Any:
        if (value := ENV.world.supply(role_of(name))) is None:
            raise AttributeError(f"the checker's {type(self).__name__.lower()} has no {name!r}")
        return value

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def get(self, name: str, default: object = None) -> Any:
        return getattr(self, name, default)


class Env(Settings):
    """What the learner sees of the world. There is one, so that a global may hold it."""

    world: World

    def reset(self, *_: object, **__: object) -> Any:
        state = self.world.reset()
        return (state, {}) if self.world.style.reset_gives_info else state

    def step(self, *arguments: Any, action: Any = None) -> Fields:
        step = self.world.step(arguments[-1] if arguments else action)
        return Fields.of(step, self.world.style.layout, OUTCOMES)

    def policy(self, state: int) -> int:
        world = self.world
        world.own_policy_asked = True
        if world.case.control and world.steps and state != world.state and not world.is_terminal():
            here = world.state
            raise Misuse(f"env.policy() was given state {state}, but the agent is in state {here}")
        return world.action()

    def is_terminal(self, state: int | None = None) -> bool:
        return self.world.is_terminal(state)

    def render(self, *_: object, **__: object) -> None:
        pass

    close = seed = render

    @property
    def state(self) -> int:
        return self.world.state

    @property
    def unwrapped(self) -> Self:
        return self


ENV = Env()


@dataclass
class Policy:
    """For `policy(s)`, `policy[s]` and `policy.sample(s)` alike."""

    world: World

    def __call__(self, *_: object, **__: object) -> Any:
        actions = self.world.case.actions
        odds = self.world.style.policy_gives_odds
        return np.full(actions, 1 / actions) if odds else self.world.action()

    __getitem__ = __call__

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):
            raise AttributeError(name)
        return self


@dataclass
class Features(Settings):
    """One feature for each state, or for each pair. A terminal state has none."""

    world: World

    def __call__(self, state: int, *rest: Any, **named: Any) -> Floats:
        actions = [each for each in (*rest, *named.values()) if not isinstance(each, bool)]
        if len(actions) != self.world.style.features_of_pairs:
            raise Misuse("the checker cannot tell what its feature function takes")
        x = np.zeros(len(self))
        x.reshape(self.world.case.states, -1)[state, *actions] = not self.world.is_terminal(state)
        return x

    def __getitem__(self, key: Any) -> Floats:
        return self(*key) if isinstance(key, tuple) else self(key)

    def __len__(self) -> int:
        return self.world.n_features

    feature_vector_len = __len__


class Recording(list[Fields]):
    """An episode as a list of steps. Reading a step for the first time plays it."""

    def __init__(self, world: World, episode: tuple[Step, ...]) -> None:
        following = [*(step.action for step in episode[1:]), 0]
        steps = (s._replace(next_action=a) for s, a in zip(episode, following, strict=True))
        super().__init__(Fields.of(step, world.style.layout, TRANSITIONS) for step in steps)
        self._world, self._read = world, 0

    def __iter__(self) -> Iterator[Fields]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        reached = range(len(self))[index]
        while self._read <= (reached if isinstance(reached, int) else max(reached, default=-1)):
            if self._read == 0:
                self._world.reset()
            self._world.step()
            self._read += 1
        return super().__getitem__(index)
