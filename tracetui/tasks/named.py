"""Builds a process from moves between named states, and refuses one that makes no sense."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tracetui import limits
from tracetui.errors import Mention, Refusal, quoted
from tracetui.tasks.process import Process

TOLERANCE = 1e-6


class NamedMove(NamedTuple):
    origin: str
    arrival: str
    probability: float
    reward: float
    where: str
    """Such as "line 3"."""


def build_process(name: str, given: Iterable[NamedMove]) -> Process:
    """A process that starts at the first move's origin. Refusals read on from the file's name."""
    moves = list(given)
    first = {move.origin: move for move in reversed(moves)}
    inner = list(dict.fromkeys(move.origin for move in moves))
    terminal = {move.arrival: move for move in moves if move.arrival not in first}
    if not moves:
        raise Refusal("has no moves")
    most = max(len(inner), len(terminal))
    if most > limits.STATES:
        raise Refusal(f"has {most:,} states; the limit is {limits.STATES:,}")
    # A slip in a name would make a new terminal state, and other values, without a word.
    spellings = {state.casefold().replace(" ", ""): state for state in inner}
    for state, move in terminal.items():
        if twin := spellings.get(state.casefold().replace(" ", "")):
            raise Refusal(f"{move.where}: {quoted(state)} has no rows; is it {quoted(twin)}?")

    names = ("", *inner, *terminal)
    number = {label: state for state, label in enumerate(names)}
    moves = [NamedMove("", "", 0.0, 0.0, ""), *sorted(moves, key=lambda move: number[move.origin])]
    origin, arrival = np.array([[number[m.origin], number[m.arrival]] for m in moves], np.int16).T
    chance, reward = np.array([[move.probability, move.reward] for move in moves]).T
    sums = np.bincount(origin, chance)
    for state, total in zip(inner, sums[1:].tolist(), strict=True):
        if abs(total - 1) > TOLERANCE:
            hint = "; write thirds as 1/3" if abs(total - 1) < 0.02 else ""
            raise Refusal(
                f"{first[state].where}: the probabilities from {quoted(state)} "
                f"sum to {total:.7g}, not 1{hint}"
            )
    chance = chance / np.append(1, sums[1:])[origin]
    starts = 1.0 * (np.arange(len(names)) == 1)
    process = Process(
        name=name,
        names=names,
        origin=origin.copy(),
        action=np.zeros_like(origin),
        arrival=arrival.copy(),
        probability=chance,
        reward=reward.copy(),
        ends=(arrival == 0) | (arrival > len(inner)),
        starts=starts,
    )
    trap = _trap(process)
    if trap is not None:
        raise Refusal(
            f"{first[names[trap]].where}: from {quoted(names[trap])} no episode can end; "
            "a terminal state is one with no rows of its own"
        )
    steps = process.longest_expected
    if not 0 < steps <= limits.EPISODE_STEPS:
        raise Refusal(
            f"has episodes of {abs(steps):.2g} steps; the limit is {limits.EPISODE_STEPS:,}"
        )
    return process


def _trap(process: Process) -> int | None:
    """A state from which no terminal one can be reached."""
    sources: list[list[int]] = [[] for _ in range(process.states + 1)]
    real = process.probability > 0
    for here, there in zip(
        process.origin[real].tolist(), process.onward[real].tolist(), strict=True
    ):
        sources[there].append(here)
    can_end, frontier = {0}, [0]
    while frontier:
        new = set(sources[frontier.pop()]) - can_end
        frontier += new
        can_end |= new
    return min(set(range(process.states + 1)) - can_end, default=None)


def state_called(process: Process, name: str, option: str) -> int:
    inner = process.names[1 : process.states + 1]
    if name not in inner:
        listed = ", ".join(quoted(state, 20) for state in inner[:6])
        if len(inner) > 6:
            listed += ", ..."
        kind = "terminal" if name in process.names else f"not a state; there are {listed}"
        raise Refusal(Mention(option), f": {quoted(name)} is {kind}")
    return inner.index(name) + 1


@lru_cache(maxsize=8)
def starting_at(process: Process, name: str) -> Process:
    start = state_called(process, name, "start")
    return replace(process, starts=1.0 * (np.arange(len(process.names)) == start))
