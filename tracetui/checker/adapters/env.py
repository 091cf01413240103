"""All that a learner is handed: an env, a policy, features, or recorded episodes."""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.adapters.script import COLUMNS, Misuse, Script, number_of
from tracetui.checker.adapters.spellings import part_of_env, role_of
from tracetui.checker.adapters.unpacking import OUTCOMES, TRANSITIONS, Fields

MANY_EPISODES = 1000


def supply(script: Script, role: str | None) -> Any:
    """A value for this role, or None."""
    case = script.case
    value = {
        "alpha": case.alpha,
        "gamma": case.gamma,
        "lam": case.lam,
        "epsilon": case.epsilon,
        "episodes": MANY_EPISODES if script.style.many_episodes else len(case.episodes),
        "cap": 1000,
        "n_states": case.states,
        "n_actions": case.actions,
        "n_features": script.n_features,
        "initial": 0.5,
        "switch": False,
        "seed": 1,
        "least": 0.01,
        "fading": 0.99,
        "env": ENV,
        "settings": Config(),
        "player": lambda *_, **__: GivenEpisode(script),
        "policy": Policy(script),
        "features": FeatureFunction(script),
        "states": Space(map(script.shown_as, range(case.states))),
        "actions": Space(range(case.actions)),
        "rng": np.random.default_rng(0) if role == "rng" else None,
    }.get(role or "")
    if role and value is not None:
        script.given.add(role)
    return value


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


class Config:
    """For `config.alpha` and `config["alpha"]`."""

    def __getattr__(self, name: str) -> Any:
        value = supply(ENV.script, role_of(name))
        if value is None:
            raise AttributeError(f"the checker's {type(self).__name__.lower()} has no {name!r}")
        return value

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def get(self, name: str, default: object = None) -> Any:
        return getattr(self, name, default)


class Env(Config):
    """What the learner sees of the script. There is one, so that a global may hold it."""

    script: Script
    columns, nothing = COLUMNS, ()

    def reset(self, *_: object, **__: object) -> Any:
        state = self.script.shown_as(self.script.reset())
        return (state, {}) if self.script.style.reset_gives_info else state

    def step(self, *arguments: Any, action: Any = None) -> Fields:
        self.script.steppers.add(sys._getframe(1).f_code.co_name)
        plain = [value for value in arguments if not isinstance(value, np.random.Generator)]
        step = self.script.step(plain[-1] if plain else action)
        return Fields.of(self.script, step, OUTCOMES)

    def policy(self, state: int) -> int:
        self.script.given.add("template")
        return self.script.action(state)

    def is_terminal(self, state: Any = None) -> bool:
        return self.script.is_terminal(None if state is None else number_of(state))

    def render(self, *_: object, **__: object) -> None:
        pass

    @property
    def state(self) -> Any:
        return self.script.shown_as(self.script.state)

    @property
    def start(self) -> Any:
        """As a number or as a method. A learner that reads it between episodes is beginning one."""
        script = self.script
        first = script.shown_as(script.first_state if script.is_under_way else script.reset())
        return type("Start", (type(first),), {"__call__": lambda *_: first})(first)

    @property
    def rows(self) -> int:
        return max(-(-self.script.case.states // COLUMNS), COLUMNS)

    @property
    def unwrapped(self) -> Self:
        return self

    def __getattr__(self, name: str) -> Any:
        part = part_of_env(name)
        return getattr(self, part) if part and part != name else super().__getattr__(name)


ENV = Env()


@dataclass
class Policy:
    """For `policy(s)`, `policy[s]` and `policy.sample(s)` alike."""

    script: Script

    def __call__(self, *arguments: object, **_: object) -> Any:
        if self.script.style.policy_gives_odds:
            return np.full(self.script.case.actions, 1 / self.script.case.actions)
        return self.script.action(arguments[0] if len(arguments) == 1 else None)

    __getitem__ = __call__

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):
            raise AttributeError(name)
        return self


@dataclass
class FeatureFunction(Config):
    """For `X(s)`, `X[s]` and `X(s, done, a)` alike."""

    script: Script

    def __call__(self, state: Any, *rest: Any, **named: Any) -> Floats:
        actions = [value for value in (*rest, *named.values()) if not isinstance(value, bool)]
        if len(actions) != self.script.style.features_of_pairs:
            raise Misuse("the checker cannot tell what its feature function takes")
        return self.script.features(state, *actions)

    def __getitem__(self, key: Any) -> Floats:
        return self(*key) if isinstance(key, tuple) else self(key)

    def __len__(self) -> int:
        return self.script.n_features

    feature_vector_len = __len__


class GivenEpisode(list[Fields]):
    """The script's next episode, as a list. The values are looked at as each step is read."""

    def __init__(self, script: Script) -> None:
        self._script, self._steps_before = script, script.steps
        episode = script.hand_over()
        next_actions = [*(step.action for step in episode[1:]), 0]
        for step, next_action in zip(episode, next_actions, strict=True):
            self.append(Fields.of(script, step._replace(next_action=next_action), TRANSITIONS))

    def __iter__(self) -> Iterator[Fields]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            self._script.look(self._steps_before + range(len(self))[index])
        return super().__getitem__(index)
