"""A user's own process: a table with the columns from, to, probability and reward."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from tracetui import limits
from tracetui.errors import Refusal, quoted
from tracetui.tasks.cells import Row, decimal_mark, read_name, read_number, read_rows
from tracetui.tasks.named import Move, build_process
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


def _is_header(cells: list[str]) -> bool:
    keys = set(map(_key, cells))
    found = [name for name, usual in COLUMNS.items() if keys & set(usual)]
    return len(found) > 2 or (len(found) == 2 and "s" not in keys)


@lru_cache(maxsize=8)
def parse_process(text: str, name: str) -> Process | None:
    """None if the text has no header, and so is not meant as a process."""
    lines = text.split("\n", LINES_ABOVE_HEADER)[:LINES_ABOVE_HEADER]
    for delimiter in ",;\t| ":
        for skipped, line in enumerate(lines):
            if _is_header(line.replace('"', "").replace("\ufeff", "").split(delimiter)):
                rest = "\n" * skipped + text.split("\n", skipped)[-1]
                return _process(name, read_rows(rest, delimiter), "line")
    return None


def process_of_rows(rows: Any) -> Process:
    """From a DataFrame, dicts, or rows that have a header or are in the columns' order."""
    try:
        table = rows.to_dict("records") if hasattr(rows, "columns") else list(rows)
        if isinstance(table[0], Mapping):
            table = [list(table[0]), *([row.get(key) for key in table[0]] for row in table)]
        cells = [["" if c is None or c != c else str(c).strip() for c in row] for row in table]
    except (TypeError, AttributeError, IndexError):
        raise Refusal("a task is a name, a file, an environment, or rows of a table") from None
    cells = cells if _is_header(cells[0]) else [list(COLUMNS), *cells]
    return _process("rows", (row for row in enumerate(cells) if any(row[1])), "row")


def _process(name: str, rows: Iterator[Row], line: str) -> Process:
    try:
        return build_process(name, _moves(rows, line))
    except Refusal as refusal:
        raise Refusal(f"{quoted(name)} {refusal}") from None


def _moves(rows: Iterator[Row], line: str) -> Iterable[Move]:
    number, header = next(rows)
    keys = list(map(_key, header))
    places = []
    for column, usual in COLUMNS.items():
        if (key := next((each for each in usual if each in keys), "")) == "" or keys.count(key) > 1:
            raise Refusal(f"{line} {number}: it needs one column called {column}")
        places.append(keys.index(key))
    body = list(islice(rows, limits.MOVES + 1))
    if len(body) > limits.MOVES:
        raise Refusal(f"is over the limit of {limits.MOVES:,} rows")
    mark = decimal_mark(cells[at] for _, cells in body for at in places[2:] if at < len(cells))
    width = max(at for at, key in enumerate(header) if key) + 1
    for number, cells in body:
        written = [cell for cell in cells if cell]
        remark = len(written) == 1 and written[0].startswith("#")
        if remark or cells == header or not "".join(written).strip("-: "):
            continue
        origin, arrival, chance, reward = (cells[at] if at < len(cells) else "" for at in places)
        chance += "%" * ("%" in header[places[2]] and "%" not in chance)
        try:
            if any(re.fullmatch(r"[-+\d.]+", cell) for cell in cells[width:]):
                raise Refusal("it has more numbers than columns; put a decimal comma in quotes")
            amounts = read_number(chance, mark), read_number(reward, mark)
            if not 0 <= amounts[0] <= 1:
                raise Refusal(f"the probability {quoted(chance)} is not between 0 and 1")
            yield Move(read_name(origin), read_name(arrival), *amounts, f"{line} {number}")
        except Refusal as refusal:
            raise Refusal(f"{line} {number}: {refusal}") from None
