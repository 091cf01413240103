"""What a lesson's text can name. Every number is read from the screen as it stands."""

from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.drawing.tabs.control import strengthened
from tracetui.drawing.tabs.returns import gap_text
from tracetui.drawing.tabs.sweep_views import cell_label, score_text, series_labels
from tracetui.drawing.wording import number
from tracetui.errors import Refusal
from tracetui.runs.forward_view import look_ahead
from tracetui.sweeps.results import SweepResult

UNKNOWN = "…"


def _by_state(values: Floats) -> dict[int, float]:
    return dict(enumerate(values.tolist(), 1))


def _first(read: Callable[[Any], object]) -> Callable[[Any], object]:
    return lambda page: read(page.player.frames[0])


def _each(read: Callable[[Any], object]) -> Callable[[Any], object]:
    return lambda page: [read(frame) for frame in page.player.frames]


def _curve(result: SweepResult, row: int) -> dict[str, object]:
    """A learning curve, at its best α."""
    cell = row, int(result.best[row])
    return {
        "label": series_labels(result, [row])[0],
        "lowest": result.curves[cell].min(),
        "last": result.curves[cell][-1],
        "cost": None if result.cost is None else result.cost[cell][-1],
    }


def _best(page: Any) -> str:
    cell = page.result.ranking()[0]
    return f"{cell_label(page.result, cell)}, with {score_text(page.result, cell)}"


FACTS: dict[str, Callable[[Any], object]] = {
    # Of the first learner. Those that are indexed go by state.
    "run": _first(lambda frame: frame),
    "true": _first(lambda frame: _by_state(frame.settings.true_values)),
    "v": _first(lambda frame: _by_state(frame.values)),
    "z": _first(lambda frame: _by_state(frame.traces)),
    "change": _first(lambda frame: _by_state(frame.change)),
    "here": _first(lambda frame: frame.values[frame.state - 1]),
    "decay": _first(lambda frame: frame.settings.gamma * frame.settings.lam),
    "view": _first(look_ahead),
    "gap": lambda page: {name: gap_text(each) for name, each in page.found.items()},
    # Indexed by learner.
    "runs": _each(lambda frame: frame),
    "moved": _each(lambda frame: np.count_nonzero(frame.change)),
    "traced": _each(lambda frame: np.count_nonzero(frame.traces)),
    "peak": _each(lambda frame: frame.traces.max()),
    "start": _each(lambda frame: frame.values[frame.settings.process.start - 1]),
    "strengthened": _each(strengthened),
    # Of a sweep.
    "best": _best,
    "first": lambda page: _curve(page.result, 0),
    "winner": lambda page: _curve(page.result, page.result.ranking()[0][0]),
}


class Caption(Formatter):
    """{name:3} has three decimals, and {name:+3} a sign too."""

    def __init__(self, page: object) -> None:
        self._page = page

    def get_value(self, key: int | str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> object:
        return FACTS[str(key)](self._page)

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        try:
            return super().get_field(field_name, args, kwargs)
        except (Refusal, LookupError, AttributeError, TypeError):
            # It is still being computed, or the user has changed the screen to one without it.
            return UNKNOWN, field_name

    def format_field(self, value: Any, format_spec: str) -> str:
        if not isinstance(value, float):
            return UNKNOWN if value is None else str(value)
        if format_spec == "0":
            return f"{value:,.0f}"
        return number(value, int(format_spec), "+" in format_spec) if format_spec else f"{value:g}"
