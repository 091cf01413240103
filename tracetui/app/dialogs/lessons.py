"""The tour's menu."""

from collections.abc import Iterable

from rich.text import Text
from textual.widget import Widget
from textual.widgets import OptionList

from tracetui.app.dialogs.dialog import Dialog
from tracetui.app.tour.playing import Tour
from tracetui.app.workspace import Workspace
from tracetui.drawing.marks.glyphs import spell
from tracetui.errors import inert


class LessonsDialog(Dialog):
    def __init__(self, workspace: Workspace, tour: Tour, glyphs: str) -> None:
        super().__init__("Lessons", "↑↓ choose · enter go · esc close", glyphs)
        self._workspace, self._tour = workspace, tour

    def contents(self) -> Iterable[Widget]:
        titles = (inert(self._tour.slides[start].title) for start in self._tour.starts)
        lines = (Text(spell(f"{n:>3}  {title}", self.glyphs)) for n, title in enumerate(titles, 1))
        menu = OptionList(*lines, compact=True)
        menu.highlighted = self._tour.lesson - 1
        yield menu

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._workspace.perform("turn", self._tour.starts[event.option_index] - self._tour.index)
        self.action_close()
