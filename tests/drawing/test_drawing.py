"""Bars and inks, and the escape sequences that carry them."""

from dataclasses import replace
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pyte
import pytest

import tracetui
from tracetui.drawing.marks.ansi import patch, printable
from tracetui.drawing.marks.bars import PILED, Bars, ends_of
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.columns import Columns
from tracetui.drawing.marks.svg import as_svg
from tracetui.drawing.marks.theme import PALETTE, Theme
from tracetui.drawing.tabs.strips import draw_traces, trace_ends
from tracetui.drawing.tabs.walk import draw_walk

COLUMNS = Columns(4, 4, left=4, pitch=4)


def down(canvas, column, offset=0):
    return "".join(row[COLUMNS.x(column) + offset] for row in canvas.chars)


def test_bars_go_up_and_down_to_an_eighth_of_a_cell():
    bars = Bars(canvas := Canvas(20, 4), COLUMNS, (-1, 1))
    for column, value in enumerate([-1.0, 1 / 16, 0.75, 7.0]):
        bars.draw(column, value, "value")
    assert [down(canvas, column) for column in range(4)] == ["  ██", " ▁  ", "▄█  ", "▲█  "]


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([0.9, -0.9], (-1, 1)),
        ([-1300, 20], (-1500, 20)),
        ([0], (0, 1)),
        ([3e-7, np.inf], (0, 3e-7)),
    ],
)
def test_a_scale_has_round_ends_of_any_size_and_sign(values, ends):
    assert ends_of(np.array(values, float)) == pytest.approx(ends)


@pytest.mark.parametrize("width", [24, 45, 65, 80, 120, 200])
def test_the_true_value_shows_on_every_column_wherever_the_bar_ends(width):
    columns = Columns.across(width, 19)
    for level, value in product(np.linspace(-1, 1, 9), np.linspace(-1, 1, 41)):
        bars = Bars(canvas := Canvas(width, 6), columns, (-1, 1))
        bars.draw(5, value, "value")
        bars.draw_level(5, level, value)
        [(y, inks)] = [(y, row) for y, row in enumerate(canvas.inks) if "truth" in "".join(row)]
        assert abs(2.5 - y - 3 * level) <= 0.75
        if columns.pitch >= 4:
            assert inks[columns.x(5) - 1] == inks[columns.x(5) + columns.bar] == "truth"


def traces_drawn(traces, height):
    frame = tracetui.Run(states=4, trace="accumulating").seek(1)
    frame = replace(frame, traces=np.array(traces))
    draw_traces(canvas := Canvas(20, height), COLUMNS, frame, trace_ends([frame]), named=False)
    return canvas


def test_a_trace_fades_in_height_and_brightness_and_piles_up_past_1():
    canvas = traces_drawn([0.125, 0.5, 1, 2.5], 4)
    assert [down(canvas, column)[1:] for column in range(4)] == ["  ▁", "  ▄", "  █", "▄██"]
    assert len({canvas.inks[3][COLUMNS.x(column)] for column in range(3)}) == 3
    assert canvas.plain().split("\n")[0].split() == [".12", ".50", "1", "2.5"]


def test_a_users_trace_is_drawn_with_its_sign_and_size():
    canvas = traces_drawn([-50, 25, 50, np.nan], 5)
    assert [down(canvas, column)[1:] for column in range(3)] == [" ▁██", " █  ", "██  "]
    assert canvas.plain().split("\n")[0].split() == ["−50", "25", "50", "?"]


def on_screen(text, width, height):
    screen = pyte.Screen(width, height)
    pyte.Stream(screen).feed(text)
    return [[screen.buffer[y][x] for x in range(width)] for y in range(height)]


@pytest.mark.parametrize("colours", [256, 16, 0])
def test_a_full_cell_is_sent_as_background_but_stays_a_block_in_text(colours):
    canvas, theme = Canvas(4, 1), Theme("dark", colours)
    canvas.line(0, 0, [("▄", "value"), (" ", "text"), ("██", "value")])
    [[tip, gap, *full]] = on_screen(patch(None, canvas, theme), 4, 1)
    assert [(cell.data, cell.reverse, cell.fg) for cell in full] == [(" ", True, tip.fg)] * 2
    assert not gap.reverse and canvas.plain() == "▄ ██\n"
    if colours:
        assert on_screen(printable(canvas, theme), 5, 2)[0][3].reverse


@pytest.mark.parametrize("inks", [("moved", "value"), (PILED, "trace3")])
@pytest.mark.parametrize("sign", [1, -1])
def test_without_colours_a_bar_of_two_inks_has_no_hole(inks, sign):
    bars = Bars(canvas := Canvas(8, 3), COLUMNS, (min(sign, 0), max(sign, 0)))
    bars.draw(0, sign, inks[0], (sign / 2, inks[1]))
    screen = on_screen(patch(None, canvas, Theme("dark", 0)), 8, 3)
    assert "▄" in canvas.plain() and {(row[5].data, row[5].reverse) for row in screen} == {
        (" ", True)
    }


def test_an_svg_draws_blocks_as_rectangles_that_meet_richs_own_cells():
    canvas = Canvas(3, 2)
    canvas.line(1, 1, [("▄", "value on moved"), ("&", "text")])
    svg = as_svg(canvas, Theme())
    boxes = {
        each.get("fill"): [float(each.get(name, 0)) for name in ("x", "y", "width", "height")]
        for each in ElementTree.fromstring(svg).iterfind(".//{*}rect")
    }
    x, y, width, height = boxes[Theme().style("moved").color.get_truecolor().hex]
    half = boxes[Theme().style("value").color.get_truecolor().hex]
    assert half == pytest.approx([x, y + height / 2, width, height / 2], abs=0.2)
    assert "▄" not in svg


def test_the_blanks_beside_a_glyph_that_goes_are_wiped_of_its_overhang():
    old, new = Canvas(9, 1), Canvas(9, 1)
    old.text(3, 0, "─▁")
    screen = on_screen("x" * 8 + patch(old, new, Theme()), 9, 1)
    assert "".join(cell.data for cell in screen[0]) == "xx    xx "


def test_wide_and_accented_letters_keep_their_columns():
    canvas = Canvas(8, 1)
    canvas.text(0, 0, "漢e\u0301字x")
    assert canvas.chars[0][:6] == ["漢", "", "e\u0301", "字", "", "x"]
    canvas.text(1, 0, "a")
    canvas.text(3, 0, "b")
    assert canvas.plain() == " ae\u0301b x\n"
    assert canvas.shorten("漢字漢字漢字 2", 7) == "漢字…2"
    assert canvas.wrap("漢字 漢字 ab") == ["漢字", "漢字", "ab"]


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
        cells = (cell for row in on_screen(text, 80, 20) for cell in row)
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
