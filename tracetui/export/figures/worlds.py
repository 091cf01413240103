"""A control learner's traces and values, over its world."""

from collections.abc import Callable
from functools import partial

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.image import AxesImage

from tracetui.arrays import Floats
from tracetui.drawing.marks.axes import LARGEST
from tracetui.drawing.marks.plot import Curve, Plot
from tracetui.export.figures.lines import draw_lines
from tracetui.export.figures.sheet import Panel, literal
from tracetui.runs.control import CarFrame, GridFrame
from tracetui.runs.run import Frame
from tracetui.tasks.car import FLAG, LEFT_WALL, TOP_SPEED
from tracetui.tasks.grids import DIRECTIONS, FLOOR, START, WALL

MOST_CELLS_WITH_ARROWS = 900


def world_panels(frame: Frame, name: str) -> dict[str, Panel]:
    lead = f"{name}: " if name else ""
    if isinstance(frame, CarFrame):
        plane = partial(_draw_plane, path=frame.path)
        return {
            "traces": partial(
                plane, height=frame.trace_at, title=f"{lead}trace z", colours="Oranges"
            ),
            "values": partial(
                plane, height=frame.cost_to_go, title=f"{lead}cost to go, −max Q", colours="Blues"
            ),
        }
    assert isinstance(frame, GridFrame)
    draw = _draw_map if frame.settings.world.layout else _draw_by_state
    return {
        "traces": partial(
            draw, frame=frame, table=frame.traces, title=f"{lead}trace z", colours="Oranges"
        ),
        "values": partial(
            draw, frame=frame, table=frame.values, title=f"{lead}value max Q", colours="Blues"
        ),
    }


def _draw_plane(
    ax: Axes, path: Floats, height: Callable[[Floats, Floats], Floats], title: str, colours: str
) -> None:
    """The car's states, with the way that it came."""
    across, up = np.linspace(LEFT_WALL, FLAG, 160), np.linspace(-TOP_SPEED, TOP_SPEED, 160)
    with np.errstate(all="ignore"):
        heights = height(across[None, :], up[:, None])
    image = ax.imshow(
        np.where(np.abs(heights) <= LARGEST, heights, np.nan),
        cmap=colours,
        origin="lower",
        extent=(LEFT_WALL, FLAG, -TOP_SPEED, TOP_SPEED),
        aspect="auto",
    )
    _add_scale(ax, image, title)
    ax.plot(
        *path.T,
        color="black",
        linewidth=0.8,
        marker="o",
        markevery=[-1],
        scalex=False,
        scaley=False,
    )
    ax.set(xlabel="position", ylabel="velocity")


def _add_scale(ax: Axes, image: AxesImage, title: str) -> None:
    ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1))).ax.tick_params(labelsize=8)
    ax.set_title(literal(title), fontsize=10)
    ax.spines[:].set_visible(True)
    ax.spines[:].set_color("0.6")


def _draw_by_state(ax: Axes, frame: GridFrame, table: Floats, title: str, colours: str) -> None:
    curve = Curve(
        np.arange(float(len(table))), table.max(1), "value" if colours == "Blues" else "moved"
    )
    draw_lines(ax, Plot([curve], "state", y_label=title, whole_x=True))


def _draw_map(ax: Axes, frame: GridFrame, table: Floats, title: str, colours: str) -> None:
    """Each cell is shaded by its largest entry, and has an arrow for each action that holds it."""
    world = frame.settings.world
    assert world.layout is not None
    symbols = np.array([list(row) for row in world.layout.rows])
    floor, (height, width) = np.isin(symbols, [FLOOR, START]), symbols.shape
    table = np.where(np.abs(table) <= LARGEST, table, np.nan)
    most = table.max(1).reshape(symbols.shape)
    image = ax.imshow(np.where(floor, most, np.nan), cmap=colours, interpolation="nearest")
    _add_scale(ax, image, title)
    walls = np.where(symbols == WALL, 0.7, np.nan)
    ax.imshow(walls, cmap="Greys", vmin=0, vmax=1, interpolation="nearest")
    size = min(11, 130 / max(width, 1.4 * height))
    if symbols.size <= MOST_CELLS_WITH_ARROWS:
        pens = np.where(np.ma.filled(image.norm(np.nan_to_num(most)), 0) > 0.6, "white", "black")
        leads = (table == most.reshape(-1, 1)) & (table.min(1) < table.max(1))[:, None]
        for action, letter in enumerate(world.letters):
            y, x = (leads[:, action].reshape(symbols.shape) & floor).nonzero()
            down, across = DIRECTIONS[letter]
            marker = {"U": "^", "R": ">", "D": "v", "L": "<"}[letter]
            at = x + 0.2 * across, y + 0.2 * down
            ax.scatter(*at, (0.5 * size) ** 2, pens[y, x].tolist(), marker=marker, linewidths=0)
    marked = np.argwhere(~np.isin(symbols, [FLOOR, WALL]))
    for row, column in marked[:MOST_CELLS_WITH_ARROWS].tolist():
        ground = {"facecolor": "white", "linewidth": 0, "pad": 0.5, "alpha": 0.8}
        style = {"fontsize": max(0.8 * size, 4), "weight": "bold", "bbox": ground}
        corner = 0.28 if floor[row, column] else 0.0  # clear of the arrows
        symbol = world.layout.rows[row][column]
        ax.text(column - corner, row - corner, symbol, style, ha="center", va="center_baseline")
    wind = world.layout.wind
    ax.set_xticks(range(len(wind)), [str(gust) for gust in wind], fontsize=8)
    ax.set(yticks=[], xlabel="wind" if wind else "")
