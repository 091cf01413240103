"""What the dialogs share: a box over the tab, a line for hints and problems, and Escape."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Label, Static

from tracetui.drawing.marks.glyphs import spell
lazy from tracetui.app.tui import TraceApp


class Dialog(ModalScreen[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]
    CSS_PATH = Path(__file__).with_name("dialogs.tcss")
    app: TraceApp
    scrolls_by_key = False

    def __init__(self, title: str, keys: str, glyphs: str) -> None:
        super().__init__()
        self._heading, self._keys, self.glyphs = title, keys, glyphs

    def contents(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        box = VerticalScroll(*self.contents(), id="box", can_focus=self.scrolls_by_key)
        box.border_title, box.border_subtitle = self._heading, spell(self._keys, self.glyphs)
        yield box

    def words(self, text: str, name: str | None = None) -> Static:
        return Static(spell(text, self.glyphs), id=name, markup=False)

    def field(self, label: str, name: str, text: str) -> Widget:
        entry = Input(text, name=name, compact=True)
        entry.cursor_blink = False  # a blinking cursor would send bytes for ever
        return Horizontal(Label(label), entry, classes="field")

    @on(events.DescendantFocus)
    def _mark_the_field(self, event: events.DescendantFocus) -> None:
        for label in self.query(Label):
            label.set_class(label.parent is event.widget.parent, "current")

    def hint(self, text: str, problem: bool = False) -> None:
        line = self.query_one("#hint", Static)
        line.update(spell(text, self.glyphs))
        line.set_class(problem, "problem")
        if problem:
            line.scroll_visible(animate=False)

    def action_close(self, result: bool = False) -> None:
        if self.is_active:  # two keys in one packet would close it twice
            self.dismiss(result)
