"""A sweep for people to read: every cell if they are few, the plot, and each curve's best."""

from collections.abc import Iterator

from tracetui.cli.output import Output
from tracetui.drawing.marks.canvas import Line
from tracetui.drawing.marks.plot import draw_plot, legend
from tracetui.drawing.marks.table import draw_table, table_widths
from tracetui.drawing.tabs.heatmap import draw_heatmap
from tracetui.drawing.tabs.sweep import describe_sweep, heat_title
from tracetui.drawing.tabs.sweep_views import (
    findings,
    make_figure,
    protocol,
    score_text,
    series_labels,
)
from tracetui.drawing.wording import MEASURES, exact, number
from tracetui.sweeps.results import SweepResult

PLOT_ROWS = 16
MOST_ALPHAS_LISTED = 25


def sweep_table(output: Output, result: SweepResult, view: str, log: bool) -> Iterator[str]:
    yield f"{describe_sweep(result.sweep)}; {protocol(result)}\n\n"
    labels = series_labels(result, range(len(result.series)))
    if 1 < result.alpha.shape[1] <= MOST_ALPHAS_LISTED and len(labels) <= 8:
        yield table_text(output, _every_cell(result, labels)) + "\n"
    yield _plot(output, result, view, log) + "\n"
    yield table_text(output, _best_cells(result, labels)) + "\n"
    yield "\n".join(output.canvas(0).wrap(findings(result), margin=0)) + "\n"


def table_text(output: Output, rows: list[list[Line]]) -> str:
    canvas = output.canvas(len(rows), sum(table_widths(output.canvas(0), rows)) + 3 * len(rows[0]))
    draw_table(canvas, rows, gap=3)
    return output.picture(canvas)


def _plot(output: Output, result: SweepResult, view: str, log: bool) -> str:
    if view == "heat":
        canvas = output.canvas(min(len(result.series), 100) + 3)
        draw_heatmap(canvas.heading([(heat_title(result), "text bold")]), result, None)
        return output.picture(canvas)
    figure = make_figure(result, view, log, None)
    curves, blank = figure.plot.curves, output.canvas(0)
    abreast = max(output.width // max(blank.measure(legend([curve])) + 3 for curve in curves), 1)
    keys = [legend(curves[first : first + abreast]) for first in range(0, len(curves), abreast)]
    canvas = output.canvas(1 + PLOT_ROWS + len(keys))
    picture, key = canvas.heading([(figure.heading, "text bold")]).rows(PLOT_ROWS)
    draw_plot(picture, figure.plot)
    for y, line in enumerate(keys):
        key.line(1, y, line)
    return output.picture(canvas)


def _every_cell(result: SweepResult, labels: list[str]) -> list[list[Line]]:
    rows: list[list[Line]] = [[[(head, "dim")] for head in ("α", *labels)]]
    best = result.best
    for column, alpha in enumerate(result.alpha[0]):
        row: list[Line] = [[(exact(alpha), "dim")]]
        for index, score in enumerate(result.score[:, column]):
            ink = "alarm" if result.diverged[index, column] else "text"
            row.append([(number(score, 3), "moved bold" if column == best[index] else ink)])
        rows.append(row)
    return rows


def _best_cells(result: SweepResult, labels: list[str]) -> list[list[Line]]:
    heads = ["", "best α", MEASURES[result.measure], "diverged runs, all α"]
    heads += ["cuts", f"greedy {result.measure}"] * bool(result.extras)
    rows: list[list[Line]] = [[[(head, "dim")] for head in heads]]
    for cell in enumerate(result.best.tolist()):
        texts = [labels[cell[0]], exact(result.alpha[cell]), score_text(result, cell)]
        texts.append(f"{result.diverged[cell[0]].sum():,}")
        if extras := result.extras:
            finished = extras["greedy_finished"][cell]
            greedy = number(extras[f"greedy_{result.measure}"][cell], 2) if finished else "none"
            texts += [f"{extras['cuts'][cell]:,}", f"{greedy} ({finished:.0%} finish)"]
        rows.append([[(text, "text")] for text in texts])
    return rows
