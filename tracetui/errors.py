"""The one error that users cause, and the means to quote their text safely."""

import reprlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Mention(NamedTuple):
    """An option in a message, perhaps with a value. Each interface has its own words for it."""

    name: str
    value: object = None


class Refusal(ValueError):
    """Input that cannot be used. Its parts make one line, which names the cause."""

    def __init__(self, *parts: str | Mention) -> None:
        super().__init__(*parts)

    def worded(self, word: Callable[[Mention], str]) -> str:
        return "".join(word(part) if isinstance(part, Mention) else part for part in self.args)

    def __str__(self) -> str:
        return self.worded(_as_flag)


def _as_flag(option: Mention) -> str:
    flag = "--lambda" if option.name == "lam" else f"--{option.name}"
    return flag if option.value is None else f"{flag} {option.value}"


@contextmanager
def as_keywords(**given: object) -> Iterator[None]:
    """For Python: a refusal names `lam=2`, where the command line's names `--lambda`."""

    def keyword(option: Mention) -> str:
        value = given.get(option.name) if option.value is None else option.value
        is_plain = isinstance(value, str | int | float | list | tuple | dict | range)
        return f"{option.name}={reprlib.repr(value) if is_plain else ''}"

    try:
        yield
    except Refusal as refusal:
        raise Refusal(refusal.worded(keyword)) from refusal.__cause__


def inert(text: str) -> str:
    """Spell out control characters, so that the text cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted(text: object, longest: int = 60) -> str:
    """A user's text, fit to stand in a one-line message."""
    shown = str(text)
    if len(shown) > longest:
        shown = f"{shown[: longest // 2]}...{shown[-longest // 2 :]}"
    return f"'{inert(shown)}'"
