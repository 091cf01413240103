"""Control learners acting in a task, in lockstep: one for the live view, many for a sweep."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from tracetui.arrays import Bools, Floats, Ints, Lanes
from tracetui.engine.draws import Draws
from tracetui.engine.lazy import LazyMemory, PairedMemory
from tracetui.engine.memory import EVERY_LANE, LoneMemory, Memory
from tracetui.engine.vectors import EveryAction, ManyHot, OneHot
from tracetui.rules.td import step_size
from tracetui.settings.settings import Settings

SMALL_TABLE = 4000
type Learned = tuple[Any, Any, Any, Any]
"""The value, the next value, δ, and the traces' survival."""


def first_run_differs(settings: Settings) -> bool:
    """In a small table a single learner is quickest with the plain memory.

    Rounding decides between near-tied actions, and so the whole path. So a sweep's first run,
    which must be the live run, takes the plain memory too, and a piece of its own. With λ = 0
    the two memories agree to the last bit.
    """
    small = settings.features is None and settings.coding.size <= SMALL_TABLE
    return small and settings.trace_in_use.decays_unused


class Move(NamedTuple):
    """One step, by lane."""

    state: Any
    action: Ints
    reward: Floats
    terminal: Bools
    value: Floats
    next_value: Floats
    delta: Floats
    survival: Floats | None
    """The factor by which traces outlast the step, where it is not always 1."""
    ended: Bools


