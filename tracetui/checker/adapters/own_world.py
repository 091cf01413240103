"""Grafts a learner that has an env of its own onto the checker's, by putting that in its place.

No line of the learner changes. One whose world is written into its loop needs a log instead.
"""

import inspect
from collections.abc import Iterable
from typing import Any

from tracetui.checker.adapters.env import ENV
from tracetui.checker.adapters.spellings import role_of

PROVISO = "its own world, which was set aside, behaves as Gym's do"


def set_aside(namespace: dict[str, Any], names: Iterable[str]) -> None:
    """Of these globals, an env becomes the checker's, and so does what a class of them makes."""
    for name in names:
        value = namespace.get(name)
        if isinstance(value, type):
            if _is_a_world(value):
                namespace[name] = make_env
        elif role_of(name) == "env" and value is not make_env and not inspect.isfunction(value):
            namespace[name] = ENV


def make_env(*_: object, **__: object) -> object:
    return ENV


def _is_a_world(kind: type) -> bool:
    """An agent too may have a `step` and a `reset`, but it also has a step size or a λ."""
    methods = dict(inspect.getmembers(kind, inspect.isfunction))
    words = {word for method in methods.values() for word in method.__code__.co_names}
    learns = any(role_of(word) in ("alpha", "lam") for word in words)
    return {"step", "reset"} <= methods.keys() and not learns
