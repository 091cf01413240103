"""The Textual app: keys and clicks in, paced frames out, and dialogs on top."""

import asyncio
import gc
import shlex
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from math import inf
from time import monotonic
from typing import Any

from textual import events
from textual.app import ComposeResult, SystemCommand
from textual.screen import Screen

from tracetui.app.dialog_theme import textual_theme
from tracetui.app.first_screen import TABS, Launch
from tracetui.app.picture import Picture
from tracetui.app.sweeps import Sweeps
from tracetui.app.terminal.driver import in_background
from tracetui.app.terminal.terminal_app import TerminalApp
from tracetui.app.workspace import Workspace
from tracetui.drawing.marks import raster
from tracetui.drawing.marks.canvas import Action, Canvas, Look
from tracetui.drawing.marks.glyphs import THEMES, spell
from tracetui.drawing.marks.theme import Theme, terminal_colours
lazy from tracetui.app.dialogs.export import ExportDialog
lazy from tracetui.app.dialogs.form import FormDialog
lazy from tracetui.app.dialogs.help import HelpDialog
lazy from tracetui.app.dialogs.lessons import LessonsDialog


class MainScreen(Screen[None]):
    app: TraceApp

    def compose(self) -> ComposeResult:
        yield self.app.picture

    def on_click(self, event: events.Click) -> None:
        self.app.click(event.screen_x, event.screen_y)

    def on_screen_resume(self) -> None:
        self.app.resume()


