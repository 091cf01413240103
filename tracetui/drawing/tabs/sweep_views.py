"""The line plots of a sweep, described once for the terminal and for figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tracetui.arrays import Floats
from tracetui.drawing.marks.plot import Curve, Plot, robust_range
from tracetui.drawing.tabs.sweep_wording import (
    KINDS,
    averaging,
    horizon,
    measure_name,
    score_name,
    series_labels,
)
from tracetui.drawing.wording import SYMBOLS, alpha_name, learner_names
from tracetui.settings.settings import Settings
from tracetui.sweeps.results import Cell, SweepResult

MOST_CURVES = 12
EXPLOSION = 1e3
"""Times the error of a learner that learns nothing."""


@dataclass(frozen=True)
class View:
    title: str
    plot: Plot
    cells: list[Cell]
    """The cell that each curve stands for, which is its best unless the cursor picks another."""
    selected: int | None
    """The curve that the cursor is on."""
    available: int
    """How many curves there are, of which these may be one page."""
    close_up: Plot | None = None
    """Of the curves' lowest parts, where an explosion leaves those flat on the log axis."""

    @property
    def heading(self) -> str:
        shown = len(self.cells)
        page = f" ({shown} of {self.available:,} curves)" if shown < self.available else ""
        scale = ", log scale" if self.plot.log_y and not self.close_up else ""
        return self.title + scale + page


def nearby_rows(result: SweepResult, row: int, most: int) -> range:
    """The page that holds the row. Pages have `most` rows, and split a group only if they must."""
    page = range(0)
    for group in result.sweep.groups:
        for part in (group[first : first + most] for first in range(0, len(group), max(most, 1))):
            if len(page) + len(part) <= most:
                page = range(page.start, part.stop)
            elif row in page:
                return page
            else:
                page = part
    return page


def make_view(result: SweepResult, name: str, log: bool, cursor: Cell | None) -> View:
    view = _BUILDERS[name](result, cursor)
    heights = np.concatenate([curve.y for curve in view.plot.curves])
    if log and result.measure != "return":
        close_up = None
        if result.measure == "rms":
            untaught = untaught_error(result.sweep.base)
            if (
                np.fmin.reduce(heights) < untaught
                and np.fmax.reduce(heights) > EXPLOSION * untaught
            ):
                close_up = make_view(result, name, False, cursor).plot
        return replace(view, plot=replace(view.plot, log_y=True), close_up=close_up)
    if result.sweep.base.control:
        sound = [c.y if c.diverged is None else c.y[~c.diverged] for c in view.plot.curves]
        y_range = robust_range(np.concatenate(sound), result.measure == "steps")
    else:
        # A learner that does worse than none at all is left to run off the top.
        finite = heights[np.isfinite(heights)]
        ceiling = 1.03 * untaught_error(result.sweep.base)
        some_learn = len(finite) > 0 and finite.min() < ceiling
        y_range = (finite.min(), min(finite.max(), ceiling)) if some_learn else None
    return replace(view, plot=replace(view.plot, y_range=y_range))


def untaught_error(settings: Settings) -> float:
    return float(np.sqrt(np.mean((settings.true_values - settings.initial_values) ** 2)))


def _scores(result: SweepResult, index: int, x: Floats, cells: Sequence[Cell], name: str) -> Curve:
    """A curve with a point for each of the cells."""
    at = tuple(np.array(cells).T)
    return replace(
        Curve.numbered(index, x, result.score[at], name),
        error=result.stderr[at],
        diverged=result.diverged[at] > 0,
        best=int(result.badness[at].argmin()),
    )


