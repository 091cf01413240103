"""All that a learner is handed: an env, a policy, features, or recorded episodes."""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from tracetui.arrays import Floats
from tracetui.checker.adapters.script import Misuse, Script
from tracetui.checker.adapters.spellings import role_of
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
        "env": ENV,
        "settings": Supplier(),
        "player": lambda *_, **__: GivenEpisode(script),
        "policy": Policy(script),
        "features": FeatureFunction(script),
        "states": Space(map(script.shown_as, range(case.states))),
        "actions": Space(range(case.actions)),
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


class Supplier:
    """It has an attribute for whatever the checker supplies, such as `n_states`."""

    def __getattr__(self, name: str) -> Any:
        value = supply(ENV.script, role_of(name))
        if value is None:
            raise AttributeError(f"the checker's {type(self).__name__.lower()} has no {name!r}")
        return value


class Env(Supplier):
    """What the learner sees of the script. There is one, so that a global may hold it."""

    script: Script

    def reset(self, *_: object, **__: object) -> Any:
        state = self.script.shown_as(self.script.reset())
        return (state, {}) if self.script.style.reset_gives_info else state

    def step(self, *arguments: Any, action: Any = None) -> Fields:
        self.script.steppers.add(sys._getframe(1).f_code.co_name)
        step = self.script.step(arguments[-1] if arguments else action)
        return Fields.of(self.script, step, OUTCOMES)

    def policy(self, state: int) -> int:
        self.script.given.add("template")
        return self.script.action(state)

    def render(self, *_: object, **__: object) -> None:
        pass

    close = seed = render

    @property
    def unwrapped(self) -> Self:
        return self


ENV = Env()


@dataclass
class Policy:
    """For `policy(s)`, `policy[s]` and `policy.sample(s)` alike."""

    script: Script

    def __call__(self, *arguments: object, **_: object) -> Any:
        return self.script.action(arguments[0] if len(arguments) == 1 else None)

    __getitem__ = __call__

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):
            raise AttributeError(name)
        return self


@dataclass
class FeatureFunction(Supplier):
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
