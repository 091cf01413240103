"""An algorithm with its trace, its mistakes and its variants: what a record is held against."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

from tracetui.checker.judge.algorithms import Algorithm
from tracetui.checker.judge.replay import Replay, combined
from tracetui.checker.mistakes.base import Mistake

type Variants = tuple[type[Replay], ...]


class Hypothesis(NamedTuple):
    algorithm: Algorithm
    trace: str | None
    mistakes: tuple[type[Mistake], ...] = ()
    variants: Variants = ()

    @property
    def rules(self) -> type[Replay]:
        parts: tuple[Any, ...] = (*self.mistakes, *self.variants, self.algorithm.rules)
        return combined(parts)

    @property
    def title(self) -> str:
        return self.algorithm.describe(self.trace)


def hypotheses(
    algorithms: Iterable[Algorithm],
    mistakes: tuple[type[Mistake], ...] = (),
    variants: Variants = (),
) -> Iterator[Hypothesis]:
    """One hypothesis for each algorithm and trace that these mistakes and variants go with."""
    for one, other in combinations((*mistakes, *variants), 2):
        if issubclass(one, other) or issubclass(other, one):
            return
    for algorithm in algorithms:
        for trace in algorithm.traces:
            if all(mistake.only_in in (None, algorithm.method, trace) for mistake in mistakes):
                yield Hypothesis(algorithm, trace, mistakes, variants)
