"""The `tracetui` command: picks the subcommand, and turns every way of ending into a status."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from tracetui.cli import COMMANDS
from tracetui.errors import Refusal, inert


def main(argv: Sequence[str] | None = None) -> int:
    # The matrices are small, so BLAS threads would only slow the start and fight the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage, which Python would look for every 700 of them.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    name = words.pop(0) if words and words[0] in COMMANDS else "launch"
    # Leaving by an exception lets half-written files and workers be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status: int = import_module(f"tracetui.cli.{name}").run(words)
        sys.stdout.flush()
    except Refusal as refusal:
        return _complain(str(refusal))
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Or Python would try standard output again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0 if isinstance(error, BrokenPipeError) else _complain(str(error))
    return status


def _complain(message: str) -> int:
    print(f"tracetui: {inert(message)}", file=sys.stderr)
    return 2
