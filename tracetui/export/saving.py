"""Each kind of result in any format, for the command line and Python alike.

Drawing is imported only when a figure is asked for, so that a table starts quickly.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tracetui.export.endings import FIGURES
from tracetui.export.formats import WRITERS
from tracetui.export.records import Records, return_records, step_records, sweep_records
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.run import Frame
from tracetui.settings.settings import Settings
from tracetui.sweeps.results import SweepResult
lazy from tracetui.export.figures.returns import returns_sheet
lazy from tracetui.export.figures.runs import run_sheet
lazy from tracetui.export.figures.sheet import Sheet, need_matplotlib, render
lazy from tracetui.export.figures.sweeps import sweep_sheet


class Report(NamedTuple):
    records: Callable[[bool], Records]
    """Is told whether the format can hold whole vectors."""
    sheet: Callable[[], Sheet]


def written(format: str, report: Report) -> Iterator[str | bytes]:
    """Nothing is worked out before the first chunk is asked for, so a bad name fails first."""
    if format in FIGURES:
        need_matplotlib()
        yield render(report.sheet(), format)
    else:
        yield from WRITERS[format](report.records(format == "json"))


def sweep_report(result: SweepResult, view: str, log: bool) -> Report:
    def sheet() -> Sheet:
        return sweep_sheet(result, view, log)

    return Report(lambda vectors: sweep_records(result, vectors), sheet)


def run_report(
    settings: Settings, every: Iterable[Frame], last: Callable[[], Frame], by_name: bool
) -> Report:
    """A table is of every frame, and a figure of the last."""

    def sheet() -> Sheet:
        return run_sheet(last())

    return Report(lambda vectors: step_records(settings, every, vectors, by_name), sheet)


def returns_report(frames: Sequence[WalkFrame]) -> Report:
    def sheet() -> Sheet:
        return returns_sheet(*frames)

    return Report(lambda _: return_records(*frames), sheet)
