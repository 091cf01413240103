"""Finds the learners in a file by their signatures and by what they use, whatever their names."""

import ast
import inspect
import re
from annotationlib import Format
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import CodeType
from typing import Any

from tracetui.checker.probing.fields import unpacked
from tracetui.checker.probing.ingredients import nodes_of
from tracetui.checker.probing.source import Program, names_in
from tracetui.checker.probing.syntax import name_of
from tracetui.checker.spellings import fields_of, role_of, roles_of

DOCUMENTED = ("td_lambda", "sarsa_lambda")
SAYS_LAMBDA = re.compile("lamb|lmb|lamd|λ|trace|elig", re.IGNORECASE)


def parameters(
    function: Callable[..., Any], inherited: bool = True
) -> dict[str, inspect.Parameter]:
    """With those that a class's `**kwargs` hands on to its parent."""
    found: dict[str, inspect.Parameter] = {}
    with suppress(TypeError, ValueError):
        found |= inspect.signature(function, annotation_format=Format.STRING).parameters
    hands_on = any(each.kind == each.VAR_KEYWORD for each in found.values())
    if inherited and hands_on and isinstance(function, type):
        found = parameters(function.__mro__[1]) | found
    found.pop("self", None)
    return found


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
        """Its own code first, then all that it or its owner's `__init__` may call in its file."""
        return self._reach_of(getattr(self.owner, "__init__", None), self.function)

    @cached_property
    def uses_lambda_itself(self) -> bool:
        """A class with a λ may also have methods that learn without it, or not at all."""
        words = {
            w for code in self._reach_of(self.function) for w in code.co_names + code.co_varnames
        }
        return any(role_of(word) in ("lam", "traces") for word in words - {"e"})

    def _reach_of(self, *functions: Any) -> list[CodeType]:
        own = methods(self.owner) if self.owner else {}
        found: list[CodeType] = []
        waiting = list(functions)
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
        traced = "lam" in self.roles and self.has_traces
        return traced or any(role_of(word) == "lam" for word in words)

    @cached_property
    def has_traces(self) -> bool:
        """A lone `e` is as likely to count episodes."""
        words = self.uses.union(*(code.co_varnames for code in self.reach))
        return any(role_of(word) == "traces" for word in words - {"e"})

    @cached_property
    def shape(self) -> str | None:
        """`update` is fed a step at a time, `loop` steps an env, and `recorded` reads episodes."""
        fields = set(fields_of(list(parameters(self.function))))
        own = set(roles_of(list(parameters(self.function))).values())
        if self.is_method and ({"reward", "state", "next_state"} <= fields or "transition" in own):
            return "update"
        if "step" in self.uses or (not self.is_method and "env" in self.roles):
            return "loop"
        return "recorded" if own & {"episodes", "recordings", "recording"} else None

    @cached_property
    def agent(self) -> str | None:
        """The parameter that takes an `owner`: by its name, or by the methods called on it."""
        names, own = parameters(self.function), methods(self.owner or object)
        if named := [name for name in names if role_of(name) == "agent"]:
            return named[0]
        nodes = nodes_of([self.function.__code__]) if self.owner and not self.is_method else ()
        for node in nodes:
            name = name_of(node.value) if isinstance(node, ast.Attribute) else ""
            if name in names and name_of(node) in own and role_of(name) != "env":
                return name
        return None

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(nodes_of(self.reach))

    def mode(self, name: str) -> str | None:
        """Of the words that a parameter is compared with, the likeliest to ask for traces."""
        tests = (n for n in self.nodes if isinstance(n, ast.Compare) and name_of(n.left) == name)
        values = (getattr(part, "value", None) for test in tests for part in ast.walk(test))
        words = [value for value in values if isinstance(value, str)]
        return max(words, key=lambda word: bool(SAYS_LAMBDA.search(word)), default=None)

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "")

    @property
    def is_script(self) -> bool:
        return self.name == "<module>"

    @cached_property
    def is_told_next_action(self) -> bool:
        """As a parameter, or within a transition that it unpacks to five or more."""
        names = list(parameters(self.function))
        if "transition" in map(role_of, names):
            return any(
                len(each) > 4 and "next_action" in fields_of(list(each))
                for each in unpacked(self.reach[0])
            )
        return "next_action" in fields_of(names)

    @property
    def is_whole(self) -> bool:
        """It runs all the episodes, and not just one."""
        return any(role_of(word) == "episodes" for word in (*self.uses, *parameters(self.function)))


@dataclass(frozen=True)
class Candidate:
    name: str
    entries: list[Entry]
    """The likeliest first."""
    is_class: bool = False


def candidate(name: str, thing: Any, beside: list[Any], asked_for: bool = False) -> Candidate:
    """`beside` has the file's other definitions, among which may be a class's loop."""
    if not isinstance(thing, type):
        entry = Entry(thing)
        return Candidate(name, [entry] if entry.shape or asked_for or name in DOCUMENTED else [])
    own = [Entry(each, thing, True) for key, each in methods(thing).items() if key[:2] != "__"]
    loops = [Entry(each, thing) for each in beside if inspect.isfunction(each)]
    entries = [each for each in own if each.shape]
    entries += [each for each in loops if each.agent and each.shape == "loop"]
    agents = {each.__name__ for each in beside if isinstance(each, type) and _is_agent(each)}
    entries += [
        Entry(each.function)
        for each in loops
        if "step" in (used := names_in(each.reach[0])) and used & agents == {name}
    ]
    entries = [each for each in entries if each.uses_lambda_itself] or entries
    entries.sort(key=lambda each: (each.shape == "update", not each.is_whole, len(each.reach)))
    return Candidate(name, entries, is_class=True)


def _is_agent(owner: type) -> bool:
    return any(Entry(each, owner, True).shape == "update" for each in methods(owner).values())


def find(program: Program) -> list[Candidate]:
    things = {name: program.namespace.get(name) for name in (*program.defined, *DOCUMENTED)}
    things = {name: thing for name, thing in things.items() if callable(thing)}
    found = []
    for name, thing in things.items():
        each = candidate(name, thing, list(things.values()))
        ways = [entry for entry in each.entries if entry.has_lambda or SAYS_LAMBDA.search(name)]
        if ways and (each.is_class or "agent" not in ways[0].roles):
            found += _apart(replace(each, entries=ways))
    if not found:
        scripts = [(name, Entry(loop)) for name, loop in program.loops.items()]
        return [Candidate(name, [entry]) for name, entry in scripts if entry.has_lambda]
    return [each for each in found if each.name in DOCUMENTED or not _serves(each, found)]


def _apart(learner: Candidate) -> list[Candidate]:
    """Methods that are each named for an algorithm are each a learner."""
    loops = (each for each in learner.entries if each.is_method and each.is_whole)
    named = [each for each in loops if re.search("sarsa|watkins|q_?l|td", each.name.lower())]
    if len(named) < 2:
        return [learner]
    return [Candidate(f"{learner.name}.{each.name}", [each], is_class=True) for each in named]


def _serves(one: Candidate, everyone: list[Candidate]) -> bool:
    """It is an experiment on another learner, or is one episode of another."""
    entry = one.entries[0]
    for other in everyone:
        theirs = other.entries[0]
        if other is one:
            continue
        if other.name in entry.uses and not one.is_class and (theirs.is_whole or other.is_class):
            return True
        if one.name in theirs.uses and not (one.is_class or entry.is_whole):
            return True
    return False
