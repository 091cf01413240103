"""Names for the array types, and a cache for arrays that are made a block of steps at a time."""

from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar

import numpy as np

Floats = np.ndarray[Any, np.dtype[np.float64]]
Ints = np.ndarray[Any, np.dtype[np.integer[Any]]]
Bools = np.ndarray[Any, np.dtype[np.bool_]]
Lanes = slice | Ints | Bools

Block = TypeVar("Block")


class Blocks(Generic[Block]):
    """Holds `make(start, stop)` for the block of steps that was last asked about."""

    def __init__(self, size: int, make: Callable[[int, int], Block]) -> None:
        self.size = size
        self._make = make
        self._index = -1
        self._block: Block

    def at(self, step: int) -> tuple[Block, int]:
        """The block that holds this step, and the step's place in it."""
        index, place = divmod(step, self.size)
        if index != self._index:
            self._block = self._make(step - place, step - place + self.size)
            self._index = index
        return self._block, place


class Shared:
    """For things that learning never changes: a checkpoint refers to them instead of copying."""

    def __deepcopy__(self, memo: object) -> Self:
        return self
