"""The numbers that a slide's text can name. Each is read from the screen as it stands.

A tour may come from anyone, so a name in braces is only ever looked up in NUMBERS.
"""

import re
from collections.abc import Callable, Sequence
from operator import attrgetter
from string import Formatter
from typing import Any, NamedTuple

import numpy as np

from tracetui.app.first_screen import FirstScreen
from tracetui.drawing.tabs.agreement import gap_text
from tracetui.drawing.tabs.control import strengthened
from tracetui.drawing.tabs.sweep_wording import cell_label, score_text, series_labels
from tracetui.drawing.wording import number, state_name
from tracetui.errors import Refusal, quoted
from tracetui.runs.forward_view import PAIRINGS, look_ahead

UNKNOWN = "…"
PREDICTION = ("walk", "compare", "returns")
PLAYING = (*PREDICTION, "control")
FIELD = re.compile(r"([a-z_]+)(?:\[([^\[\]]{1,60})\])?")


class CaptionNumber(NamedTuple):
    tabs: tuple[str, ...]
    read: Callable[[Any, Any], object]
    """From the page and the index."""
    takes: str | None = None
    """What goes in square brackets: a learner, a state, a step count or a pair."""


def _of_a_learner(
    read: Callable[[Any], object] | str, tabs: tuple[str, ...] = PLAYING
) -> CaptionNumber:
    get = attrgetter(read) if isinstance(read, str) else read
    return CaptionNumber(tabs, lambda page, at: get(page.player.frames[at]), "learner")


def _of_a_state(name: str) -> CaptionNumber:
    get = attrgetter(name)
    return CaptionNumber(PREDICTION, lambda page, at: get(page.player.frames[0])[at], "state")


def _looking_ahead(read: Callable[[Any, Any], object], index: str | None = None) -> CaptionNumber:
    return CaptionNumber(
        PREDICTION, lambda page, at: read(look_ahead(page.player.frames[0]), at), index
    )


def _of_a_curve(best: bool, read: Callable[[Any, Any], object]) -> CaptionNumber:
    """The first learning curve or the best, at its own best α."""

    def of_page(page: Any, _: object) -> object:
        row = page.result.ranking()[0][0] if best else 0
        return read(page.result, (row, int(page.result.best[row])))

    return CaptionNumber(("sweep",), of_page)


CURVE: dict[str, Callable[[Any, Any], object]] = {
    "label": lambda result, cell: series_labels(result, [cell[0]])[0],
    "cell": cell_label,
    "score": score_text,
    "lowest": lambda result, cell: result.curves[cell].min(),
    "last": lambda result, cell: result.curves[cell][-1],
    "cost": lambda result, cell: result.cost[cell][-1],
}
NUMBERS = {
    "lambda": _of_a_learner("settings.lam"),
    "alpha": _of_a_learner("alpha"),
    "gamma": _of_a_learner("settings.gamma"),
    "decay": _of_a_learner(lambda frame: frame.settings.gamma * frame.settings.lam),
    **{name: _of_a_learner(name) for name in ("step", "episode", "finished", "reward", "delta")},
    "episode_steps": _of_a_learner("age"),
    "traced": _of_a_learner(lambda frame: np.count_nonzero(frame.traces)),
    "peak": _of_a_learner(lambda frame: frame.traces.max()),
    "strengthened": _of_a_learner(strengthened, ("control",)),
    "state": _of_a_learner(lambda frame: state_name(frame.settings, frame.state), PREDICTION),
    "next_state": _of_a_learner(
        lambda frame: state_name(frame.settings, frame.next_state), PREDICTION
    ),
    "rms": _of_a_learner("rms", PREDICTION),
    "moved": _of_a_learner(lambda frame: np.count_nonzero(frame.change), PREDICTION),
    "state_value": _of_a_learner(lambda frame: frame.values[frame.state - 1], PREDICTION),
    "start_value": _of_a_learner(
        lambda frame: frame.values[frame.settings.process.start - 1], PREDICTION
    ),
    "true": _of_a_state("settings.true_values"),
    "value": _of_a_state("values"),
    "trace": _of_a_state("traces"),
    "change": _of_a_state("change"),
    "return": _looking_ahead(lambda view, at: view.n_step_returns[at], "step count"),
    "weight": _looking_ahead(lambda view, at: view.weights[at], "step count"),
    "steps_ahead": _looking_ahead(lambda view, _: len(view.weights)),
    "full_return": _looking_ahead(lambda view, _: view.n_step_returns[-1]),
    "full_weight": _looking_ahead(lambda view, _: view.weights[-1]),
    "lambda_return": _looking_ahead(lambda view, _: view.lambda_return),
    "time_constant": _looking_ahead(lambda view, _: view.time_constant),
    "gap": CaptionNumber(("returns",), lambda page, pair: gap_text(page.found[pair]), "pair"),
    **{f"first_{name}": _of_a_curve(False, read) for name, read in CURVE.items()},
    **{f"best_{name}": _of_a_curve(True, read) for name, read in CURVE.items()},
}


