"""How the states of a process are described to a linear learner."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tracetui.arrays import Floats, Ints, Shared
from tracetui.errors import Mention, Refusal, quoted
from tracetui.tasks.tiles import TILINGS, one_hot

KINDS = {
    "table": "a value of its own for each state",
    "groups:K": "neighbouring states share a value, in K groups",
    "recent": "a state's own feature, and the two before it",
    "cumulative": "every feature up to the state's own",
} | TILINGS


@dataclass(frozen=True, eq=False)
class Features(Shared):
    """One-hot features have an `index`, others a `matrix`. In both, state 0 is the terminal one."""

    size: int
    home: Ints
    """For each non-terminal state, the feature that is drawn under it."""
    index: Ints | None = None
    matrix: Floats | None = None

    @property
    def stored(self) -> int:
        """Sweeps keep a spare, last weight, which stays 0. The terminal state's `index` is its."""
        return self.size + 1

    @cached_property
    def x(self) -> list[Floats]:
        """Each state's vector."""
        if self.matrix is not None:
            return list(self.matrix)
        return [one_hot(self.size, index) for index in [-1, *self.home.tolist()]]

    def state_values(self, w: Floats) -> Floats:
        """The non-terminal states' values. Features are on the last axis of w."""
        if self.matrix is not None:
            return np.asarray(w @ self.matrix[1:].T)
        return w.take(self.home, -1)

    def of(self, states: Ints) -> Floats:
        """These states' vectors, with the spare feature, on a new last axis."""
        if self.index is None or self.size <= 128:
            return self._vectors.take(states, 0)
        return self._one_hot(self.index[states])

    @cached_property
    def _vectors(self) -> Floats:
        if self.index is not None:
            return self._one_hot(self.index)
        return np.pad(self.matrix, ((0, 0), (0, 1)))  # type: ignore[arg-type]

    def _one_hot(self, index: Ints) -> Floats:
        x = np.zeros((index.size, self.stored))
        x[np.arange(index.size), index.ravel()] = index.ravel() < self.size
        return x.reshape(*index.shape, -1)

    def values(self, weights: Floats) -> Floats:
        """The non-terminal states' values, from weights shaped (..., features, columns)."""
        if self.matrix is not None:
            return np.asarray(self.matrix[1:] @ weights[..., :-1, :])
        if self.size == len(self.home):
            return weights[..., :-1, :]
        return weights.take(self.home, -2)

    def combine(self, amounts: Floats) -> Floats:
        """Σ amount(s)·x(s) over the non-terminal states."""
        if self.matrix is not None:
            return np.asarray(amounts @ self.matrix[1:])
        return np.bincount(self.home, amounts).astype(float)

    def weights_for(self, values: Floats) -> Floats:
        """Weights that give the states these values, or in a group their mean."""
        if self.matrix is None:
            first = values[self._firsts]  # so that equal values stay exactly what they were
            spread = np.bincount(self.home, values - first[self.home]) / np.bincount(self.home)
            return np.asarray(first + spread)
        return np.asarray(np.linalg.solve(self.matrix[1:], values)) if values.any() else values

    @cached_property
    def _firsts(self) -> Ints:
        return self.home.searchsorted(np.arange(self.size))

    @cached_property
    def active_counts(self) -> Ints:
        """How many features are not zero in each state."""
        if self.matrix is None:
            return np.ones(len(self.home) + 1, np.int32)
        return np.asarray(np.count_nonzero(self.matrix, axis=1))

    def most_over_states(self, by_state: Ints) -> Ints:
        """For each feature, the greatest of the rows of the non-terminal states that have it."""
        if self.matrix is not None:
            return np.array([by_state[has != 0].max(0) for has in self.matrix[1:].T])
        if self.size == len(self.home):
            return by_state
        return np.maximum.reduceat(by_state, self._firsts)


def read_features(text: str) -> str:
    """The usual spelling of a kind of features."""
    kind, _, count = (part.strip() for part in text.lower().partition(":"))
    if f"{kind}:K" in KINDS and count.isdecimal() and len(count) < 10 and int(count) > 0:
        return f"{kind}:{int(count)}"
    if kind == "tiles" and not count:
        return "tiles:8"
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
            raise Refusal(
                Mention("features", name), f" has more groups than the task's {states} states"
            )
        home = own * groups // states
        return Features(groups, home, index=np.concatenate([[groups], home]))
    behind = own[:, None] - own
    on = (behind >= 0) & (behind < (3 if kind == "recent" else states))
    unit = on / np.sqrt(on.sum(1, keepdims=True))
    return Features(states, own, matrix=np.pad(unit, ((1, 0), (0, 0))))
