"""The pictures' palette as a Textual theme, so that dialogs match them."""

from rich.color import Color
from textual.theme import BUILTIN_THEMES
from textual.theme import Theme as TextualTheme

from tracetui.drawing.marks.theme import Theme


def textual_theme(palette: Theme) -> TextualTheme:
    if palette.colours < 256:
        # Textual would round faint shades to black on black, and turn NO_COLOR into greys.
        return BUILTIN_THEMES[f"ansi-{palette.name}"]

    def colour(ink: str) -> str:
        return Color.from_ansi(palette.number(ink) or 0).get_truecolor().hex

    return TextualTheme(
        f"tracetui-{palette.name}",
        primary=colour("key"),
        accent=colour("moved"),
        error=colour("alarm"),
        foreground=colour("text"),
        background=colour("page"),
        surface=colour("band"),
        panel=colour("band"),
        dark=palette.name == "dark",
        variables={
            "text-muted": colour("dim"),
            "block-cursor-foreground": colour("page"),
            "input-selection-background": colour("faint"),
        },
    )
