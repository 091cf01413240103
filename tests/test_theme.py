"""The palette, and how many of its colours a terminal gets."""

import pytest

from tracetui.drawing.marks.theme import terminal_colours

MODERN = "alacritty foot foot-extra wezterm xterm-ghostty xterm-direct tmux-direct rio contour"


@pytest.mark.parametrize(
    ("term", "colours"),
    [
        *((term, 256) for term in [*MODERN.split(), "screen-256color-bce"]),
        *((term, 16) for term in ("xterm", "screen", "linux", "vt100", "xterm-16color", "")),
    ],
)
def test_a_terminal_is_known_by_its_name_alone(monkeypatch, term, colours):
    monkeypatch.setenv("TERM", term)
    assert terminal_colours("standard") == colours
    assert (terminal_colours("truecolor"), terminal_colours(None)) == (256, 0)


@pytest.mark.parametrize(("value", "colours"), [("", 256), ("1", 0), ("0", 0)])
def test_only_a_filled_no_color_turns_colour_off(monkeypatch, value, colours):
    monkeypatch.setenv("NO_COLOR", value)
    assert terminal_colours("256") == colours
