"""Grafts a learner that has a world of its own onto the checker's, by rewriting its loop.

Whatever gave it a start, a next state, a reward or the news of an end asks the script instead.
The lines that learn are left as they are, and any other line may fail without stopping them.
"""

import ast
from collections.abc import Iterator
from re import search

from tracetui.checker.probing.ingredients import feeding
from tracetui.checker.probing.syntax import name_of, words_in
from tracetui.checker.spellings import (
    TABLES,
    field_of,
    is_features,
    part_of_env,
    role_of,
)

HOST = "_host_"
"""The global through which grafted code reaches the world."""
ENCODES = (
    "discret|digiti[sz]e_?(state|obs)|bucketi|quanti[sz]|(to|2)_?(index|idx|state|bins?|key)$"
    "|(state|obs)_?(index|idx|id|key)$|^_?(get|encode|build)_?state$"
)
FEATURES = "(tiles(wrap)?|features?|feats|feature_?vector|phi|encode|basis|featuri[sz]e(_state)?)$"
ENDINGS = "goal|termin|final|absorb|^_?ends?(_|$)|_end$"
Loop = ast.For | ast.While
Scope = ast.FunctionDef | ast.Module


def graft(tree: ast.Module) -> ast.Module:
    needed = {name for name, _ in feeding(list(ast.walk(tree)))} - {""}
    _Anywhere().visit(tree)
    for scope in [each for each in ast.walk(tree) if isinstance(each, Scope)]:
        loops = [each for each in _own(scope) if isinstance(each, Loop)]
        starts = 0
        for loop in sorted(loops, key=lambda each: each.lineno):
            if steps := _steps_of(loop):
                _Stepping(scope, loop, steps, starts).rewrite()
                starts = loop.end_lineno or 0
        for holder in [scope] if isinstance(scope, ast.FunctionDef) else tree.body:
            if holder is scope or isinstance(holder, Loop):
                _excuse(holder, needed, may_return=bool(starts))
    return ast.fix_missing_locations(tree)


def _own(node: ast.AST, barred: type = ast.FunctionDef) -> Iterator[ast.AST]:
    """All within it, but for what is inside a definition or a `barred` node."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.ClassDef | barred):
            yield child
            yield from _own(child, barred)


def _ask(question: str, *arguments: ast.expr | str | int | None) -> ast.Call:
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Attribute(ast.Name(HOST, ast.Load()), question, ast.Load()), given, [])


def _parts(assignment: ast.Assign) -> list[ast.expr]:
    return list(getattr(assignment.targets[0], "elts", assignment.targets[:1]))


def _field(node: ast.AST) -> str | None:
    """Of a variable or an attribute."""
    name = name_of(node) if isinstance(node, ast.Name | ast.Attribute) else ""
    return None if is_features(name) else field_of(name)


def _steps_of(loop: Loop) -> list[ast.Assign]:
    """The assignments by which this very loop learns where a step has led."""
    assignments = [each for each in _own(loop, Loop) if isinstance(each, ast.Assign)]  # type: ignore[arg-type]
    whole, single = [], []
    for each in assignments:
        fields = set(map(_field, _parts(each)))
        if len(_parts(each)) == 1:
            single += [each] * ("next_state" in fields)
        elif isinstance(each.value, ast.Call) and "action" not in fields:
            whole += [each] * bool(fields & {"reward", "next_state"})
    paid = any(_field(part) == "reward" for each in assignments for part in _parts(each))
    return whole or single * paid


def _layout(parts: list[ast.expr]) -> list[str]:
    """What is not named for a field is the state, or parts of it, until the reward is past."""
    fields: list[str] = []
    for field in map(_field, parts):
        if field in (None, "state"):
            is_state = not {"reward", "next_state"} <= set(fields) and "done" not in fields
            field = "next_state" if is_state else "info" if "done" in fields else "done"
        fields.append("truncated" if field == "done" and field in fields else field or "")
    return fields


class _Anywhere(ast.NodeTransformer):
    """An encoded state is the state itself, features never overlap, and a goal is any end."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        states = [each for each in node.args if _field(each) in ("state", "next_state")]
        if states and search(ENCODES, name_of(node).lower()):
            return states[0]
        if node.args and name_of(node)[:1].islower() and search(FEATURES, name_of(node).lower()):
            own = ast.Lambda(ast.arguments([], [], None, [], [], None, []), node)
            return _ask("features", name_of(node), own, *node.args)
        if part_of_env(name_of(node)) == "is_terminal":
            return _ask("is_over", *states[:1])
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        [test, *_], other = node.ops, node.comparators[0]
        words = {*words_in(other), str(getattr(other, "value", ""))}
        about_an_end = any(search(ENDINGS, word.lower()) for word in words)
        if _field(node.left) not in ("state", "next_state") or not about_an_end:
            return node
        over = _ask("is_over", node.left)
        negated = isinstance(test, ast.NotEq | ast.NotIn | ast.IsNot)
        return ast.UnaryOp(ast.Not(), over) if negated else over


