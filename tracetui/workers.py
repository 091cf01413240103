"""Worker processes: for a sweep's pieces, the app's sweeps, and the programs that are checked.

A worker reports often, and ends when nobody is left to read, so it cannot outlive its parent.
"""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NoReturn
from weakref import WeakSet

from tracetui.errors import Mention, Refusal

_started: WeakSet[Worker] = WeakSet()


class WorkerDied(Refusal):
    def __init__(self) -> None:
        super().__init__("a worker died, perhaps for lack of memory; try ", Mention("jobs", 1))

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerDied, ()


class Worker:
    """Runs `work(connection)` in another process, or raises OSError if none can be started."""

    def __init__(self, work: Callable[[Connection], object], fork: bool = False) -> None:
        """Forking is quick and pickles nothing, but see `can_fork`."""
        self._connection, theirs = Pipe()
        _started.add(self)
        with theirs:
            self._pid = _fork(work, theirs) if fork else _spawn(theirs)
        if not fork:
            self.send(work)

    def fileno(self) -> int:
        """It is readable when `receive` has something to give or to raise."""
        return self._connection.fileno()

    def send(self, message: object) -> None:
        with suppress(ConnectionError):  # `receive` tells
            self._connection.send(message)

    def receive(self) -> Any:
        """The next message. What `work` raised is raised here."""
        try:
            message = self._connection.recv()
        except EOFError, OSError:
            raise WorkerDied from None
        if isinstance(message, Exception):
            raise message
        return message

    def stop(self) -> int | None:
        """End it, and all that it started in its own session. Returns its exit status, once."""
        if self._connection.closed:
            return None
        self._connection.close()
        for kill in (os.killpg, os.kill):
            with suppress(ProcessLookupError, PermissionError):
                kill(self._pid, signal.SIGKILL)
        try:
            return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        except ChildProcessError:  # the caller ignores SIGCHLD
            return None


def can_fork() -> bool:
    """Only with no other thread, whose locks the child would find taken for ever."""
    if sys.platform != "linux" or len(sys._current_frames()) > 1:
        return False
    try:
        # numpy's threads stand down for a fork. Unlike other libraries', they have no names.
        return len({name.read_bytes() for name in Path("/proc/self/task").glob("*/comm")}) == 1
    except OSError:
        return False


def _fork(work: Callable[[Connection], object], connection: Connection) -> int:
    pid = os.fork()
    if pid == 0:
        for worker in _started:  # or they would never find their parent gone
            worker._connection.close()
        _serve(work, connection)
    return pid


def _spawn(connection: Connection) -> int:
    """Only the connection is shared, so nothing that the worker prints can reach the screen."""
    streams: list[tuple[Any, ...]] = [(os.POSIX_SPAWN_DUP2, connection.fileno(), 0)]
    streams += [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_WRONLY, 0) for number in (1, 2)]
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    environment.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would fight other workers
    return os.posix_spawn(sys.executable, command, environment, file_actions=streams)


def _serve(work: Callable[[Connection], object], connection: Connection) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
        work(connection)
    except Exception as error:
        connection.send(error)
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve(lambda connection: connection.recv()(connection), Connection(0))
