"""The app offers, and says, only what is true of this learner and task."""

from pathlib import Path

import pytest

from tests.harness import InstantSweeps, use
from tracetui.runs.forward_view import look_ahead
from tracetui.runs.moments import moments, read_learners
from tracetui.runs.telling_moment import has_blend

SHOP = """\
from,to,probability,reward
Browse,Cart,0.3,0
Browse,Browse,0.5,-1
Browse,Left the shop,0.2,0
Cart,Checkout,2/3,-2
Cart,Browse,1/3,0
Checkout,Paid,0.9,120
Checkout,Left the shop,0.1,-40
"""


@pytest.fixture(autouse=True)
def shop():
    Path("shop.csv").write_text(SHOP)


def offered(user):
    return {pressed for key in user.workspace.keys for pressed in key.actions}


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ("--method batch", "t a A d"),
        ("--method batch --tab compare", "z"),
        ("--method batch --tab returns", "up down"),
        ("--method offline-td", "d"),
        ("--task shop.csv", ", ."),
        ("--task example6.4", "n"),
        ("--task car", "E c"),
    ],
)
async def test_a_key_with_no_meaning_is_not_offered_and_says_why(options, keys):
    async with use(f"--paused {options}") as user:
        before = user.workspace.page.command()
        for key in keys.split():
            assert key not in offered(user)
            await user.press(key)
            assert user.workspace.message and "--" not in user.workspace.message
            assert user.workspace.page.command() == before


async def test_the_keys_come_back_with_a_learner_that_has_them():
    async with use("--paused --method batch") as user:
        assert "t trace" not in user.text
        await user.fill(method="td")
        assert "t trace" in user.text and {"a", "d", "n", ","} <= offered(user)


async def test_recorded_episodes_end_without_offering_new_ones():
    async with use("--paused --task example6.4 --episode 8") as user:
        await user.press("s")
        assert "Finished 8 episodes: that is all of them" in user.text


async def test_the_forms_refusals_name_no_flag():
    async with use("--paused") as user:
        await user.fill(lam="7")
        assert "λ: '7'" in user.text and "--lambda" not in user.text


async def test_the_cars_form_has_its_alpha_and_its_starts():
    async with use("--paused --task car") as user:
        await user.press("o", "down")
        assert "α×tilings" in user.text and "valley" in user.text
        await user.press("right", "enter")
        assert user.frame.settings.start == "anywhere"


@pytest.mark.parametrize("away", "123")
async def test_returns_finds_its_blend_again(away):
    async with use("--task shop.csv --paused --episode 2") as user:
        await user.press("4")
        first = user.text
        await user.press(away, "4")
        assert has_blend(look_ahead(user.frame)) and user.text == first


async def test_returns_stays_where_no_step_has_a_blend():
    async with use("--task example6.4 --method batch --episode 8 --paused") as user:
        await user.press("4")
        assert user.frame.step == 9 and "no backward view" in user.text


def test_the_returns_command_picks_a_blend_in_a_process():
    assert has_blend(look_ahead(moments(read_learners({"task": "shop.csv"}))[0]))
    assert moments(read_learners({"task": "example6.4"}))[0].step == 1


async def test_ends_keep_their_names():
    async with use("--task shop.csv --paused --step 4", (120, 30)) as user:
        assert "Left the shop" in user.text
    async with use("--task shop.csv --paused --tab compare --step 4") as user:
        await user.press("c")
        assert "Left" in user.text and "Paid" in user.text


async def test_an_explosion_leaves_the_comparison_readable():
    async with use("--preset traces") as user:
        assert "0.3┤" in user.text and "0.4┤" in user.text and "1e30┤" in user.text


async def test_a_caption_waits_for_its_sweep():
    class Slow(InstantSweeps):
        def _start(self, job):
            pass

    async with use("--lesson 10", sweeps=Slow) as user:
        caption = user.workspace.tour.caption(user.workspace.page)
        assert caption.startswith("A sweep tries") and "…" not in caption


async def test_an_own_tour_has_an_ending_of_its_own():
    Path("talk.toml").write_text('[[slide]]\ntitle = "One"\ntext = "Two"\n')
    async with use("tour talk.toml") as user:
        await user.press("enter")
        assert "That was the last slide" in user.text


@pytest.mark.parametrize(("heights", "log"), [([0.0, 0.0], False), ([90.0], True)])
def test_a_figure_keeps_flat_curves_and_lone_points_off_its_frame(heights, log):
    import numpy as np

    from tracetui.drawing.marks.plot import Curve, Plot
    from tracetui.export.figures.lines import draw_lines

    ax = pytest.importorskip("matplotlib.figure").Figure().subplots()
    curves = [Curve(np.arange(len(heights)) + 1.0, np.array(heights))]
    curves += [Curve(np.array([0.0, 2.0]), np.full(2, 5.0))] * log
    draw_lines(ax, Plot(curves, log_y=log))
    low, high = ax.get_ylim()
    assert low < min(heights) and 1.3 * max(heights) < high
