"""A feature vector x for every lane, and the three things that rules do with one."""

from typing import cast

import numpy as np

from tracetui.arrays import Floats, Ints


class OneHot:
    """x has a single 1. `rows` says where: lane · features + feature."""

    __slots__ = ("rows",)

    def __init__(self, rows: Ints) -> None:
        self.rows = rows

    def dot(self, array: Floats) -> Floats:
        """arrayᵀx"""
        return array.reshape(-1, array.shape[2]).take(self.rows, 0)

    def add_to(self, array: Floats, amount: Floats | float) -> None:
        """array ← array + amount·x"""
        self.assign(array, self.dot(array) + amount)

    def put_in(self, array: Floats) -> None:
        """array ← x where x ≠ 0"""
        self.assign(array, 1.0)

    def assign(self, array: Floats, entries: Floats | float) -> None:
        columns = array.shape[2]
        if columns == 1:
            array.put(self.rows, entries)  # several times quicker than assigning rows of one
        else:
            array.reshape(-1, columns)[self.rows] = entries


class Dense:
    """x is any vector. `entries` has the shape (lanes, features)."""

    __slots__ = ("entries",)

    def __init__(self, entries: Floats) -> None:
        self.entries = entries

    def dot(self, array: Floats) -> Floats:
        return cast(Floats, (self.entries[..., None, :] @ array)[..., 0, :])

    def add_to(self, array: Floats, amount: Floats | float) -> None:
        array += self.entries[:, :, None] * np.atleast_2d(amount)[:, None, :]

    def put_in(self, array: Floats) -> None:
        x = self.entries[:, :, None]
        np.copyto(array, x, where=x != 0)


Vector = OneHot | Dense
