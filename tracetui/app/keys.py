"""Every key, declared once. The footer, help, palette and the docs' table come from here."""

from dataclasses import dataclass

from tracetui.app.first_screen import TABS
from tracetui.drawing.marks.canvas import Action

PLAYING = ("walk", "compare", "returns", "control")
SWEEP = ("sweep",)
SIGNS = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "esc"}


@dataclass(frozen=True)
class Key:
    actions: dict[str, Action]
    """By key."""
    help: str
    tabs: tuple[str, ...] = TABS
    hint: str = ""
    """Its word in the footer, if it has a place there."""
    shown: str = ""
    """Its keys in the footer, if not just the first."""
    needs: str = ""
    """What the page must not lack for the key to be offered: see `Page.lacks`."""

    @property
    def first_action(self) -> Action:
        return next(iter(self.actions.values()))

    @property
    def keys(self) -> str:
        return " ".join(SIGNS.get(key, key) for key in self.actions)


def _both(down: str, up: str, action: str, *first: object) -> dict[str, Action]:
    return {down: (action, *first, -1), up: (action, *first, 1)}


def _same(keys: str, *action: object) -> dict[str, Action]:
    return dict.fromkeys(keys.split(), action)


KEYS = (
    Key(_same("space", "play"), "play or pause", PLAYING, "play"),
    Key(_same("s right", "step", 1), "one step", PLAYING, "step"),
    Key(_same("c", "lambdas"), "compare λ = 0, 0.5, 0.9 and 1, or go back", ("compare",), "four λ"),
    Key(
        _same("z", "traces"),
        "compare the three traces, or go back",
        ("compare",),
        "3 traces",
        needs="trace",
    ),
    Key(
        _both("up", "down", "next"),
        "choose the learner that keys change",
        ("compare",),
        "pick",
        "↑↓",
    ),
    Key(
        _both("up", "down", "next"),
        "choose the two views to compare",
        ("returns",),
        "pair",
        "↑↓",
        "pair",
    ),
    Key(_same("e", "episode"), "to the episode's end", PLAYING, "episode"),
    Key(_both("P", "p", "next_preset"), "previous and next preset", SWEEP, "preset", "p"),
    Key(
        {**_both("left", "right", "across"), **_both("up", "down", "down")},
        "move the cursor",
        SWEEP,
        "cursor",
        "←→↑↓",
    ),
    Key(_same("enter", "open_cell"), "watch the cursor's cell learn", SWEEP, "watch"),
    Key(
        _same("v", "view"), "next plot: by α, heat map, by λ, episodes, computation", SWEEP, "view"
    ),
    Key(_same("t", "toggle_trace"), "replacing or accumulating", TABS, "trace", needs="trace"),
    Key(
        _same("c", "example"),
        "the book's example 12.1, or go back",
        ("control",),
        "example",
        needs="example",
    ),
    Key(_same("E", "edit"), "edit the world", ("control",), "edit", needs="map"),
    Key(_both("l", "L", "adjust", "lam"), "λ down and up (n, for n-step)", PLAYING, "λ", "l/L"),
    Key(_both("a", "A", "adjust", "alpha"), "α down and up", PLAYING, "α", "a/A", "alpha"),
    Key(_both("w", "W", "adjust", "epsilon"), "ε down and up", ("control",), "ε", "w/W"),
    Key(_same("o", "form"), "options: task, method, values", TABS, "options"),
    Key(
        {**_both("-", "+", "speed"), "=": ("speed", 1)},
        "slower and faster",
        PLAYING,
        "speed",
        "+/-",
    ),
    Key(_same("0", "default_pace"), "back to the default pace", PLAYING),
    Key(_same("b left", "step", -1), "one step back", PLAYING, "back"),
    Key(
        {",": ("steer", "L"), ".": ("steer", "R")},
        "steer left and right",
        PLAYING,
        "steer",
        ",/.",
        "steer",
    ),
    Key(
        {"up": ("steer", "U"), "down": ("steer", "D")},
        "steer up and down; the car coasts",
        ("control",),
    ),
    Key(
        _same("d", "switch_trace", "dutch"), "dutch traces on or off", TABS, "dutch", needs="dutch"
    ),
    Key(
        _same("k", "switch_trace", "clearing"),
        "clearing traces on or off",
        ("control", "sweep"),
        needs="clearing",
    ),
    Key(_same("m", "next_method"), "next method", TABS, "method"),
    Key(_both("g", "G", "adjust", "gamma"), "γ down and up"),
    Key({**_both("l", "L", "down"), **_both("a", "A", "across")}, "the cursor's λ and α", SWEEP),
    Key(_same("v", "view"), "the chart alone, or go back", ("walk", "compare", "control"), "chart"),
    Key(_same("y", "log"), "log axis on or off", SWEEP, "log"),
    Key({"i": ("add",), "u": ("remove",)}, "add a learner, and remove one", ("compare",)),
    Key(_same("r", "restart"), "restart", TABS, "restart"),
    Key(_same("n", "new_seed"), "restart with a new seed", needs="seed"),
    Key(_same("x", "export"), "export a file", TABS, "export"),
    Key({str(index + 1): ("tab", index) for index in range(len(TABS))}, "tabs"),
    Key(_same("T", "tour"), "the guided tour, or its menu", TABS, "tour"),
    Key(_both("[", "]", "turn"), "tour: back and forward"),
    Key(_same("escape", "back_out"), "close, cancel or leave"),
    Key(_same(": ctrl+p", "palette"), "command palette"),
    Key(_same("ctrl+l", "redraw"), "redraw the screen"),
    Key(_same("ctrl+z", "suspend"), "suspend, until fg"),
    Key(_same("?", "help"), "help", TABS, "help"),
    Key(_same("q ctrl+c", "quit"), "quit", TABS, "quit"),
)


