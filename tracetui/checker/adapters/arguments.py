"""Binds a learner's parameters by their names."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from inspect import Parameter
from itertools import takewhile
from numbers import Real
from typing import Any

import numpy as np

from tracetui.checker.adapters.env import GivenEpisode, supply
from tracetui.checker.adapters.learners import DOCUMENTED, EPISODES, Entry, parameters
from tracetui.checker.adapters.script import Script
from tracetui.checker.adapters.spellings import TABLES, fields_of, is_features, roles_of
from tracetui.checker.adapters.stand_ins import Unknown

INTERFACE = ("env", "episodes", "alpha", "gamma", "lam")
LEFT_TO_DEFAULT = ("cap", "settings", "traces", None)
VARIABLE = Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD


class KeepDefault(Exception):
    pass


class Arguments:
    """Those of all the calls that one case takes."""

    def __init__(self, entry: Entry, script: Script) -> None:
        self.entry, self.script = entry, script
        self.agent: Any = None
        self.tables: dict[str, Any] = {}
        """Those that were passed in, by parameter."""
        self.calls: list[str] = []
        """The first ones, as text."""

    def call(self, function: Callable[..., Any], step: dict[str, Any] | None = None) -> Any:
        wanted = parameters(function)
        if function is self.entry.function and self._takes_the_documented_order(wanted):
            self.calls[:] = [f"{self.entry.name}({', '.join(INTERFACE)})"]
            return function(*(supply(self.script, role) for role in INTERFACE))
        values = self._values(wanted, step or {})
        if len(self.calls) < (2 if self.entry.owner else 1):
            shown = (f"{n}={v}" if isinstance(v, Real) else n for n, v in values.items())
            self.calls.append(f"{getattr(function, '__name__', 'it')}({', '.join(shown)})")
        # A wrapper may take no keywords, so those that can go in their places do.
        own = parameters(function, inherited=False)
        placed = (name for name in own if own[name].kind < Parameter.KEYWORD_ONLY)
        leading = list(takewhile(values.__contains__, placed))
        return function(*[values.pop(name) for name in leading], **values)

    def _takes_the_documented_order(self, wanted: dict[str, Parameter]) -> bool:
        """The template's functions may name their parameters freely, in its order."""
        if self.entry.is_method or not wanted:
            return False
        if next(iter(wanted.values())).kind is Parameter.VAR_POSITIONAL:
            return True
        roles = roles_of(list(wanted))
        required = [roles[name] for name in wanted if wanted[name].default is Parameter.empty]
        if self.entry.name not in DOCUMENTED or len(required) != 5 or None not in required:
            return False
        return all(role in (None, usual) for role, usual in zip(required, INTERFACE, strict=True))

    def _values(self, wanted: dict[str, Parameter], step: dict[str, Any]) -> dict[str, Any]:
        roles, values = roles_of(list(wanted)), {}
        for name, field in zip(wanted, fields_of(list(wanted)), strict=True):
            key = field or roles[name] or ""
            if key in step:
                as_features = key.endswith("state") and is_features(name)
                values[name] = self.script.features(step[key]) if as_features else step[key]
            elif wanted[name].kind not in VARIABLE:
                with suppress(KeepDefault):
                    values[name] = self._value(wanted[name], roles[name])
        return values

    def _value(self, parameter: Parameter, role: str | None) -> Any:
        name, has_default = parameter.name, parameter.default is not parameter.empty
        if has_default and _default_is_better(parameter.default, role):
            raise KeepDefault
        if name == self.entry.agent and self.agent is not None:
            return self.agent
        if self.entry.shape == "recorded" and role in EPISODES:
            return self._episodes(name, role)
        if role in TABLES or (role == "initial" and self.script.style.initial_is_table):
            if name not in self.tables:
                self.tables[name] = self.starting_table(name, role)
            return self.tables[name]
        value = supply(self.script, role)
        if value is not None:
            return value
        if has_default:
            raise KeepDefault
        return Unknown(name)

    def _episodes(self, name: str, role: str | None) -> Any:
        script = self.script
        if role == "recording" or name.lower() == "episode":
            return GivenEpisode(script)
        if role == "recordings" or name.lower() == "episodes":
            return [GivenEpisode(script) for _ in range(len(script.to_come))]
        return 1  # the number of passes over them

    def starting_table(self, name: str, role: str | None) -> Any:
        """Uneven values. One in a terminal state shows whether the learner counts on a 0 there."""
        case, style = self.script.case, self.script.style
        paired = role == "action_values" or (role == "weights" and style.features_of_pairs)
        paired |= role == "initial" and "q" in name.lower()
        waves = np.sin(np.arange(case.states * case.actions)) / 2 + 0.1
        table: Any = waves.reshape(case.states, -1)
        if not style.terminals_hold_values:
            table[case.terminals] = 0
        table = table if paired else table[:, 0].copy()
        if style.states_are_cells:
            return defaultdict(lambda: np.zeros(case.actions) if paired else 0.0)
        if style.table == "array":
            return table.ravel() if role == "weights" else table
        return dict(
            np.ndenumerate(table) if paired and style.table == "pairs" else enumerate(table)
        )


def _default_is_better(default: object, role: str | None) -> bool:
    """A small `eps` may be a threshold, and a callable is a schedule or a policy."""
    is_threshold = role == "epsilon" and isinstance(default, float) and 0 < default < 0.05
    is_other = callable(default) or isinstance(default, str | bool)
    is_other |= role == "policy" and default is not None
    return role in LEFT_TO_DEFAULT or is_threshold or is_other
