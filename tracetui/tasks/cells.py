"""Names and numbers, as people type them and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator

from tracetui import limits
from tracetui.errors import Refusal, quoted

type NumberedRow = tuple[int, list[str]]
"""A line's number, and its cells."""

DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.' ])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
"""Such as 1,000.5. With one comma or point and no more, it could also be a decimal."""
SIGNS = str.maketrans("−–－⁄’．％", "---/'.%")


def read_rows(text: str, delimiter: str) -> Iterator[NumberedRow]:
    """The rows that are not empty, with their cells tidied."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            tidy = [" ".join(cell.replace("\ufeff", "").split()) for cell in cells]
            if any(tidy) and not tidy[0].startswith("```"):
                yield reader.line_num, tidy
    except csv.Error as error:
        raise Refusal(f"line {reader.line_num}: {error}") from None


def read_name(cell: str) -> str:
    if not cell:
        raise Refusal("a state's name is missing")
    if "\ufffd" in cell:
        raise Refusal(f"the name {quoted(cell)} is not UTF-8; save the file as UTF-8")
    if len(cell) > limits.NAME_LENGTH:
        raise Refusal(f"the name {quoted(cell)} is over the limit of {limits.NAME_LENGTH} letters")
    return re.sub(r"^(-?\d+)\.0+$", r"\1", unicodedata.normalize("NFC", cell))


def decimal_mark(cells: Iterable[str]) -> str:
    """A point, unless the numbers themselves show that it is a comma."""
    plain = (cell.translate(SIGNS).rstrip("% ") for cell in cells if "," in cell)
    return "," if any(re.search(r",\d+$", c) and not _two_readings(c) for c in plain) else "."


def _two_readings(text: str) -> bool:
    return bool(GROUPED.fullmatch(text)) and len(re.findall(r"\D", text[1:])) == 1


def read_number(cell: str, mark: str = ".") -> float:
    """A decimal, a fraction or a percentage."""
    text = cell.translate(SIGNS).removeprefix("=").removeprefix("'")
    text = re.sub(r"^\((\d[\d.,]*)\)$", r"-\1", text)  # as accountants write a loss
    if len(text) == 1 and unicodedata.name(text, "").startswith("VULGAR"):
        return unicodedata.numeric(text)
    parts = [part.strip() for part in text.removesuffix("%").split("/")]
    for index, part in enumerate(parts):
        other = ",.".replace(mark, "")
        if _two_readings(part) and other in part:
            raise Refusal(
                f"in {quoted(cell)}, {other} may mark thousands or decimals; write it plainly"
            )
        grouped = len(parts) == 1 and GROUPED.fullmatch(part)
        if grouped and not (_two_readings(part) and mark in part):
            part = part.replace(grouped[1], "")
        parts[index] = part.replace(",", ".")
    if len(parts) > 2 or not all(map(DECIMAL.fullmatch, parts)) or not all(map(float, parts[1:])):
        date = re.fullmatch(r"\d+[-/. ]+[^\W\d]{3}|[^\W\d]{3}[- ]\d+|\d+[-/.]\d+[-/.]\d+", cell)
        hint = "; did a spreadsheet turn a fraction into a date?" if date else ""
        raise Refusal(
            f"{quoted(cell)} is not a number{hint}"
            if cell
            else "a probability or a reward is missing"
        )
    value = float(parts[0]) / float([*parts, "1"][1]) / (100 if text.endswith("%") else 1)
    if not abs(value) <= limits.REWARD:
        raise Refusal(f"{quoted(cell)} is over the limit of {limits.REWARD:.0e}")
    return value + 0.0
