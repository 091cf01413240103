"""The `tracetui` command: picks the subcommand, and turns every way of ending into a status."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from errno import EBADF
from importlib import import_module

from tracetui.cli import COMMANDS
from tracetui.cli.streams import prepare_streams
from tracetui.errors import Refusal, inert

ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU")


def main(argv: Sequence[str] | None = None) -> int:
    # The matrices are small, so BLAS threads would only slow the start and fight the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage, which Python would look for every 700 of them.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # and at exit it would look through them all again
    prepare_streams()
    words = list(sys.argv[1:] if argv is None else argv)
    name = words.pop(0) if words and words[0] in COMMANDS else "launch"
    _leave_tidily_on_signals()
    try:
        status: int = import_module(f"tracetui.cli.{name}").run(words)
        sys.stdout.flush()
    except Refusal as refusal:
        return _complain(str(refusal))
    except MemoryError:
        return _complain("there is not enough memory for this; try fewer runs, cells or --jobs")
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Or Python would try standard output again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 0
        return _complain("standard output is closed" if error.errno == EBADF else str(error))
    return status


def _leave_tidily_on_signals() -> None:
    """Leaving by an exception lets half-written files and workers be cleared away."""
    for number in signal.Signals:
        # One that is ignored, as under nohup, stays so.
        if number.name in ENDING_SIGNALS and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _leave)


def _leave(number: int, _: object) -> None:
    # A hang-up comes from both the terminal and the shell; the second must not cut the tidying.
    signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + number)


def _complain(message: str) -> int:
    print(f"tracetui: {inert(message)}", file=sys.stderr)
    return 2
