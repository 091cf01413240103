"""Eligibility traces at work. See docs/python.md for this API."""

from importlib import import_module
from typing import TYPE_CHECKING

from tracetui.errors import Refusal

if TYPE_CHECKING:
    from tracetui.api import Run, Steps, returns, steps, sweep
    from tracetui.checker.api import check

__version__ = "0.2.0"
__all__ = ["Refusal", "Run", "Steps", "check", "returns", "steps", "sweep"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command can configure numpy before importing it.
    if name not in __all__:
        raise AttributeError(f"module 'tracetui' has no attribute {name!r}")
    return getattr(
        import_module("tracetui.checker.api" if name == "check" else "tracetui.api"), name
    )


def __dir__() -> list[str]:
    return __all__
