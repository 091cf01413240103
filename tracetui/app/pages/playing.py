"""What the tabs that play runs have in common."""

from collections.abc import Sequence
from functools import partial
from time import monotonic
from typing import Any

from tracetui import limits
from tracetui.app.first_screen import (
    ONLY_FOR,
    FirstScreen,
    need_picture,
    walk_options,
)
from tracetui.app.pages.page import FileKind, Page
from tracetui.app.player import SPEEDS, Player, Transport, next_stop
from tracetui.drawing.tabs.sweep_wording import describe_learners
from tracetui.drawing.tabs.walk import Errors, errors_of
from tracetui.drawing.wording import count, learner_names
from tracetui.errors import Refusal
from tracetui.runs.run import frames
from tracetui.runs.walk import walks_text
from tracetui.settings.defaults import IN_THE_APP
from tracetui.settings.options import RUN_OPTIONS, read_options, write_option
from tracetui.settings.settings import Settings
lazy from tracetui.export.figures.runs import run_sheet
lazy from tracetui.export.figures.sheet import Sheet
lazy from tracetui.export.records import Records, describe, step_records

ANOTHER_WALK = ("task", "seed", "walks")
CHART_LAGS_ABOVE = 120
CHART_LAG_SECONDS = 0.4


def _fields(settings: Settings) -> dict[str, str]:
    values = settings.values()
    return {
        name: write_option(name, values[name]) if name in values else "" for name in RUN_OPTIONS
    }


def _read_fields(edited: dict[str, str]) -> dict[str, Any]:
    typed = read_options({name: text or None for name, text in edited.items()})
    return dict.fromkeys(edited) | typed


