"""A user's own trace function: loading it, calling it safely, and sending it to workers."""

import os
import pickle
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import count
from types import CodeType, ModuleType
from typing import Any, Self

import numpy as np

from tracetui.arrays import Floats, Number
from tracetui.errors import Refusal, inert, quoted
from tracetui.files import may_run_code, read_text
from tracetui.learning.traces import Trace
from tracetui.settings.time_limit import OutOfTime, within
lazy from tracetui.packing import pack

CALL_SECONDS = 2.0
LOAD_SECONDS = 20.0
"""The file may import something large."""


class OwnTrace(str):
    """It reads as its name, like the built-in traces, and carries its function."""

    function: Callable[..., Any]
    source: str | None

    def __new__(cls, name: str, function: Callable[..., Any], source: str | None = None) -> Self:
        self = super().__new__(cls, name)
        self.function, self.source = function, source
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OwnTrace) and self.function == other.function

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return super().__hash__()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.source is not None:
            return _from_source, (str(self), self.source)
        try:
            return _unpack, (str(self), pack(self.function).data)
        except Exception as error:
            raise Refusal(f"the trace {quoted(self)} cannot go to a worker: {error}") from None

    @property
    def travels_whole(self) -> bool:
        """Whether a fresh process would get the very same function."""
        try:
            return self.source is not None or pack(self.function).self_contained
        except Exception:
            return False

    def __deepcopy__(self, memo: object) -> Self:
        return self


def from_function(function: Callable[..., Any]) -> OwnTrace:
    return OwnTrace(getattr(function, "__name__", type(function).__name__), function)


def told_apart(traces: Iterable[str]) -> tuple[str, ...]:
    """Functions that share a name, as lambdas do, are numbered."""
    given = list(traces)
    names = list(map(str, given))
    return tuple(
        OwnTrace(f"{trace} {index}", trace.function)
        if isinstance(trace, OwnTrace) and names.count(str(trace)) > 1
        else trace
        for index, trace in enumerate(given, 1)
    )


def from_file(text: str) -> OwnTrace:
    """FILE.py:name. The file is run."""
    may_run_code(text)
    file, _, name = text.strip().rpartition(":")
    if not file.endswith(".py"):
        raise Refusal(f"name the function too, as in {quoted(f'{text.strip()}:my_trace')}")
    return _from_source(f"{file}:{name}", read_text(file))


@lru_cache(maxsize=32)
def _from_source(label: str, source: str) -> OwnTrace:
    file, _, name = label.rpartition(":")
    module = sys.modules["own_trace"] = ModuleType("own_trace")
    module.__file__ = file
    vars(module)["print"] = lambda *given, **more: print(*given, **{"file": sys.stderr} | more)
    sys.path.append(os.path.dirname(os.path.abspath(os.path.expanduser(file))))
    try:
        within(LOAD_SECONDS, exec, compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit, OutOfTime) as error:
        raise Refusal(f"{quoted(file)}{_failure(error, file)}") from None
    function = getattr(module, name, None)
    if not callable(function):
        raise Refusal(f"{quoted(file)} defines no function {quoted(name)}")
    return OwnTrace(label, function, source)


def _failure(error: BaseException, file: str) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    if isinstance(error, SyntaxError) and not lines:
        return f" line {error.lineno}: SyntaxError: {error.msg}"
    kind = "" if isinstance(error, OutOfTime) else f"{type(error).__name__}: "
    cause = inert(f"{kind}{error}"[:200])
    return f" line {lines[-1]}: {cause}" if lines else f": {cause}"