IN_EVERY_MODE = ("x", "ctrl+l", "ctrl+z", "?", "q")
GROUPS = {
    "Play": ("play", "step", "episode", "speed", "default_pace", "steer", "restart", "new_seed"),
    "Change the learner": ("toggle_trace", "adjust", "switch_trace", "next_method", "form"),
    "This tab": (),
    "The app": (
        "tab",
        "tour",
        "turn",
        "export",
        "back_out",
        "palette",
        "redraw",
        "suspend",
        "help",
        "quit",
    ),
}
"""For the help: each group's actions, in order. Any other belongs to the tab."""


def grouped(keys: list[Key]) -> dict[str, list[Key]]:
    """The keys by their heading in the help. With nothing to play, the tab's own come first."""
    groups = {
        title: [key for action in actions for key in keys if key.first_action[0] == action]
        for title, actions in GROUPS.items()
    }
    groups["This tab"] = [key for key in keys if not any(key in group for group in groups.values())]
    if not any(key.first_action == ("play",) for key in keys):
        groups = {"This tab": groups.pop("This tab") + groups.pop("Play")} | groups
    return {title: members for title, members in groups.items() if members}


def keys_on(tab: str, mode: tuple[Key, ...] = ()) -> list[Key]:
    """The keys of a tab. A page's mode puts its own keys in their place."""
    if mode:
        return [*mode, *(key for key in KEYS if next(iter(key.actions)) in IN_EVERY_MODE)]
    return [key for key in KEYS if tab in key.tabs]


def action_for(pressed: str, tab: str, mode: tuple[Key, ...] = ()) -> Action:
    """A key that does not apply here gives an action that says why."""
    for key in keys_on(tab, mode):
        if pressed in key.actions:
            return key.actions[pressed]
    name = SIGNS.get(pressed, pressed)
    if mode:
        return "say", f"{name} does nothing here. Press ? for the keys, or esc to go back."
    for key in KEYS:
        if pressed in key.actions:
            return "say", f"{name} ({key.help}) works on {where(key)}."
    return "say", f"{name} does nothing. Press ? for the keys."


def where(key: Key) -> str:
    if key.tabs == TABS:
        return "every tab"
    if key.tabs == PLAYING:
        return "every tab but Sweep"
    return ", ".join(tab.title() for tab in TABS if tab in key.tabs)