class PlayingPage(Page):
    tab: str
    player: Player

    def __init__(self, player: Player, transport: Transport) -> None:
        super().__init__()
        self.player, self.transport = player, transport
        self.selected = 0
        self.chart_only = False
        self._charted: tuple[Errors, ...] = ()
        self._chart_due = 0.0

    @property
    def settings(self) -> Settings:
        return self.player.learners[self.selected]

    def open(self, first_screen: FirstScreen) -> None:
        self.selected = (first_screen.select or 1) - 1
        self.show(first_screen.learners or [first_screen.settings], 0)
        self.player.go(first_screen.step or 0, first_screen.episode)
        self.chart_only = first_screen.view == "chart"

    def show(self, learners: Sequence[Settings], step: int | None = None) -> None:
        self.selected = min(self.selected, len(learners) - 1)
        self.player.change(learners, step)

    def charted(self) -> tuple[Errors, ...]:
        """The errors to chart. A chart is slow to draw, so in fast play they lag a little."""
        now = tuple(map(errors_of, self.player.frames))
        hurried = self.transport.playing and self.transport.speed > CHART_LAGS_ABOVE
        same_runs = [errors[:2] for errors in now] == [errors[:2] for errors in self._charted]
        if not (hurried and same_runs and monotonic() < self._chart_due):
            self._charted, self._chart_due = now, monotonic() + CHART_LAG_SECONDS
        return self._charted

    def work(self, deadline: float) -> bool:
        seeking = self.player.seeking
        self.player.work(deadline)
        return seeking

    def recover(self) -> None:
        self.player.go_back_to_frames()
        self.selected = min(self.selected, len(self.player.runs) - 1)

    def change(self, **values: Any) -> str | FirstScreen | None:
        old = self.settings
        new = old.change(IN_THE_APP, **values)
        need_picture(new)
        if new.control != old.control:
            return FirstScreen("control" if new.control else "walk", new)
        walk = walk_options(new)
        learners = [
            new if index == self.selected else other.change(**self.following(other, values) | walk)
            for index, other in enumerate(self.player.learners)
        ]
        return self.replay(learners, any(getattr(old, n) != getattr(new, n) for n in ANOTHER_WALK))

    def following(self, learner: Settings, values: dict[str, Any]) -> dict[str, Any]:
        """What another learner takes, beyond the walk, when the chosen one takes these values."""
        return {}

    def replay(self, learners: Sequence[Settings], another_walk: bool) -> str | None:
        self.show(learners, 0 if another_walk else None)
        return None

    def form(self) -> dict[str, str]:
        return _fields(self.settings)

    def submit(self, edited: dict[str, str]) -> str | FirstScreen | None:
        return self.change(**_read_fields(edited))

    def preview(self, edited: dict[str, str]) -> tuple[Settings, dict[str, str]]:
        settings = self.settings.change(IN_THE_APP, **_read_fields(edited))
        return settings, _fields(settings)

    def opening(self) -> FirstScreen:
        """The screen of the frames on show, which a long replay has yet to change."""
        frames = self.player.frames
        learners = tuple(frame.settings for frame in frames)
        steps = [frame.step for frame in frames]
        return FirstScreen(
            self.tab,
            learners[0],
            learners if len(learners) > 1 else (),
            steps if len(set(steps)) > 1 else steps[0],
            view="chart" if self.chart_only and self.tab in ONLY_FOR["view"] else None,
            select=self.selected + 1 if self.selected and self.tab in ONLY_FOR["select"] else None,
            panels=self.panels,
        )

    def figure(self) -> Sheet:
        return run_sheet(*self.player.frames)

    def records(self, vectors: bool) -> Records:
        return self._step_records(vectors, by_name=False)

    def worked_table(self) -> Records:
        return self._step_records(vectors=False, by_name=True)

    def _step_records(self, vectors: bool, by_name: bool) -> Records:
        """Every step so far. Side by side, each learner's rows carry its number."""
        shown = self.player.frames
        logs = [
            step_records(frame.settings, frames(frame.settings, frame.step), vectors, by_name)
            for frame in shown
        ]
        if not any(frame.step for frame in shown):
            raise Refusal("no step has been taken yet, so there is no data")
        if len(logs) == 1:
            return logs[0]
        rows = ({"learner": n} | row for n, log in enumerate(logs, 1) for row in log.rows)
        learners = [frame.settings for frame in shown]
        about = {"command": self.command(), "learners": [describe(s.values()) for s in learners]}
        numbered = "; ".join(f"{n}: {name}" for n, name in enumerate(learner_names(learners), 1))
        caption = f"{describe_learners(learners)}. The learners are {numbered}."
        implied = [name for name in logs[0].implied if all(name in log.implied for log in logs)]
        return Records("steps", rows, about, lambda: caption, implied)

    def file_kinds(self) -> dict[str, FileKind]:
        kinds = super().file_kinds()
        if not self.settings.control:
            # The episode under way is written to its end, since the file holds whole episodes.
            frame = self.player.frames[0]
            walks = partial(walks_text, frame.settings, frame.episode)
            kinds[".txt"] = FileKind("the walk so far, as a walks file", walks)
        return kinds

    def more_episodes(self) -> int:
        settings = self.settings
        most = len(settings.walks) if settings.walks and not settings.steer else limits.EPISODES
        return min(10 * settings.episodes, most)

    def ending(self) -> str:
        done, more = self.settings.episodes, self.more_episodes()
        other = "that is all of them" if self.lacks("seed") else "n starts on new walks"
        offer = f"space plays on to {more:,}" if more > done else other
        return f"Finished {count(done, 'episode')}: {offer}, and r restarts."

    def do_play(self) -> str | None:
        if self.player.done:
            more = self.more_episodes()
            if more <= self.settings.episodes:
                return self.ending()
            self.player.extend(more)
        self.transport.set(not self.transport.playing)
        return None

    def do_speed(self, direction: int) -> str | None:
        transport = self.transport
        speed = next_stop(SPEEDS, transport.speed, direction)
        if speed == transport.speed:
            raise Refusal(f"that is as {'fast' if direction > 0 else 'slow'} as it goes")
        was_steady = transport.steady
        transport.set_speed(speed)
        return None if was_steady else f"A steady {speed:g} steps a second. 0 goes back to auto."

    def do_default_pace(self) -> None:
        self.transport.set_speed(None)

    def _by_hand(self, forward: bool = True) -> None:
        self.transport.set(False)
        if forward and self.player.done:
            raise Refusal(self.ending())

    def do_step(self, direction: int) -> None:
        self._by_hand(direction > 0)
        if direction < 0 and not any(self.player.steps):
            raise Refusal("this is the first step")
        self.player.move(direction)

    def do_episode(self) -> None:
        self._by_hand()
        self.player.finish_episode()

    def do_go(self, step: int) -> None:
        self.transport.set(False)
        self.player.go(step)

    def do_steer(self, letter: str) -> None:
        self._by_hand()
        if not self.player.destination_known:
            raise Refusal("still on the way to the episode's end; steer once it is there")
        step = self.player.steps[0]
        steer = (*(move for move in self.settings.steer or () if move[0] < step), (step, letter))
        self.show([learner.change(steer=steer) for learner in self.player.learners], step + 1)

    def do_restart(self) -> None:
        self.player.go(0)

    def do_view(self) -> None:
        self.chart_only = not self.chart_only

    def do_back_out(self) -> str | None:
        self.chart_only = False
        return None
