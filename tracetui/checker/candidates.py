"""Finds the learners in a file by their signatures and by what they use, whatever their names."""

import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from types import CodeType
from typing import Any

from tracetui.checker.source import names_in
from tracetui.checker.spellings import fields_of, role_of, roles_of

DOCUMENTED = ("td_lambda", "sarsa_lambda")
SAYS_LAMBDA = re.compile("lamb|lmb|lamd|λ|trace|elig", re.IGNORECASE)


def parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    with suppress(TypeError, ValueError):
        found = inspect.signature(function).parameters
        return {name: each for name, each in found.items() if name != "self"}
    return {}


def methods(owner: type) -> dict[str, Callable[..., Any]]:
    return dict(inspect.getmembers(owner, inspect.isfunction))


def _plain(function: Any) -> Any:
    return _plain(function.func) if isinstance(function, partial) else inspect.unwrap(function)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


@dataclass(frozen=True)
class Entry:
    """A way into a learner: a function, a method of `owner`, or a loop that takes an `owner`."""

    function: Callable[..., Any]
    owner: type | None = None
    is_method: bool = False

    @cached_property
    def namespace(self) -> dict[str, Any]:
        return getattr(_plain(self.function), "__globals__", {})

    @cached_property
    def reach(self) -> list[CodeType]:
        """Its own code, and that of all that it may call in its file."""
        own = methods(self.owner) if self.owner else {}
        found: list[CodeType] = []
        waiting = [self.function, own.get("__init__")]
        while waiting:
            each = waiting.pop()
            if isinstance(each, type) and each.__module__ == self.namespace.get("__name__"):
                waiting += methods(each).values()
            elif inspect.isfunction(each := _plain(each)) and each.__code__ not in found:
                found += _codes(each.__code__)
                for name in names_in(each.__code__):
                    used = self.namespace.get(name)
                    ours = getattr(used, "__module__", "") == self.namespace.get("__name__")
                    waiting += [own.get(name), used if ours else None]
        return found

    @cached_property
    def uses(self) -> set[str]:
        """Globals and attributes."""
        return {name for code in self.reach for name in code.co_names}

    @cached_property
    def constants(self) -> set[Any]:
        return {c for code in self.reach for c in code.co_consts if isinstance(c, str | float)}

    @cached_property
    def roles(self) -> set[str | None]:
        """Of its parameters, and of its owner's."""
        callables: list[Any] = [self.function, self.owner] if self.owner else [self.function]
        return {role for each in callables for role in roles_of(list(parameters(each))).values()}

    @cached_property
    def has_lambda(self) -> bool:
        words = self.uses.union(*(code.co_varnames for code in self.reach))
        words |= {each for each in self.constants if isinstance(each, str) and len(each) < 30}
        traced = "lam" in self.roles and any(role_of(word) == "traces" for word in words)
        return traced or any(role_of(word) == "lam" for word in words)

    @cached_property
    def shape(self) -> str | None:
        """`update` is fed a step at a time, `loop` steps an env, and `recorded` reads episodes."""
        fields = set(fields_of(list(parameters(self.function))))
        if self.is_method and {"reward", "state", "next_state"} <= fields:
            return "update"
        if "step" in self.uses or (not self.is_method and "env" in self.roles):
            return "loop"
        own = set(roles_of(list(parameters(self.function))).values())
        return "recorded" if own & {"episodes", "recordings", "recording"} else None

    @property
    def is_whole(self) -> bool:
        """It runs all the episodes, and not just one."""
        return any(role_of(word) == "episodes" for word in (*self.uses, *parameters(self.function)))


@dataclass(frozen=True)
class Candidate:
    name: str
    entries: list[Entry]
    """The likeliest first."""


def candidate(name: str, thing: Any, beside: list[Any], asked_for: bool = False) -> Candidate:
    """`beside` has the file's other definitions, among which may be a class's loop."""
    if not isinstance(thing, type):
        entry = Entry(thing)
        return Candidate(name, [entry] if entry.shape or asked_for or name in DOCUMENTED else [])
    own = [Entry(each, thing, True) for key, each in methods(thing).items() if key[:2] != "__"]
    loops = [Entry(each, thing) for each in beside if inspect.isfunction(each)]
    entries = [each for each in own if each.shape]
    entries += [each for each in loops if "agent" in each.roles and each.shape == "loop"]
    entries.sort(key=lambda each: (each.shape == "update", not each.is_whole, len(each.reach)))
    return Candidate(name, entries)


def find(namespace: dict[str, Any], defined: list[str]) -> list[Candidate]:
    things = {name: namespace.get(name) for name in dict.fromkeys([*defined, *DOCUMENTED])}
    things = {name: thing for name, thing in things.items() if callable(thing)}
    found = []
    for name, thing in things.items():
        each = candidate(name, thing, list(things.values()))
        ways = [entry for entry in each.entries if entry.has_lambda or SAYS_LAMBDA.search(name)]
        if ways and (isinstance(thing, type) or "agent" not in ways[0].roles):
            found.append(Candidate(name, ways))
    return [each for each in found if each.name in DOCUMENTED or not _serves(each, found)]


def _serves(one: Candidate, everyone: list[Candidate]) -> bool:
    """It is an experiment on another learner, or is one episode of another."""
    entry = one.entries[0]
    for other in everyone:
        theirs = other.entries[0]
        if other is one:
            continue
        if other.name in entry.uses and not entry.owner and (theirs.is_whole or theirs.owner):
            return True
        if one.name in theirs.uses and not (entry.owner or entry.is_whole):
            return True
    return False
