"""Loads the definitions of a file or a notebook, without its experiments and plots."""

import __future__

import ast
import builtins
import json
import linecache
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from tracetui.checker.probing.env import ENV
from tracetui.checker.probing.graft import HOST, graft
from tracetui.checker.probing.host import Host
from tracetui.checker.probing.stand_ins import NEVER_IMPORTED, StandIn
from tracetui.checker.probing.syntax import tree_of, words_in
from tracetui.checker.spellings import field_of, role_of
from tracetui.errors import Refusal, quoted
from tracetui.files import read_text

DEFINITIONS = ast.FunctionDef, ast.ClassDef
ASSIGNMENTS = ast.Assign, ast.AnnAssign, ast.AugAssign


def names_in(code: CodeType) -> set[str]:
    """The globals and attributes that it uses."""
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    code: CodeType

    def __post_init__(self) -> None:
        self.uses, self.binds = names_in(self.code), set(_bound_by(self.node))
        self.steps_an_env = isinstance(self.node, ast.For | ast.While) and "step" in self.uses


class Program:
    """`wanted` names what must be defined, even if it takes a call to make it."""

    def __init__(
        self,
        file: str,
        path: Path,
        wanted: Iterable[str],
        whole: bool = False,
        grafted: bool = False,
    ) -> None:
        self.path, self.text, self.grafted = path, read_text(file), grafted
        self.missing: list[str] = []
        """The modules that could not be imported."""
        self.errors: dict[str, BaseException] = {}
        """Why a name is undefined. Under the empty name, why a notebook's cell was left out."""
        self.module = ModuleType(path.stem if whole else "checked")
        sys.modules[self.module.__name__] = self.module
        self.namespace = vars(self.module)
        ours = {"__import__": self._import, "xrange": range, "display": StandIn("display")}
        self.namespace |= {"__file__": str(path), "__builtins__": vars(builtins) | ours}
        self.namespace[HOST] = Host()
        self.statements = list(self._parse())
        self.assigned = {name for each in self.statements for name in each.binds}
        self._variables: list[Statement] = []
        for statement in self._needed(set(wanted), whole):
            self._run(statement)
        self.left_out = self.assigned - set(self.namespace)
        self.present = {k for k, v in self.namespace.items() if not isinstance(v, StandIn)}
        self.present |= set(vars(builtins))

    @property
    def defined(self) -> list[str]:
        nodes = (statement.node for statement in self.statements)
        return list(dict.fromkeys(node.name for node in nodes if isinstance(node, DEFINITIONS)))

    @property
    def loops(self) -> dict[str, FunctionType]:
        """Those at the top level that step an env, each by its place."""
        found = {}
        for each in filter(lambda each: each.steps_an_env, self.statements):
            cell = each.code.co_filename.removeprefix(str(self.path))
            found[f"{cell} line {each.node.lineno}".strip()] = FunctionType(
                each.code, self.namespace
            )
        return found

    def refresh(self) -> None:
        """Make its variables anew, so that no table or count lasts from one case to the next."""
        for statement in self._variables:
            with suppress(Exception):
                exec(statement.code, self.namespace)

    def _parse(self) -> Iterator[Statement]:
        notebook = self.path.suffix.lower() == ".ipynb"
        for cell, source in _cells(self.text, self.path) if notebook else [("", self.text)]:
            name = f"{self.path}{cell}"
            linecache.cache[name] = 0, None, source.splitlines(True), name
            try:
                flags = __future__.annotations.compiler_flag
                tree = tree_of(source, name)
                tree.body = list(_flattened(tree.body))
                for node in (graft(tree) if self.grafted else tree).body:
                    yield Statement(node, compile(ast.Module([node], []), name, "exec", flags))
            except SyntaxError as error:
                if not notebook:
                    raise
                self.errors.setdefault("", error)

    def _needed(self, wanted: set[str], whole: bool) -> list[Statement]:
        definitions = [each for each in self.statements if isinstance(each.node, DEFINITIONS)]
        learners = _learners(definitions)
        safe = [
            each
            for each in self.statements
            if each.binds & wanted or not _is_experiment(each.node, learners)
        ]
        needed = wanted | {"*"} | (self.assigned if whole else set())
        needed |= {name for each in definitions if _may_learn(each.node) for name in each.binds}
        needed |= {name for each in self.statements if each.steps_an_env for name in each.uses}
        while more := {n for each in safe if each.binds & needed for n in each.uses} - needed:
            needed |= more
        return [each for each in safe if each.binds & needed]

    def _run(self, statement: Statement) -> None:
        try:
            exec(statement.code, self.namespace)
        except (Exception, SystemExit) as error:
            self.errors |= dict.fromkeys(statement.binds, error)
            self.namespace |= {name: ENV for name in statement.binds if role_of(name) == "env"}
            return
        made = (self.namespace.get(name) for name in statement.binds)
        if isinstance(statement.node, ASSIGNMENTS) and not any(map(callable, made)):
            self._variables.append(statement)

    def _import(self, name: str, scope: Any = None, _: Any = None, *rest: Any) -> Any:
        if name.partition(".")[0] in NEVER_IMPORTED:
            return StandIn(name)
        beside = self.path.with_name(f"{name}.py")
        try:
            if beside.is_file() and name not in sys.modules:
                return Program(str(beside), beside, (), whole=True).module
            module = (
                sys.modules.get(name) if beside.is_file() else __import__(name, scope, _, *rest)
            )
        except Exception:
            self.missing.append(name)
            return StandIn(name)
        if name == "pandas" and module:  # as older courses add a row
            module.DataFrame.append = lambda top, row: module.concat([top, row.to_frame().T * 1.0])
        return module


