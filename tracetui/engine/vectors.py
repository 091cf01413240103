"""A feature vector x for every lane. A *row* is a place in a batch: lane · features + feature."""

import numpy as np

from tracetui.arrays import Floats, Ints, sum_last


class OneHot:
    """x has a single 1, in `rows`."""

    __slots__ = ("rows",)

    def __init__(self, rows: Ints) -> None:
        self.rows = rows

    def dot(self, array: Floats) -> Floats:
        """arrayᵀx, by lane and column."""
        return array.reshape(-1, array.shape[2]).take(self.rows, 0)

    def active(self, array: Floats) -> Floats:
        """The entries where x is 1, shaped (lanes, columns, active features)."""
        return self.dot(array)[..., None]

    def set_active(self, array: Floats, entries: Floats) -> None:
        self.assign(array, entries[..., 0])

    def assign(self, array: Floats, entries: Floats | float) -> None:
        if array.shape[2] == 1:  # several times quicker than assigning rows of one
            array.ravel()[self.rows] = (
                entries[..., 0] if isinstance(entries, np.ndarray) else entries
            )
        else:
            array.reshape(-1, array.shape[2])[self.rows] = entries

    def whole(self, shape: tuple[int, ...]) -> Floats:
        x = np.zeros(shape)
        self.assign(x, 1.0)
        return x


class ManyHot(OneHot):
    """x has several 1s, along the first axis of `rows`."""

    __slots__ = ()

    def dot(self, array: Floats) -> Floats:
        return sum_last(super().dot(array).T)[..., 0].T

    def active(self, array: Floats) -> Floats:
        return super().dot(array).transpose(1, 2, 0)

    def set_active(self, array: Floats, entries: Floats) -> None:
        self.assign(array, entries.transpose(2, 0, 1))


class EveryAction:
    """The x of each action of a state, whose features lie side by side, in one column."""

    __slots__ = ("actions", "groups")

    def __init__(self, groups: Ints, actions: int) -> None:
        self.groups, self.actions = groups, actions

    def dot(self, array: Floats) -> Floats:
        """Shaped (actions, lanes, 1)."""
        entries = array.reshape(-1, self.actions).take(self.groups, 0)
        return np.ascontiguousarray((entries if entries.ndim == 2 else entries.sum(0)).T)[..., None]


class Dense:
    """x is any vector. `entries` has the shape (lanes, features)."""

    __slots__ = ("entries",)

    def __init__(self, entries: Floats) -> None:
        self.entries = entries

    def dot(self, array: Floats) -> Floats:
        return np.asarray(self.entries[:, None] @ array)[:, 0]

    def whole(self, shape: tuple[int, ...]) -> Floats:
        x = self.entries[..., None]
        return x if shape[2] == 1 else x.repeat(shape[2], 2)


type Vector = OneHot | Dense
