"""One learner's settings, and what follows from them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from tracetui import limits
from tracetui.arrays import Bools, Floats, Number, Shared
from tracetui.errors import Mention, Refusal, quoted
from tracetui.learning.catalog import METHODS, TRUE_ONLINE
from tracetui.learning.method import Method
from tracetui.learning.traces import TRACES, Trace
from tracetui.settings.defaults import for_task
from tracetui.settings.filling import fill_in, meaningless
from tracetui.settings.options import OPTIONS, Values, write_option
from tracetui.settings.own_trace import OwnTrace, guarded
from tracetui.settings.parsing import Steering, ValuesByName
from tracetui.tasks.car import STARTS, Car
from tracetui.tasks.catalog import Task, load_task
from tracetui.tasks.features import Features, make_features
from tracetui.tasks.named import starting_at, state_called
from tracetui.tasks.process import Process
from tracetui.tasks.tiles import Tiles, make_tiles, table_of_pairs
from tracetui.tasks.walks_file import Recording
from tracetui.tasks.world import World


@dataclass(frozen=True, repr=False)
class Settings(Shared):
    """The fields are named after the options. One that has no meaning for this learner is None."""

    task: Task
    states: int | None
    start: str | None
    method: str
    features: str | None
    trace: str | None
    lam: float | None
    n: int | None
    alpha: float
    """1 for batch updating, which has none."""
    tau: float | None
    gamma: float
    epsilon: float | None
    initial: float | ValuesByName
    cap: int | None
    episodes: int
    seed: int
    walks: Recording | None
    steer: Steering | None

    def __repr__(self) -> str:
        written = (f"{name}={write_option(name, value)}" for name, value in self.values().items())
        return f"Settings({', '.join(written)})"

    @property
    def kind(self) -> tuple[object, ...]:
        """Learners of one kind can share a batch."""
        return self.method, self.features, self.trace

    @property
    def algorithm(self) -> type[Method]:
        if self.trace in TRACES and TRACES[self.trace].true_online:
            return TRUE_ONLINE[self.method]
        return METHODS[self.method]

    @property
    def trace_in_use(self) -> Trace:
        if isinstance(self.trace, OwnTrace):
            return guarded(self.trace, (self.tiles if self.control else self.feature_set).size)
        return TRACES[self.trace or "accumulating"]

    @property
    def initial_weights(self) -> Floats:
        if self.control:
            return np.full(self.tiles.size, self.initial_values.item() / self.tiles.tilings)
        return self.feature_set.weights_for(self.initial_values)

    def learner(self, w: Floats, alpha: Number) -> Method:
        """The method, ready to learn from these weights."""
        return self.algorithm(
            w,
            alpha,
            self.gamma,
            lam=self.lam or 0.0,
            n=self.n or 1,
            epsilon=self.epsilon or 0.0,
            trace=self.trace_in_use.rule,
        )

    @property
    def control(self) -> bool:
        return not isinstance(self.task, Process)

    @property
    def process(self) -> Process:
        assert isinstance(self.task, Process)
        return self.task if self.start is None else starting_at(self.task, self.start)

    @property
    def world(self) -> World:
        assert isinstance(self.task, World)
        return self.task

    @property
    def env(self) -> World | Car:
        """The control task."""
        return Car(self.start == "anywhere") if isinstance(self.task, Car) else self.world

    @property
    def tiles(self) -> Tiles:
        """The features, in control."""
        if self.features:
            return make_tiles(self.features)
        return table_of_pairs(self.world.states, self.world.actions)

    @property
    def feature_set(self) -> Features:
        assert self.features is not None
        return make_features(self.features, self.process.states)

    @property
    def true_values(self) -> Floats:
        return self.process.true_values(self.gamma)

    @property
    def initial_values(self) -> Floats:
        """The value of each state before learning, or in control one for all."""
        size = 1 if self.control else self.process.states
        if not isinstance(self.initial, ValuesByName):
            return np.full(size, self.initial)
        values = np.full(size, for_task(self.task, "initial"))
        for name, value in self.initial.numbers().items():
            values[state_called(self.process, name, "initial") - 1] = value
        return values

    @cached_property
    def divergence_limit(self) -> float:
        """Ten times the scale of any sensible RMS error or, in control, action value."""
        initial = float(np.abs(self.initial_values).max())
        if not self.control:
            return 10 * max(self.process.scale(self.gamma), initial) or np.inf
        cap = self.cap or 0
        if isinstance(self.task, Car):
            cap = max(cap, Car.cap)  # values outlast a cut
        horizon = min(cap, 1 / max(1 - self.gamma, 1e-9))
        return 10 * (self.env.largest_reward * horizon + initial)

    @property
    def sensible_values(self) -> tuple[float, float]:
        """The lowest and the highest action value of a learner that has not diverged."""
        if isinstance(self.task, Car):
            return -self.divergence_limit, Car.absurd_value + max(self.initial_values.item(), 0)
        return -self.divergence_limit, self.divergence_limit

    def diverged(self, action_values: Floats) -> Bools:
        lowest, highest = self.sensible_values
        return ~((lowest <= action_values) & (action_values <= highest))

    @property
    def expected_steps(self) -> float:
        """The steps of one run. For control it is a guess, which only sizes the work."""
        if self.control:
            return self.episodes * min(self.cap or 0, self.env.usual_steps)
        if self.walks:
            return self.episodes * self.walks.ends[-1] / len(self.walks)
        return self.episodes * self.process.expected_steps

    def values(self) -> dict[str, Any]:
        every = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: value for name, value in every.items() if value is not None and self.applies(name)
        }

    def applies(self, name: str) -> bool:
        """Whether this option has a meaning for this learner."""
        return name not in meaningless(self.task, self.method)

    def choices(self, name: str) -> dict[str, str]:
        """Those of an option's choices that fit this learner, with their meanings."""
        fitting = {}
        for text, meaning in OPTIONS[name].choices.items():
            with suppress(Refusal):
                if name != "task":
                    self.change(task=self.task, **{name: OPTIONS[name].read(text)})
                fitting[text] = meaning
        return fitting

    def change(self, defaults: Values | None = None, /, **given: Any) -> Settings:
        """Other settings stay where they still have a meaning. None restores a default."""
        kept = {
            name: value
            for name, value in self.values().items()
            if given.get(name, value) is not None
        }
        if "task" not in kept:  # it says which of the other settings were those of the old task
            kept["task"], given["task"] = self.task, load_task("walk19")
        given = {name: value for name, value in given.items() if value is not None}
        return resolve(given, kept, defaults)

    def non_default_options(self, defaults: Values | None = None) -> dict[str, Any]:
        """The fewest options that lead from the defaults to these settings."""
        return fewest(self.values(), lambda given: resolve(given, defaults=defaults) == self)


