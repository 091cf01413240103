"""Compiles the control loop with Numba, and keeps it on disk. Only this module imports Numba."""

import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numba
from numba.core import event
from numba.extending import register_jitable

from tracetui.fast.control_loop import HELPERS, Loop, Parts, make_loop

# The loop allocates nothing, so its arrays need no counting of references, which is dear.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def compiled_loop(parts: Parts, on_disk: bool) -> Loop:
    """It is compiled, or read from the disk, by its first call."""
    functions: list[Any] = [*filter(callable, parts), *HELPERS]
    for function in functions:
        _allow_in_the_loop(function)
    loop: Any = make_loop(parts)
    # Numba notices a change to the loop's own file, but not to those of the functions it calls.
    sources = (Path(inspect.getfile(function)).read_bytes() for function in functions)
    loop.__qualname__ = f"learn_{crc32(b''.join(sources)):x}"
    compiled: Loop = numba.njit(loop, cache=on_disk, **OPTIONS)
    return compiled


@cache
def _allow_in_the_loop(function: Callable[..., Any]) -> None:
    register_jitable(forceinline=True, **OPTIONS)(function)


def ready_loop(parts: Parts, try_out: Callable[[Loop], object], say: Callable[[], object]) -> Loop:
    """`say` is called if the loop has to be compiled, which takes a few seconds."""
    with event.install_listener("numba:compile", _FirstCompile(say)):
        try:
            loop = compiled_loop(parts, on_disk=True)
            try_out(loop)
        except RuntimeError, OSError:  # there is nowhere to write the cache, or no room
            loop = compiled_loop(parts, on_disk=False)
            try_out(loop)
    return loop


class _FirstCompile(event.Listener):  # type: ignore[misc]
    def __init__(self, say: Callable[[], object]) -> None:
        self._unsaid = [say]

    def on_start(self, _: object) -> None:
        if self._unsaid:
            self._unsaid.pop()()

    def on_end(self, _: object) -> None:
        pass
