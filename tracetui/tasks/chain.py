"""Prediction tasks: walks along a row of states."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import cast

import numpy as np

from tracetui.arrays import Bools, Floats, Ints, Shared


@dataclass(frozen=True)
class Chain(Shared):
    """States 1 to `states`, between the terminal states 0 and `states` + 1."""

    name: str
    states: int
    start: int
    jumps: tuple[int, ...]
    """Equally likely. A draw u in [0, 1) picks number ⌊u · len(jumps)⌋."""
    payoff: tuple[float, float]
    """The reward on leaving to the left and to the right. Every other step pays nothing."""
    gamma: float = 1.0
    initial: float = 0.0
    leftmost: int = 0
    """1 where a wall closes the left end."""

    @cached_property
    def terminal(self) -> Bools:
        return np.pad(np.zeros(self.states, bool), 1, constant_values=True)

    @cached_property
    def reward(self) -> Floats:
        """What arriving at each state pays."""
        return np.concatenate([self.payoff[:1], np.zeros(self.states), self.payoff[1:]])

    @cached_property
    def moves(self) -> Ints:
        """Where each jump leads from each state. From a terminal state the walk starts again."""
        origin = np.where(self.terminal, self.start, np.arange(self.states + 2))
        return np.clip(origin[:, None] + self.jumps, self.leftmost, self.states + 1)

    def steered(self, letter: str) -> int:
        """The number of the jump that L or R stands for: the middling one in that direction."""
        sign = 1 if letter == "R" else -1
        that_way = [number for number, jump in enumerate(self.jumps) if jump * sign > 0]
        return that_way[(len(that_way) - 1) // 2]

    def true_values(self, gamma: float) -> Floats:
        """v = P(r + γv), for states 1 to `states`."""
        return _solve(self, gamma)[:, 0]

    @property
    def expected_steps(self) -> float:
        return float(_solve(self, 1.0)[self.start - 1, 1])


@lru_cache(maxsize=32)
def _solve(chain: Chain, gamma: float) -> Floats:
    """The discounted sums, from each state, of the rewards and of 1 a step."""
    moves = chain.moves[1:-1]
    transition = np.zeros((chain.states, chain.states + 2))
    np.add.at(transition, (np.arange(chain.states)[:, None], moves), 1 / len(chain.jumps))
    per_step = np.stack([chain.reward[moves].mean(1), np.ones(chain.states)], 1)
    solution = np.linalg.solve(np.eye(chain.states) - gamma * transition[:, 1:-1], per_step)
    solution.flags.writeable = False
    return cast(Floats, solution)


def random_walk(states: int) -> Chain:
    """Sutton & Barto's example 7.1, at any size."""
    return Chain("walk19", states, (states + 1) // 2, (1, -1), (-1.0, 1.0))


CHAINS = {
    chain.name: chain
    for chain in (
        random_walk(19),
        # Sutton & Barto's examples 6.2 and 9.1.
        Chain("walk5", 5, 3, (1, -1), (0.0, 1.0), initial=0.5),
        Chain("walk1000", 1000, 500, (*range(1, 101), *range(-1, -101, -1)), (-1.0, 1.0)),
        # van Seijen & Sutton 2014, section 4.3.
        Chain("drift", 10, 1, (1,) * 9 + (-1,), (0.0, 1.0), gamma=0.99, leftmost=1),
    )
}
