"""The Control tab."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import tracetui
from tests.harness import learners, use
from tests.tasks.test_gym import CLIFF
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.tabs.control import draw_control, episodes_plot
from tracetui.drawing.tabs.ramps import Scale
from tracetui.drawing.tabs.walk import errors_of

METHODS = "--task cliff --learner method=sarsa --learner method=watkins"
EXAMPLE = "--task grid --steer RRURUURRRDDRDDLLU --learner lambda=0"


def drawn(frame, size=(120, 36)):
    canvas = Canvas(*size)
    draw_control(canvas, [frame], with_chart=True)
    return canvas


def cells_on(canvas, ground):
    return sum(bool(re.search(f"on {ground}", ink)) for row in canvas.inks for ink in row)


async def watch_a_minute(user):
    """On the workspace alone, since painting 600 frames would only take time."""
    for tenth in range(1, 601):
        assert any(user.workspace.tick(tenth / 10) > 0 for _ in range(10_000))
    await user.settle()


async def test_in_control_a_change_restarts_and_says_so():
    async with use("--task maze") as user:
        await user.press("e", "e")
        assert user.frame.finished == 2 and "optimum 14" in user.text
        await user.press("W")
        assert (user.frame.step, learners(user, "epsilon")) == (0, [0.1])
        assert "Restarted" in user.text
        await user.press("up", "up", ".", "b")
        assert (user.frame.step, user.frame.next_state) == (2, 0)


async def test_example_12_1_side_by_side():
    async with use("--paused --tab control") as user:
        await user.press("c", "e")
        assert "1 action strengthened" in user.text and "17 actions strengthened" in user.text


async def test_watkins_cut_is_shown():
    step = 1 + tracetui.steps(task="cliff", method="watkins").traces_cut.argmax()
    async with use(f"--paused --task cliff --method watkins --step {step}") as user:
        assert "cuts all traces" in user.text


@pytest.mark.parametrize("task", ["gym:FrozenLake-v1", f"gym:{CLIFF}", "[red].txt"])
async def test_other_worlds_are_drawn(task):
    Path("[red].txt").write_text("S..\n.#.\nC.G\n")
    async with use(f"--paused --task {task}", (120, 40)) as user:
        assert all(part in user.text for part in ("●", "G", "≈", task))


async def test_the_form_gives_another_world_its_own_discount():
    async with use("--paused --tab control") as user:
        await user.fill(task="cliff")
        assert "γ 1.00" in user.text


async def test_panes_and_curves_are_named_by_what_sets_them_apart():
    async with use(f"--paused --step 2000 {METHODS}", (120, 40)) as user:
        assert user.text.count("○ Sarsa(λ)") == user.text.count("■ Watkins's Q(λ)") == 2
        assert "Example" not in user.text and "strengthened" not in user.text
        await user.press("L")
        assert learners(user, "lam") == [0.6, 0.6]
        await user.press("m", "m")
        assert learners(user, "method") == ["sarsa", "watkins"]


@pytest.mark.parametrize(
    ("options", "captioned"),
    [
        (f"{EXAMPLE} --learner lambda=0.9 --step 17", True),
        (f"{EXAMPLE} --learner lambda=0.5 --step 3", True),
        (f"{EXAMPLE} --learner lambda=0.9 --step 18", False),
        (f"{EXAMPLE} --learner lambda=0", False),
        (f"{EXAMPLE} --learner lambda=0.9,alpha=0.1", False),
        (f"{EXAMPLE} --learner lambda=0.9 --method watkins", False),
        (f"{EXAMPLE} --learner lambda=0.9".replace("grid", "maze"), False),
        ("--task grid --learner lambda=0 --learner lambda=0.9", False),
    ],
)
async def test_only_the_example_is_called_the_example(options, captioned):
    async with use(f"--paused {options}") as user:
        assert ("Example 12.1" in user.text) == captioned


async def test_the_agent_does_not_hide_the_goal():
    async with use(f"--paused {EXAMPLE} --learner lambda=0.9 --step 17") as user:
        assert user.text.count("●G") == 2


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--task room --steer RR --step 2", "after 2 steps. Its last δ went to 2 actions."),
        ("--task room --steer RR --step 2 --alpha 0", "moved nothing, as α is 0"),
        ("--task room --steer RR --step 2 --initial 1", "Its last δ was about 0"),
        ("--task room --cap 1 --step 1", "cap of 1 step:"),
        ("--task gym:FrozenLake-v1", "optimum 0.74 ("),
        ("--task room --cap 1", "greedy never finishes   optimum never finishes"),
        ("--task cliff --steer R --step 1", "Off the cliff: −100"),
        ("--task room --step 1 --trace dutch", "plus the dutch correction"),
        (f"{METHODS} --steer R --step 1", "■ δ = r + γ·max Q(3,0,·)"),
        ("--task cliff --alpha 2 --lambda 1 --trace accumulating --step 3000", "diverged"),
    ],
)
async def test_captions_follow_the_screen(options, said):
    async with use(f"--paused {options}", (140, 40)) as user:
        assert said in user.text


@pytest.mark.parametrize("keys", ["s s v", "c e e", "up up up L e", "c e c e"])
async def test_the_command_gives_the_screen(keys):
    async with use("--paused --task cliff", (120, 40)) as user:
        await user.press(*keys.split())
        command, text = user.workspace.page.command(), user.text
    async with use(shlex.join(shlex.split(command)[1:]), (120, 40)) as user:
        assert user.text == text


def test_the_trail_fades_behind_the_agent():
    canvas = drawn(tracetui.Run(task="grid", steer="UURRRRRRRR", lam=0.6).seek(10))
    y = next(y for y, row in enumerate(canvas.chars) if "●" in row)
    arrows = [x for x, char in enumerate(canvas.chars[y][:60]) if char in "→►"]
    assert [canvas.inks[y][x][-5:] for x in arrows] == [f"glow{k}" for k in "01112345"]
    assert "".join(canvas.chars[y][x] for x in arrows) == "→→→→→►►►"


@pytest.mark.parametrize("size", [(80, 20), (120, 36), (200, 46)])
def test_the_cliff_gets_the_space(size):
    canvas = drawn(tracetui.Run(task="cliff").seek(0), size)
    assert cells_on(canvas, "(floor|pit|goal)") > 0.5 * size[0] * size[1]


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([0.001, 0.93], (0, 1)),
        ([-13, -1], (-15, 0)),
        ([91, 99.5], (91, 100)),
        ([0.4], (0, 0.4)),
        ([], (0, 1)),
        ([0, np.inf, np.nan], (0, 1)),
    ],
)
def test_the_ramp_has_round_ends_around_the_values(values, ends):
    scale = Scale.over(np.array(values))
    assert scale == pytest.approx(ends)
    assert scale.shades(np.array([-np.inf, *ends, np.inf])).tolist() == [0, 0, 6, 6]


def test_the_chart_has_the_running_mean_that_the_results_give():
    frame = tracetui.Run(task="maze", episodes=25).seek()
    curves = {curve.label: curve.y for curve in episodes_plot(errors_of(frame)).curves}
    steps = frame.episodes[:, 0]
    means = [steps[max(end - 10, 0) : end].mean() for end in range(1, 26)]
    assert curves["mean of last 10"] == pytest.approx(means)
    assert (curves["each episode"] == steps).all() and curves["optimum"][0] == 14
    assert f"(mean of last 10) {means[-1]:.1f}" in drawn(frame).plain()


def test_a_large_map_says_which_part_is_shown():
    Path("long.txt").write_text("." * 5000 + "S" + "." * 4998 + "G")
    text = drawn(tracetui.Run(task="long.txt").seek(3)).plain()
    first, last = map(int, re.search(r"columns (\d+)–(\d+) of 10000", text).groups())
    assert first < 5000 < last and text.count("●") == 2


@pytest.mark.parametrize("task", ["grid", "windy", "cliff", "maze", "gym:FrozenLake-v1"])
async def test_picking_a_world_and_naming_it_are_the_same(task):
    async with use(f"--paused --task {task}") as user:
        named = user.frame.settings
    async with use("--paused --task gym:CliffWalking-v1") as user:
        await user.fill(task=task)
        assert user.frame.settings == named


@pytest.mark.parametrize(("options", "slow"), [("", False), ("--alpha 0.001", True)])
async def test_a_learner_that_is_slow_is_told_what_would_work(options, slow):
    async with use(f"--task windy --cap 200 {options}") as user:
        await watch_a_minute(user)
        assert ("Slow to learn. Try α 0.2" in " ".join(user.text.split())) == slow
