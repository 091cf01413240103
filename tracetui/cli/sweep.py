"""`tracetui sweep`: a grid of learners."""

import re
import sys
from argparse import BooleanOptionalAction
from collections.abc import Iterator

from tracetui import limits
from tracetui.cli.output import Output, progress_bar
from tracetui.cli.parser import Parser, given_options
from tracetui.errors import Refusal
from tracetui.export.endings import ENDINGS
from tracetui.export.saving import sweep_report, written
from tracetui.settings.options import SWEEP_OPTIONS, read_named
from tracetui.settings.parsing import choice, whole
from tracetui.sweeps.grid import make_sweep
from tracetui.sweeps.notices import COMPILING
from tracetui.sweeps.presets import PRESETS, VIEWS
from tracetui.sweeps.runner import run_sweep
lazy from tracetui.cli.sweep_table import sweep_table

DESCRIPTION = """\
Run a grid of learners on the same walks. Options override the preset.
A LIST is like 0,0.5,0.9, and for numbers also an inclusive range like 0.05:1:0.05.

presets (the default is classic):
"""
EXAMPLES = """\
examples:
  tracetui sweep
  tracetui sweep --trace accumulating --lambda 0.9 --log
  tracetui sweep fig12.6 --view heat
  tracetui sweep fig12.6 --output figure.pdf
  tracetui sweep --lambda 0:1:0.1 --runs 1000 --output grid.csv
  tracetui sweep --task cliff --method sarsa,watkins
"""


def run(words: list[str]) -> int:
    presets = "".join(f"  {name:<13}{preset.summary}\n" for name, preset in PRESETS.items())
    parser = Parser("sweep", "[PRESET] [options]", DESCRIPTION + presets, EXAMPLES)
    parser.add_argument("preset", nargs="?", metavar="PRESET", help="see above")
    parser.add_options(SWEEP_OPTIONS, lists=True)
    parser.add_argument(
        "--jobs", metavar="N", help="processes; by default up to 8, by the size of the job"
    )
    parser.add_argument("--view", metavar="NAME", help=f"the plot: {', '.join(VIEWS)}")
    parser.add_argument("--log", action=BooleanOptionalAction, help="plot on a log axis")
    parser.add_output(list(ENDINGS))
    parser.add_looks()
    arguments = parser.parse_args(words)

    if re.fullmatch("[0-9.,]+", arguments.preset or ""):
        raise Refusal(f"{arguments.preset} stands alone; write a list without spaces, as 0,0.5")
    sweep = make_sweep(arguments.preset, given_options(arguments, sweep=True))
    log = PRESETS[sweep.preset].log if arguments.log is None else arguments.log
    view = read_named("--view", choice(sweep.views), arguments.view or sweep.usual_view)
    jobs = arguments.jobs
    jobs = None if jobs is None else read_named("--jobs", whole(1, limits.JOBS), jobs)
    output = Output(arguments)

    def chunks() -> Iterator[str | bytes]:  # a generator, so that a bad name fails at once
        with progress_bar() as report:
            result = run_sweep(sweep, jobs, progress=lambda share, _: report(share), say=_say)
        if output.format == "table":
            yield from sweep_table(output, result, view, log)
        else:
            yield from written(output.format, sweep_report(result, view, log))

    output.write(chunks())
    return 0


def _say(notice: str) -> None:
    """Compiling is progress, which only a terminal is shown."""
    if notice != COMPILING:
        print(f"tracetui: {notice}", file=sys.stderr)
    elif sys.stderr.isatty():
        print(f"{notice}\r", end="", file=sys.stderr, flush=True)
