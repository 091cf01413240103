"""Stand-ins for what a learner does not need in order to learn: plots, progress bars and such."""

from collections.abc import Callable, Iterable, Iterator
from re import search
from typing import Any, Self

import numpy as np

from tracetui.checker.probing.env import ENV, Policy, supply
from tracetui.checker.spellings import SETTINGS, TABLES, role_of

NEVER_IMPORTED = {"gym", "gymnasium", "matplotlib", "mpl_toolkits", "seaborn", "plotly"}
NEVER_IMPORTED |= {"tqdm", "IPython", "ipywidgets", "pygame", "tkinter", "numba", "wandb"}
LONGEST_SCHEDULE = 100_000
CONVERTS = "^(to|as|from)_"
ANY_NUMBER = 4
"""It may size a grid, or count the actions."""


class StandIn:
    """It takes any call and has any attribute. Of what it is asked, it knows only how to act."""

    def __init__(self, name: str, items: Iterable[Any] = ()) -> None:
        self._name, self._items = name, items
        self._members: dict[str, int] = {}

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return []
        if name.startswith("__"):
            raise AttributeError(name)
        if ENV.world.is_grafted and (role := role_of(name)) in SETTINGS:
            return supply(ENV.world, role)
        if search(r"\bActions?$", self._name) and not search(CONVERTS, name):  # an enumeration
            return self._members.setdefault(name, len(self._members))
        return StandIn(f"{self._name}.{name}")

    def __call__(self, *arguments: Any, **_: Any) -> Any:
        last = self._name.rpartition(".")[2]
        if last == "make" or last.endswith("Env"):
            return ENV
        if last == "trange":
            return StandIn(self._name, range(*arguments))
        if last.startswith("tqdm") and arguments:
            return StandIn(self._name, arguments[0])
        if last == "subplots":
            return self, self
        world = ENV.world
        if search(CONVERTS, last) and len(arguments) == 1:
            return arguments[0]
        if search("^make.*policy|[Ss]election$|Policy$", last):
            return Policy(world)
        if search(
            "greedy|(choose|select|get|pick)_?action|^(pi|act|policy|select|choose)(_|$)",
            last.lower(),
        ):
            return world.action()
        if last.endswith("schedule"):
            return np.full(LONGEST_SCHEDULE, supply(world, "alpha"))
        if last.startswith(("argmax", "randargmax", "rand_argmax")):
            return np.argmax(arguments[0])
        if world.is_grafted and (role := role_of(last.removeprefix("get"))) in SETTINGS:
            return supply(world, role)
        if world.steps and world.is_under_way and self._name.split(".")[0] not in NEVER_IMPORTED:
            world.stood_in.append(self._name)
        # As a decorator or a wrapper, it gives back what it was given.
        wraps = len(arguments) == 1 and (callable(arguments[0]) or arguments[0] is ENV)
        return arguments[0] if wraps else StandIn(f"{self._name}()")

    def __mro_entries__(self, _: object) -> tuple[type]:
        return (type("Parent", (Parent,), {}),)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __getitem__(self, _: object) -> Self:
        return self

    def __setitem__(self, *_: object) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def __bool__(self) -> bool:
        return False

    def __index__(self, *_: object) -> int:
        """To a grafted learner it is also a number, and so is any sum that it enters."""
        if not ENV.world.is_grafted:
            raise TypeError(f"{self._name} is not known, and so is no number")
        return ANY_NUMBER

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __index__


class Parent:
    """For a base class that is missing. A grafted learner inherits whatever it asks for."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        world, role = ENV.world, role_of(name)
        if name.startswith("__") or not world.is_grafted:
            raise AttributeError(f"its missing base class may have {name!r}")
        if role in TABLES:
            shape = (world.case.states, world.n_actions)[: 1 + (role == "action_values")]
            return vars(self).setdefault(name, np.zeros(shape))
        return StandIn(name) if (value := supply(world, role)) is None else value


class Unknown(StandIn):
    """For a parameter that means nothing to the checker. It may be a mere title."""

    def __init__(self, name: str, consulted: Callable[[], None]) -> None:
        super().__init__(name)
        self._consulted = consulted

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__"):
            self._consulted()
        return super().__getattr__(name)

    def _falsy(self, *_: object, **__: object) -> Any:
        self._consulted()
        return False

    __bool__ = __eq__ = __hash__ = __call__ = __getitem__ = __iter__ = _falsy
