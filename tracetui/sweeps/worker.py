"""A process that runs one sweep for the app, so that the app's own thread never waits for it.

The sweep comes pickled on standard input. Reports go to standard output, each after its length.
"""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from time import monotonic

from tracetui.sweeps.results import SweepResult

LENGTH_BYTES = 8
SECONDS_BETWEEN_REPORTS = 0.25


def _send(share: float, result: SweepResult | None) -> None:
    measured = result and {name: part for name, part in vars(result).items() if name != "sweep"}
    report = pickle.dumps((share, measured))
    sys.stdout.buffer.write(len(report).to_bytes(LENGTH_BYTES) + report)
    sys.stdout.buffer.flush()


def _leave_with_the_app() -> None:
    os.read(0, 1)  # returns when the app closes the pipe, or is gone
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    from tracetui.sweeps.runner import run_sweep  # the app imports this module, not that

    os.nice(10)
    sweep = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_leave_with_the_app, daemon=True).start()
    due, news = 0.0, None

    def report(share: float, so_far: Callable[[], SweepResult] | None) -> None:
        nonlocal due, news
        news = so_far or news
        if share < 1 and monotonic() > due:
            _send(share, news() if news else None)
            due, news = monotonic() + SECONDS_BETWEEN_REPORTS, None

    _send(1.0, run_sweep(sweep, progress=report))


if __name__ == "__main__":
    main()
