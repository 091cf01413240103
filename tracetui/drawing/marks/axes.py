"""An axis: which values it spans, and round numbers to label it with."""

from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np

from tracetui.arrays import Floats

LARGEST = 1e300


@dataclass(frozen=True)
class Axis:
    """`low` and `high` are exponents where the axis is logarithmic."""

    low: float
    high: float
    log: bool = False
    whole: bool = False

    @classmethod
    def over(cls, values: Floats, log: bool = False, whole: bool = False) -> Axis:
        usable = values[(np.abs(values) <= LARGEST) & ((values > 0) | (not log))]
        usable = np.log10(usable.clip(1 / LARGEST)) if log else usable
        low, high = (float(usable.min()), float(usable.max())) if len(usable) else (0.0, 1.0)
        if high - low <= 1e-9 * max(abs(low), 1e-90):
            margin = 1.0 if log else abs(low) / 10 or 1.0
            low, high = low - margin if low != 0 else low, high + margin
        return cls(low, high, log, whole)

    def padded(self, share: float = 0.04) -> Axis:
        margin = (self.high - self.low) * share
        low = self.low if self.low == 0 and not self.log else self.low - margin
        return Axis(low, self.high + margin, self.log, self.whole)

    def place(self, values: Floats | float) -> Floats:
        """Where the values lie along the axis: 0 at the low end and 1 at the high one."""
        with np.errstate(all="ignore"):
            scaled = np.log10(values) if self.log else np.asarray(values, float)
            return np.asarray((scaled - self.low) / (self.high - self.low))

    def value(self, places: Floats) -> Floats:
        """The inverse of `place`, held to what a float can take."""
        scaled = self.low + places * (self.high - self.low)
        return 10 ** scaled.clip(-300, 300) if self.log else scaled.clip(-LARGEST, LARGEST)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Each tick's place along the axis, and its label."""
        if not self.log or self.high - self.low < 0.7:
            low, high = (10**self.low, 10**self.high) if self.log else (self.low, self.high)
            values, step = _round_numbers(low, high, most, self.whole)
            labels = [_label(value, step) for value in values]
        else:
            powers, _ = _round_numbers(max(self.low, -308), min(self.high, 308), most, whole=True)
            values = [10.0**power for power in powers]
            per_decade = most / (self.high - self.low)
            if per_decade >= 2:
                digits = (1, 2, 5) if per_decade >= 3 else (1, 3)
                decades = range(floor(self.low), ceil(self.high))
                values = [digit * 10.0**power for power in decades for digit in digits]
            labels = [_label(value, value) for value in values]
        places = self.place(np.array(values)).tolist()
        return [tick for tick in zip(places, labels, strict=True) if -1e-9 <= tick[0] <= 1 + 1e-9]


def _round_numbers(low: float, high: float, most: int, whole: bool) -> tuple[list[float], float]:
    rough = max((high - low) / max(most, 1), 1 if whole else 1e-300)
    unit = 10.0 ** floor(log10(rough))
    step = unit * next(digit for digit in (1, 2, 5, 10) if digit * unit >= rough * (1 - 1e-9))
    return [k * step for k in range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1)], step


def _label(value: float, step: float) -> str:
    if value and not 1e-4 <= abs(value) < 1e5:
        digits, exponent = f"{value:.2e}".split("e")
        text = f"{float(digits):g}e{int(exponent)}"
    else:
        text = f"{value:z.{min(max(-floor(log10(step) + 1e-9), 0), 6)}f}"
    return text.replace("-", "−")
