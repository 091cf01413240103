"""`tracetui steps`: one learner, a row a step."""

import sys
from argparse import BooleanOptionalAction
from collections.abc import Callable, Iterator
from itertools import chain
from time import perf_counter

from tracetui.cli.output import Output, progress_bar
from tracetui.cli.parser import Parser, given_options
from tracetui.export.endings import ENDINGS
from tracetui.export.records import implied_in_steps, step_rows
from tracetui.export.saving import run_report, written
from tracetui.export.tables import as_plain
from tracetui.export.vectors import vector_heads
from tracetui.runs.run import Frame, SeekableRun, frames, share_done
from tracetui.settings.options import RUN_OPTIONS
from tracetui.settings.settings import Settings, resolve
lazy from tracetui.drawing.tabs.control import draw_episodes
lazy from tracetui.drawing.tabs.walk import draw_errors, errors_of

DESCRIPTION = "Run one learner, and write a row for every step. Most tasks take 10 episodes."
EXAMPLES = """\
examples:
  tracetui steps --episodes 1
  tracetui steps --trace accumulating --steer RLRLRL --format json
  tracetui steps --task maze --output maze.csv
  tracetui steps --task walk5 --episodes 1 --vectors --output table.tex
  tracetui steps --output figure.pdf
"""
ROOM_IN_A_FILE = 160
"""The widest table that gets its vectors unasked, where there is no terminal to fit."""


def run(words: list[str]) -> int:
    parser = Parser("steps", "[options]", DESCRIPTION, EXAMPLES)
    parser.add_options(RUN_OPTIONS)
    vectors = "a column for each trace and value; a plain table has them where they fit"
    parser.add_argument("--vectors", action=BooleanOptionalAction, help=vectors)
    parser.add_output(list(ENDINGS))
    parser.add_looks()
    arguments = parser.parse_args(words)
    output = Output(arguments)
    settings = resolve(given_options(arguments))

    # Rows scrolling by on the terminal show the progress themselves.
    with progress_bar(shown=bool(output.file) or not sys.stdout.isatty()) as report:
        every = _reported(settings, report)
        if output.format == "table":
            output.write(_table(output, every, arguments.vectors))
        else:
            result = run_report(
                settings, every, lambda: _end(settings, report), arguments.vectors or False
            )
            output.write(written(output.format, result))
    return 0


def _reported(settings: Settings, report: Callable[[float], None]) -> Iterator[Frame]:
    for frame in frames(settings):
        report(share_done(frame))
        yield frame


def _end(settings: Settings, report: Callable[[float], None]) -> Frame:
    run = SeekableRun(settings)
    while not run.seek(deadline=perf_counter() + 0.1):
        report(share_done(run.frame))
    return run.frame


def _table(output: Output, every: Iterator[Frame], vectors: bool | None) -> Iterator[str]:
    last = first = next(every)

    def kept() -> Iterator[Frame]:
        nonlocal last
        for frame in chain([first], every):
            last = frame
            yield frame

    room = output.columns or ROOM_IN_A_FILE
    [row] = step_rows([first], False, False)
    usual = {name: name for name in row if row["action"] is not None or "action" not in name}
    named = {name: name for name in vector_heads(first)}
    if vectors is False or (vectors is None and 5 * len(named) > room):
        named = {}
    brief = {name: name.replace("next_state", "next") for name in usual}
    brief = {name: brief[name] for name in brief if name not in implied_in_steps(first.settings)}
    briefer = {name: brief[name] for name in brief if name != "rms"}
    layouts = [brief | named, briefer | named] if named else []
    if not vectors:
        layouts += [usual, brief]
    yield from as_plain(step_rows(kept(), False, bool(named)), layouts, room, output.glyphs)

    canvas = output.canvas(12)
    (draw_episodes if last.settings.control else draw_errors)(canvas, errors_of(last))
    yield "\n" + output.picture(canvas)
