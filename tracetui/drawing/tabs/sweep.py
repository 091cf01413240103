"""A sweep's plot with its table, for the Sweep tab, the Walk tab's panel and the command line."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tracetui.drawing.marks.canvas import Canvas, Line, Span
from tracetui.drawing.marks.plot import CURSOR, Curve, draw_plot, legend
from tracetui.drawing.marks.table import draw_table, table_widths
from tracetui.drawing.tabs.heatmap import draw_heatmap
from tracetui.drawing.tabs.sweep_views import (
    Figure,
    cell_label,
    findings,
    horizon,
    make_figure,
    protocol,
    score_text,
)
from tracetui.drawing.wording import MEASURES, SYMBOLS, count, exact, number, task_name, term
from tracetui.settings.methods import METHODS
from tracetui.settings.settings import Settings
from tracetui.sweeps.grid import Sweep
from tracetui.sweeps.results import Cell, SweepResult


def describe_sweep(sweep: Sweep) -> str:
    """What all its cells have in common."""
    base, values = sweep.base, sweep.values()
    shared = [name for name in ("trace", "features") if len(values.get(name, ())) == 1]
    shared += [name for name in ("lam", "n") if len(values.get(name, ())) == 1]
    shared += [name for name in ("gamma", "epsilon", "tau") if name in values]
    terms = [term(base, name) for name in shared if getattr(base, name) != "table"]
    source = "recorded walks" if base.walks else f"seed {base.seed}"
    return ", ".join([f"{METHODS[base.method].title} on {task_name(base)}", *terms, source])


def draw_sweep(canvas: Canvas, result: SweepResult, view: str, log: bool, cursor: Cell) -> None:
    said = canvas.wrap(findings(result))[: canvas.height // 5]
    body, readout, caption = canvas.rows(canvas.height - len(said) - 1, 1)
    readout.line(1, 0, readout.fitting(_readouts(result, cursor), readout.width - 2))
    for y, line in enumerate(said):
        caption.text(1, y, line)
    remark = [(protocol(result), "dim")]
    if view == "heat":
        draw_heatmap(body.heading([(heat_title(result), "text bold")], remark), result, cursor)
        return
    figure = make_figure(result, view, log, cursor)
    body = body.heading([(figure.heading, "text bold")], remark)
    for terse in (False, True):
        rows = _legend_rows(result, figure, view, terse)
        width = sum(table_widths(body, rows)) + 2 * len(rows[0]) - 1
        if width < 0.52 * body.width and len(rows) <= body.height:
            picture, table = body.split(body.width - width - 1)
            break
    else:
        picture, table = body.rows(max(body.height - len(rows), body.height * 6 // 10))
        table = table.view(1, 0)
    draw_plot(picture, figure.plot)
    first = max((figure.selected or 0) + 2 - table.height, 0)
    draw_table(table, [rows[0], *rows[1 + first :]])
    for y, cell in enumerate(figure.cells[first:], 1):
        table.view(0, y, None, 1).clickable(("open_cell", cell))


def heat_title(result: SweepResult) -> str:
    return f"{MEASURES[result.measure]} by {SYMBOLS.get(horizon(result), 'n')} and α"


def _legend_rows(result: SweepResult, figure: Figure, view: str, terse: bool) -> list[list[Line]]:
    """Each curve with the place and the score of its best cell."""
    reach = horizon(result)
    places = [reach, "alpha"][: 2 - terse] if view == "lambda" else ["alpha"]
    heads = [SYMBOLS.get(name, name) for name in places]
    heads[0] = "best " * (view in ("alpha", "lambda") and not terse) + heads[0]
    measure = MEASURES[result.measure].split()[0] if terse else MEASURES[result.measure]
    rows: list[list[Line]] = [[[(head, "dim")] for head in ("", *heads, measure)]]
    for index, (curve, cell) in enumerate(zip(figure.plot.curves, figure.cells, strict=True)):
        ink = "text bold reverse" if index == figure.selected else "text"
        place = {reach: f"{getattr(result.series[cell[0]], reach):g}"}
        place["alpha"] = exact(result.alpha[cell])
        score = score_text(result, cell)
        numbers = [*(place[name] for name in places), score.split()[0] if terse else score]
        title = [curve.swatch, (" ", "text"), (curve.label, ink)]
        rows.append([title, *([(each, "text")] for each in numbers)])
    return rows


def _readouts(result: SweepResult, cell: Cell) -> Sequence[Line]:
    measure = "RMS" if result.measure == "rms" else result.measure
    line: list[Span] = [
        (f"{CURSOR} ", "truth bold"),
        (f"{cell_label(result, cell)}: {measure} {score_text(result, cell)}", "text bold"),
    ]
    if not result.runs[cell]:
        return [[line[0], (f"{cell_label(result, cell)}: not run yet", "dim")]]
    if diverged := result.diverged[cell]:
        line.append((f"  diverged in {diverged:,} of {count(result.runs[cell], 'run')}", "alarm"))
    if not result.extras:
        return [line]
    extras = {name: each[cell] for name, each in result.extras.items()}
    greedy = f"greedy at the end: {extras['greedy_finished']:.0%} finish"
    if extras["greedy_finished"]:
        greedy += f", {result.measure} {number(extras[f'greedy_{result.measure}'], 1)}"
    cuts = (f"  {count(int(extras['cuts']), 'episode')} cut", "dim")
    return [[*line, cuts, (f"  {greedy}", "dim")], [*line, cuts]]


def draw_sweep_panel(
    canvas: Canvas, result: SweepResult, live: Settings, own: SweepResult | None
) -> None:
    """The U-curves, with the live learner marked. `own` has its curve, if `result` has not."""
    plot, name = make_figure(result, "alpha", False, None).plot, horizon(result)
    curves = list(plot.curves)
    if own is not None:
        curves.append(Curve(own.alpha[0], own.score[0], "truth", label=term(live, name)))
    cursor = None
    for source in filter(None, (result, own)):
        for row, series in enumerate(source.series):
            if getattr(series, name) == getattr(live, name):
                cursor = live.alpha, np.interp(live.alpha, source.alpha[row], source.score[row])
    picture, key = canvas.rows(canvas.height - 1)
    draw_plot(picture, replace(plot, curves=curves, cursor=cursor, on_click=None))
    this: list[Span] = [(f"  {CURSOR}", "truth bold"), (" this learner", "dim")]
    if result.diverged.any():
        this += [("  ↑ some diverged", "alarm")]
    wordings = [[*legend(curves), *this], [*legend(curves), *this[:2]], legend(curves, " ")]
    key.line(1, 0, key.fitting(wordings, key.width - 1))
