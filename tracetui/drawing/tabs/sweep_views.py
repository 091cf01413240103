"""The plots of a sweep, and what can truthfully be said about it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import hypot, isfinite

import numpy as np

from tracetui.drawing.marks.plot import Curve, Plot, robust_range
from tracetui.drawing.wording import MEASURES, SYMBOLS, count, differing, label, number
from tracetui.settings.settings import Settings
from tracetui.sweeps.results import Cell, SweepResult

MOST_CURVES = 12


@dataclass(frozen=True)
class Figure:
    title: str
    plot: Plot
    cells: list[Cell]
    """The best cell of each curve."""
    selected: int | None
    """The curve that the cursor is on."""

    @property
    def heading(self) -> str:
        return self.title + ", log scale" * self.plot.log_y


def horizon(result: SweepResult) -> str:
    """The setting that says how far credit reaches."""
    return "lam" if result.sweep.base.n is None else "n"


def series_labels(result: SweepResult, rows: Iterable[int]) -> list[str]:
    """Each row by what sets it apart from the sweep's other rows."""
    names = differing(result.series, ("features", "trace", horizon(result))) or [horizon(result)]
    return [label(result.series[row], names) for row in rows]


def cell_label(result: SweepResult, cell: Cell) -> str:
    return f"{series_labels(result, [cell[0]])[0]} at α {result.alpha[cell]:g}"


def groups(result: SweepResult) -> list[range]:
    """Rows that differ in λ or n alone."""
    size = len({getattr(each, horizon(result)) for each in result.series})
    return [range(first, first + size) for first in range(0, len(result.series), size)]


def nearby_rows(result: SweepResult, row: int, most: int) -> range:
    """All rows if they are few, else the page of the row's own group that holds it."""
    if len(result.series) <= most:
        return range(len(result.series))
    group = next(group for group in groups(result) if row in group)
    first = (row - group.start) // max(most, 1) * most
    return group[first : first + most]


def make_figure(result: SweepResult, view: str, log: bool, cursor: Cell | None) -> Figure:
    figure = _BUILDERS[view](result, cursor)
    heights = np.concatenate([curve.y for curve in figure.plot.curves])
    if log and result.measure != "return":
        return replace(figure, plot=replace(figure.plot, log_y=True))
    if result.sweep.base.control:
        y_range = robust_range(heights, result.measure == "steps")
    else:
        # A learner that does worse than none at all is left to run off the top.
        finite = heights[np.isfinite(heights)]
        ceiling = 1.03 * untaught_error(result.sweep.base)
        some_learn = len(finite) > 0 and finite.min() < ceiling
        y_range = (finite.min(), min(finite.max(), ceiling)) if some_learn else None
    return replace(figure, plot=replace(figure.plot, y_range=y_range))


def untaught_error(settings: Settings) -> float:
    return float(np.sqrt(np.mean((settings.true_values - settings.initial) ** 2)))


def _against_alpha(result: SweepResult, cursor: Cell | None) -> Figure:
    rows = _rows(result, cursor)
    labels = series_labels(result, rows)
    plot = Plot(
        [
            Curve.numbered(i, result.alpha[row], result.score[row], labels[i])
            for i, row in enumerate(rows)
        ],
        "α",
        cursor=cursor and (result.alpha[cursor], result.score[cursor]),
        on_click=lambda curve, point: ("open_cell", (rows[curve], point)),
    )
    best = result.best
    cells = [(row, int(best[row])) for row in rows]
    title = f"{MEASURES[result.measure]} against α"
    return Figure(title, plot, cells, cursor and rows.index(cursor[0]))


