"""Takes the control learners of one run through the scalar loop, on the same random numbers."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.util import find_spec
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from tracetui.arrays import Floats, as_lists
from tracetui.fast.control_loop import (
    STEPS_BETWEEN_LOOKS,
    Arrays,
    Constants,
    Loop,
    Parts,
    Place,
    Rules,
    make_loop,
)
from tracetui.learning.sarsa import Sarsa, TrueOnlineSarsa
from tracetui.learning.traces import replacing
from tracetui.runs.draws import draw
from tracetui.settings.settings import Settings
from tracetui.tasks.car import Car
from tracetui.tasks.tiles import Tiles
from tracetui.tasks.world import World
lazy from tracetui.fast.compiling import ready_loop

MOST_STEPS_DRAWN = 8192
MOST_NUMBERS_DRAWN = 2**17
_compiled: dict[Parts, Loop] = {}


class Outcome(NamedTuple):
    """What one learner's run came to."""

    episodes: Floats
    """Three rows: each episode's steps, its return, and 1 if it was cut."""
    w: Floats
    gave_up: bool
    """It diverged, and the rest of its episodes count as cut."""


def has_loop(settings: Settings) -> bool:
    """The loop is Sarsa's `learn`, with a built-in trace and any target and trace factor."""
    learns_so = settings.algorithm.learn in (Sarsa.learn, TrueOnlineSarsa.learn)
    return learns_so and settings.trace_in_use.decays_unused


def can_compile() -> bool:
    return find_spec("numba") is not None


def parts_of(settings: Settings) -> Parts:
    method, dynamics = settings.algorithm, settings.env.dynamics
    assert issubclass(method, Sarsa)
    task = dynamics.first_state, dynamics.step, settings.tiles.cell_of
    return Parts(
        *task, method.target, method.trace_factor, settings.env.actions, settings.tiles.tilings
    )


def compile_for(settings: Settings, say: Callable[[], object] = lambda: None) -> Loop:
    """`say` is called if the loop is not on disk yet."""
    parts = parts_of(settings)
    if parts not in _compiled:
        rules, draws = _rules(settings, settings.alpha), draw(settings, 0, 0, 2)
        arguments = _task(settings), rules, draws, _new_arrays(settings), _first_place(settings)
        _compiled[parts] = ready_loop(parts, lambda loop: loop(*arguments), say)
    return _compiled[parts]


class Learners:
    """They differ in λ and α alone. `alpha` has a row for each of the series."""

    def __init__(self, series: Sequence[Settings], alpha: Floats, compiled: bool) -> None:
        self._settings = settings = series[0]
        self._compiled = compiled
        self._loop = compile_for(settings) if compiled else make_loop(parts_of(settings))
        self._task = _task(settings) if compiled else _task_in_lists(settings.env, settings.tiles)
        self._arrays = _new_arrays(settings)
        self._rules = []
        for row, step_sizes in zip(series, alpha.tolist(), strict=True):
            self._rules += [_rules(row, step_size) for step_size in step_sizes]
        most = min(MOST_STEPS_DRAWN, MOST_NUMBERS_DRAWN / settings.env.actions)
        steps = min(settings.expected_steps, most)
        self._block = STEPS_BETWEEN_LOOKS * ceil(steps / STEPS_BETWEEN_LOOKS)

    def run(self, run: int, report: Callable[[float], object]) -> list[Outcome]:
        """`report` is told now and then what share of the episodes is done."""
        settings, count = self._settings, len(self._rules)
        arrays = [self._fresh_arrays() for _ in range(count)]
        places = [_first_place(settings)] * count
        learning = list(range(count))
        first = finished = 0
        while learning:
            # One step more, since a step's next action is chosen by the next step's numbers.
            draws = draw(settings, run, first, self._block + 1)
            draws = draws if self._compiled else as_lists(draws)
            for k in learning:
                finished -= places[k].episode
                places[k] = self._loop(self._task, self._rules[k], draws, arrays[k], places[k])
                finished += places[k].episode
                report(finished / (count * settings.episodes))
            learning = [k for k in learning if not self._is_done(places[k])]
            first += self._block
        return list(map(self._outcome, arrays, places, strict=True))

    def _fresh_arrays(self) -> Arrays:
        if self._compiled:
            return Arrays(*[array.copy() for array in self._arrays])
        return as_lists(self._arrays)

    def _is_done(self, place: Place) -> bool:
        return place.gave_up or place.episode == self._settings.episodes

    def _outcome(self, arrays: Arrays, place: Place) -> Outcome:
        episodes = np.array([arrays.lengths, arrays.returns, arrays.cuts], float)
        if place.gave_up:
            give_up(episodes, place.episode, self._settings)
        return Outcome(episodes, np.asarray(arrays.w), place.gave_up)


def gives_up(settings: Settings) -> bool:
    """A car that has diverged would spend all its episodes at the cap, and so is not driven on."""
    return isinstance(settings.task, Car)


def give_up(episodes: Floats, first: int, settings: Settings) -> None:
    """Counts the episodes from `first` on as cut."""
    cap = settings.cap or 0
    episodes[:, first:] = [[cap], [-cap], [1]]


def _task(settings: Settings) -> Constants:
    tiles = settings.tiles
    return Constants(settings.env.dynamics.constants, tiles.constants, tiles.by_cell)


@lru_cache(maxsize=1)
def _task_in_lists(env: World | Car, tiles: Tiles) -> Constants:
    return Constants(as_lists(env.dynamics.constants), tiles.constants, tiles.by_cell.tolist())


def _rules(settings: Settings, alpha: float) -> Rules:
    trace = settings.trace_in_use
    lowest, highest = settings.sensible_values
    return Rules(
        alpha=alpha / settings.tiles.tilings,
        tau=float(settings.tau or inf),
        gamma=float(settings.gamma),
        lam=float(settings.lam or 0),
        epsilon=float(settings.epsilon or 0),
        cap=settings.cap or 0,
        replaces=trace.rule is replacing,
        clears=trace.clears,
        true_online=trace.true_online,
        faint=1e-13 / (settings.divergence_limit or 1),
        gives_up=gives_up(settings),
        lowest=float(lowest),
        highest=float(highest),
    )


def _new_arrays(settings: Settings) -> Arrays:
    features, episodes = settings.tiles.size, settings.episodes
    return Arrays(
        w=settings.initial_weights,
        z=np.zeros(features),
        is_traced=np.zeros(features, bool),
        traced=np.zeros(features, np.uint32),
        q=np.zeros(settings.env.actions),
        lengths=np.zeros(episodes),
        returns=np.zeros(episodes),
        cuts=np.zeros(episodes),
    )


def _first_place(settings: Settings) -> Place:
    dynamics = settings.env.dynamics
    state = dynamics.first_state(dynamics.constants, 0.0)  # any will do: it only gives the type
    return Place(state)
