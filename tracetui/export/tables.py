"""Records as tables for people to read: plain text, Markdown and LaTeX, a row at a time."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from math import isnan

from tracetui.drawing.marks.glyphs import cells, spell
from tracetui.errors import inert
from tracetui.export.records import Records, Row

HEADS = {"lambda": "λ", "alpha": "α", "delta": "δ", "rms": "RMS", "lambda_return": "λ-return"}
ROWS_MEASURED = 500
"""A plain table's columns are as wide as these first rows need."""
LATEX_ROWS = 40
"""A tabular cannot break across pages, so a longer table is several."""

_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
_GREEK += "varsigma sigma tau upsilon varphi chi psi omega"
_MATH = {chr(ord("α") + k): name for k, name in enumerate(_GREEK.split()) if name != "o"}
_MATH |= {"±": "pm", "×": "times", "∞": "infty", "…": "ldots", "\\": "backslash", "~": "sim"}
_LATEX = str.maketrans(
    {char: rf"$\{name}$" for char, name in _MATH.items()}
    | {char: rf"\{char}" for char in "#$%&_{}"}
    | {char: f"${char}$" for char in "<>|"}
    | {char: f"{{{char}}}" for char in "[*`"}  # or \\ would take them in, and !` become ¡
    | {"^": r"\^{}", "−": "$-$", '"': r"\texttt{\char34}"}
)


def _text(value: object, digits: int) -> str:
    if value is None or (isinstance(value, float) and isnan(value)):
        return ""
    return f"{value:z.{digits}g}" if isinstance(value, float) else inert(str(value))


def _head(name: str) -> str:
    """Only our own names are reworded. One with brackets holds the user's."""
    return inert(name) if "(" in name else HEADS.get(name, name.replace("_", " "))


def _columns(records: Records) -> tuple[list[str], Row, Iterator[Row]]:
    """The columns that a reader wants, the first row, and all the rows."""
    rows = iter(records.rows)
    first = next(rows)
    return [name for name in first if name not in records.implied], first, chain([first], rows)


def as_markdown(records: Records) -> Iterator[str]:
    def line(texts: Iterable[str]) -> str:
        return f"| {' | '.join(texts)} |\n"

    def cell(value: object) -> str:
        return _markdown(_text(value, records.digits))

    names, first, rows = _columns(records)
    yield line(_markdown(_head(name)) for name in names)
    yield line(":--" if isinstance(first[name], str) else "--:" for name in names)
    for row in rows:
        yield line(cell(row.get(name)) for name in names)
    if records.caption:
        yield f"\n{_markdown(inert(records.caption()))}\n"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$^@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", text)


def as_latex(records: Records) -> Iterator[str]:
    """It needs no package, and goes into a document with \\input."""

    def line(texts: Iterable[str]) -> str:
        return " & ".join(texts) + " \\\\\n"

    def cell(value: object) -> str:
        text = _text(value, records.digits)
        if not text or not isinstance(value, int | float):
            return _latex(text)
        text = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text).replace("inf", r"\infty")
        return f"${text}$"

    names, first, rows = _columns(records)
    sides = "".join("l" if isinstance(first[name], str) else "r" for name in names)
    gap = ""
    for top_row in rows:
        yield f"{gap}\\begin{{tabular}}{{{sides}}}\n\\hline\n"
        yield line(_latex(_head(name)) for name in names) + "\\hline\n"
        for row in chain([top_row], islice(rows, LATEX_ROWS - 1)):
            yield line(cell(row.get(name)) for name in names)
        yield "\\hline\n\\end{tabular}\n"
        gap = "\n"
    if records.caption:
        yield f"\n\\smallskip\n{_latex(inert(records.caption()))}\n"


def _latex(text: str) -> str:
    text = unicodedata.normalize("NFC", text).translate(_LATEX)
    return re.sub(r"([-'])(?=\1)", r"\1{}", text)  # no ligatures


def as_plain(
    rows: Iterable[Row], layouts: Sequence[dict[str, str]], room: int, glyphs: str
) -> Iterator[str]:
    """In the first of the layouts that fits, or else the last. Each gives its columns' heads."""
    rows = iter(rows)
    sample = list(islice(rows, ROWS_MEASURED))

    def measure(text: str) -> int:
        return len(text if text.isascii() else cells(text))

    def shown(value: object) -> str:
        return spell(_text(value, 4), glyphs)

    def width(name: str, head: str) -> int:
        to_come = 0
        if len(sample) == ROWS_MEASURED:  # rows yet to come get room for any small number
            to_come = 10 if isinstance(sample[0][name], float) else 7
        texts = chain([shown(head)], (shown(row[name]) for row in sample))
        return max(to_come, *map(measure, texts))

    def line(values: Iterable[object]) -> str:
        texts = zip(map(shown, values), widths, strict=True)
        return " ".join(" " * (size - measure(text)) + text for text, size in texts).rstrip() + "\n"

    for layout in layouts:
        widths = [width(*column) for column in layout.items()]
        if sum(widths) + len(widths) <= room:
            break
    if sum(widths) + 2 * len(widths) <= room:
        widths[1:] = [size + 1 for size in widths[1:]]
    yield line(layout.values())
    for row in chain(sample, rows):
        yield line(row[name] for name in layout)
