"""The Returns tab: the Walk tab's run, looking ahead from its current step."""

from collections.abc import Iterator
from time import perf_counter
from typing import cast

from tracetui.app.pages.playing import PlayingPage
from tracetui.app.player import Player, Transport
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.tabs.returns import draw_agreement, draw_forward, draw_timeline
from tracetui.drawing.tabs.walk import draw_settings, error_status
from tracetui.export.records import Records, return_records
from tracetui.runs.forward_view import PAIRINGS, Agreement, compare_views, look_ahead, own_pairing
from tracetui.runs.prediction import WalkFrame

DONE = object()


class ReturnsPage(PlayingPage):
    tab = "returns"

    def __init__(self, player: Player, transport: Transport) -> None:
        super().__init__(player, transport)
        self.found: dict[str, Agreement] = {}
        self._about: object = None
        self._work: Iterator[None] | None = None
        self._own = self._pairing = ""

    @property
    def frame(self) -> WalkFrame:
        return cast(WalkFrame, self.player.frames[0])

    def _follow_frame(self) -> None:
        frame = self.frame
        if (about := (frame.settings, frame.episode)) != self._about:
            self._about, self.found = about, {}
            self._work = compare_views(frame, self.found)
        if (own := own_pairing(frame)) != self._own:
            self._own = self._pairing = own

    def work(self, deadline: float) -> bool:
        moved = super().work(deadline)
        self._follow_frame()
        if self.player.seeking or self._work is None:
            return moved
        while self._work is not None and perf_counter() < deadline:
            if next(self._work, DONE) is DONE:
                self._work = None
        return True

    def note(self) -> Line:
        if self.settings.lam is None:
            return [("n-step TD has no λ, and so no backward view. m changes the method.", "dim")]
        return [("← and → pick the moment. Values are those at the episode's start.", "dim")]

    def draw(self, canvas: Canvas) -> None:
        self._follow_frame()
        frame, view = self.frame, look_ahead(self.frame)
        timeline_rows = min(canvas.height // 5, 7) * (canvas.height >= 18)
        top, timeline, body = canvas.rows(canvas.height > 4, timeline_rows)
        draw_settings(top, frame, error_status(frame))
        draw_timeline(timeline, view, frame.settings.process.states, frame.step - frame.age)
        forward, agreement = body.split(body.width // 2 - 1 if body.width >= 76 else body.width)
        draw_forward(forward, view)
        missing = "…" if self._work else "no λ" if frame.settings.lam is None else "too long"
        if agreement.width:
            draw_agreement(agreement, self.found, self._pairing, missing)

    def records(self, vectors: bool) -> Records:
        return return_records(self.frame)

    def do_select(self, index: int) -> None:
        self._pairing = list(PAIRINGS)[index]

    def do_next(self, direction: int) -> None:
        self._follow_frame()
        self.do_select((list(PAIRINGS).index(self._pairing) + direction) % len(PAIRINGS))
