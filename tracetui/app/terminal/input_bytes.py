"""The terminal's bytes as Textual's events, however a slow link splits or joins them."""

import re
from codecs import getincrementaldecoder

from textual import events
from textual._xterm_parser import XTermParser
from textual.message import Message

ESCAPE = b"\x1b"
ESCAPE_SECONDS = 0.3
"""The longest that it is held back, when the terminal is slow to answer or never does."""
SEQUENCE_SECONDS = 2.0

_UNFINISHED = re.compile(rb"\x1b(\[M.{0,2}|\[[0-?]{0,40}[ -/]?|O)?\Z", re.DOTALL)
_OLD_MOUSE = re.compile(rb"\x1b\[M(.)(.)(.)", re.DOTALL)
_LONE_ESCAPE = re.compile(rb"\x1b(?![\[O])")
ESCAPE_KEY = b"\x1b[27u"


def split_input(data: bytes) -> tuple[bytes, bytes]:
    """What can be parsed now, and the start of a sequence whose rest is still on its way.

    A slow link splits sequences, and Textual would read the pieces as Escape and stray letters.
    """
    # After a tmux reattach, mouse reports come as raw bytes, which past column 95 are not UTF-8.
    data = _OLD_MOUSE.sub(_modern_mouse, data)
    unfinished = _UNFINISHED.search(data)
    cut = unfinished.start() if unfinished else len(data)
    # Escape just before another key would be taken for Alt and that key, and both lost.
    return _LONE_ESCAPE.sub(ESCAPE_KEY, data[:cut]), data[cut:]


def _modern_mouse(report: re.Match[bytes]) -> bytes:
    button, x, y = (max(part[0] - 32, 0) for part in report.groups())
    return b"\x1b[<0;%d;%dm" % (x, y) if button == 3 else b"\x1b[<%d;%d;%dM" % (button, x, y)


class InputParser:
    def __init__(self) -> None:
        self._parser = XTermParser()
        # Textual's strict decoder ends the app on one stray byte.
        self._decode = getincrementaldecoder("utf-8")(errors="replace").decode
        self.held, self._give_up = b"", 0.0

    def feed(self, data: bytes, now: float) -> list[Message]:
        """With no data, what is held may have waited long enough."""
        ready = b""
        if data:
            ready, self.held = split_input(self.held + data)
            self._give_up = now + (ESCAPE_SECONDS if self.held == ESCAPE else SEQUENCE_SECONDS)
        elif self.held and now > self._give_up:
            ready = ESCAPE_KEY if self.held == ESCAPE else b""
            self.held = b""
        # With TEXTUAL_DISABLE_KITTY_KEY, Textual would not know that sequence.
        first, *rest = ready.split(ESCAPE_KEY)
        messages = self._parse(first)
        for piece in rest:
            messages += [events.Key("escape", "\x1b"), *self._parse(piece)]
        return messages

    def _parse(self, data: bytes) -> list[Message]:
        text = self._decode(data)
        try:
            return [*(self._parser.feed(text) if text else ()), *self._parser.tick()]
        except ValueError, OverflowError:  # line noise that looks like a key's sequence
            self._parser = XTermParser()
            return []