@lru_cache(maxsize=32)
def guarded(own: OwnTrace, features: int) -> Trace:
    """The function as a method calls it. It promises nothing, so it takes the plain path."""
    batches = _takes_batches(own, features)
    turns = count()

    def rule(z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        new = np.zeros_like(z)
        real = np.s_[..., :features]  # it never sees the spare features
        given = z[real], np.broadcast_to(x, z.shape)[real], decay, alpha
        if not batches or z[..., 0].size == 1:
            new[real] = _call_each(own, *given)
            return _without_nan(own, new, z, x)
        new[real] = _call(own, *given)
        one = np.unravel_index(next(turns) % z[..., 0].size, z.shape[:-1])
        alone = (np.broadcast_to(part, (*z.shape[:-1], np.shape(part)[-1]))[one] for part in given)
        if not _same(_call_each(own, *alone), new[real][one]):
            raise Refusal(
                f"the trace {quoted(own)} mixes up learners that are side by side; "
                "work along the last axis, as in z.max(axis=-1, keepdims=True)"
            )
        return _without_nan(own, new, z, x)

    return Trace(rule, decays_unused=False, uses_alpha=True)


def _without_nan(own: OwnTrace, new: Floats, z: Floats, x: Floats) -> Floats:
    """`new`, refused if it has NaN, unless that learner has blown up or has no features left."""
    lost = np.isnan(new)
    if lost.any():
        sound = (np.abs(z) < 1e100).all(-1) & x.any(-1)
        if (lost.any(-1) & sound).any():
            raise _bad_result(own, "NaN, as 0/0 gives")
    return new


def _code(own: OwnTrace) -> CodeType | None:
    return getattr(getattr(own.function, "func", own.function), "__code__", None)


def _bad_result(own: OwnTrace, found: str) -> Refusal:
    code = _code(own)
    where = f" line {code.co_firstlineno}" if code else ""
    return Refusal(f"the trace {quoted(own)}{where}: it returned {found}")


def _same(one: Floats, other: Floats) -> bool:
    """Whether they agree but for rounding. Overflow may differ with the order of a sum."""
    return not (np.abs(one - other) > 1e-9 * np.abs(other).max()).any()


def _call(own: OwnTrace, z: Floats, x: Floats, decay: Any, alpha: Any) -> Floats:
    copies = z.copy("K"), x.copy("K"), decay * 1, alpha * 1  # it may change them
    try:
        given = within(CALL_SECONDS, own.function, *copies)
        new: Floats = np.asarray(np.nan if given is None else given, float)
    except (Exception, SystemExit, OutOfTime) as error:
        code = _code(own)
        file = code.co_filename if code else ""
        raise Refusal(f"the trace {quoted(own)}{_failure(error, file)}") from None
    if new.shape != z.shape:
        found = "nothing" if given is None else f"the shape {new.shape}"
        raise _bad_result(own, f"{found}, and z is {z.shape}")
    return new


def _call_each(own: OwnTrace, z: Floats, x: Floats, decay: Any, alpha: Any) -> Floats:
    new, learners = np.empty_like(z), (*z.shape[:-1], 1)
    decays, alphas = np.full(learners, decay)[..., 0], np.full(learners, alpha)[..., 0]
    for one in np.ndindex(z.shape[:-1]):
        new[one] = _call(own, z[one], x[one], decays[one], alphas[one])
    return new


def _takes_batches(own: OwnTrace, features: int) -> bool:
    """Whether it keeps the learners of a batch apart, as one with `z.max()` would not."""
    rng = np.random.default_rng(0)
    shape = 7, 3, features
    one_hot = 1.0 * (rng.integers(features, size=(7, 3, 1)) == np.arange(features))
    for sizes in (1, np.array([0, 1e-3, 0.1, 1, 3, 10, 1e3])[:, None, None]):
        for x in (one_hot, np.maximum.accumulate(one_hot, -1) * rng.random((7, 3, 1))):
            z = rng.random(shape) * sizes
            decay, alpha = rng.random((2, 7, 3, 1))
            with suppress(Refusal), np.errstate(all="ignore"):
                given = own, z, x, decay[:, :1], alpha
                if np.allclose(_call(*given), _call_each(*given), 1e-12, 0, equal_nan=True):
                    continue
            return False
    return True


def _unpack(name: str, packed: bytes) -> OwnTrace:
    return OwnTrace(name, pickle.loads(packed))
