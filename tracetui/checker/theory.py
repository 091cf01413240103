"""An algorithm with its trace, its mistakes and its habits: what a record is held against."""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations
from typing import Any, NamedTuple

from tracetui.checker.algorithms import Algorithm
from tracetui.checker.mistakes.base import Mistake
from tracetui.checker.replay import Replay, combined


class Theory(NamedTuple):
    """One account of what a learner does."""

    algorithm: Algorithm
    trace: str | None
    mistakes: tuple[type[Mistake], ...] = ()
    habits: tuple[type[Replay], ...] = ()
    """Departures that are no mistakes."""

    @property
    def rules(self) -> type[Replay]:
        parts: tuple[Any, ...] = (*self.mistakes, *self.habits, self.algorithm.rules)
        return combined(parts)

    @property
    def title(self) -> str:
        return self.algorithm.describe(self.trace)


def theories_of(
    algorithms: Iterable[Algorithm],
    mistakes: tuple[type[Mistake], ...],
    habits: tuple[type[Replay], ...],
) -> Iterator[Theory]:
    parts = combinations(chain(mistakes, habits), 2)
    if not any(issubclass(a, b) or issubclass(b, a) for a, b in parts):
        for algorithm in algorithms:
            for trace in algorithm.traces:
                if all(each.only_in in (None, algorithm.method, trace) for each in mistakes):
                    yield Theory(algorithm, trace, mistakes, habits)
