"""The Control tab's two ramps, and their legends: orange for traces, blue for what is learned."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.drawing.marks.axes import LARGEST
from tracetui.drawing.marks.canvas import Span
from tracetui.drawing.marks.theme import GLOWS, HEATS

FAINTEST = 0.01
"""A smaller trace is not drawn."""
STRONG = GLOWS // 2
"""From this shade up a trace also has bolder marks, which need no colour."""


def glow(traces: Floats) -> Ints:
    """Each trace's shade, or −1. A trace decays fast at first, so the shades go by its root."""
    size = np.nan_to_num(np.abs(traces)).clip(max=1)
    shade = np.ceil(np.sqrt(size) * GLOWS) - 1
    return np.asarray(np.where(size >= FAINTEST, shade, -1), int)


def glow_ink(shade: int) -> str:
    return f"contrast{' bold' if shade >= STRONG else ''} on glow{shade}"


def glow_legend() -> list[Span]:
    marks = [("►" if shade >= STRONG else "→", glow_ink(shade)) for shade in range(GLOWS)]
    return [("faded ", "dim"), *marks, (" fresh", "dim")]


class Scale(NamedTuple):
    """The values at the ends of the blue ramp."""

    low: float
    high: float

    @classmethod
    def over(cls, values: Floats) -> Scale:
        """The ends are round numbers, which hold still while the values creep."""
        values = values[np.abs(values) < LARGEST]
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        if high - low <= 1e-6 * abs(high):
            low, high = (min(low, 0), max(high, 0)) if high else (0, 1)
        spread = max(high - low, 1e-9)
        unit = 10.0 ** floor(log10(spread))
        unit /= 2 if spread < 3 * unit else 1
        bottom = floor(low / unit + 1e-9)
        return cls(bottom * unit, max(ceil(high / unit - 1e-9), bottom + 1) * unit)

    def shades(self, values: Floats) -> Ints:
        share = (np.nan_to_num(values).clip(*self) - self.low) / (self.high - self.low)
        return np.asarray(share * HEATS, int).clip(max=HEATS - 1)

    def legend(self, swatches: Sequence[Span] = ()) -> list[Span]:
        low, high = (f"{end:z.7g}".replace("-", "−") for end in self)
        swatches = swatches or [(" ", f"contrast on heat{shade}") for shade in range(HEATS)]
        return [(f"{low} ", "dim"), *swatches, (f" {high}", "dim")]
