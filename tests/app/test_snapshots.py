"""Whole screens, with their colours. To accept a change: make test ARGS=--update-snapshots"""

from pathlib import Path
from string import ascii_letters, digits, punctuation

import pytest

from tests.harness import use
from tracetui.drawing.marks.glyphs import cells
from tracetui.drawing.marks.theme import PALETTE, Theme

LETTERS = ascii_letters + digits + punctuation
NAMES = {Theme().style(name).color.get_truecolor(): name for name in reversed(PALETTE)}
SMALL, LARGE = (80, 24), (120, 40)
SCREENS = {
    "walk": ("--step 560", "e", LARGE),
    "walk-small": ("--step 520 --trace accumulating", "", SMALL),
    "walk-opening": ("", "", SMALL),
    "walk-panels": ("--episode 1 --panels walker,value", "", SMALL),
    "walk-tiny": ("--step 520", "", (20, 6)),
    "walk-ascii": ("--step 520 --glyphs ascii", "", SMALL),
    "walk-diverged": ("--step 2000 --trace accumulating --alpha 1", "", LARGE),
    "walk1000": ("--task walk1000 --features groups:10 --alpha 0.05 --step 5000", "", SMALL),
    "walk-student": ("--task student --step 16", "", SMALL),
    "walk-batch": ("--task example6.4 --method batch --episode 8", "", SMALL),
    "sweep": ("", "2", SMALL),
    "sweep-heat": ("", "2v", SMALL),
    "compare": ("--step 520", "3c", SMALL),
    "compare-piled": ("--tab compare --step 566", "", SMALL),
    "returns": ("--tab returns", "", SMALL),
    "returns-large": ("--tab returns --step 505 --pair dutch", "", LARGE),
    "returns-student": ("--task student --tab returns", "", LARGE),
    "car": ("--task car --step 9030", "", SMALL),
    "editor": ("--task maze", ["E", "right", "up", "up", "right", "w"], SMALL),
    "control": ("--task maze --step 1500", "", SMALL),
    "example": ("", "5ce", SMALL),
    "help": ("", "?", SMALL),
    "form": ("", "o", SMALL),
    "export": ("--step 5", "x", SMALL),
    "form-control": ("--task cliff", "o", SMALL),
    "tour": ("", "T]]]", SMALL),
}


def colour_name(colour):
    if colour is None or colour.is_default:
        return "default"
    return NAMES.get(colour.get_truecolor(), colour.get_truecolor().hex)


def describe(style, char):
    """What can be seen of a style: on a blank, only the ground."""
    flags = [flag for flag in ("bold", "dim", "reverse", "underline") if getattr(style, flag)]
    seen = [colour_name(style.color), *flags] if char != " " or style.reverse else ["blank"]
    return " ".join([*seen, "on", colour_name(style.bgcolor)]).removesuffix(" on page")


def with_colours(user):
    """The characters; the same screen with a letter for each cell's colours; and their key."""
    rows = [
        [describe(style, char) for text, style, _ in strip for char in cells(text)]
        for strip in user.app.screen._compositor.render_strips()
    ]
    used = sorted({each for row in rows for each in row} - {"blank"})
    letters = dict(zip(used, LETTERS[: len(used)], strict=True))
    picture = ("".join(letters.get(each, " ") for each in row).rstrip() for row in rows)
    key = (f"{letter}  {each}" for each, letter in letters.items())
    return "\n".join([user.text, *picture, "", *key, ""])


@pytest.mark.parametrize("name", SCREENS)
async def test_screen(name, request):
    options, keys, size = SCREENS[name]
    async with use(f"--paused {options}", size) as user:
        await user.press(*keys)
        screen = with_colours(user)
    stored = Path(__file__).with_name("snapshots") / f"{name}.txt"
    if request.config.getoption("--update-snapshots"):
        stored.write_text(screen, "utf-8")
    assert screen == stored.read_text("utf-8")
