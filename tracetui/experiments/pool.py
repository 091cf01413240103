"""Local worker processes that never outlive their sweep, however it ends."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager

from tracetui.errors import Refusal


@contextmanager
def local_pool(jobs: int) -> Iterator[Executor | None]:
    """None inside another pool's worker, which may not have children."""
    if multiprocessing.current_process().daemon:
        yield None
        return
    # Forking starts in milliseconds, and needs no `if __name__ == "__main__"` in users' scripts.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(jobs, context, initializer=_follow_parent) as pool:
        try:
            yield pool
        except BrokenExecutor:
            raise Refusal("a worker died, perhaps for lack of memory; try --jobs 1") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _follow_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def leave_with_it() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=leave_with_it, daemon=True).start()
