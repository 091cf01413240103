"""Finds the learners in a file by their signatures and by what they use, whatever their names."""

import inspect
import os
import re
import sys
from annotationlib import Format
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import CodeType
from typing import Any

from tracetui.checker.adapters.source import Program
from tracetui.checker.adapters.spellings import field_of, fields_of, role_of, roles_of
from tracetui.checker.adapters.unpacking import unpacked_in

DOCUMENTED = ("td_lambda", "sarsa_lambda")
EPISODES = {"episodes", "recordings", "recording"}


def parameters(
    function: Callable[..., Any], inherited: bool = True
) -> dict[str, inspect.Parameter]:
    """The parameters by name, with those that a class's `**kwargs` hands on to its parent."""
    found: dict[str, inspect.Parameter] = {}
    with suppress(TypeError, ValueError):
        found |= inspect.signature(function, annotation_format=Format.STRING).parameters
    hands_on = any(parameter.kind == parameter.VAR_KEYWORD for parameter in found.values())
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


def _words(codes: list[CodeType]) -> set[str]:
    """Their variables and attributes, and the strings that may be keys."""
    words = {word for code in codes for word in code.co_names + code.co_varnames}
    strings = {text for code in codes for text in code.co_consts if isinstance(text, str)}
    # A lone `e` is as likely to count episodes as to be a trace.
    return (words | {text for text in strings if text.isidentifier()}) - {"e"}


@dataclass(frozen=True)
class Entry:
    """A way into a learner: a function, a method of `owner`, or a loop that takes an `owner`."""

    function: Callable[..., Any]
    owner: type | None = None
    is_method: bool = False

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "")

    @property
    def is_script(self) -> bool:
        return self.name == "<module>"

    @cached_property
    def namespace(self) -> dict[str, Any]:
        return getattr(_plain(self.function), "__globals__", {})

    @cached_property
    def reach(self) -> list[CodeType]:
        """Its own code first, then all of the user's that it or its owner's `__init__` may call."""
        return self._reach_of(getattr(self.owner, "__init__", None), self.function)

    def _reach_of(self, *functions: Any) -> list[CodeType]:
        own = methods(self.owner) if self.owner else {}
        found: list[CodeType] = []
        waiting = list(functions)
        while waiting:
            thing = _plain(waiting.pop())
            if isinstance(thing, type):
                waiting += methods(thing).values()
            elif inspect.isfunction(thing) and thing.__code__ not in found:
                codes = list(_codes(thing.__code__))
                found += codes
                for name in sorted({name for code in codes for name in code.co_names}):
                    used = thing.__globals__.get(name)
                    waiting += [own.get(name), used if self._is_the_user_s(used) else None]
        return found

    def _is_the_user_s(self, thing: Any) -> bool:
        """It is of the same file, or of one beside it."""
        module = sys.modules.get(getattr(thing, "__module__", None) or "")
        files = getattr(module, "__file__", None), self.namespace.get("__file__")
        if all(files):
            return len({os.path.dirname(str(file)) for file in files}) == 1
        return getattr(thing, "__module__", "") == self.namespace.get("__name__")

    @cached_property
    def uses(self) -> set[str]:
        """The globals and attributes that its code names."""
        return {name for code in self.reach for name in code.co_names}

    @cached_property
    def all_parameters(self) -> dict[str, inspect.Parameter]:
        """Its own parameters, and its owner's."""
        return (parameters(self.owner) if self.owner else {}) | parameters(self.function)

    @cached_property
    def roles(self) -> set[str | None]:
        """The roles of its parameters, and of its owner's."""
        callables: list[Any] = [self.function, self.owner] if self.owner else [self.function]
        return {role for taker in callables for role in roles_of(list(parameters(taker))).values()}

    @cached_property
    def has_lambda(self) -> bool:
        return "lam" in map(role_of, _words(self.reach))

    @cached_property
    def uses_lambda_itself(self) -> bool:
        """A class with a λ may also have methods that learn without it, or not at all."""
        words = _words(self._reach_of(self.function))
        return any(role_of(word) in ("lam", "traces") for word in words)

    @cached_property
    def may_learn(self) -> bool:
        """It has rewards and a step size, as a function that only plays or plots has not."""
        words = _words(self.reach)
        return "reward" in map(field_of, words) and "alpha" in {*map(role_of, words), *self.roles}

    @cached_property
    def shape(self) -> str | None:
        """`update` is fed a step at a time, `loop` steps an env, and `recorded` reads episodes."""
        own = parameters(self.function)
        fields, roles = set(fields_of(list(own))), roles_of(list(own))
        told_a_step = {"reward", "state", "next_state"} <= fields or "transition" in roles.values()
        if self.is_method and told_a_step:
            return "update"
        if "step" in self.uses or (not self.is_method and "env" in self.roles):
            return "loop"
        lists = [name for name in own if not isinstance(own[name].default, int)]
        return "recorded" if any(roles[name] in EPISODES for name in lists) else None

    @cached_property
    def agent(self) -> str | None:
        """The parameter that takes an `owner`: by its name, or as the only one left unknown."""
        own = parameters(self.function)
        roles = roles_of(list(own))
        named = [name for name in own if roles[name] == "agent"]
        if named or self.is_method or not self.owner:
            return next(iter(named), None)
        unknown = [name for name in own if not roles[name] and own[name].default is own[name].empty]
        calls_it = set(self.function.__code__.co_names) & set(methods(self.owner)) - {"reset"}
        return unknown[0] if len(unknown) == 1 and calls_it else None

    @cached_property
    def is_told_next_action(self) -> bool:
        """Whether it takes the next action, as a parameter or in a transition of five or more."""
        names = list(parameters(self.function))
        if "transition" not in map(role_of, names):
            return "next_action" in fields_of(names)
        long = [list(names) for names in unpacked_in(self.reach[0]) if len(names) > 4]
        return any("next_action" in fields_of(names) for names in long)

    @property
    def is_whole(self) -> bool:
        """It runs all the episodes, and not just one."""
        return any(role_of(word) == "episodes" for word in (*self.uses, *parameters(self.function)))