class Agents:
    """A lane is one run of one cell. `lam`, `alpha` and `run` have an entry for each."""

    PLAIN: ClassVar[type[Memory]] = Memory

    def __init__(self, settings: Settings, lam: Floats, alpha: Floats, run: Ints) -> None:
        assert settings.learning.bootstrap is not None and settings.cap is not None
        self._bootstrap, self._cap = settings.learning.bootstrap, settings.cap
        task: Any = settings.arena
        coding: Any = settings.coding
        self._task = task
        self._coding = coding
        self._vector = OneHot if coding.active == 1 else ManyHot
        self._width = np.array(task.actions)
        self._actions = np.arange(task.actions)[:, None]
        self._runs, self._run = range(run[0], run[-1] + 1), run - run[0]
        self.adopt(settings)
        weights = np.zeros((len(run), coding.size + task.actions, 1))
        weights[:, : coding.size] = settings.initial_values / coding.active
        self._alpha = alpha[:, None] / coding.active
        trace = settings.trace_in_use
        plain = not trace.decays_unused or (run[-1] == 0 and first_run_differs(settings))
        lazy = PairedMemory if coding.active > 1 and len(run) > 1 and lam.any() else LazyMemory
        self.memory = (self.PLAIN if plain else lazy)(
            weights, trace, self._alpha.copy(), lam[:, None], settings.gamma
        )
        self.step, self._next_cut = 0, self._cap
        self.episode, self.began, self.action = np.zeros((3, len(run)), int)
        """Episodes count from 0, and `began` is a step. The action has yet to be taken."""
        self.earned = np.zeros(len(run))
        self.state = task.first_state(np.zeros(len(run)))
        self._first = self.memory.first_rows // task.actions
        self._groups = self._coding.features(self.state, np.zeros(len(run), bool))
        """The state's, counted through the batch. A group has a feature for each action."""
        self._lane, self._count = np.arange(len(run)), np.array(len(run))
        self._begin(self._lane)

    def adopt(self, settings: Settings) -> None:
        """Go on under settings that differ in steps still to come."""
        self.settings, self._draws = settings, Draws(settings, self._runs)

    def act(self) -> Move:
        """Take the chosen action, choose the next, and learn. `wind_up` must follow."""
        task, state, action = self._task, self.state, self.action
        chance = None if task.deterministic else self._draws.chance(self.step, self._run, True)
        self.state, reward, terminal = task.step(state, action, chance)
        self.step += 1
        learned = self._choose_and_learn(state, action, reward, terminal)
        self.earned += reward
        ended = terminal
        if self.step >= self._next_cut:
            ended = terminal | (self.began + self._cap <= self.step)
            self._next_cut = int(np.where(ended, self.step, self.began).min()) + self._cap
        return Move(state, action, reward, terminal, *learned, ended)

    def _choose_and_learn(
        self, state: Any, action: Ints, reward: Floats, terminal: Bools
    ) -> Learned:
        rows, memory = self._groups * self._width, self.memory
        self._groups = self._coding.features(self.state, terminal) + self._first
        q = self._action_values(self._groups)
        best = np.maximum.reduce(q)
        self.action = self._draws.choose(self.step, self._run, q, best)
        next_value, survival = self._bootstrap(q.take(self.action * self._count + self._lane), best)
        if memory.trace.clears:
            memory.clear(OneHot(rows[..., None, :] + self._actions))
        x = self._vector(rows + action)
        value, delta = memory.learn(x, reward[:, None], next_value[:, None])
        return value, next_value, delta, survival

    def wind_up(self, move: Move, ended: Ints) -> None:
        """Fade the traces as the method says, and begin the next episode where one has ended."""
        if move.survival is not None:
            self.memory.fade(move.survival)
        if len(ended):
            self.memory.forget(ended)
            self.episode[ended] += 1
            if tau := self.settings.tau:
                episode = self.episode[ended, None].astype(float)
                self.memory.alpha[ended] = step_size(self._alpha[ended], episode, tau)
            self._begin(ended)

    def _action_values(self, groups: Ints, lanes: Lanes = EVERY_LANE) -> Floats:
        """Shaped (actions, lanes)."""
        return self.memory.value(EveryAction(groups, len(self._actions)), lanes)[..., 0]

    def _begin(self, lanes: Ints) -> None:
        run = self._run[lanes]
        state = self._task.first_state(self._draws.chance(self.step, run, False))
        groups = self._coding.features(state, np.zeros(len(run), bool)) + self._first[lanes]
        q = self._action_values(groups, lanes)
        self.state[..., lanes], self._groups[..., lanes] = state, groups
        self.action[lanes] = self._draws.choose(self.step, run, q, q.max(0))
        self.began[lanes], self.earned[lanes] = self.step, 0

    def table(self, by_feature: Floats) -> Floats:
        """Weights or traces, shaped (lanes, states or tiles, actions)."""
        return by_feature.reshape(len(by_feature), -1, self._task.actions)[:, :-1]

    def keep(self, lanes: Ints) -> None:
        features = (self._groups - self._first)[..., lanes]
        self.memory.keep(lanes)
        self._first = self.memory.first_rows // self._width
        self._groups, self.state = features + self._first, self.state[..., lanes]
        self.episode, self.began = self.episode[lanes], self.began[lanes]
        self.earned, self.action = self.earned[lanes], self.action[lanes]
        self._alpha, self._run = self._alpha[lanes], self._run[lanes]
        self._lane, self._count = self._lane[: len(lanes)], np.array(len(lanes))
        runs, self._run = np.unique(self._run, return_inverse=True)
        self._draws.keep(self.step, runs)


class LoneAgent(Agents):
    """The live run in a small table, in plain numbers, which are quicker than arrays of one."""

    PLAIN = LoneMemory
    memory: LoneMemory

    def _choose_and_learn(
        self, state: Ints, action: Ints, reward: Floats, terminal: Bools
    ) -> Learned:
        memory, here, taken = self.memory, state.item(), action.item()
        table = memory.w.reshape(-1, self._task.actions)
        q: Any = table[-1 if terminal.item() else self.state.item()]
        best: Any = np.maximum.reduce(q)
        self.action = np.array([chosen := self._draws.choose_one(self.step, q, best)])
        next_value, survival = self._bootstrap(q[chosen], best)
        if memory.trace.clears:
            memory.clear(OneHot(here * self._width + self._actions))
        x, value = np.zeros(table.shape), table[here, taken]
        x[here, taken] = 1
        return (
            value,
            next_value,
            memory.learn_plainly(x, value, reward.item(), next_value),
            survival,
        )
