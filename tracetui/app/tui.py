"""The Textual app: keys and clicks in, paced frames out, and dialogs on top."""

import asyncio
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import chain
from math import inf
from time import monotonic
from typing import Any, ClassVar

from rich.console import RenderableType
from textual import events
from textual._compositor import LayoutUpdate
from textual.app import App, ComposeResult, SystemCommand
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.screen import Screen

from tracetui.app.dialog_theme import textual_theme
from tracetui.app.opening import TABS, Launch
from tracetui.app.picture import Picture
from tracetui.app.sweeps import Sweeps
from tracetui.app.terminal.changed_cells import overlay
from tracetui.app.terminal.driver import SturdyDriver
from tracetui.app.terminal.typeahead import Typeahead
from tracetui.app.workspace import Workspace
from tracetui.drawing.marks import raster
from tracetui.drawing.marks.canvas import Action, Canvas, Look
from tracetui.drawing.marks.glyphs import THEMES, spell
from tracetui.drawing.marks.theme import Theme, colours_of


class MainScreen(Screen[None]):
    app: "TraceApp"

    def compose(self) -> ComposeResult:
        yield self.app.picture

    def on_click(self, event: events.Click) -> None:
        self.app.click(event.screen_x, event.screen_y)

    def on_screen_resume(self) -> None:
        self.app.resume()


