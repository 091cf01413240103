"""Mountain car: Sutton & Barto's example 10.1."""

from dataclasses import dataclass
from math import cos
from typing import NamedTuple

from tracetui.arrays import Shared
from tracetui.tasks.table import Dynamics

LEFT_WALL, FLAG, TOP_SPEED = -1.2, 0.5, 0.07
STARTS = ("valley", "anywhere")
type State = tuple[float, float]
"""A position and a velocity."""


class Hill(NamedTuple):
    starts_anywhere: bool


def first_state(hill: Hill, chance: float) -> State:
    if not hill.starts_anywhere:
        return -0.6 + 0.2 * chance, 0.0
    second_chance = chance * 2**26 % 1  # a draw has digits enough for two
    return LEFT_WALL + (FLAG - LEFT_WALL) * chance, TOP_SPEED * (2 * second_chance - 1)


def step(hill: Hill, state: State, action: int, chance: float) -> tuple[State, float, bool]:
    """The actions push left, not at all, and right."""
    position, velocity = state
    velocity = velocity + 0.001 * (action - 1) - 0.0025 * cos(3 * position)
    if velocity > TOP_SPEED:
        velocity = TOP_SPEED
    elif velocity < -TOP_SPEED:
        velocity = -TOP_SPEED
    position = position + velocity
    if position <= LEFT_WALL:
        return (LEFT_WALL, 0.0), -1.0, False
    if position >= FLAG:
        return (FLAG, velocity), -1.0, True
    return (position, velocity), -1.0, False


@dataclass(frozen=True)
class Car(Shared):
    anywhere: bool = False
    """If not, episodes start at rest, near the bottom of the valley."""

    name = family = "car"
    actions = 3
    letters = "LNR"
    measure = "steps"
    gamma = 1.0
    cap = 5000
    absurd_value = 500.0
    """No return is above 0, and a learner that thinks this much is there seldom recovers."""
    largest_reward = 1.0
    usual_steps = 220.0

    @property
    def dynamics(self) -> Dynamics:
        return Dynamics(first_state, step, Hill(self.anywhere))
