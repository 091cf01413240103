"""A step as a tuple, in whichever order the learner expects it."""

import ast
import linecache
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from types import CodeType
from typing import Any, Self

from tracetui.checker.adapters.script import Misuse, Script
from tracetui.checker.adapters.spellings import fields_of, is_features
from tracetui.checker.record import Transition

OUTCOMES = (
    "next_state reward done truncated info",
    "next_state reward done info",
    "next_state reward done",
    "next_state reward",
    "reward next_state done info",
    "reward next_state done",
    "reward next_state",
    "next_state done reward",
)
"""What `env.step` may return."""
TRANSITIONS = (
    "state reward next_state",
    "state action reward next_state done",
    "state action reward next_state",
    "state reward next_state done",
    "state action reward",
    "state reward",
    "state next_state reward",
    "state next_state reward done",
    "state action next_state reward",
    "state action next_state reward done",
    "state action reward next_state next_action",
    "state action reward next_state next_action done",
)
"""What the steps of a recorded episode may be."""


class Fields(tuple[Any, ...]):
    """A step, which unpacks in the order that the names on the left of the `=` ask for."""

    by_name: dict[str, Any]
    layouts: tuple[str, ...]
    script: Script

    @classmethod
    def of(cls, script: Script, step: Transition, layouts: tuple[str, ...]) -> Self:
        by_name: dict[str, Any] = {**step._asdict(), "info": defaultdict(float)}
        by_name |= {name: script.shown_as(by_name[name]) for name in ("state", "next_state")}
        fields = cls(by_name[name] for name in script.style.layout.split())
        fields.by_name, fields.layouts, fields.script = by_name, layouts, script
        return fields

    def __iter__(self) -> Iterator[Any]:
        caller = sys._getframe(1)
        names = _targets(caller.f_code, caller.f_lasti)
        if not names:
            return super().__iter__()
        layout = _layout(names, self.layouts)
        self.script.unpacked.update(zip(layout, names, strict=True))
        return map(self._value, layout, names, strict=True)

    def _value(self, field: str, name: str) -> Any:
        """A learner that was told the number of features gets a state named `x` as features."""
        if field.endswith("state") and is_features(name) and "n_features" in self.script.given:
            return self.script.features(self.by_name[field])
        return self.by_name[field]

    def __getattr__(self, name: str) -> Any:
        [field] = fields_of([name])
        if field is None:
            raise AttributeError(name)
        return self.by_name[field]


@cache
def _unpackings(file: str) -> list[ast.Tuple | ast.List]:
    """The file's unpacking targets, or none where its source is not to be had."""
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        return []
    lists = [node for node in ast.walk(tree) if isinstance(node, ast.Tuple | ast.List)]
    return [node for node in lists if isinstance(node.ctx, ast.Store)]


def _names(unpacking: ast.Tuple | ast.List) -> tuple[str, ...]:
    """`self.reward` is reward. With a starred name, the length is not told."""
    if any(isinstance(target, ast.Starred) for target in unpacking.elts):
        return ()
    return tuple(getattr(part, "id", None) or getattr(part, "attr", "_") for part in unpacking.elts)


@cache
def _targets(code: CodeType, offset: int) -> tuple[str, ...]:
    """The names that the code is unpacking to at this point, if that is what it does."""
    place = next(islice(code.co_positions(), offset // 2, None))
    for node in _unpackings(code.co_filename):
        if (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset) == place:
            return _names(node)
    return ()


def unpacked_in(code: CodeType) -> list[tuple[str, ...]]:
    """The names of each unpacking in a function."""
    lines = {line for *_, line in code.co_lines()}
    return [_names(node) for node in _unpackings(code.co_filename) if node.lineno in lines]


@cache
def _layout(names: tuple[str, ...], layouts: tuple[str, ...]) -> list[str]:
    def fits(field: str | None, given: str) -> bool:
        both_flags = {field, given} <= {"done", "truncated", "info"}
        return field in (None, given, given.removeprefix("next_")) or both_flags

    fields = fields_of(list(names))
    for layout in map(str.split, layouts):
        if len(layout) == len(names) and all(map(fits, fields, layout, strict=True)):
            return layout
    raise Misuse(f"the checker cannot tell how to give it a step as ({', '.join(names)})")
