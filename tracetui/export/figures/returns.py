"""The forward view as a figure: the n-step returns and their weights, or the λ-return against λ."""

from functools import partial

import numpy as np
lazy from matplotlib.axes import Axes

from tracetui.arrays import Floats
from tracetui.drawing.marks.axes import LARGEST
from tracetui.drawing.tabs.lambda_returns import lambda_plot
from tracetui.drawing.wording import number
from tracetui.export.captions import describe_moment
from tracetui.export.figures.lines import BLUE, GREY, ORANGE, draw_lines
from tracetui.export.figures.sheet import Sheet
from tracetui.runs.forward_view import ForwardView, look_ahead
from tracetui.runs.prediction import WalkFrame

MOST_RETURNS = 30


def returns_sheet(*frames: WalkFrame) -> Sheet:
    """Several frames are the same moment at several λ."""
    caption = describe_moment(frames)
    if len(frames) > 1:
        return Sheet(caption, [{"lambda": partial(draw_lines, plot=lambda_plot(frames))}])
    view = look_ahead(frames[0])
    rows = [
        {"returns": partial(_draw_returns, view=view)},
        {"weights": partial(_draw_weights, view=view)},
    ]
    return Sheet(caption, rows, (6.4, 5.2))


def _set_steps(ax: Axes, view: ForwardView) -> tuple[int, Floats]:
    """How many returns are drawn singly, and the places of those, the rest, and the full one."""
    steps = len(view.weights)
    singly = steps - 1 if steps <= MOST_RETURNS + 2 else MOST_RETURNS
    places = np.arange(1.0, singly + 1)
    stride = 1 if singly <= 15 else 2 if singly <= 22 else 5
    ticks = {n: str(n) for n in range(stride, singly + 1 - stride // 2, stride)} | {1: "1"}
    if singly < steps - 1:
        ticks[singly + 3] = f"{singly + 1}–{steps - 1:,}"
        places = np.append(places, singly + 3)
    full = singly + 1 if len(places) == singly else singly + 8
    ticks[full] = "full"
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.set(xlabel="n, the steps looked ahead", xlim=(0.3, full + 0.7))
    return singly, np.append(places, full)


def _draw_weights(ax: Axes, view: ForwardView) -> None:
    singly, places = _set_steps(ax, view)
    between = [view.weights[singly:-1].sum()] * (len(places) - singly - 1)
    weights = [*view.weights[:singly], *between, view.weights[-1]]
    bars = ax.bar(places, weights, 0.8, color=[BLUE] * singly + [GREY] * len(between) + [ORANGE])
    named = [len(places) <= 12 or index >= singly or not index for index in range(len(places))]
    texts = [
        number(weight, 3) if shown else "" for weight, shown in zip(weights, named, strict=True)
    ]
    ax.bar_label(bars, texts, fontsize=8.5, padding=2)
    ax.margins(y=0.12)
    ax.set_ylabel("weight")


def _draw_returns(ax: Axes, view: ForwardView) -> None:
    singly, places = _set_steps(ax, view)
    returns = np.where(np.abs(view.n_step_returns) <= LARGEST, view.n_step_returns, np.nan)
    ax.plot(places[:singly], returns[:singly], "o-", color=BLUE, markersize=5, linewidth=1)
    ax.plot(places[-1], returns[-1], "s", color=ORANGE, markersize=7)
    blend = view.lambda_return
    if abs(blend) <= LARGEST:
        ax.axhline(blend, color="black", linewidth=1)
        name = f" {'λ-return' if view.blended else 'target'}\n {number(blend, 3)}"
        ax.text(1, blend, name, fontsize=10, va="center", transform=ax.get_yaxis_transform())
    ax.margins(y=0.1)
    ax.set_ylabel("n-step return")