def _cells(text: str, path: Path) -> list[tuple[str, str]]:
    try:
        cells = enumerate(json.loads(text)["cells"], 1)
        code = ((number, cell) for number, cell in cells if cell["cell_type"] == "code")
        return [(f" cell {number},", "".join(cell["source"])) for number, cell in code]
    except ValueError, LookupError, TypeError:
        raise Refusal(f"{quoted(path.name)} is not a Jupyter notebook of format 4") from None


def _flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """With imports one by one, and with the settings that `if __name__ == ...` holds."""
    for node in body:
        if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
            yield from _flattened(node.body)
        elif isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        else:
            yield node


def _bound_by(node: ast.AST) -> Iterator[str]:
    """`*` marks what is always run."""
    if isinstance(node, DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Expr) and ast.unparse(node).startswith("sys.path."):
        yield "*"
    elif isinstance(getattr(node, "ctx", None), ast.Store) and not isinstance(node, ast.Tuple):
        yield from [each.id for each in ast.walk(node) if isinstance(each, ast.Name)][:1]
    else:
        for child in ast.iter_child_nodes(node):
            yield from _bound_by(child)


def _may_learn(node: ast.AST) -> bool:
    return any(
        w == "step" or role_of(w) == "lam" or field_of(w) == "reward" for w in words_in(node)
    )


def _learners(definitions: list[Statement]) -> set[str]:
    """The functions and methods that may take long, and those that call them."""
    nodes = (node for each in definitions for node in ast.walk(each.node))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    found = {node.name for node in functions if _may_learn(node)} - {"__init__"}
    while more := {node.name for node in functions if words_in(node) & found} - found:
        found |= more
    return found


def _is_experiment(node: ast.stmt, learners: set[str]) -> bool:
    if isinstance(node, DEFINITIONS):
        return False
    inside = list(ast.walk(node))
    calls = (each for each in inside if isinstance(each, ast.Call))
    loops = any(isinstance(each, ast.For | ast.While | ast.With) for each in inside)
    return loops or any(words_in(call) & learners for call in calls)
