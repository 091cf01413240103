"""A user's own trace in the app, when it works and when it fails."""

import asyncio
import shlex
import signal
from pathlib import Path

import pytest

from tests.harness import learners, use
from tracetui.app.sweeps import Sweeps

MINE = """\
import numpy as np
def capped(z, x, decay, alpha):
    return np.minimum(decay * z + x, 1.5)
def fragile(z, x, decay, alpha):
    if np.count_nonzero(z, axis=-1).max() > 3:
        raise KeyError("too [b]many")
    return decay * z + x
"""


@pytest.fixture(autouse=True)
def mine():
    for name in ("mine.py", "my traces.py"):
        Path(name).write_text(MINE)


def says_why(user):
    text = " ".join(user.text.split())
    return "line 6" in text and "too [b]many" in text


@pytest.mark.parametrize("file", ["mine.py", "my traces.py"])
async def test_it_runs_beside_a_built_in_one_and_the_command_names_it(file):
    options = f"--paused --learner trace=accumulating --learner 'trace={file}:capped'"
    async with use(options) as user:
        await user.press(*".,.,.")
        assert user.workspace.page.player.frames[1].traces.max() == 1.5 and "capped" in user.text
        text, command = user.text, user.workspace.page.command()
        await user.save("talk.toml")
        assert "cannot be added" in user.text and not Path("talk.toml").exists()
    async with use(shlex.join(shlex.split(command)[1:])) as user:
        assert user.text == text


@pytest.mark.parametrize("options", ["", "--speed 30", "--speed max", "--task grid", "--step 99"])
async def test_a_failure_in_play_gives_a_message_and_the_app_goes_on(options):
    async with use(f"--trace mine.py:fragile {options}") as user:
        await user.wait(8)
        assert says_why(user) and "paused" in user.text
        await user.press("e")
        assert says_why(user)
        await user.press("t", "e")
        assert user.frame.finished == 1


async def test_the_trace_keys_come_back_to_it():
    async with use("--paused --trace mine.py:capped") as user:
        for keys in ("dd", "ttt"):
            await user.press(*keys)
            assert str(user.frame.settings.trace) == "mine.py:capped"


async def test_a_failure_in_a_replay_leaves_the_screen_as_it_was():
    async with use("--paused --tab compare --step 300") as user:
        before = user.text
        await user.fill(trace="mine.py:fragile")
        assert says_why(user)
        await user.press("escape")
        assert user.text == before and learners(user, "trace") == ["replacing", "accumulating"]


async def test_a_failure_in_a_sweep_gives_its_message():
    async with use("--tab sweep --trace mine.py:fragile --jobs 1", sweeps=Sweeps) as user:
        await asyncio.wait_for(user.workspace.page.job.task, 60)
        await user.settle()
        assert says_why(user) and "it failed" in user.text
        await user.press("escape")
        assert says_why(user), "the plot's place keeps the cause"


STUCK = """\
import os, time
def stuck(z, x, decay, alpha):
    for _ in range(3000 * os.path.exists("STUCK")):
        try: time.sleep(0.001)
        except Exception: pass
    return decay * z + x
def undefined(z, x, decay, alpha):
    return (decay * z + x) / z
"""


@pytest.mark.parametrize("from_the_start", [False, True])
async def test_one_that_does_not_return_is_stopped(from_the_start, monkeypatch):
    monkeypatch.setattr("tracetui.settings.own_trace.CALL_SECONDS", 0.2)
    Path("stuck.py").write_text(STUCK)
    handler = signal.getsignal(signal.SIGALRM)
    if from_the_start:
        Path("STUCK").touch()
    async with use("--paused --trace stuck.py:stuck") as user:
        Path("STUCK").touch()
        await user.press("s")
        assert "line 4: it was still running after 0.2 seconds" in " ".join(user.text.split())
        await user.press("t", "e")
        assert user.frame.finished == 1
    assert signal.getsignal(signal.SIGALRM) is handler


async def test_one_that_gives_nan_is_named():
    Path("stuck.py").write_text(STUCK)
    async with use("--paused --trace stuck.py:undefined") as user:
        await user.press("s")
        assert "'stuck.py:undefined' line 7: it returned NaN" in user.text
