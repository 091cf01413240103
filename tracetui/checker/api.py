"""`tracetui.check`."""

import os

from tracetui.checker.verdict import Verdict, check_file, expand, read_demands
from tracetui.errors import Refusal


def check(
    target: str | os.PathLike[str],
    trace: str | None = None,
    timeout: float = 10.0,
    method: str | None = None,
) -> list[Verdict]:
    """Check `FILE.py`, `FILE.py:name` or a folder: a verdict for each function. Files are run."""
    if not isinstance(target, str | os.PathLike):
        raise Refusal("check takes the name of a file, such as 'my_td.py' or 'my_td.py:name'")
    demands = read_demands(trace, timeout, method)
    return [verdict for each in expand(os.fspath(target)) for verdict in check_file(each, *demands)]
