"""One control learner, stepped through its world, and what can be seen of it after each step."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.learning.method import Effect, Step
from tracetui.runs.history import History
from tracetui.settings.settings import Settings
from tracetui.tasks.car import FLAG, LEFT_WALL, TOP_SPEED, Car
from tracetui.tasks.planning import Performance, optimum, performance
from tracetui.tasks.tiles import Tiles
lazy from tracetui.runs.agent import Agent

PATH_KEPT = 401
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
    """The method drops these traces before the next step."""
    effect: Effect | None = None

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
        """Its rows for each state's tiles, on a new first axis."""
        tiles = self.settings.tiles
        positions, velocities = np.broadcast_arrays(
            np.clip(positions, LEFT_WALL, FLAG), np.clip(velocities, -TOP_SPEED, TOP_SPEED)
        )
        under = _tiles_under(
            tiles, *(np.asarray(a, float).tobytes() for a in (positions, velocities))
        )
        return np.asarray(table[under.reshape(-1, *positions.shape)])


@lru_cache(maxsize=4)
def _tiles_under(tiles: Tiles, positions: bytes, velocities: bytes) -> Ints:
    """Shaped (tilings, states). A picture asks about the same states at every step."""
    states = zip(np.frombuffer(positions).tolist(), np.frombuffer(velocities).tolist(), strict=True)
    return np.array([tiles.under(state) for state in states], np.intp).T.copy()


class Control:
    """An episode is begun by its first step, so that the last one's traces can still be seen."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.finished = 0
        self.episode = 1
        self.history = History(0, 0, 0)
        self._agent = Agent(settings)
        self._last: Step | None = None
        self._path: list[Any] = []
        """The episode's latest states, before the present one."""

    @property
    def step(self) -> int:
        return self._agent.steps

    def adopt(self, settings: Settings) -> None:
        self.settings = settings
        self._agent.adopt(settings)

    def advance(self, most: float = 1) -> None:
        """Take at least one step, and stop at the episode's end or after a moment's work."""
        agent = self._agent
        if self.finished == self.episode:
            agent.begin_episode(self.finished)
            self.episode += 1
            self._path = []
        for _ in range(int(min(most, STEPS_A_MOMENT))):
            self._path.append(agent.state)
            self._action, self._weights_before = agent.action, agent.method.w
            self._last = agent.take_step()
            if self._last.end:
                self.finished += 1
                self.history.record(self.finished, agent.age, agent.earned, self._last.end == "cut")
                break
        del self._path[:-PATH_KEPT]

    def frame(self) -> GridFrame | CarFrame:
        agent, method, tiles = self._agent, self._agent.method, self.settings.tiles
        seen = self._last_step()
        kind: type[GridFrame | CarFrame] = GridFrame
        if isinstance(self.settings.task, Car):
            kind = CarFrame
            seen["path"] = np.array([*self._path, agent.state])
        return kind(
            settings=self.settings,
            step=self.step,
            episode=self.episode,
            age=agent.age,
            state=self._path[-1] if self._path else agent.state,
            next_state=agent.state,
            next_action=None if seen.get("end") == "terminal" else agent.action,
            alpha=float(method.alpha) * tiles.tilings,
            values=method.w.reshape(-1, tiles.actions).copy(),
            traces=method.z.reshape(-1, tiles.actions).copy(),
            finished=self.finished,
            history=self.history,
            **seen,
        )

    @np.errstate(all="ignore")
    def _last_step(self) -> dict[str, Any]:
        step, method = self._last, self._agent.method
        if step is None:
            return {}
        return {
            "action": self._action,
            "reward": step.reward,
            "value": float(self._weights_before[step.x != 0].sum()),
            "next_value": float(method.target(step.next_q, step.next_action, method.epsilon)),
            "delta": float(method.delta),
            "end": step.end,
            "traces_cut": method.factor == 0,
            "effect": method.effect(step),
        }
