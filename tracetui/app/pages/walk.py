"""The Walk tab: one learner, with its error curve and a sweep below."""

from typing import cast

from tracetui.app.pages.playing import PlayingPage
from tracetui.app.player import Player, Transport
from tracetui.app.sweeps import Sweeps
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.tabs.chrome import job_status
from tracetui.drawing.tabs.sweep import draw_sweep_panel
from tracetui.drawing.tabs.sweep_views import protocol
from tracetui.drawing.tabs.walk import (
    draw_errors,
    draw_settings,
    draw_walk,
    error_status,
    narrate,
)
from tracetui.runs.prediction import WalkFrame
from tracetui.sweeps.for_learner import sweeps_around

STRIPS_NEED = 20
CHARTS_NEED = 9


class WalkPage(PlayingPage):
    tab = "walk"

    def __init__(self, player: Player, transport: Transport, sweeps: Sweeps) -> None:
        super().__init__(player, transport)
        self._sweeps = sweeps

    @property
    def frame(self) -> WalkFrame:
        return cast(WalkFrame, self.player.frames[0])

    def leave(self) -> None:
        self._sweeps.drop("grid")
        self._sweeps.drop("own")

    def note(self) -> Line:
        return narrate(self.frame)

    def do_restart(self) -> None:
        self._sweeps.forget_stopped()
        super().do_restart()

    def draw(self, canvas: Canvas) -> None:
        top, body = canvas.rows(canvas.height > 4)
        draw_settings(top, self.frame, error_status(self.frame))
        lower = body.height * 2 // 5 if body.height >= STRIPS_NEED + CHARTS_NEED else 0
        lower = body.height if self.chart_only else min(lower, max(body.height - STRIPS_NEED, 0))
        strips, charts = body.rows(body.height - lower)
        if strips.height:
            draw_walk(strips, self.frame)
        errors, panel = charts.split(charts.width * 2 // 5 if charts.width >= 70 else charts.width)
        if errors.height:
            errors.reuse(draw_errors, *self.charted())
        if panel.height and panel.width:
            self._draw_panel(panel)
        else:
            self.leave()

    def _draw_panel(self, canvas: Canvas) -> None:
        title = [("sweep: RMS error against α", "text bold")]
        if not (sweeps := sweeps_around(self.frame.settings)):
            self.leave()
            canvas.heading(title).paragraph(1, "These walks are too long to sweep unasked.", "dim")
            return
        grid = self._sweeps.want("grid", sweeps[0])
        own = self._sweeps.want("own", sweeps[-1])
        unfinished = [job for job in (grid, own) if job.share < 1]
        if unfinished:
            remark = job_status(unfinished[0].share, unfinished[0].stopped)
        else:
            remark = [(protocol(grid.result), "dim")] if grid.result else []
        body = canvas.heading(title, remark)
        body.clickable(("tab", 1))
        if grid.result:
            own_curve = own.result if own is not grid else None
            body.reuse(draw_sweep_panel, grid.result, self.frame.settings, own_curve)
