"""The world editor, and the maps that it saves."""

import shlex
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tracetui
from tests.harness import learners, use
from tests.terminal import app
from tracetui.errors import Refusal
from tracetui.tasks.draft import Draft
from tracetui.tasks.grids import MAPS, built_in, map_lines, parse_map, world_of


def rows(user):
    return user.frame.settings.world.layout.rows


async def test_editing_by_keys():
    async with use("--task room --gamma 0.5 --alpha 0.3") as user:
        await user.press("E", "right", "w")
        assert rows(user) == ("S#G", "...") and "shortest path: 4 steps" in user.text
        await user.press("down", "g", "left", "s", "left", "down")
        assert rows(user) == (".#G", "SG.") and "shortest path: 1 step" in user.text
        await user.press("w")
        assert "The start is here" in user.text
        await user.press("escape", "e")
        assert user.frame.finished == 1 and "optimum 1" in user.text
        assert (learners(user, "gamma"), learners(user, "alpha")) == ([0.5], [0.3])


async def test_editing_by_mouse():
    async with use("--task room") as user:
        await user.press("E")
        await user.click("cliff")
        await user.click("○")
        assert rows(user) == ("SCG", "...") and "a step costs 1, a cliff 100" in user.text
        assert learners(user, "gamma") == [1]
        await user.click("[C]")
        assert user.frame.settings.task is built_in("room")


async def test_looking_at_the_editor_leaves_the_run_alone():
    async with use("--task maze --paused --step 30") as user:
        await user.press("E", "up", "u")
        assert "nothing to undo" in user.text
        await user.press("escape")
        assert user.frame.step == 30


async def test_an_edit_that_cuts_off_the_goal_says_so_and_is_not_kept():
    async with use("--task room") as user:
        await user.press("E", "right", "w", "down", "space")
        assert "The goal is cut off from the start" in user.text
        assert user.workspace.page.command().endswith("the goal is cut off from the start")
        await user.save("cut.txt")
        assert "goal is cut off" in user.text and not Path("cut.txt").exists()
        await user.press("escape", "u")
        assert "shortest path: 4 steps" in user.text
        await user.press("w", "escape")
        assert "are undone" in user.text and rows(user) == ("S#G", "...")


async def test_a_saved_map_gives_the_same_run():
    async with use("--task windy") as user:
        await user.press("E", "down", "down", "w", "down", "right", "w")
        assert "1 cell walled off" in user.text
        await user.press("escape", "e", "e")
        await user.save("mine.txt")
        frame = user.frame
    assert Path("mine.txt").read_text().endswith("##........\nwind 0 0 0 1 1 1 2 2 1 0\n")
    saved = tracetui.Run(task="mine.txt", alpha=0.2, epsilon=0.05)
    assert (saved.seek(episode=2).values == frame.values).all()


async def test_the_command_gives_an_edit_that_was_never_saved():
    async with use("--task windy --learner lambda=0 --learner lambda=0.9") as user:
        await user.press("E", "right", "c", "escape", "e")
        command, text = user.workspace.page.command(), user.text
    async with use(shlex.join(shlex.split(command)[1:])) as user:
        assert user.text == text and "cliff" not in command and rows(user)[3] == "SC.....G.."


async def test_an_edited_world_stays_among_the_form_s_tasks():
    async with use("--task maze") as user:
        await user.press("E", "right", "w", "up", "w", "escape")
        edited = user.frame.settings.task.name
        await user.fill(task="walk5")
        await user.press("o", "left", "left")
        await user.until(lambda: "your edit of 'maze'" in user.text)
        await user.press("enter")
        assert user.frame.settings.task.name == edited
        assert list(user.workspace.edited_worlds) == [edited]


def test_leaving_prints_an_edited_world_s_name():
    with app("--task room") as terminal:
        terminal.see("5 Control")
        terminal.send("E\x1b[Cwq")
        assert terminal.status() == 0
        assert b"tracetui --task 'map:S#G/...'" in terminal.raw.rpartition(b"\x1b[?1049l")[2]


async def test_a_map_may_be_saved_over_the_file_that_it_came_from():
    Path("mine.txt").write_text("S.G\n...\n")
    async with use("--task mine.txt") as user:
        await user.press("E", "right", "w", "escape")
        await user.save("mine.txt")
        await user.save("mine.txt")
    assert Path("mine.txt").read_text() == "S#G\n...\n"


async def test_gymnasiums_worlds_are_not_edited():
    async with use("--task gym:FrozenLake-v1") as user:
        await user.press("E")
        assert "can be edited" in user.text and ".txt" not in user.workspace.page.file_kinds()


@given(
    st.sampled_from(list(MAPS)),
    st.lists(st.tuples(st.integers(0, 79), st.sampled_from("####CSG.")), max_size=40),
)
def test_any_draft_has_a_fault_or_is_a_world_that_loads_again(name, strokes):
    draft = Draft(built_in(name).layout)
    for cell, symbol in strokes:
        with suppress(Refusal):
            draft = draft.painted(cell % len(draft.symbols), symbol)
        if not draft.fault:
            world = world_of(draft.finished())
            assert parse_map("\n".join(map_lines(world.layout)), "saved").layout == world.layout
            for here, there in zip(draft.path, draft.path[1:], strict=False):
                assert there in world.outcomes.arrival[here]


@pytest.mark.parametrize("wind", ["wind 0 2 0", "Wind: 020", '"wind",0,2,0\r\n\r\n'])
def test_a_wall_stops_the_wind(wind):
    world = parse_map(f"..G\n.#.\n...\nS..\n{wind}", "gusty")
    up, right, down, left = world.outcomes.arrival[10, :, 0]
    assert (up, right, down, left, world.gamma) == (7, 5, 7, 3, 1)
    assert np.all(world.reward == -1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("S.G\nwind 0 1", "line 2: the wind needs one digit for each of 3 columns"),
        ("S.G\nwind 0 -1 0", "one digit"),
        ("wind 0 1 0\nS.G", "the wind goes on the last line"),
        ("S.\n.G\nwind 2 2", "no goal can be reached"),
        ("wind", "no start"),
    ],
)
def test_a_faulty_wind_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        parse_map(text, "gusty")
