"""Random walks through a process."""

import numpy as np
from numpy.random import PCG64, Generator

from tracetui.arrays import Ints
from tracetui.tasks.process import Episodes, Process


def stream(seed: int, run: int, skip: int = 0) -> Generator:
    """A run's random numbers. With seed 17 they are those of the published classic table."""
    bits = PCG64([10_000 * run + seed % 10_000, seed // 10_000])
    return Generator(bits.advance(skip) if skip else bits)


class RandomWalks:
    """The walks of several runs, drawn a number of episodes at a time. A step takes one draw."""

    def __init__(self, process: Process, seed: int, runs: range) -> None:
        self._process = process
        self._streams = [stream(seed, run) for run in runs]
        self._surplus = np.zeros(len(runs), int)

    def take(self, episodes: int) -> Episodes:
        process, runs = self._process, len(self._streams)
        # Hand back what the last call drew and did not use.
        for run in np.flatnonzero(self._surplus).tolist():
            bits = self._streams[run].bit_generator
            assert isinstance(bits, PCG64)
            bits.advance(-int(self._surplus[run]))
        size = min(int(episodes * process.expected_steps / 2) + 16, 2**18 // runs + 64)
        blocks: list[Ints] = []
        last, length = np.zeros((2, runs), int)
        wanted = np.full(runs, episodes)
        walking = np.flatnonzero(wanted > 0)
        while len(walking):
            draws = np.empty((len(walking), size))
            for row, run in zip(draws, walking.tolist(), strict=True):
                self._streams[run].random(out=row)
            moves = process.follow(last[walking], draws.T)
            ended = process.ends.take(moves).cumsum(0, dtype=np.int32)
            used = np.minimum((ended < wanted[walking]).sum(0) + 1, size)
            length[walking] += used
            self._surplus[walking] = size - used
            wanted[walking] -= ended[-1]
            last[walking] = moves[-1]
            blocks.append(np.zeros((runs, size), moves.dtype))
            blocks[-1][walking] = moves.T
            walking = np.flatnonzero(wanted > 0)
        every: Ints = np.concatenate(blocks, 1)
        moves = every[np.arange(every.shape[1]) < length[:, None]]
        lengths = np.diff(np.flatnonzero(process.ends[moves]), prepend=-1)
        return Episodes(moves, lengths.reshape(runs, episodes))