def fewest(values: Values, enough: Callable[[Values], bool]) -> dict[str, Any]:
    """Leaves out each option that the others are `enough` without."""
    needed = dict(values)
    for name in reversed(list(values)):
        others = {other: value for other, value in needed.items() if other != name}
        with suppress(Refusal):
            if enough(others):
                needed = others
    return needed


def resolve(
    given: Values, inherited: Values | None = None, defaults: Values | None = None
) -> Settings:
    """What was `given` must have a meaning. What is `inherited` is dropped where it has none.

    `defaults` are an interface's. They stand in for the usual ones, but not for a task's own.
    """
    settings = Settings(**fill_in(given, inherited or {}, defaults or {}))
    _check(settings)
    return settings


def _check(settings: Settings) -> None:
    for _, letter in settings.steer or ():
        if letter not in settings.task.letters:
            raise Refusal(
                Mention("steer"), f": there is no move {letter} in {quoted(settings.task.name)}"
            )
    if settings.control:
        if isinstance(settings.initial, ValuesByName):
            raise Refusal(Mention("initial"), " takes one number in control")
        if settings.start not in (None, *STARTS):
            raise Refusal(Mention("start"), f": the car starts in the {' or '.join(STARTS)}")
        if settings.features and int(settings.features.partition(":")[2]) > limits.TILINGS:
            raise Refusal(Mention("features"), f": the limit is {limits.TILINGS} tilings")
        return
    settings.initial_values  # noqa: B018 (it refuses a name that is not a state's)
    features = settings.feature_set.size
    if not settings.applies("alpha") and features > limits.BATCH_FEATURES:
        raise Refusal(
            Mention("method", settings.method),
            f" solves for all features at once, so they are limited to "
            f"{limits.BATCH_FEATURES}; here there are {features:,}. Try ",
            Mention("features", "groups:100"),
        )
    limit = settings.algorithm.longest_episode
    if limit is None:
        return
    if settings.walks and not settings.steer:
        steps, kind = float(settings.walks.longest), "a recorded episode"
        limit *= 10
    else:
        steps, kind = settings.process.longest_expected, "the average episode"
    if steps > limit:
        raise Refusal(
            Mention("method", settings.method),
            f" goes over whole episodes, so {kind} is limited to "
            f"{limit:,} steps; here it has {steps:,.0f}",
        )
