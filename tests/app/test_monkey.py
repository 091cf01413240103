"""Random keys, clicks and resizes. Any exception in the app fails the test."""

import random
import shlex
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from textual import events
from textual.geometry import Size

from tests.harness import InstantSweeps, sweep_result, use
from tracetui import Refusal
from tracetui.app.keys import KEYS
from tracetui.app.pages.editor import EDIT_KEYS
from tracetui.cli.launch import parse_launch

PRESSED = [
    *(name for key in (*KEYS, *EDIT_KEYS) for name in key.actions if name not in ("q", "ctrl+c")),
    *("tab", "backspace", "f5", "é", "9"),
]
DIALOGS = ("o", "x", "?", ":", "ctrl+p")
OF_THE_TABS = [key for key in PRESSED if key not in (*DIALOGS, "ctrl+l", "ctrl+z")]
STARTS = [
    "",
    "--alpha 1 --lambda 1 --trace accumulating --step 3000 --speed 120",
    "--task drift --features cumulative --alpha 2 --glyphs ascii",
    "--task walk1000 --features groups:7 --glyphs blocks",
    "--task cliff --alpha 2 --lambda 1 --trace accumulating --cap 300 --step 2000",
    "--states 1 --episodes 2 --gamma 0",
    "--task car --cap 200 --alpha 2 --trace accumulating --step 300",
    "--task student --method batch",
    "--task example6.4",
    "--task own.csv --initial é=2,[b]=-1e6",
    "--trace own.py:fragile",
    "tour",
]
TYPED = {
    "task": "walk19 walk5 drift walk1000 maze cliff gym:FrozenLake-v1 gym:Taxi-v4 nowhere "
    "car car student example6.4 own.csv",
    "start": "é anywhere",
    "method": "td offline-td lambda-return n-step batch sarsa watkins",
    "features": "table groups:5 recent cumulative tiles:3",
    "trace": "dutch clearing accumulating",
    "initial": "1e6 -3 é=2,[b]=1",
    "walks": "walks.txt",
    "steer": "R 5:LL U",
}


@pytest.fixture(autouse=True)
def own_files():
    Path("walks.txt").write_text("10 9 8 7 6 5 4 3 2 1 0\n" * 2)
    rows = "from,to,probability,reward é,[b],1,1e4 [b],é,0.9,-3 [b],終,0.1,0"
    Path("own.csv").write_text("\n".join(rows.split()), "utf-8")
    Path("own.py").write_text(
        "def fragile(z, x, decay, alpha):\n    assert z.max() < 2\n    return decay * z + x\n"
    )


class SmallSweeps(InstantSweeps):
    def _start(self, job):
        series = tuple(replace(each, episodes=1, cap=each.cap and 50) for each in job.sweep.series)
        small = replace(
            job.sweep, series=series, alphas=job.sweep.alphas[::9], runs=min(job.sweep.runs, 2)
        )
        try:
            self._report(job, 1.0, sweep_result(small))
        except Refusal:
            job.stopped = "it failed"


def random_size(luck):
    return luck.choice([(20, 6), (300, 80), *[(luck.randint(20, 130), luck.randint(6, 45))] * 20])


@pytest.mark.parametrize("options", STARTS)
async def test_the_tabs(options):
    luck = random.Random(options)
    async with use(options, sweeps=SmallSweeps) as user:
        app, size = user.app, (80, 24)
        for _ in range(700):
            canvas = app._draw(*size)
            assert {len(row) for row in canvas.chars} == {size[0]}
            assert "ascii" not in options or canvas.plain().isascii()
            if (chance := luck.random()) < 0.15:
                size = random_size(luck)
            elif chance < 0.3:
                action = canvas.action_at(*map(luck.randrange, size))
                if action and not hasattr(app, f"do_{action[0]}"):
                    user.workspace.perform(*action)
            else:
                user.workspace.perform(*user.workspace.action_for(luck.choice(OF_THE_TABS)))
            user.clock.now += 0.1
            user.workspace.tick(user.clock.now)


@pytest.mark.parametrize("seed", range(3))
async def test_the_form_among_the_keys_and_the_command_that_results(seed):
    luck = random.Random(seed)
    written = []
    async with use("--paused", sweeps=SmallSweeps) as user:
        workspace = user.workspace
        for _ in range(150):
            workspace.perform(*workspace.action_for(luck.choice(OF_THE_TABS)))
            names = luck.sample(list(workspace.page.form()), 2)
            edited = {name: luck.choice(["", *TYPED.get(name, "0 1 2").split()]) for name in names}
            with suppress(Refusal):
                workspace.attempt(partial(workspace.page.submit, edited))
            user.app._draw(120, 40)
            if player := workspace.page.player:
                written.append((workspace.page.command(), [f.settings for f in player.frames]))
    for command, learners in written:
        opening = parse_launch(shlex.split(command)[1:])[0].opening
        assert list(opening.learners or [opening.settings]) == learners


@pytest.mark.parametrize("options", STARTS[:2])
async def test_the_whole_app_with_its_dialogs(options):
    luck = random.Random(options)
    async with use(options, sweeps=SmallSweeps) as user:
        for _ in range(40):
            for name in luck.choices([*PRESSED, *DIALOGS, *["escape", "enter"] * 5], k=8):
                user.app.post_message(events.Key(name, name if len(name) == 1 else None))
            await user.press()
            size = Size(*random_size(luck))
            user.app.post_message(events.Resize(size, size))
            await user.pilot.pause()
            await user.pilot.click(offset=(luck.randrange(20), luck.randrange(5)))
        assert user.app.is_running
