"""Eligibility traces at work. See docs/python.md for this API.

Its imports are lazy, so that the command can configure numpy before that is loaded.
"""

from tracetui.errors import Refusal
lazy from tracetui.api import Run, Steps, returns, steps, sweep
lazy from tracetui.checker.api import check

__version__ = "0.3.0"
__all__ = ["Refusal", "Run", "Steps", "check", "returns", "steps", "sweep"]
