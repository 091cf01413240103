"""Every workaround for terminals and dropped connections, each with its reason.

Three are made before Textual starts, in `cli.launch`: no terminal, TERM=dumb, and an encoding that
is not UTF-8. `drawing.marks.theme` has the palettes for 16 colours and for NO_COLOR.
"""

import os
import re
import select
import signal
import sys
import termios
import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic, sleep

from textual import events
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from tracetui.app.terminal.flow_control import RETRY_SECONDS, FlowControl
from tracetui.app.terminal.input_bytes import ESCAPE, InputParser
from tracetui.drawing.marks.glyphs import to_ascii

EXIT_SECONDS = 0.5
HURRIED_SECONDS = 0.3
"""To wait for the terminal's last answer when a signal ends the app."""
LAST_ANSWER_SECONDS = 20.0
FIRST_ANSWER_SECONDS = 3.0
"""A terminal that has been silent for so long since the start is one that never answers."""
INPUT_SECONDS = 0.002
LONG_QUEUE = 20
"""Of writes. At 30, Textual's next one blocks."""
STOP_REPORTS = "\x1b[?1000;1002;1006;1015l"
RESTORE = f"\x1b[0m{STOP_REPORTS}\x1b[?2004;1049l\x1b[?7;25h".encode()
UNWANTED = re.compile(r"\x1b\[(?:[<>]\d*u|\?2048\$p|\?1004[hl])")
"""The kitty keyboard protocol, in-band resizing, and reports of focus. The app has no use for
them, and the first two lose keys and clicks in some terminals."""
ALL_MOTION, DRAGS = "\x1b[?1003", "\x1b[?1002"
"""Reports of every motion would be typed into the shell after a dropped connection."""


def in_background(work: Callable[[], None]) -> None:
    try:
        threading.Thread(target=work, daemon=True).start()
    except RuntimeError:  # a shared machine's limit on processes counts threads too
        work()


class TerminalDriver(LinuxDriver):
    """Textual makes it, so the app sets `ascii_only` and `bandwidth` on the class."""

    ascii_only = False
    bandwidth: float
    leaving = False
    _heard = False

    def start_application_mode(self) -> None:
        self.flow = FlowControl(self.bandwidth)
        # Input and output each pass through a thread, which by default waits 5 ms for every turn
        # while the app is learning.
        sys.setswitchinterval(0.001)
        # By default these kill the program with the terminal still in raw mode.
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, lambda number, _: self.leave(128 + number))
        signal.signal(signal.SIGTSTP, lambda *_: self._ask_app_to("suspend_process"))
        signal.signal(signal.SIGCONT, lambda *_: self._ask_app_to("redraw"))
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self._ask()  # ahead of the first frame, so that the answer does not wait for it

    def _ask_app_to(self, action: str) -> None:
        self._in_the_app(lambda: self._app.call_later(self._app.run_action, action))

    def _in_the_app(self, work: Callable[[], object]) -> None:
        """From another thread, or from a signal's handler."""
        with suppress(RuntimeError):  # the loop has already closed
            self._loop.call_soon_threadsafe(work)

    def _get_terminal_size(self) -> tuple[int, int]:
        """Textual would ask standard output, which need not be the terminal."""
        with suppress(OSError):
            size = os.get_terminal_size(self.fileno)
            if all(size):
                return size.columns, size.lines
        return super()._get_terminal_size()

    def write(self, data: str, animation: bool = False) -> None:
        data = UNWANTED.sub("", data).replace(ALL_MOTION, DRAGS)
        # Textual's own borders and scrollbars are Unicode, whatever the terminal's encoding.
        data = to_ascii(data) if self.ascii_only else data
        self.flow.sent(len(data.encode(errors="replace")), monotonic(), animation)
        super().write(data)

    def _ask(self) -> None:
        self.write(self.flow.ask(monotonic()), animation=True)

    def _ask_unless_stalled(self) -> None:
        if self.flow.terminal_answers and not self.leaving and self._writes_queued < LONG_QUEUE:
            self._ask()

    @property
    def _writes_queued(self) -> int:
        return 0 if self._writer_thread is None else self._writer_thread._queue.qsize()

    def wait(self, for_a_key: bool) -> float:
        """Seconds until a frame may be sent."""
        if self._writes_queued > 1:
            return RETRY_SECONDS  # output has stalled, and a full queue would block the app
        if self.flow.should_ask(monotonic()):
            self._ask()
        return self.flow.wait(monotonic(), for_a_key)

    def process_message(self, message: Message) -> None:
        if isinstance(message, events.CursorPosition):
            self.flow.answered(message.x)
        elif not self.leaving:
            self._heard = True
            super().process_message(message)

    def seconds_for_input(self) -> float:
        """Seconds to stay idle. Input takes many turns of the event loop to reach its handler."""
        heard, self._heard = self._heard, False
        return INPUT_SECONDS if heard else 0.0

    def run_input_thread(self) -> None:
        parser = InputParser()
        while not self.exit_event.is_set():
            data = b""
            if select.select([self.fileno], [], [], 0.02 if parser.held else 0.1)[0]:
                with suppress(OSError):
                    data = os.read(self.fileno, 4096)
                if not data:
                    # The terminal is gone. Where SIGHUP is ignored, Textual would spin for ever.
                    self.leave(128 + signal.SIGHUP)
                    return
            for message in parser.feed(data, monotonic()):
                self.process_message(message)
            if data and parser.held == ESCAPE:
                # It is the key, or the start of a sequence that the link has split. The rest of a
                # sequence would come before the terminal's answer, so that answer settles it.
                self._in_the_app(self._ask_unless_stalled)

    def _take_last_reports(self, seconds: float) -> None:
        """A cursor or mouse report that came after the exit would be typed into the shell."""
        give_up = monotonic() + seconds
        first = self.flow.unanswered
        if first and not self.flow.terminal_answers:
            give_up = min(give_up, first.asked_at + FIRST_ANSWER_SECONDS)
        elif self._writer_thread is not None and self._writes_queued < LONG_QUEUE:
            self.write(STOP_REPORTS)
            self._ask()
        while self.flow.unanswered and monotonic() < give_up:
            sleep(0.005)

    def suspend(self) -> None:
        """Returns on `fg`. Textual's own way would hang where no shell is there to type that in."""
        self._take_last_reports(LAST_ANSWER_SECONDS)
        self.suspend_application_mode()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.killpg(0, signal.SIGTSTP)  # the whole job, as under `make run`
        with suppress(termios.error):
            termios.tcdrain(self.fileno)  # after `bg`, this stops the job again
        self.resume_application_mode()

    def leave(self, status: int) -> None:
        """Exit in good order or, since Textual waits for ever on stalled output, by force."""
        if status or not self.leaving:
            self.leaving = True
            in_background(lambda: self._leave(status))

    def _leave(self, status: int) -> None:
        self._take_last_reports(HURRIED_SECONDS if status else LAST_ANSWER_SECONDS)
        self._in_the_app(lambda: self._app.exit(None, status))
        sleep(EXIT_SECONDS)
        with suppress(OSError, termios.error):
            if self.attrs_before is not None:
                termios.tcsetattr(self.fileno, termios.TCSANOW, self.attrs_before)
            if select.select([], [2], [], 0)[1]:
                signal.setitimer(signal.ITIMER_REAL, 0.2)  # in case even this write blocks
                os.write(2, RESTORE)
        os._exit(status)
