"""Whole screens as text. After a change to a picture: make test ARGS=--update-snapshots"""

from pathlib import Path

import pytest

from tests.harness import use

SMALL, LARGE = (80, 24), (120, 40)
SCREENS = {
    "walk": ("--step 560", "e", LARGE),
    "walk-small": ("--step 520 --trace accumulating", "", SMALL),
    "walk-tiny": ("--step 520", "", (20, 6)),
    "walk-ascii": ("--step 520 --glyphs ascii", "", SMALL),
    "walk-diverged": ("--step 2000 --trace accumulating --alpha 1", "", LARGE),
    "walk1000": ("--task walk1000 --features groups:10 --alpha 0.05 --step 5000", "", SMALL),
    "sweep": ("", "2", SMALL),
    "sweep-heat": ("", "2v", SMALL),
    "compare": ("--step 520", "3c", SMALL),
    "returns": ("--step 505", "4", SMALL),
    "control": ("--task maze --step 1500", "", SMALL),
    "example": ("", "5ce", SMALL),
    "help": ("", "?", SMALL),
    "form": ("", "o", SMALL),
    "export": ("--step 5", "x", SMALL),
    "tour": ("", "T]]]", SMALL),
}


@pytest.mark.parametrize("name", SCREENS)
async def test_screen(name, request):
    options, keys, size = SCREENS[name]
    async with use(f"--paused {options}", size) as user:
        await user.press(*keys)
        text = user.text
    stored = Path(__file__).with_name("snapshots") / f"{name}.txt"
    if request.config.getoption("--update-snapshots"):
        stored.write_text(text, "utf-8")
    assert text == stored.read_text("utf-8")