class _Stepping:
    """One loop over an episode's steps. What starts its episode comes after line `starts`."""

    def __init__(self, scope: Scope, loop: Loop, steps: list[ast.Assign], starts: int) -> None:
        self.loop, self.steps, self.line = loop, steps, steps[0].lineno
        self.assignments = [
            each
            for each in _own(scope)
            if isinstance(each, ast.Assign) and starts < each.lineno <= (loop.end_lineno or 0)
        ]
        self.variables = {ast.unparse(part) for each in self.assignments for part in _parts(each)}
        parts = _parts(steps[0])
        reached = [
            p for p, field in zip(parts, _layout(parts), strict=True) if field == "next_state"
        ]
        reached = getattr(reached[0], "elts", reached) if reached else []
        self.states = {name_of(p): k if len(reached) > 1 else None for k, p in enumerate(reached)}
        """Each variable that holds a state, with its place if it holds only a part."""
        for each in self.assignments:
            values = getattr(each.value, "elts", [each.value])
            for part, value in zip(_parts(each), values * len(_parts(each)), strict=False):
                if isinstance(value, ast.Name | ast.Attribute) and name_of(value) in self.states:
                    if not isinstance(part, ast.Subscript):
                        self.states[name_of(part)] = self.states[name_of(value)]
                elif _field(part) == "state":
                    self.states.setdefault(name_of(part), None)

    def rewrite(self) -> None:
        action = self._action()
        for each in self.assignments:
            if each not in self.steps:
                self._reassign(each)
        rewards = {
            ast.unparse(each.targets[0]): each.targets[0]
            for each in self.assignments
            if _field(each.targets[0]) == "reward"
        }
        for each in self.steps:
            # A reward that is worked out apart from the step is bound along with it.
            apart = [*rewards.values()] * (len(_parts(each)) == 1)
            layout = " ".join(_layout(_parts(each)) + ["reward"] * len(apart))
            each.targets = [ast.Tuple([*_parts(each), *apart], ast.Store())]
            each.value = _ask("step", layout, *action)
        self._end()
        self.loop.body.insert(0, ast.Expr(_ask("tick")))

    def _action(self) -> list[ast.expr]:
        value = self.steps[0].value
        before = (part for each in self.assignments for part in _parts(each))
        named = [each for each in ast.walk(value) if _field(each) in ("action", "next_action")]
        named += [each for each in before if _field(each) == "action"]
        passed = [
            each
            for each in getattr(value, "args", [])
            if not (words_in(each) <= set(self.states) or role_of(name_of(each)))
        ]
        return [
            ast.parse(ast.unparse(each), mode="eval").body for each in (named or passed[-1:])[:1]
        ]

    def _reassign(self, each: ast.Assign) -> None:
        parts, used = _parts(each), words_in(each.value)
        field = _field(parts[0]) if len(parts) == 1 else None
        within = each.lineno >= self.loop.lineno
        if field == "reward" and within and not used & {name_of(parts[0])}:
            each.value = _ask("latest", field)
        elif (
            field == "done"
            and each.lineno > self.line
            and not isinstance(each.value, ast.Constant | ast.BinOp)
        ):
            if not any(field_of(word) == "done" for word in used):
                each.value = _ask("latest", field)
        elif each.lineno < self.line and name_of(parts[0]) in self.states:
            question = "state" if within and "reset" not in used else "start"
            values = getattr(each.value, "elts", [ast.Constant(0)] * len(parts))
            given = [
                _ask(question, self.states[name]) if name in self.states else value
                for name, value in zip(map(name_of, parts), values, strict=False)
            ]
            if not self._is_derived(each.value):
                is_unpacked = hasattr(each.targets[0], "elts")
                each.value = (
                    ast.Tuple(given, ast.Load())
                    if is_unpacked
                    else _ask(question, self.states[name_of(parts[0])])
                )

    def _is_derived(self, value: ast.expr) -> bool:
        """From a state that the learner already holds."""
        held = (node for node in ast.walk(value) if isinstance(node, ast.Name | ast.Attribute))
        return any(name_of(n) in self.states and ast.unparse(n) in self.variables for n in held)

    def _end(self) -> None:
        """A test of the state that stops the loop is a test for the episode's end."""
        if isinstance(self.loop, ast.While) and self._tests_state(self.loop.test):
            self.loop.test = ast.UnaryOp(ast.Not(), _ask("is_over"))
        for each in _own(self.loop):
            if isinstance(each, ast.If) and self._tests_state(each.test):
                stored = (
                    part for s in each.body if isinstance(s, ast.Assign) for part in _parts(s)
                )
                if isinstance(each.body[-1], ast.Break) or "done" in map(_field, stored):
                    each.test = _ask("is_over")

    def _tests_state(self, test: ast.expr) -> bool:
        return bool(words_in(test) & set(self.states)) and HOST not in words_in(test)


