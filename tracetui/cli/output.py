"""Where a subcommand's result goes, and in which format."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

lazy from rich.console import Console

from tracetui.cli.parser import look_option
from tracetui.cli.streams import set_encoding, terminal_encoding
from tracetui.drawing.marks.glyphs import MODES, THEMES, choose_glyphs, spell
from tracetui.errors import Refusal, inert, quoted
from tracetui.export.endings import ENDINGS, FIGURES, ending_of
from tracetui.files import write_file
from tracetui.settings.options import read_named
from tracetui.settings.parsing import choice
lazy from tracetui.drawing.marks.ansi import printable
lazy from tracetui.drawing.marks.canvas import Canvas, Line, Look
lazy from tracetui.drawing.marks.table import draw_table, table_widths
lazy from tracetui.drawing.marks.theme import Theme, terminal_colours
lazy from tracetui.export.figures.sheet import need_matplotlib

UNWRITTEN = {".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".eps", ".ps", ".pgf", ".webp", ".html"}
UNWRITTEN |= {".doc", ".docx", ".pptx", ".xls", ".xlsx", ".ods", ".tsv", ".npy", ".npz"}
"""Endings that promise what a plain table is not."""


class Output:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.file: str | None = None if arguments.output == "-" else arguments.output
        self.format = _format(arguments.format, self.file, arguments.formats)
        self._terminal = self.file is None and sys.stdout.isatty()
        if self.format in FIGURES:
            need_matplotlib()
            if self._terminal:
                raise Refusal(f"--format {self.format} needs --output FILE, or a pipe")
        encoding = "utf-8" if self.file else terminal_encoding()
        self.glyphs = choose_glyphs(look_option(arguments, "glyphs", MODES), encoding)
        if self.glyphs != "ascii":  # the user may know better than the locale
            set_encoding(sys.stdout, "utf-8")
        self._theme = look_option(arguments, "theme", THEMES)
        # Asked of the terminal itself, since COLUMNS is often stale.
        self.columns = os.get_terminal_size(sys.stdout.fileno()).columns if self._terminal else 0
        self.width = min(max(self.columns or 80, 40), 120)

    def write(self, chunks: Iterable[str | bytes]) -> None:
        if self.format == "table":
            chunks = (spell(str(chunk), self.glyphs) for chunk in chunks)
        if self.file:
            write_file(self.file, chunks)
            return
        for chunk in chunks:
            if isinstance(chunk, str):
                sys.stdout.write(chunk)
            else:
                sys.stdout.buffer.write(chunk)

    def canvas(self, height: int, width: int | None = None) -> Canvas:
        return Canvas(width or self.width, height, Look(self.glyphs))

    def paragraph(self, text: str) -> str:
        return "\n".join(self.canvas(0).wrap(inert(text), margin=0)) + "\n"

    def table(self, rows: Sequence[Sequence[Line]]) -> str:
        canvas = self.canvas(len(rows), sum(table_widths(self.canvas(0), rows)) + 3 * len(rows[0]))
        draw_table(canvas, rows, gap=3)
        return self.picture(canvas)

    def picture(self, canvas: Canvas) -> str:
        if not self._terminal:
            return canvas.plain()
        return printable(canvas, Theme(self._theme, terminal_colours(Console().color_system)))


def _format(named: str | None, file: str | None, formats: Sequence[str]) -> str:
    if file == "":
        raise Refusal("--output: the file name is empty")
    ending = ending_of(file or "")
    implied = next((name for name in formats if ENDINGS[name] == ending), "table")
    format = read_named("--format", choice(("table", *formats)), named or implied)
    if implied not in ("table", format):
        raise Refusal(f"--format {format} does not go with the name {quoted(file)}")
    if not named and implied == "table" and ending in (*UNWRITTEN, *ENDINGS.values()):
        endings = ", ".join(ENDINGS[name] for name in formats)
        raise Refusal(f"--output: a {ending} cannot be written; use {endings} or .txt")
    return format


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Callable[[float], None]]:
    """On standard error, if that is a terminal and the work takes long enough to need one."""
    began = monotonic()
    due = began + 0.5
    shown = shown and sys.stderr.isatty()

    def report(share: float) -> None:
        nonlocal due
        now = monotonic()
        if shown and share and now > due:
            left = (now - began) * (1 - share) / share
            bar = f"[{'#' * int(20 * share):.<20}] {share:4.0%}  {left:,.0f} s left"
            print(f"\r{bar:<45}", end="", file=sys.stderr, flush=True)
            due = now + 0.2

    try:
        yield report
    finally:
        if shown and monotonic() > began + 0.5:
            print(f"\r{'':45}\r", end="", file=sys.stderr, flush=True)
