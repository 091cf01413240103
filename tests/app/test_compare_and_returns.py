"""The Compare and Returns tabs."""

import shlex
from pathlib import Path

import numpy as np
import pytest

import tracetui
from tests.harness import learners, use
from tracetui.drawing.marks.bars import PILED
from tracetui.drawing.tabs.returns import terms_of
from tracetui.runs.forward_view import look_ahead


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


async def test_an_accumulating_trace_of_3_is_taller_than_one_of_1_on_a_small_screen():
    async with use("--paused --tab compare --steer RLRLRLRLR --step 9") as user:
        frames, canvas = user.workspace.page.player.frames, user.app.picture.canvas
    assert [round(frame.traces[9]) for frame in frames] == [1, 3]
    rows = [y for y, inks in enumerate(canvas.inks) if inks[40].startswith(("trace", PILED + " "))]
    rows += [y for y, inks in enumerate(canvas.inks) if inks[40] == PILED]
    upper, lower = (len({y for y in rows if (y > 11) == side}) for side in (False, True))
    assert lower >= 2 * upper > 0


async def test_compare_opens_on_a_users_trace_and_on_the_two_ends_of_batch_updating():
    Path("mine.py").write_text("def half(z, x, decay, alpha):\n    return decay * z + x / 2\n")
    async with use("--paused --trace mine.py:half") as user:
        await user.press("3")
        assert "○ half" in user.text and "■ replacing" in user.text
    async with use("--paused --tab compare --task example6.4 --method batch --episode 8") as user:
        values = [frame.values[0] for frame in user.workspace.page.player.frames]
        assert values == pytest.approx([0.75, 0]) and "━ implied" in user.text


async def test_returns_opens_still_on_a_blend_and_leaves_the_walk_as_it_was():
    async with use() as user:
        await user.wait(1)
        step = user.frame.step
        await user.press("4")
        await user.wait(1)
        view = look_ahead(user.frame)
        assert len(set(view.n_step_returns.round(2))) == 8 and "paused" in user.text
        assert f"Step {step} has no blend" in user.text
        await user.press("1")
        assert user.frame.step == step and "playing" in user.text
        await user.press("4", "s", "1")
        assert user.frame.step == 1258


@pytest.mark.parametrize(("step", "shown"), [(572, 565), (560, 560)])
async def test_returns_keeps_to_the_episode_that_was_being_watched(step, shown):
    async with use(f"--paused --step {step}") as user:
        await user.press("4")
        assert user.frame.step == shown


@pytest.mark.parametrize(
    ("options", "keys"),
    [("--tab returns", ["down"]), ("--tab returns --step 0", []), ("--tab compare", ["down", "v"])],
)
async def test_the_command_carries_the_pair_the_learner_and_the_view(options, keys):
    async with use(f"--paused {options}") as user:
        await user.press(*keys)
        canvas, words = user.app.picture.canvas, shlex.split(user.workspace.page.command())
    async with use(shlex.join(words[1:])) as user:
        again = user.app.picture.canvas
    assert (again.chars[:-1], again.inks[:-1]) == (canvas.chars[:-1], canvas.inks[:-1])


@pytest.mark.parametrize("options", [{}, {"lam": 0}, {"lam": 1}, {"method": "n-step", "n": 30}])
def test_returns_that_share_a_column_still_add_up_to_the_lambda_return(options):
    view = look_ahead(tracetui.Run(**options).seek(300))
    terms = terms_of(view, 9)
    assert len(terms) == 9 and terms[-1].name == "full"
    assert sum(term.value * term.weight for term in terms) == pytest.approx(view.lambda_return)
    assert view.blended or [term.name for term in terms if term.weight] == ["30"]
