"""The mountain car on the Control tab."""

import shlex
from itertools import pairwise

import pytest

import tracetui
from tests.app.test_control_tab import cells_on, drawn, watch_a_minute
from tests.harness import use
from tracetui.drawing.marks.ansi import patch
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.theme import Theme
from tracetui.drawing.tabs.car import GUTTER, PIXEL, cost_scale, draw_plane


@pytest.mark.parametrize("features", ["tiles:4", "scattered:4"])
async def test_the_screen_says_what_alpha_means(features):
    async with use(f"--task car --features {features} --alpha 0.6 --step 1", (140, 40)) as user:
        assert "α×tilings 0.60" in user.text and "(0.60/4)·δ·z" in user.text


async def test_it_fits_a_small_plain_terminal():
    async with use("--task car --paused --episode 2 --glyphs ascii") as user:
        parts = "the hill", "cost-to-go", "position", "velocity", "episode -", "At the flag after"
        assert [part for part in parts if part not in user.text] == []
        assert "?" not in "".join(user.text.split("\n")[:-2])


async def test_steering_pushes_the_car_and_back_undoes_it():
    async with use("--task car --paused") as user:
        start = user.text
        for key, action, push in ((",", 0, "◄◄◄"), (".", 2, "►►►"), ("down", 1, "")):
            await user.press(key)
            assert user.frame.action == action
            assert "".join(each for each in ("◄◄◄", "►►►") if each in user.text) == push
        await user.press("b", "b", "b")
        assert user.text == start


async def test_two_cars_side_by_side_and_their_command():
    async with use("--task car --learner trace=dutch --learner trace=clearing", (120, 40)) as user:
        await user.press("e")
        command, text = user.workspace.page.command(), user.text
        assert text.count("●───●") == text.count("○ dutch") == 2
    async with use(shlex.join(shlex.split(command)[1:]), (120, 40)) as user:
        assert user.text == text


async def test_the_car_reaches_the_flag_and_gets_quicker_within_a_minute():
    async with use("--task car") as user:
        await watch_a_minute(user)
        steps = user.frame.episodes[:, 0]
        assert len(steps) >= 10 and steps[-5:].mean() < steps[0] / 4


def test_the_plane_puts_the_car_where_it_is_with_its_trace_around_it():
    frame = tracetui.Run(task="car", steer="R" * 15).seek(15)
    canvas = Canvas(GUTTER + 17 * PIXEL + 2, 15)
    draw_plane(canvas, frame, cost_scale([frame]))
    position, velocity = frame.next_state
    x, y = GUTTER + PIXEL * int((position + 1.2) * 10), int((0.07 - velocity) * 100)
    assert canvas.chars[y][x] == "●" and velocity > 0
    glowing = [
        (x, y) for y, row in enumerate(canvas.inks) for x in range(len(row)) if "glow" in row[x]
    ]
    assert glowing and all(
        abs(across - x) <= 3 * PIXEL and abs(up - y) <= 2 for across, up in glowing
    )


def test_the_cost_to_go_uses_the_whole_ramp():
    canvas = drawn(tracetui.Run(task="car").seek(episode=5))
    assert all(cells_on(canvas, f"heat{shade}") > 1 for shade in range(6))


def test_every_other_step_of_a_first_episode_fits_the_wire():
    """30 steps a second are 15 frames, and the header takes some 40 bytes of each."""
    run = tracetui.Run(task="car")
    pictures = (drawn(run.seek(step)) for step in range(0, 602, 2))
    sent = sum(len(patch(*pair, Theme()).encode()) + 40 for pair in pairwise(pictures))
    assert sent / 20 < 10_000
