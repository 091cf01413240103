"""Reads a log of steps, and the values that came of it, as a record."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from functools import cache
from itertools import groupby
from math import isfinite
from typing import NamedTuple

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.adapters.spellings import field_of
from tracetui.checker.record import Case, PlayedEpisodes, Record, Transition
from tracetui.errors import Refusal, quoted
from tracetui.files import read_text

MOST_STEPS = 20_000
MOST_ENTRIES = 20_000
"""States times actions."""
ENDS = {"terminal": ("terminal", "terminated", "done", "true", "1"), "cut": ("cut", "truncated")}
ENDS[""] = ("", "false", "0", "none", "nan")
HEADINGS = {"v": "value", "q": "value", "values": "value", "ep": "episode", "end": "end"}


@cache
def _name(cell: str) -> str:
    """3 and 3.0 are one state, as a spreadsheet or numpy may write either."""
    text = cell.removeprefix("'")
    try:
        return f"{float(text):z.15g}" if text[-1:].isdigit() else text
    except ValueError:
        return text


class LogLine(NamedTuple):
    file: str
    number: int
    cells: dict[str, str]

    def refuse(self, why: str) -> Refusal:
        return Refusal(f"{quoted(self.file)} line {self.number}: {why}")

    def name(self, column: str) -> str:
        return _name(self.cells.get(column, ""))

    def decimal(self, column: str) -> Decimal:
        text = self.cells.get(column, "").replace("−", "-")
        try:
            return Decimal({"true": "1", "false": "0"}.get(text.lower(), text.replace(",", ".")))
        except InvalidOperation:
            raise self.refuse(f"the {column} {quoted(text, 20)} is not a number") from None

    def finite(self, column: str) -> float:
        number = self.decimal(column)
        if not (number.is_finite() and isfinite(number)):
            raise self.refuse(f"the {column} is not a finite number")
        return float(number)


def _lines(file: str, required: tuple[str, ...]) -> list[LogLine]:
    """The header is the first row that has the required columns, whatever separates them."""
    text = read_text(file).splitlines()
    for start, line in enumerate(text[:20]):
        for separator in ",;\t":
            try:
                headings = list(map(_heading, next(csv.reader([line], delimiter=separator), [])))
                if not set(headings) >= set(required):
                    continue
                if twice := [column for column in required if headings.count(column) > 1]:
                    raise Refusal(f"{quoted(file)} has two columns for the {twice[0]}")
                reader = csv.reader(text[start + 1 :], delimiter=separator, skipinitialspace=True)
                rows = [(start + 1 + reader.line_num, list(map(str.strip, row))) for row in reader]
            except csv.Error as error:
                raise Refusal(f"{quoted(file)} is not CSV: {error}") from None
            rows = [row for row in rows if any(row[1]) and list(map(_heading, row[1])) != headings]
            lines = [LogLine(file, n, dict(zip(headings, row, strict=False))) for n, row in rows]
            for log_line, (_, row) in zip(lines, rows, strict=True):
                if any(row[len(headings) :]):
                    raise log_line.refuse(
                        "it has more cells than the header; quote any with a comma"
                    )
            if not lines:
                raise Refusal(f"{quoted(file)} has no rows under its header")
            return lines
    raise Refusal(f"{quoted(file)} needs a header with the columns {','.join(required)}")


@cache
def _heading(text: str) -> str:
    plain = "_".join(text.lstrip("# ").lower().replace("-", " ").split())
    field = HEADINGS.get(plain) or field_of(plain) or plain
    return "end" if field == "done" else field


class Names(dict[str, int]):
    """Numbers each name as it is first met."""

    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return self[name]


def _end(line: LogLine) -> str:
    if line.name("truncated").lower() in ENDS["terminal"] and line.name("end").lower() in ENDS[""]:
        return "cut"
    for end, spellings in ENDS.items():
        if line.name("end").lower() in spellings:
            return end
    raise line.refuse(f"the end {quoted(line.cells['end'], 20)} is not terminal, cut or empty")


def _episode(
    lines: list[LogLine], states: Names, actions: Names, control: bool
) -> Iterator[Transition]:
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        end = _end(line) if following or "end" in line.cells else "terminal"
        for column in ("state", "action") if control else ("state",):
            if not line.name(column):
                raise line.refuse(f"the {column} is empty")
        if following and end:
            raise line.refuse("the episode ends here, but the next row has the same episode")
        if following and following.name("state") != line.name("next_state"):
            reached = quoted(line.name("next_state"), 20)
            raise following.refuse(f"the step does not start at {reached}, where the last one led")
        next_action = following.name("action") if following else line.name("next_action")
        yield Transition(
            states[line.name("state")],
            actions[line.name("action")] if control else 0,
            line.finite("reward"),
            states[line.name("next_state")],
            end == "terminal",
            end == "cut",
            actions[next_action] if control and next_action and end != "terminal" else None,
        )


def _rounding(numbers: list[Decimal]) -> list[float]:
    """Half a unit of each last digit. As zeros may be left off, the longest numbers set it."""
    finite = [number for number in numbers if number.is_finite()]
    places = max([0, *(-int(number.as_tuple().exponent) for number in finite)])
    digits = max([1, *(len(number.as_tuple().digits) for number in finite)])
    last = (
        max(-places, number.adjusted() - digits + 1) if number else -places for number in numbers
    )
    return [0.5 * 10.0 ** min(exponent, 300) for exponent in last]


def _entries(
    lines: list[LogLine], states: Names, actions: Names, control: bool
) -> dict[tuple[int, int], Decimal]:
    found = {}
    for line in lines:
        entry = states[line.name("state")], actions[line.name("action")] if control else 0
        if entry in found:
            raise line.refuse("this value was given before; give only those at the log's end")
        found[entry] = line.decimal("value")
    return found


def _table(shape: tuple[int, int], entries: dict[tuple[int, int], float], rest: float) -> Floats:
    table = np.full(shape, rest, float)
    for entry, value in entries.items():
        table[entry] = value
    return table


def read_log(
    log: str, values: str, numbers: tuple[float | None, float, float], initial: float | str | None
) -> Record:
    """`numbers` are α, γ and λ. `initial` is one starting value, or a file of them."""
    value_lines = _lines(values, ("state", "value"))
    control = "action" in value_lines[0].cells
    entry_columns = ("state", "action") if control else ("state",)
    lines = _lines(log, ("episode", *entry_columns, "reward", "next_state"))
    if len(lines) > MOST_STEPS:
        raise Refusal(
            f"{quoted(log)} is over the limit of {MOST_STEPS:,} steps; log fewer episodes"
        )
    states, actions = Names(), Names()
    given = _entries(value_lines, states, actions, control)
    by_episode = groupby(lines, lambda line: line.name("episode"))
    episodes: PlayedEpisodes = tuple(
        tuple(_episode(list(rows), states, actions, control)) for _, rows in by_episode
    )
    starts = {}
    if isinstance(initial, str):
        starts = _entries(_lines(initial, ("state", "value")), states, actions, control)
    shape = len(states), len(actions) or 1
    if shape[0] * shape[1] > MOST_ENTRIES:
        raise Refusal(f"the table of values is over the limit of {MOST_ENTRIES:,} entries")
    case = Case(episodes, shape[0], shape[1], control, *numbers)
    visited = {(step.state, step.action) for step in case.steps}
    if not visited & set(given):
        raise Refusal(f"{quoted(values)} has no value for any state in {quoted(log)}")
    logged = all(line.cells.get("delta") for line in lines)
    record = Record(
        case,
        np.zeros(shape),
        _table(shape, {entry: float(value) for entry, value in given.items()}, 0),
        deltas=[float(line.decimal("delta")) for line in lines] if logged else (),
        rounding=_table(shape, dict(zip(given, _rounding([*given.values()]), strict=True)), 0),
        state_names=list(states),
        action_names=list(actions),
        unknown=_table(shape, dict.fromkeys(given, 0), 1) > 0,
    )
    start = {entry: float(value) for entry, value in starts.items()}
    return replace(record, initial=_table(shape, start, 0 if starts else float(initial or 0)))
