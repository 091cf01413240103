"""The Sweep tab."""

import asyncio
import re

import pytest

import tracetui
from tests.harness import InstantSweeps, learners, use
from tracetui.app.sweeps import Sweeps
from tracetui.sweeps.presets import PRESETS


class NeverSweeps(Sweeps):
    def _start(self, job):
        pass


async def test_the_cursor_reads_off_a_cell_and_enter_opens_it():
    async with use("--tab sweep") as user:
        assert "● λ 0.9 at α 0.4: RMS 0.256" in user.text
        await user.press("up", "right", "right")
        assert f"λ 0.5 at α 0.5: RMS {tracetui.sweep().rms[1, 9]:.3f}" in user.text
        await user.press("enter")
        assert user.workspace.tab == "walk"
        assert (learners(user, "lam"), learners(user, "alpha")) == ([0.5], [0.5])


async def test_a_click_opens_a_cell():
    async with use("--tab sweep") as user:
        await user.click("0.345")
        assert (learners(user, "lam"), learners(user, "alpha")) == ([0], [0.8])


async def test_presets_views_and_an_edited_grid(command):
    async with use("--tab sweep") as user:
        await user.press("p")
        assert "log scale" in user.text and "1.497e35" in user.text
        await user.press("p")
        assert "RMS error by episode" in user.text
        await user.press("v")
        assert "weights updated" in user.text
        await user.press("P", "P")
        await user.fill(lam="0.2,0.7", alpha="0.1:0.3:0.1", runs=7)
        assert user.workspace.page.result.rms.shape == (2, 3) and "7 runs" in user.text
        assert user.workspace.page.command() == (
            "tracetui --tab sweep --preset classic --lambda 0.2,0.7 --alpha 0.1,0.2,0.3 --runs 7"
        )
        await user.fill(task="cliff", episodes=3)
        assert "return by episode" in user.text


async def test_results_are_not_computed_twice():
    started = []

    class Counted(InstantSweeps):
        def _start(self, job):
            started.append(job.sweep)
            super()._start(job)

    async with use("--paused", (120, 40), Counted) as user:
        await user.press(*"tt2pP1AAt")
    assert len(started) == len(set(started)) == 3


async def test_a_sweep_can_be_cancelled_and_a_newer_one_replaces_it():
    async with use("--tab sweep --states 999", sweeps=Sweeps) as user:
        page = user.workspace.page
        await user.press("escape")
        assert "cancelled; r runs it again" in user.text
        await user.press("r")
        older = page.job
        assert older.running
        await user.press("p")
        await asyncio.gather(older.task, page.job.task, return_exceptions=True)
        await user.settle()
        assert older.stopped and "1.497e35" in user.text


async def test_the_sweep_tab_takes_the_options_it_was_opened_with():
    async with use("--tab sweep --lambda 0.3 --alpha 0.2 --episodes 5") as user:
        assert "λ 0.3 at α 0.2" in user.text and "100 runs of 5 episodes" in user.text
        assert "RMS error by episode" in user.text


@pytest.mark.parametrize(
    "options",
    ["--lambda 0.9", "--lambda 1", "--task windy --lambda 1 --alpha 2 --episodes 3 --cap 500"],
)
async def test_the_cursor_reads_off_a_diverged_cell_in_every_view(options):
    async with use(f"--tab sweep --trace accumulating {options}", (120, 40)) as user:
        await user.press(*["right"] * 20)
        for _ in user.workspace.page.sweep.views:
            assert re.search(r"diverged in \d+ of \d+ runs", user.text)
            await user.press("y", "v")


async def test_the_sweep_tab_opens_on_the_learner_s_world():
    async with use("--task grid --method watkins --cap 20") as user:
        await user.press("2")
        assert "Watkins's Q(λ) on grid" in user.text


@pytest.mark.parametrize("keys", ["v", "p y", "p p v down", "v v v up left"])
async def test_the_command_gives_the_screen(keys):
    async with use("--tab sweep") as user:
        await user.press(*keys.split())
        screen, command = user.text.splitlines()[:-1], user.workspace.page.command()
    async with use(command.removeprefix("tracetui")) as user:
        assert user.text.splitlines()[:-1] == screen  # but for the footer's offer of the tour


async def test_every_preset_is_named_on_a_narrow_screen():
    async with use("--tab sweep", sweeps=NeverSweeps) as user:
        for name in PRESETS:
            assert f" {name} " in user.text.split("\n")[1] + " "
            await user.press("p")