def _against_alpha(result: SweepResult, cursor: Cell | None) -> View:
    rows, columns = _rows(result, cursor), range(result.alpha.shape[1])
    curves = [
        _scores(result, index, result.alpha[row], [(row, column) for column in columns], name)
        for index, (row, name) in enumerate(zip(rows, series_labels(result, rows), strict=True))
    ]
    plot = Plot(
        curves,
        alpha_name(result.sweep.base),
        y_label=score_name(result),
        cursor=cursor and (result.alpha[cursor], result.score[cursor]),
        on_click=lambda curve, point: ("open_cell", (rows[curve], point)),
    )
    cells = [(row, curve.best or 0) for row, curve in zip(rows, curves, strict=True)]
    title = f"{measure_name(result.sweep.base)} against {plot.x_label}, {averaging(result)}"
    return View(title, plot, cells, cursor and rows.index(cursor[0]), len(result.series))


def _against_horizon(result: SweepResult, cursor: Cell | None) -> View:
    series, best, every = result.series, result.best, result.sweep.groups
    here = (cursor or result.ranking()[0])[0]
    name = horizon(series[here])
    reach = np.array([getattr(learner, name) for learner in series], float)
    # λ and n cannot share an axis.
    alike = [rows for rows in every if horizon(series[rows[0]]) == name]
    names = learner_names([series[rows[0]] for rows in alike], KINDS, alike=("method",))
    own = next(index for index, rows in enumerate(alike) if here in rows)
    page = np.s_[own - own % MOST_CURVES : own - own % MOST_CURVES + MOST_CURVES]
    shown = [
        [(row, int(best[row])) for row in sorted(rows, key=reach.__getitem__)]
        for rows in alike[page]
    ]
    curves = [
        _scores(result, index, reach[[row for row, _ in cells]], cells, names[page][index])
        for index, cells in enumerate(shown)
    ]
    tuned = f" at the best {alpha_name(series[here])}," if len(result.sweep.alphas) > 1 else ""
    plot = Plot(
        curves,
        SYMBOLS.get(name, name),
        y_label=score_name(result),
        log_x=name == "n",
        cursor=cursor and (reach[cursor[0]], result.score[cursor]),
        on_click=lambda curve, point: ("open_cell", shown[curve][point]),
    )
    title = f"{measure_name(result.sweep.base)}{tuned} against {plot.x_label}, {averaging(result)}"
    cells = [points[curve.best or 0] for points, curve in zip(shown, curves, strict=True)]
    return View(title, plot, cells, cursor and own % MOST_CURVES, len(every))


def _learning_curves(result: SweepResult, cursor: Cell | None, by_cost: bool = False) -> View:
    """Each series at its best α, but for the cursor's, which is at the cursor's α."""
    rows, best = _rows(result, cursor), result.best
    cells = [cursor if cursor and cursor[0] == row else (row, int(best[row])) for row in rows]
    episodes = np.arange(1.0, result.curves.shape[2] + 1)
    cost = result.cost if by_cost else None
    plot = Plot(
        [
            replace(
                Curve.numbered(
                    index, episodes if cost is None else cost[cell], result.curves[cell], name
                ),
                error=result.curve_stderr[cell],
            )
            for index, (cell, name) in enumerate(
                zip(cells, series_labels(result, rows), strict=True)
            )
        ],
        "weights updated" if by_cost else "episode",
        y_label=measure_name(result.sweep.base),
        log_x=by_cost,
        whole_x=True,
        on_click=lambda curve, _: ("open_cell", cells[curve]),
    )
    title = (
        f"{measure_name(result.sweep.base)} {'against computation' if by_cost else 'by episode'}"
    )
    return View(title, plot, cells, cursor and rows.index(cursor[0]), len(result.series))


def _rows(result: SweepResult, cursor: Cell | None) -> range:
    return nearby_rows(result, (cursor or result.ranking()[0])[0], MOST_CURVES)


_BUILDERS: dict[str, Callable[[SweepResult, Cell | None], View]] = {
    "alpha": _against_alpha,
    "lambda": _against_horizon,
    "episodes": _learning_curves,
    "cost": lambda result, cursor: _learning_curves(result, cursor, by_cost=True),
}
