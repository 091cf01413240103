"""Walks that users supply: one episode a line, from a start state to a terminal one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import numpy as np

from tracetui.arrays import Ints, Shared
from tracetui.errors import Refusal, quoted
from tracetui.tasks.process import Episodes, Process

# Quotes and brackets come from spreadsheets and from printed lists.
IN_A_CELL = r"""[^\s,;|\[\](){}"'\ufeff]"""
PLAIN_NAME = re.compile(rf"(?:(?!#){IN_A_CELL})+")
NUMBER = re.compile(r"[+-]?[0-9]{1,9}(\.[0-9]*)?([eE][+-]?[0-9]{1,2})?")  # as numpy saves them too
# A spreadsheet's errors begin with # as well, and must not hide the rest of their episode.
COMMENT = r"#(?!N/A|[A-Z/0]{3,6}[!?])"
WORD = re.compile(r"[^\W\d_]")
AMBIGUOUS = -1


@dataclass(frozen=True)
class Recording(Shared):
    name: str
    packed: bytes = field(repr=False)
    """The moves of every episode, end to end, as bytes so that recordings can be compared."""
    ends: tuple[int, ...] = field(repr=False, compare=False)
    """Where each episode begins in them, and where the last one ends."""

    @classmethod
    def of(cls, name: str, moves: Ints | list[int], ends: list[int]) -> Recording:
        return cls(name, np.asarray(moves, np.int32).tobytes(), tuple(ends))

    def __len__(self) -> int:
        return len(self.ends) - 1

    @property
    def longest(self) -> int:
        return int(np.diff(self.ends).max())

    def moves(self, first: int, episodes: int) -> Ints:
        every = np.frombuffer(self.packed, np.int32)
        return every[self.ends[first] : self.ends[first + episodes]]


class RecordedWalks:
    """A recording cut into runs, with the interface of `RandomWalks`."""

    def __init__(self, recording: Recording, episodes_a_run: int, runs: range) -> None:
        self._recording = recording
        self._next = [run * episodes_a_run for run in runs]

    def take(self, episodes: int) -> Episodes:
        moves = np.concatenate([self._recording.moves(first, episodes) for first in self._next])
        ends = [self._recording.ends[first : first + episodes + 1] for first in self._next]
        self._next = [first + episodes for first in self._next]
        return Episodes(moves, np.diff(ends))


@lru_cache(maxsize=2)
def parse_walks(text: str, process: Process, name: str) -> Recording:
    moves: list[int] = []
    ends = [0]
    between = _moves_between(process)
    numbers = {label: state for state, label in enumerate(process.names) if label}
    # Names with spaces or signs in them are looked for whole, the longest first.
    unusual = sorted((label for label in numbers if not PLAIN_NAME.fullmatch(label)), key=len)[::-1]
    whole = "".join(f"{re.escape(label)}(?!{IN_A_CELL})|" for label in unusual)
    cell = re.compile(f"({whole}(?:(?!{COMMENT}){IN_A_CELL})+)|{COMMENT}.*")
    for number, line in enumerate(text.split("\n"), 1):
        words = [word for word in cell.findall(line) if word]
        cells = [word if word in numbers else _tidied(word) for word in words]
        if not cells or (not moves and _is_heading(cells, numbers, between)):
            continue
        try:
            moves += _episode(cells, numbers, between, process)
        except Refusal as refusal:
            raise Refusal(f"{quoted(name)} line {number}: {refusal}") from None
        ends.append(len(moves))
    if not moves:
        raise Refusal(f"{quoted(name)} has no episodes; write one a line, from start to terminal")
    return Recording.of(name, moves, ends)


def format_walks(process: Process, episodes: Iterable[Ints]) -> Iterator[str]:
    gap = " " if all(map(PLAIN_NAME.fullmatch, process.names[1:])) else ", "
    for moves in episodes:
        yield gap.join(process.names[state] for state in process.path(moves).tolist()) + "\n"


def _moves_between(process: Process) -> dict[tuple[int, int], int]:
    between: dict[tuple[int, int], int] = {}
    rewards = process.reward.tolist()
    pairs = np.stack([process.origin, process.arrival], 1).tolist()
    for move in np.flatnonzero(process.probability).tolist():
        pair = tuple(pairs[move])
        first = between.setdefault(pair, move)
        if first != AMBIGUOUS and rewards[first] != rewards[move]:
            between[pair] = AMBIGUOUS
    return between


def _tidied(cell: str) -> str:
    whole = NUMBER.fullmatch(cell) and float(cell).is_integer()
    return str(int(float(cell))) if whole else cell


def _is_heading(
    cells: list[str], numbers: dict[str, int], between: dict[tuple[int, int], int]
) -> bool:
    """Whether the line is only words. An episode with a label or a slip must not be skipped."""
    words = [cell for cell in cells if WORD.search(cell) and cell not in numbers]
    states = [numbers[cell] for cell in cells if cell in numbers]
    moves = sum(pair in between for pair in pairwise(states))
    named = any(WORD.search(cell) for cell in cells if cell in numbers)
    return bool(words) and (moves < len(words) or moves < 2) and not (named and cells[0] in numbers)


def _episode(
    cells: list[str], numbers: dict[str, int], between: dict[tuple[int, int], int], process: Process
) -> list[int]:
    names, terminal = process.names, process.terminal
    if unknown := [cell for cell in cells if cell not in numbers]:
        kind = "a state number" if process.letters else f"a state of {quoted(process.name)}"
        raise Refusal(f"{quoted(unknown[0], 20)} is not {kind}")
    states = [numbers[cell] for cell in cells]
    if not process.starts[states[0]]:
        start = names[process.start]
        raise Refusal(f"the episode starts at {cells[0]}, not at the start state {start}")
    moves = [between.get(pair, 0) for pair in pairwise(states)]
    if min(moves, default=1) <= 0:
        at = next(index for index, move in enumerate(moves) if move <= 0)
        why = "is impossible"
        if moves[at] == AMBIGUOUS:
            why = "has several rewards, so its states do not tell what it paid"
        elif terminal[states[at]]:
            why += f", since {cells[at]} ends the episode"
        raise Refusal(f"the move {cells[at]} -> {cells[at + 1]} {why}")
    if not terminal[states[-1]]:
        ends = np.unique(process.arrival[process.ends & (process.probability > 0)])[:5]
        listed = " or ".join(names[state] for state in ends)
        raise Refusal(f"the episode stops at {cells[-1]}, not at a terminal state ({listed})")
    return moves
