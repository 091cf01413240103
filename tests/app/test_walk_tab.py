"""The Walk tab, and the keys and dialogs that the other tabs share with it."""

import json
import shlex
import time
from pathlib import Path

import numpy as np
import pytest
from textual import events

import tracetui
from tests.harness import use
from tracetui.app import workspace
from tracetui.app.dialogs import export
from tracetui.app.first_screen import TABS
from tracetui.app.keys import KEYS
from tracetui.files import write_file


async def test_it_plays_from_the_start_and_space_pauses():
    async with use("--speed 30") as user:
        await user.wait(1)
        assert user.frame.step == 30 and "playing" in user.text
        await user.press("space")
        await user.wait(1)
        assert user.frame.step == 30 and "paused" in user.text
        assert user.app.tick() == np.inf  # no timer is left running


async def test_learning_keeps_its_pace_however_seldom_it_is_drawn():
    async with use("--speed 2000") as user:
        user.clock.now += 0.5
        await user.settle()
        assert user.frame.step == 1000


async def test_step_back_episode_and_restart():
    async with use() as user:
        await user.press("s", "right", "s")
        third = user.text
        await user.press("e")
        assert (user.frame.end, user.frame.finished) == ("terminal", 1) and "Reward" in user.text
        await user.press("s")
        assert np.count_nonzero(user.frame.traces) == 1 and "cleared" in user.text
        await user.press("r", *"sssss", "b", "left")
        assert user.text == third


@pytest.mark.parametrize(
    ("keys", "options"),
    [
        ("t", {"trace": "accumulating"}),
        ("d", {"trace": "dutch"}),
        ("tdd", {"trace": "accumulating"}),
        ("l", {"lam": 0.8}),
        ("AA", {"alpha": 0.5}),
        ("g", {"gamma": 0.99}),
        ("m", {"method": "offline-td"}),
    ],
)
async def test_a_change_replays_the_same_walk_to_the_same_step(keys, options):
    async with use("--paused --step 400") as user:
        await user.press(*keys)
        assert np.array_equal(user.frame.values, tracetui.Run(**options).seek(400).values)


async def test_toggling_twice_gives_the_first_screen_again_even_after_divergence():
    async with use("--paused --step 9000 --alpha 1 --lambda 1", (120, 40)) as user:
        first = user.text
        await user.press("t")
        assert "diverged: RMS ∞" in user.text
        await user.press("t")
        assert user.text == first


async def test_steering_a_loop_piles_up_an_accumulating_trace():
    async with use("--trace accumulating") as user:
        await user.press(*".,.,.")
        assert user.frame.traces[9] == pytest.approx(1 + 0.9**2 + 0.9**4) and "2.5" in user.text
        await user.press("t")
        assert user.frame.traces[9] == 1


async def test_it_pauses_after_its_episodes_and_offers_more():
    async with use("--speed max --episodes 3") as user:
        assert "Finished 3 episodes: space plays on to 30" in user.text
        await user.press("space")
        assert user.frame.finished == 30


async def test_a_new_seed_and_the_speed_keys():
    async with use("--paused --step 50") as user:
        await user.press("n", "+", "+", "-")
        assert (user.frame.step, user.frame.settings.seed) == (0, 18) and "15/s" in user.text


async def test_the_sweep_panel_follows_the_trace():
    async with use("--paused", (120, 40)) as user:
        assert "this learner" in user.text and "diverged" not in user.text
        await user.press("t")
        assert "some diverged" in user.text


async def test_a_key_that_does_not_apply_says_why():
    async with use("--paused --method n-step") as user:
        for key, why in [("t", "has no trace"), ("p", "works on Sweep"), ("b", "first step")]:
            await user.press(key)
            assert why in user.text


async def test_the_form_refuses_with_the_cause_and_keeps_what_was_typed():
    async with use("--paused") as user:
        await user.fill(alpha="[red]x", lam=0.33)
        assert "'[red]x' is not a number" in user.text and "0.33" in user.text
        await user.press("escape")
        await user.fill(task="walk1000", features="groups:10", lam=0.33)
        assert user.frame.settings.lam == 0.33 and len(user.frame.traces) == 10
        await user.fill(task="cliff")
        assert user.workspace.tab == "control"


@pytest.mark.parametrize("tab", TABS)
async def test_help_lists_every_key_of_the_tab(tab):
    grid = "--task grid --runs 1 --episodes 1" * (tab == "sweep")  # there, every key applies
    async with use(f"{grid} --paused --tab {tab}", (60, 60)) as user:
        await user.press("?")
        assert all(key.help[:30] in user.text for key in KEYS if tab in key.tabs)


async def test_clicks_and_the_palette():
    async with use("--paused") as user:
        await user.click("s step ")
        assert user.frame.step == 1
        await user.click("3 Compare")
        assert user.workspace.tab == "compare"
        await user.press(":", *"tour")
        await user.until(lambda: "The guided tour" in user.text and "Quit" not in user.text)
        await user.press("enter")
        assert "Tour 1/" in user.text


@pytest.mark.parametrize("keys", ["te", "tee", "ets", "eebl", "tesd"])
async def test_keys_pressed_during_a_replay_lead_where_they_would_after_it(keys, monkeypatch):
    async with use("--paused --step 3000") as user:
        for key in keys:
            await user.press(key)
        patient = user.text
    monkeypatch.setattr(workspace, "PATIENCE_SECONDS", -1)
    async with use("--paused --step 3000") as user:
        for key in keys:
            user.workspace.perform(*user.workspace.action_for(key))
        assert user.workspace.page.player.seeking
        await user.settle()
        assert user.text == patient


