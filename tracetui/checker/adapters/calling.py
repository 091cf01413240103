"""Runs a learner on one case, and watches its table of values."""

import random
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from inspect import isgenerator
from numbers import Integral, Real
from traceback import walk_tb
from types import FrameType
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.adapters.arguments import Arguments
from tracetui.checker.adapters.env import ENV, supply
from tracetui.checker.adapters.learners import Entry, methods
from tracetui.checker.adapters.own_world import set_aside
from tracetui.checker.adapters.scopes import Route, Scopes
from tracetui.checker.adapters.script import Exhausted, Script, Style
from tracetui.checker.adapters.source import Program
from tracetui.checker.adapters.spellings import role_of
from tracetui.checker.adapters.tables import read_table
from tracetui.checker.adapters.unpacking import TRANSITIONS, Fields
from tracetui.checker.record import Case

NUMBERS = ("alpha", "gamma", "lam")
STARTS_EPISODE = r"^(reset|clear|zero|init|new|start|begin|on)\w*(trace|elig|episode|_[ez]$)"
ENDS_EPISODE = "^(end|finish|after)_?(of_)?episode|episode_?(end|done|finished)"
RESETS = ("reset", "restart")
CHOOSES = r"^_?(act|policy|(choose|select|get|pick|sample)_?[aA]ction|e\w*_?greedy\w*)$"
SPARE_EPISODES = 2
"""For a learner that plays more than it is told, so that it still ends and returns."""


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
        self.script = ENV.script = Script(case, style, self._look)
        self.arguments = Arguments(entry, self.script)
        self.watched: dict[int, Floats | None] = {}
        """The table after so many steps."""
        self.first_tables: dict[Route, Floats] = {}
        self.numbers: dict[str, float] = {}
        """α, γ and λ as its variables have them."""
        self.exhausted = False
        self.starters, self.enders = _between_episodes(entry.owner or object)
        self.was_driven = False
        """The checker's loop has stood in for the user's."""
        self._lines_reached: list[int] = []

    def run(self, seed: int) -> None:
        random.seed(seed)
        np.random.seed(seed)
        self.scopes = Scopes(self.entry.namespace)
        self._set_globals()
        try:
            self._play()
        except Exhausted:
            self.exhausted = True

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self._lines_reached = [line for _, line in walk_tb(error.__traceback__)]
            raise Uncallable(self) from error

    @property
    def progress(self) -> tuple[bool, int, list[int]]:
        return self.route is not None, self.script.steps, self._lines_reached

    @property
    def is_counted(self) -> bool:
        """It was told how many episodes the case has."""
        return "episodes" in self.script.given and not self.script.style.many_episodes

    def read(self, table: Any) -> Floats | None:
        style = self.script.style
        found = read_table(table, self.case, style.states_are_cells)
        return np.roll(found, 1, 0) if style.states_from_one and found is not None else found

    def tables(self) -> dict[Route, Floats]:
        """Every variable that reads as a table."""
        found = {}
        for route, value in self.scopes.everything(self.entry.uses):
            table = read_table(value, self.case, self.script.style.states_are_cells)
            if table is not None:
                found[route] = table
        return found

    def _look(self, steps: int) -> None:
        self.scopes.note_callers()
        if self.route and steps not in self.watched:
            self.watched[steps] = self.read(self.scopes.at(self.route))
        if steps:
            if self.is_counted:
                self._add_spare_episodes()
            return
        # Until the first step it may still be setting up, so the latest look counts.
        if not self.route:
            self.first_tables = self.tables()
        elif self.entry.shape != "recorded" or self.watched[0] is None:
            self.watched[0] = self.read(self.scopes.at(self.route))
        if not self.script.given >= set(NUMBERS):
            for route, value in self.scopes.everything(self.entry.uses):
                role = role_of(str(route[-1]))
                if role in NUMBERS and isinstance(value, Real):
                    self.numbers.setdefault(role, float(value))

    def _add_spare_episodes(self) -> None:
        if len(self.script.played) == len(self.case.episodes) and not self.script.to_come:
            self.script.to_come += [self.case.episodes[0]] * SPARE_EPISODES

    def _set_globals(self) -> None:
        namespace, program = self.entry.namespace, self.program
        if program:
            program.refresh(self.entry.function)
        set_aside(namespace, self.entry.uses)
        if self.entry.is_script:
            return  # it sets its own variables
        for name in self.entry.uses:
            role = role_of(name)
            is_a_count = role == "episodes" and isinstance(namespace.get(name), int)
            is_a_loop_s = role in NUMBERS and program and name in program.left_out
            if is_a_count or is_a_loop_s:
                namespace[name] = supply(self.script, role)

    def _play(self) -> None:
        entry, script, held = self.entry, self.script, self.scopes.held
        function = entry.function
        if entry.owner:
            held["agent"] = self.arguments.agent = self.arguments.call(entry.owner)
            function = function.__get__(held["agent"]) if entry.is_method else function
        while True:
            played = len(script.played)
            if entry.shape == "update":
                self._feed(function)
            else:
                result = self.arguments.call(function)
                held["result"] = list(result) if isgenerator(result) else result
            if not (script.to_come and len(script.played) > played and self._may_go_on()):
                return
            self._start_episode()

    def _may_go_on(self) -> bool:
        """It runs one episode a call, on a table that outlasts the call."""
        entry = self.entry
        if (
            not self.route
            or entry.is_script
            or ("episodes" in self.script.given and entry.is_whole)
        ):
            return False
        return bool(entry.owner or self.arguments.tables) or self.route[0] == "<globals>"

    def _start_episode(self) -> None:
        """Do what the caller of a learner that runs one episode at a time would do."""
        assert self.route
        self._look(self.script.steps)
        table = self.scopes.at(self.route)
        if isinstance(table, np.ndarray | dict):
            self.arguments.tables = dict.fromkeys(self.arguments.tables, table)
        self._call_methods(self.starters)

    def _call_methods(self, names: list[str]) -> None:
        self.was_driven = self.entry.is_method
        for name in names:
            self.arguments.call(getattr(self.arguments.agent, name))

    def _feed(self, update: Callable[..., Any]) -> None:
        """One episode, with the agent's own choice of actions if it has one."""
        script, agent = self.script, self.arguments.agent
        chooser = next((name for name in methods(type(agent)) if re.search(CHOOSES, name)), None)

        def choose(state: int) -> Any:
            seen = {"state": script.shown_as(state)}
            chosen = self.arguments.call(getattr(agent, chooser), seen) if chooser else None
            return chosen if isinstance(chosen, Integral) else script.action()

        looks_ahead = self.entry.is_told_next_action
        if not script.steps:
            self._call_methods(self.starters)
        action = choose(script.reset())
        while script.is_under_way:
            step = script.step(action)._replace(action=action, truncated=False)
            if looks_ahead:
                action = choose(step.next_state)
            fields = Fields.of(script, step._replace(next_action=action), TRANSITIONS)
            given = self.arguments.call(update, fields.by_name | {"transition": fields})
            if not looks_ahead and not step.done:
                action = given if type(given) in (int, np.int64) else choose(step.next_state)
        self._call_methods(self.enders)


def _between_episodes(owner: type) -> tuple[list[str], list[str]]:
    """The methods to call before an episode, and those to call after."""
    enders = [name for name in methods(owner) if re.search(ENDS_EPISODE, name.lower())]
    others = [name for name in methods(owner) if name not in enders]
    starters = [name for name in others if re.search(STARTS_EPISODE, name.lower())]
    return starters or [name for name in others if name in RESETS], enders


def undoes_a_bump(call: Call) -> bool:
    """Watches it line by line for a table that rises, and is wiped within the same step."""
    risen_at: dict[Route, int] = {}
    undone: set[int] = set()

    def on_line(frame: FrameType, *_: Any) -> Any:
        if frame.f_code not in call.entry.reach:
            return None
        call.scopes.note(frame)
        for route, table in call.tables().items():
            if np.nan_to_num(table).any():
                risen_at.setdefault(route, call.script.steps)
            elif risen_at.pop(route, None) == call.script.steps:
                undone.add(call.script.steps)
        return on_line

    before = sys.gettrace()
    sys.settrace(on_line)
    try:
        with suppress(Exception):
            call.run(0)
    finally:
        sys.settrace(before)
    return len(undone) > 1
