"""What each ink looks like, by theme and by how many colours the terminal has.

An ink is a name from the palette or a colour's number, then any of `bold`, `dim`, `reverse` and
`on NAME`. The name `contrast` is black or white, whichever reads better on that ground.

The colours come from the 256-colour cube, since SSH does not pass on that a terminal has more, and
they contrast blue with orange, which colour-blind people can tell apart.
"""

import os
import re
from functools import cache
from typing import NamedTuple

from rich.color import Color
from rich.style import Style


class Shades(NamedTuple):
    dark: int
    light: int
    dark16: int | None = None
    light16: int | None = None


def _ramp(name: str, *shades: tuple[int, ...]) -> dict[str, Shades]:
    return {f"{name}{index}": Shades(*numbers) for index, numbers in enumerate(shades)}


PALETTE = {
    "page": Shades(234, 231),
    "band": Shades(236, 254),
    "text": Shades(253, 235),
    "dim": Shades(247, 241),
    "faint": Shades(241, 248),
    "key": Shades(117, 25, 14, 4),
    "value": Shades(32, 74, 12, 4),
    "truth": Shades(231, 16, 15, 0),
    "moved": Shades(214, 166, 11, 3),
    "alarm": Shades(213, 127, 13, 5),
    "floor": Shades(235, 255),
    "wall": Shades(242, 246, 8, 7),
    "pit": Shades(53, 225),
    "goal": Shades(35, 35, 2, 2),
    "black": Shades(16, 16),
    "white": Shades(231, 231),
    # Faint to full. With 16 colours the faint ones stay bright, or they would vanish.
    **_ramp("trace", *[(*pair, 11, 3) for pair in ((94, 223), (130, 216), (172, 208), (214, 166))]),
    **_ramp(
        "series",
        (75, 26, 12, 4),
        (214, 166, 11, 3),
        (43, 30, 14, 6),
        (218, 162, 13, 5),
        (229, 94, 15, 0),
        (141, 91, 10, 2),
        (250, 242, 9, 1),
        (202, 124, 6, 12),
        (123, 18, 3, 13),
        (149, 64, 7, 8),
    ),
    # Backgrounds, low to high.
    **_ramp(
        "heat",
        (17, 195),
        (24, 153, 4, 14),
        (25, 117, 4, 14),
        (32, 75, 12, 6),
        (39, 33, 6, 12),
        (81, 26, 14, 4),
        (159, 19, 14, 4),
    ),
    **_ramp(
        "glow",
        (238, 230),
        (94, 223, 3, 11),
        (130, 222, 3, 11),
        (172, 215, 3, 11),
        (214, 208, 11, 3),
        (220, 202, 11, 3),
    ),
    **_ramp("level", *[(number, number) for number in (227, 185, 149, 78, 37, 31, 25, 61, 54, 53)]),
}
SERIES, HEATS, GLOWS = (
    sum(name.startswith(ramp) for name in PALETTE) for ramp in ("series", "heat", "glow")
)
SOLID = ("value", "moved", "key", "glow3", "glow4", "glow5")
"""Backgrounds that carry meaning by being there, and so are kept as reverse video."""

MANY_COLOURS = re.compile(
    r"256col|truecolor|24bit|-direct|alacritty|wezterm|ghostty|kitty|iterm|konsole|mintty|mlterm"
    r"|^(foot|contour|rio|vte|gnome|ms-terminal|vscode)\b",
    re.IGNORECASE,
)
"""In TERM, these name a terminal with at least 256 colours."""


class Theme(NamedTuple):
    name: str = "dark"
    colours: int = 256
    """256, 16 or 0."""

    def number(self, name: str) -> int | None:
        if self.colours == 0 or name == "default":
            return None
        if name.isdecimal():
            return int(name)
        shades = PALETTE[name]
        if self.colours == 16:
            return shades.dark16 if self.name == "dark" else shades.light16
        return shades.dark if self.name == "dark" else shades.light

    def style(self, ink: str, page: bool = True) -> Style:
        """Without `page`, the terminal's own background and text colour show through."""
        return _style(self, ink, page)


def _contrast(theme: Theme, ground: int | None) -> int | None:
    if ground is None:
        return None
    if theme.colours == 16:
        return 15 if ground in (0, 1, 4, 5, 8, 12) else 0
    red, green, blue = ((part / 255) ** 2.2 for part in Color.from_ansi(ground).get_truecolor())
    return theme.number("black" if 0.21 * red + 0.72 * green + 0.07 * blue > 0.18 else "white")


@cache
def _style(theme: Theme, ink: str, page: bool) -> Style:
    name, *words = ink.split()
    ground = words[words.index("on") + 1] if "on" in words else "page"
    back = theme.number(ground)
    fore = _contrast(theme, back) if name == "contrast" else theme.number(name)
    if not page and ground == "page":
        fore, back = None if name in ("text", "truth") else fore, None
    if name == "page" and fore is None:  # text cut out of a solid colour
        fore, back = back, None
    return Style(
        color=Color.default() if fore is None else Color.from_ansi(fore),
        bgcolor=Color.default() if back is None else Color.from_ansi(back),
        bold="bold" in words and fore != 0,  # many terminals turn bold black into grey
        dim="dim" in words or (name == "faint" and fore is None),
        reverse=("reverse" in words) != (ground in SOLID and back is None),
    )


def terminal_colours(color_system: str | None) -> int:
    """Rich's reading of the terminal, and the names it misses when SSH has dropped COLORTERM."""
    if os.environ.get("NO_COLOR") or color_system is None:
        return 0
    known = MANY_COLOURS.search(os.environ.get("TERM", ""))
    return 256 if known or color_system in ("256", "truecolor") else 16
