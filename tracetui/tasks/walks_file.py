"""Walks that users supply: one episode a line, from the start state to a terminal one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from tracetui.arrays import Ints, Shared
from tracetui.errors import Refusal, quoted
from tracetui.tasks.chain import Chain

# Quotes and brackets come from spreadsheets and from printed lists.
CELL = re.compile(r"""[^\s,;|\[\](){}"'\ufeff]+""")
NUMBER = re.compile(r"[+-]?[0-9]{1,9}(\.[0-9]*)?([eE][+-]?[0-9]{1,2})?")  # as numpy saves them too
# A spreadsheet's errors begin with # as well, and must not hide the rest of their episode.
COMMENT = re.compile(r"#(?!N/A|[A-Z/0]{3,6}[!?]).*")
WORD = re.compile(r"[^\W\d_]")


@dataclass(frozen=True)
class Recording(Shared):
    name: str
    packed: bytes = field(repr=False)
    """The arrivals of every episode, end to end, as bytes so that recordings can be compared."""
    ends: tuple[int, ...] = field(repr=False, compare=False)
    """Where each episode begins in them, and where the last one ends."""

    def __len__(self) -> int:
        return len(self.ends) - 1

    @property
    def longest(self) -> int:
        return int(np.diff(self.ends).max())

    def arrivals(self, first: int, episodes: int) -> Ints:
        every = np.frombuffer(self.packed, np.int16)
        return every[self.ends[first] : self.ends[first + episodes]]


class RecordedWalks:
    """A recording cut into runs, with the interface of `RandomWalks`."""

    def __init__(self, recording: Recording, episodes_a_run: int, runs: range) -> None:
        self._recording = recording
        self._next = [run * episodes_a_run for run in runs]

    def take(self, episodes: int) -> tuple[Ints, Ints]:
        walks = [self._recording.arrivals(first, episodes) for first in self._next]
        self._next = [first + episodes for first in self._next]
        length = np.array([len(walk) for walk in walks])
        arrivals = np.zeros((length.max(), len(walks)), np.int16)
        for run, walk in enumerate(walks):
            arrivals[: len(walk), run] = walk
        return arrivals, length


def parse_walks(text: str, chain: Chain, name: str) -> Recording:
    arrivals: list[int] = []
    ends = [0]
    onward = [set(row) for row in chain.moves.tolist()]
    onward[0] = onward[-1] = set()
    spellings = {str(state): state for state in range(chain.states + 2)}
    for number, line in enumerate(text.split("\n"), 1):
        cells = CELL.findall(COMMENT.sub("", line))
        if not cells or (not arrivals and _is_heading(cells, chain)):
            continue
        try:
            states = [spellings[cell] if cell in spellings else _state(cell) for cell in cells]
            _check(states, chain, onward)
        except Refusal as refusal:
            raise Refusal(f"{quoted(name)} line {number}: {refusal}") from None
        arrivals += states[1:]
        ends.append(len(arrivals))
    if not arrivals:
        raise Refusal(f"{quoted(name)} has no episodes; write one a line, from start to terminal")
    return Recording(name, np.array(arrivals, np.int16).tobytes(), tuple(ends))


def format_walks(chain: Chain, episodes: Iterable[Ints]) -> Iterator[str]:
    for arrivals in episodes:
        yield " ".join(map(str, [chain.start, *arrivals.tolist()])) + "\n"


def _is_heading(cells: list[str], chain: Chain) -> bool:
    """Words, as opposed to an episode with a label or a slip in it, which must not be skipped."""
    words = [cell for cell in cells if WORD.search(cell) and not NUMBER.fullmatch(cell)]
    numbers = [float(cell) for cell in cells if NUMBER.fullmatch(cell)]
    moves = sum(b - a in chain.jumps for a, b in pairwise(numbers))
    return bool(words) and (moves < len(words) or moves < 2)


def _state(cell: str) -> int:
    if NUMBER.fullmatch(cell) and float(cell).is_integer():
        return int(float(cell))
    raise Refusal(f"{quoted(cell, 20)} is not a state number")


def _check(states: list[int], chain: Chain, onward: list[set[int]]) -> None:
    if states[0] != chain.start:
        raise Refusal(f"the episode starts at {states[0]}, not at the start state {chain.start}")
    for here, there in pairwise(states):
        if there not in onward[here]:
            why = "" if onward[here] else f", since {here} ends the episode"
            raise Refusal(f"the move {here} -> {there} is impossible{why}")
    if onward[states[-1]]:
        ends = f"0 or {chain.states + 1}" if chain.leftmost == 0 else chain.states + 1
        raise Refusal(f"the episode stops at {states[-1]}, not at a terminal state ({ends})")
