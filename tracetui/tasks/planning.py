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
    """For policies shaped (policies, states). It is exact: nothing is sampled."""
    if world.deterministic:
        return Outcome(*_follow_paths(world, policies, cap))
    at_once = max(2**16 // world.states**2, 1)
    batches = (policies[first : first + at_once] for first in range(0, len(policies), at_once))
    totals = np.concatenate([_pass_chance_on(world, each, cap) for each in batches], axis=1)
    return Outcome(*totals * (totals[0] > 1e-9))


def _follow_paths(world: World, policies: Ints, cap: int) -> Floats:
    totals = np.zeros((3, len(policies)))
    state: Ints
    policy, state = np.nonzero(np.broadcast_to(world.start, policies.shape))
    chance: Floats = world.start[state]
    earned: Floats = np.zeros(len(state))
    for step in range(1, min(cap, world.states) + 1):  # any longer path is a loop
        taken = state, policies[policy, state], 0
        earned, ends = earned + world.reward[taken], world.ends[taken]
        state = world.arrival[taken]
        if ends.any():
            results = np.stack([chance, chance * step, chance * earned], -1)
            np.add.at(totals.T, policy[ends], results[ends])
            policy, state, chance, earned = (a[~ends] for a in (policy, state, chance, earned))
            if not len(policy):
                break
    return totals


def _pass_chance_on(world: World, policies: Ints, cap: int) -> Floats:
    """Raises each policy's transition matrix to the power `cap`, by squaring.

    Two more matrices go with it: the same chances, weighted by the steps and by the reward so far.
    """

    def then(first: Floats, second: Floats) -> Floats:
        both: Floats = first @ second[0]
        both[1:] += first[0] @ second[1:]
        return both

    size, taken = world.states + 1, (np.arange(world.states), policies)
    place = np.arange(len(policies))[:, None, None], taken[0][:, None], world.onward[taken]
    stride = np.zeros((3, len(policies), size, size))
    weights: list[Floats | int] = [1, 1, world.reward[taken]]
    for matrix, weight in zip(stride, weights, strict=True):
        np.add.at(matrix, place, world.probability[taken] * weight)
    stride[0, :, -1, -1] = 1  # an episode that has ended stays in the spare state
    here = np.zeros((3, len(policies), 1, size))
    here[0, ..., :-1] = world.start
    for digit in f"{cap:b}"[::-1]:
        if digit == "1":
            here = then(here, stride)
        stride = then(stride, stride)
    return here[:, :, 0, -1]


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


def optimal_level(world: World, cap: int) -> float:
    """The optimal policy's mean `measure` with cut episodes counted, as in a learner's curve.

    It is NaN where that would depend on what the cut episodes earned on their way.
    """
    finished, steps, reward = np.nan_to_num(optimum(world, cap)).tolist()
    if world.measure == "steps":
        return float(finished * steps + (1 - finished) * cap)
    known = finished > 1 - 1e-6 or not world.reward[~world.ends].any()
    return float(finished * reward) if known else np.nan