async def test_steering_waits_for_an_episode_that_is_being_finished(monkeypatch):
    monkeypatch.setattr(workspace, "PATIENCE_SECONDS", -1)
    async with use("--paused") as user:
        user.workspace.perform("episode")
        user.workspace.perform("steer", "L")
        await user.settle()
        assert user.frame.end and "steer once it is there" in user.text


async def test_a_recording_can_be_steered_and_played_on():
    Path("one.txt").write_text("10 9 8 7 6 5 4 3 2 1 0")
    async with use("--paused --walks one.txt", (120, 40)) as user:
        await user.press(".", "e", "space", "e")
        assert user.frame.finished == 2


async def test_exports():
    async with use("--paused --step 300") as user:
        for ending in ("svg", "csv", "json", "txt", "md", "tex", "png", "pdf"):
            await user.save(f"out.{ending}")
            assert f"Saved 'out.{ending}'" in user.text
        values = user.frame.values.tolist()
    assert Path("out.svg").read_text().startswith("<svg")
    assert Path("out.png").read_bytes()[1:4] == b"PNG"
    assert Path("out.pdf").read_bytes().startswith(b"%PDF")
    assert "| z(19) |" in Path("out.md").read_text() and "tabular" in Path("out.tex").read_text()
    assert len(Path("out.csv").read_text().splitlines()) == 301
    assert json.loads(Path("out.json").read_text())["steps"][-1]["values"] == values
    assert tracetui.Run(walks="out.txt").seek(300).values.tolist() == values


async def test_keys_typed_ahead_of_a_save_reach_the_tab(monkeypatch):
    def slow_write(*arguments):
        time.sleep(0.2)
        write_file(*arguments)

    monkeypatch.setattr(export, "write_file", slow_write)
    monkeypatch.setattr(export, "QUICK_SAVE_SECONDS", 60)
    async with use("--paused") as user:
        for name in ("x", "enter", "s", "escape", "s"):
            await user.app.on_event(events.Key(name, name if len(name) == 1 else None))
        await user.press()
        assert user.frame.step == 2 and Path("tracetui-walk.svg").exists()


async def test_learners_side_by_side_are_exported_with_their_numbers():
    async with use("--paused --tab compare --step 5") as user:
        await user.save("out.json")
        await user.save("out.md")
    assert "are 1: replacing; 2: accumulating." in Path("out.md").read_text()
    saved = json.loads(Path("out.json").read_text())
    assert [row["learner"] for row in saved["steps"]] == [1] * 5 + [2] * 5
    assert [each["trace"] for each in saved["learners"]] == ["replacing", "accumulating"]


async def test_an_export_asks_before_replacing_and_a_failure_leaves_nothing():
    Path("out.csv").write_text("old")
    async with use("--paused --step 3") as user:
        await user.save("gone/out.csv")
        assert "Cannot write" in user.text
        await user.save("out.csv")
        assert "exists" in user.text and Path("out.csv").read_text() == "old"
        await user.save("out.csv")
    assert [path.read_text()[:7] for path in Path().iterdir()] == ["episode"]


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ("", "eetl.,"),
        ("--states 7 --tau 3", "ne3cAs"),
        ("--method n-step", "ee4bb"),
        ("--task windy", "mWe"),
        ("", "5ce"),
        ("", "5ceee"),
        ("", "eev"),
        ("", "5ev"),
        ("", ["e", "3", "z", "down", "down", "v"]),
        ("", ["e", "4", "b", "down", "down"]),
        ("", "4r"),
        ("--panels trace,value", "e"),
        ("--preset traces", ["y", "right", "down", "v"]),
    ],
)
async def test_the_command_shown_reproduces_the_screen(options, keys):
    async with use(f"--paused {options}") as user:
        await user.press(*keys)
        text, words = user.text, shlex.split(user.workspace.page.command())
        await user.press("x")
        assert " ".join(words[:4]) in user.text
    async with use(shlex.join(words[1:])) as user:
        assert user.text == text


async def test_during_a_long_e_the_header_and_the_export_are_of_what_is_shown(monkeypatch):
    monkeypatch.setattr(workspace, "PATIENCE_SECONDS", -1)
    async with use("--states 2000 --paused --step 2") as user:
        page = user.workspace.page
        user.workspace.perform("episode")
        for _ in range(12):
            page.work(deadline=0)
        header = user.app._draw(120, 40).plain().splitlines()[0]
        assert "episode's end: step" in header and "%" not in header
        assert "--step 2 " in page.command() and len(list(page.records(False).rows)) == 2


async def test_a_replay_past_the_runs_end_shows_its_share_of_the_run(monkeypatch):
    monkeypatch.setattr(workspace, "PATIENCE_SECONDS", -1)
    async with use("--paused") as user:
        user.workspace.perform("go", 10**9)
        player = user.workspace.page.player
        player.runs[0].seek(episode=50)
        assert player.progress == 0.5


@pytest.mark.parametrize(
    "name", ["loop.csv", "folder.csv", "a\0.csv", "a" * 300 + ".svg", "x.json"]
)
async def test_the_app_survives_any_failing_write(name, monkeypatch):
    def out_of_memory(*_):
        raise MemoryError

    Path("loop.csv").symlink_to("loop.csv")
    Path("folder.csv").mkdir()
    if name == "x.json":
        monkeypatch.setattr("tracetui.app.pages.playing.step_records", out_of_memory)
    async with use("--paused --step 3") as user:
        await user.save(name)
        await user.save(name)
        assert "Cannot write" in user.text
        await user.press("escape", "s")
        assert user.frame.step == 4
