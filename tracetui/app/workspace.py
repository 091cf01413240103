"""Everything the user sees and can do, apart from the terminal: tabs, messages, play and tour."""

from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from time import perf_counter

from tracetui.app.first_screen import TABS, FirstScreen, Launch, make_first_screen
from tracetui.app.keys import Key, action_for, keys_on
from tracetui.app.pages.page import Page
from tracetui.app.pages.playing import PlayingPage
from tracetui.app.pages.walk import WalkPage
from tracetui.app.player import Player, Transport
from tracetui.app.status import sentence, statuses
from tracetui.app.sweeps import Sweeps
from tracetui.drawing.marks.canvas import Action, Canvas
from tracetui.drawing.tabs.chrome import Hint, draw_footer, draw_header
from tracetui.errors import Refusal
lazy from tracetui.app.pages.compare import ComparePage
lazy from tracetui.app.pages.control import ControlPage
lazy from tracetui.app.pages.returns import ReturnsPage
lazy from tracetui.app.pages.sweep import SweepPage
lazy from tracetui.app.tour.playing import Tour

SLICE_SECONDS = 0.004
"""Of work between looks at the keyboard."""
PATIENCE_SECONDS = 0.015
"""A key's replay that is shorter than this is drawn finished, never half-way."""
INVITATION: Hint = "T", "take the tour", ("tour",)


