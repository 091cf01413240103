"""Redraws screenshots/ from the real app. It needs the font DejaVu Sans Mono."""

import asyncio
import sys
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tests.harness import use
from tracetui.drawing.marks.svg import BLOCKS

STILLS = {
    "walk": ("--episode 3", "", (120, 40)),
    "sweep": ("", "2", (120, 32)),
    "compare": ("--episode 3 --tab compare", "", (120, 40)),
    "returns": ("--tab returns --lambda 0.8 --alpha 0.1 --trace accumulating", "", (120, 40)),
    "control": ("--task maze --step 1905", "", (120, 40)),
    "car": ("--task car --step 9030", "", (120, 40)),
    "tour": ("--lesson 4", "]", (80, 24)),
}
FILM_SIZE, FILM_EPISODES, FILM_FRAMES, FRAME_SECONDS = (100, 34), 3, 200, 0.1
WIDE, HIGH, FONT_SIZE = 11, 21, 18

BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


@cache
def cell_picture(char, style):
    ink, ground = (each.get_truecolor() for each in (style.color, style.bgcolor))
    ink, ground = (ground, ink) if style.reverse else (ink, ground)
    picture = Image.new("RGB", (WIDE, HIGH), ground)
    pen = ImageDraw.Draw(picture)
    if char in BLOCKS:  # fonts leave seams between them
        sides = zip(BLOCKS[char], (WIDE, HIGH) * 2, strict=True)
        picture.paste(ink, tuple(round(share * size) for share, size in sides))
    elif "⠀" <= char <= "⣿":
        for bit, (x, y) in enumerate(BRAILLE_DOTS):
            if ord(char) >> bit & 1:
                pen.circle(((x + 0.4) * WIDE / 2, (y + 0.4) * HIGH / 4), 1.5, ink)
    else:
        font = ImageFont.truetype(f"DejaVuSansMono{'-Bold' * style.bold}.ttf", FONT_SIZE)
        pen.text((0, -1), char, ink, font)
    return picture


def shoot(user):
    canvas, palette = user.app.picture.canvas, user.app.picture.palette
    size = WIDE * (canvas.width + 2), HIGH * canvas.height + 2 * WIDE
    picture = Image.new("RGB", size, palette.style("text").bgcolor.get_truecolor())
    for y, (chars, inks) in enumerate(zip(canvas.chars, canvas.inks, strict=True)):
        for x, (char, ink) in enumerate(zip(chars, inks, strict=True)):
            picture.paste(cell_picture(char, palette.style(ink)), (WIDE * (x + 1), WIDE + HIGH * y))
    return picture


async def still(file, options, keys, size):
    async with use(f"--paused {options}", size) as user:
        await user.press(*keys)
        shoot(user).save(file, optimize=True)


async def film(file):
    """What a new user sees without a key: the trace fades, and the first rewards flow back."""
    frames = []
    async with use("", FILM_SIZE) as user:
        while user.frame.finished < FILM_EPISODES and len(frames) < FILM_FRAMES:
            await user.wait(FRAME_SECONDS)
            frames.append(shoot(user))
    colours = frames[-1].quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (each.quantize(palette=colours, dither=Image.Dither.NONE) for each in frames)
    milliseconds = [1000 * FRAME_SECONDS] * len(rest) + [3000]
    first.save(file, save_all=True, append_images=rest, duration=milliseconds, loop=0)


if __name__ == "__main__":
    folder = Path(*sys.argv[1:2] or [Path(__file__).parent.parent / "screenshots"])
    folder.mkdir(exist_ok=True)
    asyncio.run(film(folder / "demo.gif"))
    for name, shot in STILLS.items():
        asyncio.run(still(folder / f"{name}.png", *shot))
