"""Parses a learner's source, and reads the names in it."""

import ast
import re

NOT_PYTHON_3 = re.compile(r"""(\s*)([%!?]|\w+\s*=\s*[%!]|print\s+[^\s(=]|print\s*["']|pip )""")
"""A notebook's magics, and Python 2's print."""


def tree_of(source: str, name: str) -> ast.Module:
    lines = source.split("\n")
    while True:
        try:
            return ast.parse("\n".join(lines), name)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            if not (match := NOT_PYTHON_3.match(lines[index])):
                raise
            lines[index] = f"{match[1]}pass"


def name_of(node: ast.AST) -> str:
    """`self.Q[s][a]` is Q, and `np.clip(x)` is clip."""
    if isinstance(node, ast.Subscript | ast.Call):
        return name_of(node.value if isinstance(node, ast.Subscript) else node.func)
    return getattr(node, "id", None) or getattr(node, "attr", "")


def words_in(node: ast.AST) -> set[str]:
    fields = "id", "attr", "arg", "name"
    return {word for n in ast.walk(node) for f in fields if (word := getattr(n, f, None))}
