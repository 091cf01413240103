"""Exact values for every option, typed as on the command line."""

from collections.abc import Iterable
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input

from tracetui.app.dialogs.dialog import Dialog
from tracetui.app.status import sentence
from tracetui.app.workspace import Workspace
from tracetui.errors import Refusal
from tracetui.settings.options import OPTIONS


class FormDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
    ]

    def __init__(self, workspace: Workspace, glyphs: str) -> None:
        title = f"Options: {workspace.tab.title()}"
        super().__init__(title, "↑↓ move · enter apply · esc cancel", glyphs)
        self._workspace, self._before = workspace, workspace.page.form()

    def contents(self) -> Iterable[Widget]:
        for name, text in self._before.items():
            yield self.field(OPTIONS[name].flag[2:], name, text)
        yield self.words("", "hint")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if option := OPTIONS.get(event.widget.name or ""):
            lists = option.axis and self._workspace.tab == "sweep"
            examples = " A list: 0,0.5 or 0:1:0.1." if option.numeric else " A list, with commas."
            self.hint(f"{option.flag[2:]}: {option.help}.{examples * lists} Empty for the default.")

    def on_input_submitted(self) -> None:
        typed = {str(entry.name): entry.value.strip() for entry in self.query(Input)}
        edited = {name: text for name, text in typed.items() if text != self._before[name]}
        try:
            if edited and self.is_active:
                self._workspace.attempt(lambda: self._workspace.page.submit(edited))
        except Refusal as refusal:
            self.hint(sentence(refusal), problem=True)
        else:
            self.action_close()
