"""Sarsa(λ) and its kin as one scalar loop with lazy traces, for tables and tiles alike.

Numba compiles it where it is installed. Otherwise Python runs it on lists, with the same numbers.

A step touches only the active features. Every other trace just decays, and every other weight moves
by the same multiple of its trace. So a feature's true trace is z·scale, and its true weight is
w + z·pending.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from tracetui.learning.method import step_size
from tracetui.learning.sarsa import epsilon_greedy
from tracetui.learning.traces import NEGLIGIBLE
from tracetui.runs.draws import Draws

FAINTEST = 1e-4
"""Rounding grows as the scale falls, so the true values are stored when it has fallen to this."""
STEPS_BETWEEN_LOOKS = 16
"""At whether the learner has diverged."""


class Parts(NamedTuple):
    """What a loop is compiled for: a kind of task, its features, and a method."""

    first_state: Callable[..., Any]
    step: Callable[..., Any]
    cell_of: Callable[..., int]
    target: Callable[..., float]
    trace_factor: Callable[..., float]
    actions: int
    tilings: int


class Constants(NamedTuple):
    """The constants of the task's functions and of its features'."""

    dynamics: Any
    grid: Any
    tiles_by_cell: Any


class Rules(NamedTuple):
    alpha: float
    """For one feature."""
    tau: float
    gamma: float
    lam: float
    epsilon: float
    cap: int
    replaces: bool
    clears: bool
    true_online: bool
    faint: float
    """A trace below this share of its weight could move it by less than its rounding."""
    gives_up: bool
    """It stops at a value outside these bounds, as it would spend all its episodes at the cap."""
    lowest: float
    highest: float


class Arrays(NamedTuple):
    """A learner's own."""

    w: Any
    z: Any
    is_traced: Any
    traced: Any
    """Its first entries are the features that have a trace."""
    q: Any
    """Room for one state's action values."""
    lengths: Any
    """With `returns` and `cuts`, by episode."""
    returns: Any
    cuts: Any


class Place(NamedTuple):
    """Where a learner has got to, so that it can go on when it has more random numbers."""

    state: Any
    action: int = 0
    episode: int = 0
    age: int = 0
    earned: float = 0.0
    old_value: float = 0.0
    scale: float = 1.0
    pending: float = 0.0
    traced_count: int = 0
    gave_up: bool = False


type Loop = Callable[[Constants, Rules, Draws, Arrays, Place], Place]


def action_values(arrays: Arrays, pending: float, tiles: Any, actions: int) -> None:
    w, z, q = arrays.w, arrays.z, arrays.q
    for action in range(actions):
        total = 0.0
        for tile in tiles:
            i = tile * actions + action
            total += w[i] + z[i] * pending
        q[action] = total


def settle(arrays: Arrays, count: int, scale: float, pending: float, faint: float) -> int:
    """Stores the true weights and traces. Returns how many features still have a trace."""
    w, z, traced = arrays.w, arrays.z, arrays.traced
    kept = 0
    for i in traced[:count]:
        weight = w[i] + z[i] * pending
        trace = z[i] * scale
        w[i] = weight
        if abs(trace) > NEGLIGIBLE + faint * abs(weight):
            z[i] = trace
            traced[kept] = i
            kept += 1
        else:
            z[i] = 0.0
            arrays.is_traced[i] = False
    return kept


HELPERS = action_values, settle, epsilon_greedy, step_size


def make_loop(parts: Parts) -> Loop:
    first_state, take_step, cell_of, target, trace_factor, actions, tilings = parts

    def learn(task: Constants, rules: Rules, draws: Draws, arrays: Arrays, at: Place) -> Place:
        """Goes on until the episodes or the random numbers run out."""
        state, action, episode, age, earned, old_value, scale, pending, count, gave_up = at
        w, z, is_traced, traced, q, lengths, returns, cuts = arrays
        dynamics, grid, tiles_by_cell = task
        explores, keys, start, outcome = draws
        gamma, epsilon, decay = rules.gamma, rules.epsilon, rules.gamma * rules.lam
        alpha = step_size(rules.alpha, episode, rules.tau)
        tiles = tiles_by_cell[cell_of(grid, state)]
        assert len(q) == actions and len(tiles) == tilings  # knowing so, the compiler unrolls loops

        for t in range(len(explores) - 1):
            if age == 0:
                alpha = step_size(rules.alpha, episode, rules.tau)
                state = first_state(dynamics, start[t])
                tiles = tiles_by_cell[cell_of(grid, state)]
                action_values(arrays, pending, tiles, actions)
                action = epsilon_greedy(q, explores[t], keys[t])

            # Act, and choose the next action.
            state, reward, terminal = take_step(dynamics, state, action, outcome[t])
            next_tiles = tiles_by_cell[cell_of(grid, state)]
            next_action, next_value, factor = 0, 0.0, 0.0
            if not terminal:
                action_values(arrays, pending, next_tiles, actions)
                next_action = epsilon_greedy(q, explores[t + 1], keys[t + 1])
                next_value = target(q, next_action, epsilon)
                factor = trace_factor(q, next_action, epsilon)
            age += 1
            earned += reward
            is_over = terminal or age == rules.cap

            value = overlap = 0.0
            for tile in tiles:
                i = tile * actions + action
                value += w[i] + z[i] * pending
                overlap += z[i]
            delta = reward + gamma * next_value - value

            if decay == 0:  # no trace outlasts the step
                for tile in tiles:
                    w[tile * actions + action] += alpha * delta
            else:
                bump, drift = 1 / scale, 0.0
                if rules.true_online:
                    bump -= alpha * overlap
                    drift = value - old_value
                    old_value = next_value
                for tile in tiles:
                    if rules.clears:
                        for i in range(tile * actions, (tile + 1) * actions):
                            w[i] += z[i] * pending
                            z[i] = 0.0
                    i = tile * actions + action
                    rise = bump - z[i] if rules.replaces else bump
                    z[i] += rise
                    w[i] -= rise * pending + alpha * drift  # the new trace missed what is pending
                    if not is_traced[i]:
                        is_traced[i] = True
                        traced[count] = i
                        count += 1
                pending += alpha * (delta + drift) * scale
                scale = 0.0 if is_over else scale * decay * factor
                if scale < FAINTEST:
                    count = settle(arrays, count, scale, pending, rules.faint)
                    scale, pending = 1.0, 0.0
            tiles, action = next_tiles, next_action

            if is_over:
                lengths[episode], returns[episode], cuts[episode] = age, earned, not terminal
                episode += 1
                age, earned, old_value = 0, 0.0, 0.0
                if episode == len(lengths):
                    break
            if rules.gives_up and (t + 1) % STEPS_BETWEEN_LOOKS == 0:
                gave_up = not rules.lowest <= value <= rules.highest
                if gave_up:
                    break
        return Place(state, action, episode, age, earned, old_value, scale, pending, count, gave_up)

    return learn
