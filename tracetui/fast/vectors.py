"""A feature vector x for every learner. A *row* is learner · features + feature."""

import numpy as np

from tracetui.arrays import Floats, Ints


class OneHot:
    """x has a single 1, in `rows`."""

    __slots__ = ("rows",)

    def __init__(self, rows: Ints) -> None:
        self.rows = rows

    def dot(self, array: Floats) -> Floats:
        """arrayᵀx, by learner and step size."""
        return array.reshape(-1, array.shape[2]).take(self.rows, 0)

    def assign(self, array: Floats, entries: Floats | float) -> None:
        if array.shape[2] == 1:  # several times quicker than assigning rows of one
            array.ravel()[self.rows] = (
                entries[..., 0] if isinstance(entries, np.ndarray) else entries
            )
        else:
            array.reshape(-1, array.shape[2])[self.rows] = entries


class Dense:
    """x is any vector. `entries` has the shape (learners, features)."""

    __slots__ = ("entries",)

    def __init__(self, entries: Floats) -> None:
        self.entries = entries

    def dot(self, array: Floats) -> Floats:
        return np.asarray(self.entries[:, None] @ array)[:, 0]


type Vector = OneHot | Dense
