"""Argument parsing that all the subcommands share."""

import argparse
import os
import re
from collections.abc import Container, Iterable, Sequence
from typing import Any, NoReturn
lazy from difflib import get_close_matches

from tracetui import __version__
from tracetui.cli import COMMANDS
from tracetui.drawing.marks.glyphs import spell
from tracetui.errors import Refusal, quoted
from tracetui.export.endings import ENDINGS
from tracetui.settings.options import OPTIONS, read_named, read_options
from tracetui.settings.parsing import choice


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, usage: str, description: str, epilog: str) -> None:
        super().__init__(
            f"tracetui {command}".strip(),
            f"%(prog)s {usage}",
            description,
            epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self.add_argument("--version", action="version", version=f"tracetui {__version__}")

    def format_help(self, formatter: argparse.HelpFormatter | None = None) -> str:
        return spell(super().format_help(formatter), "ascii")

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: "):
            word = re.split("[ =]", message)[2]
            if meant := self._likely_meaning(word):
                message = f"{quoted(word)} is unknown; did you mean {meant}?"
        raise Refusal(f"{message[:200]} (see {self.prog} --help)")

    def _likely_meaning(self, word: str) -> str | None:
        """Dashes are left out of the comparison, or any two options would look alike."""
        flags = {flag.lstrip("-"): flag for flag in self._option_string_actions}
        commands = {name: name for name in (*COMMANDS, "tour") if self.prog == "tracetui"}
        for known in (flags, commands) if word.startswith("-") else (commands, flags):
            if close := get_close_matches(word.lstrip("-"), known, 1, 0.75):
                return None if known[close[0]] == word else known[close[0]]
        return None

    def add_options(self, names: Iterable[str], lists: bool | Container[str] = False) -> None:
        group = self.add_argument_group("the learner and its task")
        for name in names:
            option = OPTIONS[name]
            listed = lists and option.axis if isinstance(lists, bool) else name in lists
            metavar = "LIST" if listed else option.metavar
            group.add_argument(option.flag, dest=name, metavar=metavar, help=option.help)

    def add_looks(self) -> None:
        group = self.add_argument_group("looks")
        glyphs = "auto, braille, blocks or ascii; the default is $TRACETUI_GLYPHS, or auto"
        group.add_argument("--glyphs", metavar="NAME", help=glyphs)
        theme = "dark or light; the default is $TRACETUI_THEME, or dark"
        group.add_argument("--theme", metavar="NAME", help=theme)

    def add_output(self, formats: Sequence[str] = ("csv", "json")) -> None:
        self.set_defaults(formats=formats)
        group = self.add_argument_group("output")
        names = f"table (the default), {', '.join(formats)}"
        group.add_argument("--format", metavar="NAME", help=names)
        endings = f"write here; {', '.join(ENDINGS[name] for name in formats)} pick their format"
        group.add_argument("--output", metavar="FILE", help=endings)


def typed_options(arguments: argparse.Namespace) -> dict[str, str | None]:
    return {name: text for name, text in vars(arguments).items() if name in OPTIONS}


def given_options(arguments: argparse.Namespace, sweep: bool = False) -> dict[str, Any]:
    return read_options(typed_options(arguments), sweep)


def look_option(arguments: argparse.Namespace, name: str, names: tuple[str, ...]) -> str:
    """From the option, else from its environment variable, else the first of the names."""
    text = getattr(arguments, name, None)
    if text is not None:
        return read_named(f"--{name}", choice(names), text)
    variable = f"TRACETUI_{name.upper()}"
    return read_named(variable, choice(names), os.environ.get(variable) or names[0])
