"""One control learner, stepped through its world: a sweep with one lane."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.runs.history import History
from tracetui.settings.settings import Settings
from tracetui.tasks.car import FLAG, LEFT_WALL, TOP_SPEED, Car
from tracetui.tasks.planning import Performance, optimum, performance
lazy from tracetui.engine.agents import Agents, LoneAgent, Move, first_run_differs

PATH_KEPT = 400
STEPS_A_MOMENT = 16


@dataclass(frozen=True, eq=False, repr=False)
class ControlFrame[State]:
    """A run just after `step` steps. At step 0, `state` and `next_state` are both the start."""

    settings: Settings
    step: int
    episode: int
    """Counted from 1."""
    age: int
    """Steps taken in this episode."""
    state: State
    next_state: State
    next_action: int | None
    alpha: float
    values: Floats
    """Q, shaped (states, actions). For the car, the weights, shaped (tiles, actions)."""
    traces: Floats
    """As this step's update used them."""
    finished: int
    history: History
    action: int = 0
    reward: float = 0.0
    value: float = 0.0
    next_value: float = 0.0
    delta: float = 0.0
    end: str = ""
    """`terminal`, `cut` at the step cap, or empty."""
    traces_cut: bool = False
    """Watkins's Q(λ) drops these traces before the next step."""

    def __repr__(self) -> str:
        return f"<step {self.step}, in episode {self.episode}: state {self.next_state}>"

    @property
    def episodes(self) -> Floats:
        """For each finished episode: its steps, its return, and 1 if it was cut."""
        return self.history.until(self.finished)[1:]

    @property
    def diverged(self) -> bool:
        return bool(self.settings.diverged(self.values).any())


class GridFrame(ControlFrame[int]):
    @cached_property
    def greedy(self) -> Performance:
        """How the learner would do if it stopped exploring and learning now."""
        return performance(self.settings.world, self.values, self.settings.cap or 0)

    @property
    def optimum(self) -> Performance:
        return optimum(self.settings.world, self.settings.cap or 0)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CarFrame(ControlFrame[tuple[float, float]]):
    """A state is a position and a velocity, and `alpha` is the step size times the tilings."""

    path: Floats
    """The episode's latest states, a row each, up to `next_state`."""

    @property
    def diverged(self) -> bool:
        return bool(self.settings.diverged(np.array(self.value)))

    def cost_to_go(self, positions: Floats, velocities: Floats) -> Floats:
        """−max Q(s, a)"""
        return np.asarray(-self._on_tiles(self.values, positions, velocities).sum(0).max(-1))

    def trace_at(self, positions: Floats, velocities: Floats) -> Floats:
        """The mean over a state's tiles, each at its strongest action."""
        return np.asarray(self._on_tiles(self.traces, positions, velocities).max(-1).mean(0))

    def _on_tiles(self, table: Floats, positions: Floats, velocities: Floats) -> Floats:
        positions, velocities = np.broadcast_arrays(positions, velocities)
        states = [positions.clip(LEFT_WALL, FLAG), velocities.clip(-TOP_SPEED, TOP_SPEED)]
        tiles: Any = self.settings.coding
        first = tiles.features(np.reshape(states, (2, -1)), np.zeros(positions.size, bool))
        return np.asarray(table[first.reshape(-1, *positions.shape)])


class Control:
    """Traces are cleared or cut by the step after the one that called for it, to be seen first."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.step = self.finished = self.age = 0
        self.episode = 1
        self.history = History(0, 0, 0)
        lam, alpha = np.array([settings.lam]), np.array([settings.alpha])
        self._lane = np.zeros(1, int)
        self._agent = (LoneAgent if first_run_differs(settings) else Agents)(
            settings, lam, alpha, run=self._lane
        )
        self._move: Move | None = None
        self._ended = False
        self._path: tuple[Any, ...] = ()

    def adopt(self, settings: Settings) -> None:
        self.settings = settings
        self._agent.adopt(settings)

    def advance(self, most: float = 1) -> None:
        """Take at least one step, and stop at the episode's end or after a moment's work."""
        for _ in range(int(min(most, STEPS_A_MOMENT))):
            self._take_step()
            if self._ended:
                break

    def _take_step(self) -> None:
        agent = self._agent
        if self._move is not None and (self._ended or self._move.survival is not None):
            agent.wind_up(self._move, self._lane[: self._ended])
        if self._ended:
            self.episode, self.age, self._path = self.episode + 1, 0, ()
        self._move = move = agent.act()
        if move.state.ndim > 1:
            self._path = (*self._path[-PATH_KEPT:], _plain(move.state))
        self.step += 1
        self.age += 1
        self._ended = move.ended.item()
        if self._ended:
            self.finished += 1
            cut = not move.terminal.item()
            self.history.record(self.finished, self.age, agent.earned.item(), cut)

    def frame(self) -> GridFrame | CarFrame:
        agent, move = self._agent, self._move
        state = next_state = _plain(agent.state)
        terminal = False
        step: dict[str, Any] = {}
        if move is not None:
            state, terminal = _plain(move.state), move.terminal.item()
            step = {
                "action": move.action.item(),
                "reward": move.reward.item(),
                "value": move.value.item(),
                "next_value": move.next_value.item(),
                "delta": move.delta.item(),
                "end": "terminal" if terminal else "cut" if self._ended else "",
                "traces_cut": move.survival is not None and not move.survival.item(),
            }
        kind: type[GridFrame | CarFrame] = GridFrame
        if isinstance(self.settings.task, Car):
            kind, step["path"] = CarFrame, np.array([*self._path, next_state])
        return kind(
            settings=self.settings,
            step=self.step,
            episode=self.episode,
            age=self.age,
            state=state,
            next_state=next_state,
            next_action=None if terminal else agent.action.item(),
            alpha=agent.memory.alpha.item() * self.settings.coding.active,
            values=agent.table(agent.memory.weights(self._lane))[0],
            traces=agent.table(agent.memory.traces())[0],
            finished=self.finished,
            history=self.history,
            **step,
        )


def _plain(state: Any) -> Any:
    """The only lane's, in Python's own numbers."""
    return state.item() if state.ndim == 1 else tuple(state[:, 0].tolist())
