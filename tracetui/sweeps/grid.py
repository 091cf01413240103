"""What a sweep is: a grid of learners, with a row for each curve and a column for each α."""

from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any

from tracetui import limits
from tracetui.errors import Refusal, quoted
from tracetui.settings.methods import METHODS
from tracetui.settings.options import OPTIONS, Values, command_line, read_options
from tracetui.settings.settings import Settings, fewest, resolve
from tracetui.sweeps.presets import DEFAULT_GRID, PRESETS, VIEWS
from tracetui.tasks.catalog import Task
from tracetui.tasks.world import World

AXES = tuple(name for name, option in OPTIONS.items() if option.axis)


@dataclass(frozen=True)
class Sweep:
    preset: str
    series: tuple[Settings, ...]
    """One for each row. They differ in features, trace, λ and n; their own α is not used."""
    alphas: tuple[float, ...]
    runs: int

    @property
    def base(self) -> Settings:
        """Stands for the settings that every cell has in common."""
        return self.series[0]

    @property
    def tuning_episodes(self) -> int | None:
        return PRESETS[self.preset].tuning_episodes

    @property
    def views(self) -> tuple[str, ...]:
        """Weights updated are counted in prediction only."""
        return tuple(view for view in VIEWS if view != "cost" or not self.base.control)

    @property
    def usual_view(self) -> str:
        """The preset's, unless that is a plot against an α of which there is only one."""
        view = PRESETS[self.preset].view
        return "episodes" if view == "alpha" and len(self.alphas) == 1 else view

    def values(self) -> dict[str, Any]:
        values = self.base.values() | {"runs": self.runs}
        for name in set(AXES) & set(values):
            values[name] = tuple(dict.fromkeys(getattr(each, name) for each in self.series))
        values["alpha"] = self.alphas
        return {name: values[name] for name in OPTIONS if name in values}

    def departures(self) -> dict[str, Any]:
        """The fewest options that lead from the preset to this sweep."""
        return fewest(self.values(), lambda given: _grid(self.preset, given) == self)

    def command(self) -> str:
        return command_line(["sweep", self.preset], self.departures())

    def updates(self, cells: int | None = None) -> float:
        """About how much work it is, in units of one cell's step on walk19."""
        cells = cells or len(self.series) * len(self.alphas)
        weight = max(map(_step_cost, {each.kind: each for each in self.series}.values()))
        return (cells + 4) * self.runs * self.base.expected_steps * weight


def _step_cost(settings: Settings) -> float:
    plain = settings.trace is not None and not settings.trace_in_use.decays_unused
    if settings.control:
        return 8 + 4 * settings.coding.active + settings.coding.size / (5 if plain else 300)
    if settings.learning.redoes:
        return settings.expected_steps / settings.episodes / 4
    features = settings.feature_set
    return 1 + features.size / (2 if plain else 10 if features.index is None else 300)


def usual_preset(task: Task) -> str:
    return "control" if isinstance(task, World) else "classic"


def make_sweep(preset: str | None, given: Values) -> Sweep:
    """`given` is from `read_options(..., sweep=True)`, and overrides the preset."""
    if preset is None:
        named = {name: given[name] for name in ("task", "method") if name in given}
        preset = usual_preset(resolve(named).task)
    if preset not in PRESETS:
        raise Refusal(f"{quoted(preset)} is not a preset; there are {', '.join(PRESETS)}")
    sweep = _grid(preset, given)
    _check_size(sweep)
    return sweep


def _grid(preset: str, given: Values) -> Sweep:
    inherited = read_options(DEFAULT_GRID | PRESETS[preset].options, sweep=True)
    base = resolve(_first(given), _first(inherited))
    if "method" in inherited and "method" not in given and base.method != inherited["method"]:
        raise Refusal(
            f"{preset} is a sweep of {inherited['method']}, "
            f"which has no meaning for {quoted(base.task.name)}"
        )
    axes = {
        name: given.get(name) or inherited.get(name) or (getattr(base, name),)
        for name in AXES
        if getattr(base, name) is not None
    }
    if "trace" in axes and "trace" not in given:
        traces = METHODS[base.method].traces
        axes["trace"] = tuple(each for each in axes["trace"] if each in traces) or (base.trace,)
    if (cells := prod(map(len, axes.values()))) > limits.CELLS:
        raise Refusal(f"the grid has {cells:,} cells; the limit is {limits.CELLS:,}")
    alphas = tuple(sorted(axes.pop("alpha")))
    for name in ("features", "trace"):
        for value in axes.get(name, ()):
            base.change(**{name: value})
    series = tuple(
        replace(base, **dict(zip(axes, values, strict=True)), alpha=alphas[0])
        for values in product(*axes.values())
    )
    return Sweep(preset, series, alphas, _runs(base, given.get("runs"), inherited["runs"]))


def as_axes(values: Values) -> dict[str, Any]:
    """One learner's options, as those of a sweep."""
    return {name: (value,) if name in AXES else value for name, value in values.items()}


def _first(values: Values) -> dict[str, Any]:
    return {name: value[0] if name in AXES else value for name, value in values.items()}


def _runs(base: Settings, given: int | None, usual: int) -> int:
    if base.walks is None:
        return given or usual
    held = f"{quoted(base.walks.name)} has {len(base.walks):,} episodes"
    runs, spare = divmod(len(base.walks), base.episodes)
    if given is None and spare:
        raise Refusal(f"{held}, which do not divide into runs of {base.episodes:,}")
    if given is not None and given > runs:
        raise Refusal(f"{held}, too few for {given:,} runs of {base.episodes:,}")
    return given or runs


def _check_size(sweep: Sweep) -> None:
    cells = len(sweep.series) * len(sweep.alphas)
    if (points := cells * sweep.base.episodes) > limits.CURVE_POINTS:
        raise Refusal(f"cells x episodes is {points:,}; the limit is {limits.CURVE_POINTS:,}")
    if (work := sweep.updates()) > limits.UPDATES:
        raise Refusal(
            f"cells x runs x steps, weighted by a step's cost, is about {work:.0e}; "
            f"the limit is {limits.UPDATES:.0e}"
        )
