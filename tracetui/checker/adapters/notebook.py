"""A notebook's cells, as the Python that IPython would run."""

import ast
import json
import re
from collections.abc import Iterator

from tracetui.errors import Refusal, quoted

RUN_THEIR_BODY = ("time", "capture", "prun")
"""Of the cell magics. Any other, such as %%script or %%writefile, defines nothing."""
CELL_MAGIC = re.compile(r"\A\s*%%(\w*).*")
TIMED = re.compile(r"(\s*)%(?:time|prun) +(.*)")
SHELL_OR_MAGIC = re.compile(r"(\s*)(?:[%!?]|\w+\s*=\s*[%!]|pip |[\w.]+\?+\s*$)")


def code_cells(text: str, file: str) -> Iterator[tuple[int, str]]:
    """The source of each cell that is run, with its number among all the cells."""
    try:
        cells = [
            (number, "".join(cell["source"]))
            for number, cell in enumerate(json.loads(text)["cells"], 1)
            if cell["cell_type"] == "code"
        ]
    except ValueError, LookupError, TypeError:
        raise Refusal(f"{quoted(file)} is not a Jupyter notebook of format 4") from None
    for number, source in cells:
        magic = CELL_MAGIC.match(source)
        if magic is None:
            yield number, _without_magics(source)
        elif magic[1] in RUN_THEIR_BODY:
            yield number, _without_magics("\n" * magic[0].count("\n") + source[magic.end() :])


def _without_magics(source: str) -> str:
    """Only a line that Python cannot read is taken for one, so a lone `% 2` stays."""
    lines = source.split("\n")
    while True:
        try:
            ast.parse("\n".join(lines))
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            if timed := TIMED.match(lines[index]):
                lines[index] = timed[1] + timed[2]
                continue
            if magic := SHELL_OR_MAGIC.match(lines[index]):
                lines[index] = f"{magic[1]}pass"
                continue
        return "\n".join(lines)


def may_define(source: str) -> set[str]:
    """The names that a cell which cannot be read seems meant to define."""
    return set(re.findall(r"(?m)^\W*?(?:\w+ +)?(\w+) *(?:[(:]|[-+*/]?=)", source))
