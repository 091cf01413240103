"""Stand-ins for plots, progress bars, and the modules that are missing on this machine."""

from collections.abc import Iterable, Iterator
from typing import Any, NoReturn, Self

from tracetui.checker.adapters.env import ENV
from tracetui.checker.adapters.script import Misuse

NEVER_IMPORTED = {"gym", "gymnasium", "matplotlib", "mpl_toolkits", "seaborn", "plotly"}
NEVER_IMPORTED |= {"tqdm", "IPython", "ipywidgets", "pygame", "tkinter", "numba", "wandb"}
"""These take no part in learning, even where they are installed."""


class StandIn:
    """It takes any call and has any attribute, but it is no number."""

    def __init__(self, name: str, items: Iterable[Any] = ()) -> None:
        self._name, self._items = name, items

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return []
        if name.startswith("__"):
            raise AttributeError(name)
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
        self._note_use()
        # As a decorator or a wrapper, it gives back what it was given.
        if len(arguments) == 1 and (callable(arguments[0]) or arguments[0] is ENV):
            return arguments[0]
        return StandIn(f"{self._name}()")

    def _note_use(self) -> None:
        if self._name.partition(".")[0] not in NEVER_IMPORTED:
            ENV.script.stand_ins_used.append(self._name)

    def __mro_entries__(self, _: object) -> tuple[type]:
        def start(*_: object, **__: object) -> None:
            self._note_use()

        return (type("MissingParent", (), {"__init__": start}),)

    def __iter__(self) -> Iterator[Any]:
        self._note_use()
        return iter(self._items)

    def __bool__(self) -> bool:
        self._note_use()
        return False

    def __getitem__(self, _: object) -> Self:
        return self

    def __setitem__(self, *_: object) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass


class Unknown:
    """For a parameter that means nothing to the checker. It may be printed, but not used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise Misuse(f"it needs {self._name}")

    __bool__ = __eq__ = __ne__ = __hash__ = __call__ = __getitem__ = __iter__ = _refuse

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        self._refuse()