def _excuse(holder: ast.AST, needed: set[str], may_return: bool) -> None:
    """Let each statement within it fail, unless it takes part in the learning."""
    for block in ("body", "orelse"):
        statements = getattr(holder, block, [])
        for index, each in enumerate(statements):
            if isinstance(
                each, ast.FunctionDef | ast.ClassDef | ast.Try | ast.Global | ast.Nonlocal
            ):
                continue
            if isinstance(each, ast.Return) and not may_return:
                continue
            _excuse(each, needed, may_return)
            rescue: list[ast.stmt] = [ast.Expr(_ask("excuse", _learns(each, needed)))]
            if isinstance(each, ast.Assign) and (instead := _substitute(each)):
                rescue = [ast.Assign(each.targets, instead)]
            rescue += [ast.Return()] * isinstance(each, ast.Return)
            handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, rescue)
            statements[index] = ast.copy_location(ast.Try([each], [handler], [], []), each)


def _learns(statement: ast.stmt, needed: set[str]) -> bool:
    for node in ast.walk(statement):
        if isinstance(node, ast.Break | ast.Continue) and not isinstance(statement, Loop):
            return True
        changed = name_of(node) if isinstance(getattr(node, "ctx", 0), ast.Store) else ""
        if isinstance(node, ast.Expr):  # a call may change what it is given
            if any(
                role_of(w) == "traces" or search("trace|elig", w) for w in words_in(node) - {"e"}
            ):
                return True
        elif changed in needed or (changed != "e" and role_of(changed) in ("traces", *TABLES)):
            return True
    return False


def _substitute(assignment: ast.Assign) -> ast.expr | None:
    """For an action that cannot be chosen, or a table whose size cannot be worked out."""
    target, value = assignment.targets[0], assignment.value
    if _field(target) in ("action", "next_action"):
        return _ask("action")
    if name_of(value) == "zeros" and isinstance(value, ast.Call) and value.args:
        paired = len(getattr(value.args[0], "elts", "")) > 1 or isinstance(value.args[0], ast.BinOp)
        return _ask("zeros", paired)
    return None