class TraceApp(TerminalApp):
    TITLE = "tracetui"
    CSS_PATH = "tracetui.tcss"

    def __init__(
        self,
        launch: Launch,
        clock: Callable[[], float] = monotonic,
        sweeps: type[Sweeps] = Sweeps,
        colours: int | None = None,
    ) -> None:
        super().__init__(launch.glyphs == "ascii", launch.bandwidth)
        self.look = Look(launch.glyphs, curves=False)
        self._clock = clock
        self._wake = asyncio.Event()
        self._for_a_key = False
        self._next_frame = 0.0
        self.workspace = Workspace(launch, sweeps(self.changed, self.say, launch.jobs))
        if colours is None:
            colours = terminal_colours(self.console.color_system)
        self.picture = Picture(self._draw, Theme(launch.theme, colours))
        self._use_theme(self.picture.palette)

    def get_default_screen(self) -> Screen[None]:
        return MainScreen()

    def on_ready(self) -> None:
        if not gc.isenabled():
            gc.freeze()  # what the start has made stays for good, and need never be searched
            gc.enable()
        self.run_worker(self._play())
        self.run_worker(self.typeahead.deliver(self, self._press))
        in_background(partial(self._load_curves, asyncio.get_running_loop()))

    def _load_curves(self, loop: asyncio.AbstractEventLoop) -> None:
        raster.load()
        self.look = self.look._replace(curves=True)
        with suppress(RuntimeError):  # the app has already quit
            loop.call_soon_threadsafe(self.changed)

    async def on_unmount(self) -> None:
        await self.workspace.sweeps.close()

    def _draw(self, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, self.look)
        self.workspace.draw(canvas)
        return canvas

    async def _play(self) -> None:
        """Sleeps without a timer whenever nothing is due, so that paused costs nothing."""
        while True:
            self._wake.clear()
            delay = self.tick()
            if delay <= 0:
                await asyncio.sleep(self.terminal.seconds_for_input() if self.terminal else 0)
                continue
            with suppress(TimeoutError):
                async with asyncio.timeout(None if delay == inf else delay):
                    await self._wake.wait()

    def tick(self) -> float:
        """Learn a little, and paint if the link allows. Returns the seconds to the next tick."""
        if self.in_dialog or self.leaving:
            return inf
        return min(self.workspace.tick(self._clock()), self._paint())

    def _paint(self) -> float:
        if not self.workspace.stale or self.in_dialog or self.leaving:
            return inf
        if self.terminal is not None:
            now = monotonic()
            soonest = 0.0 if self._for_a_key else self._next_frame - now
            wait = max(self.terminal.wait(self._for_a_key), soonest)
            if wait > 0:
                return wait
            self._next_frame = now + self.workspace.transport.frame_seconds
        animation = not self._for_a_key
        self._for_a_key = False
        self.picture.redraw()
        self.show_picture(animation)
        return inf

    def on_resize(self) -> None:
        self.action_redraw()
        self.changed()

    def changed(self) -> None:
        self.workspace.stale = True
        self._wake.set()

    def say(self, message: str) -> None:
        self.perform(("say", message))

    def resume(self) -> None:
        """A dialog has closed. The clock did not run while it was open."""
        self.workspace.transport.set(self.workspace.transport.playing)
        self._for_a_key = True
        self.changed()

    async def _press(self, event: events.Key) -> None:
        typed = event.character if event.is_printable and event.key != "space" else None
        # Some terminals report Shift and its like as keys of their own.
        modifier = event.key.split("+")[-1].startswith(("left_", "right_", "caps_", "iso_"))
        if self.in_dialog:
            await self.press_in_dialog(event)
        elif typed or not modifier:
            self.perform(self.workspace.action_for(typed or event.key))

    def click(self, x: int, y: int) -> None:
        # Until a key's answer is painted, the picture may be that of another tab.
        if self.in_dialog or self._for_a_key:
            return
        if action := self.picture.canvas.action_at(x, y):
            self.perform(action)

    def perform(self, action: Action) -> None:
        if own := getattr(self, f"do_{action[0]}", None):
            own(*action[1:])
        else:
            self._perform_in_workspace(action)

    def _perform_in_workspace(self, action: Action) -> None:
        self.workspace.perform(*action)
        self._for_a_key = True
        self._paint()
        self._wake.set()

    def do_help(self) -> None:
        def closed(tour: bool | None) -> None:
            if tour:
                self.perform(("tour",))

        self.push_screen(HelpDialog(self.workspace, self.look.glyphs), closed)

    def do_tour(self) -> None:
        tour = self.workspace.tour
        if tour is None:
            self._perform_in_workspace(("tour",))
        else:
            self.push_screen(LessonsDialog(self.workspace, tour, self.look.glyphs))

    def do_form(self) -> None:
        self.push_screen(FormDialog(self.workspace, self.look.glyphs))

    def do_export(self) -> None:
        self.workspace.transport.set(False)
        self.workspace.message = ""
        self.push_screen(
            ExportDialog(self.workspace, self._draw(*self.size), self.picture.palette.name)
        )

    def do_palette(self) -> None:
        self.action_command_palette()

    def do_theme(self, name: str) -> None:
        self.picture.palette = self.picture.palette._replace(name=name)
        self._use_theme(self.picture.palette)
        self.on_resize()

    def _use_theme(self, palette: Theme) -> None:
        theme = textual_theme(palette)
        self.register_theme(theme)
        self.theme = theme.name

    def do_redraw(self) -> None:
        self.action_redraw()

    def do_suspend(self) -> None:
        self.action_suspend_process()

    def do_quit(self) -> None:
        self.leave()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        commands: list[tuple[str, str, Action]] = [
            (key.help, f"key: {key.keys}", key.first_action)
            for key in self.workspace.keys
            if len(set(key.actions.values())) == 1 and ":" not in key.actions
        ]
        commands += [(f"{tab} tab", f"key: {i + 1}", ("tab", i)) for i, tab in enumerate(TABS)]
        commands += [(f"{name} theme", f"--theme {name}", ("theme", name)) for name in THEMES]
        for title, hint, action in commands:
            title = spell(title[0].upper() + title[1:], self.look.glyphs)
            yield SystemCommand(title, hint, partial(self.perform, action))

    def action_command_palette(self) -> None:
        if not self.in_dialog:  # its commands are for the tab, not for a dialog
            super().action_command_palette()


def run_app(launch: Launch, mouse: bool) -> int:
    app = TraceApp(launch)
    app.run(mouse=mouse)
    for name, meaning in app.workspace.edited_worlds.items():
        with suppress(OSError):  # the terminal may be gone
            print(f"To get back {meaning}: tracetui --task {shlex.quote(name)}", file=sys.stderr)
    return app.return_code or 0
