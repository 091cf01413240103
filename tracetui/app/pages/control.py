"""The Control tab: Sarsa(λ) or Watkins's Q(λ) on the car, or in a gridworld that can be edited."""

from collections.abc import Sequence
from typing import Any, cast

from tracetui.app.first_screen import FirstScreen, make_first_screen
from tracetui.app.keys import Key
from tracetui.app.pages.editor import EDIT_KEYS, Editor
from tracetui.app.pages.page import FileKind
from tracetui.app.pages.playing import PlayingPage
from tracetui.app.player import Player, Transport
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.tabs.car import car_legend
from tracetui.drawing.tabs.control import draw_control, draw_episodes, learner_mark
from tracetui.drawing.tabs.control_wording import Shown, advice, is_example, narrate_control
from tracetui.drawing.tabs.editor import describe_draft, draw_editor
from tracetui.drawing.tabs.grid import map_legend
from tracetui.drawing.tabs.walk import draw_settings
from tracetui.drawing.wording import TELLING, differing
from tracetui.errors import Refusal, quoted
from tracetui.settings.settings import Settings
from tracetui.tasks.grids import EXAMPLE_PATH, map_lines
from tracetui.tasks.world import Layout, World

CHART_NEEDS = 5


class ControlPage(PlayingPage):
    tab = "control"

    def __init__(self, transport: Transport) -> None:
        self._alone = make_first_screen({}, self.tab).settings
        self._apart: Sequence[str] = ()
        self._editor: Editor | None = None
        self._origins: dict[str, str] = {}
        """For each edited world, by name, the task that the edits began from."""
        super().__init__(Player([self._alone]), transport)

    @property
    def frames(self) -> list[Shown]:
        return cast(list[Shown], self.player.frames)

    @property
    def _map(self) -> Layout | None:
        """The world's layout, if a map file can hold it. Gymnasium's have rules of their own."""
        task = self.settings.task
        return task.layout if isinstance(task, World) and not task.name.startswith("gym:") else None

    def lacks(self, need: str) -> str | None:
        if need == "map":
            return None if self._map else "only the built-in gridworlds and map files can be edited"
        if need == "example":
            in_place = isinstance(self.settings.task, World) or len(self.player.runs) > 1
            return None if in_place else "example 12.1 is in a gridworld; o changes the task"
        return super().lacks(need)

    @property
    def mode_keys(self) -> tuple[Key, ...]:
        return EDIT_KEYS if self._editor else ()

    def open(self, first_screen: FirstScreen) -> None:
        self._alone, self._editor = first_screen.settings, None
        self._apart = differing(first_screen.learners, TELLING) or ["lam"]
        super().open(first_screen)

    def enter(self) -> None:
        if self._editor:
            self.transport.set(False)

    def show(self, learners: Sequence[Settings], step: int | None = None) -> None:
        super().show(learners, step)
        self.selected = len(learners) - 1

    def following(self, learner: Settings, values: dict[str, Any]) -> dict[str, Any]:
        """Side by side, the first learner keeps what set it apart, and follows in all else."""
        return values | {name: getattr(learner, name) for name in self._apart}

    def replay(self, learners: Sequence[Settings], another_walk: bool) -> str:
        self.show(learners, 0)
        return "Restarted: in control, a setting changes the path that the learner takes."

    def note(self) -> Line:
        frames = self.frames
        if self._editor:
            return describe_draft(self._editor.draft)
        if is_example(frames):
            return [("Example 12.1: the same first path, without a trace and with one.", "text")]
        said = advice(frames[0]) if len(frames) == 1 else []
        if said:
            return said
        for index in reversed(range(len(frames))):
            if said := narrate_control(frames[index]):
                return [learner_mark(index), *said] if frames[1:] else said
        if not self._shows_maps:
            return []
        task = frames[0].settings.task
        if not isinstance(task, World) or task.layout is None:
            return car_legend()
        editing = [("   E", "key bold"), (" edits", "dim")] if self._map else []
        return [*map_legend(task.layout), *editing]

    def ending(self) -> str:
        """The message for the run's end. It covers the note, so it repeats any advice."""
        said = advice(self.frames[0]) if len(self.frames) == 1 else []
        return f"{super().ending()} {''.join(text for text, _ in said)}".strip()

    @property
    def _shows_maps(self) -> bool:
        return self.shows("maps") and not self.chart_only

    def draw(self, canvas: Canvas) -> None:
        if editor := self._editor:
            draw_editor(canvas, editor.draft, editor.cursor, editor.brush)
            return
        frames = self.frames
        top, body = canvas.rows(1 if canvas.height > 4 else 0)
        lost = [learner_mark(index) for index, frame in enumerate(frames) if frame.diverged]
        status = [*(lost if frames[1:] else []), ("diverged", "alarm bold")]
        draw_settings(top, frames[-1], status if lost else [])
        if self._shows_maps:
            body = draw_control(body, frames, self.shows("chart"))
        if not self._shows_maps or (self.shows("chart") and body.height >= CHART_NEEDS):
            body.reuse(draw_episodes, *self.charted())

    def command(self) -> str:
        fault = self._editor and self._editor.draft.fault
        return super().command() + (f"  # without the last edits: {fault}" if fault else "")

    def file_kinds(self) -> dict[str, FileKind]:
        layout = self._map
        if layout is None:
            return super().file_kinds()
        draft = self._editor.draft if self._editor else None
        name = self.settings.task.name

        def lines() -> list[str]:
            return [f"{line}\n" for line in map_lines(draft.finished() if draft else layout)]

        world = {".txt": FileKind("the world, as a map file", lines, self._origins.get(name, name))}
        return world if draft else super().file_kinds() | world

    def do_steer(self, letter: str) -> None:
        if len(set(self.player.steps)) > 1:
            raise Refusal("the two learners are at different steps; r restarts them together")
        coasts = letter in "UD" and "N" in self.settings.env.letters
        super().do_steer("N" if coasts else letter)

    def do_example(self) -> None:
        if len(self.player.runs) > 1:
            self.show([self._alone], 0)
            return
        alone = self.settings
        given = {"steer": tuple(enumerate(EXAMPLE_PATH))}
        self.open(make_first_screen(given, self.tab, ["lambda=0", "lambda=0.9"]))
        self._alone = alone

    def do_edit(self) -> None:
        layout = self._map
        assert layout is not None
        self.transport.set(False)
        self._editor = Editor(self.player.learners, layout)

    @property
    def _editing(self) -> Editor:
        assert self._editor is not None
        return self._editor

    def do_cursor(self, letter: str) -> None:
        self._editing.move(letter)

    def do_brush(self, symbol: str) -> None:
        self._editing.brush = symbol

    def do_paint(self, symbol: str = "") -> None:
        self.do_brush(symbol or self._editing.brush)
        self._editing.paint()
        self._follow_editor()

    def do_paint_at(self, cell: int) -> None:
        self._editing.cursor = cell
        self.do_paint()

    def do_undo(self) -> None:
        self._editing.undo()
        self._follow_editor()

    def _follow_editor(self) -> None:
        """Of a series of edits, only the latest world is kept."""
        learners = self._editing.learners()
        if learners == self.player.learners:
            return
        old, new = self.settings.task.name, learners[0].task.name
        origin = self._origins.pop(old, old)
        if new != origin:
            self._origins[new] = origin
        self.show(learners, 0)

    @property
    def edited_worlds(self) -> dict[str, str]:
        return {
            name: f"your edit of {quoted(origin, 30)}" for name, origin in self._origins.items()
        }

    def do_back_out(self) -> str | None:
        if self._editor is None:
            return super().do_back_out()
        fault, self._editor = self._editor.draft.fault, None
        if fault:
            return f"The last edits are undone, since with them {fault}."
        return "Space plays, and x saves the world as a map file."
