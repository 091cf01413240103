"""The Returns tab: the Walk tab's run, looking ahead from its current step."""

from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple, cast

from tracetui.app.first_screen import FirstScreen
from tracetui.app.pages.playing import PlayingPage
from tracetui.app.player import Player, Transport
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.tabs.agreement import draw_agreement
from tracetui.drawing.tabs.returns import draw_forward
from tracetui.drawing.tabs.timeline import draw_timeline
from tracetui.drawing.tabs.walk import draw_settings, error_status
from tracetui.drawing.wording import state_names
from tracetui.export.records import Records, return_records
from tracetui.runs.forward_view import PAIRINGS, Agreement, compare_views, look_ahead, own_pairing
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.telling_moment import has_blend, step_near, telling_step
from tracetui.settings.settings import Settings
from tracetui.tasks.chain import Chain
lazy from tracetui.export.figures.returns import returns_sheet
lazy from tracetui.export.figures.sheet import Sheet

DONE = sentinel("DONE")
FORWARD_NEEDS = 11
AGREEMENT_NEEDS = 6


class Detour(NamedTuple):
    """Where the Walk tab was when this one was entered, and where this one went."""

    step: int
    to: int
    playing: bool


class ReturnsPage(PlayingPage):
    tab = "returns"

    def __init__(self, player: Player, transport: Transport) -> None:
        super().__init__(player, transport)
        self.found: dict[str, Agreement] = {}
        self._about: object = None
        self._work: Iterator[None] | None = None
        self._chosen: dict[object, str | None] = {}
        self._asked_for = False
        self._came_from: Detour | None = None
        self._search: Iterator[None] | None = None

    @property
    def frame(self) -> WalkFrame:
        return cast(WalkFrame, self.player.frames[0])

    @property
    def pairing(self) -> str:
        """The two views to compare. The user's choice holds until the method or trace changes."""
        settings = self.frame.settings
        return self._chosen.get((settings.method, settings.trace)) or own_pairing(self.frame)

    @property
    def _has_two_views(self) -> bool:
        return self.settings.applies("lam") and self.settings.applies("alpha")

    def lacks(self, need: str) -> str | None:
        if need != "pair":
            return super().lacks(need)
        if self._has_two_views:
            return None
        missing = "λ" if self.settings.lam is None else "α"
        return f"{self.settings.algorithm.title} has no {missing}, and so no backward view"

    def _choose(self, pairing: str | None, settings: Settings) -> None:
        self._chosen = {(settings.method, settings.trace): pairing}

    def open(self, first_screen: FirstScreen) -> None:
        if first_screen.step is None:
            first_screen = replace(first_screen, step=telling_step(first_screen.settings))
            self._hold_still()
        super().open(first_screen)
        self._came_from = self._search = None
        self._asked_for = True
        self._choose(first_screen.pair, first_screen.settings)

    def opening(self) -> FirstScreen:
        own = self.pairing == own_pairing(self.frame)
        return replace(super().opening(), pair=None if own else self.pairing)

    def enter(self) -> None:
        """The Walk tab is often at a step with nothing to blend, and then this finds a better."""
        asked_for, self._asked_for = self._asked_for, False
        if not asked_for:
            self._search = self._find_blend(self.transport.playing)
            self._hold_still()

    def _find_blend(self, playing: bool) -> Iterator[None]:
        """It goes on each time that the run has arrived. Where no step has a blend, it stays."""
        start = self.frame
        self._came_from = Detour(start.step, start.step, playing)
        for find in (step_near, lambda frame: telling_step(frame.settings), None):
            if has_blend(look_ahead(self.frame)):
                return
            self._came_from = Detour(start.step, find(start) if find else start.step, playing)
            self.player.go(self._came_from.to)
            yield
            if self._detour is None:  # the user has moved on
                return

    def leave(self) -> None:
        """A detour that the user did not follow up is undone."""
        detour = self._detour
        self._came_from = self._search = None
        if detour is not None:
            self.player.go(detour.step)
            self.transport.set(self.transport.playing if self.transport.steady else detour.playing)

    def _hold_still(self) -> None:
        """A moment takes reading, so only a speed that the user chose plays on."""
        self.transport.set(self.transport.playing and self.transport.steady)

    @property
    def _detour(self) -> Detour | None:
        still_there = self._came_from and self._came_from.to == self.player.steps[0]
        return self._came_from if still_there else None

    def _follow_frame(self) -> None:
        frame = self.frame
        about = frame.settings, frame.episode
        if about != self._about:
            self._about, self.found = about, {}
            self._work = compare_views(frame, self.found) if self._has_two_views else None

    def work(self, deadline: float) -> bool:
        moved = super().work(deadline)
        while self._search is not None and not self.player.seeking:
            if next(self._search, DONE) is DONE:
                self._search = None
            moved = super().work(deadline) or moved
        self._follow_frame()
        if self.player.seeking or self._work is None:
            return moved
        while self._work is not None and perf_counter() < deadline:
            if next(self._work, DONE) is DONE:
                self._work = None
        return True

    def note(self) -> Line:
        detour = self._detour
        if detour and detour.step != detour.to:
            said = f"Step {detour.step:,} has no blend to show, so this is step {detour.to:,}."
            more = "← and → pick another." if self._has_two_views else "No backward view."
            return [(f"{said} {more}", "dim")]
        if why := self.lacks("pair"):
            return [(f"{why}. m changes the method.", "dim")]
        return [("← and → pick the moment. Values are those at the episode's start.", "dim")]

    def draw(self, canvas: Canvas) -> None:
        self._follow_frame()
        frame, view = self.frame, look_ahead(self.frame)
        names = state_names(frame.settings)
        top, body = canvas.rows(1 if canvas.height > 4 else 0)
        draw_settings(top, frame, error_status(frame))
        timeline, forward, agreement = body.rows(*self._heights(body.height))
        draw_timeline(timeline, frame, view)
        if forward.height:
            draw_forward(forward, view, names)
        if agreement.height:
            missing = "…" if self._work else "too long"
            draw_agreement(agreement, self.found, self.pairing, missing, names)

    def _heights(self, rows: int) -> tuple[int, int]:
        """The rows for the episode and for the returns. The two views get what is left."""
        forward = self.shows("returns")
        agreement = self.shows("agreement") and self._has_two_views
        agreement = agreement and (not forward or rows >= FORWARD_NEEDS + AGREEMENT_NEEDS)
        spare = rows - (FORWARD_NEEDS if forward else 0) - (AGREEMENT_NEEDS if agreement else 0)
        if not self.shows("episode"):
            timeline = 0
        elif not (forward or agreement):
            timeline = rows
        elif spare < 2:
            timeline = 0
        elif isinstance(self.settings.process, Chain):
            timeline = min(spare, max(rows // 7, 3))
        else:
            timeline = min(spare, 4 if rows > 30 else 2)
        rest = rows - timeline
        if agreement:
            rest -= max(rest * 3 // 8, AGREEMENT_NEEDS)
        return timeline, rest if forward else 0

    def records(self, vectors: bool) -> Records:
        return return_records(self.frame)

    def worked_table(self) -> Records:
        return self.records(vectors=False)

    def figure(self) -> Sheet:
        return returns_sheet(self.frame)

    def do_select(self, index: int) -> None:
        self._choose(list(PAIRINGS)[index], self.settings)

    def do_next(self, direction: int) -> None:
        self.do_select((list(PAIRINGS).index(self.pairing) + direction) % len(PAIRINGS))
