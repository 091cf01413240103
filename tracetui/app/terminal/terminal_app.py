"""A Textual app that sends only the cells that change, and takes keys strictly in order."""

import os
from contextlib import suppress
from itertools import chain
from typing import Any, ClassVar

from rich.console import RenderableType
from textual import events
from textual._compositor import LayoutUpdate
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.screen import Screen

from tracetui.app.picture import Picture
from tracetui.app.terminal.changed_cells import ChangedCells, overlay
from tracetui.app.terminal.driver import TerminalDriver
from tracetui.app.terminal.typeahead import Typeahead


class TerminalApp(App[None]):
    # These work in a dialog too. Textual's own Ctrl+C does not quit.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", priority=True),
        Binding("ctrl+l", "redraw", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]
    picture: Picture

    def __init__(self, ascii_only: bool, bandwidth: float) -> None:
        TerminalDriver.ascii_only, TerminalDriver.bandwidth = ascii_only, bandwidth
        _drop_misleading_variables()
        super().__init__(driver_class=TerminalDriver)
        self.animation_level = "none"
        self.typeahead = Typeahead()
        self._cells = ChangedCells()

    @property
    def terminal(self) -> TerminalDriver | None:
        """None in a test without one."""
        return self._driver if isinstance(self._driver, TerminalDriver) else None

    @property
    def leaving(self) -> bool:
        return self._exit or bool(self.terminal and self.terminal.leaving)

    @property
    def in_dialog(self) -> bool:
        return len(self.screen_stack) != 1

    def show_picture(self, animation: bool) -> None:
        if self.terminal is None:
            self.picture.refresh()
        elif changes := self._cells.to_show(self.picture.canvas, self.picture.palette):
            self.terminal.write(changes, animation)

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        """Where Textual would write to the terminal."""
        terminal, canvas, palette = self.terminal, self.picture.canvas, self.picture.palette
        if terminal and renderable is not None and not (self._batch_count or self.leaving):
            if screen is not self.screen_stack[0]:
                whole = screen._compositor.render_update(True, self._background_screens)
                assert isinstance(whole, LayoutUpdate)
                canvas = overlay(canvas, map(chain.from_iterable, whole.strips), palette)
            if changes := self._cells.to_show(canvas, palette):
                terminal.write(changes)
        super()._display(screen, None if terminal else renderable)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            self.typeahead.put_nowait(event)
        else:
            await super().on_event(event)

    async def press_in_dialog(self, event: events.Key) -> None:
        await super().on_event(event)

    def pop_screen(self) -> AwaitComplete:
        # Two clicks in one packet make Textual's palette close twice.
        return super().pop_screen() if len(self.screen_stack) > 1 else AwaitComplete()

    def action_redraw(self) -> None:
        self._cells.forget()
        if self.screen_stack:
            self.screen.refresh()

    def action_suspend_process(self) -> None:
        if self.terminal is not None and not self.leaving:
            self.terminal.suspend()
            self.action_redraw()

    async def action_quit(self) -> None:
        self.leave()

    def leave(self) -> None:
        if self.terminal is None:
            self.exit()
        else:
            self.terminal.leave(0)


def _drop_misleading_variables() -> None:
    """Textual takes an empty NO_COLOR as set, and a stale LINES or COLUMNS over the real size."""
    if not os.environ.get("NO_COLOR"):
        os.environ.pop("NO_COLOR", None)
    with suppress(OSError):
        if all(os.get_terminal_size(0)):
            for name in ("LINES", "COLUMNS"):
                os.environ.pop(name, None)
