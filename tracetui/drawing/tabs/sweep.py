"""A sweep's plot with its key, for the Sweep tab, the Walk tab's panel and the command line."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tracetui.drawing.marks.canvas import Canvas, Line, Span
from tracetui.drawing.marks.plot import CURSOR, Curve, draw_plot, legend
from tracetui.drawing.tabs.heatmap import draw_heatmap
from tracetui.drawing.tabs.sweep_views import View, make_view
from tracetui.drawing.tabs.sweep_wording import (
    alpha_text,
    averaging,
    cell_label,
    findings,
    horizon,
    percent,
    preset_note,
    protocol,
    runs_text,
    score_name,
    score_text,
    short_measure,
)
from tracetui.drawing.wording import count, number, term
from tracetui.settings.settings import Settings
from tracetui.sweeps.results import Cell, SweepResult


def draw_sweep(
    canvas: Canvas, result: SweepResult, view: str, log: bool, cursor: Cell, numbers: bool = True
) -> None:
    """Without `numbers`, there is only the plot."""
    lines = [(line, "text") for line in canvas.wrap(findings(result))]
    lines += [(line, "dim") for line in canvas.wrap(preset_note(result.sweep))]
    said = lines[: canvas.height // 4] if numbers else []
    readout_rows = 1 if numbers else 0
    body, readout, caption = canvas.rows(canvas.height - len(said) - readout_rows, readout_rows)
    readout.line(1, 0, readout.fitting(_readouts(result, cursor), readout.width - 2))
    for y, line in enumerate(said):
        caption.text(1, y, *line)
    key_rows = max(body.height // 16, 1) if numbers else 0
    draw_view(body, result, view, log, cursor, key_rows)


def draw_view(
    canvas: Canvas, result: SweepResult, name: str, log: bool, cursor: Cell | None, key_rows: int
) -> None:
    """The key says as much of each curve as it can in `key_rows`, and at least its name."""
    remarks = [(protocol(result), "dim")], [(runs_text(result), "dim")]
    if name == "heat":
        draw_heatmap(canvas.heading([(score_name(result), "text bold")], *remarks), result, cursor)
        return
    view = make_view(result, name, log, cursor)
    body = canvas.heading([(view.heading, "text bold")], *remarks)
    layouts = []
    for entries in zip(*_key_entries(result, view, name), strict=True):
        pitch = max(map(body.measure, entries)) + 2
        layouts.append((-(-len(entries) // max(body.width // pitch, 1)), pitch, entries))
    rows, pitch, entries = min(layouts, key=lambda layout: max(layout[0], key_rows))
    picture, key = body.rows(max(body.height - rows, body.height * 6 // 10))
    if view.close_up:
        near, whole = picture.split(picture.width * 3 // 5)
        draw_plot(near.heading([("close up", "dim")]), view.close_up, labelled=True)
        picture = whole.heading([("all of it, log scale", "dim")])
    draw_plot(picture, view.plot, labelled=True)
    abreast = -(-len(entries) // rows)
    pitch = max(min(body.width // abreast, pitch + 3), pitch)
    for index, (entry, cell) in enumerate(zip(entries, view.cells, strict=True)):
        place = key.view(1 + index % abreast * pitch, index // abreast, pitch, 1)
        place.line(0, 0, entry)
        place.clickable(("open_cell", cell))


def _key_entries(result: SweepResult, view: View, name: str) -> list[list[Line]]:
    """For each curve, its wordings from the fullest to the briefest."""
    entries: list[list[Line]] = []
    for index, (curve, cell) in enumerate(zip(view.plot.curves, view.cells, strict=True)):
        ink = f"{curve.ink} bold reverse" if index == view.selected else f"{curve.ink} bold"
        title = [curve.swatch, (" ", "text"), (curve.label, ink)]
        place, score = alpha_text(result, cell), score_text(result, cell)
        mean = score.split()[0]
        if name in ("episodes", "cost"):  # a mean over episodes is not on these plots
            details = [[(place, "dim")]] * 3
        else:
            series = result.series[cell[0]]
            if name == "lambda":
                place = f" at {term(series, horizon(series))}" + place.replace(" at", ",")
            wordings = (score, place), (mean, place), (mean, "")
            details = [[(f": {text}", "text"), (where, "dim")] for text, where in wordings]
        entries.append([[*title, *detail] for detail in (*details, [])])
    return entries


def _readouts(result: SweepResult, cell: Cell) -> Sequence[Line]:
    sign, name = (f"{CURSOR} ", "truth bold"), cell_label(result, cell)
    if not result.runs[cell]:
        return [[sign, (f"{name}: not run yet", "dim")]]
    line = [sign, (f"{name}: {short_measure(result)} {score_text(result, cell)}", "text bold")]
    if diverged := result.diverged[cell]:
        line.append((f"  diverged in {diverged:,} of {count(result.runs[cell], 'run')}", "alarm"))
    more = [averaging(result)]
    extras = {name: scores[cell] for name, scores in result.extras.items()}
    if extras:
        more.append(f"{count(int(extras['cuts']), 'episode')} cut")
    finished = extras.get("greedy_finished")
    if finished is not None:
        greedy = f", {result.measure} {number(extras[f'greedy_{result.measure}'], 1)}"
        more.append(f"greedy at the end: {percent(finished)} finish" + (greedy if finished else ""))
    spans = [(f"  {text}", "dim") for text in more]
    return [[*line, *spans[:shown]] for shown in range(len(spans), -1, -1)]


def draw_sweep_panel(
    canvas: Canvas, result: SweepResult, live: Settings, own: SweepResult | None
) -> None:
    """The U-curves, with the live learner marked. `own` has its curve, if `result` has not.

    A learner that has no α gets the one curve against λ.
    """
    tuned, name = live.applies("alpha"), horizon(live)
    plot = make_view(result, "alpha" if tuned else "lambda", False, None).plot
    curves = list(plot.curves)
    if own is not None and tuned:
        curves.append(Curve(own.alpha[0], own.score[0], "truth", label=term(live, name)))
    cursor = None
    for source in filter(None, (result, own)):
        for row, series in enumerate(source.series):
            if getattr(series, name) == getattr(live, name):
                score = np.interp(live.alpha, source.alpha[row], source.score[row])
                cursor = live.alpha if tuned else live.lam or 0.0, score
    picture, key = canvas.rows(canvas.height - 1)
    draw_plot(picture, replace(plot, curves=curves, cursor=cursor, on_click=None))
    this: list[Span] = [(f"  {CURSOR}", "truth bold"), (" this learner", "dim")]
    if result.diverged.any():
        this += [("  ↑ some diverged", "alarm")]
    wordings = [[*legend(curves), *this], [*legend(curves), *this[:2]], legend(curves, " ")]
    key.line(1, 0, key.fitting(wordings, key.width - 1))
