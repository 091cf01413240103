"""A sweep for people to read: every cell if they are few, the plot, and each curve's best."""

from collections.abc import Iterator

from tracetui.cli.output import Output
from tracetui.drawing.marks.canvas import Line
from tracetui.drawing.tabs.sweep import draw_view
from tracetui.drawing.tabs.sweep_wording import (
    describe_sweep,
    findings,
    percent,
    preset_note,
    protocol,
    score_name,
    score_text,
    series_labels,
)
from tracetui.drawing.wording import MEASURES, alpha_name, exact, number
from tracetui.errors import inert
from tracetui.sweeps.results import SweepResult

PLOT_ROWS = 20
MOST_ALPHAS_LISTED = 25


def sweep_table(output: Output, result: SweepResult, view: str, log: bool) -> Iterator[str]:
    yield inert(f"{describe_sweep(result.sweep)}; {protocol(result)}") + "\n\n"
    labels = series_labels(result, range(len(result.series)))
    if 1 < result.alpha.shape[1] <= MOST_ALPHAS_LISTED and len(labels) <= 8:
        yield f"{score_name(result)}:\n"
        yield output.table(_every_cell(result, labels)) + "\n"
    yield _plot(output, result, view, log) + "\n"
    yield output.table(_best_cells(result, labels)) + "\n"
    for text in filter(None, (findings(result), preset_note(result.sweep))):
        yield output.paragraph(text)


def _plot(output: Output, result: SweepResult, view: str, log: bool) -> str:
    heat_rows = len(result.series) * (2 if len(result.series) <= 12 else 1)
    canvas = output.canvas(min(heat_rows, 100) + 3 if view == "heat" else PLOT_ROWS)
    draw_view(canvas, result, view, log, None, key_rows=1)
    return output.picture(canvas)


def _every_cell(result: SweepResult, labels: list[str]) -> list[list[Line]]:
    rows: list[list[Line]] = [
        [[(head, "dim")] for head in (alpha_name(result.sweep.base), *labels)]
    ]
    best = result.best
    for column, alpha in enumerate(result.alpha[0]):
        row: list[Line] = [[(exact(alpha), "dim")]]
        for index, score in enumerate(result.score[:, column]):
            ink = "alarm" if result.diverged[index, column] else "text"
            row.append([(number(score, 3), "moved bold" if column == best[index] else ink)])
        rows.append(row)
    return rows


def _best_cells(result: SweepResult, labels: list[str]) -> list[list[Line]]:
    alpha = alpha_name(result.sweep.base)
    tuned = [series.applies("alpha") for series in result.series]
    heads = ["", f"best {alpha}" if any(tuned) else "", MEASURES[result.measure]]
    heads.append("diverged runs, all α" if any(tuned) else "diverged runs")
    if result.extras:
        heads.append("cuts")
    if "greedy_finished" in result.extras:
        heads.append(f"greedy {result.measure}")
    rows: list[list[Line]] = [[[(head, "dim")] for head in heads]]
    for cell in enumerate(result.best.tolist()):
        texts = [
            labels[cell[0]],
            exact(result.alpha[cell]) if tuned[cell[0]] else "",
            score_text(result, cell),
        ]
        texts.append(f"{result.diverged[cell[0]].sum():,}")
        if extras := result.extras:
            texts.append(f"{extras['cuts'][cell]:,}")
        if "greedy_finished" in extras:
            finished = extras["greedy_finished"][cell]
            greedy = number(extras[f"greedy_{result.measure}"][cell], 2)
            texts.append(f"{greedy} ({percent(finished)} finish)")
        rows.append([[(text, "text")] for text in texts])
    return rows
