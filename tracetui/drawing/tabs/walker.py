"""The row of states, with the walker's last step along it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.columns import GUTTER, Columns
from tracetui.drawing.tabs.strips import value_ends
from tracetui.drawing.wording import LONGEST_NAME, number, signed_tick, truth_name, visible
from tracetui.runs.prediction import WalkFrame
from tracetui.tasks.chain import Chain
from tracetui.tasks.process import Process

FEW_STATES = 12
"""Up to here, the values are written out under their bars."""
WIDE_GUTTER = 7
"""For a scale of any size, which may change as values do."""
SHORTEST_END = 4
PAID = "page bold on moved"


def state_columns(canvas: Canvas, frames: Sequence[WalkFrame]) -> Columns:
    settings = frames[0].settings
    states = settings.process.states
    name = truth_name(settings) if states <= FEW_STATES else ""
    if not isinstance(settings.process, Chain):
        slots = _end_slots(canvas, settings.process)
        gutter = max(len(name) + 1, WIDE_GUTTER) if canvas.width > 4 * WIDE_GUTTER else GUTTER
        return Columns.across(canvas.width, states, gutter, sum(slots))
    gutter = max(
        GUTTER, *(len(label) + 1 for label in (name, *map(signed_tick, value_ends(frames))))
    )
    columns = Columns.across(canvas.width, states, gutter)
    # The gutter gives way where that keeps the bars apart.
    tight = Columns.across(canvas.width, states, GUTTER - 1, margin=0)
    return tight if columns.pitch < tight.pitch <= 3 else columns


def draw_walker(canvas: Canvas, columns: Columns, frame: WalkFrame) -> None:
    process = frame.settings.process
    for first in columns.first_states.tolist():
        canvas.text(columns.middle(first + 1), 0, "·", "faint")
    columns.write_names(canvas, 1, process.names[1 : process.states + 1])
    if isinstance(process, Chain):
        _draw_on_chain(canvas, columns, process, frame)
    else:
        _draw_on_process(canvas, columns, process, frame)


def _draw_on_chain(canvas: Canvas, columns: Columns, chain: Chain, frame: WalkFrame) -> None:
    """Each end shows its reward."""
    room = 2 if columns.left >= GUTTER else 1  # with less, a reward's sign stands for it
    ends = {0: columns.left - room - 1, chain.states + 1: min(columns.right, canvas.width - room)}
    origin = columns.middle(frame.state)
    target = ends[frame.next_state] if frame.end else columns.middle(frame.next_state)
    if frame.step:
        if abs(target - origin) > (3 if frame.end else 1):
            canvas.text((origin + target + 1) // 2, 0, "→" if target > origin else "←", "dim")
        canvas.text(origin, 0, "○", "moved")
    if not frame.end:
        canvas.text(target, 0, "●", "truth bold")
    for state, x in ends.items():
        reward = chain.payoff[0] if state == 0 else chain.payoff[1]
        text = "│" if state < chain.leftmost else number(reward, 0, sign=bool(reward))[:room]
        canvas.text(x, 0, text.rjust(room), PAID if state == frame.next_state else "text bold")
    canvas.clickable(lambda x, _: ("steer", "R" if x > target else "L"))


@lru_cache(maxsize=4)
def _terminals(process: Process) -> list[int]:
    """The terminal states that an episode can end in."""
    return sorted(set(process.arrival[process.ends & (process.origin > 0)].tolist()))


def _end_slots(canvas: Canvas, process: Process) -> list[int]:
    """Widths for the terminal states, on the right. Where they are too many, they share one."""
    lengths = [max(canvas.measure([(process.names[end], "")]), 3) for end in _terminals(process)]
    spare = canvas.width - WIDE_GUTTER - (SHORTEST_END + 1) * process.states
    room = min(max(spare, canvas.width // 5), canvas.width // 3)  # the states' names come first
    for longest in range(LONGEST_NAME, SHORTEST_END - 1, -1):
        widths = [min(length, longest) + 2 for length in lengths]
        if sum(widths) <= room:
            return widths
    return [min(max(lengths) + 2, LONGEST_NAME, canvas.width // 5)]


def _draw_on_process(canvas: Canvas, columns: Columns, process: Process, frame: WalkFrame) -> None:
    """A step is an arrow from any state to any other, with its reward on it."""
    terminals, slots = _terminals(process), _end_slots(canvas, process)
    if len(slots) < len(terminals):
        terminals = [frame.next_state if frame.end else -1]
    origin = target = columns.middle(frame.state)
    words = {}
    for state, width, x in zip(
        terminals, slots, accumulate(slots, initial=columns.right), strict=False
    ):
        name = process.names[state] if state >= 0 else f"{len(_terminals(process)):,} ends"
        canvas.view(x + 1, 1, width - 1).centre(0, canvas.shorten(name, width - 1), "dim")
        middle = x + width // 2
        words[middle] = "end"
        target = middle if state == frame.next_state else target
    if not frame.end:
        target = columns.middle(frame.next_state)
    if columns.pitch > len("start"):
        words |= {columns.middle(state): "start" for state in process.starts.nonzero()[0].tolist()}
    left, right = sorted((origin, target))
    reward = f" {visible(frame.reward, sign=True, whole=True)} " if frame.reward else ""
    taken = range(left, right + 1)
    if right - left > len(reward) + 2:
        paid = (left + right + 1 - len(reward)) // 2
    else:
        paid = right + 2 if right + 2 + len(reward) <= canvas.width else left - 1 - len(reward)
        taken = range(min(left, paid), max(right + 2, paid + len(reward)))
    for x, word in words.items():
        if not taken.start - len(word) // 2 <= x < taken.stop + len(word) // 2:
            canvas.text(x - len(word) // 2, 0, word, "faint")
    if right - left > 1:
        canvas.text(left, 0, "─" * (right - left), "dim")
        canvas.text(*((right - 1, 0, "►") if target == right else (left + 1, 0, "◄")), "dim")
    elif frame.step and frame.state == frame.next_state:
        canvas.text(right + 1, 0, "↺", "moved")
    canvas.text(paid, 0, reward, PAID)
    canvas.text(origin, 0, "○", "moved")
    canvas.text(target, 0, "●", "truth bold")
