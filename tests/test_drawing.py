"""Bars and inks, and the escape sequences that carry them."""

import numpy as np
import pyte
import pytest

import tracetui
from tracetui.drawing.marks.ansi import patch
from tracetui.drawing.marks.bars import Columns, draw_traces, draw_values
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.theme import PALETTE, Theme
from tracetui.drawing.tabs.walk import draw_walk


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
