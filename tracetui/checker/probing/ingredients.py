"""Reads what goes into a learner's values, to find what may be a design and not a slip.

The plain algorithms only add and multiply α, γ, λ, rewards, values and traces. Code that also
divides, clips or weighs by ε may be a right variant that the checker has no rules for.
"""

import ast
import linecache
from collections.abc import Iterator
from contextlib import suppress
from re import search
from types import CodeType

from tracetui.checker.probing.syntax import name_of, tree_of
from tracetui.checker.spellings import TABLES, field_of, is_features, role_of

BENDS = "clip|clamp|^min|maximum|sqrt|round|sign|^log|^exp$|tanh|softmax|norm$|average|divide"
MAKES = "^(zeros|ones|full|empty)|^rand|uniform|normal$|dict|^step$|^reset$"
"""Calls that give starting values, or the world's answer."""
type Flow = tuple[str, ast.expr]
"""A variable or a function, and something that it gets its value from."""


def nodes_of(codes: list[CodeType]) -> Iterator[ast.AST]:
    """None where the source is not to be had."""
    for file in dict.fromkeys(code.co_filename for code in codes):
        lines = {n for code in codes if code.co_filename == file for *_, n in code.co_lines()}
        with suppress(SyntaxError):
            tree = tree_of("".join(linecache.getlines(file)), file)
            yield from (node for node in ast.walk(tree) if getattr(node, "lineno", 0) in lines)


def feeding(nodes: list[ast.AST], table: str = "") -> list[Flow]:
    """The assignments that lead to a table of values."""
    flows = [flow for node in nodes for flow in _flows(node) if _is_computed(*flow)]
    reached = {table} | {name for name, _ in flows if role_of(name) in TABLES}
    while True:
        found = [(name, value) for name, value in flows if name in reached]
        if (more := {name_of(part) for _, value in found for part in _parts(value)}) <= reached:
            return found
        reached |= more


def oddity(nodes: list[ast.AST], table: str, given: set[str], numbers: set[str]) -> str | None:
    """The shortest such code. `given` are roles, and `numbers` the variables that hold one."""
    computed = {name for node in nodes for name, value in _flows(node) if not _is_number(value)}
    extras = {name for name in numbers - computed if not (role_of(name) or field_of(name))}
    odd = []
    for name, value in feeding(nodes, table):
        odd += [ast.unparse(part) for part in _parts(value) if _is_odd(part, extras)]
        # Some scale a trace's bump by 1 − λ.
        scaled = role_of(name) == "traces" and any(map(_is_complement, _parts(value)))
        if scaled or (role_of(name) in given and not name_of(value)):
            odd.append(f"{name} = {ast.unparse(value)}")
    odd += [ast.unparse(node) for node in nodes if _prunes(node)]
    return min(odd, key=len, default=None)


def _flows(node: ast.AST) -> Iterator[Flow]:
    if isinstance(node, ast.FunctionDef):
        returns = (each for each in ast.walk(node) if isinstance(each, ast.Return))
        yield from ((node.name, each.value) for each in returns if each.value)
    elif isinstance(node, ast.AugAssign):
        yield name_of(node.target), ast.BinOp(node.target, node.op, node.value)
    elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            names = [name_of(each) for each in getattr(target, "elts", [target])]
            values = getattr(node.value, "elts", [])
            values = values if len(values) == len(names) else [node.value] * len(names)
            yield from zip(names, values, strict=True)


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """Those that its value is computed from, and not those that only choose among values."""
    if not isinstance(node, ast.Compare | ast.comprehension):
        yield node
        choosing = getattr(node, "slice", None), getattr(node, "test", None)
        for child in ast.iter_child_nodes(node):
            if child not in choosing and not (isinstance(node, ast.Attribute) and _is_plain(child)):
                yield from _parts(child)


def _is_plain(node: ast.AST) -> bool:
    return name_of(node) in ("self", "np", "env")


def _is_computed(name: str, value: ast.expr) -> bool:
    """It is not a starting value, a choice, or the world's answer."""
    if field_of(name) in ("state", "next_state", "action", "next_action"):
        return is_features(name)
    calls = (each for each in ast.walk(value) if isinstance(each, ast.Call | ast.List))
    return not any(isinstance(each, ast.List) or search(MAKES, name_of(each)) for each in calls)


def _is_complement(node: ast.AST) -> bool:
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub)):
        return False
    return role_of(name_of(node.right)) == "lam"


def _prunes(node: ast.AST) -> bool:
    """More boldly than a replay allows for, but not absurdly."""
    if not (isinstance(node, ast.Compare) and role_of(name_of(node.left)) == "traces"):
        return False
    limit = getattr(node.comparators[0], "value", None)
    return isinstance(limit, float) and 1e-3 < limit <= 0.05


def _is_number(node: ast.AST) -> bool:
    return isinstance(getattr(node, "operand", node), ast.Constant)


def _is_odd(node: ast.AST, extras: set[str]) -> bool:
    if isinstance(node, ast.BinOp):
        sides = node.left, node.right
        if isinstance(node.op, ast.Div | ast.Pow):
            return isinstance(node.op, ast.Div) or role_of(name_of(node.left)) != "lam"
        paid = any(field_of(name_of(side)) == "reward" for side in sides)
        constants = (side for side in sides if _is_number(side))
        return any(paid or getattr(each, "value", None) not in (0, 1) for each in constants)
    if isinstance(node, ast.UnaryOp):
        return field_of(name_of(node.operand)) == "reward"
    if isinstance(node, ast.Call):
        return search(BENDS, name_of(node)) is not None
    return name_of(node) in extras or role_of(name_of(node)) in ("epsilon", "policy", "fading")
