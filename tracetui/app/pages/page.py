"""What every tab has. A method `do_NAME` is the action NAME: it returns a message, or refuses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import Any, NamedTuple

from tracetui.app.first_screen import FirstScreen, command_for
from tracetui.app.keys import Key
from tracetui.app.player import Player, next_stop
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.wording import SYMBOLS
from tracetui.errors import Refusal
from tracetui.learning.catalog import METHODS, traces_of
from tracetui.learning.traces import TRACES
from tracetui.settings.own_trace import OwnTrace
from tracetui.settings.settings import Settings
from tracetui.tasks.car import Car
lazy from tracetui.export.figures.sheet import Sheet, render
lazy from tracetui.export.formats import WRITERS
lazy from tracetui.export.records import Records

_TWENTIETHS = [round(k / 20, 2) for k in range(21)]
STOPS: dict[str, Sequence[float]] = {
    "lam": [*_TWENTIETHS[:19:2], 0.95, 0.975, 0.99, 1.0],
    "n": [2**power for power in range(10)],
    "alpha": [0.01, 0.02, *_TWENTIETHS[1:]],
    "gamma": [*_TWENTIETHS[:19:2], 0.95, 0.99, 1.0],
    "epsilon": [0.0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0],
}
TILED_ALPHAS = [tenths / 10 for tenths in range(1, 21)]
"""The book's axis for the car, α × tilings, goes past 1."""


class FileKind(NamedTuple):
    description: str
    content: Callable[[], Iterable[str] | bytes]
    """It is called off the app's thread, and may refuse."""
    revises: str | None = None
    """The user's file that it is a newer version of, and so may replace."""


def _lacking(settings: Settings, need: str) -> str | None:
    title = settings.algorithm.title
    if need == "seed":
        recorded = getattr(settings.task, "implied", False)
        return "this task's episodes are recorded, so there are no new ones" if recorded else None
    if need in TRACES:
        fits = settings.applies("trace") and need in traces_of(settings.method)
        return None if fits else f"a {need} trace has no meaning for {title}"
    if settings.applies(need):
        return None
    if need == "steer":
        return "steering has no meaning for this task, whose moves have no directions"
    return f"{SYMBOLS.get(need, f'a {need}')} has no meaning for {title}"


class Page(ABC):
    player: Player | None = None
    panels: tuple[str, ...] | None = None
    """The only ones to draw, as a lesson asks. None is all of them."""

    def __init__(self) -> None:
        self._plain_trace: str | None = "replacing"
        self._own_trace: str | None = None

    @property
    @abstractmethod
    def settings(self) -> Settings:
        """The settings of the learner that the keys change."""

    @abstractmethod
    def open(self, first_screen: FirstScreen) -> None: ...

    @abstractmethod
    def change(self, **values: Any) -> str | FirstScreen | None:
        """None restores a default. Settings that belong on another tab give its first screen."""

    @abstractmethod
    def draw(self, canvas: Canvas) -> None: ...

    @abstractmethod
    def form(self) -> dict[str, str]:
        """The text of each option that the form offers."""

    @abstractmethod
    def submit(self, edited: dict[str, str]) -> str | FirstScreen | None:
        """Take the fields that the user changed. An empty one asks for its default."""

    def preview(self, edited: dict[str, str]) -> tuple[Settings, dict[str, str]]:
        """The settings and the form that `submit` would lead to."""
        trial = copy(self)
        trial.submit(edited)
        return trial.settings, trial.form()

    @abstractmethod
    def opening(self) -> FirstScreen:
        """The first screen that reproduces this page as it is drawn."""

    def command(self) -> str:
        return command_for(self.opening())

    @abstractmethod
    def records(self, vectors: bool) -> Records: ...

    def worked_table(self) -> Records:
        """The page's data for people to read, where `records` is for programs."""
        return self.records(vectors=False)

    @abstractmethod
    def figure(self) -> Sheet: ...

    def file_kinds(self) -> dict[str, FileKind]:
        """What `x` can save of this page, by the name's ending."""

        def table(format: str, records: Callable[[], Records]) -> Callable[[], Iterable[str]]:
            return lambda: WRITERS[format](records())

        return {
            ".png": FileKind("a figure for a slide", lambda: render(self.figure(), "png")),
            ".pdf": FileKind("a figure for a paper", lambda: render(self.figure(), "pdf")),
            ".csv": FileKind("its data", table("csv", lambda: self.records(vectors=False))),
            ".json": FileKind(
                "its data, with the settings and vectors",
                table("json", lambda: self.records(vectors=True)),
            ),
            ".md": FileKind("a table, in Markdown", table("markdown", self.worked_table)),
            ".tex": FileKind("a table, in LaTeX", table("latex", self.worked_table)),
        }

    @property
    def mode_keys(self) -> tuple[Key, ...]:
        """The keys of a mode such as editing. While there are any, they replace the tab's."""
        return ()

    @property
    def edited_worlds(self) -> dict[str, str]:
        """A line that describes each edited world, by the world's name as a task."""
        return {}

    @property
    def _learners(self) -> Sequence[Settings]:
        """The learners that a key changes."""
        return [self.settings]

    def lacks(self, need: str) -> str | None:
        """Why a key that needs this option or kind of trace is of no use here, if it is not."""
        reasons = [_lacking(learner, need) for learner in self._learners]
        return reasons[0] if all(reasons) else None

    def shows(self, panel: str) -> bool:
        return self.panels is None or panel in self.panels

    def enter(self) -> None:
        return None

    def leave(self) -> None:
        return None

    def work(self, deadline: float) -> bool:
        """Do a slice of whatever the picture is waiting for. Returns whether there was any."""
        return False

    def recover(self) -> None:
        """Gets back to a sound state after a refusal in mid-work, as when a user's trace fails."""
        return

    def note(self) -> Line:
        """The line to show above the keys when there is no message."""
        return []

    def do_toggle_trace(self) -> str | FirstScreen | None:
        """A user's own trace joins the round, so that it is not lost."""
        trace = self.settings.trace
        if isinstance(trace, OwnTrace):
            self._own_trace = trace
        after_accumulating = self._own_trace or "replacing"
        following = {"replacing": "accumulating", "accumulating": after_accumulating}
        return self.change(trace=following.get(trace or "", "replacing"))

    def do_switch_trace(self, trace: str) -> str | FirstScreen | None:
        current = self.settings.trace
        if current not in (None, "dutch", "clearing"):
            self._plain_trace = current
        return self.change(trace=self._plain_trace if current == trace else trace)

    def do_next_method(self) -> str | FirstScreen | None:
        settings = self.settings
        names = list(METHODS)
        at = names.index(settings.method)
        for name in names[at + 1 :] + names[:at]:
            try:
                settings.change(task=settings.task, method=name)
            except Refusal:  # it is for the other kind of task, or for shorter walks
                continue
            return self.change(method=name)
        return None

    def do_adjust(self, name: str, direction: int) -> str | FirstScreen | None:
        name = "n" if name == "lam" and self.settings.lam is None else name
        symbol, value = SYMBOLS.get(name, name), getattr(self.settings, name)
        tiled = name == "alpha" and isinstance(self.settings.task, Car)
        moved = next_stop(TILED_ALPHAS if tiled else STOPS[name], value, direction)
        if moved == value:
            raise Refusal(f"{symbol} is as {'high' if direction > 0 else 'low'} as this key goes")
        return self.change(**{name: moved})

    def do_new_seed(self) -> str:
        seed = (self.settings.seed + 1) % 2**63
        self.change(seed=seed, walks=None, steer=None)
        return f"Seed {seed}."

    def do_back_out(self) -> str | None:
        return None
