"""The loop of control: act, choose the next action, and learn."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from tracetui.arrays import Floats, as_lists
from tracetui.learning.method import Step, step_size
from tracetui.learning.sarsa import Sarsa, epsilon_greedy
from tracetui.learning.traces import STEPS_BETWEEN_PRUNINGS
from tracetui.runs.draws import RandomNumbers
from tracetui.settings.settings import Settings
from tracetui.tasks.car import Car
from tracetui.tasks.table import Dynamics
from tracetui.tasks.world import World


class Agent:
    """One learner in its task. `run` picks its random numbers."""

    state: Any
    action: int
    """Chosen, but not taken yet."""
    _under: Sequence[int]
    """The state's tiles."""
    _x: Floats
    """The features of the state and the action."""

    def __init__(self, settings: Settings, run: int = 0) -> None:
        self.run = run
        self.adopt(settings)
        method = settings.learner(settings.initial_weights, settings.alpha)
        assert isinstance(method, Sarsa)
        self.method = method
        self.steps = 0
        self.begin_episode(0)

    def adopt(self, settings: Settings) -> None:
        """Go on under settings that differ in steps still to come."""
        self.settings = settings
        self._env = _plain_dynamics(settings.env)
        self._tiles = settings.tiles
        self._clears = settings.trace_in_use.clears
        self._prunes = settings.trace_in_use.decays_unused
        self._random = RandomNumbers(settings, self.run)

    def begin_episode(self, episode: int) -> None:
        settings = self.settings
        self.method.alpha = step_size(settings.alpha / self._tiles.tilings, episode, settings.tau)
        self.method.begin_episode()
        self.age = 0
        """Steps in this episode."""
        self.earned = 0.0
        self._draws = self._random.at(self.steps)
        self._arrive_and_choose(self._env.first_state(self._env.constants, self._draws.start))

    def take_step(self) -> Step:
        """Act, choose the next action, and learn."""
        env, tiles = self._env, self._tiles
        x = self._x
        state_x = tiles.state_x(self._under) if self._clears else None
        chance = self._draws.outcome
        state, reward, terminal = env.step(env.constants, self.state, self.action, chance)
        self.steps += 1
        self.age += 1
        self.earned += reward
        self._draws = self._random.at(self.steps)

        if terminal:
            end = "terminal"
            self.state = state
            next_q: Sequence[float] = [0.0] * tiles.actions
            next_x = tiles.no_features
        else:
            end = "cut" if self.age == self.settings.cap else ""
            next_q = self._arrive_and_choose(state)
            next_x = self._x
        step = Step(x, reward, next_x, end, next_q=next_q, next_action=self.action, state_x=state_x)

        if self._prunes and self.steps % STEPS_BETWEEN_PRUNINGS == 0:
            self.method.drop_faint_traces()
        self.method.learn(step)
        return step

    def _arrive_and_choose(self, state: Any) -> Sequence[float]:
        """Returns the action values that it chose by."""
        tiles = self._tiles
        self.state = state
        self._under = tiles.under(state)
        q = tiles.action_values(self.method.w, self._under)
        self.action = epsilon_greedy(q, self._draws.explores, self._draws.keys)
        self._x = tiles.x(self._under, self.action)
        return q


@lru_cache(maxsize=8)
def _plain_dynamics(env: World | Car) -> Dynamics:
    """In lists, so that states and rewards are Python's own numbers."""
    return env.dynamics._replace(constants=as_lists(env.dynamics.constants))
