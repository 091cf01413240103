"""Tries out a Gymnasium environment, to see that its wrappers leave its table true."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from math import log
from typing import Any

import numpy as np
lazy from gymnasium import wrappers

STEPS_TRIED = 4000
STARTS_TRIED = 1000


def _layers(env: Any) -> Iterator[Any]:
    """The wrappers from the outside in, and then the environment itself."""
    while env is not env.unwrapped:
        yield env
        env = env.env
    yield env


def time_limit(env: Any) -> int | None:
    """The least of the environment's step limits, since that one cuts first."""
    limiters = (layer for layer in _layers(env) if isinstance(layer, wrappers.TimeLimit))
    return min((int(limiter._max_episode_steps) for limiter in limiters), default=None)


def _silent_copy(env: Any) -> Any:
    """A copy of the environment that draws nothing and records nothing."""
    drawing = wrappers.HumanRendering, wrappers.RecordVideo, wrappers.RenderCollection
    # deepcopy takes what it finds in here for a copy that it has already made.
    copies: dict[int, Any] = {
        id(part): None
        for part in vars(env.unwrapped).values()
        if type(part).__module__.startswith("pygame")
    }
    for layer in reversed(list(_layers(env))):
        if isinstance(layer, drawing):
            copies[id(layer)] = deepcopy(layer.env, copies)
    copy = deepcopy(env, copies)
    copy.unwrapped.render_mode = None
    return copy


def departure_from_table(env: Any, table: list[list[Any]], cap: int | None) -> str | None:
    """What it does that the table does not say, over some random steps with a fixed seed."""
    env = _silent_copy(env)
    env.reset(seed=0)
    starts = Counter(env.reset()[0] for _ in range(STARTS_TRIED))
    if _unlikely([(starts, dict(enumerate(env.unwrapped.initial_state_distrib)))]):
        return "has starts that are not those of"

    outcomes: dict[tuple[int, int], Counter[Any]] = defaultdict(Counter)
    state, age = env.reset()[0], 0
    for action in np.random.default_rng(0).integers(len(table[0]), size=STEPS_TRIED).tolist():
        next_state, reward, terminated, truncated, _ = env.step(action)
        age += 1
        if next_state not in range(len(table)):
            return "takes steps that are not in"
        if not terminated and truncated != (age == cap):
            return "cuts its episodes by a rule that is neither a TimeLimit nor in"
        outcomes[state, action][next_state, reward, terminated] += 1
        state = next_state
        if terminated or truncated:
            state, age = env.reset()[0], 0
    if _unlikely([(seen, _chances(table[s][a])) for (s, a), seen in outcomes.items()]):
        return "takes steps that are not in"
    return None


def _chances(entries: list[Any]) -> dict[Any, float]:
    chances: dict[Any, float] = defaultdict(float)
    for probability, *outcome in entries:
        chances[tuple(outcome)] += probability
    return chances


def _unlikely(draws: list[tuple[Counter[Any], dict[Any, float]]]) -> bool:
    """Whether these counts are far from their chances, by a G-test with a wide margin."""
    surprise = freedom = 0.0
    for counts, chances in draws:
        freedom += sum(chance > 0 for chance in chances.values()) - 1
        for outcome, count in counts.items():
            if not chances.get(outcome):
                return True
            surprise += 2 * count * log(count / (counts.total() * chances[outcome]))
    return surprise > 2 * freedom + 50
