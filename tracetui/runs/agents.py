"""Control learners acting in a world, in lockstep: one for the live view, many for a sweep."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tracetui.arrays import Blocks, Bools, Floats, Ints, Shared
from tracetui.engine.listed import exact_memory
from tracetui.engine.td import TD, TRACES, step_size
from tracetui.engine.vectors import OneHot
from tracetui.rules.control import ballots, epsilon_greedy
from tracetui.settings.methods import METHODS
from tracetui.settings.settings import Settings
from tracetui.tasks.sampling import stream


class Dice(Shared):
    """The luck of several runs. All lanes of a run get the same draws at the same step."""

    def __init__(self, settings: Settings, runs: Sequence[int]) -> None:
        self._settings, self._runs = settings, runs
        self._blocks: Blocks[tuple[Floats, Floats]] = Blocks(256)

    def at(self, step: int) -> tuple[Floats, Floats]:
        """The ballots for this step's action, and its two chances: the start and the outcome."""
        (ballot, chance), place = self._blocks.at(step, self._throw)
        return ballot[place], chance[place]

    def _throw(self, start: int, stop: int) -> tuple[Floats, Floats]:
        settings, world = self._settings, self._settings.world
        shape = stop - start, world.actions + 3
        streams = (stream(settings.seed, run, start * shape[1]) for run in self._runs)
        draws = np.stack([each.random(shape) for each in streams], axis=-1)
        ballot = ballots(draws[:, :1] < (settings.epsilon or 0.0), draws[:, 3:])
        for step, letter in settings.steer or ():
            if start <= step < stop:
                ballot[step - start, :, world.letters.index(letter)] = np.inf
        return ballot, draws[:, 1:3]


class Move(NamedTuple):
    """One step, by lane."""

    pair: Ints
    """state · actions + action"""
    outcome: Ints
    """Its flat place in the world's tables."""
    reward: Floats
    value: Floats
    next_value: Floats
    delta: Floats
    cut_traces: Bools | None
    ended: Bools


class Agents:
    """A lane is one run of one cell. `lam`, `alpha` and `run` have an entry for each."""

    def __init__(self, settings: Settings, lam: Floats, alpha: Floats, run: Ints) -> None:
        world, bootstrap = settings.world, METHODS[settings.method].bootstrap
        assert bootstrap is not None and settings.trace is not None and settings.cap is not None
        self.settings, self._bootstrap, self._cap = settings, bootstrap, settings.cap
        runs, self._run = np.unique(run, return_inverse=True)
        self._runs = runs.tolist()
        self._dice = Dice(settings, self._runs)
        self._pairs = (world.states + 1) * world.actions
        weights = np.full((len(run), self._pairs, 1), settings.initial)
        weights[:, -world.actions :] = 0  # the spare state that every terminal step leads to
        self._alpha = alpha[:, None]
        memory, trace = exact_memory(weights), TRACES[settings.trace]
        self.td = TD(memory, trace, self._alpha.copy(), lam[:, None], settings.gamma, world.actions)
        self.step = 0
        self.episode = np.zeros(len(run), int)
        """Counted from 0."""
        self.began = np.zeros(len(run), int)
        """The step at which the episode began."""
        self.earned = np.zeros(len(run))
        self.pair = np.zeros(len(run), int)
        """The state, and the action already chosen in it."""
        self._index()
        self._begin(self._lane)

    def _index(self) -> None:
        self._lane = np.arange(len(self._run))
        self._first_row = self._lane * self._pairs
        self._action_rows = self._first_row + np.arange(self.settings.world.actions)[:, None]

    def adopt(self, settings: Settings) -> None:
        """Go on under settings that differ in steps still to come."""
        self.settings, self._dice = settings, Dice(settings, self._runs)

    def act(self) -> Move:
        """Take the chosen action, choose the next, and learn. Cutting traces is left to `cut`."""
        world, w = self.settings.world, self.td.memory.w
        pair = outcome = self.pair
        if not world.deterministic:
            outcome = world.outcome(pair, self._dice.at(self.step)[1][1].take(self._run))
        reward, onward = world.reward.take(outcome), world.onward_pair.take(outcome)
        self.step += 1
        q = w.take(self._action_rows + onward)
        best = np.maximum.reduce(q)
        self.pair = onward + epsilon_greedy(q, best, self._dice.at(self.step)[0].take(self._run, 2))
        next_value, cut = self._bootstrap(w.take(self._first_row + self.pair), best)
        x = OneHot(self._first_row + pair)
        value = x.dot(w)
        delta = self.td.update(x, value, reward[:, None], next_value[:, None])
        self.earned += reward
        ended = world.ends.take(outcome)
        if self.step >= self._next_cut:
            ended |= self.began + self._cap <= self.step
        return Move(pair, outcome, reward, value, next_value, delta, cut, ended)

    def cut(self, move: Move) -> None:
        if move.cut_traces is not None:
            self.td.memory.z[move.cut_traces] = 0

    def restart(self, lanes: Ints) -> None:
        """Begin the next episode in these lanes."""
        self.td.forget(lanes)
        self.episode[lanes] += 1
        episode = self.episode[lanes, None].astype(float)
        self.td.alpha[lanes] = step_size(self._alpha[lanes], episode, self.settings.tau)
        self._begin(lanes)

    def _begin(self, lanes: Ints) -> None:
        world, run = self.settings.world, self._run[lanes]
        ballot, chance = self._dice.at(self.step)
        first = world.first_state(chance[0].take(run)) * world.actions
        q = self.td.memory.w.take(self._action_rows[:, lanes] + first)
        self.pair[lanes] = first + epsilon_greedy(q, q.max(0), ballot.take(run, 2))
        self.began[lanes], self.earned[lanes] = self.step, 0
        self._next_cut = int(self.began.min()) + self._cap

    def action_values(self, lanes: Ints | slice) -> Floats:
        """Q, shaped (lanes, states, actions)."""
        return self._table(self.td.memory.w[lanes])

    def traces(self, lanes: Ints | slice) -> Floats:
        return self._table(self.td.memory.z[lanes])

    def _table(self, array: Floats) -> Floats:
        return array.reshape(len(array), -1, self.settings.world.actions)[:, :-1].copy()

    def keep(self, lanes: Bools) -> None:
        self.td.keep(lanes)
        self.episode, self.began = self.episode[lanes], self.began[lanes]
        self.earned, self.pair = self.earned[lanes], self.pair[lanes]
        self._alpha, self._run = self._alpha[lanes], self._run[lanes]
        self._index()


def value_limit(settings: Settings) -> float:
    """An action value beyond this counts as divergence: ten times what an episode could earn."""
    assert settings.cap is not None
    horizon = min(settings.cap, 1 / max(1 - settings.gamma, 1e-9))
    return 10 * (float(np.abs(settings.world.reward).max()) * horizon + abs(settings.initial))
