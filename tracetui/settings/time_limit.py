"""Stops a user's code that does not return, since nothing else could while it has the thread."""

import signal
import threading
import traceback
from collections.abc import Callable
from math import inf
from types import FrameType
from typing import Any

TICK_SECONDS = 0.1
"""Ticks are counted, not the clock read, so that a process which was suspended loses only one."""


class OutOfTime(BaseException):
    """Not an Exception, which the code's own loop might catch."""


def within(seconds: float, function: Callable[..., Any], *arguments: object) -> Any:
    """There is no limit off the main thread or on Windows, where the signal cannot be had."""
    if threading.current_thread() is not threading.main_thread() or not hasattr(signal, "SIGALRM"):
        return function(*arguments)
    left = seconds

    def tick(_: int, frame: FrameType | None) -> None:
        nonlocal left
        left -= TICK_SECONDS
        modules = (caller.f_globals.get("__name__") for caller, _ in traceback.walk_stack(frame))
        if "bdb" in modules:
            left = inf  # it is waiting in a debugger
        if left <= 0 and frame and frame.f_code is not within.__code__:
            raise OutOfTime(f"it was still running after {seconds:g} seconds")

    handler = signal.signal(signal.SIGALRM, tick)
    timer = signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
    try:
        return function(*arguments)
    finally:
        left = inf
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