class Field(NamedTuple):
    number: CaptionNumber
    at: object
    decimals: str

    def text(self, page: object) -> str:
        try:
            value = self.number.read(page, self.at)
        except Refusal, LookupError, AttributeError, TypeError:
            # It is still being computed, or the user has changed the screen to one without it.
            return UNKNOWN
        if not isinstance(value, float):
            return UNKNOWN if value is None else str(value)
        if self.decimals == "0" and abs(value) < 1e15:
            return f"{value:,.0f}"
        if not self.decimals:
            return f"{value:g}".replace("-", "−")
        return number(value, int(self.decimals), "+" in self.decimals)


type Caption = Sequence[str | Field]


def fill(caption: Caption, page: object) -> str:
    return "".join(part if isinstance(part, str) else part.text(page) for part in caption)


def read_caption(text: str, first_screen: FirstScreen) -> Caption:
    """{name:3} has three decimals, and {name:+3} a sign too."""
    try:
        pieces = list(Formatter().parse(text))
    except ValueError:
        raise Refusal("a brace has no partner; write {{ or }} for one in the text") from None
    caption: list[str | Field] = []
    for words, name, decimals, conversion in pieces:
        caption.append(words)
        if name is None:
            continue
        try:
            if conversion or not re.fullmatch(r"(\+?[0-9])?", decimals or ""):
                raise Refusal("takes only decimals, as in :2 or :+2")
            caption.append(Field(*_read_field(name, first_screen), decimals or ""))
        except Refusal as refusal:
            raise Refusal(f"{quoted('{' + name + '}')} {refusal}") from None
    return caption


def _read_field(text: str, first_screen: FirstScreen) -> tuple[CaptionNumber, object]:
    match = FIELD.fullmatch(text)
    if match is None or match[1] not in NUMBERS:
        raise Refusal("is not a number that a caption can name; docs/tour.md lists them")
    found, index = NUMBERS[match[1]], match[2]
    if first_screen.tab not in found.tabs:
        raise Refusal(f"has no meaning on the {first_screen.tab} tab")
    if found.takes is None:
        if index is not None:
            raise Refusal("takes no square brackets")
        return found, None
    if found.takes == "pair" and index in PAIRINGS:
        return found, index
    if found.takes == "step count" and re.fullmatch("[1-9][0-9]{0,8}", index or ""):
        return found, int(index) - 1
    names: Sequence[str] = ()
    if found.takes == "learner":
        count = len(first_screen.learners) or (2 if first_screen.tab == "compare" else 1)
        names = [str(learner + 1) for learner in range(count)]
        index = index or "1"
    elif found.takes == "state":
        process = first_screen.settings.process
        names = process.names[1 : process.states + 1]
    if index not in names:
        raise Refusal(f"needs a {found.takes} that this slide has, in square brackets")
    return found, names.index(index)
