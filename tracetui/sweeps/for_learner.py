"""The sweeps that put one learner in context."""

from functools import lru_cache
from typing import Any

from tracetui.errors import Refusal
from tracetui.settings.settings import Settings
from tracetui.sweeps.grid import Sweep, as_axes, make_sweep

UNASKED_UPDATES = 2e8
"""A few seconds of work. Longer walks get fewer runs, so as not to load a shared machine."""


def grid_options(settings: Settings) -> dict[str, Any]:
    """What a sweep takes over from a learner: all that is not usual, but for its λ, α and walk."""
    own = ("lam", "n", "alpha", "episodes", "walks", "steer")
    chosen = settings.non_default_options()
    given = {name: value for name, value in chosen.items() if name not in own}
    # A control method implies one world to a learner, and another to a sweep.
    return as_axes(given | {"task": settings.task} if settings.control else given)


@lru_cache(maxsize=1)
def sweeps_around(settings: Settings) -> tuple[Sweep, ...]:
    """The classic grid for this learner, and then its own curve if the grid lacks it."""
    given = grid_options(settings)
    try:
        one_run = make_sweep("classic", given | {"runs": 1})
    except Refusal:  # the learner has a short recording, but random walks would be over a limit
        return ()
    runs = min(int(UNASKED_UPDATES / one_run.updates()), 100)
    if runs < (1 if one_run.base.walks else 20):
        return ()
    runs = 1 if one_run.base.walks else runs  # a task of episodes has no others
    grid = make_sweep("classic", given | {"runs": runs})
    name = "lam" if settings.n is None else "n"
    value = getattr(settings, name)
    if value in grid.values()[name]:
        return (grid,)
    return grid, make_sweep("classic", given | {"runs": runs, name: (value,)})
