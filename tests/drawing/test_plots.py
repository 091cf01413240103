"""Plots as pure functions."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.harness import sweep_result
from tracetui.drawing.marks.canvas import Canvas, Look
from tracetui.drawing.marks.plot import MARKS, Curve, Plot, draw_plot
from tracetui.drawing.marks.theme import SERIES
from tracetui.drawing.tabs.sweep import draw_sweep
from tracetui.drawing.tabs.sweep_views import nearby_rows
from tracetui.settings.options import read_options
from tracetui.sweeps.grid import make_sweep
from tracetui.sweeps.runner import run_sweep

HOSTILE = st.sampled_from([np.nan, np.inf, -np.inf, 1e300, -1e300, 1e-300, 0.0, 1e4, 1e6, 0.5])
points = st.lists(st.tuples(HOSTILE | st.floats(), HOSTILE | st.floats()), max_size=6)


@settings(max_examples=300)
@example([[]], False, False, None, "braille")
@example([[(1.0, 1.0)]], True, True, None, "braille")
@given(
    st.lists(points, max_size=3),
    st.booleans(),
    st.booleans(),
    st.sampled_from([None, (0.0, 1.0)]),
    st.sampled_from(["braille", "blocks", "ascii"]),
)
def test_any_series_can_be_plotted(series, log_x, log_y, y_range, glyphs):
    curves = [
        Curve.numbered(index, *np.array(each).reshape(-1, 2).T, "")
        for index, each in enumerate(series)
    ]
    canvas = Canvas(50, 12, Look(glyphs))
    cursor = series[0][0] if series and series[0] else None
    draw_plot(canvas, Plot(curves, "x", log_x, log_y, y_range=y_range, cursor=cursor))
    assert [len(row) for row in canvas.chars] == [50] * 12
    assert "x" in canvas.plain()


def test_a_curve_that_leaves_the_frame_gets_an_arrow():
    canvas = Canvas(40, 10)
    draw_plot(canvas, Plot([Curve(np.arange(3.0), np.array([0.2, 0.4, 1e35]))], y_range=(0, 1)))
    assert "↑" in canvas.plain().split("\n")[0]


def test_every_curve_colour_has_a_mark_of_its_own():
    assert len(set(MARKS)) == SERIES


@pytest.mark.parametrize(
    "options",
    [{"trace": "replacing,accumulating,dutch"}, {"task": "cliff", "trace": "replacing,dutch"}],
    ids=str,
)
def test_a_sweep_under_way_is_drawn_with_the_cursor_on_any_cell(options):
    grid = make_sweep(None, read_options(options | {"runs": 2, "episodes": 2}, sweep=True))
    whole = run_sweep(grid)
    begun = np.indices(whole.runs.shape)[0] == 0
    unknown = {
        name: np.where(begun.T, getattr(whole, name).T, np.nan).T
        for name in ("score", "stderr", "curves", "curve_stderr")
    }
    result = replace(whole, runs=whole.runs * begun, **unknown)
    for view in grid.views:
        for cursor, said in [((0, 0), "±"), ((len(grid.series) - 1, 3), "not run yet")]:
            canvas = Canvas(100, 30)
            draw_sweep(canvas, result, view, False, cursor)
            assert any("●" in row and said in row for row in canvas.plain().split("\n"))


def drawn(view, size=(80, 19), cursor=(0, 0), preset="classic"):
    result, canvas = sweep_result(make_sweep(preset, {})), Canvas(*size)
    draw_sweep(canvas, result, view, False, cursor)
    return result, canvas


def places(canvas, sign, rows):
    return [(x, y) for y in rows for x, char in enumerate(canvas.chars[y]) if char == sign]


@pytest.mark.parametrize("size", [(80, 19), (120, 35)])
def test_a_curve_has_one_mark_on_its_minimum_and_the_plot_has_the_width(size):
    result, canvas = drawn("alpha", size)
    axis = next(y for y, row in enumerate(canvas.chars) if "└" in row)
    assert canvas.chars[axis][-2] != " " and axis > 0.6 * size[1]
    for row, mark in enumerate(MARKS[:4]):
        [place] = places(canvas, mark, range(axis))
        assert canvas.action_at(*place) == ("open_cell", (row, result.best[row]))
    above = "\n".join(canvas.plain().split("\n")[:axis])
    assert all(name in above for name in ("λ 0.5", "λ 0.9", "λ 1"))


@pytest.mark.parametrize("preset", ["classic", "fig12.6"])
@pytest.mark.parametrize("size", [(80, 19), (120, 35), (200, 16)])
def test_the_heat_map_fills_its_panel_and_its_cursor_hides_nothing(size, preset):
    result, here = drawn("heat", size, (2, 5), preset)
    _, away = drawn("heat", size, (0, 0), preset)
    spots = [(x, y) for y in range(size[1]) for x in range(size[0])]
    cells = {spot: action[1] for spot in spots if (action := here.action_at(*spot))}
    assert len(set(cells.values())) == result.score.size and len(cells) > 0.5 * len(spots)
    own = [spot for spot in cells if cells[spot] == (2, 5)]

    def seen(canvas):
        grounds = {re.search(r"on level\d", canvas.inks[y][x])[0] for x, y in own}
        return grounds, re.findall(r"\d", "".join(canvas.chars[y][x] for x, y in own))

    assert seen(here) == seen(away)
    assert any(here.inks[y][x] != away.inks[y][x] for x, y in own)
    assert re.search(r"RMS.*0\.3.*0\.4.*0\.5", here.plain())


def test_a_page_of_curves_holds_as_many_whole_groups_as_fit():
    options = {"method": "td,n-step,batch", "alpha": 0.1, "runs": 1, "episodes": 1}
    result = run_sweep(make_sweep(None, read_options(options, sweep=True)))
    assert [nearby_rows(result, row, 12) for row in (0, 8, 9)] == [range(9), range(9), range(9, 13)]
    assert [nearby_rows(result, row, 3) for row in (3, 4, 7)] == [
        range(3, 4),
        range(4, 7),
        range(7, 9),
    ]
