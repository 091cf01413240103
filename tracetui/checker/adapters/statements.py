"""What a file's top-level statements define and use, and which of them are experiments."""

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import CodeType

from tracetui.checker.adapters.spellings import field_of, role_of

DEFINITIONS = ast.FunctionDef, ast.ClassDef
ALWAYS = "*"
"""Stands for the name that is bound by a statement which is always run."""


class Statement:
    def __init__(self, node: ast.stmt, file: str) -> None:
        self.node, self.file = node, file
        self.binds = set(_bound_by(node))
        self.words = words_in(node)

    @cached_property
    def code(self) -> CodeType:
        return compile(ast.Module([self.node], []), self.file, "exec")

    @cached_property
    def uses(self) -> set[str]:
        return _globals_in(self.node)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, DEFINITIONS)

    @property
    def steps_an_env(self) -> bool:
        return isinstance(self.node, ast.For | ast.While) and "step" in self.words


def statements_of(body: list[ast.stmt], file: str) -> Iterator[Statement]:
    """With imports one by one, and with the settings that `if __name__ == ...` holds."""
    for node in body:
        if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
            yield from statements_of(node.body, file)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                yield Statement(ast.copy_location(ast.Import([alias]), node), file)
        else:
            yield Statement(node, file)


def words_in(node: ast.AST) -> set[str]:
    """Its variables, attributes, parameters and definitions."""
    fields = "id", "attr", "arg", "name"
    return {getattr(part, field, "") for part in ast.walk(node) for field in fields} - {"", None}


def _globals_in(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id}
    used = set().union(*map(_globals_in, ast.iter_child_nodes(node)))
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        return used
    own, shared = set(), _globals_in(node.args)  # defaults are looked up outside
    for part in ast.walk(node):
        if isinstance(part, ast.arg):
            own.add(part.arg)
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            own.add(part.id)
        elif isinstance(part, ast.Global):
            shared.update(part.names)
    return used - own | shared


def _bound_by(node: ast.AST) -> Iterator[str]:
    """`V[0] = 1` and `V.fill(1)` both count as binding V."""
    if isinstance(node, DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Expr):
        if ast.unparse(node).startswith("sys.path."):
            yield ALWAYS
        elif isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Attribute):
            yield from _first_name(node.value.func)
    elif isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        if isinstance(node.ctx, ast.Store):
            yield from _first_name(node)
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _bound_by(child)


def _first_name(node: ast.AST) -> list[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return [node.id] if isinstance(node, ast.Name) else []


def may_learn(words: Iterable[str]) -> bool:
    return any(w == "step" or role_of(w) == "lam" or field_of(w) == "reward" for w in words)


def experiments(statements: list[Statement]) -> list[Statement]:
    """The statements that set a learner going, or that step a world themselves."""
    functions = [
        (node.name, words_in(node))
        for statement in statements
        for node in ast.walk(statement.node)
        if isinstance(node, ast.FunctionDef) and node.name != "__init__"
    ]
    slow = {"step"} | {name for name, words in functions if may_learn(words)}
    while callers := {name for name, words in functions if words & slow} - slow:
        slow |= callers

    def is_experiment(statement: Statement) -> bool:
        if isinstance(statement.node, ast.For | ast.While) and may_learn(statement.words):
            return True
        calls = (node for node in ast.walk(statement.node) if isinstance(node, ast.Call))
        return not statement.is_definition and any(words_in(call) & slow for call in calls)

    return list(filter(is_experiment, statements))
