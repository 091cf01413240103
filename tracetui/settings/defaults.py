"""What an option is when nobody gives it."""

from typing import Any

from tracetui.tasks.catalog import Task

USUAL = {
    "states": 19,
    "trace": "replacing",
    "lam": 0.9,
    "n": 4,
    "alpha": 0.4,
    "episodes": 10,
    "seed": 17,
}
FOR_WORLDS: dict[str, dict[str, float]] = {
    "windy": {"lam": 0.9, "alpha": 0.2, "epsilon": 0.05, "episodes": 200},
    # With a higher λ or α, Watkins's Q(λ) settles on a longer path before it finds the edge.
    "cliff": {"lam": 0.5, "alpha": 0.1, "epsilon": 0.1, "episodes": 500},
    # Where only the goal pays, a hopeful first value leads to what has not been tried.
    "maze": {"lam": 0.8, "alpha": 0.3, "epsilon": 0.05, "initial": 0.05, "episodes": 100},
    "lake": {"lam": 0.5, "alpha": 0.1, "epsilon": 0.01, "initial": 0.5, "episodes": 1000},
    "taxi": {"lam": 0.3, "alpha": 0.2, "epsilon": 0.01, "episodes": 2000},
}
"""By family: settings under which Sarsa(λ) ends a run with a good greedy policy."""


def own_defaults(task: Task) -> dict[str, Any]:
    """Those in which this task departs from the usual ones."""
    return FOR_WORLDS.get(getattr(task, "family", ""), {})
