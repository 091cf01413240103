"""What a sweep is: a grid of learners, with a row for each curve and a column for each α."""

from collections import ChainMap
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise, product, starmap
from math import prod
from typing import Any

from tracetui import limits
from tracetui.errors import Mention, Refusal, quoted
from tracetui.settings.defaults import IN_A_SWEEP, own_defaults
from tracetui.settings.options import OPTIONS, Values, command_line, read_options
from tracetui.settings.settings import Settings, fewest, resolve
from tracetui.sweeps.presets import PRESETS, VIEWS
from tracetui.tasks.car import Car
from tracetui.tasks.catalog import Task
from tracetui.tasks.world import World

AXES = tuple(name for name, option in OPTIONS.items() if option.axis)


@dataclass(frozen=True)
class Sweep:
    preset: str
    series: tuple[Settings, ...]
    """One for each row. They differ in method, features, trace, λ and n. Their α is not used."""
    alphas: tuple[float, ...]
    runs: int
    score: str = "mean"

    @property
    def base(self) -> Settings:
        """Stands for the settings that every cell has in common."""
        return self.series[0]

    @property
    def groups(self) -> list[range]:
        """Rows that differ in λ or n alone."""
        sizes = (len(list(rows)) for _, rows in groupby(self.series, lambda learner: learner.kind))
        return list(starmap(range, pairwise(accumulate(sizes, initial=0))))

    @property
    def tuning_episodes(self) -> int | None:
        return PRESETS[self.preset].tuning_episodes

    @property
    def views(self) -> tuple[str, ...]:
        """Weights updated are counted in prediction only, and batch updating has no α."""
        stepped = any(self.series[rows.start].applies("alpha") for rows in self.groups)
        lacking = {"cost": self.base.control or not stepped, "alpha": not stepped}
        return tuple(view for view in VIEWS if not lacking.get(view))

    @property
    def usual_view(self) -> str:
        """The preset's, unless that is a plot against an α of which there is only one."""
        view = PRESETS[self.preset].view
        return "episodes" if view == "alpha" and len(self.alphas) == 1 else view

    def values(self) -> dict[str, Any]:
        kinds = [self.series[rows.start].values() for rows in self.groups]
        values = dict(ChainMap(*kinds), runs=self.runs, score=self.score)
        for name in set(AXES) & set(values):
            given = dict.fromkeys(getattr(learner, name) for learner in self.series)
            values[name] = self.alphas if name == "alpha" else tuple(filter(_is_set, given))
        return {name: values[name] for name in OPTIONS if name in values}

    def non_default_options(self) -> dict[str, Any]:
        """The fewest options that lead from the preset to this sweep."""
        return fewest(self.values(), lambda given: _grid(self.preset, given) == self)

    def command(self) -> str:
        return command_line(["sweep", self.preset], self.non_default_options())

    def updates(self, cells: int | None = None) -> float:
        """About how much work it is, in units of one cell's step on walk19."""
        cells = cells or len(self.series) * len(self.alphas)
        weight = max(map(_step_cost, {learner.kind: learner for learner in self.series}.values()))
        return (cells + 4) * self.runs * self.base.expected_steps * weight


def _is_set(value: object) -> bool:
    return value is not None


def _step_cost(settings: Settings) -> float:
    plain = settings.trace is not None and not settings.trace_in_use.decays_unused
    if settings.control:
        if plain:
            return 2000 + settings.tiles.size / 2
        return 4 + settings.tiles.tilings + settings.tiles.size / 1000
    if settings.algorithm.redoes:
        return settings.expected_steps / settings.episodes / 4
    features = settings.feature_set
    if not settings.applies("alpha"):
        return (
            features.size**2 / 20
            + features.size**3 / 200 * settings.episodes / settings.expected_steps
        )
    return 1 + features.size / (2 if plain else 10 if features.index is None else 300)


