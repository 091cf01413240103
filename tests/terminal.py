"""Runs the real program in a pseudo-terminal, and reads its screen with pyte."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import pyte

TRACETUI = [sys.executable, "-m", "tracetui"]
PATIENCE = 60
"""Seconds to wait for something that should happen. No test passes or fails on speed."""
_KEYBOARD_MODES = re.compile(rb"\x1b\[[<>][0-9]*u|\x1b\[\?[0-9]+\$p")  # pyte prints these
_QUESTION = re.compile(rb"(?:\x1b\[(\d+;\d+)H)?\x1b\[6n")


class Terminal:
    """`rate` throttles reading to so many bytes a second, like a slow link, and the
    terminal's answers take `delay` seconds to come back."""

    def __init__(
        self,
        command,
        size=(80, 24),
        env=None,
        rate=None,
        answers=True,
        ignore_hup=False,
        cwd=None,
        delay=0,
    ):
        self.master, self.slave = pty.openpty()
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.raw, self._shown = bytearray(), 0
        self._rate, self.answers, self._asked = rate, answers, 0
        self._link, self._free_at = bytearray(), 0.0
        self._delay, self._on_their_way = delay, []
        self.resize(*size)
        self.modes_before = termios.tcgetattr(self.slave)

        def take_terminal():
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job's is ignored
            signal.signal(signal.SIGHUP, signal.SIG_IGN if ignore_hup else signal.SIG_DFL)

        plain = {"PATH": os.environ["PATH"], "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.began = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=plain | (env or {}),
            cwd=cwd,
            start_new_session=True,
            preexec_fn=take_terminal,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        for name in ("master", "slave"):
            if (descriptor := getattr(self, name)) is not None:
                os.close(descriptor)
                setattr(self, name, None)

    def resize(self, width, height):
        self.screen.resize(height, width)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def send(self, keys):
        os.write(self.master, keys if isinstance(keys, bytes) else keys.encode())

    def pump(self, timeout=0.002):
        """Like SSH, take all that the program writes at once, and let it wait in a large buffer."""
        if select.select([self.master], [], [], timeout)[0]:
            self._link += os.read(self.master, 65536)
        now, size = time.perf_counter(), len(self._link)
        if self._rate:
            self._free_at = max(self._free_at, now - 0.01)
            size = min(size, int((now - self._free_at) * self._rate))
            self._free_at += size / self._rate
        self.raw += self._link[:size]
        del self._link[:size]
        for question in _QUESTION.finditer(self.raw, self._asked):
            self._asked = question.end()
            if self.answers:
                self._on_their_way.append(
                    (now + self._delay, b"\x1b[%sR" % (question[1] or b"1;1"))
                )
        self._asked = max(self._asked, len(self.raw) - 16)
        while self._on_their_way and self._on_their_way[0][0] <= now:
            self.send(self._on_their_way.pop(0)[1])

    @property
    def settled(self):
        """Nothing is on its way, in either direction."""
        return not (self._link or self._on_their_way)

    @property
    def backlog(self):
        return len(self._link)

    def read_for(self, seconds):
        """Returns the number of bytes that arrived."""
        before, end = len(self.raw), time.perf_counter() + seconds
        while time.perf_counter() < end:
            self.pump()
        return len(self.raw) - before

    @property
    def text(self):
        self._stream.feed(_KEYBOARD_MODES.sub(b"", bytes(self.raw[self._shown :])))
        self._shown = len(self.raw)
        return "\n".join(self.screen.display)

    def until(self, condition):
        end = time.perf_counter() + PATIENCE
        while not (result := condition()):
            assert time.perf_counter() < end, f"gave up waiting; the screen was:\n{self.text}"
            self.pump()
        return result

    def see(self, pattern):
        return self.until(lambda: re.search(pattern, self.text))

    def quiet(self, seconds=0.4):
        self.until(lambda: not self.read_for(seconds))

    def status(self):
        self.until(lambda: self.process.poll() is not None)
        self.read_for(0.05)
        return self.process.returncode

    @property
    def restored(self):
        left = self.raw.rfind(b"\x1b[?1049l") > self.raw.rfind(b"\x1b[?1049h")
        return left and termios.tcgetattr(self.slave) == self.modes_before


def app(options="", **terminal):
    return Terminal([*TRACETUI, *options.split()], **terminal)


def stat(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def alive(pid):
    try:
        return stat(pid)[0] != "Z"
    except OSError:
        return False


def descendants(pid):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int(stat(entry.name)[1]) == pid and alive(entry.name):
                found += [int(entry.name), *descendants(int(entry.name))]
    return found


def wait_until(condition):
    end = time.perf_counter() + PATIENCE
    while not condition():
        assert time.perf_counter() < end
        time.sleep(0.01)
