"""A figure's panels, and their way to a file or to a notebook's axes."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from textwrap import fill
from typing import Any

lazy from matplotlib import pyplot, rc_context
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from matplotlib.font_manager import findfont, fontManager, get_font
lazy from matplotlib.text import Text

from tracetui.errors import Mention, Refusal, inert
from tracetui.settings.options import read_named
from tracetui.settings.parsing import choice

type Panel = Callable[[Axes], None]
STYLE: dict[Any, Any] = {
    "font.size": 11,
    "text.usetex": False,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # publishers turn down the default, Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "tracetui",
}
UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
"""So that the same command writes the same bytes."""


@dataclass(frozen=True)
class Sheet:
    caption: str
    rows: Sequence[Mapping[str, Panel]]
    """Panels side by side, by name. The last of all is the one to show if only one is."""
    size: tuple[float, float] = (6.4, 4.8)
    """In inches."""


def need_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise Refusal("figures need matplotlib, the extra 'plot': pip install matplotlib")


def literal(text: str) -> str:
    """Text that matplotlib will not take for a formula."""
    return "\n".join(map(inert, text.split("\n"))).replace("$", r"\$")


def render(sheet: Sheet, format: str) -> bytes:
    need_matplotlib()
    with rc_context(STYLE), warnings.catch_warnings():
        # Those of letters that no font has, or of names too long for their panel.
        warnings.simplefilter("ignore", UserWarning)
        figure = Figure(sheet.size, layout="constrained")
        caption = _balanced(sheet.caption, int(sheet.size[0] * 12))
        figure.suptitle(literal(caption), fontsize=9.5, color="0.25")
        grid = figure.add_gridspec(len(sheet.rows), 2)
        for y, row in enumerate(sheet.rows):
            for x, panel in enumerate(row.values()):
                _draw(panel, figure.add_subplot(grid[y, x] if len(row) > 1 else grid[y, :]))
        _add_fonts(figure)
        file = io.BytesIO()
        figure.savefig(file, format=format, metadata=UNDATED.get(format))
    return file.getvalue()


def _balanced(text: str, width: int) -> str:
    """The text in lines of like length, which do not part a name from its number."""
    tied = re.sub(r"(?<=\w) (?=[\d−])", "\xa0", text)
    lines = len(text) // width + 1
    return fill(tied, len(text) // lines + 10, break_on_hyphens=False).replace("\xa0", " ")


def draw_panel(sheet: Sheet, ax: Axes | None, name: str | None = None) -> Axes:
    """On the axes, or on those of a new pyplot figure."""
    panels = {name: panel for row in sheet.rows for name, panel in row.items()}
    panel = panels[read_named(Mention("view"), choice(panels), name or list(panels)[-1])]
    if ax is None:
        need_matplotlib()
        ax = pyplot.figure(layout="constrained").add_subplot()
    _draw(panel, ax)
    return ax


def _draw(panel: Panel, ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    panel(ax)


def _add_fonts(figure: Figure) -> None:
    """For names in a script that the usual font lacks, fall back on any installed that has it."""
    texts = figure.findobj(Text)
    families = list(texts[0].get_fontfamily())
    missing = {ord(char) for text in texts for char in text.get_text() if char.isprintable()}
    missing -= set(get_font(findfont(texts[0].get_fontproperties())).get_charmap())
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        if not missing:
            break
        if "Last Resort" in font.name:
            continue
        has = missing & set(get_font(font.fname).get_charmap())
        if has:
            families.append(font.name)
            missing -= has
    for text in texts:
        text.set_fontfamily(families)