class Workspace:
    def __init__(self, launch: Launch, sweeps: Sweeps) -> None:
        self.sweeps = sweeps
        self._first_screen = launch.opening
        self.transport = Transport(launch.speed, playing=not launch.paused)
        settings = launch.opening.settings
        self._walk = Player([make_first_screen({}).settings if settings.control else settings])
        self._pages: dict[str, Page] = {}
        self.tab = launch.opening.tab
        self.message = ""
        self.tour: Tour | None = None
        self._last_tour = launch.tour
        self.stale = True
        """The picture has changed since it was last drawn."""
        watching = not (launch.paused or launch.tour or self.tab == "sweep")
        self._invitation = INVITATION if watching else None
        """It stays until the first key."""
        self.open(launch.opening)
        if launch.tour:
            self.do_tour()

    @property
    def page(self) -> Page:
        return self.page_of(self.tab)

    @property
    def keys(self) -> list[Key]:
        """The keys that are of use on this tab, to this learner."""
        page = self.page
        every = keys_on(self.tab, page.mode_keys)
        return [key for key in every if not (key.needs and page.lacks(key.needs))]

    @property
    def edited_worlds(self) -> dict[str, str]:
        return dict(ChainMap(*(page.edited_worlds for page in self._pages.values())))

    def page_of(self, tab: str) -> Page:
        if tab not in self._pages:
            self._pages[tab] = self._make_page(tab)
        return self._pages[tab]

    def _make_page(self, tab: str) -> Page:
        """Each tab's code is loaded when it is first opened, to keep it out of the start."""
        match tab:
            case "sweep":
                return SweepPage(self.sweeps, FirstScreen(tab, self._first_screen.settings))
            case "compare":
                return ComparePage(self._walk, self.transport)
            case "returns":
                return ReturnsPage(self._walk, self.transport)
            case "control":
                return ControlPage(self.transport)
        return WalkPage(self._walk, self.transport, self.sweeps)

    def open(self, first_screen: FirstScreen) -> None:
        page = self.page_of(first_screen.tab)
        page.panels = first_screen.panels
        page.open(first_screen)
        self.do_tab(TABS.index(first_screen.tab))

    def action_for(self, key: str) -> Action:
        if key == "enter" and self.tour and not self.page.mode_keys:
            return "turn", 1
        for binding in keys_on(self.tab, self.page.mode_keys):
            if key in binding.actions and binding.needs:
                why = self.page.lacks(binding.needs)
                if why:
                    return "say", sentence(Refusal(why))
        return action_for(key, self.tab, self.page.mode_keys)

    def perform(self, name: object, *arguments: object) -> None:
        """An action of the workspace or of the current page. A refusal becomes the message."""
        method = getattr(self, f"do_{name}", None) or getattr(self.page, f"do_{name}")
        try:
            self.attempt(lambda: method(*arguments))
        except Refusal as refusal:
            self.do_say(sentence(refusal))

    def attempt(self, action: Callable[[], str | FirstScreen | None]) -> None:
        self.message, self.stale, self._invitation = "", True, None
        outcome = action()
        if isinstance(outcome, FirstScreen):
            self.open(outcome)
            self.transport.set(True)
        elif outcome:
            self.message = outcome
        with self._recovering():
            self.page.work(perf_counter() + PATIENCE_SECONDS)

    @contextmanager
    def _recovering(self) -> Iterator[None]:
        try:
            yield
        except Refusal:
            self.transport.set(False)
            self.page.recover()
            raise

    def tick(self, now: float) -> float:
        """Do a slice of what is due. Returns the seconds until more is, which may be inf."""
        try:
            with self._recovering():
                return self._tick(now)
        except Refusal as refusal:
            self.do_say(sentence(refusal))
            return 0.0

    def _tick(self, now: float) -> float:
        page, transport = self.page, self.transport
        deadline = perf_counter() + SLICE_SECONDS
        stepped = False
        if transport.playing and isinstance(page, PlayingPage) and not page.player.seeking:
            if page.player.done:
                transport.set(False)
                self.do_say(page.ending())
            else:
                stepped = transport.advance(page.player, now, deadline)
        if transport.speed == inf:
            deadline += SLICE_SECONDS / 2
        if page.work(deadline):
            self.stale = True
            frame = page.player.frames[-1] if stepped and page.player else None
            if frame and frame.end and transport.episode_ended(frame, now):
                self.message = ""  # it would hide what the reward did
            return 0.0
        return transport.wait(now) if transport.playing and page.player else inf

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
        return "You have left the tour. Keep playing, or press T to go on with it."

    def _leave_tour(self) -> None:
        self.tour = None
        for page in self._pages.values():
            page.panels = None

    def do_tour(self) -> None:
        """Starts it, or goes on from where it was left."""
        self.tour = self._last_tour = self._last_tour or Tour()
        self.do_turn(0)

    def do_turn(self, slides: int) -> str | None:
        tour = self.tour
        if tour is None:
            raise Refusal("that key turns the tour's pages; T starts the tour")
        if tour.index + slides < 0:
            raise Refusal("this is the first lesson")
        if tour.index + slides == len(tour.slides):
            tour.index = 0
            self._leave_tour()
            return tour.closing
        tour.index += slides
        self.transport.set(tour.slide.play)
        self.open(tour.slide.opening)
        return None

    def draw(self, canvas: Canvas) -> None:
        self.stale = False
        page, tour = self.page, self.tour
        caption = tour.lines(canvas, self.page_of(tour.slide.opening.tab)) if tour else []
        lesson_rows = len(caption) + 2 if tour else 0
        # On the lowest terminals a message takes the keys' row.
        low = canvas.height < 12 or (tour is not None and canvas.height < 30)
        note_rows = 0 if low else 1
        body_rows = canvas.height - lesson_rows - note_rows - 2
        header, body, note, lesson, footer = canvas.rows(1, body_rows, note_rows, lesson_rows)
        status = statuses(page.player, self.transport) if page.player else []
        draw_header(header, [tab.title() for tab in TABS], TABS.index(self.tab), status)
        try:
            page.draw(body)
        except Refusal as refusal:
            self.message = sentence(refusal)
        if tour:
            tour.draw(lesson, caption)
        if self.message:
            self._draw_message(canvas, canvas.height - 1 if low else 1 + body_rows)
        else:
            note.line(1, 0, page.note())
        if not (low and self.message):
            draw_footer(footer, self._hints(), always=3, invitation=self._invitation)

    def _draw_message(self, canvas: Canvas, row: int) -> None:
        """A long message grows upward, over the picture."""
        lines = canvas.wrap(self.message)
        for y, line in enumerate(lines, row + 1 - len(lines)):
            canvas.text(0, y, f" {line}".ljust(canvas.width), "key bold")

    def _hints(self) -> list[Hint]:
        hints = []
        for key in self.keys:
            if key.hint and not (self.tour and {"enter", "T"} & set(key.actions)):  # the tour's own
                first, *_ = key.actions
                word = "pause" if key.hint == "play" and self.transport.playing else key.hint
                clicked = list(key.actions)[-1] if key.shown else first
                hints.append((key.shown or first, word, key.actions[clicked]))
        return hints
