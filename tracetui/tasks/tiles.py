"""How states are described in control: a state lies on tiles, each with a weight for each action.

The car's tiles overlap. In a table, each state is a tile of its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import floor
from typing import Any, NamedTuple

import numpy as np

from tracetui.arrays import Floats, Ints, Shared
from tracetui.tasks.car import FLAG, LEFT_WALL, TOP_SPEED, Car, State

TILINGS = {
    "tiles:K": "K tilings of position and velocity, 8 tiles a side, evenly offset",
    "scattered:K": "K tilings, 9 tiles a side, offset at random",
}


@dataclass(frozen=True, eq=False)
class Tiles(Shared):
    count: int
    actions: int
    tilings: int
    """The number of tiles that a state lies on."""
    cell_of: Callable[[Any, Any], int]
    """From the constants and a state, its row of `by_cell`. Sweeps compile it."""
    constants: Any
    by_cell: Ints
    """The tile of each tiling."""

    def under(self, state: Any) -> Sequence[int]:
        tiles: Sequence[int] = self.by_cell[self.cell_of(self.constants, state)]
        return tiles

    @cached_property
    def size(self) -> int:
        """The number of features. That of a tile and an action is tile · actions + action."""
        return self.count * self.actions

    @property
    def no_features(self) -> Floats:
        """Those of a terminal state."""
        return one_hot(self.size, -1)

    def x(self, tiles: Sequence[int], action: int) -> Floats:
        if self.tilings == 1:
            return one_hot(self.size, int(tiles[0]) * self.actions + action)
        x = np.zeros(self.size)
        x[action :: self.actions][tiles] = 1
        return x

    def state_x(self, tiles: Sequence[int]) -> Floats:
        """The features of all the actions."""
        x = np.zeros((self.count, self.actions))
        x[list(tiles)] = 1
        return x.ravel()

    def action_values(self, w: Floats, tiles: Sequence[int]) -> list[float]:
        if self.tilings == 1:
            first = int(tiles[0]) * self.actions
            q = w[first : first + self.actions]
        else:
            q = np.add.reduce(w.reshape(-1, self.actions).take(tiles, 0))
        values: list[float] = q.tolist()
        return values


def one_hot(size: int, index: int) -> Floats:
    """A window on one shared array, so it takes no time or memory. Index −1 gives all zeros."""
    return _spike(size)[size - 1 - index : 2 * size - 1 - index]


@lru_cache(maxsize=8)
def _spike(size: int) -> Floats:
    spike = np.zeros(2 * size)
    spike[size - 1] = 1
    spike.flags.writeable = False
    return spike


class NoConstants(NamedTuple):
    pass


def own_cell(constants: NoConstants, state: int) -> int:
    return state


@lru_cache(maxsize=8)
def table_of_pairs(states: int, actions: int) -> Tiles:
    return Tiles(
        states, actions, 1, own_cell, NoConstants(), np.arange(states, dtype=np.uint32)[:, None]
    )


class FineGrid(NamedTuple):
    """The grid that all the tilings' edges make together."""

    position_scale: float
    velocity_scale: float
    lowest_position: int
    lowest_velocity: int
    velocities: int


def car_cell(grid: FineGrid, state: State) -> int:
    position, velocity = state
    across = floor(position * grid.position_scale) - grid.lowest_position
    up = floor(velocity * grid.velocity_scale) - grid.lowest_velocity
    return across * grid.velocities + up


@lru_cache(maxsize=8)
def make_tiles(name: str) -> Tiles:
    kind, _, number = name.partition(":")
    tilings = int(number)
    # Offsets are in cells of the fine grid, for position and for velocity.
    side, offsets = 8, np.outer([1, 3], np.arange(tilings))
    if kind == "scattered":
        side, offsets = 9, np.random.default_rng(0).integers(tilings, size=(2, tilings))

    scale = side * tilings / np.array([1.7, 0.14])
    lowest = np.floor(scale * [LEFT_WALL, -TOP_SPEED]).astype(int)
    cells = np.floor(scale * [FLAG, TOP_SPEED]).astype(int) - lowest + 1
    places = np.indices(cells).reshape(2, -1, 1) + lowest[:, None, None]
    across, up = (places + offsets[:, None]) // tilings
    across, up = across - across[0], up - up[0]
    # Tiles that are active together are numbered together, and so share the cache's lines.
    keys = (across * (up.max() + 1) + up) * tilings + np.arange(tilings)
    tiles = np.unique(keys, return_inverse=True)[1].reshape(keys.shape).astype(np.uint16)

    grid = FineGrid(scale.item(0), scale.item(1), lowest.item(0), lowest.item(1), cells.item(1))
    return Tiles(int(tiles.max()) + 1, Car.actions, tilings, car_cell, grid, tiles)
