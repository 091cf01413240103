"""Gymnasium environments that publish their transition table."""

import warnings
from functools import lru_cache
from typing import Any

import numpy as np

from tracetui.errors import Refusal, inert, quoted
from tracetui.tasks.grids import MAPS
from tracetui.tasks.world import Layout, World

HOLE = "H"
DEFAULT_CAP = 2000


@lru_cache(maxsize=8)
def gym_world(name: str) -> World:
    env_id = name.removeprefix("gym:")
    try:
        import gymnasium
    except ImportError:
        raise Refusal(
            f"{quoted(name)} needs Gymnasium: run pip install '.[gym]' in tracetui's folder, "
            "or pip install gymnasium"
        ) from None
    try:
        with warnings.catch_warnings(action="ignore"):
            spec = gymnasium.spec(env_id)
            env: Any = gymnasium.make(spec).unwrapped
    except (gymnasium.error.Error, ImportError) as error:
        raise Refusal(f"{quoted(name)}: {inert(str(error))[:200]}") from None
    if not (hasattr(env, "P") and hasattr(env, "initial_state_distrib")):
        raise Refusal(f"{quoted(name)} has no transition table; try gym:FrozenLake-v1")

    outcomes = max(len(each) for actions in env.P.values() for each in actions.values())
    table = np.zeros((len(env.P), len(env.P[0]), outcomes, 4))
    for state, actions in env.P.items():
        for action, each in actions.items():
            table[state, action, : len(each)] = each
    probability, arrival, reward, ends = np.moveaxis(table, -1, 0).copy()
    letters, layout = _picture(env)
    return World(
        name,
        probability,
        arrival.astype(np.intp),
        reward,
        ends.astype(bool),
        start=np.asarray(env.initial_state_distrib, float),
        # Where steps cost nothing, only a discount makes a short path better than a long one.
        gamma=1.0 if reward.min() < 0 else 0.99,
        cap=spec.max_episode_steps or DEFAULT_CAP,
        letters=letters,
        layout=layout,
    )


def _picture(env: Any) -> tuple[str, Layout | None]:
    match type(env).__name__:
        case "FrozenLakeEnv":
            letters, rows = "LDRU", [b"".join(row).decode().replace("F", ".") for row in env.desc]
        case "CliffWalkingEnv":
            letters, rows = "URDL", MAPS["cliff"]
        case _:
            return "", None
    return letters, Layout(tuple(rows))