class TraceApp(App[None]):
    TITLE = "tracetui"
    CSS_PATH = "tracetui.tcss"
    # Textual's own Ctrl+C does not quit.
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(
        self,
        launch: Launch,
        clock: Callable[[], float] = monotonic,
        sweeps: type[Sweeps] = Sweeps,
        colours: int | None = None,
    ) -> None:
        SturdyDriver.ascii_only = launch.glyphs == "ascii"
        super().__init__(driver_class=SturdyDriver)
        self.animation_level = "none"
        self.look = Look(launch.glyphs, curves=False)
        self._clock = clock
        self._wake = asyncio.Event()
        self.typeahead = Typeahead()
        self._for_a_key = False
        self._next_frame = 0.0
        self.workspace = Workspace(launch, sweeps(self.changed, self.say))
        if colours is None:
            colours = colours_of(self.console.color_system, self.no_color)
        self.picture = Picture(self._draw, Theme(launch.theme, colours))
        self._use_theme(self.picture.palette)

    def get_default_screen(self) -> Screen[None]:
        return MainScreen()

    def on_ready(self) -> None:
        self.run_worker(self._play())
        self.run_worker(self.typeahead.deliver(self, self._press))
        threading.Thread(
            target=self._load_curves, args=[asyncio.get_running_loop()], daemon=True
        ).start()

    def _load_curves(self, loop: asyncio.AbstractEventLoop) -> None:
        raster.load()
        self.look = self.look._replace(curves=True)
        with suppress(RuntimeError):  # the app has already quit
            loop.call_soon_threadsafe(self.changed)

    async def on_unmount(self) -> None:
        await self.workspace.sweeps.close()

    @property
    def terminal(self) -> SturdyDriver | None:
        return self._driver if isinstance(self._driver, SturdyDriver) else None

    def _draw(self, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, self.look)
        self.workspace.draw(canvas)
        return canvas

    async def _play(self) -> None:
        """Sleeps without a timer whenever nothing is due, so that paused costs nothing."""
        while True:
            self._wake.clear()
            if (delay := self.tick()) <= 0:
                await asyncio.sleep(self.terminal.breather() if self.terminal else 0)
                continue
            with suppress(TimeoutError):
                async with asyncio.timeout(None if delay == inf else delay):
                    await self._wake.wait()

    def tick(self) -> float:
        """Learn a little, and paint if the link allows. Returns the seconds to the next tick."""
        if len(self.screen_stack) != 1 or self._exit:
            return inf
        return min(self.workspace.tick(self._clock()), self._paint())

    def _paint(self) -> float:
        if not self.workspace.stale or len(self.screen_stack) != 1 or self._exit:
            return inf
        if (terminal := self.terminal) is not None:
            now = monotonic()
            soonest = 0.0 if self._for_a_key else self._next_frame - now
            if (wait := max(terminal.wait(self._for_a_key), soonest)) > 0:
                return wait
            self._next_frame = now + self.workspace.frame_seconds
        self._for_a_key = False
        self.picture.redraw()
        if terminal is None:
            self.picture.refresh()
        else:
            terminal.glass.show(self.picture.canvas, self.picture.palette)
        return inf

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        """Where Textual would write to the terminal. Its output goes through the glass instead."""
        terminal, canvas, palette = self.terminal, self.picture.canvas, self.picture.palette
        if terminal and renderable is not None and not (self._batch_count or self._exit):
            if not isinstance(screen, MainScreen):
                whole = screen._compositor.render_update(True, self._background_screens)
                assert isinstance(whole, LayoutUpdate)
                canvas = overlay(canvas, map(chain.from_iterable, whole.strips), palette)
            terminal.glass.show(canvas, palette)
        super()._display(screen, None if terminal else renderable)

    def on_resize(self) -> None:
        self._send_everything()

    def _send_everything(self) -> None:
        if self.terminal is not None:
            self.terminal.glass.forget()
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

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            self.typeahead.put_nowait(event)
        else:
            await super().on_event(event)

    async def _press(self, event: events.Key) -> None:
        typed = event.character if event.is_printable and event.key != "space" else None
        # Some terminals report Shift and its like as keys of their own.
        modifier = event.key.split("+")[-1].startswith(("left_", "right_", "caps_", "iso_"))
        if len(self.screen_stack) > 1:
            await super().on_event(event)
        elif typed or not modifier:
            self.perform(self.workspace.action_for(typed or event.key))

    def click(self, x: int, y: int) -> None:
        # Until a key's answer is painted, the picture may be that of another tab.
        on_show = len(self.screen_stack) == 1 and not self._for_a_key
        if on_show and (action := self.picture.canvas.action_at(x, y)):
            self.perform(action)

    def pop_screen(self) -> AwaitComplete:
        # Two clicks in one packet make Textual's palette close twice.
        return super().pop_screen() if len(self.screen_stack) > 1 else AwaitComplete()

    def perform(self, action: Action) -> None:
        if own := getattr(self, f"do_{action[0]}", None):
            own(*action[1:])
            return
        self.workspace.perform(*action)
        self._for_a_key = True
        self._paint()
        self._wake.set()

    def do_help(self) -> None:
        from tracetui.app.dialogs.help import HelpDialog

        def closed(tour: bool | None) -> None:
            if tour:
                self.perform(("tour",))

        self.push_screen(HelpDialog(self.workspace, self.look.glyphs), closed)

    def do_form(self) -> None:
        from tracetui.app.dialogs.form import FormDialog

        self.push_screen(FormDialog(self.workspace, self.look.glyphs))

    def do_export(self) -> None:
        from tracetui.app.dialogs.export import ExportDialog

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
        self._send_everything()

    def _use_theme(self, palette: Theme) -> None:
        theme = textual_theme(palette)
        self.register_theme(theme)
        self.theme = theme.name

    def do_quit(self) -> None:
        if self.terminal is None:
            self.exit()
        else:
            self.terminal.leave(0)

    async def action_quit(self) -> None:
        self.do_quit()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        commands: list[tuple[str, str, Action]] = [
            (key.help, f"key: {key.keys}", next(iter(key.actions.values())))
            for key in self.workspace.keys
            if len(set(key.actions.values())) == 1 and ":" not in key.actions
        ]
        commands += [(f"{tab} tab", f"key: {i + 1}", ("tab", i)) for i, tab in enumerate(TABS)]
        commands += [(f"{name} theme", f"--theme {name}", ("theme", name)) for name in THEMES]
        for title, hint, action in commands:
            title = spell(title[0].upper() + title[1:], self.look.glyphs)
            yield SystemCommand(title, hint, partial(self.perform, action))

    def action_command_palette(self) -> None:
        if len(self.screen_stack) == 1:  # its commands are for the tab, not for a dialog
            super().action_command_palette()


def run_app(launch: Launch, mouse: bool) -> int:
    app = TraceApp(launch)
    app.run(mouse=mouse)
    return app.return_code or 0
