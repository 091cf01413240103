"""`tracetui steps`: one learner, a row a step."""

import sys
from collections.abc import Iterable, Iterator

from tracetui.cli.output import Output, progress_bar
from tracetui.cli.parser import Parser, given_options
from tracetui.export.formats import WRITERS
from tracetui.export.records import step_records, step_row
from tracetui.runs.run import Frame, frames
from tracetui.settings.options import RUN_OPTIONS
from tracetui.settings.settings import resolve

DESCRIPTION = "Run one learner for 10 episodes, and write a row for every step."
EXAMPLES = """\
examples:
  tracetui steps --episodes 1
  tracetui steps --trace accumulating --steer RLRLRL --format json
  tracetui steps --task maze --output maze.csv
"""


def run(words: list[str]) -> int:
    parser = Parser("steps", "[options]", DESCRIPTION, EXAMPLES)
    parser.add_options(RUN_OPTIONS)
    parser.add_output()
    parser.add_looks()
    arguments = parser.parse_args(words)
    settings = resolve(given_options(arguments))
    output = Output(arguments, [arguments.walks, arguments.task])

    # Rows scrolling by on the terminal show the progress themselves.
    with progress_bar(shown=bool(output.file) or not sys.stdout.isatty()) as report:

        def reported() -> Iterator[Frame]:
            for frame in frames(settings):
                report(frame.finished / settings.episodes)
                yield frame

        if output.format == "table":
            output.write(_table(output, reported()))
        else:
            records = step_records(settings, reported(), output.format == "json")
            output.write(WRITERS[output.format](records))
    return 0


def _table(output: Output, every: Iterable[Frame]) -> Iterator[str]:
    for frame in every:
        row = step_row(frame)
        widths = [
            max(len(name), 10 if name in ("delta", "rms") else 8 * (name == "end")) for name in row
        ]
        if frame.step == 1:
            yield " ".join(map(str.rjust, row, widths)) + "\n"
        yield " ".join(map(str.rjust, map(_cell, row.values()), widths)) + "\n"

    from tracetui.drawing.tabs.control import draw_episodes
    from tracetui.drawing.tabs.walk import draw_errors, errors_of

    canvas = output.canvas(12)
    (draw_episodes if frame.settings.control else draw_errors)(canvas, errors_of(frame))
    yield "\n" + output.picture(canvas)


def _cell(value: object) -> str:
    return "" if value is None else f"{value:z.4g}" if isinstance(value, float) else str(value)
