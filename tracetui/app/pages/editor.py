"""The Control tab's editor: a cursor and a brush over drafts of the world."""

from collections.abc import Sequence

from tracetui.app.keys import Key
from tracetui.drawing.tabs.editor import BRUSHES
from tracetui.errors import Refusal
from tracetui.settings.settings import Settings
from tracetui.tasks.draft import Draft
from tracetui.tasks.grids import DIRECTIONS, START, WALL, is_costly, world_of
from tracetui.tasks.world import Layout

EDIT_KEYS = (
    Key(
        dict.fromkeys(("escape", "enter", "E"), ("back_out",)),
        "leave the editor",
        hint="done",
        shown="esc",
    ),
    Key(
        {key: ("cursor", key[0].upper()) for key in ("left", "right", "up", "down")},
        "move the cursor",
        hint="move",
        shown="←→↑↓",
    ),
    Key({"u": ("undo",)}, "undo", hint="undo"),
    *(
        Key({name[0]: ("paint", symbol)}, f"{name} at the cursor, and for clicks", hint=name)
        for name, symbol in BRUSHES.items()
    ),
    Key({"space": ("paint",)}, "the same again at the cursor"),
)


class Editor:
    def __init__(self, learners: Sequence[Settings], layout: Layout) -> None:
        self._learners = list(learners)
        self._drafts = [Draft(layout)]
        self.cursor = self.draft.symbols.index(START)
        self.brush = WALL

    @property
    def draft(self) -> Draft:
        return self._drafts[-1]

    def move(self, letter: str) -> None:
        rows = self.draft.layout.rows
        width = len(rows[0])
        down, right = DIRECTIONS[letter]
        row, column = divmod(self.cursor, width)
        if 0 <= row + down < len(rows) and 0 <= column + right < width:
            self.cursor += down * width + right

    def paint(self) -> None:
        draft = self.draft.painted(self.cursor, self.brush)
        if draft.layout != self.draft.layout:
            self._drafts.append(draft)

    def undo(self) -> None:
        if len(self._drafts) == 1:
            raise Refusal("there is nothing to undo")
        self._drafts.pop()

    def learners(self) -> list[Settings]:
        """The learners, moved to the latest draft that is a valid world."""
        first = self._drafts[0].layout
        layout = next(draft for draft in reversed(self._drafts) if not draft.fault).finished()
        if layout == first:
            return self._learners
        kept = ["lam", "alpha", "epsilon", "episodes", "cap"]
        # A discount and a first value that suit one kind of reward do not suit the other.
        if is_costly(layout) == is_costly(first):
            kept += ["gamma", "initial"]
        world = world_of(layout)
        return [
            learner.change(task=world, **{name: getattr(learner, name) for name in kept})
            for learner in self._learners
        ]