def _against_horizon(result: SweepResult, cursor: Cell | None) -> Figure:
    name, best, score, badness = horizon(result), result.best, result.best_score, result.badness
    names = differing(result.series, ("features", "trace")) or ["method"]
    reach = np.array([getattr(each, name) for each in result.series], float)
    every = groups(result)
    own = cursor[0] // len(every[0]) if cursor else 0
    page = every[own - own % MOST_CURVES :][:MOST_CURVES]
    shown = [sorted(group, key=reach.__getitem__) for group in page]
    plot = Plot(
        [
            Curve.numbered(i, reach[rows], score[rows], label(result.series[rows[0]], names))
            for i, rows in enumerate(shown)
        ],
        SYMBOLS.get(name, name),
        log_x=name == "n",
        cursor=cursor and (reach[cursor[0]], result.score[cursor]),
        on_click=lambda curve, point: ("open_cell", (row := shown[curve][point], int(best[row]))),
    )
    winners = [min(rows, key=lambda row: badness[row, best[row]]) for rows in shown]
    title = f"{MEASURES[result.measure]} at the best α, against {plot.x_label}"
    cells = [(row, int(best[row])) for row in winners]
    return Figure(title, plot, cells, cursor and own % MOST_CURVES)


def _learning_curves(result: SweepResult, cursor: Cell | None, by_cost: bool = False) -> Figure:
    """Each series at its best α, but for the cursor's, which is at the cursor's α."""
    rows, best = _rows(result, cursor), result.best
    labels = series_labels(result, rows)
    cells = [cursor if cursor and cursor[0] == row else (row, int(best[row])) for row in rows]
    episodes = np.arange(1.0, result.curves.shape[2] + 1)
    cost = result.cost if by_cost else None
    plot = Plot(
        [
            Curve.numbered(
                i,
                episodes if cost is None else cost[cell],
                result.curves[cell],
                labels[i],
            )
            for i, cell in enumerate(cells)
        ],
        "weights updated" if by_cost else "episode",
        log_x=by_cost,
        whole_x=True,
        on_click=lambda curve, _: ("open_cell", cells[curve]),
    )
    against = "against computation" if by_cost else "by episode"
    title = f"{MEASURES[result.measure]} {against}"
    return Figure(title, plot, cells, cursor and rows.index(cursor[0]))


def _rows(result: SweepResult, cursor: Cell | None) -> range:
    return nearby_rows(result, (cursor or result.ranking()[0])[0], MOST_CURVES)


_BUILDERS: dict[str, Callable[[SweepResult, Cell | None], Figure]] = {
    "alpha": _against_alpha,
    "lambda": _against_horizon,
    "episodes": _learning_curves,
    "cost": lambda result, cursor: _learning_curves(result, cursor, by_cost=True),
}


def score_text(result: SweepResult, cell: Cell) -> str:
    decimals = 3 if result.measure == "rms" or abs(result.score[cell]) < 2 else 1
    score, error = result.score[cell], result.stderr[cell]
    decimals += bool(0 < error < 0.5 * 10.0**-decimals)
    plain = isfinite(error) and abs(score) < 1e5
    return number(score, decimals) + (f" ± {number(error, decimals)}" if plain else "")


def findings(result: SweepResult) -> str:
    """Which cell is best and how surely, and what diverged."""
    best, *rest = result.ranking()
    measure = "RMS" if result.measure == "rms" else result.measure
    said = f"Best: {cell_label(result, best)}, {measure} {score_text(result, best)}."
    if not isfinite(result.score[best]) or result.diverged[best] == result.runs[best]:
        said = "No cell learned."
    elif rest and isfinite(noise := hypot(result.stderr[best], result.stderr[rest[0]])) and noise:
        lead = abs(result.score[rest[0]] - result.score[best]) / noise
        doubt = ": too close to call" if lead < 2 else ""
        [runner_up] = series_labels(result, [rest[0][0]])
        said += f" It leads {runner_up} by {number(lead, 1)} standard errors{doubt}."
    if cells := int(np.count_nonzero(result.diverged)):
        badness = np.where(result.diverged > 0, result.badness, -np.inf)
        row, column = np.unravel_index(badness.argmax(), badness.shape)
        worst = int(row), int(column)
        score = result.score[worst]
        size = f"reaches {measure} {number(score, 3)}" if isfinite(score) else "overflows"
        said += f" Runs diverged in {count(cells, 'cell')}: {cell_label(result, worst)} {size}."
    return said


def protocol(result: SweepResult) -> str:
    sweep, done = result.sweep, int(result.runs.min())
    runs = count(sweep.runs, "run") if result.complete else f"{done:,} of {sweep.runs:,} runs"
    return f"{runs} of {count(sweep.base.episodes, 'episode')}"
