"""The Control tab: Sarsa(λ) or Watkins's Q(λ) in a gridworld."""

from collections.abc import Sequence
from typing import Any, cast

from tracetui.app.opening import make_opening
from tracetui.app.pages.playing import PlayingPage
from tracetui.app.player import Player, Transport
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.tabs.control import (
    control_height,
    draw_control,
    draw_episodes,
    narrate_control,
)
from tracetui.drawing.tabs.walk import draw_settings
from tracetui.errors import Refusal
from tracetui.runs.control import GridFrame
from tracetui.settings.settings import Settings
from tracetui.tasks.grids import EXAMPLE_PATH

CHART_WANTS = 7
CHART_NEEDS = 5


class ControlPage(PlayingPage):
    tab = "control"

    def __init__(self, transport: Transport) -> None:
        self._alone = make_opening({}, self.tab).settings
        super().__init__(Player([self._alone]), transport)

    @property
    def frames(self) -> list[GridFrame]:
        return cast(list[GridFrame], self.player.frames)

    def show(self, learners: Sequence[Settings], step: int | None = None) -> None:
        super().show(learners, step)
        self.selected = len(learners) - 1

    def shared(self, values: dict[str, Any]) -> dict[str, Any]:
        """Side by side, only the λ of the learner on the left stays as it is."""
        return {name: value for name, value in values.items() if name != "lam"}

    def replay(self, learners: Sequence[Settings], another_walk: bool) -> str:
        self.show(learners, 0)
        return "Restarted: in control, a setting changes the path that the learner takes."

    def note(self) -> Line:
        return narrate_control(self.frames[-1])

    def draw(self, canvas: Canvas) -> None:
        frames = self.frames
        top, body = canvas.rows(canvas.height > 4)
        diverged = any(frame.diverged for frame in frames)
        draw_settings(top, frames[-1], [("diverged", "alarm bold")] * diverged)
        world = frames[0].settings.world
        height = control_height(body, world, body.height - CHART_WANTS * (body.height >= 28))
        height = 0 if self.chart_only else height
        maps, chart = body.rows(height)
        if maps.height:
            draw_control(maps, frames)
        if chart.height >= CHART_NEEDS or self.chart_only:
            chart.reuse(draw_episodes, *self.charted())

    def do_steer(self, letter: str) -> None:
        if len(set(self.player.steps)) > 1:
            raise Refusal("the two learners are at different steps; r restarts them together")
        super().do_steer(letter)

    def do_example(self) -> None:
        if len(self.player.runs) > 1:
            self.show([self._alone], 0)
            return
        self._alone = self.settings
        given = {"steer": tuple(enumerate(EXAMPLE_PATH))}
        self.open(make_opening(given, self.tab, ["lambda=0", "lambda=0.9"]))
