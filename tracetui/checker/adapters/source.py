"""Loads the definitions of a file or a notebook, without its experiments and plots."""

import ast
import builtins
import linecache
import sys
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from tracetui.checker.adapters.notebook import code_cells, may_define
from tracetui.checker.adapters.own_world import set_aside
from tracetui.checker.adapters.stand_ins import NEVER_IMPORTED, StandIn
from tracetui.checker.adapters.statements import (
    ALWAYS,
    Statement,
    experiments,
    may_learn,
    statements_of,
)
from tracetui.files import read_text

IMPORTS = ast.Import, ast.ImportFrom


class Program:
    """`wanted` names what must be defined, even if it takes a call to make it."""

    def __init__(self, file: str, path: Path, wanted: Iterable[str], whole: bool = False) -> None:
        self.path = path
        self.missing: list[str] = []
        """The modules that could not be imported."""
        self.errors: dict[str, BaseException] = {}
        """Why a name is undefined."""
        self.unread: list[SyntaxError] = []
        """Of a notebook's cells."""
        self.unread_definitions: list[str] = []
        self.module = ModuleType(path.stem if whole else "checked")
        sys.modules[self.module.__name__] = self.module
        self.namespace = vars(self.module)
        ours = {"__import__": self._import, "display": StandIn("IPython.display")}
        self.namespace |= {"__file__": str(path), "__builtins__": vars(builtins) | ours}
        self.statements: list[Statement] = []
        self._read(read_text(file))
        self._variables: list[Statement] = []
        for statement in self._needed(set(wanted), whole):
            self._run(statement)
        assigned = {name for statement in self.statements for name in statement.binds}
        self.left_out = assigned - set(self.namespace) - set(self.errors)
        """The variables of its experiments."""

    @property
    def defined(self) -> list[str]:
        definitions = (statement for statement in self.statements if statement.is_definition)
        return list(dict.fromkeys(name for statement in definitions for name in statement.binds))

    @property
    def loops(self) -> dict[str, FunctionType]:
        """The loops at the top level that step an env, each by its place."""
        found = {}
        for statement in self.statements:
            if statement.steps_an_env:
                cell = statement.file.removeprefix(str(self.path))
                place = f"{cell} line {statement.node.lineno}".strip()
                found[place] = FunctionType(statement.code, self.namespace)
        return found

    def refresh(self, learner: Any) -> None:
        """Make its variables anew, so that no table or count lasts from one case to the next.

        A loop at the top level gets them as they stand where it begins.
        """
        code = getattr(learner, "__code__", None)
        loops = [s for s in self.statements if s.steps_an_env and s.code is code]
        earlier = self.statements[: self.statements.index(loops[0])] if loops else self.statements
        for statement in earlier:
            if statement in self._variables:
                self._execute(statement)
            elif loops and statement.file == loops[0].file and self._is_misspelt(statement):
                exec(statement.code, self.namespace)  # the script would never reach its loop

    def _is_misspelt(self, statement: Statement) -> bool:
        """It is a plain line with a name that nothing defines."""
        known = {*self.namespace, *self.namespace["__builtins__"], *self.left_out, *self.errors}
        return isinstance(statement.node, ast.Expr) and not statement.uses <= known

    def _read(self, text: str) -> None:
        if self.path.suffix.lower() != ".ipynb":
            self._parse(text, str(self.path))
            return
        for number, source in code_cells(text, self.path.name):
            try:
                self._parse(source, f"{self.path} cell {number},")
            except SyntaxError as error:
                # What the cell was to define must not be taken from an older one.
                self.unread.append(error)
                lost = may_define(source)
                self.unread_definitions += [name for name in self.defined if name in lost]
                self.statements = [s for s in self.statements if not s.binds & lost]
                self.errors |= dict.fromkeys(lost, error)

    def _parse(self, source: str, file: str) -> None:
        linecache.cache[file] = 0, None, source.splitlines(True), file
        tree = ast.parse(source, file)
        compile(tree, file, "exec")  # some errors, such as a stray `return`, show only now
        self.statements += statements_of(tree.body, file)

    def _needed(self, wanted: set[str], whole: bool) -> list[Statement]:
        skipped = [
            statement for statement in experiments(self.statements) if not statement.binds & wanted
        ]
        safe = [statement for statement in self.statements if statement not in skipped]
        needed = wanted | {ALWAYS}
        for statement in self.statements:
            if whole or (statement.is_definition and may_learn(statement.words)):
                needed |= statement.binds
            if statement.steps_an_env:
                needed |= statement.uses
        # A call such as `np.savetxt(...)` is no part of defining np.
        imports = [statement for statement in safe if isinstance(statement.node, IMPORTS)]
        imported = {name for statement in imports for name in statement.binds}
        safe = [s for s in safe if not (isinstance(s.node, ast.Expr) and s.binds & imported)]
        while more := {name for s in safe if s.binds & needed for name in s.uses} - needed:
            needed |= more
        return [statement for statement in safe if statement.binds & needed]

    def _run(self, statement: Statement) -> None:
        self._execute(statement)
        is_code = statement.is_definition or isinstance(statement.node, IMPORTS)
        if not (is_code or any(callable(self.namespace.get(name)) for name in statement.binds)):
            self._variables.append(statement)

    def _execute(self, statement: Statement) -> None:
        """What a failing statement was to define is undefined, whatever it was before."""
        try:
            exec(statement.code, self.namespace)
        except (Exception, SystemExit) as error:
            for name in statement.binds:
                self.namespace.pop(name, None)
                self.errors[name] = self.cause_of(error)
        set_aside(self.namespace, statement.binds)

    def cause_of(self, error: BaseException) -> BaseException:
        """For an undefined name, why it is so."""
        return self.errors.get(error.name or "", error) if isinstance(error, NameError) else error

    def _import(self, name: str, scope: Any = None, _: Any = None, *rest: Any) -> Any:
        if name.partition(".")[0] in NEVER_IMPORTED:
            return StandIn(name)
        beside = self.path.with_name(f"{name}.py")
        if beside.is_file():
            loaded = sys.modules.get(name)
            if getattr(loaded, "__file__", None) == str(beside):
                return loaded
            return Program(str(beside), beside, (), whole=True).module
        try:
            return __import__(name, scope, _, *rest)
        except ImportError:
            self.missing.append(name)
            return StandIn(name)
