"""Redraws screenshots/ from the real app. It needs the fonts Fira Code and DejaVu."""

import asyncio
import io
from pathlib import Path

import resvg_py
from PIL import Image

from tests.harness import use
from tracetui.app.dialogs.export import as_svg

FOLDER = Path(__file__).parent.parent / "screenshots"
STILLS = {
    "walk": ("--step 600", "e", (120, 40)),
    "sweep": ("", "2", (120, 32)),
    "compare": ("--step 600", "3ce", (120, 40)),
    "returns": ("--step 505 --alpha 0.1 --lambda 0.8 --trace accumulating", "4", (120, 32)),
    "control": ("--task maze --lambda 0.8", "e" * 11 + "s" * 11, (120, 40)),
    "tour": ("", "T]]]]]", (80, 24)),
}
FILM_STARTS_AT = 486


def photograph(canvas, palette, width):
    png = resvg_py.svg_to_bytes(
        svg_string=as_svg(canvas, palette), monospace_family="DejaVu Sans Mono", width=width
    )
    return Image.open(io.BytesIO(png))


def shoot(user, pixels_a_column=11):
    picture = user.app.picture
    return photograph(picture.canvas, picture.palette, pixels_a_column * picture.canvas.width)


async def still(name, options, keys, size):
    async with use(f"--paused {options}", size) as user:
        await user.press(*keys)
        shoot(user).quantize(256).save(FOLDER / f"{name}.png", optimize=True)


async def film():
    """An episode's last steps, its reward, and the same step again with the other trace."""
    frames = []
    async with use(f"--step {FILM_STARTS_AT}", (100, 34)) as user:
        while not user.frame.end:
            await user.wait(1 / 8)
            frames.append(shoot(user, 9))
        await user.press("t")
        frames.append(shoot(user, 9))
    flat = [Image.alpha_composite(Image.new("RGBA", f.size, "white"), f) for f in frames]
    colours = flat[-1].convert("RGB").quantize(128)
    first, *rest = (f.convert("RGB").quantize(palette=colours, dither=0) for f in flat)
    milliseconds = [160] * (len(frames) - 2) + [2200, 2200]
    first.save(
        FOLDER / "demo.gif", save_all=True, append_images=rest, duration=milliseconds, loop=0
    )


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, shot in STILLS.items():
        asyncio.run(still(name, *shot))
    asyncio.run(film())
