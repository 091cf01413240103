"""What frames every tab: the tabs' names above, and the keys below."""

from collections.abc import Sequence

from tracetui.drawing.marks.bars import across
from tracetui.drawing.marks.canvas import Action, Canvas, Line

type Hint = tuple[str, str, Action]
"""A key, what it does, and the action for a click on it."""


def _on_band(line: Line) -> Line:
    return [(text, ink if " on " in ink else f"{ink} on band") for text, ink in line]


def draw_header(
    canvas: Canvas, tabs: Sequence[str], current: int, statuses: Sequence[Line]
) -> None:
    """The status keeps its room first, then the tabs' names, then the program's."""
    canvas.text(0, 0, " " * canvas.width, "text on band")
    named = [f" {number} {name} " for number, name in enumerate(tabs, 1)]
    short = [text if index == current else f" {index + 1}" for index, text in enumerate(named)]
    # Measured against fixed allowances, so that the tabs hold still while the counters grow.
    title = " tracetui  " if canvas.width >= 105 else ""
    labels = named if canvas.width >= 76 else short
    x = canvas.text(0, 0, title, "moved bold on band")
    for index, text in enumerate(labels):
        canvas.view(x, 0, len(text), 1).clickable(("tab", index))
        x = canvas.text(x, 0, text, "page bold on key" if index == current else "dim on band")
    rest = canvas.view(x + 1, 0)
    rest.right(0, _on_band(rest.fitting([*statuses, []], rest.width - 1)))


def draw_footer(
    canvas: Canvas, hints: Sequence[Hint], always: int, invitation: Hint | None = None
) -> None:
    """As many hints as fit, in order. The last `always` of them are kept longest.

    An invitation takes the place of its key's hint, and stands out.
    """
    canvas.text(0, 0, " " * canvas.width, "text on band")
    shown = [invitation if invitation and invitation[0] == hint[0] else hint for hint in hints]

    def width(gap: int) -> int:
        return sum(canvas.measure([(f"{key} {does}", "")]) + gap for key, does, _ in shown)

    while len(shown) > 1 and width(2) > canvas.width:
        del shown[max(len(shown) - always - 1, 0)]
    gap = 3 if width(3) <= canvas.width else 2
    x = 1
    for key, does, action in shown:
        ink = "moved bold" if (key, does, action) == invitation else "dim"
        end = canvas.line(x, 0, _on_band([(key, "key bold"), (f" {does}", ink)]))
        canvas.view(x, 0, end - x, 1).clickable(action)
        x = end + gap


def draw_choices(canvas: Canvas, names: Sequence[str], current: int, action: str) -> None:
    """A row of names with one chosen. It starts late enough for that one to be seen."""
    first = 0
    while (
        first < current and sum(len(name) + 2 for name in names[first : current + 2]) > canvas.width
    ):
        first += 1
    x = canvas.text(0, 0, "…" if first > 0 else "", "dim")
    for index, name in list(enumerate(names))[first:]:
        if x + len(name) + 1 + (index < len(names) - 1) > canvas.width and index != current:
            canvas.text(x, 0, "…", "dim")
            break
        canvas.view(x, 0, len(name) + 2, 1).clickable((action, index))
        x = canvas.text(x, 0, f" {name} ", "text bold reverse" if index == current else "dim")


def progress_bar(share: float, width: int = 10) -> Line:
    done = across(share, width)
    return [(done, "key"), ("·" * (width - len(done)), "faint"), (f" {share:4.0%}", "text")]


def job_status(share: float, stopped: str) -> Line:
    return [(f"{stopped}; r runs it again", "alarm")] if stopped else progress_bar(share)
