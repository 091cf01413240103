"""What the Walk, Compare and Returns tabs say and show, on walks and on a user's process."""

import re
from pathlib import Path

import pytest

import tracetui
from tests.harness import use
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.tabs.narration import narrate, update_wordings
from tracetui.drawing.tabs.walk import draw_errors, errors_of

JOURNEY = """from,to,probability,reward
東京,a state with a very long name 1,1,-1200
a state with a very long name 1,a state with a very long name 2,1,0.5
a state with a very long name 2,won,0.5,30000
a state with a very long name 2,[red]lost,0.5,0
"""


def said(wordings):
    return "".join(text for text, _ in wordings[0])


@pytest.mark.parametrize(
    ("options", "episode", "sentence"),
    [
        ({}, 1, "Reward +1 moved 14 values at once, V(19) the most, by +0.40."),
        ({"lam": 0}, 1, "Reward +1 moved only V(19), by +0.40."),
        ({"lam": 1}, 1, "Reward +1 moved 14 values at once, by up to +0.40."),
        ({"alpha": 0.001}, 1, "V(19) the most, by +0.001."),
        ({"alpha": 0}, 1, "Reward +1 ended the episode, and no value moved."),
        ({"alpha": 1, "trace": "accumulating"}, 3, "ended the episode, and no value moved."),
        ({"alpha": 2, "lam": 1, "trace": "accumulating"}, 30, "diverged past any number."),
        ({"task": "walk5", "steer": "LLL"}, 1, "Reward 0 moved 3 values"),
        ({"method": "lambda-return"}, 1, "Reward +1 ended the episode, which moved"),
    ],
)
def test_an_episodes_end_is_told_as_it_was(options, episode, sentence):
    run = tracetui.Run(episodes=episode, **options)
    assert sentence in said(narrate(run.seek(10**6)))


@pytest.mark.parametrize(
    ("method", "step", "effect"),
    [
        ("td", 100, "no surprise, so nothing moves"),
        ("td", 242, "every V(s) moves by 0.40·1.00·z"),
        ("n-step", 100, "moves toward its return"),
        ("n-step", 242, "the states of the last 4 steps move toward their returns"),
        ("lambda-return", 100, "waiting for the return"),
        ("offline-td", 100, "saved for the episode's end"),
        ("batch", 100, "the step is kept"),
        ("batch", 242, "solved for the 1 episode so far"),
    ],
)
def test_the_update_is_the_methods_own(method, step, effect):
    assert effect in said(update_wordings(tracetui.Run(method=method).seek(step)))


@pytest.mark.parametrize(("episodes", "mean"), [(50, False), (300, True)])
def test_an_error_chart_says_when_its_points_are_means(episodes, mean):
    frame = tracetui.Run(task="walk5", episodes=episodes).seek(10**6)
    draw_errors(canvas := Canvas(60, 10), errors_of(frame))
    assert ("means of about 5 episodes" in canvas.plain()) == mean


async def test_a_small_screen_says_what_is_watched_and_gives_the_sweeps_result():
    async with use("--paused") as user:
        assert "The walker ● leaves a fading trace" in user.text
        assert "best λ 0.9 at α 0.4: RMS 0.256, mean over 10 episodes   v shows it" in user.text
        await user.click("v shows it")
        assert "mean RMS error against α" in user.text


async def test_orange_on_a_bar_comes_with_its_legend():
    async with use("--paused --step 571") as user:
        for moved in (False, True):
            inks = {ink for row in user.app.picture.canvas.inks[11:19] for ink in row}
            assert ("moved" in inks) == ("just moved" in user.text) == moved
            await user.press("s")


@pytest.mark.parametrize(
    ("tab", "marks"),
    [
        (
            "walk",
            {"trace": "trace z", "value": "value V", "error": "by episode", "sweep": "sweep:"},
        ),
        ("compare", {"trace": "\n z ", "value": " V ", "error": "by episode"}),
        ("returns", {"episode": "this episode", "returns": "weights", "agreement": "gap"}),
    ],
)
async def test_a_panel_can_be_shown_alone(tab, marks):
    for panel in marks:
        async with use(f"--paused --tab {tab} --step 300 --panels {panel}") as user:
            picture = "\n".join(user.text.split("\n")[2:-3])
        assert [name for name, mark in marks.items() if mark in picture] == [panel]


async def test_named_states_keep_their_columns_with_rewards_and_values_of_any_size():
    Path("journey.csv").write_text(JOURNEY, "utf-8")
    async with use("--paused --task journey.csv --step 1 --alpha 0.5") as user:
        rows = {row.split()[0]: row.split()[1:] for row in user.text.split("\n") if row.strip()}
        assert rows["V"] == ["−600", "0", "0"] and rows["true"][-1] == "15000"
        assert rows["東京"][-2:] == ["won", "[red]lost"] and "…1" in user.text and "…2" in user.text
        chars = user.app.picture.canvas.chars
        origin, paid, walker = (chars[2].index(mark) for mark in "○−●")
        assert origin < paid < walker and "−1200" in "".join(chars[2])
        assert chars[8][origin] == "█" != chars[8][walker]
        await user.press("4")
        assert "東京 ─(−1200)→ a state with a" in user.text


@pytest.mark.parametrize("tab", ["walk", "compare"])
async def test_states_keep_their_names_on_a_low_screen(tab):
    async with use(f"--paused --task student --tab {tab}", (80, 16)) as user:
        assert re.search(r"le\S+ +ph\S+ +pr\S+ +pa\S+ +re\S+ +ex", user.text)


async def test_values_that_a_file_of_episodes_implies_are_labelled_so():
    async with use("--paused --task example6.4 --method batch --episode 8", (120, 40)) as user:
        assert "━ implied" in user.text and "true" not in user.text
        assert "α" not in "".join(user.text.split("\n")[:25]) and "against λ" in user.text
        await user.press("4")
        assert "has no α, and so no backward view" in user.text
        assert "gap" not in user.text
