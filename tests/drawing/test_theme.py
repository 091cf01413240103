"""The palette, and how many of its colours a terminal gets."""

import pytest

from tracetui.drawing.marks.theme import GLOWS, HEATS, Theme, terminal_colours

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


def brightness(colour):
    """Relative luminance, as the Web Content Accessibility Guidelines define it."""
    parts = (part / 255 for part in colour.get_truecolor())
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05


@pytest.mark.parametrize("name", ["dark", "light"])
@pytest.mark.parametrize(("ramp", "length"), [("heat", HEATS), ("glow", GLOWS)])
def test_a_ramp_moves_steadily_away_from_the_page_and_its_text_can_be_read(name, ramp, length):
    styles = [Theme(name).style(f"contrast on {ramp}{shade}") for shade in range(length)]
    grounds = [brightness(style.bgcolor) for style in styles]
    assert grounds == sorted(set(grounds), reverse=name == "light")
    for style, ground in zip(styles, grounds, strict=True):
        assert not 1 / 4.5 < brightness(style.color) / ground < 4.5