@dataclass(frozen=True)
class Learner:
    name: str
    entries: list[Entry]
    """The likeliest first."""
    is_class: bool = False

    @property
    def has_lambda(self) -> bool:
        return self.name in DOCUMENTED or any(entry.has_lambda for entry in self.entries)


def learner_of(name: str, thing: Any, beside: list[Any]) -> Learner:
    """`beside` has the file's other definitions, among which may be a class's loop."""
    if not isinstance(thing, type):
        return Learner(name, [Entry(thing)])
    own = [Entry(method, thing, True) for key, method in methods(thing).items() if key[:2] != "__"]
    entries = [entry for entry in own if entry.shape]
    agents = {other.__name__ for other in beside if isinstance(other, type) and _is_agent(other)}
    for function in filter(inspect.isfunction, beside):
        loop = Entry(function, thing)
        used = set(function.__code__.co_names)
        if loop.agent and loop.shape == "loop":
            entries.append(loop)
        elif "step" in used and used & agents == {name}:  # it makes the agent itself
            entries.append(Entry(function))
    entries = [entry for entry in entries if entry.uses_lambda_itself] or entries
    entries.sort(key=lambda entry: (entry.shape == "update", not entry.is_whole, len(entry.reach)))
    return Learner(name, entries, is_class=True)


def _is_agent(owner: type) -> bool:
    return any(Entry(method, owner, True).shape == "update" for method in methods(owner).values())


def find_learners(program: Program) -> list[Learner]:
    """The program's learners, with a λ or without."""
    things = {name: program.namespace.get(name) for name in (*program.defined, *DOCUMENTED)}
    things = {name: thing for name, thing in things.items() if callable(thing)}
    found = []
    for name, thing in things.items():
        if getattr(thing, "__module__", "").startswith("tracetui."):  # a world that was set aside
            continue
        learner = learner_of(name, thing, list(things.values()))
        entries = [entry for entry in learner.entries if _learns(entry) or name in DOCUMENTED]
        if entries and (learner.is_class or "agent" not in entries[0].roles):
            found += _methods_apart(replace(learner, entries=entries))
    found = [one for one in found if one.name in DOCUMENTED or not _serves_another(one, found)]
    for place, loop in program.loops.items():
        entry = Entry(loop)
        if _learns(entry) and not any(learner.name in entry.uses for learner in found):
            found.append(Learner(place, [entry]))
    return found


def _learns(entry: Entry) -> bool:
    if entry.shape is None:  # as when its world is written into its loop
        return (
            entry.has_lambda
            and entry.may_learn
            and "reward" not in fields_of([*entry.all_parameters])
        )
    return entry.has_lambda or entry.may_learn


def _methods_apart(learner: Learner) -> list[Learner]:
    """Methods that are each named for an algorithm are each a learner."""
    loops = (entry for entry in learner.entries if entry.is_method and entry.is_whole)
    named = [entry for entry in loops if re.search("sarsa|watkins|q_?l|td", entry.name.lower())]
    if len(named) < 2:
        return [learner]
    return [Learner(f"{learner.name}.{entry.name}", [entry], is_class=True) for entry in named]


def _serves_another(one: Learner, everyone: list[Learner]) -> bool:
    """It is an experiment on another learner, or is one episode of another."""
    if one.is_class:
        return False
    entry = one.entries[0]
    for other in everyone:
        theirs = other.entries[0]
        if other is one:
            continue
        if other.name in entry.uses and (theirs.is_whole or other.is_class):
            return True
        if one.name in theirs.uses and not entry.is_whole:
            return True
    return False
