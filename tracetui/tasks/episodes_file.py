"""Episodes without a model, in the book's notation: states and rewards in turn, as in A,0,B,1."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import accumulate, dropwhile
from operator import not_

import numpy as np

from tracetui import limits
from tracetui.errors import Refusal, quoted
from tracetui.tasks.cells import NumberedRow, decimal_mark, read_name, read_number, read_rows
from tracetui.tasks.named import NamedMove, build_process
from tracetui.tasks.process import Process
from tracetui.tasks.walks_file import Recording

PREFIX = "episodes:"
LINES_OF_HEADING = 10
type NamedStep = tuple[str, float, str]


@dataclass(frozen=True, eq=False, kw_only=True)
class ImpliedProcess(Process):
    """Each move is as likely as it was frequent in the recording."""

    recording: Recording | None = None
    implied = True


@lru_cache(maxsize=8)
def parse_episodes(text: str, name: str) -> ImpliedProcess:
    try:
        return _imply(name, _episodes(_rows(text)))
    except Refusal as refusal:
        raise Refusal(f"{quoted(name.removeprefix(PREFIX))} {refusal}") from None


def _rows(text: str) -> list[NumberedRow]:
    """The rows, less comments, episode numbers, the brackets of printed lists, and a heading."""
    text = re.sub(r"(?m)^[ \t\ufeff\"]*#.*|[ \t]#\s.*|[ \t,;]+$", "", text)
    text = re.sub(
        r"(?im)^[ \t]*(episode[ \t]*\d+[ \t]*[:.)]|\d+(:|[.)][ \t]+(?!-?[\d.])))", "", text
    )
    if re.search(r"(?m)^\s*[\[(]", text):
        text = re.sub(r"[\[\]()']", "", text)
    lines = text.split("\n")
    delimiter = max("\t;|,", key=lambda sign: sum(sign in line.strip() for line in lines))
    if 2 * sum(delimiter in line for line in lines) < sum(" " in line.strip() for line in lines):
        delimiter = " "
    delimiter = delimiter if delimiter in text else " "
    rows = [(n, [*dropwhile(not_, cells)]) for n, cells in read_rows(text, delimiter)]
    rows = [(n, cells[: max(k for k, c in enumerate(cells, 1) if c)]) for n, cells in rows]
    if sum(len(cells) for _, cells in rows) > 2 * limits.RECORDED_STEPS:
        raise Refusal(f"is over the limit of {limits.RECORDED_STEPS:,} steps")
    for first, (number, cells) in enumerate(rows[:LINES_OF_HEADING]):
        later = {state for _, others in rows[first + 1 :] for state in others[:-1:2]}
        if re.split(r"[\s,;|]+", cells[0])[0] in later or later & set(cells[::2]):
            return rows[first:]
        numbered_columns = later and cells == list(map(str, range(len(cells))))
        if any(map(_is_number, cells)) and not numbered_columns:
            if delimiter == " " and later and len(cells[0]) > max(map(len, later)):
                raise Refusal(f"line {number}: is it an episode? If it is a title, put # before it")
            return rows[first:]
    return rows[LINES_OF_HEADING:]


def _is_number(cell: str) -> bool:
    with suppress(Refusal):
        return read_number(cell, "," if "," in cell else ".") is not None
    return False


def _episodes(rows: list[NumberedRow]) -> dict[int, list[NamedStep]]:
    """Each episode's steps, by line number. A line may also name its terminal state."""
    mark = decimal_mark({cell for _, cells in rows for cell in cells[1::2]})
    name_of, number_of = lru_cache(None)(read_name), lru_cache(None)(read_number)
    left = {cell for _, cells in rows for cell in cells[:-1:2]}
    end = "end"
    while end in {cell.casefold() for cell in left}:
        end += "′"
    episodes = {}
    for line, cells in rows:
        try:
            if len(cells) % 2 and (len(cells) == 1 or cells[-1] in left):
                raise Refusal(f"{quoted(cells[-1])} has no reward after it; write as in A,0,B,1")
            states = [*map(name_of, cells[::2]), end]
            rewards = [number_of(cell, mark) for cell in cells[1::2]]
        except Refusal as refusal:
            raise Refusal(f"line {line}: {refusal}") from None
        episodes[line] = list(zip(states, rewards, states[1:], strict=False))
    if not episodes:
        raise Refusal("has no episodes; write one a line, as in A,0,B,1")
    return episodes


def _imply(name: str, episodes: dict[int, list[NamedStep]]) -> ImpliedProcess:
    steps = [step for episode in episodes.values() for step in episode]
    lines = {step: line for line, episode in reversed(episodes.items()) for step in episode}
    counts, visits = Counter(steps), Counter(state for state, _, _ in steps)
    moves = (
        NamedMove(here, there, count / visits[here], reward, f"line {lines[here, reward, there]}")
        for (here, reward, there), count in counts.items()
    )
    if len(counts) > limits.MOVES:
        raise Refusal(f"is over the limit of {limits.MOVES:,} different steps")
    spellings = {state.casefold(): state for state in reversed(visits)}
    for (state, _, _), line in lines.items():
        twin = spellings[state.casefold()]
        if state != twin:
            raise Refusal(f"line {line}: {quoted(state)} and {quoted(twin)} differ in case alone")
    process = build_process(name, moves)
    names = np.array(process.names, object)
    table = names[process.origin], process.reward.tolist(), names[process.arrival]
    number = {step: move for move, step in enumerate(zip(*table, strict=True))}
    ends = [0, *accumulate(map(len, episodes.values()))]
    recording = Recording.of(name, [number[step] for step in steps], ends)
    first = process.origin[recording.moves(0, len(recording))[ends[:-1]]]
    parts = {field.name: getattr(process, field.name) for field in fields(process)}
    parts["starts"] = np.bincount(first, minlength=len(names)) / len(first)
    return ImpliedProcess(**parts, recording=recording)
