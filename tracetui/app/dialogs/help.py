"""The keys of the current tab."""

from collections.abc import Iterable
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Static

from tracetui.app.dialogs.dialog import Dialog
from tracetui.app.workspace import Workspace
from tracetui.drawing.marks.glyphs import spell

ABOUT = {
    "walk": "One learner on a random walk. Changing a setting replays the same walk to this step.",
    "sweep": "Many learners on the same walks, averaged over runs. ± is the standard error.",
    "compare": "Learners on the same walk, stepping together.",
    "returns": "What lies ahead of the Walk tab's step, and whether traces add up to the same.",
    "control": "A learner that chooses its own path, so changing a setting restarts it.",
}


class HelpDialog(Dialog):
    """Closes with True if the user asks for the tour."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark,q", "close"),
        Binding("T", "close(True)"),
    ]

    def __init__(self, workspace: Workspace, glyphs: str) -> None:
        tab, self._tabs_keys = workspace.tab, workspace.keys
        super().__init__(f"Help: {tab.title()}", "T guided tour · ↑↓ scroll · esc close", glyphs)
        self._tab = tab

    def contents(self) -> Iterable[Widget]:
        yield self.words(f"{ABOUT[self._tab]} New to traces? Press T for the tour.\n")
        keys = [
            (Text(spell(key.keys, self.glyphs), "bold"), Text(spell(key.help, self.glyphs)))
            for key in self._tabs_keys
        ]
        abreast = 2 if self.app.size.width >= 78 else 1
        rows = -(-len(keys) // abreast)
        table = Table.grid(padding=(0, 1))
        for row in range(rows):
            table.add_row(*(cell for key in keys[row::rows] for cell in key))
        yield Static(table)
