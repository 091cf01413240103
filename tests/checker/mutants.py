"""One-line changes to a program, and a plain harness that tells which of them matter.

The harness shares nothing with the checker: it has its own world, and compares what comes back.
"""

import ast
import copy
import random
import signal
import warnings
from types import SimpleNamespace

import numpy as np

OPERATORS = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add, ast.Div),
    ast.Or: (ast.And,),
    ast.Eq: (ast.NotEq, ast.Lt),
}
LOOK_ALIKES = [
    ("s", "s2"),
    ("a", "a2"),
    ("V", "z"),
    ("v", "v2"),
    ("alpha", "gamma", "lam"),
    ("r", "delta"),
    ("done", "truncated", "over"),
]
WRAPPERS = ("min(3, {})", "np.clip({}, -2, 2)", "np.round({}, 3)", "abs({})", "0.999 * ({})")
DRAWS = ("reset(", "policy(", "choose(", "act(", "sample(")
"""To make one of these calls twice changes the random numbers, and not the algorithm."""
RETURNS = ("-({})", "({}) * 2", "z", "None", "({})[1:]", "({})[::-1]", "np.zeros_like({})")


def _replacements(node, names):
    """The texts that could stand in this node's place."""
    text = ast.unparse(node)
    for kind in OPERATORS.get(type(getattr(node, "ops", [getattr(node, "op", None)])[0]), ()):
        changed = copy.copy(node)
        changed.op, changed.ops = kind(), [kind()]
        yield ast.unparse(changed)
    match node:
        case ast.Constant(value=bool() as value):
            yield str(not value)
        case ast.Constant(value=int() | float() as value):
            yield from (str(value + 1), str(value - 1), str(value + 0.5))
        case ast.Name(id=name):
            yield from (n for group in LOOK_ALIKES if name in group for n in group if n in names)
        case ast.Attribute(attr=name):
            others = (n for group in LOOK_ALIKES if name in group for n in group if n in names)
            yield from (f"{ast.unparse(node.value)}.{other}" for other in others)
        case ast.UnaryOp(operand=operand):
            yield ast.unparse(operand)
        case ast.BinOp(left=left, right=right):
            yield from (ast.unparse(left), ast.unparse(right))
        case ast.Subscript(value=table, slice=ast.Name(id=index)):
            yield from (f"{ast.unparse(table)}[{index} {change}]" for change in ("+ 1", "- 1"))
        case ast.Return(value=value):
            yield from (f"return {form.format(ast.unparse(value))}" for form in RETURNS)
        case ast.AugAssign(target=target, op=op, value=value):
            yield f"{ast.unparse(target)} = {ast.unparse(value)}"
            whole = ast.unparse(ast.BinOp(target, op, value))
            yield from (f"{ast.unparse(target)} = {form.format(whole)}" for form in WRAPPERS)
        case ast.Assign(targets=[ast.Name(id="delta")], value=value):
            yield from (f"delta = {form.format(ast.unparse(value))}" for form in WRAPPERS)
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Return | ast.Break):
        yield from ("pass", f"{text}; print(dleta)")
        if not any(call in text for call in DRAWS):
            yield f"{text}; {text}"


def mutants(source):
    """Lines with `# fixed` or `def` in them are left alone."""
    tree, lines, found = ast.parse(source), source.split("\n"), {}
    names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(tree)}
    fixed = {at for at, line in enumerate(lines) if "# fixed" in line or "def " in line}
    for node in ast.walk(tree):
        at = getattr(node, "lineno", 0) - 1
        if isinstance(node, ast.expr | ast.stmt) and at == node.end_lineno - 1 and at not in fixed:
            start, end = lines[at][: node.col_offset], lines[at][node.end_col_offset :]
            for text in _replacements(node, names):
                found[at, f"{start}{text}{end}"] = [f"{start}{text}{end}"]
    for at in range(len(lines) - 1):
        if not {at, at + 1} & fixed:
            found[at, f"{lines[at + 1]} <-> {lines[at]}"] = [lines[at + 1], lines[at]]
    for (at, change), new in found.items():
        mutant = "\n".join(lines[:at] + new + lines[at + len(new) :])
        try:
            compile(mutant, "mutant", "exec")
        except SyntaxError:
            continue
        if mutant != source:
            yield f"line {at + 1}: {' '.join(change.split())}", mutant


class World:
    """Nine states, of which the last is terminal. Where a step leads depends on the action."""

    n_states, n_actions = 9, 3
    observation_space = SimpleNamespace(n=9)

    def __init__(self, values_a_step):
        self.random, self.values_a_step = random.Random(5), values_a_step
        self.action_space = SimpleNamespace(n=3, sample=lambda: self.random.randrange(3))

    def reset(self):
        self.state, self.age = self.random.randrange(4), 0
        return (self.state, {}) if self.values_a_step == 5 else self.state

    def policy(self, state):
        return (state + self.random.randrange(2)) % 3

    def step(self, action):
        assert self.state != 8 and action in range(3)
        self.state = min(max(self.state + self.random.choice((-1, 0, 0, 1)) + action // 2, 0), 8)
        self.age += 1
        reward, done = self.random.gauss(-0.5, 3), self.state == 8
        more = {3: (), 4: ({},), 5: (self.age >= 30 and not done, {})}[self.values_a_step]
        return self.state, reward, done, *more

    def episode(self):
        state, done = self.reset(), False
        while not done:
            next_state, reward, done = self.step(self.policy(state))
            yield state, reward, next_state
            state = next_state

    def features(self, state):
        return np.eye(9)[state] * (state != 8)


def behaviour(source, run):
    """What `run(namespace, α, γ, λ)` gives under two settings, or None if it fails."""

    def too_long(*_):
        raise TimeoutError

    handler = signal.signal(signal.SIGVTALRM, too_long)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
    results = []
    try:
        for numbers in ((0.1, 0.95, 0.9), (0.3, 0.7, 0.5)):
            np.random.seed(0)
            with warnings.catch_warnings(action="ignore"):
                exec(source, namespace := {"print": lambda *_: None})
                result = run(namespace, *numbers)
            if isinstance(result, dict):
                result = [result.get(state, 0.0) for state in range(9)]
            results.append(np.array(result, float).ravel())
    except Exception:
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
    return np.concatenate(results)


def behave_alike(one, other):
    return other is not None and one.shape == other.shape and np.allclose(one, other, 1e-9, 1e-9)
