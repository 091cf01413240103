"""How a control method picks its next action, and what it bootstraps from.

Action values have the shape (actions, learners). The update itself is `td_lambda`.
"""

from collections.abc import Callable

import numpy as np

from tracetui.arrays import Bools, Floats, Ints, Number

type Bootstrap = Callable[[Floats, Floats], tuple[Floats, Floats | None]]
"""From Q(s′,a′) and max Q(s′,·): the next value, and the factor by which the traces survive."""


def sarsa(taken: Floats, best: Floats) -> tuple[Floats, None]:
    """Sarsa(λ) (12.7) follows the action that it really takes next, and all traces survive."""
    return taken, None


def watkins(taken: Floats, best: Floats) -> tuple[Floats, Floats]:
    """Watkins's Q(λ) (12.10) follows the best action, and cuts its traces on taking another."""
    return best, np.where(taken < best, 0.0, 1.0)


def epsilon_greedy(q: Floats, best: Number, explore: Bools | bool, lots: Ints) -> Ints:
    """The highest lot: of all actions when exploring, and else of those that are not worse.

    Every action has a random lot above 0.
    """
    highest: Ints = np.maximum.reduce(lots * ((q < best) <= explore))
    return highest


def cleared(z: Floats, state: Floats) -> Floats:
    """Clearing traces (12.7) replace after this. `state` has the features of all its actions."""
    return np.where(state, 0.0, z)
