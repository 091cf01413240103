"""The app's words on how things stand: where a run is, and what was refused."""

import re
from math import inf

from tracetui.app.player import Player, Transport
from tracetui.drawing.marks.canvas import Line
from tracetui.drawing.tabs.chrome import progress_bar
from tracetui.drawing.wording import SYMBOLS
from tracetui.errors import Refusal
from tracetui.settings.options import OPTIONS

FLAG_WORDS = {option.flag: SYMBOLS.get(name, option.flag[2:]) for name, option in OPTIONS.items()}


def statuses(player: Player, transport: Transport) -> list[Line]:
    """For the header, from long to short."""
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
    if (share := player.progress) is not None:
        return [[("replaying ", "dim"), *progress_bar(share)], [("replaying", "dim")]]
    reached = (f"step {player.runs[-1].step:,}", "text")
    return [
        [("on the way to the episode's end: ", "dim"), reached],
        [("to its end: ", "dim"), reached],
        [("working", "dim")],
    ]


def sentence(refusal: Refusal) -> str:
    """Nobody types a flag in the app, so an option goes by its name. Quoted text stays as it is."""
    flag_or_quote = r"(?<!\w)'[^']*'|(?<!\S)--[a-z]+"
    text = re.sub(flag_or_quote, lambda found: FLAG_WORDS.get(found[0], found[0]), str(refusal))
    symbol = not text[0].isascii() or text.startswith(("n ", "n:"))
    return (text[0] if symbol else text[0].upper()) + text[1:].removesuffix(".") + "."