def usual_preset(task: Task) -> str:
    return (
        "fig12.10" if isinstance(task, Car) else "control" if isinstance(task, World) else "classic"
    )


def make_sweep(preset: str | None, given: Values) -> Sweep:
    """`given` is from `read_options(..., sweep=True)`, and overrides the preset."""
    if preset is None:
        named = {name: given[name] for name in ("task", "method") if name in given}
        task = resolve(_first(named)).task
        preset = usual_preset(task)
        # The task's own defaults hold, even if the preset is of that task and has others.
        own = {name: value for name, value in own_defaults(task).items() if name not in AXES}
        given = {**own, **given}
    if preset not in PRESETS:
        raise Refusal(f"{quoted(preset)} is not a preset; there are {', '.join(PRESETS)}")
    sweep = _grid(preset, given)
    _check_size(sweep)
    return sweep


def _grid(preset: str, given: Values) -> Sweep:
    inherited = read_options(IN_A_SWEEP | PRESETS[preset].options, sweep=True)
    methods = given.get("method") or inherited.get("method") or (None,)
    shared = {name: given[name] for name in given if name not in AXES}
    if "method" not in given and "method" in inherited:
        fitted = resolve(shared, _first(inherited))
        if fitted.method != methods[0]:
            raise Refusal(
                f"{preset} is a sweep of {methods[0]}, "
                f"which has no meaning for {quoted(fitted.task.name)}"
            )
    # With several methods, an option needs a meaning for only one of them.
    chosen = [{"method": method} if method else {} for method in methods]
    bare = [
        resolve({n: v for n, v in shared.items() if n != "tau"} | m, _first(inherited))
        for m in chosen
    ]
    if len({learner.control for learner in bare}) > 1:
        raise Refusal(Mention("method"), ": prediction and control cannot share a sweep")
    unused = [name for name in given if not any(learner.applies(name) for learner in bare)]
    grids = []
    for method, learner in zip(chosen, bare, strict=True):
        own = {name: given[name] for name in given if learner.applies(name) or name in unused}
        base = resolve(_first(own) | method, _first(inherited))
        grids.append((base, _axes(base, own, inherited)))
    stepped = [axes.pop("alpha") for _, axes in grids if "alpha" in axes]
    alphas = tuple(sorted(stepped[0])) if stepped else (1.0,)
    cells = len(alphas) * sum(prod(map(len, axes.values())) for _, axes in grids)
    if cells > limits.CELLS:
        raise Refusal(f"the grid has {cells:,} cells; the limit is {limits.CELLS:,}")
    series = tuple(
        replace(base, **dict(zip(axes, values, strict=True)), alpha=alphas[0])
        for base, axes in grids
        for values in product(*axes.values())
    )
    runs = _runs(series[0], given.get("runs"), inherited["runs"])
    return Sweep(preset, series, alphas, runs, given.get("score", inherited["score"]))


def _axes(base: Settings, given: Values, inherited: Values) -> dict[str, Any]:
    """One method's axes. Of a preset's features and traces, it takes those that it can."""
    axes = {
        name: given.get(name) or inherited.get(name) or (getattr(base, name),)
        for name in AXES
        if name != "method" and base.applies(name)
    }
    for name in {"features", "trace"} & set(axes):
        fitting = []
        for value in axes[name]:
            with suppress(*([] if name in given else [Refusal])):
                fitting.append(getattr(base.change(**{name: value}), name))
        axes[name] = fitting or [getattr(base, name)]
    return axes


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
    points = cells * sweep.base.episodes
    if points > limits.CURVE_POINTS:
        raise Refusal(f"cells x episodes is {points:,}; the limit is {limits.CURVE_POINTS:,}")
    work = sweep.updates()
    if work > limits.UPDATES:
        raise Refusal(
            f"cells x runs x steps, weighted by a step's cost, is about {work:.0e}; "
            f"the limit is {limits.UPDATES:.0e}"
        )
