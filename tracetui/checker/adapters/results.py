"""What a learner returns. If that is a table, it is the one that is judged."""

from collections.abc import Mapping, Sized
from typing import Any

import numpy as np

from tracetui.checker.adapters.calling import Call
from tracetui.checker.adapters.scopes import RESULT, Route
from tracetui.checker.adapters.script import Hopeless


def returned_table(call: Call, kept: Route) -> Route | None:
    """The part of its result that equals the table which it keeps, or else has its shape."""
    tables = call.tables()
    own = tables[kept]
    alike = [
        route
        for route, table in tables.items()
        if route[:2] == RESULT
        and table.shape == own.shape
        and _has_a_row_a_state(call, route, kept)
    ]
    same = [route for route in alike if np.allclose(tables[route], own, equal_nan=True)]
    return next(iter(same or alike), None)


def _has_a_row_a_state(call: Call, route: Route, kept: Route) -> bool:
    """A long list of scores also reads as a table, since a table may have rows to spare."""
    part = call.scopes.at(route)
    return isinstance(part, Mapping) or len(part) in (call.case.states, len(call.scopes.at(kept)))


def proviso_without_a_table(call: Call, kept: Route) -> str | None:
    """What to assume of a learner that returns no table. Raises Hopeless if that seems lost."""
    result, table = call.scopes.at(RESULT), call.scopes.at(kept)
    was_passed_in = any(table is given for given in call.arguments.tables.values())
    is_local = len(kept) == 2 and kept[0] != "<globals>" and not was_passed_in
    is_local &= not call.entry.is_script
    if result is None and not is_local:
        return None
    is_template = "template" in call.script.given and not call.entry.owner
    if result is None or (is_template and is_local) or _may_be_part_of_a_table(result, call):
        raise Hopeless(f"it returned {_described(result)}, not {_wanted(call, kept)}")
    return f"{kept[-1]}, which it does not return, is its result" if is_local else None


def _may_be_part_of_a_table(result: Any, call: Call) -> bool:
    """As V[1:] is, and as a policy or a score for each episode or step is not."""
    if isinstance(result, tuple | str) or not isinstance(result, Sized):
        return False
    try:
        numbers = np.array(list(result.values()) if isinstance(result, Mapping) else result, float)
    except TypeError, ValueError:
        return False
    is_fractional = bool((numbers % 1).any())
    counts = len(call.script.played), len(call.script.played) + 1, call.script.steps
    return is_fractional and len(result) not in counts


def _described(result: Any) -> str:
    if hasattr(result, "shape") and result.shape:
        return f"an array of shape {result.shape}"
    return "nothing" if result is None else f"a {type(result).__name__}"


def _wanted(call: Call, kept: Route) -> str:
    entry_of = "action of" if call.tables()[kept].shape[1] > 1 else "of"
    states = f"{call.case.states} states, terminal ones included"
    return f"{kept[-1]}: a number for each {entry_of} the {states}"
