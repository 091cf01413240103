"""The Control tab."""

from pathlib import Path

import pytest

import tracetui
from tests.harness import learners, use


async def test_in_control_a_change_restarts_and_says_so():
    async with use("--task maze") as user:
        await user.press("e", "e")
        assert user.frame.finished == 2 and "optimum 14" in user.text
        await user.press("W")
        assert (user.frame.step, learners(user, "epsilon")) == (0, [0.2])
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


@pytest.mark.parametrize("task", ["gym:FrozenLake-v1", "gym:CliffWalking-v1", "[red].txt"])
async def test_other_worlds_are_drawn(task):
    Path("[red].txt").write_text("S..\n.#.\nC.G\n")
    async with use(f"--paused --task {task}", (120, 40)) as user:
        assert all(part in user.text for part in ("●", "G", "≈", task))


async def test_the_form_gives_another_world_its_own_discount():
    async with use("--paused --tab control") as user:
        await user.fill(task="cliff")
        assert "γ 1.00" in user.text
