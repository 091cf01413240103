"""The Walk tab: one learner, with its error curve and a sweep below."""

from functools import lru_cache
from typing import cast

from tracetui.app.pages.playing import PlayingPage
from tracetui.app.player import Player, Transport
from tracetui.app.sweeps import Sweeps
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.tabs.chrome import job_status
from tracetui.drawing.tabs.narration import narrate
from tracetui.drawing.tabs.sweep_wording import averaging, cell_label, protocol, score_text
from tracetui.drawing.tabs.walk import (
    STRIPS,
    draw_errors,
    draw_settings,
    draw_walk,
    error_status,
)
from tracetui.runs.prediction import WalkFrame
from tracetui.sweeps.for_learner import sweeps_around
from tracetui.sweeps.results import SweepResult
lazy from tracetui.drawing.tabs.sweep import draw_sweep_panel

STRIPS_NEED = 20
CHARTS_NEED = 9
BOTH_CHARTS_NEED = 70
VERDICT_NEEDS = 16
TOO_LONG = "These walks are too long to sweep unasked."


class WalkPage(PlayingPage):
    tab = "walk"

    def __init__(self, player: Player, transport: Transport, sweeps: Sweeps) -> None:
        super().__init__(player, transport)
        self._sweeps = sweeps
        self._width = 0

    @property
    def frame(self) -> WalkFrame:
        return cast(WalkFrame, self.player.frames[0])

    def leave(self) -> None:
        self._sweeps.drop("grid")
        self._sweeps.drop("own")

    def note(self) -> Line:
        return Canvas(self._width - 1, 0).fitting(narrate(self.frame))

    def do_restart(self) -> None:
        self._sweeps.forget_stopped()
        super().do_restart()

    def draw(self, canvas: Canvas) -> None:
        self._width = canvas.width
        top, body = canvas.rows(1 if canvas.height > 4 else 0)
        draw_settings(top, self.frame, error_status(self.frame))
        error, sweep = (self.chart_only or self.shows(name) for name in ("error", "sweep"))
        lower = self._chart_rows(body.height) if error or sweep else 0
        both_fit = body.width >= BOTH_CHARTS_NEED
        plotted = sweep and lower > 0 and (both_fit or not error)
        told = sweep and not plotted and body.height >= VERDICT_NEEDS
        body, verdict = body.rows(body.height - 1 if told else body.height)
        strips, charts = body.rows(body.height - lower)
        if strips.height:
            draw_walk(strips, self.frame, self.shows)
        beside_plot = charts.width * 2 // 5 if error else 0
        errors, panel = charts.split(beside_plot if plotted else body.width, gap=1 if error else 0)
        if errors.height and errors.width:
            errors.reuse(draw_errors, *self.charted())
        if plotted:
            self._draw_panel(panel)
        elif told:
            self._draw_verdict(verdict, "v" if both_fit else "2")
        else:
            self.leave()

    def _chart_rows(self, rows: int) -> int:
        if self.chart_only or not any(map(self.shows, STRIPS)):
            return rows
        if rows >= STRIPS_NEED + CHARTS_NEED:
            return min(rows * 3 // 8, rows - STRIPS_NEED)
        return 0 if self.panels is None else rows // 2  # a lesson has what it asks for

    def _draw_verdict(self, canvas: Canvas, key: str) -> None:
        """In place of the panel: its result, and the key that shows it."""
        self._sweeps.drop("own")
        sweeps = sweeps_around(self.frame.settings)
        if not sweeps:
            self.leave()
            canvas.heading([("sweep", "text bold")], [(TOO_LONG, "dim")])
            return
        grid = self._sweeps.want("grid", sweeps[0])
        shown = [("   ", "dim"), (key, "key bold"), (" shows it", "dim")]
        if grid.share < 1 or grid.result is None:
            wordings = [job_status(grid.share, grid.stopped)]
        else:
            wordings = _verdicts(grid.result)
        canvas.heading([("sweep", "text bold")], *([*line, *shown] for line in wordings), shown[1:])
        canvas.clickable(("view",) if key == "v" else ("tab", 1))

    def _draw_panel(self, canvas: Canvas) -> None:
        axis = "α" if self.frame.settings.applies("alpha") else "λ"
        title = [(f"sweep: mean RMS error against {axis}", "text bold")]
        sweeps = sweeps_around(self.frame.settings)
        if not sweeps:
            self.leave()
            canvas.heading(title).paragraph(1, TOO_LONG, "dim")
            return
        grid = self._sweeps.want("grid", sweeps[0])
        own = self._sweeps.want("own", sweeps[-1])
        unfinished = [job for job in (grid, own) if job.share < 1]
        remarks: list[Line] = []
        if unfinished:
            remarks = [job_status(unfinished[0].share, unfinished[0].stopped)]
        elif grid.result:
            remarks = [[(protocol(grid.result), "dim")]]
        body = canvas.heading(title, *remarks)
        body.clickable(("tab", 1))
        if grid.result:
            own_curve = own.result if own is not grid else None
            body.reuse(draw_sweep_panel, grid.result, self.frame.settings, own_curve)


@lru_cache(maxsize=1)
def _verdicts(result: SweepResult) -> list[Line]:
    best = result.ranking()[0]
    if (result.diverged == result.runs).all():
        return [[("every run diverged", "alarm")]]
    cell = cell_label(result, best), "text bold"
    score = score_text(result, best).split()[0]
    said = [("best ", "dim"), cell, (": RMS ", "dim"), (score, "text")]
    return [[*said, (f", {averaging(result)}", "dim")], said[:2]]
