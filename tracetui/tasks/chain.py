"""The built-in processes: walks along a row of states, which pay at its ends."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.tasks.process import Process

# Sutton & Barto's examples 7.1, 6.2 and 9.1, and van Seijen & Sutton 2014, section 4.3.
CHAINS: dict[str, dict[str, Any]] = {
    "walk19": {"states": 19},
    "walk5": {"states": 5, "payoff": (0.0, 1.0)},
    "walk1000": {"states": 1000, "jumps": (*range(1, 101), *range(-1, -101, -1))},
    "drift": {"states": 10, "jumps": (1,) * 9 + (-1,), "payoff": (0.0, 1.0)}
    | {"gamma": 0.99, "leftmost": 1},
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Chain(Process):
    """States 1 to `states`, between the terminal states 0 and `states` + 1."""

    jumps: tuple[int, ...] = (1, -1)
    """Equally likely. A draw u in [0, 1) picks number ⌊u · len(jumps)⌋."""
    payoff: tuple[float, float] = (-1.0, 1.0)
    """The reward on leaving to the left and to the right."""
    leftmost: int = 0
    """1 where a wall closes the left end. The walk then starts there, and not in the middle."""
    letters: str = "LR"

    def __reduce__(self) -> tuple[Any, ...]:
        return make_chain, (self.name, self.states)

    def steered(self, letter: str) -> float:
        """The draw that L or R stands for: that of the middling jump in its direction."""
        sign = 1 if letter == "R" else -1
        that_way = [number for number, jump in enumerate(self.jumps) if jump * sign > 0]
        return (that_way[(len(that_way) - 1) // 2] + 0.5) / len(self.jumps)

    def follow(self, last: Ints, draws: Floats) -> Ints:
        """Every state has the same number of moves, so there is nothing to search."""
        jumps: Any = (draws * len(self.jumps)).astype(np.intp)
        first: Any = self._next_first_move
        move: Any = last
        if len(last) == 1:  # Python's own numbers are far quicker than arrays of one
            first, jumps, move = first.data, jumps.ravel().tolist(), int(last[0])
        moves = []
        for jump in jumps:
            move = first[move] + jump
            moves.append(move)
        return np.array(moves, self.move_type).reshape(draws.shape)

    @cached_property
    def _next_first_move(self) -> Ints:
        return np.where(self.ends, self.start, self.arrival).astype(np.intp) * len(self.jumps)


def load_chain(name: str, states: int | None = None) -> Chain:
    return make_chain(name, states or CHAINS[name]["states"])


@cache
def make_chain(name: str, states: int) -> Chain:
    shape = {key: value for key, value in CHAINS[name].items() if key != "states"}
    jumps, leftmost = shape.get("jumps", Chain.jumps), shape.get("leftmost", 0)
    left, right = shape.get("payoff", Chain.payoff)
    origin = np.arange(states + 1, dtype=np.int16).repeat(len(jumps))
    real = origin > 0
    arrival = np.clip(origin + np.tile(np.int16(jumps), states + 1), leftmost, states + 1) * real
    reward = np.where(arrival > states, right, np.where(real & (arrival == 0), left, 0.0))
    starts = 1.0 * (np.arange(states + 2) == (leftmost or (states + 1) // 2))
    names = tuple(map(str, range(states + 2)))
    return Chain(
        name=name,
        family=name,
        names=names,
        origin=origin,
        action=np.zeros_like(origin),
        arrival=arrival,
        probability=real / len(jumps),
        reward=reward,
        ends=(arrival == 0) | (arrival > states),
        starts=starts,
        **shape,
    )
