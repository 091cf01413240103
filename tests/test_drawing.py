"""Pictures as pure functions, and the escape sequences that carry them."""

import numpy as np
import pyte
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import tracetui
from tracetui.drawing.marks.ansi import patch
from tracetui.drawing.marks.bars import Columns, draw_traces, draw_values
from tracetui.drawing.marks.canvas import Canvas, Look
from tracetui.drawing.marks.plot import MARKS, Curve, Plot, draw_plot
from tracetui.drawing.marks.theme import PALETTE, SERIES, Theme
from tracetui.drawing.tabs.sweep import draw_sweep
from tracetui.drawing.tabs.walk import draw_walk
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


def test_bars_go_up_and_down_to_an_eighth_of_a_cell():
    canvas, values = Canvas(20, 4), np.array([-1.0, 1 / 16, 0.75, 7.0])
    columns = Columns(4, 4, left=4, pitch=4)
    draw_values(canvas, columns, values, np.full(4, -0.4), None)
    drawn = ["".join(row[columns.x(column)] for row in canvas.chars) for column in range(4)]
    assert [drawn[0][3], drawn[1][1], drawn[2][:2], drawn[3][0]] == ["█", "▁", "▄█", "▲"]


def test_a_trace_fades_in_height_and_brightness_and_shows_its_number_above_the_cap():
    canvas, columns = Canvas(20, 2), Columns(4, 4, left=4, pitch=4)
    draw_traces(canvas, columns, np.array([0.125, 0.5, 1, 2.5]))
    assert [canvas.chars[1][columns.x(column)] for column in range(4)] == list("▁▄██")
    assert len({canvas.inks[1][columns.x(column)] for column in range(3)}) == 3
    assert canvas.plain().split("\n")[0].split() == [".12", ".50", "1", "2.5"]


def test_users_text_stays_text():
    canvas = Canvas(20, 1)
    canvas.text(0, 0, "\x1b[2J[red]漢")
    assert canvas.plain() == "\\x1b[2J[red]漢\n"


def luminance(number):
    channels = np.array(Theme().style(str(number)).color.get_truecolor()) / 255
    return channels**2.2 @ [0.2126, 0.7152, 0.0722] + 0.05


@pytest.mark.parametrize("name", ["dark", "light"])
def test_words_and_curves_stand_out_from_the_page(name):
    theme = Theme(name)
    inks = ["text", "dim", "key", "moved", "alarm", *(k for k in PALETTE if "series" in k)]
    for ink in inks:
        low, high = sorted(luminance(theme.number(each)) for each in (ink, "page"))
        assert high / low > 3, ink


@pytest.mark.parametrize("colours", [256, 16, 0])
def test_patches_add_up_to_the_same_screen_as_drawing_it_whole(colours):
    def shown(text):
        screen = pyte.Screen(80, 20)
        pyte.Stream(screen).feed(text)
        cells = (screen.buffer[y][x] for y in range(20) for x in range(80))
        return [(c.bg, c.reverse) if c.data == " " and not c.reverse else c for c in cells]

    run, theme = tracetui.Run(trace="accumulating"), Theme("dark", colours)
    sent, old = [], None
    for step in (*range(0, 400, 37), 408):
        new = Canvas(80, 20)
        draw_walk(new, run.seek(step))
        sent.append(patch(old, new, theme))
        old = new
    assert shown("".join(sent)) == shown(whole := patch(None, old, theme))
    assert len(sent[-1]) < len(whole) / 2
    assert patch(old, old, theme) == ""


@pytest.mark.parametrize(
    "options",
    [{"trace": "replacing,accumulating,dutch"}, {"task": "cliff", "trace": "replacing,dutch"}],
    ids=str,
)
def test_a_sweep_under_way_is_drawn_with_the_cursor_on_any_cell(options):
    grid = make_sweep(None, read_options(options | {"runs": 2, "episodes": 2}, sweep=True))
    results = []
    run_sweep(grid, 1, progress=lambda _, so_far: so_far and results.append(so_far()))
    for view in grid.views:
        for cursor, said in [((0, 0), "±"), ((len(grid.series) - 1, 3), "not run yet")]:
            canvas = Canvas(100, 30)
            draw_sweep(canvas, results[0], view, False, cursor)
            assert any("●" in row and said in row for row in canvas.plain().split("\n"))
