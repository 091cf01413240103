"""The mountain car: on its hill, and in the plane of position and velocity."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.drawing.marks.bars import RISING
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.marks.theme import HEATS
from tracetui.drawing.tabs.grid import AGENT, AGENT_INK, HALO
from tracetui.drawing.tabs.ramps import STRONG, Scale, glow
from tracetui.drawing.wording import number
from tracetui.runs.control import CarFrame
from tracetui.tasks.car import FLAG, LEFT_WALL, TOP_SPEED

POSITIONS, VELOCITIES = (LEFT_WALL, FLAG), (-TOP_SPEED, TOP_SPEED)
PUSHES = " ◄◄◄ ", "  ○  ", " ►►► "
SKY, SUMMIT = 3, 5
"""The rows over the hilltop and the columns past it, for the car and the flag."""
HEAT_LETTERS, GLOW_LETTERS = " .:-=+%", "oooOOO"
"""For terminals without colour. On others a letter in the colour of its ground is not seen."""
TILES = [
    (letter, f"{ramp}{shade} on {ramp}{shade}")
    for ramp, letters in (("heat", HEAT_LETTERS), ("glow", GLOW_LETTERS))
    for shade, letter in enumerate(letters)
]
PATH_SHOWN = 120
"""Steps: a swing and a half."""
GUTTER = 5
PIXEL = 2
"""Columns to a point of the plane, which makes it square."""


def _cells(values: Floats | float, ends: tuple[float, float], count: int) -> Ints:
    share = (np.asarray(values) - ends[0]) / (ends[1] - ends[0])
    return np.asarray(share * count, int).clip(0, count - 1)


def _middles(ends: tuple[float, float], count: int) -> Floats:
    return ends[0] + (np.arange(count) + 0.5) / count * (ends[1] - ends[0])


def car_legend() -> Line:
    return [
        *(
            (f" {AGENT} ", AGENT_INK),
            (" car   ", "dim"),
            ("···", "contrast on heat0"),
            (" path   ", "dim"),
        ),
        *(("ooo", TILES[HEATS + HALO][1]), (" tiles that share the trace   ", "dim")),
        *(("│", "goal on goal"), (" flag", "dim")),
    ]


def ramp_legends(scale: Scale) -> tuple[Line, Line]:
    """The legends of the trace and of the cost-to-go."""
    return [("faded ", "dim"), *TILES[HEATS + 1 :], (" fresh", "dim")], scale.legend(TILES[:HEATS])


def draw_hill(canvas: Canvas, frame: CarFrame) -> None:
    canvas = canvas.view(1, 0, canvas.width - 2)
    length = canvas.width - SUMMIT
    if length < 8 or canvas.height <= SKY:
        return
    heights = np.pad(1 + np.sin(3 * _middles(POSITIONS, length)), (0, SUMMIT), "edge")
    eighths = (4 + 4 * min(canvas.height - SKY - 0.5, length / 4) * heights).astype(int)
    for y in range(canvas.height):
        filled = (eighths - 8 * (canvas.height - 1 - y)).clip(0, 8)
        canvas.text(0, y, "".join(RISING[level] for level in filled.tolist()), "wall")
    road = (canvas.height - 1 - (eighths + 5) // 8).tolist()
    canvas.line(length + 2, road[-1] - 1, [("│", "text"), ("##", "goal on goal")])
    canvas.text(length + 2, road[-1], "│")
    x = max(int(_cells(frame.next_state[0], POSITIONS, length)), 2)
    canvas.text(x - 2, road[x] - 1, PUSHES[frame.action if frame.step else 1], "truth reverse")
    canvas.text(x - 2, road[x], "●───●", "truth")


def draw_plane(canvas: Canvas, frame: CarFrame, scale: Scale) -> None:
    """Velocity runs up the side, so the car circles clockwise."""
    area = canvas.view(GUTTER, 0, (canvas.width - GUTTER - 2) // PIXEL * PIXEL, canvas.height - 1)
    if area.width < 4 or area.height < 2:
        return
    across, upright = area.width // PIXEL, VELOCITIES[::-1]
    places = np.meshgrid(_middles(POSITIONS, across), _middles(upright, area.height))
    heat, shades = scale.shades(frame.cost_to_go(*places)), glow(frame.trace_at(*places))
    path = frame.path[-PATH_SHOWN:]
    xs, ys = _cells(path[:, 0], POSITIONS, across), _cells(path[:, 1], upright, area.height)
    # The halo of tiles has one shade: each further one would cost a fifth more bytes.
    tiles = np.where(shades > STRONG, HEATS + HALO, heat)
    tiles[ys, xs] = np.where(shades > 0, HEATS + shades, heat)[ys, xs]
    for y, row in enumerate(tiles.tolist()):
        runs = ((TILES[tile], PIXEL * len(list(run))) for tile, run in groupby(row))
        area.line(0, y, [(char * length, ink) for (char, ink), length in runs])
    for x, y in set(zip(xs.tolist(), ys.tolist(), strict=True)):
        if tiles[y, x] < HEATS:
            area.text(PIXEL * x, y, "·", f"contrast on heat{tiles[y, x]}")
    area.text(0, 0, "↑ velocity", f"contrast on heat{heat[0, 0]}")  # a corner that no car reaches
    area.text(PIXEL * xs[-1], ys[-1], AGENT.ljust(PIXEL), AGENT_INK)

    for y in range(area.height):
        canvas.text(GUTTER + area.width, y, "│", "goal on goal")
    for speed in (*VELOCITIES, 0):
        text = number(speed, 2, sign=True).replace("0.", ".") if speed else "0"
        canvas.text(0, int(_cells(speed, upright, area.height)), text.rjust(GUTTER - 1), "dim")
    below = canvas.view(GUTTER, area.height, area.width + 1)
    below.text(0, 0, number(POSITIONS[0], 1), "dim")
    below.centre(0, "position →", "dim")
    below.right(0, [(number(POSITIONS[1], 1), "dim")], margin=0)


def cost_scale(frames: Sequence[CarFrame]) -> Scale:
    """The cost-to-go's scale. It starts some way up, or each early step would redraw the plane."""
    places = np.meshgrid(_middles(POSITIONS, 16), _middles(VELOCITIES, 16))
    least = [0, 1 / max(1 - frames[0].settings.gamma, 0.02)]
    return Scale.over(
        np.concatenate([least, *(frame.cost_to_go(*places).ravel() for frame in frames)])
    )
