"""How a control method picks its next action, and what it bootstraps from.

Action values have the shape (actions, lanes). The update itself is `TD.update`.
"""

from collections.abc import Callable

import numpy as np

from tracetui.arrays import Bools, Floats, Ints


def ballots(explore: Bools, luck: Floats) -> Floats:
    """Each action's score if it is greedy, stacked on its score if it is not.

    Luck in [0, 1) breaks ties, and on an exploring step it decides alone. Scores do not depend on
    the action values, so they can be drawn many steps ahead.
    """
    return np.stack([luck + 1, luck + explore], axis=-3)


def epsilon_greedy(q: Floats, best: Floats, ballot: Floats) -> Ints:
    """The action with the highest score. If values are NaN, every action counts as greedy."""
    actions: Ints = np.where(q < best, ballot[1], ballot[0]).argmax(0)
    return actions


def cleared(z: Floats, state: Floats) -> Floats:
    """Clearing traces (12.7) start from this. `state` has the features of all its actions."""
    return np.where(state, 0.0, z)


Bootstrap = Callable[[Floats, Floats], tuple[Floats, Bools | None]]
"""From Q(s′,a′) and max Q(s′,·), the value to bootstrap from and the lanes whose traces are cut."""


def sarsa(taken: Floats, best: Floats) -> tuple[Floats, None]:
    """Sarsa(λ) (12.7) follows the action that it really takes next."""
    return taken, None


def watkins(taken: Floats, best: Floats) -> tuple[Floats, Bools]:
    """Watkins's Q(λ) (12.10) follows the best action, and cuts its traces on taking another."""
    return best, taken < best
