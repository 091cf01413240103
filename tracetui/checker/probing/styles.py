"""The ways of calling a learner that are worth trying, the plainest first."""

from collections.abc import Iterator
from itertools import product

from tracetui.checker.probing.candidates import Entry
from tracetui.checker.probing.fields import OUTCOMES, TRANSITIONS
from tracetui.checker.probing.world import Style
from tracetui.checker.spellings import TABLES


def styles_for(entry: Entry, grafted: bool) -> Iterator[Style]:
    def either(role: str) -> tuple[bool, ...]:
        return (False, True) if role in entry.roles else (False,)

    looped = entry.shape in ("loop", None)
    layouts = OUTCOMES[:3] if looped else TRANSITIONS[:4]
    if "player" in entry.roles:
        layouts = TRANSITIONS[4], *TRANSITIONS[:3]
    tables = ("array", "rows", "pairs") if entry.roles & set(TABLES) else ("array",)
    shapes = [(0, 0), (2, 0), *[(2, 1), (3, 0), (3, 1), (4, 0)] * grafted]
    for steered, (cells, origin), earnest, table, layout, reset, odds, pairs in product(
        (False, True)[: 1 + grafted],
        shapes,
        (False, True) if looped else (False,),
        tables,
        layouts[:1] if grafted else layouts,
        (False, True) if looped else (False,),
        either("policy"),
        either("features"),
    ):
        yield Style(
            layout, reset, odds, pairs, table, cells, earnest, is_steered=steered, origin=origin
        )
