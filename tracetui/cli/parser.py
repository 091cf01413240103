"""Argument parsing that all the subcommands share."""

import argparse
import os
import re
from collections.abc import Iterable
from typing import Any, NoReturn

from tracetui import __version__
from tracetui.cli import COMMANDS
from tracetui.errors import Refusal, quoted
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

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: "):
            from difflib import get_close_matches

            word = re.split("[ =]", message)[2]
            known = [*self._option_string_actions, *COMMANDS, "tour"]
            if (close := get_close_matches(word, known, 1, 0.75)) and close != [word]:
                message = f"{quoted(word)} is unknown; did you mean {close[0]}?"
        raise Refusal(f"{message[:200]} (see {self.prog} --help)")

    def add_options(self, names: Iterable[str], lists: bool = False) -> None:
        group = self.add_argument_group("the learner and its task")
        for name in names:
            option = OPTIONS[name]
            metavar = "LIST" if lists and option.axis else option.metavar
            group.add_argument(option.flag, dest=name, metavar=metavar, help=option.help)

    def add_looks(self) -> None:
        group = self.add_argument_group("looks")
        glyphs = "auto, braille, blocks or ascii; the default is $TRACETUI_GLYPHS, or auto"
        group.add_argument("--glyphs", metavar="NAME", help=glyphs)
        theme = "dark or light; the default is $TRACETUI_THEME, or dark"
        group.add_argument("--theme", metavar="NAME", help=theme)

    def add_output(self) -> None:
        group = self.add_argument_group("output")
        group.add_argument("--format", metavar="NAME", help="table (the default), csv or json")
        group.add_argument(
            "--output", metavar="FILE", help="write here; .csv and .json pick theirs"
        )


def given_options(arguments: argparse.Namespace, sweep: bool = False) -> dict[str, Any]:
    return read_options(
        {name: text for name, text in vars(arguments).items() if name in OPTIONS}, sweep
    )


def look_option(arguments: argparse.Namespace, name: str, names: tuple[str, ...]) -> str:
    """From the option, else from its environment variable, else the first of the names."""
    if (text := getattr(arguments, name, None)) is not None:
        return read_named(f"--{name}", choice(names), text)
    variable = f"TRACETUI_{name.upper()}"
    return read_named(variable, choice(names), os.environ.get(variable) or names[0])
