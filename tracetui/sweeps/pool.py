"""Local worker processes that never outlive their sweep, however it ends."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.sharedctypes import Synchronized

from tracetui.errors import Refusal
from tracetui.sweeps.lockstep import run_piece
from tracetui.sweeps.partition import Piece, Tally

_pieces_done: "Synchronized[float]"
"""In a worker, the count that it shares with its parent."""


class LocalPool(ProcessPoolExecutor):
    def __init__(self, jobs: int) -> None:
        # Forking starts in milliseconds, and needs no `__main__` guard in users' scripts.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._done = context.Value("d", 0.0)
        super().__init__(jobs, context, initializer=_follow_parent, initargs=(self._done,))

    def start(self, piece: Piece) -> Future[Tally]:
        return self.submit(_run_and_count, piece)

    @property
    def pieces_done(self) -> float:
        """With the shares of those under way. It takes no lock, which a dead worker might hold."""
        return float(self._done.get_obj().value)


@contextmanager
def local_pool(jobs: int) -> Iterator[LocalPool]:
    others = set(multiprocessing.active_children())
    with LocalPool(jobs) as pool:
        try:
            yield pool
        except BrokenExecutor:
            raise Refusal("a worker died, perhaps for lack of memory; try --jobs 1") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _run_and_count(piece: Piece) -> Tally:
    counted = 0.0

    def count(share: float) -> None:
        nonlocal counted
        with _pieces_done.get_lock():
            _pieces_done.value += share - counted
        counted = share

    tally = run_piece(piece, count)
    count(1.0)
    return tally


def _follow_parent(pieces_done: "Synchronized[float]") -> None:
    global _pieces_done
    _pieces_done = pieces_done
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def leave_with_it() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=leave_with_it, daemon=True).start()
