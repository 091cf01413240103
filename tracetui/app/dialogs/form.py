"""The options that apply. Choices are picked from a list, and anything can be typed."""

from collections.abc import Iterable
from typing import ClassVar

from rich.table import Column, Table
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList

from tracetui.app.dialogs.dialog import Dialog
from tracetui.app.dialogs.draft import FormDraft
from tracetui.app.status import sentence
from tracetui.app.workspace import Workspace
from tracetui.drawing.marks.glyphs import spell
from tracetui.drawing.wording import SYMBOLS, alpha_name
from tracetui.errors import Refusal
from tracetui.settings.options import OPTIONS
from tracetui.tasks.car import STARTS, Car
from tracetui.tasks.grids import INLINE

SECOND_COLUMN = "gamma"
"""The first of its fields."""
NARROW = 60
COLUMNS = "#fields Vertical"
ROWS_AROUND = 4
"""Of the fields and the list: the border, a gap and the hint."""
TYPING = {"task": "Or type a file's name, or gym:ID.", "trace": "Or type FILE.py:function."}


def _brief(choice: str) -> str:
    """An edited world's name is its whole map."""
    return f"{INLINE}..." if choice.startswith(INLINE) else choice


class FormDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
        Binding("left", "choose(-1)", priority=True),
        Binding("right", "choose(1)", priority=True),
    ]

    def __init__(self, workspace: Workspace, glyphs: str) -> None:
        title = f"Options: {workspace.tab.title()}"
        super().__init__(title, "↑↓ field · ←→ choose · enter apply · esc cancel", glyphs)
        self._workspace, self._draft = workspace, FormDraft(workspace.page)
        self._entry: Input | None = None
        self._choices: list[str] = []

    def contents(self) -> Iterable[Widget]:
        fields = []
        for name, text in self._draft.texts.items():
            fields.append(self.field(self._label(name), name, text))
            fields[-1].display = self._draft.applies(name)
        half = list(self._draft.texts).index(SECOND_COLUMN)
        columns = [fields] if self.app.size.width < NARROW else [fields[:half], fields[half:]]
        yield Horizontal(*(Vertical(*column) for column in columns), id="fields")
        yield self.words("", "hint")
        menu = OptionList(compact=True)
        menu.can_focus = False
        yield menu

    def _label(self, name: str) -> str:
        symbol = SYMBOLS.get(name, "")
        if name == "alpha" and alpha_name(self._draft.settings) != symbol:
            return spell(alpha_name(self._draft.settings), self.glyphs)
        if self.glyphs == "ascii" or symbol == name:
            symbol = ""
        return f"{OPTIONS[name].flag[2:]} {symbol}"

    def _starts(self) -> dict[str, str]:
        """The car's starts, with their meanings. The first is the default."""
        meanings = "at rest near the bottom, as in the book", "at any position and velocity"
        car = isinstance(self._draft.settings.task, Car)
        return dict(zip(STARTS, meanings, strict=True)) if car else {}

    def _follow_edits(self) -> None:
        entries = {str(entry.name): entry for entry in self.query(Input)}
        self._draft.take({name: entry.value.strip() for name, entry in entries.items()})
        for name, entry in entries.items():
            if entry.value != self._draft.texts[name]:
                entry.value = self._draft.texts[name]
                entry.select_all()
            field = entry.query_ancestor(".field")
            field.display = self._draft.applies(name)
            if name == "alpha":
                field.query_one(Label).update(self._label(name))
        entries["start"].placeholder = next(iter(self._starts()), "")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        entry = event.widget
        if isinstance(entry, Input):
            self._entry = entry
            self._follow_edits()
            self._explain(entry)

    def _explain(self, entry: Input) -> None:
        name = str(entry.name)
        option = OPTIONS[name]
        choices = self._starts() if name == "start" else self._draft.settings.choices(name)
        if name == "task":
            choices |= self._workspace.edited_worlds
        if option.axis and self._workspace.tab == "sweep":
            typing = "A list: 0,0.5 or 0:1:0.1." if option.numeric else "Or type a list: A,B."
        else:
            typing = TYPING.get(name, "" if choices else "Empty for the default.")
        about = f"Choose the {name} with ← and →." if choices else f"{option.help}."
        if name == "alpha" and isinstance(self._draft.settings.task, Car):
            about = "step size times the tilings, as on the book's axis."
        self.hint(f"{about[0].upper()}{about[1:]} {typing}")
        self._choices = list(choices)
        menu = self.query_one(OptionList)
        widest = max(map(len, map(_brief, choices)), default=0)
        menu.set_options(self._choice(text, widest, choices[text]) for text in choices)
        menu.display = bool(choices)
        shown = (sum(field.display for field in column.children) for column in self.query(COLUMNS))
        menu.styles.max_height = max(self.app.size.height - max(shown) - ROWS_AROUND, 3)
        self._highlight()

    def _choice(self, text: str, width: int, meaning: str) -> Table:
        line = Table.grid(Column(width=width + 2), Column())
        line.add_row(Text(_brief(text)), Text(spell(meaning, self.glyphs)))
        return line

    def _highlight(self) -> None:
        text = self._entry.value.strip() or self._entry.placeholder if self._entry else ""
        at = self._choices.index(text) if text in self._choices else None
        self.query_one(OptionList).highlighted = at

    def on_input_changed(self) -> None:
        self._highlight()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In a typed name, such as a file's, ← and → move the cursor until it is at an end."""
        if action != "choose":
            return True
        entry = self._entry
        if entry is None or not self._choices:
            return False
        at_an_end = entry.cursor_at_end if parameters == (1,) else entry.cursor_at_start
        return entry.value in self._choices or bool(entry.selected_text) or at_an_end

    def action_choose(self, direction: int) -> None:
        at = self.query_one(OptionList).highlighted
        self._pick(min(direction, 0) if at is None else at + direction)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._pick(event.option_index)

    def _pick(self, index: int) -> None:
        if entry := self._entry:
            entry.value = self._choices[index % len(self._choices)]
            self._follow_edits()
            entry.select_all()  # so that typing replaces it
            entry.focus()
            self._highlight()

    def on_input_submitted(self) -> None:
        self._follow_edits()
        edits = self._draft.edits
        try:
            if edits and self.is_active:
                self._workspace.attempt(lambda: self._workspace.page.submit(edits))
        except Refusal as refusal:
            self.hint(sentence(refusal), problem=True)
        else:
            self.action_close()
