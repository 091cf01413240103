"""Exact answers for control: the optimal policy, and how any fixed policy fares."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.tasks.world import World


class Outcome(NamedTuple):
    """Expectations over the episodes that end by the cap, each multiplied by `finished`."""

    finished: Floats
    """The probability of ending by the cap."""
    steps: Floats
    reward: Floats


class Performance(NamedTuple):
    """Steps and undiscounted return are means over the episodes that finish: NaN if none does."""

    finished: float
    steps: float
    reward: float


def evaluate(world: World, policies: Ints, cap: int) -> Outcome:
    """Follow policies shaped (policies, states) by passing probability along, not by sampling."""
    totals = np.zeros((3, len(policies)))
    state: Ints
    policy, state = np.nonzero(np.broadcast_to(world.start, policies.shape))
    mass: Floats = world.start[state]
    earned: Floats = np.zeros(len(state))
    # Without chance, a path longer than the number of states is a loop.
    for step in range(1, min(cap, world.states) + 1 if world.deterministic else cap + 1):
        pair = state, policies[policy, state]
        chance, ends = world.probability[pair], world.ends[pair]
        earned = chance * (earned[:, None] + mass[:, None] * world.reward[pair])
        mass = chance * mass[:, None]
        policy = np.broadcast_to(policy[:, None], ends.shape)
        if ends.any():
            np.add.at(totals.T, policy[ends], np.stack([mass, step * mass, earned], -1)[ends])
        going = ~ends & (mass > 1e-12)
        if not going.any():
            break
        policy, state = policy[going], world.arrival[pair][going]
        mass, earned = mass[going], earned[going]
        if not world.deterministic:  # paths that meet go on as one
            places, merged = np.unique(policy * world.states + state, return_inverse=True)
            policy, state = np.divmod(places, world.states)
            mass, earned = (np.bincount(merged, each).astype(float) for each in (mass, earned))
    return Outcome(*totals)


def performance(world: World, policy: Ints, cap: int) -> Performance:
    return _performance(world, policy.astype(np.intp).tobytes(), cap)


@lru_cache(maxsize=64)
def _performance(world: World, policy: bytes, cap: int) -> Performance:
    outcome = evaluate(world, np.frombuffer(policy, np.intp)[None], cap)
    finished, steps, reward = (float(total[0]) for total in outcome)
    share = finished or np.nan
    return Performance(finished, steps / share, reward / share)


@lru_cache(maxsize=8)
def optimal_values(world: World) -> Floats:
    """Q* under the world's own γ, by value iteration."""
    values = np.zeros(world.states + 1)
    for _ in range(max(5000, world.states)):
        backup = world.reward + world.gamma * values.take(world.onward)
        q: Floats = (world.probability * backup).sum(2)
        best = q.max(1)
        if np.all(np.abs(best - values[:-1]) <= 1e-10 * np.abs(best)):
            break
        values[:-1] = best
    return q


def optimum(world: World, cap: int) -> Performance:
    return performance(world, optimal_values(world).argmax(1), cap)
