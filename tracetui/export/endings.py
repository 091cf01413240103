"""The formats of a result, and the endings of names that pick them."""

import os

from tracetui.errors import Refusal, quoted

ENDINGS = {"csv": ".csv", "json": ".json", "markdown": ".md", "latex": ".tex"}
FIGURES = ("pdf", "png", "svg")
ENDINGS |= {name: f".{name}" for name in FIGURES}


def ending_of(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def format_of(name: str) -> str:
    for format, ending in ENDINGS.items():
        if ending == ending_of(name):
            return format
    raise Refusal(f"{quoted(name)} does not end in one of {', '.join(ENDINGS.values())}")
