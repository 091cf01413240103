"""Exact answers for control: the best that any policy can do, and how a greedy one fares."""

from collections import deque
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tracetui.arrays import Bools, Floats, Ints
from tracetui.tasks.table import share_out
from tracetui.tasks.world import World

LARGEST_SOLVED = 128
"""States. Where chance plays a part in a larger world, its episodes are played instead."""
EPISODES_PLAYED = 256
STEPS_PLAYED_LIVE = 500


class Performance(NamedTuple):
    """Means over all episodes, cut ones too. All four are NaN where they take too long to tell."""

    finished: float
    """The probability of ending by the cap."""
    steps: float
    reward: float
    """Undiscounted."""
    score: float
    """Whichever of those two is the world's measure."""


def greedy_actions(q: Floats) -> Bools:
    """A mask of the best actions, which a learner picks among. With NaN values, all are best."""
    return np.asarray(~(q < q.max(-1, keepdims=True)))


def evaluate(world: World, greedy: Bools, cap: int, patience: int | None = None) -> Floats:
    """For policies shaped (policies, states, actions): the rows finished, steps and reward."""
    totals = _double_paths(world, greedy, cap)
    chancy = np.flatnonzero(np.isnan(totals[0]))
    if len(chancy) and world.states > LARGEST_SOLVED:
        totals[:, chancy] = _play(world, greedy[chancy], cap, patience or cap)
    elif len(chancy):
        for part in np.array_split(chancy, len(chancy) * world.states**2 // 2**15 + 1):
            totals[:, part] = _square_chances(world, greedy[part], cap)
    totals[0] *= totals[0] > 1e-9
    return totals


def _double_paths(world: World, greedy: Bools, cap: int) -> Floats:
    """Each state's stride doubles until the strides add up to the cap. NaN where chance is met."""
    policies, size = len(greedy), world.states + 1
    if not world.deterministic:
        return np.full((3, policies), np.nan)
    taken = np.arange(world.states), greedy.argmax(2), 0
    first = np.arange(policies)[:, None] * size
    onward = (
        np.pad(world.onward[taken], ((0, 0), (0, 1)), constant_values=size - 1) + first
    ).ravel()
    # Steps and reward are one complex number, so that one look-up carries both.
    gain = np.where(greedy.sum(2) > 1, np.nan, 1 + 1j * world.outcomes.reward[taken])
    gain = np.pad(gain, ((0, 0), (0, 1))).ravel()
    [starts] = world.starts.nonzero()
    here: Ints = first + starts
    total = np.zeros((policies, len(starts)), complex)
    for digit in f"{cap:b}"[::-1]:
        if digit == "1":
            here, total = onward[here], total + gain[here]
        onward, gain = onward.take(onward), gain + gain.take(onward)
    ended = np.where(np.isnan(total), np.nan, here - first == size - 1)
    by_start = np.array([ended, total.real, total.imag])
    return np.asarray(by_start @ world.starts[starts])


def _square_chances(world: World, greedy: Bools, cap: int) -> Floats:
    """Raises each policy's transition matrix to the power `cap`, by squaring.

    After the states come three more: the end, and two that add up the steps and the reward.
    """
    size = world.states + 3
    end, steps, reward = range(world.states, size)
    chance = (greedy / greedy.sum(2, keepdims=True))[..., None] * world.outcomes.probability
    rows = np.arange(len(greedy))[:, None] * size + np.arange(world.states)
    places = rows[..., None, None] * size + world.onward
    stride: Floats = np.bincount(places.ravel(), chance.ravel(), len(greedy) * size**2)
    stride = stride.reshape(-1, size, size)
    stride[:, :end, steps] = 1
    stride[:, :end, reward] = (chance * world.outcomes.reward).sum((2, 3))
    stride[:, end:, end:] = np.eye(3)
    here: Floats = np.zeros((len(greedy), 1, size))
    here[..., :end] = world.starts
    for digit in f"{cap:b}"[::-1]:
        if digit == "1":
            here = here @ stride
        stride = stride @ stride
    return here[:, 0, end:].T


def _play(world: World, greedy: Bools, cap: int, patience: int) -> Floats:
    """Means over episodes with a fixed seed. NaN for a policy that outlasts the patience."""
    rng = np.random.default_rng(0)
    episodes_a_policy = -(-EPISODES_PLAYED // len(greedy))
    totals = np.zeros((3, len(greedy)))
    policy = np.arange(len(greedy)).repeat(episodes_a_policy)
    state = share_out(world.starts).searchsorted(rng.random(len(policy)), side="right")
    earned = np.zeros(len(policy))
    bounds = world.bounds.reshape(world.states * world.actions, -1)
    for step in range(1, min(cap, patience) + 1):
        draws = rng.random((len(policy), world.actions + 1))
        action = (greedy[policy, state] + draws[:, 1:]).argmax(1)
        pair = state * world.actions + action
        move = world.first_moves[pair] + (draws[:, :1] >= bounds[pair]).sum(1)
        state, ended = world.arrival[move], world.ends[move]
        earned += world.reward[move]
        if ended.any():
            results = np.array([ended, ended * step, earned])
            np.add.at(totals.T, policy[ended], results.T[ended])
            policy, state, earned = policy[~ended], state[~ended], earned[~ended]
            if not len(policy):
                break
    np.add.at(totals[1], policy, cap)
    np.add.at(totals[2], policy, earned)
    if patience < cap:
        totals[:, policy] = np.nan
    return totals / episodes_a_policy


def performance(world: World, q: Floats, cap: int) -> Performance:
    """How the greedy policy fares, found quickly enough for the live view."""
    return _performance(world, greedy_actions(q).tobytes(), cap)


@lru_cache(maxsize=64)
def _performance(world: World, greedy: bytes, cap: int) -> Performance:
    policy = np.frombuffer(greedy, bool).reshape(1, world.states, -1)
    return _summary(world, *evaluate(world, policy, cap, STEPS_PLAYED_LIVE)[:, 0].tolist())


def _summary(world: World, finished: float, steps: float, reward: float) -> Performance:
    score = steps if world.measure == "steps" else reward
    return Performance(0.0 if finished <= 1e-9 else finished, steps, reward, score)


@lru_cache(maxsize=8)
def optimum(world: World, cap: int) -> Performance:
    """The best `score` of any policy, even one that counts the steps left before the cap."""
    shortest = _shortest_path(world)
    if shortest is not None:
        toll = world.outcomes.reward[~world.outcomes.ends].max(initial=-np.inf)
        prize = world.outcomes.reward[world.outcomes.ends].max()
        if shortest > cap:
            return _summary(world, 0.0, cap, float(toll * cap))
        tolls = toll * (shortest - 1) if shortest > 1 else 0
        return _summary(world, 1.0, shortest, float(prize + tolls))
    # By state, with one more step left each time round: the chance of finishing, the steps, and
    # the reward.
    states = np.arange(world.states)
    merit = np.zeros(1)
    totals = np.zeros((3, world.states + 1))
    totals[0, -1] = 1
    for left in range(1, cap + 1):
        ahead = totals.take(world.onward, 1)
        ahead[1] += 1
        ahead[2] += world.outcomes.reward
        finished, steps, reward = q = np.einsum("ksao,sao->ksa", ahead, world.outcomes.probability)
        # Between equals, it is better to finish, and to finish sooner.
        worth = (-steps if world.measure == "steps" else reward) + 1e-12 * (finished - steps)
        totals[:, :-1] = q[:, states, worth.argmax(1)]
        before, merit = merit, worth.max(1)
        if np.abs(merit - before).max() < 1e-11 < totals[0, :-1].max():
            totals[1] += (1 - totals[0]) * (cap - left)  # what is still under way will be cut
            break
    return _summary(world, *(totals[:, :-1] @ world.starts).tolist())


def _shortest_path(world: World) -> int | None:
    """The fewest steps to a goal, on a map where only goals end an episode. Falls never help."""
    if not (
        world.layout
        and world.deterministic
        and len(set(world.outcomes.reward[world.outcomes.ends])) == 1
    ):
        return None
    safe = world.outcomes.ends | (
        world.outcomes.reward == world.outcomes.reward[~world.outcomes.ends].max(initial=-np.inf)
    )
    onward = np.where(safe, world.onward, -1)[..., 0].tolist()
    steps = {world.start: 0, -1: 0}
    frontier = deque([world.start])
    while frontier and world.states not in steps:
        here = frontier.popleft()
        for there in onward[here]:
            if there not in steps:
                steps[there] = steps[here] + 1
                frontier.append(there)
    return steps.get(world.states)


def optimal_level(world: World, cap: int) -> float:
    return optimum(world, cap).score
