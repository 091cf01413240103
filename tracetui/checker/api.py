"""`tracetui.check`, and what the command shares with it."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tracetui.checker.adapters.spellings import QUANTITIES
from tracetui.checker.folders import expand
from tracetui.checker.judge.algorithms import METHODS, PAIRED
from tracetui.checker.judge.judge import Demands
from tracetui.checker.running import CheckTarget, Request, check_all
from tracetui.checker.verdict import Verdict
from tracetui.errors import Mention, Refusal, as_keywords, quoted
from tracetui.settings.options import read_named
from tracetui.settings.parsing import choice, number

TRACES = (*PAIRED, "dutch")


def check(
    target: str | os.PathLike[str] | Callable[..., Any],
    trace: str | None = None,
    timeout: float = 10.0,
    method: str | None = None,
    names: Mapping[str, str] | None = None,
) -> list[Verdict]:
    """Check a function, a class, `FILE`, `FILE:name` or a folder: a verdict for each learner.

    The code is run, in a process of its own. `names` is as --name, such as {"lambda": "rate"}.
    """
    if isinstance(target, str | os.PathLike):
        targets: list[CheckTarget] = [*expand(os.fspath(target))]
    elif callable(target) and not isinstance(target, type(print)):
        targets = [target]
    else:
        raise Refusal("check takes a Python function, a class, or the name of a file or folder")
    bindings = [f"{quantity}={name}" for quantity, name in (names or {}).items()]
    with as_keywords(method=method, trace=trace, timeout=timeout, name=names):
        request = read_request(method, trace, timeout, bindings)
    return check_all(targets, request)


def read_request(
    method: str | None, trace: str | None, timeout: object, bindings: Iterable[str]
) -> Request:
    demands = Demands(
        None if method is None else read_named(Mention("method"), choice(METHODS), method),
        None if trace is None else read_named(Mention("trace"), choice(TRACES), trace),
    )
    names: dict[str, str] = {}
    for binding in bindings:
        name, quantity = read_named(Mention("name"), _read_binding, binding)
        if names.setdefault(name, quantity) != quantity:
            raise Refusal(
                Mention("name"), f": {quoted(name)} cannot be both {names[name]} and {quantity}"
            )
    return Request(demands, read_named(Mention("timeout"), number(0.1, 3600), timeout), names)


def _read_binding(text: str) -> tuple[str, str]:
    quantity, _, name = map(str.strip, text.partition("="))
    if not name.isidentifier():
        raise Refusal(f"{quoted(text)} is not a quantity and your name for it, as in lambda=rate")
    spellings = {known.lower(): known for known in QUANTITIES} | {"lam": "lambda"}
    if quantity.lower() not in spellings:
        raise Refusal(f"{quoted(quantity)} is not one of {', '.join(QUANTITIES)}")
    return name, spellings[quantity.lower()]
