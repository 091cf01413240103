"""Everything the user sees and can do, apart from the terminal: tabs, messages, play and tour."""

from collections.abc import Callable
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING

from tracetui.app.keys import Key, action_for, keys_on
from tracetui.app.opening import TABS, Launch, Opening, make_opening
from tracetui.app.pages.page import Page
from tracetui.app.pages.playing import PlayingPage
from tracetui.app.pages.walk import WalkPage
from tracetui.app.player import Player, Transport
from tracetui.app.sweeps import Sweeps
from tracetui.drawing.marks.canvas import Action, Canvas, Line
from tracetui.drawing.tabs.chrome import Hint, draw_footer, draw_header, progress_bar
from tracetui.errors import Refusal

if TYPE_CHECKING:
    from tracetui.app.tour import Tour

SLICE_SECONDS = 0.004
"""Of work between looks at the keyboard."""
PATIENCE_SECONDS = 0.015
"""A key's replay that is shorter than this is drawn finished, never half-way."""


class Workspace:
    def __init__(self, launch: Launch, sweeps: Sweeps) -> None:
        self.sweeps, self._opening = sweeps, launch.opening
        self.transport = Transport(launch.speed, playing=not launch.paused)
        settings = launch.opening.settings
        self._walk = Player([make_opening({}).settings if settings.control else settings])
        self._pages: dict[str, Page] = {}
        self.tab = launch.opening.tab
        self.message = ""
        self.tour: Tour | None = None
        self.stale = True
        """The picture has changed since it was last drawn."""
        self.open(launch.opening)
        if launch.tour:
            self.do_tour()

    @property
    def page(self) -> Page:
        return self.page_of(self.tab)

    @property
    def keys(self) -> list[Key]:
        return keys_on(self.tab, self.page.mode_keys)

    @property
    def frame_seconds(self) -> float:
        """Every step is drawn while the eye can follow. Past that, frames would only cost bytes."""
        speed = self.transport.speed
        return 1 / (20 if speed < 30 else 16 if speed < inf else 10)

    def page_of(self, tab: str) -> Page:
        if tab not in self._pages:
            self._pages[tab] = self._make_page(tab)
        return self._pages[tab]

    def _make_page(self, tab: str) -> Page:
        """Each tab's code is loaded when it is first opened, to keep it out of the start."""
        match tab:
            case "sweep":
                from tracetui.app.pages.sweep import SweepPage

                return SweepPage(self.sweeps, Opening(tab, self._opening.settings))
            case "compare":
                from tracetui.app.pages.compare import ComparePage

                return ComparePage(self._walk, self.transport)
            case "returns":
                from tracetui.app.pages.returns import ReturnsPage

                return ReturnsPage(self._walk, self.transport)
            case "control":
                from tracetui.app.pages.control import ControlPage

                return ControlPage(self.transport)
        return WalkPage(self._walk, self.transport, self.sweeps)

    def open(self, opening: Opening) -> None:
        page = self.page_of(opening.tab)
        page.panels = opening.panels
        page.open(opening)
        self.do_tab(TABS.index(opening.tab))

    def action_for(self, key: str) -> Action:
        if key == "enter" and self.tour and not self.page.mode_keys:
            return "turn", 1
        return action_for(key, self.tab, self.page.mode_keys)

    def perform(self, name: object, *arguments: object) -> None:
        """An action of the workspace or of the current page. A refusal becomes the message."""
        method = getattr(self, f"do_{name}", None) or getattr(self.page, f"do_{name}")
        try:
            self.attempt(lambda: method(*arguments))
        except Refusal as refusal:
            self.do_say(sentence(refusal))

    def attempt(self, action: Callable[[], str | Opening | None]) -> None:
        self.message, self.stale = "", True
        outcome = action()
        if isinstance(outcome, Opening):
            self.open(outcome)
            self.transport.set(True)
        elif outcome:
            self.message = outcome
        self.page.work(perf_counter() + PATIENCE_SECONDS)

    def tick(self, now: float) -> float:
        """Do a slice of what is due. Returns the seconds until more is, which may be inf."""
        page, transport = self.page, self.transport
        deadline = perf_counter() + SLICE_SECONDS
        playing = transport.playing and isinstance(page, PlayingPage)
        stepped = False
        if playing and isinstance(page, PlayingPage) and not page.player.seeking:
            if page.player.done:
                transport.set(False)
                self.do_say(page.ending())
            elif transport.speed == inf:
                page.player.sprint(deadline)
            elif steps := transport.take(now):
                page.player.move(steps, within_episode=transport.lingers)
                stepped = True
        if page.work(deadline + SLICE_SECONDS / 2 * (transport.speed == inf)):
            self.stale = True
            if stepped and transport.lingers and page.player and page.player.frames[-1].end:
                transport.linger(now)
                self.message = ""
            return 0.0
        return transport.wait(now) if playing and transport.playing else inf

    def do_say(self, message: str) -> None:
        self.message, self.stale = message, True

    def do_tab(self, index: int) -> None:
        self.page.leave()
        self.tab = TABS[index]
        self.page.enter()
        self.transport.set(self.transport.playing)

    def do_back_out(self) -> str | None:
        if self.tour is None or self.page.mode_keys:
            return self.page.do_back_out()
        self._leave_tour()
        return "You have left the tour. Keep playing, or press T to take it again."

    def _leave_tour(self) -> None:
        self.tour = None
        for page in self._pages.values():
            page.panels = None

    def do_tour(self) -> None:
        from tracetui.app.tour import Tour

        self.tour = Tour()
        self.do_turn(0)

    def do_turn(self, direction: int) -> str | None:
        if self.tour is None:
            raise Refusal("that key turns the tour's pages; T starts the tour")
        if self.tour.index + direction < 0:
            raise Refusal("this is the first lesson")
        if self.tour.index + direction == len(self.tour.slides):
            self._leave_tour()
            return "That was the tour. Everything is still yours to play with; ? lists the keys."
        self.tour.index += direction
        self.transport.set(False)
        self.open(self.tour.opening())
        return None

    def draw(self, canvas: Canvas) -> None:
        self.stale = False
        page, tour = self.page, self.tour
        lesson_rows = tour.rows(canvas) if tour else 0
        # On the lowest terminals a message takes the keys' row.
        low = canvas.height < 12 or (tour is not None and canvas.height < 30)
        body_rows = canvas.height - lesson_rows - 3 + low
        header, body, note, lesson, footer = canvas.rows(1, body_rows, not low, lesson_rows)
        draw_header(header, [tab.title() for tab in TABS], TABS.index(self.tab), self._statuses())
        page.draw(body)
        if tour:
            tour.draw(lesson, self.page_of(tour.slide.get("tab", "walk")))
        if self.message:
            self._draw_message(canvas, canvas.height - 1 if low else 1 + body_rows)
        else:
            note.line(1, 0, page.note())
        if not (low and self.message):
            draw_footer(footer, self._hints(), always=2)

    def _draw_message(self, canvas: Canvas, row: int) -> None:
        """A long message grows upward, over the picture."""
        lines = canvas.wrap(self.message)
        for y, line in enumerate(lines, row + 1 - len(lines)):
            canvas.text(0, y, f" {line}".ljust(canvas.width), "key bold")

    def _statuses(self) -> list[Line]:
        if (player := self.page.player) is None:
            return []
        frame, speed = player.frames[-1], self.transport.speed
        if player.replaying:
            return [[("replaying ", "dim"), *progress_bar(player.progress)], [("replaying", "dim")]]
        pace = "flat out" if speed == inf else f"{speed:,g} steps/s"
        state = ("playing", "text") if self.transport.playing else ("paused", "moved bold")
        where = f"   episode {frame.episode:,}   step {frame.step:,}"
        brief = f"  ep {frame.episode} step {frame.step}"
        short_pace = "max" if speed == inf else f"{speed:g}/s"
        return [
            [state, (f" {pace}", "dim"), (where, "text")],
            [state, (f" {short_pace}", "dim"), (brief, "text")],
            [state, (f" {short_pace}", "dim"), (f" ep {frame.episode} #{frame.step}", "text")],
            [state, (f" #{frame.step}", "text")],
            [state],
        ]

    def _hints(self) -> list[Hint]:
        hints = []
        for key in self.keys:
            if key.hint and not (self.tour and "enter" in key.actions):  # the tour has that key
                first, *_ = key.actions
                word = "pause" if key.hint == "play" and self.transport.playing else key.hint
                clicked = list(key.actions)[-1] if key.shown else first
                hints.append((key.shown or first, word, key.actions[clicked]))
        return hints


def sentence(refusal: Refusal) -> str:
    text = str(refusal)
    return (text[0].upper() if text[0].isascii() else text[0]) + text[1:].removesuffix(".") + "."
