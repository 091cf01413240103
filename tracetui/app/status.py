"""The app's words on how things stand: where a run is, and what was refused."""

from math import inf

from tracetui.app.player import Player, Transport
from tracetui.drawing.marks.canvas import Line
from tracetui.drawing.tabs.chrome import progress_bar
from tracetui.drawing.wording import SYMBOLS
from tracetui.errors import Mention, Refusal


def statuses(player: Player, transport: Transport) -> list[Line]:
    """Wordings of the run's state for the header, from long to short."""
    if player.replaying:
        return _on_the_way(player)
    frame, speed = player.frames[-1], transport.speed
    if not transport.steady:
        pace, short_pace = (" auto pace", " auto") if transport.playing else ("", "")
    elif speed == inf:
        pace, short_pace = " flat out", " max"
    else:
        pace, short_pace = f" {speed:,g} steps/s", f" {speed:g}/s"
    state = ("playing", "text") if transport.playing else ("paused", "moved bold")
    where = f"   episode {frame.episode:,}   step {frame.step:,}"
    return [
        [state, (pace, "dim"), (where, "text")],
        [state, (short_pace, "dim"), (f"  ep {frame.episode} step {frame.step}", "text")],
        [state, (short_pace, "dim"), (f" ep {frame.episode} #{frame.step}", "text")],
        [state, (f" ep {frame.episode} #{frame.step}", "text")],
        [state, (f" #{frame.step}", "text")],
        [state],
    ]


def _on_the_way(player: Player) -> list[Line]:
    share = player.progress
    if share is not None:
        return [[("replaying ", "dim"), *progress_bar(share)], [("replaying", "dim")]]
    reached = (f"step {player.runs[-1].step:,}", "text")
    return [
        [("on the way to the episode's end: ", "dim"), reached],
        [("to its end: ", "dim"), reached],
        [("working", "dim")],
    ]


def sentence(refusal: Refusal) -> str:
    text = refusal.worded(_by_name)
    starts_with_a_symbol = not text[0].isascii() or text.startswith(("n ", "n:"))
    first = text[0] if starts_with_a_symbol else text[0].upper()
    return first + text[1:].removesuffix(".") + "."


def _by_name(option: Mention) -> str:
    """Nobody types a flag in the app."""
    name = SYMBOLS.get(option.name, option.name)
    return name if option.value is None else f"{name} {option.value}"
