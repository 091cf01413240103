"""What is particular to the Sweep, Compare, Returns and Control tabs, and the tour."""

import asyncio
import re
from pathlib import Path
from string import Formatter

import numpy as np
import pytest

import tracetui
from tests.harness import InstantSweeps, use
from tracetui.app.captions import UNKNOWN
from tracetui.app.sweeps import Sweeps
from tracetui.app.tour import Tour


def learners(user, name):
    return [getattr(each, name) for each in user.workspace.page.player.learners]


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
            "tracetui sweep classic --lambda 0.2,0.7 --alpha 0.1,0.2,0.3 --runs 7"
        )
        await user.fill(task="cliff", episodes=3)
        assert "return against α" in user.text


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


async def test_compare_lineups_step_together_and_each_learner_can_be_edited():
    async with use("--paused --step 200") as user:
        await user.press("3")
        assert learners(user, "trace") == ["replacing", "accumulating"]
        await user.press("z")
        assert learners(user, "trace") == ["replacing", "accumulating", "dutch"]
        await user.press("c", "s", "down", "a")
        assert learners(user, "lam") == [0, 0.5, 0.9, 1]
        assert learners(user, "alpha") == [0.4, 0.35, 0.4, 0.4]
        for frame in user.workspace.page.player.frames:
            alone = tracetui.Run(lam=frame.settings.lam, alpha=frame.alpha).seek(201)
            assert np.array_equal(frame.values, alone.values)
        await user.press("i")
        assert "is the most" in user.text
        await user.press(*"uuu")
        assert "is the fewest" in user.text


async def test_returns_change_with_lambda_and_the_gaps_are_those_of_the_theory():
    async with use("--paused --tab returns --step 505 --alpha 0.1") as user:
        await user.press("l")
        for shown in ("0.200", "0.160", "0.128", "0.488", "5.0 steps"):
            assert shown in user.text
        gaps = {name: each.gap for name, each in user.workspace.page.found.items()}
        assert gaps["dutch"] < 1e-10 and gaps["offline"] < 1e-10
        assert 1e-4 < gaps["accumulating"] < 0.1 and user.text.count("zero") == 2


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


async def test_the_whole_tour_fits_80_by_24():
    async with use("tour") as user:
        tour = user.workspace.tour
        for _ in tour.slides:
            caption = tour.caption(user.workspace.page)
            assert UNKNOWN not in caption and caption in " ".join(user.text.split())
            assert tour.slide.get("try", "Make a guess") in user.text
            await user.press("enter")
        assert "That was the tour" in user.text


async def test_the_tours_numbers_come_from_the_screen_and_it_can_be_left():
    async with use("--paused") as user:
        await user.press("?", "T", *"]]]]", "[")
        assert "1.00, 0.90 and 0.81" in " ".join(user.text.split())
        await user.press("l")
        assert "1.00, 0.80 and 0.64" in " ".join(user.text.split())
        await user.press("escape", "s")
        assert "Tour" not in user.text and user.frame.step == 4


def test_lessons_ask_a_few_questions_and_write_no_result_by_hand():
    tour = Tour()
    assert 9 <= len(tour.titles) <= 12 and sum("ask" in slide for slide in tour.slides) >= 3
    for slide in tour.slides:
        words = "".join(part[0] for part in Formatter().parse(slide["text"]))
        assert not re.search(r"(?<!λ = )\b\d+\.\d", words), slide["title"]


async def test_the_sweep_tab_takes_the_options_it_was_opened_with():
    async with use("--tab sweep --lambda 0.3 --alpha 0.2 --episodes 5") as user:
        assert "λ 0.3 at α 0.2" in user.text and "100 runs of 5 episodes" in user.text
        assert "RMS error by episode" in user.text


async def test_the_form_gives_another_world_its_own_discount():
    async with use("--paused --tab control") as user:
        await user.fill(task="cliff")
        assert "γ 1.00" in user.text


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
