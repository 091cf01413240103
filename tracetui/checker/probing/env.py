"""All that a learner is handed: an env, a policy, features, or recorded episodes."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.probing.fields import OUTCOMES, TRANSITIONS, Fields
from tracetui.checker.probing.world import COLUMNS, Exhausted, Hopeless, Misuse, World, number_of
from tracetui.checker.record import Step
from tracetui.checker.spellings import part_of_env, role_of


def supply(world: World, role: str | None) -> Any:
    """A value for this role, or None."""
    case = world.case
    world.given.add(role or "")
    return {
        "alpha": case.alpha,
        "gamma": case.gamma,
        "lam": case.lam,
        "epsilon": 0.5,
        "episodes": 1000 if world.style.in_earnest else len(case.episodes),
        "cap": 1000,
        "n_states": case.states,
        "n_actions": world.n_actions,
        "n_features": world.n_features,
        "initial": 0.5,
        "switch": False,
        "seed": 1,
        "least": 0.01,
        "fading": 0.99,
        "env": ENV,
        "settings": Settings(),
        "player": lambda *_, **__: Recording.next_in(world),
        "policy": Policy(world),
        "features": Features(world),
        "states": Space(map(world.shown_as, range(case.states))),
        "actions": Space(range(world.n_actions)),
        "rng": np.random.default_rng(0) if role == "rng" else None,
    }.get(role or "")


class Space(list[Any]):
    """A list of states or actions that also passes for Gymnasium's `Discrete`."""

    shape, start = (), 0

    @property
    def n(self) -> int:
        return len(self)

    def sample(self) -> Any:
        return random.choice(self)

    def seed(self, *_: object) -> None:
        pass

    def __call__(self, *_: object) -> list[Any]:
        return list(self)

    def __index__(self) -> int:
        return len(self)


class Settings:
    """For `config.alpha` and `config["alpha"]`."""

    def __getattr__(self, name: str) -> Any:
        if (value := supply(ENV.world, role_of(name))) is None:
            if ENV.world.stand_in and not name.startswith("_"):
                return ENV.world.stand_in(f"env.{name}")
            raise AttributeError(f"the checker's {type(self).__name__.lower()} has no {name!r}")
        return value

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def get(self, name: str, default: object = None) -> Any:
        return default if (value := supply(ENV.world, role_of(name))) is None else value


class Env(Settings):
    """What the learner sees of the world. There is one, so that a global may hold it."""

    world: World

    def reset(self, *_: object, **__: object) -> Any:
        state = self.world.shown_as(self.world.reset())
        return (state, {}) if self.world.style.reset_gives_info else state

    def step(self, *arguments: Any, action: Any = None) -> Fields:
        plain = [each for each in arguments if not isinstance(each, np.random.Generator)]
        step = self.world.step(plain[-1] if plain else action)
        return Fields.of(self.world, step, OUTCOMES)

    def policy(self, state: int) -> int:
        world = self.world
        world.own_policy_asked = True
        if world.learns_q and world.is_under_way and state != (here := self.state):
            raise Hopeless(
                f"env.policy() was given state {state}, but the agent is in state {here}"
            )
        return world.action()

    def is_terminal(self, state: Any = None) -> bool:
        return self.world.is_terminal(None if state is None else number_of(state))

    def render(self, *_: object, **__: object) -> None:
        pass

    @property
    def state(self) -> Any:
        return self.world.shown_as(self.world.state)

    @property
    def start(self) -> Any:
        """As a number or as a method. A learner that reads it between episodes is beginning one."""
        world = self.world
        first = world.shown_as(world.first_state if world.is_under_way else world.reset())
        return type("Start", (type(first),), {"__call__": lambda *_: first})(first)

    @property
    def rows(self) -> int:
        return max(-(-self.world.case.states // COLUMNS), COLUMNS)

    columns, nothing = COLUMNS, ()

    def __getattr__(self, name: str) -> Any:
        part = part_of_env(name)
        return getattr(self, part) if part and part != name else super().__getattr__(name)

    @property
    def unwrapped(self) -> Self:
        return self


ENV = Env()


@dataclass
class Policy:
    """For `policy(s)`, `policy[s]` and `policy.sample(s)` alike."""

    world: World

    def __call__(self, *_: object, **__: object) -> Any:
        actions = self.world.n_actions
        odds = self.world.style.policy_gives_odds
        return np.full(actions, 1 / actions) if odds else self.world.action()

    __getitem__ = __call__

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):
            raise AttributeError(name)
        return self


@dataclass
class Features(Settings):
    """For `X(s)`, `X[s]` and `X(s, done, a)` alike."""

    world: World

    def __call__(self, state: Any, *rest: Any, **named: Any) -> Floats:
        actions = [each for each in (*rest, *named.values()) if not isinstance(each, bool)]
        if len(actions) != self.world.style.features_of_pairs:
            raise Misuse("the checker cannot tell what its feature function takes")
        return self.world.features(state, *actions)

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
        super().__init__(Fields.of(world, step, TRANSITIONS) for step in steps)
        self._world, self._read, self._read_at = world, 0, 0

    @classmethod
    def next_in(cls, world: World) -> Self:
        if not world.to_come:
            raise Exhausted
        return cls(world, world.to_come[0])

    def __iter__(self) -> Iterator[Fields]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        reached = range(len(self))[index]
        while self._read <= (reached if isinstance(reached, int) else max(reached, default=-1)):
            if self._read == 0:
                self._world.reset()
            self._world.step()
            self._read, self._read_at = self._read + 1, self._world.steps
        self._world.reread |= self._read_at < self._world.steps
        return super().__getitem__(index)
