"""The Sweep tab: presets, an editable grid, and a cursor on its cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tracetui.app.first_screen import FirstScreen, need_picture
from tracetui.app.pages.page import Page
from tracetui.app.sweeps import Job, Sweeps
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.tabs.chrome import draw_choices, job_status
from tracetui.drawing.tabs.sweep import draw_sweep
from tracetui.drawing.tabs.sweep_wording import describe_sweep
from tracetui.errors import Refusal
from tracetui.export.records import Records, sweep_records
from tracetui.settings.defaults import IN_THE_APP
from tracetui.settings.filling import OF_THE_TASK
from tracetui.settings.options import SWEEP_OPTIONS, read_options, write_option
from tracetui.settings.settings import Settings
from tracetui.sweeps.for_learner import grid_options
from tracetui.sweeps.grid import Sweep, as_axes, make_sweep, usual_preset
from tracetui.sweeps.presets import PRESETS
from tracetui.sweeps.results import Cell, SweepResult
lazy from tracetui.export.figures.sheet import Sheet
lazy from tracetui.export.figures.sweeps import sweep_sheet
lazy from tracetui.sweeps.notices import COMPILING


class SweepPage(Page):
    sweep: Sweep
    view: str
    log: bool
    _cursor: Cell | None
    _low = False
    """On a low screen the plot takes the description's row, and the description the note's."""

    def __init__(self, sweeps: Sweeps, first_screen: FirstScreen) -> None:
        super().__init__()
        self._sweeps = sweeps
        self.open(first_screen)

    def open(self, first_screen: FirstScreen) -> None:
        try:
            own = first_screen.grid or first_screen.preset
            given = dict(first_screen.grid or {}) if own else grid_options(first_screen.settings)
            self._load(first_screen.preset, given)
        except Refusal:  # the usual grid on this task is over a limit
            self._load(first_screen.preset, {})
        self.view = first_screen.view or self.view
        self.log = self.log if first_screen.log is None else first_screen.log
        self._cursor = first_screen.cell and (first_screen.cell[0] - 1, first_screen.cell[1] - 1)

    def _load(self, preset: str | None, given: dict[str, Any], fresh: bool = True) -> None:
        chosen = None if fresh or self.view == self.sweep.usual_view else self.view
        self.sweep, self._given = make_sweep(preset, given), given
        self._described = describe_sweep(self.sweep)
        self._cursor = None
        self.view = chosen if chosen in self.sweep.views else self.sweep.usual_view
        if fresh:
            self.log = PRESETS[self.sweep.preset].log

    @property
    def settings(self) -> Settings:
        return self.sweep.base

    @property
    def _learners(self) -> Sequence[Settings]:
        return self.sweep.series

    @property
    def job(self) -> Job:
        return self._sweeps.want("tab", self.sweep)

    @property
    def result(self) -> SweepResult:
        result = self.job.result
        if result is None:
            raise Refusal("the sweep has no results yet")
        return result

    @property
    def cursor(self) -> Cell:
        """The cursor's cell, which is the best one until the user moves it."""
        row, column = self._cursor or self.result.ranking()[0]
        rows, columns = self.result.alpha.shape
        return min(row, rows - 1), min(column, columns - 1)

    def change(self, **values: Any) -> None:
        self._edit(as_axes(values))

    def _edit(self, values: dict[str, Any]) -> None:
        """Earlier edits that the new ones leave with no meaning are dropped."""
        kept = {name: value for name, value in self._given.items() if name not in values}
        if "task" in values:
            kept = {name: kept[name] for name in kept if name not in OF_THE_TASK}
        given = {name: value for name, value in values.items() if value is not None}
        preset = self.sweep.preset
        if "task" in given and usual_preset(given["task"]) != usual_preset(self.settings.task):
            preset = usual_preset(given["task"])
        if "method" in given or "task" in given:
            for name in list(kept):
                try:
                    make_sweep(preset, given | {name: kept[name]})
                except Refusal:
                    del kept[name]
        self._load(preset, kept | given, fresh=False)

    def form(self) -> dict[str, str]:
        values = self.sweep.values()
        return {
            name: write_option(name, values[name]) if name in values else ""
            for name in SWEEP_OPTIONS
        }

    def submit(self, edited: dict[str, str]) -> None:
        typed = read_options({name: text or None for name, text in edited.items()}, sweep=True)
        self._edit(dict.fromkeys(edited) | typed)

    def opening(self) -> FirstScreen:
        sweep = self.sweep
        return FirstScreen(
            "sweep",
            self.settings,
            preset=sweep.preset,
            view=None if self.view == sweep.usual_view else self.view,
            log=None if self.log == PRESETS[sweep.preset].log else self.log,
            grid=sweep.non_default_options(),
            cell=self._cursor and (self._cursor[0] + 1, self._cursor[1] + 1),
            panels=self.panels,
        )

    def records(self, vectors: bool) -> Records:
        return sweep_records(self.result, vectors)

    def figure(self) -> Sheet:
        return sweep_sheet(self.result, self.view, self.log, self.cursor)

    def note(self) -> Line:
        job = self.job
        if job.compiling and job.running:
            return [(COMPILING, "text"), ("  esc cancels", "dim")]
        if job.share < 1:
            hint = "  esc cancels" if job.running else ""
            return [*job_status(job.share, job.stopped), (hint, "dim")]
        if self._low:
            return [(self._described, "dim")]
        preset = self.sweep.preset
        return [(f"{preset}, edited" if self._given else PRESETS[preset].summary, "dim")]

    def draw(self, canvas: Canvas) -> None:
        self._low = canvas.height < 26
        names, about, body = canvas.rows(1 if canvas.height > 6 else 0, 0 if self._low else 1)
        draw_choices(names, list(PRESETS), list(PRESETS).index(self.sweep.preset), "preset")
        about.text(1, 0, self._described)
        result = self.job.result
        if result is not None:
            body.reuse(draw_sweep, result, self.view, self.log, self.cursor, self.shows("table"))
        else:
            lines = [self.job.stopped or "learning…", *body.wrap(self.job.cause)]
            for y, line in enumerate(lines, (body.height - len(lines) + 1) // 2):
                body.centre(y, line, "alarm" if self.job.cause else "dim")

    def do_preset(self, index: int) -> None:
        self._load(list(PRESETS)[index], {})

    def do_next_preset(self, direction: int) -> None:
        self.do_preset((list(PRESETS).index(self.sweep.preset) + direction) % len(PRESETS))

    def do_view(self) -> None:
        views = self.sweep.views
        self.view = views[(views.index(self.view) + 1) % len(views)]

    def do_log(self) -> None:
        if self.view == "heat" or self.result.measure == "return":
            raise Refusal("this plot has no axis that can be logarithmic")
        self.log = not self.log

    def do_across(self, direction: int) -> None:
        self._move(*((direction, 0) if self.view == "lambda" else (0, direction)))

    def do_down(self, direction: int) -> None:
        if self.view == "lambda":  # to the same place on the next curve
            row, every = self.cursor[0], self.sweep.groups
            own = next(index for index, rows in enumerate(every) if row in rows)
            rows = every[(own + direction) % len(every)]
            direction = rows[min(every[own].index(row), len(rows) - 1)] - row
        self._move(direction, 0)

    def _move(self, rows: int, columns: int) -> None:
        result = self.result
        row, column = self.cursor
        row = (row + rows) % len(result.series)
        if rows and self.view not in ("alpha", "heat"):  # these plots show each row's best α
            column = int(result.best[row])
        self._cursor = row, min(max(column + columns, 0), result.alpha.shape[1] - 1)

    def do_open_cell(self, cell: Cell | None = None) -> FirstScreen:
        self._cursor = cell or self.cursor
        settings = self.result.settings(self._cursor)
        need_picture(settings)
        if not settings.walks:
            settings = replace(settings, episodes=max(settings.episodes, IN_THE_APP["episodes"]))
        return FirstScreen("control" if settings.control else "walk", settings)

    def do_restart(self) -> str | None:
        if not self.job.stopped:
            return "This sweep would give the same numbers again. n takes a new seed."
        self._sweeps.forget_stopped()
        return None

    def do_back_out(self) -> str | None:
        self._sweeps.cancel(self.job)
        return None
