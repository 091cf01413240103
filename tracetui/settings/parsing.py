"""Readers for what users type as an option's value. Each returns the value or refuses it."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal, InvalidOperation
from unicodedata import normalize

from tracetui import limits
from tracetui.errors import Refusal, quoted

type Steering = tuple[tuple[int, str], ...]
"""Forced moves, in order: the step, counted from 0, and the direction's letter."""


def _decimal(text: str) -> Decimal:
    try:
        value = Decimal(text.replace("−", "-"))
    except InvalidOperation:
        raise Refusal(f"{quoted(text)} is not a number") from None
    if not value.is_finite():
        raise Refusal(f"{quoted(text)} is not a finite number")
    if value and not -300 < value.adjusted() < 300:
        raise Refusal(f"{quoted(text)} is too large or too small a number")
    return value


def number(lowest: float, highest: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        value = float(_decimal(text)) + 0.0  # adding zero turns -0 into 0
        if not lowest <= value <= highest:
            raise Refusal(f"{quoted(text)} is not between {lowest:g} and {highest:g}")
        return value

    return read


def whole(lowest: int, highest: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        value = _decimal(text)
        if not lowest <= value <= highest:
            raise Refusal(f"{quoted(text)} is not between {lowest:,} and {highest:,}")
        if value != int(value):
            raise Refusal(f"{quoted(text)} is not a whole number")
        return int(value)

    return read


def choice(names: Iterable[str]) -> Callable[[str], str]:
    def read(text: str) -> str:
        name = text.strip().lower()
        if name not in names:
            raise Refusal(f"{quoted(text)} is not one of {', '.join(names)}")
        return name

    return read


def several[Value](text: str, read: Callable[[str], Value], ranges: bool) -> tuple[Value, ...]:
    """A list such as 0,0.5,0.9. Where `ranges`, an item may be an inclusive FROM:TO:STEP."""
    values: dict[Value, None] = {}
    for item in filter(str.strip, text.split(",")):
        items = _expand(item, read) if ranges and ":" in item else [item]
        values.update(dict.fromkeys(map(read, items)))
        if len(values) > limits.CELLS:
            raise Refusal(f"the list is over the limit of {limits.CELLS:,} cells")
    if not values:
        raise Refusal("the list is empty")
    return tuple(values)


def _expand(text: str, read: Callable[[str], object]) -> list[str]:
    parts = text.split(":")
    if len(parts) != 3:
        raise Refusal(f"the range {quoted(text)} is not FROM:TO:STEP")
    # Decimal arithmetic keeps 0.05:1:0.05 on the numbers that were meant.
    first, last, step = map(_decimal, parts)
    read(parts[0])
    read(parts[1])
    if step <= 0 or last < first:
        raise Refusal(f"the range {quoted(text)} must go upward, by a step above 0")
    if (last - first) / step >= limits.CELLS:
        raise Refusal(f"the range {quoted(text)} is over the limit of {limits.CELLS:,} cells")
    return [str(first + k * step) for k in range(int((last - first) / step) + 1)]


def write_numbers(values: tuple[float, ...]) -> str:
    """The inverse of `several`, with evenly spaced stretches as ranges."""
    exact = [Decimal(repr(value)) for value in values]
    items, first = [], 0
    while first < len(exact):
        last = min(first + 1, len(exact) - 1)
        step = exact[last] - exact[first]
        while last + 1 < len(exact) and exact[last + 1] - exact[last] == step:
            last += 1
        if last - first < 3 or step <= 0:
            last = first
        parts = [exact[first], exact[last], step] if last > first else [exact[first]]
        items.append(":".join(repr(float(part)).removesuffix(".0") for part in parts))
        first = last + 1
    return ",".join(items)


def read_steering(text: str) -> Steering:
    """RRL forces the first three moves, and 40:LR,90:R those after 40 and 90 steps."""
    moves: dict[int, str] = {}
    for item in text.upper().replace(" ", "").split(","):
        match = re.fullmatch(r"(?:([0-9]{1,9}):)?([URDLN]+)", item)
        if not match:
            raise Refusal(f"{quoted(item)} is not moves such as RRL, or STEP:RRL")
        for step, letter in enumerate(match[2], int(match[1] or 0)):
            if moves.setdefault(step, letter) != letter:
                raise Refusal(f"two different moves are given after {step} steps")
    return tuple(sorted(moves.items()))


def write_steering(moves: Steering) -> str:
    parts, expected = [], 0
    for step, letter in moves:
        parts.append(letter if step == expected else f",{step}:{letter}")
        expected = step + 1
    return "".join(parts).lstrip(",")


class ValuesByName(str):
    """Text such as A=0.5,B=1."""

    def numbers(self) -> dict[str, float]:
        pairs = re.findall(r"\s*([^=]+?)\s*=([^,=]*)(?:,|$)", self)
        if len(pairs) != self.count("=") or not re.search("=[^,]*,?\\s*$", self):
            raise Refusal(f"{quoted(self)} is not a number, or a list such as A=0.5,B=1")
        if len(dict(pairs)) < len(pairs):
            raise Refusal(f"{quoted(self)} names a state twice")
        return {normalize("NFC", name): INITIAL(text) for name, text in pairs}


INITIAL = number(-1e6, 1e6)


def read_initial(text: str) -> float | ValuesByName:
    if "=" not in text:
        return INITIAL(text)
    ValuesByName(text).numbers()
    return ValuesByName(text)
