"""Gymnasium environments that publish their transition table."""

import ast
import re
import warnings
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
lazy import gymnasium

from tracetui import limits
from tracetui.errors import Refusal, inert, quoted
from tracetui.files import FromPython, may_run_code
from tracetui.tasks.grids import MAPS
from tracetui.tasks.gym_trial import departure_from_table, time_limit
from tracetui.tasks.named import NamedMove, build_process
from tracetui.tasks.process import Process
from tracetui.tasks.world import Layout, Outcomes, World

HOLE = "H"
DEFAULT_CAP = 2000
KNOWN_IDS = ("FrozenLake", "CliffWalking", "Taxi")
FAMILIES = {"FrozenLakeEnv": "lake", "CliffWalkingEnv": "cliff", "TaxiEnv": "taxi"}
SWITCHES = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)


@dataclass(frozen=True, eq=False, kw_only=True)
class GivenWorld(World):
    """An environment from Python, where a prediction method may be used on it too."""

    @cached_property
    def under_random_policy(self) -> Process:
        return _under_random_policy(self)


def gym_world(name: str) -> World:
    """gym:ID or gym:module:ID, and then any arguments, as in ,is_slippery=False."""
    full_id, *pairs = re.split(r",(?=\s*\w+\s*=)", name.removeprefix("gym:"))
    module, _, env_id = full_id.rpartition(":")
    # Any other environment may import modules, or open the files that its arguments name.
    if module or not env_id.startswith(KNOWN_IDS):
        may_run_code(name)
    return _make(name, module, env_id, tuple(pairs))


@lru_cache(maxsize=8)
def _make(name: str, module: str, env_id: str, pairs: tuple[str, ...]) -> World:
    arguments = {key.strip(): _value(text) for key, _, text in (p.partition("=") for p in pairs)}
    arguments.pop("render_mode", None)  # nothing is rendered, and "human" would open a window
    if find_spec("gymnasium") is None:
        raise Refusal(
            f"{quoted(name)} needs Gymnasium: run pip install '.[gym]' in tracetui's folder, "
            "or pip install gymnasium"
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            if module:
                import_module(module)
            env, again = (gymnasium.make(env_id, **arguments) for _ in range(2))
    except Exception as error:  # the environment's own code may raise anything
        cause = str(error).partition(" was raised from")[0]
        kind = "" if isinstance(error, gymnasium.error.Error) else f"{type(error).__name__}: "
        raise Refusal(f"{quoted(name)}: {inert(kind + cause)[:200]}") from None
    tables = [getattr(made.unwrapped, "P", None) for made in (env, again)]
    if isinstance(tables[0], dict) and tables[0] != tables[1]:
        raise Refusal(f"{quoted(name)} is another world each time that it is made; fix its map")
    return _world(World, name, env, tried=bool(pairs or module) or not env_id.startswith(KNOWN_IDS))


def _value(text: str) -> Any:
    try:
        word = text.strip().lower()
        return SWITCHES[word] if word in SWITCHES else ast.literal_eval(text.strip())
    except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
        return text.strip()


def world_of_env(env: Any) -> World:
    name = getattr(env.unwrapped.spec, "id", type(env.unwrapped).__name__)
    return _world(GivenWorld, FromPython(name), env, tried=True)


def _world(kind: type[World], name: str, wrapped: Any, tried: bool) -> World:
    env = wrapped.unwrapped
    if not (hasattr(env, "P") and hasattr(env, "initial_state_distrib")):
        raise Refusal(f"{quoted(name)} has no transition table; try gym:FrozenLake-v1")
    if len(env.P) > limits.MAP_CELLS or len(env.P[0]) > limits.ACTIONS:
        most = f"{limits.MAP_CELLS:,} states or {limits.ACTIONS:,} actions"
        raise Refusal(f"{quoted(name)} is over the limit of {most}")
    try:
        listed = [[env.P[s][a] for a in range(len(env.P[0]))] for s in range(len(env.P))]
        outcomes = max(len(entries) for actions in listed for entries in actions)
        table = np.zeros((len(listed), len(listed[0]), outcomes, 4))
        for state, action in np.ndindex(table.shape[:2]):
            table[state, action, : len(listed[state][action])] = listed[state][action]
        cap = time_limit(wrapped)
        fault = tried and departure_from_table(wrapped, listed, cap)
    except Exception as error:
        raise Refusal(
            f"{quoted(name)} cannot be read as a table: {inert(repr(error))[:200]}"
        ) from None
    if fault:
        raise Refusal(
            f"{quoted(name)} {fault} its transition table, which is all that tracetui reads; "
            "leave out the argument or wrapper that does this"
        )
    if cap is not None and cap > limits.STEP_CAP:
        raise Refusal(f"{quoted(name)} has a time limit of over {limits.STEP_CAP:,} steps")
    probability, arrival, reward, ends = np.moveaxis(table, -1, 0).copy()
    letters, layout = _picture(env)
    return kind.of(
        Outcomes(probability, arrival.astype(np.intp), reward, ends.astype(bool)),
        name=name,
        starts=np.asarray(env.initial_state_distrib, float),
        # Where steps cost nothing, only a discount makes a short path better than a long one.
        gamma=1.0 if reward.min() < 0 else 0.99,
        cap=cap or DEFAULT_CAP,
        letters=letters,
        layout=layout,
        family=FAMILIES.get(type(env).__name__, ""),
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


def _under_random_policy(world: World) -> Process:
    """The process that random actions make. It has the reachable states, named by number."""
    reached = set(np.flatnonzero(world.starts).tolist())
    frontier = list(reached)
    moves = []
    for state in frontier:
        first, last = world.first_moves[[state * world.actions, (state + 1) * world.actions]]
        for move in first + np.flatnonzero(world.probability[first:last]):
            there, ends = world.arrival.item(move), world.ends.item(move)
            chance = world.probability.item(move) / world.actions
            arrival = "end" if ends else str(there)
            moves.append(
                NamedMove(str(state), arrival, chance, world.reward.item(move), "its table")
            )
            if not ends and there not in reached:
                reached.add(there)
                frontier.append(there)
    process = build_process(world.name, sorted(moves, key=lambda move: int(move.origin)))
    starts = np.pad(world.starts[sorted(reached)], 1)
    return replace(process, starts=starts, gamma=world.gamma)
