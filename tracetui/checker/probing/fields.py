"""A step as a tuple, in whichever order the learner expects it."""

import dis
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from types import CodeType
from typing import Any, Self

from tracetui.checker.probing.world import Misuse, World
from tracetui.checker.record import Step
from tracetui.checker.spellings import fields_of, is_features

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
    world: World

    @classmethod
    def of(cls, world: World, step: Step, layouts: tuple[str, ...]) -> Self:
        by_name: dict[str, Any] = {**step._asdict(), "info": defaultdict(float)}
        by_name |= {name: world.shown_as(by_name[name]) for name in ("state", "next_state")}
        fields = cls(by_name[name] for name in world.style.layout.split())
        fields.by_name, fields.layouts, fields.world = by_name, layouts, world
        return fields

    def __iter__(self) -> Iterator[Any]:
        caller = sys._getframe(1)
        if not (names := _targets(caller.f_code, caller.f_lasti)):
            return super().__iter__()
        layout = _layout(names, self.layouts)
        self.world.shown.update(zip(layout, names, strict=True))
        return map(self.value, layout, names, strict=False)

    def value(self, field: str, name: str) -> Any:
        """A learner that was told the number of features gets a state named `x` as features."""
        wanted = field.endswith("state") and is_features(name) and "n_features" in self.world.given
        return self.world.features(self.by_name[field]) if wanted else self.by_name[field]

    def __getattr__(self, name: str) -> Any:
        [field] = fields_of([name])
        if field is None:
            raise AttributeError(name)
        return self.by_name[field]


@cache
def _targets(code: CodeType, offset: int) -> tuple[str, ...]:
    """The names that the instruction at this offset unpacks to, if that is what it does."""
    unpack, *rest = (each for each in dis.get_instructions(code) if each.offset >= offset)
    if unpack.opname != "UNPACK_SEQUENCE":
        return ()
    names = []
    for each in rest:
        if each.opname == "STORE_FAST_STORE_FAST":
            names += each.argval
        elif each.opname == "STORE_FAST_LOAD_FAST":
            names.append(each.argval[0])
        elif each.opname.startswith("STORE_"):
            names.append(each.argval)
    return tuple(map(str, names[: unpack.argval]))


def unpacked(code: CodeType) -> Iterator[tuple[str, ...]]:
    """The names of each unpacking in it."""
    unpackings = (each for each in dis.get_instructions(code) if each.opname == "UNPACK_SEQUENCE")
    return (_targets(code, each.offset) for each in unpackings)


@cache
def _layout(names: tuple[str, ...], layouts: tuple[str, ...]) -> list[str]:
    def fits(field: str | None, given: str) -> bool:
        flags = {field, given} <= {"done", "truncated", "info"}
        return field in (None, given, given.removeprefix("next_")) or flags

    fields = fields_of(list(names))
    for layout in map(str.split, layouts):
        if len(layout) == len(names) and all(map(fits, fields, layout, strict=False)):
            return layout
    raise Misuse(f"the checker cannot tell how to give it a step as ({', '.join(names)})")
