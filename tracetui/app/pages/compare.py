"""The Compare tab: two to four learners on the same walk."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from tracetui.app.first_screen import FirstScreen, walk_options
from tracetui.app.pages.playing import PlayingPage
from tracetui.app.player import Player, Transport
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.tabs.compare import ROWS_EACH, draw_compare
from tracetui.drawing.tabs.strips import value_ends, value_keys
from tracetui.drawing.tabs.walk import draw_errors, draw_settings
from tracetui.errors import Refusal
from tracetui.runs.prediction import WalkFrame
from tracetui.settings.own_trace import OwnTrace
from tracetui.settings.settings import Settings

type Lineup = Sequence[dict[str, Any]]
PAIR: Lineup = [{"trace": trace} for trace in ("replacing", "accumulating")]
TRACES: Lineup = [*PAIR, {"trace": "dutch"}]
LAMBDAS: Lineup = [{"lam": lam} for lam in (0.0, 0.5, 0.9, 1.0)]
MOST = 4
SETTINGS_NEED = 44
CHART_NEEDS = 8


def _line_up(base: Settings, lineup: Lineup) -> list[Settings]:
    try:
        return [base.change(**changes) for changes in lineup]
    except Refusal:  # the base's method has no such setting
        return [base.change(method="td", **changes) for changes in lineup]


def _opening_pair(base: Settings) -> Lineup:
    if isinstance(base.trace, OwnTrace):
        return [{"trace": base.trace}, PAIR[0]]
    # Batch updating is TD at one end of λ, and Monte Carlo at the other.
    return PAIR if base.applies("alpha") else [LAMBDAS[0], LAMBDAS[-1]]


class ComparePage(PlayingPage):
    """It opens on the Walk tab's learner, and does so again when that tab changes task."""

    tab = "compare"

    def __init__(self, walk: Player, transport: Transport) -> None:
        self._walk = walk
        self._base = self._seen = walk.learners[0]
        self._lineup: Lineup | None = None
        super().__init__(Player(_line_up(self._base, _opening_pair(self._base))), transport)
        self.player.go(walk.steps[0])

    def open(self, first_screen: FirstScreen) -> None:
        self._base, self._seen = first_screen.settings, self._walk.learners[0]
        self._lineup = None
        learners = first_screen.learners or tuple(_line_up(self._base, _opening_pair(self._base)))
        super().open(replace(first_screen, learners=learners))

    def enter(self) -> None:
        walk = self._walk.learners[0]
        if (walk.task, walk.walks) != (self._seen.task, self._seen.walks):
            self.open(FirstScreen(self.tab, walk, step=self._walk.steps[0]))

    def note(self) -> Line:
        return [("The keys change the highlighted learner. i adds one, and u removes it.", "dim")]

    def draw(self, canvas: Canvas) -> None:
        frames = cast(list[WalkFrame], self.player.frames)
        selected = min(self.selected, len(frames) - 1)
        top, body = canvas.rows(1 if canvas.height > 4 else 0)
        shows_values = self.shows("value") and not self.chart_only
        keys = value_keys(frames, value_ends(frames)) if shows_values else []
        draw_settings(top, frames[selected], top.fitting([*keys, []], top.width - SETTINGS_NEED))
        # The chart has what the learners leave: one above another if they fit so, else in two rows.
        spares = (body.height - 2 - down * (ROWS_EACH + 3) for down in (len(frames), 2))
        spare = next((rows for rows in spares if rows >= CHART_NEEDS), 0)
        if self.chart_only or not (self.shows("trace") or self.shows("value")):
            lower = body.height
        elif self.panels is not None:  # a lesson that speaks of the chart has it at any size
            lower = body.height * 2 // 5 if self.shows("error") else 0
        else:
            lower = min(spare, body.height // 4 + 1)
        learners, chart = body.rows(body.height - lower)
        if learners.height:
            draw_compare(learners, frames, selected, self.shows)
        if chart.height:
            chart.reuse(draw_errors, *self.charted())

    def _switch(self, lineup: Lineup) -> None:
        lineup = _opening_pair(self._base) if self._lineup is lineup else lineup
        self.show(_line_up(self._base.change(**walk_options(self.settings)), lineup))
        self._lineup = lineup

    def do_lambdas(self) -> None:
        self._switch(LAMBDAS)

    def do_traces(self) -> None:
        self._switch(TRACES)

    def do_select(self, index: int) -> None:
        self.selected = min(index, len(self.player.runs) - 1)

    def do_next(self, direction: int) -> None:
        self.selected = (self.selected + direction) % len(self.player.runs)

    def do_add(self) -> str:
        if len(self.player.runs) == MOST:
            raise Refusal("four learners is the most")
        self.show([*self.player.learners, self.settings])
        self.selected = len(self.player.runs) - 1
        return "Added a copy. The keys and the form now change it."

    def do_remove(self) -> None:
        learners = self.player.learners
        if len(learners) == 2:
            raise Refusal("two learners is the fewest")
        del learners[self.selected]
        self.show(learners)
