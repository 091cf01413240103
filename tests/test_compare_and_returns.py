"""The Compare and Returns tabs."""

import numpy as np

import tracetui
from tests.harness import learners, use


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
