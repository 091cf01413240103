"""Mountain car (Sutton & Barto's example 10.1), and tile coding for its states."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from tracetui.arrays import Bools, Floats, Ints, Shared

LEFT_WALL, FLAG, TOP_SPEED = -1.2, 0.5, 0.07
STARTS = ("valley", "anywhere")
TILINGS = {
    "tiles:K": "K tilings of position and velocity, 8 tiles a side, evenly offset",
    "scattered:K": "K tilings, 9 tiles a side, offset at random",
}


@dataclass(frozen=True)
class Car(Shared):
    """A state is a position and a velocity, on the first axis. Actions push left, not, right."""

    anywhere: bool = False
    """If not, episodes start at rest, near the bottom of the valley."""

    name = "car"
    actions, letters, measure, deterministic = 3, "LNR", "steps", True
    gamma, initial, epsilon, cap = 1.0, 0.0, 0.0, 5000
    absurd_value = 500.0
    """No return is above 0, and a learner that thinks this much is there seldom recovers."""
    largest_reward, usual_steps = 1.0, 220.0

    def first_state(self, chance: Floats) -> Floats:
        if not self.anywhere:
            return np.array([-0.6 + 0.2 * chance, 0 * chance])
        second = chance * 2**26 % 1  # a draw has digits enough for two
        return np.array([LEFT_WALL + (FLAG - LEFT_WALL) * chance, TOP_SPEED * (2 * second - 1)])

    def step(self, state: Floats, action: Ints, chance: Any) -> tuple[Floats, Floats, Bools]:
        position, velocity = state
        velocity = velocity + 0.001 * (action - 1) - 0.0025 * np.cos(3 * position)
        velocity = np.minimum(np.maximum(velocity, -TOP_SPEED), TOP_SPEED)
        position = np.minimum(np.maximum(position + velocity, LEFT_WALL), FLAG)
        velocity *= position > LEFT_WALL
        return np.array([position, velocity]), np.full(len(action), -1.0), position >= FLAG


@dataclass(frozen=True, eq=False)
class Tiles(Shared):
    """Each tiling is a grid over position and velocity, with a feature for each tile and action."""

    side: int
    offsets: Ints
    """Shaped (2, tilings), in steps of a tile's width over the number of tilings."""

    @cached_property
    def active(self) -> int:
        return int(self.offsets.shape[1])

    @cached_property
    def size(self) -> int:
        return (int(self._table.max()) + 1) * Car.actions

    def features(self, state: Floats, terminal: Bools) -> Ints:
        """The tiles, shaped (tilings, states). A terminal state has the spare one."""
        across, up = np.floor(state * self._scale) - self._lowest
        features = self._table.take((across * self._span[1] + up).astype(np.intp), 1)
        features[:, terminal.nonzero()[0]] = self.size // Car.actions
        return features if self.active > 1 else np.asarray(features[0])

    @cached_property
    def _scale(self) -> Floats:
        return np.array([[self.side * self.active / each] for each in (1.7, 0.14)])

    @cached_property
    def _lowest(self) -> Floats:
        return np.asarray(np.floor(self._scale * [[LEFT_WALL], [-TOP_SPEED]]))

    @cached_property
    def _span(self) -> list[int]:
        highest = np.floor(self._scale * [[FLAG], [TOP_SPEED]])
        return [int(each) + 1 for each in (highest - self._lowest)[:, 0]]

    @cached_property
    def _table(self) -> Ints:
        """For each tiling, the tile of every cell of the finest grid."""
        cells = np.indices(self._span).reshape(2, 1, -1) + self._lowest.astype(int)[..., None]
        across, up = (cells + self.offsets[..., None]) // self.active
        across, up = across - across[:, :1], up - up[:, :1]
        # Tiles that are active together are numbered together, and so share the cache's lines.
        places = (across * (up.max() + 1) + up) * self.active + np.arange(self.active)[:, None]
        return np.asarray(np.unique(places, return_inverse=True)[1].reshape(places.shape))


@lru_cache(maxsize=8)
def make_tiles(name: str) -> Tiles:
    kind, _, count = name.partition(":")
    tilings = int(count)
    if kind == "tiles":
        return Tiles(8, np.outer([1, 3], np.arange(tilings)))
    return Tiles(9, np.random.default_rng(0).integers(tilings, size=(2, tilings)))
