"""The default pace, on a fake clock."""

import shlex

import pytest

import tracetui
from tests.harness import InstantSweeps, use
from tracetui.app.workspace import Workspace
from tracetui.cli.launch import parse_launch


def watch(options, seconds):
    """Each frame that comes on screen, and when."""
    workspace = Workspace(parse_launch(shlex.split(options))[0], InstantSweeps(print, print))
    now, seen = 0.0, []
    for _ in range(1_000_000):
        now += workspace.tick(now)  # which is inf once the run has ended
        if now > seconds:
            return seen
        frame = workspace.page.player.frames[-1]
        if not seen or frame.step != seen[-1][1].step:
            seen.append((now, frame))
    raise AssertionError("time stood still")


def test_the_first_minute():
    seen = watch("", 60)
    at = next(index for index, (_, frame) in enumerate(seen) if frame.end)
    times = [when for when, _ in seen]
    assert times[at] < 5.2  # which leaves the program time to start
    assert times[5] - times[0] > 0.9 and times[at] - times[at - 4] > 0.7
    assert times[at + 1] - times[at] > 1.5
    last = seen[-1][1]
    assert last.finished >= 10 and sum(bool(frame.end) for _, frame in seen) == last.finished
    assert (last.values == tracetui.Run(episodes=100, seed=17).seek(last.step).values).all()


@pytest.mark.parametrize(
    "options",
    [
        "--task cliff",
        "--task maze",
        "--task car",
        "--task grid --learner lambda=0 --learner lambda=1",
    ],
)
def test_control_starts_slowly_and_then_takes_many_episodes(options):
    seen = watch(options, 58)
    assert seen[5][0] > 0.9 and seen[-1][1].finished >= 100


@pytest.mark.parametrize("options", ["--task student", "--method batch", "--task example6.4"])
def test_any_process_or_method_has_its_episodes_in_the_first_minute(options):
    assert watch(options, 58)[-1][1].finished >= 8


def test_a_very_long_episode_is_crossed_quickly():
    assert watch("--states 301 --seed 2", 12)[-1][1].finished >= 1


async def test_the_speed_keys_give_a_steady_pace_and_0_the_default():
    async with use() as user:
        assert "auto" in user.text
        await user.press("+")
        await user.wait(2)
        assert user.frame.step == 30
        await user.press("0")
        await user.wait(2)
        assert user.frame.step > 100 and "auto" in user.text


async def test_the_opening_screen_offers_the_tour():
    async with use() as user:
        await user.wait(6)
        await user.click("take the tour")
        assert "Tour 1/" in user.text
