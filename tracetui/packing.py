"""Pickles functions that another process could not import, as those of a notebook or a lambda."""

import io
import marshal
import pickle
import sys
from importlib import import_module
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

LIBRARIES = {*sys.stdlib_module_names, "numpy", "tracetui"} - {"__main__"}


class Packed(NamedTuple):
    data: bytes
    """For `pickle.loads`."""
    self_contained: bool
    """It names none of the user's modules, which a fresh import might give in another state."""


def pack(thing: object) -> Packed:
    file = io.BytesIO()
    pickler = _ByValue(file)
    pickler.dump(thing)
    return Packed(file.getvalue(), pickler.self_contained)


class _ByValue(pickle.Pickler):
    self_contained = True

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):
            return marshal.loads, (marshal.dumps(thing),)
        if isinstance(thing, ModuleType):
            self._borrow_from(thing.__name__)
            return import_module, (thing.__name__,)
        if isinstance(thing, FunctionType) and not _can_be_imported(thing):
            return _by_value(thing)
        if isinstance(thing, FunctionType | type):
            self._borrow_from(thing.__module__)
        return NotImplemented

    def _borrow_from(self, module: str) -> None:
        if module.partition(".")[0] not in LIBRARIES:
            self.self_contained = False


def _can_be_imported(function: FunctionType) -> bool:
    module = function.__module__ or "__main__"
    return module.startswith("numpy") or (module != "__main__" and "<" not in function.__qualname__)


def _by_value(function: FunctionType) -> tuple[Any, ...]:
    """In two stages, since a function may refer to itself."""
    used = _names(function.__code__) & function.__globals__.keys()
    names = {name: function.__globals__[name] for name in sorted(used)}
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    state = names, cells, function.__defaults__, function.__kwdefaults__
    return _blank_function, (function.__code__,), state, None, None, _fill_function


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _blank_function(code: CodeType) -> FunctionType:
    return FunctionType(code, {}, closure=tuple(CellType() for _ in code.co_freevars))


def _fill_function(function: FunctionType, state: tuple[Any, ...]) -> None:
    names, contents, function.__defaults__, function.__kwdefaults__ = state
    function.__globals__.update(names)
    for cell, content in zip(function.__closure__ or (), contents, strict=True):
        cell.cell_contents = content
