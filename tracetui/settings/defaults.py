"""What an option is when nobody gives it. A task's own come first, then an interface's.

γ and the step cap are not here, since they are part of what a task is.
"""

from typing import Any

from tracetui.tasks.catalog import Task

USUAL: dict[str, Any] = {
    "states": 19,
    "features": "table",
    "trace": "replacing",
    "lam": 0.9,
    "n": 4,
    "alpha": 0.4,
    "epsilon": 0.1,
    "initial": 0.0,
    "episodes": 10,
    "seed": 17,
}
IN_THE_APP = {"episodes": 100}
IN_A_SWEEP = {
    "lam": "0,0.5,0.9,1",
    "n": "1,2,4,8,16",
    "alpha": "0.05:1:0.05",
    "runs": "100",
    "score": "mean",
}
"""As they would be typed. A preset may have others."""
FOR_TASKS: dict[str, dict[str, Any]] = {
    "walk5": {"initial": 0.5},
    "car": {"features": "tiles:8", "epsilon": 0.0},  # it explores by optimism
    "windy": {"lam": 0.9, "alpha": 0.2, "epsilon": 0.05, "episodes": 200},
    # With a higher λ or α, Watkins's Q(λ) settles on a longer path before it finds the edge.
    "cliff": {"lam": 0.5, "alpha": 0.1, "epsilon": 0.1, "episodes": 500},
    # Where only the goal pays, a hopeful first value leads to what has not been tried.
    "maze": {"lam": 0.8, "alpha": 0.3, "epsilon": 0.05, "initial": 0.05, "episodes": 100},
    "lake": {"lam": 0.5, "alpha": 0.1, "epsilon": 0.01, "initial": 0.5, "episodes": 1000},
    "taxi": {"lam": 0.3, "alpha": 0.2, "epsilon": 0.01, "episodes": 2000},
}
"""By family. Under a gridworld's, Sarsa(λ) ends a run with a good greedy policy."""


def own_defaults(task: Task) -> dict[str, Any]:
    """The defaults in which this task departs from the usual ones."""
    return FOR_TASKS.get(task.family, {})


def for_task(task: Task, name: str) -> Any:
    return own_defaults(task).get(name, USUAL[name])
