"""`tracetui returns`: the forward view from one step, against the backward view."""

from collections.abc import Iterator, Sequence

from tracetui.cli.output import Output, progress_bar
from tracetui.cli.parser import Parser, typed_options
from tracetui.drawing.wording import state_names
from tracetui.export.captions import describe_moment, looking_ahead
from tracetui.export.endings import ENDINGS
from tracetui.export.records import return_records
from tracetui.export.saving import returns_report, written
from tracetui.export.tables import as_plain
from tracetui.runs.forward_view import agreements, look_ahead
from tracetui.runs.moments import moments, read_learners
from tracetui.runs.prediction import WalkFrame
from tracetui.settings.options import RUN_OPTIONS
lazy from tracetui.drawing.marks.plot import draw_plot
lazy from tracetui.drawing.tabs.agreement import gap_table
lazy from tracetui.drawing.tabs.lambda_returns import lambda_plot
lazy from tracetui.drawing.tabs.returns import draw_forward, terms_of

DESCRIPTION = """\
What the Returns tab shows: the n-step returns from one step and their weights, and the largest gap
between the forward and the backward view over that step's episode.
A LIST of lambda, like 0,0.5,1 or 0:1:0.1, gives the lambda-return against lambda."""
EXAMPLES = """\
examples:
  tracetui returns --lambda 0.8 --step 300
  tracetui returns --step 300 --format json
  tracetui returns --task walk5 --steer RRR --lambda 0:1:0.1
  tracetui returns --output weights.pdf
"""
MOST_TERMS = 14


def run(words: list[str]) -> int:
    parser = Parser("returns", "[options]", DESCRIPTION, EXAMPLES)
    step = "look ahead from this step; by default one worth seeing, or 1 in episodes of your own"
    parser.add_argument("--step", metavar="N", help=step)
    parser.add_options(RUN_OPTIONS, lists=["lam"])
    parser.add_output(list(ENDINGS))
    parser.add_looks()
    arguments = parser.parse_args(words)
    output = Output(arguments)
    learners = read_learners(typed_options(arguments))

    def chunks() -> Iterator[str | bytes]:  # a generator, so that a bad name fails at once
        with progress_bar() as report:
            frames = moments(learners, arguments.step, report)
        if output.format != "table":
            yield from written(output.format, returns_report(frames))
        elif len(frames) > 1:
            yield from _against_lambda(output, frames)
        else:
            yield from _table(output, frames[0])

    output.write(chunks())
    return 0


def _table(output: Output, frame: WalkFrame) -> Iterator[str]:
    view = look_ahead(frame)
    yield output.paragraph(looking_ahead(frame)) + "\n"
    rows = [
        {"n": term.name, "return": term.value, "weight": term.weight}
        for term in terms_of(view, MOST_TERMS)
    ]
    rows.append(
        {"n": "λ-return" if view.blended else "target", "return": view.lambda_return, "weight": 1}
    )
    yield from as_plain(rows, [{name: name for name in rows[0]}], output.width, output.glyphs)
    canvas = output.canvas(18)
    draw_forward(canvas, view, state_names(frame.settings))
    yield "\n" + output.picture(canvas)
    if found := agreements(frame):
        yield "\n" + output.table(gap_table(found, "too long"))


def _against_lambda(output: Output, frames: Sequence[WalkFrame]) -> Iterator[str]:
    yield output.paragraph(describe_moment(frames)) + "\n"
    heads = {"lambda": "λ", "lambda_return": "λ-return", "value": "value"}
    yield from as_plain(return_records(*frames).rows, [heads], output.width, output.glyphs)
    canvas = output.canvas(14)
    draw_plot(canvas.heading([("λ-return against λ", "text bold")]), lambda_plot(frames))
    yield "\n" + output.picture(canvas)
