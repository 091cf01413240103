"""`tracetui returns`: the forward view from one step, against the backward view."""

from collections.abc import Iterator

from tracetui import limits
from tracetui.cli.output import Output
from tracetui.cli.parser import Parser, given_options
from tracetui.export.formats import WRITERS
from tracetui.export.records import return_records
from tracetui.runs.forward_view import agreements, frame_at, look_ahead
from tracetui.runs.prediction import WalkFrame
from tracetui.settings.options import RUN_OPTIONS, read_named
from tracetui.settings.parsing import whole

DESCRIPTION = """\
What the Returns tab shows: the n-step returns from one step and their weights, and the largest gap
between the forward and the backward view over that step's episode."""
EXAMPLES = """\
examples:
  tracetui returns --lambda 0.8 --step 300
  tracetui returns --step 300 --format json
"""


def run(words: list[str]) -> int:
    parser = Parser("returns", "[options]", DESCRIPTION, EXAMPLES)
    parser.add_argument("--step", metavar="N", default="1", help="look ahead from this step")
    parser.add_options(RUN_OPTIONS)
    parser.add_output()
    parser.add_looks()
    arguments = parser.parse_args(words)
    output = Output(arguments, [arguments.walks])
    step = read_named("--step", whole(0, limits.STEPS), arguments.step)
    frame = frame_at(given_options(arguments), step)
    if output.format == "table":
        output.write(_table(output, frame))
    else:
        output.write(WRITERS[output.format](return_records(frame)))
    return 0


def _table(output: Output, frame: WalkFrame) -> Iterator[str]:
    from tracetui.cli.sweep_table import table_text
    from tracetui.drawing.tabs.returns import draw_forward, gap_table

    view = look_ahead(frame)
    yield f"Looking ahead from state {view.state}, at step {view.moment + 1:,} "
    yield f"of episode {frame.episode:,}\n\n"
    canvas = output.canvas(min(len(view.weights), 14) + 4)
    draw_forward(canvas, view)
    yield output.picture(canvas)
    if found := agreements(frame):
        yield "\n" + table_text(output, gap_table(found, "too long"))
