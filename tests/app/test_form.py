"""The form that o opens."""

from pathlib import Path

from tests.harness import learners, use
from tracetui.settings.defaults import FOR_TASKS
from tracetui.settings.options import OPTIONS


def fields(user):
    entries = user.app.screen.query("Input")
    return {entry.name: entry.value for entry in entries if entry.parent.display}


async def choose(user, name, choice):
    for _ in OPTIONS[name].choices:
        if fields(user)[name] != choice:
            await user.press("right")
    assert fields(user)[name] == choice


async def test_only_the_fields_that_apply_are_shown_and_they_follow_a_choice():
    async with use("--paused") as user:
        await user.press("o")
        assert not {"n", "epsilon", "cap"} & set(fields(user))
        await user.press("down", "down")
        assert (
            OPTIONS["method"].choices["offline-td"][:40] in user.text and "sarsa" not in user.text
        )
        assert [str(label.content) for label in user.app.screen.query(".current")] == ["method "]
        await choose(user, "method", "n-step")
        assert fields(user)["n"] == "4" and not {"lam", "trace"} & set(fields(user))
        await user.press("enter")
        assert user.frame.settings.method == "n-step"


async def test_picking_a_world_brings_settings_that_work_and_drops_what_has_no_meaning():
    async with use("--paused") as user:
        await user.press("o", "down", "down", "right", "down", "down", "down", "down", *"0.25")
        await user.press(*["up"] * 6)
        await choose(user, "task", "maze")
        assert fields(user)["method"] == "sarsa" and fields(user)["initial"] == "0.05"
        await user.click("cliff  ")
        await user.press("enter")
        expected = FOR_TASKS["cliff"] | {"alpha": 0.25, "initial": 0}
        assert expected.items() <= user.frame.settings.values().items()


async def test_a_world_s_defaults_stay_behind_when_it_is_left():
    async with use("--paused --task cliff") as user:
        await user.fill(episodes=7, alpha=0.9)
        await user.fill(episodes="")
        assert user.frame.settings.episodes == 500
        await user.fill(task="walk19")
        assert user.workspace.page.command() == "tracetui --paused --step 0"


async def test_two_learners_stay_apart_in_another_world():
    async with use("--paused --task grid --learner lambda=0 --learner lambda=0.9") as user:
        await user.fill(task="maze")
        assert (learners(user, "lam"), learners(user, "alpha")) == ([0, 0.8], [0.3, 0.3])


async def test_the_last_choice_can_be_seen_on_a_low_screen():
    async with use("--paused", (80, 18)) as user:
        await user.press("o", "left")
        last = list(OPTIONS["task"].choices.values())[-1]
        await user.until(lambda: last[:30] in user.text)
        assert "task" in user.text.splitlines()[1]


async def test_a_files_name_can_be_typed_and_corrected():
    Path("my.map").write_text("S.G")
    async with use("--paused") as user:
        await user.press("o", *"my.ap", "left", "left", "m", "enter")
        assert user.frame.settings.task.name == "my.map"


async def test_a_new_edit_with_no_meaning_is_refused_and_not_dropped():
    async with use("--paused") as user:
        await user.fill(method="offline-td", trace="dutch")
        assert "dutch has no meaning" in user.text


async def test_choosing_in_a_sweep_keeps_its_axes_and_changes_nothing_until_enter():
    async with use("--tab sweep") as user:
        before = user.workspace.page.sweep
        await user.press("o")
        await choose(user, "task", "walk5")
        assert user.workspace.page.sweep == before
        await user.press("enter")
        assert user.workspace.page.settings.task.name == "walk5"
        assert user.workspace.page.sweep.alphas == before.alphas
