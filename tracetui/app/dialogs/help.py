"""The keys of the current tab."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import ClassVar

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Static

from tracetui.app.dialogs.dialog import Dialog
from tracetui.app.keys import Key, grouped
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
    scrolls_by_key = True

    def __init__(self, workspace: Workspace, glyphs: str) -> None:
        tab = workspace.tab
        self._tabs_keys = workspace.keys
        super().__init__(f"Help: {tab.title()}", "T guided tour · ↑↓ scroll · esc close", glyphs)
        self._tab = tab

    def contents(self) -> Iterable[Widget]:
        yield self.words(f"{ABOUT[self._tab]}\n")
        groups = list(grouped(self._tabs_keys).items())
        # The first column takes about half of the rows, in whole groups.
        sizes = [0, *accumulate(len(keys) + 2 for _, keys in groups)]
        half = min(range(1, len(sizes)), key=lambda at: abs(2 * sizes[at] - sizes[-1]))
        columns = [groups[:half], groups[half:]] if self.app.size.width >= 78 else [groups]
        page = Table.grid(padding=(0, 2), expand=True)
        for _ in columns:
            page.add_column(ratio=1)
        page.add_row(*(Group(*self._column(column)) for column in columns))
        yield Static(page)

    def _column(self, groups: list[tuple[str, list[Key]]]) -> Iterator[Text | Table]:
        accent = self.app.picture.palette.style("moved bold")
        widest = max(
            (len(spell(key.keys, self.glyphs)) for _, keys in groups for key in keys), default=0
        )
        for at, (title, keys) in enumerate(groups):
            yield Text(f"\n{title}" if at > 0 else title, accent)
            table = Table.grid(padding=(0, 1))
            table.add_column(style="bold", no_wrap=True)
            for key in keys:
                keys_text, does = (spell(text, self.glyphs) for text in (key.keys, key.help))
                table.add_row(Text(keys_text.ljust(widest)), Text(does))
            yield table
