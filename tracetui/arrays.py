"""Names for the array types, and a cache for arrays that are made a block of steps at a time."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

type Floats = np.ndarray[Any, np.dtype[np.float64]]
type Ints = np.ndarray[Any, np.dtype[np.integer[Any]]]
type Bools = np.ndarray[Any, np.dtype[np.bool_]]

type Number = Floats | float
"""One for all learners, or an array with one for each."""
type TraceRule = Callable[[Floats, Floats, Number, Number], Floats]
"""From z, x, γλ and α, the new z."""


def dot(one: Floats, other: Floats) -> Any:
    """Over the features. For several learners it is a column, with a row for each."""
    if one.ndim == 1:
        return one.dot(other)
    return np.einsum("...f,...f->...", one, other)[..., None]


def as_lists[Parts: tuple[Any, ...]](parts: Parts) -> Parts:
    """A named tuple's arrays as lists, which Python reads several times as fast."""
    return type(parts)(*(part.tolist() if isinstance(part, np.ndarray) else part for part in parts))


class Blocks[Block]:
    """Holds the block of steps that was last asked about."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._index = -1
        self._block: Block

    def at(self, step: int, make: Callable[[int, int], Block]) -> tuple[Block, int]:
        """The block that holds this step, made by `make(start, stop)`, and the step's place in it.

        Keeping `make` would tie its owner into a cycle, and its arrays would long outlive it.
        """
        index, place = divmod(step, self.size)
        if index != self._index:
            self._block = make(step - place, step - place + self.size)
            self._index = index
        return self._block, place


class Shared:
    """For things that learning never changes: a checkpoint refers to them instead of copying."""

    def __deepcopy__(self, memo: object) -> Self:
        return self
