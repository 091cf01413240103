"""Calls a learner on one case, with its parameters bound by name."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from inspect import Parameter, isgenerator
from itertools import takewhile
from numbers import Real
from re import search
from traceback import walk_tb
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.probing.candidates import DOCUMENTED, Entry, methods, parameters
from tracetui.checker.probing.env import ENV, Recording, supply
from tracetui.checker.probing.fields import TRANSITIONS, Fields
from tracetui.checker.probing.source import Program
from tracetui.checker.probing.stand_ins import StandIn, Unknown
from tracetui.checker.probing.tables import Route, Scopes, read_table
from tracetui.checker.probing.world import Exhausted, Style, World
from tracetui.checker.record import Case
from tracetui.checker.spellings import TABLES, fields_of, is_features, role_of, roles_of

INTERFACE = ("env", "episodes", "alpha", "gamma", "lam")
LEFT_TO_DEFAULT = ("cap", "switch", "seed", "least", "fading", "rng", "settings", "traces", None)
NUMBERS = ("alpha", "gamma", "lam")
STARTS_EPISODE = r"^(reset|clear|zero|init|new|start|begin|on)\w*(trace|elig|episode|_[ez]$)"
ENDS_EPISODE = "^(end|finish|after)_?(of_)?episode|episode_?(end|done|finished)"
RESETS = ("reset", "restart")
REPORTS = "^(test|evaluate|plot|show|render|print|draw|save)|(loss|rmse?|mse)$"
CHOOSES = r"^_?(act|policy|(choose|select|get|pick|sample)_?[aA]ction|e\w*_?greedy\w*)$"


class Uncallable(Exception):
    """Its cause is the error that the call ended in."""

    def __init__(self, call: Call) -> None:
        self.call = call


class Call:
    """Without a `route` to the table, it takes note of every variable that could be one."""

    def __init__(
        self, entry: Entry, program: Program | None, case: Case, style: Style, route: Route | None
    ) -> None:
        self.entry, self.program, self.case, self.route = entry, program, case, route
        self.world = ENV.world = World(case, style, self._look)
        self.world.learns_q = case.control and route is not None
        self.world.stand_in = StandIn if program and program.grafted else None
        self.labels: list[Any] = list(style.actions or range(case.actions))
        self.watched: dict[int, Floats | None] = {}
        """The table after so many steps."""
        self.first: dict[Route, Floats] = {}
        self.numbers: dict[str, float] = {}
        """α, γ and λ as its variables have them."""
        self.guesses: list[str] = []
        self.unknown: dict[str, None] = {}
        self.tried: list[str] = []
        self.exhausted = False
        self.changed: set[str] = set()
        """Which of the world's answers it has overwritten."""
        self._reached: list[int] = []
        self._tables: dict[str, Any] = {}

    def run(self, seed: int) -> None:
        random.seed(seed)
        np.random.seed(seed)
        self.scopes = Scopes(self.entry.namespace)
        self._set_globals()
        try:
            self._play()
        except Exhausted:
            self.exhausted = True
        for name in self.world.stood_in[:1]:
            self._guess(f"it calls {name}, which is missing")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self._reached = [line for _, line in walk_tb(error.__traceback__)]
            raise Uncallable(self) from error

    @property
    def progress(self) -> tuple[bool, int, list[int]]:
        return self.route is not None, self.world.steps, self._reached

    def index_of(self, action: Any) -> int:
        """Its column in the table."""
        if action not in self.labels and isinstance(action, int | float | np.number):
            return int(action)
        return self.labels.index(action)

    def read(self, table: Any) -> Floats | None:
        style = self.world.style
        if style.addresses:
            return style.addresses.read(table, self.case.states)
        found = read_table(table, self.case, self.labels, style.cells)
        return np.roll(found, 1, 0) if style.from_one and found is not None else found

    def tables(self) -> dict[Route, Floats]:
        everything = self.scopes.everything(self.entry.uses)
        cells = self.world.style.cells
        read = ((r, read_table(each, self.case, self.labels[:], cells)) for r, each in everything)
        return {route: table for route, table in read if table is not None}

    def _look(self, steps: int) -> None:
        self.scopes.note_callers()
        if self.route and (not steps or steps not in self.watched):
            self.watched[steps] = self.read(self.scopes.at(self.route))
        if steps and not self.route:
            self._note_changes()
        if not steps and not self.route:
            self.first = self.tables()
        if not steps and not self.world.given >= set(NUMBERS):
            for route, value in self.scopes.everything(self.entry.uses):
                if (role := role_of(str(route[-1]))) in NUMBERS and isinstance(value, Real):
                    self.numbers.setdefault(role, float(value))

    def _note_changes(self) -> None:
        last = self.world.played[-1][-1]
        for field, what in (("reward", "rewards"), ("next_state", "states")):
            name = self.world.shown.get(field, "_")
            for route, held in self.scopes.everything(set()) if name != "_" else ():
                # A variable that holds the next state may also get the next episode's first.
                usual = getattr(last, field), self.world.first_state
                if route[1:] == (name,) and isinstance(held, Real) and held not in usual:
                    self.changed |= {what} if self.entry.shape == "loop" else set()

    def _set_globals(self) -> None:
        namespace, program = self.entry.namespace, self.program
        if program:
            program.refresh()
        for name in self.entry.uses:
            role, value = role_of(name), namespace.get(name)
            if isinstance(value, type):
                if {"step", "reset"} <= set(methods(value)) and value is not self.entry.owner:
                    namespace[name] = lambda *_, **__: ENV
            elif (
                program
                and self.world.is_grafted
                and program.missing
                and name not in program.present
            ):
                value = supply(self.world, role) if role not in (None, "states") else None
                namespace[name] = StandIn(name) if value is None else value
            elif role == "env":
                namespace[name] = ENV
            elif self.world.style.in_earnest and callable(value) and search(REPORTS, name.lower()):
                namespace[name] = lambda *_, **__: 0.0
            elif self.entry.is_script:
                continue  # it sets its own variables
            elif role == "episodes" and isinstance(value, int):
                namespace[name] = supply(self.world, role)
            elif role in NUMBERS and program and name in program.left_out:
                namespace[name] = supply(self.world, role)  # it is the variable of some loop

    def _play(self) -> None:
        entry, world, held = self.entry, self.world, self.scopes.held
        function = entry.function
        if entry.owner:
            held["agent"] = self._call(entry.owner)
            function = function.__get__(held["agent"]) if entry.is_method else function
        while True:
            left = len(world.to_come)
            if entry.shape == "update":
                self._feed(function)
            else:
                result = self._call(function)
                held["result"] = list(result) if isgenerator(result) else result
            lasting = entry.owner or self._tables or (self.route or "?")[0] == "<globals>"
            lasting = lasting and not entry.is_script
            if not (self.route and lasting and 0 < len(world.to_come) < left) or self._is_counted():
                return
            self._start_episode()

    def _is_counted(self) -> bool:
        told = self.world.given & {"episodes", "recordings"}
        return bool(told) and self.entry.is_whole and not self.world.is_grafted

    def _start_episode(self) -> None:
        """Do what the caller of a learner that runs one episode at a time would do."""
        assert self.route
        self._look(self.world.steps)
        if isinstance(table := self.scopes.at(self.route), np.ndarray | dict):
            self._tables = dict.fromkeys(self._tables, table)
        for name in self.starters():
            self._call(getattr(self.scopes.held["agent"], name))

    def starters(self) -> list[str]:
        names = [name for name in methods(self.entry.owner or object) if name not in self.enders()]
        plain = [name for name in names if name in RESETS]
        return [name for name in names if search(STARTS_EPISODE, name.lower())] or plain

    def enders(self) -> list[str]:
        names = methods(self.entry.owner or object)
        return [name for name in names if search(ENDS_EPISODE, name.lower())]

    def _feed(self, update: Callable[..., Any]) -> None:
        """One episode, with the agent's own choice of actions if it has one."""
        world, agent = self.world, self.scopes.held["agent"]
        chooser = next((name for name in methods(type(agent)) if search(CHOOSES, name)), None)

        def choose(state: int) -> Any:
            seen = {"state": world.shown_as(state)}
            chosen = self._call(getattr(agent, chooser), seen) if chooser else None
            return chosen if isinstance(chosen, int | np.integer | str) else world.action(False)

        looks_ahead = self.entry.is_told_next_action
        if not world.steps:
            for name in self.starters():
                self._call(getattr(agent, name))
        action = choose(world.reset())
        while not (world.played and world.is_terminal()):
            step = world.step(action)._replace(action=action, truncated=False)
            if looks_ahead:
                action = choose(step.next_state)
            fields = Fields.of(world, step._replace(next_action=action), TRANSITIONS)
            given = self._call(update, fields.by_name | {"transition": fields})
            if not looks_ahead and not step.done:
                action = given if type(given) in (int, np.int64) else choose(step.next_state)
        for name in self.enders():
            self._call(getattr(agent, name))

    def _call(self, function: Callable[..., Any], step: dict[str, Any] | None = None) -> Any:
        wanted = parameters(function)
        roles = roles_of(list(wanted))
        if (
            function is self.entry.function
            and not self.entry.is_method
            and (ordered := self._documented(wanted, roles))
        ):
            return function(*ordered)
        fields = dict(zip(wanted, fields_of(list(wanted)), strict=True))
        values = {}
        for name, parameter in wanted.items():
            if step and (key := fields[name] or roles[name] or "") in step:
                as_features = key.endswith("state") and is_features(name)
                values[name] = self.world.features(step[key]) if as_features else step[key]
            elif parameter.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
                with suppress(LookupError):
                    values[name] = self._value(parameter, roles[name])
        if len(self.tried) < 1 + bool(self.entry.owner):
            shown = (f"{n}={v}" if isinstance(v, Real) else n for n, v in values.items())
            self.tried.append(f"{getattr(function, '__name__', 'it')}({', '.join(shown)})")
        # A wrapper may take no keywords, so those that can go in their places do.
        own = parameters(function, inherited=False)
        placed = (name for name in own if own[name].kind < Parameter.KEYWORD_ONLY)
        leading = list(takewhile(values.__contains__, placed))
        return function(*[values.pop(name) for name in leading], **values)

    def _documented(self, wanted: dict[str, Parameter], roles: dict[str, Any]) -> list[Any]:
        """The documented interface has an order, which holds if no name speaks against it."""
        required = [name for name, each in wanted.items() if each.default is each.empty]
        passes_on = [each.kind for each in wanted.values()][:1] == [Parameter.VAR_POSITIONAL]
        named = [roles[name] for name in required]
        agrees = len(named) == 5 and all(
            n in (None, i) for n, i in zip(named, INTERFACE, strict=True)
        )
        name = self.entry.name
        if not (passes_on or (agrees and None in named and name in DOCUMENTED)):
            return []
        self.tried[:] = [f"{name}({', '.join(INTERFACE)})"]
        if not passes_on and named.count(None) > 1:
            self._guess(f"its parameters were taken to be ({', '.join(INTERFACE)})")
        return [supply(self.world, role) for role in INTERFACE]

    def _value(self, parameter: Parameter, role: str | None) -> Any:
        """It raises LookupError where the default is to stand."""
        world, name, default = self.world, parameter.name, parameter.default
        if default is not parameter.empty:
            # A small `eps` may be a threshold, and a callable is a schedule or a policy.
            threshold = role == "epsilon" and isinstance(default, float) and 0 < default < 0.05
            other = callable(default) or isinstance(default, str | bool)
            if role in LEFT_TO_DEFAULT or threshold or other:
                raise LookupError
        if name == self.entry.agent and "agent" in self.scopes.held:
            return self.scopes.held["agent"]
        if self.entry.shape == "recorded" and role in ("episodes", "recordings", "recording"):
            if role == "recording" or name.lower() == "episode":
                return Recording(world, world.to_come[0])
            if role == "recordings" or name.lower() == "episodes":
                world.given.add("recordings")
                return [Recording(world, episode) for episode in world.to_come]
            return 1  # passes over them
        if role in TABLES:
            if name not in self._tables:
                self._tables[name] = self._table(role)
            return self._tables[name]
        if (value := supply(world, role)) is not None:
            return value
        if default is not parameter.empty:
            raise LookupError
        self.unknown[name] = None
        if self.world.is_grafted:
            if mode := self.entry.mode(name):
                self._guess(f"its {name} was taken to be {mode!r}")
            return mode or StandIn(name)
        doubt = f"the checker does not know the parameter {name!r}"
        return Unknown(name, lambda: self._guess(doubt))

    def _guess(self, what: str) -> None:
        if what not in self.guesses:
            self.guesses.append(what)

    def _table(self, role: str) -> Any:
        """Uneven starting values. In a terminal state, one shows up a bootstrap from there."""
        case, style = self.case, self.world.style
        paired = role == "action_values" or (role == "weights" and style.features_of_pairs)
        table: Any = (
            np.sin(np.arange(case.states * case.actions)).reshape(case.states, -1) / 2 + 0.1
        )
        if not style.terminals_hold_values:
            table[case.terminals] = 0
        table = table if paired else table[:, 0].copy()
        if style.cells:
            return defaultdict(lambda: np.zeros(case.actions) if paired else 0.0)
        if style.table == "array":
            return table.ravel() if role == "weights" else table
        return dict(
            np.ndenumerate(table) if paired and style.table == "pairs" else enumerate(table)
        )
