"""A grid of characters and inks to draw on. Whatever falls outside it is cut off."""

import re
import textwrap
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from string import digits
from typing import NamedTuple

from tracetui.drawing.marks.glyphs import cells, spell
from tracetui.errors import inert

type Span = tuple[str, str]
"""Text and the name of its ink. `theme` says what inks look like."""
type Line = Sequence[Span]
type Action = tuple[object, ...]
"""An action's name and its arguments."""

# Everything that pictures are made of is one column wide; only users' text has anything else.
_UNUSUAL = re.compile(r"[^ -~¡-¬®-˿Α-ω–…′⁰-₉←-∿≈─-◼✚⠀-⣿]")


class Look(NamedTuple):
    glyphs: str = "braille"
    curves: bool = True
    """False for the app's first frame, which does not wait for plotext to load."""


USUAL_LOOK = Look()


class Target(NamedTuple):
    """A clickable area. `action` is told where in the area the click fell."""

    x: int
    y: int
    width: int
    height: int
    action: Callable[[int, int], Action]


class Canvas:
    def __init__(self, width: int, height: int, look: Look = USUAL_LOOK) -> None:
        self.width, self.height, self.look = max(width, 0), max(height, 0), look
        self.chars = [[" "] * width for _ in range(height)]
        self.inks = [["text"] * width for _ in range(height)]
        self.targets: list[Target] = []
        self._x = self._y = 0

    def view(self, x: int, y: int, width: int | None = None, height: int | None = None) -> Canvas:
        """A part of this canvas, with its own origin. By default it reaches to the far edges."""
        x, y = min(max(x, 0), self.width), min(max(y, 0), self.height)
        part = Canvas.__new__(Canvas)
        part.__dict__.update(self.__dict__)
        part._x, part._y = self._x + x, self._y + y
        part.width = max(min(self.width - x, self.width if width is None else width), 0)
        part.height = max(min(self.height - y, self.height if height is None else height), 0)
        return part

    def rows(self, *heights: int) -> list[Canvas]:
        """Stacked views of these heights, and a last one for whatever is left."""
        tops = [0, *accumulate(max(height, 0) for height in heights)]
        sizes = (*heights, None)
        return [self.view(0, top, None, size) for top, size in zip(tops, sizes, strict=True)]

    def split(self, left_width: int, gap: int = 1) -> tuple[Canvas, Canvas]:
        return self.view(0, 0, left_width), self.view(left_width + gap, 0)

    def _cells(self, text: str) -> Sequence[str]:
        if text.isascii() and text.isprintable():
            return text
        if self.look.glyphs == "ascii":
            return spell(inert(text), "ascii")
        return cells(inert(text)) if _UNUSUAL.search(text) else text

    def measure(self, line: Line) -> int:
        return sum(len(self._cells(text)) for text, _ in line)

    def text(self, x: int, y: int, text: str, ink: str = "text") -> int:
        """Returns the column after the text."""
        shown = self._cells(text)
        first, last = max(x, 0), min(x + len(shown), self.width)
        if 0 <= y < self.height and first < last:
            row, left, right = self.chars[self._y + y], self._x + first, self._x + last
            # Where a wide character is cut in two, here or in the text, its other half goes too.
            if not row[left]:
                row[left - 1] = " "
            if row[right : right + 1] == [""]:
                row[right] = " "
            row[left:right] = shown[first - x : last - x]
            row[left] = row[left] or " "
            if last - x < len(shown) and not shown[last - x]:
                row[right - 1] = " "
            self.inks[self._y + y][left:right] = [ink] * (last - first)
        return x + len(shown)

    def shorten(self, text: str, width: int) -> str:
        """The text, cut to the width. A number at its end stays, as it tells names apart."""
        shown = self._cells(text)
        if len(shown) <= width:
            return "".join(shown)
        tail = min(len(text) - len(text.rstrip(digits)), max(width - 1, 0) // 2)
        head = width - 1 - tail
        if head > 0 and not shown[head]:  # the cut would halve a wide character
            head -= 1
        dots = "~" if self.look.glyphs == "ascii" else "…"
        return "".join([*shown[: max(head, 0)], dots, *shown[len(shown) - tail :]])

    def ink_at(self, x: int, y: int) -> str:
        inside = 0 <= x < self.width and 0 <= y < self.height
        return self.inks[self._y + y][self._x + x] if inside else "text"

    def line(self, x: int, y: int, line: Line) -> int:
        for text, ink in line:
            x = self.text(x, y, text, ink)
        return x

    def right(self, y: int, line: Line, margin: int = 1) -> int:
        """Returns the column where the line starts."""
        x = self.width - margin - self.measure(line)
        self.line(x, y, line)
        return x

    def centre(self, y: int, text: str, ink: str = "text") -> None:
        self.text(max((self.width - self.measure([(text, ink)])) // 2, 0), y, text, ink)

    def fitting(self, wordings: Iterable[Line], room: int | None = None) -> Line:
        """The first wording that fits, or else the last."""
        line: Line = ()
        for line in wordings:
            if self.measure(line) <= (self.width if room is None else room):
                break
        return line

    def wrap(self, text: str, margin: int = 1) -> list[str]:
        width = max(self.width - 2 * margin, 1)
        # textwrap counts characters, so the far half of a wide one needs a stand-in.
        spelled = "".join(cell or "\0" for cell in self._cells(" ".join(text.split())))
        lines = textwrap.wrap(spelled, width, break_on_hyphens=False)
        return [line.replace("\0", "") for line in lines]

    def paragraph(self, y: int, text: str, ink: str = "text") -> int:
        """Returns the row after the text."""
        lines = self.wrap(text)
        for row, line in enumerate(lines, y):
            self.text(1, row, line, ink)
        return y + len(lines)

    def heading(self, title: Line, *remarks: Line) -> Canvas:
        """A rule across the top, with a title and a remark that fits. Returns the rest."""
        self.text(0, 0, "─" * self.width, "faint")
        end = self.line(1, 0, [(" ", "text"), *title, (" ", "text")])
        if remark := self.fitting([*remarks, ()], self.width - end - 4):
            self.right(0, [(" ", "text"), *remark, (" ", "text")])
        return self.view(0, 1)

    def clickable(self, action: Action | Callable[[int, int], Action]) -> None:
        answer = action if callable(action) else lambda x, y: action
        self.targets.append(Target(self._x, self._y, self.width, self.height, answer))

    def action_at(self, x: int, y: int) -> Action | None:
        for left, top, width, height, action in reversed(self.targets):
            if left <= x < left + width and top <= y < top + height:
                return action(x - left, y - top)
        return None

    def reuse(self, draw: Callable[..., object], *arguments: Hashable) -> None:
        """Like `draw(self, *arguments)`, but a recent drawing of the same thing is copied."""
        drawn = _drawn(draw, self.width, self.height, self.look, arguments)
        columns = slice(self._x, self._x + self.width)
        for y in range(self.height):
            self.chars[self._y + y][columns] = drawn.chars[y]
            self.inks[self._y + y][columns] = drawn.inks[y]
        self.targets += (t._replace(x=t.x + self._x, y=t.y + self._y) for t in drawn.targets)

    def spans(self, y: int) -> list[Span]:
        """A row of the whole canvas, as runs of one ink."""
        runs = groupby(zip(self.chars[y], self.inks[y], strict=True), key=lambda cell: cell[1])
        return [("".join(char for char, _ in run), ink) for ink, run in runs]

    def plain(self) -> str:
        return "".join("".join(row).rstrip() + "\n" for row in self.chars)


@lru_cache(maxsize=8)
def _drawn(
    draw: Callable[..., object], width: int, height: int, look: Look, arguments: tuple[Hashable]
) -> Canvas:
    canvas = Canvas(width, height, look)
    draw(canvas, *arguments)
    return canvas
