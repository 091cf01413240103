"""A user's own process: a table with the columns from, to, probability and reward."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from tracetui import limits
from tracetui.errors import Refusal, quoted
from tracetui.files import FromPython
from tracetui.tasks.cells import NumberedRow, decimal_mark, read_name, read_number, read_rows
from tracetui.tasks.named import NamedMove, build_process
from tracetui.tasks.process import Process

COLUMNS = {
    "from": ("from", "fromstate", "state", "s", "source", "currentstate"),
    "to": ("to", "tostate", "nextstate", "next", "s'", "s′", "target"),
    "probability": ("probability", "prob", "p", "chance"),
    "reward": ("reward", "rewards", "r"),
}
"""Each column's usual names, the likeliest first."""
LINES_ABOVE_HEADER = 100


def _key(title: str) -> str:
    return re.sub(r"\(.*\)|\[.*\]|[\s_.:%#-]", "", title.lower())


def _columns_named(cells: list[str]) -> int:
    """How many of the columns this row names, or 0 if it does not look like a header."""
    keys = set(map(_key, cells))
    found = sum(bool(keys & set(usual)) for usual in COLUMNS.values())
    numbers = any(re.fullmatch(r"[-+]?[\d.,/]*\d%?", cell.strip()) for cell in cells)
    return found if found > 1 + ("s" in keys) and (found == 4 or not numbers) else 0


@lru_cache(maxsize=8)
def parse_process(text: str, name: str) -> Process | None:
    """None if the text has no header, and so is not meant as a process."""
    lines = re.sub('["\ufeff]', "", text[:100_000]).split("\n")[:LINES_ABOVE_HEADER]
    places = [(skipped, delimiter) for delimiter in ",;\t| " for skipped in range(len(lines))]
    skipped, delimiter = max(places, key=lambda at: _columns_named(lines[at[0]].split(at[1])))
    if not _columns_named(lines[skipped].split(delimiter)):
        return None
    rest = "\n" * skipped + text.split("\n", skipped)[-1]
    return _process(name, read_rows(rest, delimiter), "line")


def process_of_rows(rows: Any) -> Process:
    """From a DataFrame, dicts, or rows that have a header or are in the columns' order."""
    try:
        columns = hasattr(rows, "keys")  # a DataFrame, or a dict of them
        table: list[Any] = (
            [list(rows), *zip(*(rows[key] for key in rows), strict=True)] if columns else list(rows)
        )
        if isinstance(table[0], Mapping):
            table = [list(table[0]), *([row.get(key) for key in table[0]] for row in table)]
        cells = [["" if c is None or c != c else str(c).strip() for c in row] for row in table]
    except TypeError, AttributeError, LookupError, ValueError:
        raise Refusal("a task is a name, a file, an environment, or rows of a table") from None
    cells = cells if _columns_named(cells[0]) else [list(COLUMNS), *cells]
    return _process(FromPython("rows"), (row for row in enumerate(cells) if any(row[1])), "row")


def _process(name: str, rows: Iterator[NumberedRow], line: str) -> Process:
    try:
        return build_process(name, _moves(rows, line))
    except Refusal as refusal:
        raise Refusal(f"{quoted(name)} {refusal}") from None


def _moves(rows: Iterator[NumberedRow], line: str) -> Iterable[NamedMove]:
    number, header = next(rows)
    keys = list(map(_key, header))
    places = []
    for column, usual in COLUMNS.items():
        key = next((spelling for spelling in usual if spelling in keys), "")
        if not key or keys.count(key) > 1:
            raise Refusal(f"{line} {number}: it needs one column called {column}")
        places.append(keys.index(key))
    body = list(islice(rows, limits.MOVES + 1))
    if len(body) > limits.MOVES:
        raise Refusal(f"is over the limit of {limits.MOVES:,} rows")
    mark = decimal_mark(cells[at] for _, cells in body for at in places[2:] if at < len(cells))
    # A row that begins with # is a comment, unless some move leads to a state of that name.
    reached = {cells[places[1]] for _, cells in body if places[1] < len(cells)}
    width = max(at for at, key in enumerate(header) if key) + 1
    for number, cells in body:
        written = [cell for cell in cells if cell]
        remark = written[0].startswith("#") and (len(written) == 1 or written[0] not in reached)
        if remark and len(written) > 3 and number == body[0][0]:
            raise Refusal(f"{line} {number}: is it a comment, or the start? Remove it, or its #")
        if remark or cells == header or not "".join(written).strip("-: "):
            continue
        origin, arrival, chance, reward = (cells[at] if at < len(cells) else "" for at in places)
        if "%" in header[places[2]] and "%" not in chance:
            chance += "%"
        try:
            if any(re.fullmatch(r"[-+\d.]+", cell) for cell in cells[width:]):
                raise Refusal("it has more numbers than columns; put a decimal comma in quotes")
            amounts = read_number(chance, mark), read_number(reward, mark)
            if not 0 <= amounts[0] <= 1:
                raise Refusal(f"the probability {quoted(chance)} is not between 0 and 1")
            yield NamedMove(read_name(origin), read_name(arrival), *amounts, f"{line} {number}")
        except Refusal as refusal:
            raise Refusal(f"{line} {number}: {refusal}") from None
