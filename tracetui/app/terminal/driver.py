"""Every workaround for terminals and dropped connections, each with its reason.

Three are made before Textual starts, in `cli.launch`: no terminal, TERM=dumb, and an encoding that
is not UTF-8. `drawing.theme` has the palettes for 16 colours and for NO_COLOR.
"""

import os
import re
import select
import signal
import sys
import termios
import threading
from codecs import getincrementaldecoder
from contextlib import suppress
from time import monotonic, sleep

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from tracetui.app.terminal.changed_cells import Glass
from tracetui.app.terminal.flow_control import RETRY_SECONDS, Link
from tracetui.drawing.marks.glyphs import to_ascii

EXIT_SECONDS = 0.7
BREATHER_SECONDS = 0.002
ESCAPE_SECONDS = 0.3
SEQUENCE_SECONDS = 2.0
ASK_CURSOR = "\x1b[6n"
RESTORE = b"\x1b[0m\x1b[<u\x1b[?1000;1003;1004;1006;1015;2004;2048;1049l\x1b[?7;25h"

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
    cut = match.start() if (match := _UNFINISHED.search(data)) else len(data)
    # Escape just before another key would be taken for Alt and that key, and both lost.
    return _LONE_ESCAPE.sub(ESCAPE_KEY, data[:cut]), data[cut:]


def _modern_mouse(report: re.Match[bytes]) -> bytes:
    button, x, y = (max(part[0] - 32, 0) for part in report.groups())
    return b"\x1b[<0;%d;%dm" % (x, y) if button == 3 else b"\x1b[<%d;%d;%dM" % (button, x, y)


class SturdyDriver(LinuxDriver):
    ascii_only = False
    _heard = False

    def start_application_mode(self) -> None:
        self.link, self.glass = Link(), Glass(self.write)
        # Input and output each pass through a thread, which by default waits 5 ms for every turn
        # while the app is learning.
        sys.setswitchinterval(0.001)
        # By default these kill the program with the terminal still in raw mode.
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, lambda number, _: self.leave(128 + number))
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def write(self, data: str) -> None:
        # Textual's own borders and scrollbars are Unicode, whatever the terminal's encoding.
        data = to_ascii(data) if self.ascii_only else data
        self.link.sent(len(data.encode(errors="replace")), monotonic())
        super().write(data)

    def wait(self, for_a_key: bool) -> float:
        """Seconds until a frame may be sent."""
        if self._writer_thread is not None and self._writer_thread._queue.qsize() > 1:
            return RETRY_SECONDS  # output has stalled, and a full queue would block the app
        if self.link.should_ask(monotonic()):
            super().write(ASK_CURSOR)
        return self.link.wait(monotonic(), for_a_key)

    def process_message(self, message: Message) -> None:
        if isinstance(message, events.CursorPosition):
            self.link.answered()
        else:
            self._heard = True
            super().process_message(message)

    def breather(self) -> float:
        """Seconds to stay idle. Input takes many turns of the event loop to reach its handler."""
        heard, self._heard = self._heard, False
        return BREATHER_SECONDS * heard

    def run_input_thread(self) -> None:
        parser = XTermParser()
        # Textual's strict decoder ends the app on one stray byte.
        decode = getincrementaldecoder("utf-8")(errors="replace").decode
        held, give_up = b"", 0.0
        while not self.exit_event.is_set():
            ready = b""
            if select.select([self.fileno], [], [], 0.02 if held else 0.1)[0]:
                if not (data := self._read()):
                    # The terminal is gone. Where SIGHUP is ignored, Textual would spin for ever.
                    self.leave(128 + signal.SIGHUP)
                    return
                ready, held = split_input(held + data)
                give_up = monotonic() + (ESCAPE_SECONDS if held == b"\x1b" else SEQUENCE_SECONDS)
            elif held and monotonic() > give_up:
                ready, held = ESCAPE_KEY * (held == b"\x1b"), b""
            try:
                messages = [*(parser.feed(text) if (text := decode(ready)) else ()), *parser.tick()]
            except (ValueError, OverflowError):  # line noise that looks like a key's sequence
                parser, messages = XTermParser(), []
            for message in messages:
                self.process_message(message)

    def _read(self) -> bytes:
        try:
            return os.read(self.fileno, 4096)
        except OSError:
            return b""

    def disable_input(self) -> None:
        # An answer that came after the exit would be typed into the user's shell.
        give_up = monotonic() + EXIT_SECONDS / 2
        while self.link.awaiting_answer and monotonic() < give_up:
            sleep(0.005)
        self.link = Link()
        super().disable_input()

    def leave(self, status: int) -> None:
        """Exit in good order or, since Textual waits for ever on stalled output, by force."""
        watchdog = threading.Timer(EXIT_SECONDS, self._leave_now, [status])
        watchdog.daemon = True
        watchdog.start()
        with suppress(RuntimeError):  # the loop has already closed
            self._loop.call_soon_threadsafe(self._app.exit, None, status)

    def _leave_now(self, status: int) -> None:
        with suppress(OSError, termios.error):
            if self.attrs_before is not None:
                termios.tcsetattr(self.fileno, termios.TCSANOW, self.attrs_before)
            if select.select([], [2], [], 0)[1]:
                signal.setitimer(signal.ITIMER_REAL, 0.2)  # in case even this write blocks
                os.write(2, RESTORE)
        os._exit(status)
