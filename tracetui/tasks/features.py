"""How the states of a chain are described to a linear learner."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tracetui.arrays import Floats, Ints, Shared
from tracetui.errors import Refusal, quoted

KINDS = ("table", "groups:K", "recent", "cumulative")


@dataclass(frozen=True, eq=False)
class Features(Shared):
    """One-hot features have an `index`, others a `matrix`. Both include the terminal states."""

    size: int
    home: Ints
    """For each non-terminal state, the feature that is drawn under it."""
    index: Ints | None = None
    matrix: Floats | None = None

    @property
    def stored(self) -> int:
        """One-hot features keep a spare weight, always zero, for the terminal states."""
        return self.size + (self.index is not None)

    def values(self, weights: Floats) -> Floats:
        """The non-terminal states' values, from weights shaped (..., features, columns)."""
        if self.matrix is not None:
            return self.matrix[1:-1] @ weights
        if self.size == len(self.home):
            return weights[..., :-1, :]
        return weights.take(self.home, -2)

    def combine(self, amounts: Floats) -> Floats:
        """Σ amount(s)·x(s) over all states, shaped as the weights of one lane."""
        if self.matrix is not None:
            return (amounts @ self.matrix)[None, :, None]
        return np.bincount(self.home, amounts[1:-1], self.stored).astype(float)[None, :, None]

    def weights_for(self, value: float) -> Floats:
        """Weights that give every non-terminal state this value."""
        weights = np.zeros(self.stored)
        if self.matrix is None:
            weights[:-1] = value
        elif value:
            weights[:] = np.linalg.solve(self.matrix[1:-1], np.full(self.size, value))
        return weights

    @cached_property
    def active_counts(self) -> Ints:
        """How many features are not zero in each state."""
        if self.matrix is None:
            return np.ones(len(self.home) + 2, int)
        return np.asarray(np.count_nonzero(self.matrix, axis=1))

    def most_over_states(self, by_state: Ints) -> Ints:
        """For each feature, the greatest of the rows of the non-terminal states that have it."""
        if self.matrix is not None:
            return np.array([by_state[has != 0].max(0) for has in self.matrix[1:-1].T])
        if self.size == len(self.home):
            return by_state
        return np.maximum.reduceat(by_state, self.home.searchsorted(np.arange(self.size)))


def read_features(text: str) -> str:
    """The usual spelling of a kind of features."""
    kind, _, count = (part.strip() for part in text.lower().partition(":"))
    if kind == "groups" and count.isdecimal() and len(count) < 10 and int(count) > 0:
        return f"groups:{int(count)}"
    if kind in KINDS and not count:
        return kind
    raise Refusal(f"{quoted(text)} is not one of {', '.join(KINDS)} (K is 1 or more)")


@lru_cache(maxsize=8)
def make_features(name: str, states: int) -> Features:
    kind, _, count = name.partition(":")
    own = np.arange(states)
    if kind in ("table", "groups"):
        groups = int(count or states)
        if groups > states:
            raise Refusal(f"--features {name} has more groups than the task's {states} states")
        home = own * groups // states
        return Features(groups, home, index=np.concatenate([[groups], home, [groups]]))
    behind = own[:, None] - own
    on = (behind >= 0) & (behind < (3 if kind == "recent" else states))
    unit = on / np.sqrt(on.sum(1, keepdims=True))
    return Features(states, own, matrix=np.pad(unit, ((1, 1), (0, 0))))
