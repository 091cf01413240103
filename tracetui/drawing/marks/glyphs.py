"""Pictures are drawn in Unicode. This is how they are spelled where a terminal has less."""

import re

lazy from rich.cells import get_character_cell_size

MODES = ("auto", "braille", "blocks", "ascii")
THEMES = ("dark", "light")
"""Named here, so that the command line can check them without loading Rich."""

WORDS = str.maketrans(
    {"λ": "lambda", "α": "alpha", "γ": "gamma", "δ": "delta", "ε": "eps", "τ": "tau"}
    | {"…": "...", "±": "+-", "∞": "inf", "Σ": "sum", "ⁿ": "^(n", "⁻": "-", "¹": "1)"}
)
"""Spellings that take more room, and so must be made before text is laid out."""

SIGNS = {
    "-": "−–─━╌",
    "|": "│┃▌▐▏▎▕▊▋▍",
    "+": "┌┐└┘╭╮╰╯├┤┬┴┼✚",
    "#": "█▇▆▉■",
    "=": "▅▄",
    "_": "▁▂▃",
    '"': "▔▀",
    ".": "·",
    "*": "×◆",
    "@": "●◉",
    "o": "○↺",
    "^": "↑△",
    "A": "▲",
    "v": "↓",
    "V": "▼",
    ">": "→►",
    "<": "←◄",
    "%": "□",
    "&": "◇",
    "~": "≈",
    "'": "′",
    "d": "Δ",
}
_BY_SIGN = {fancy: plain for plain, fancies in SIGNS.items() for fancy in fancies}
_TIMES = re.compile(r"(?<=[\w)∞])·(?=[\w(∞])")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def cells(text: str) -> list[str]:
    """A cell for each column: a letter with its accents, and an empty one after a wide letter."""
    found: list[str] = []
    for char in text:
        if size := get_character_cell_size(char):
            found += (char, "")[:size]
        elif found:
            found[-1 if found[-1] else -2] += char
    return found


def to_ascii(text: str) -> str:
    """The text in ASCII, with every column where it was."""
    return _NOT_ASCII.sub(lambda match: _BY_SIGN.get(match[0]) or "?" * len(cells(match[0])), text)


def spell(text: str, glyphs: str) -> str:
    """Running text as these glyphs can write it. Its width may change."""
    return to_ascii(_TIMES.sub("*", text).translate(WORDS)) if glyphs == "ascii" else text


def choose_glyphs(mode: str, encoding: str | None) -> str:
    if mode != "auto":
        return mode
    return "braille" if (encoding or "").lower().replace("-", "") == "utf8" else "ascii"
