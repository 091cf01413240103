"""Random walks. A walk is stored as its *arrivals*: the state that each step leads to."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.random import PCG64, Generator

from tracetui.arrays import Floats, Ints
from tracetui.tasks.chain import Chain


def stream(seed: int, run: int, skip: int = 0) -> Generator:
    """A run's random numbers. With seed 17 they are those of the published classic table."""
    bits = PCG64([10_000 * run + seed % 10_000, seed // 10_000])
    return Generator(bits.advance(skip) if skip else bits)


def jump_numbers(chain: Chain, draws: Floats) -> Ints:
    return (draws * len(chain.jumps)).astype(np.intp)


def follow(chain: Chain, origin: Ints, jumps: Ints) -> Ints:
    """The arrivals of jumps shaped (steps, runs). A finished episode is followed by a new one."""
    width = len(chain.jumps)
    table: Any = (chain.moves * width).ravel()
    steps: Iterable[Any] = jumps
    row: Any = origin * width
    if len(origin) == 1:  # Python's own numbers are far quicker than arrays of one
        table, steps, row = table.data, jumps.ravel().tolist(), int(row[0])
    rows = [row := table[row + jump] for jump in steps]
    return (np.array(rows).reshape(jumps.shape) // width).astype(np.int16)


def departures(chain: Chain, arrivals: Ints) -> Ints:
    """The state that each step leaves from, for arrivals that begin with an episode."""
    states = np.full_like(arrivals, chain.start)
    np.copyto(states[1:], arrivals[:-1], where=~chain.terminal[arrivals[:-1]])
    return states


class RandomWalks:
    """The walks of several runs, drawn a number of episodes at a time."""

    def __init__(self, chain: Chain, seed: int, runs: range) -> None:
        self._chain = chain
        self._streams = [stream(seed, run) for run in runs]
        self._surplus = np.zeros(len(runs), int)

    def take(self, episodes: int) -> tuple[Ints, Ints]:
        """Arrivals shaped (steps, runs) and each run's length, past which they mean nothing."""
        chain, runs = self._chain, len(self._streams)
        # Hand back what the last call drew and did not use.
        for run in np.flatnonzero(self._surplus).tolist():
            bits = self._streams[run].bit_generator
            assert isinstance(bits, PCG64)
            bits.advance(-int(self._surplus[run]))
        size = min(int(episodes * chain.expected_steps / 2) + 16, 2**20 // runs + 64)
        blocks: list[Ints] = []
        here, wanted = np.full(runs, chain.start), np.full(runs, episodes)
        length = np.zeros(runs, int)
        while len(walking := np.flatnonzero(wanted > 0)):
            draws = np.empty((len(walking), size))
            for row, run in zip(draws, walking.tolist(), strict=True):
                self._streams[run].random(out=row)
            arrivals = follow(chain, here[walking], jump_numbers(chain, draws).T)
            ended = chain.terminal.take(arrivals).cumsum(0, dtype=np.int32)
            used = np.minimum((ended < wanted[walking]).sum(0) + 1, size)
            length[walking] += used
            self._surplus[walking] = size - used
            wanted[walking] -= ended[-1]
            here[walking] = arrivals[-1]
            blocks.append(np.zeros((size, runs), np.int16))
            blocks[-1][:, walking] = arrivals
        return np.concatenate(blocks)[: length.max()], length
