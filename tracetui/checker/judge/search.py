"""Looks for the hypotheses that explain every record, the plainest first."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, product
from math import inf, isfinite

from tracetui.checker.judge.algorithms import CAUTIOUS, CONTROL, EXPECTED, PREDICTION, Algorithm
from tracetui.checker.judge.hypothesis import Hypothesis, Variants, hypotheses
from tracetui.checker.judge.replay import Replay, Undecided, replay
from tracetui.checker.judge.variants import (
    COUNTED,
    ROUND_EPSILONS,
    FallingAlpha,
    FallingEpsilon,
    Schedule,
    steady_epsilon,
)
from tracetui.checker.mistakes import MISTAKES
from tracetui.checker.mistakes.in_error import ChosenTwice, RowDelta, TerminalBootstrap
from tracetui.checker.mistakes.in_traces import TracesKept
from tracetui.checker.record import Evidence, Record

BUDGET = 60_000
"""Steps that may be replayed in search of a mistake's name: a second or two."""
LOG_BUDGET = 190_000
"""Those that may be replayed in search of the right algorithm that a log shows."""
SETTING_UP = 4
"""Starting a replay takes as long as so many steps."""
ENTRIES_A_STEP = 3000
"""So many more in a table make each step cost another."""
SHORT = 10


class Search:
    """`method` is the one that is demanded, if any."""

    def __init__(self, evidence: Evidence, method: str | None) -> None:
        self.evidence, self.records, self.method = evidence, evidence.records, method
        self.control = self.records[0].case.control
        self.is_log = bool(self.records[0].state_names)
        self.watched = any(record.after_each_step for record in self.records)
        self.algorithms = self._algorithms()
        self.mistakes = [mistake for mistake in MISTAKES if mistake.is_possible(self.records)]
        self.spent = 0
        self.unfinished = False
        """There was no time to try some right algorithm."""
        self._endings: dict[tuple[object, ...], list[Replay]] = {}
        self._order = list(self.records)

    def _algorithms(self) -> list[Algorithm]:
        """The right algorithms to try, the demanded one first."""
        known = CONTROL if self.control else PREDICTION
        known = tuple(
            algorithm
            for algorithm in known
            if algorithm.method == self.method or not algorithm.is_alias
        )
        if self.method:  # naive Q(λ) is then a faulty Sarsa(λ), or a faulty Watkins's Q(λ)
            known = tuple(algorithm for algorithm in known if algorithm.method != "naive")
        return sorted(known, key=lambda algorithm: algorithm.method != self.method)

    @property
    def allowances(self) -> list[Variants]:
        """Each set of provisos that the learner may be granted, the empty one first."""
        granted: list[type[Replay]] = []
        if self.evidence.terminals_were_filled:
            granted.append(TerminalBootstrap)
        if self.evidence.caller_may_clear:
            granted.append(TracesKept)
        return [some for count in range(3) for some in combinations(granted, count)]

    def best(self) -> list[Hypothesis]:
        """The hypotheses that fit, from the first round in which any does."""
        for round in self._rounds():
            if fits := self.fitting(round):
                return fits
        return []

    def _rounds(self) -> Iterator[Iterable[Hypothesis]]:
        """Rounds of hypotheses, from the plainest to those with the most freedom."""
        plain = self.allowances
        counted = [(*variants, rate) for rate in COUNTED for variants in plain]
        falling = [(*variants, FallingAlpha) for variants in plain if self.watched]
        mains = [algorithm for algorithm in self.algorithms if algorithm.is_main]
        firm = [mistake for mistake in self.mistakes if mistake is not ChosenTwice]

        for variants in (*plain, *counted):
            yield hypotheses(self.algorithms, (), variants)
        for variants in plain if self.control else ():
            yield from (hypotheses([EXPECTED], (), (*variants, *e)) for e in self._epsilons())
        for suspects, variants, mistake in product(self._suspects(), plain, firm):
            yield hypotheses(suspects, (mistake,), variants)
        for variants in falling:
            yield hypotheses(self.algorithms, (), variants)
        for variants in (*plain, *falling) if self.control and self.watched else ():
            yield hypotheses([CAUTIOUS], (), variants)
        if self.evidence.guesses:
            return  # nothing can make it wrong, and the rest are dear to try
        for variants in plain if ChosenTwice in self.mistakes else ():
            yield hypotheses(mains, (ChosenTwice,), variants)
        for variants, mistake in product(counted + falling, self.mistakes):
            yield hypotheses(mains, (mistake,), variants)
        yield from self._pairs(mains, plain if self.records[0].case.alpha else counted)

    def _epsilons(self) -> list[Variants]:
        """The variants of ε that Expected Sarsa(λ) may have."""
        given: list[Variants] = [()] if self.records[0].case.epsilon else []
        if self.watched:
            return [*given, (FallingEpsilon,)]
        return given or [(steady_epsilon(value),) for value in ROUND_EPSILONS]

    def _suspects(self) -> list[list[Algorithm]]:
        """The algorithms in which one mistake is looked for, the likeliest first."""
        first = self.algorithms[0].method
        others = [algorithm for algorithm in self.algorithms if algorithm.method != first]
        if self.control:
            others = [algorithm for algorithm in others if algorithm.is_main]
            if self.records[0].case.epsilon:
                others.append(EXPECTED)
        return [[algorithm for algorithm in self.algorithms if algorithm.method == first], others]

    def _pairs(
        self, algorithms: list[Algorithm], allowances: list[Variants]
    ) -> Iterator[Iterable[Hypothesis]]:
        pairs = list(combinations([m for m in self.mistakes if not m.hides_others], 2))
        # A δ for each action has another shape, and so combines in one order only.
        turned = [(second, first) for first, second in pairs if RowDelta not in (first, second)]
        for ordered, algorithm in product((pairs, turned), algorithms):
            for pair, variants in product(ordered, allowances):
                if self.spent >= BUDGET:
                    return
                yield hypotheses([algorithm], pair, variants)

    def fitting(self, candidates: Iterable[Hypothesis]) -> list[Hypothesis]:
        """The candidates that explain every record. Those past the budget are not tried."""
        fits: list[Hypothesis] = []
        for candidate in candidates:
            if self._can_afford(candidate, is_needed=not fits):
                if self.fits(candidate):
                    fits.append(candidate)
            elif not fits and self._must_be_tried(candidate):
                self.unfinished = True
        return fits

    def _must_be_tried(self, candidate: Hypothesis) -> bool:
        """Whether it is a right algorithm, as demanded, with the step size that was given."""
        if candidate.mistakes or self.method not in (None, candidate.algorithm.method):
            return False
        is_counted = any(variant in COUNTED for variant in candidate.variants)
        return is_counted == (self.records[0].case.alpha is None)

    def _can_afford(self, candidate: Hypothesis, is_needed: bool) -> bool:
        if self.is_log and self.was_replayed(candidate):
            return True
        if candidate.mistakes or (self.is_log and not is_needed):
            return self.spent < BUDGET
        return not self.is_log or self.spent < LOG_BUDGET

    def was_replayed(self, hypothesis: Hypothesis) -> bool:
        return (hypothesis.rules, hypothesis.trace, self.records[0]) in self._endings

    def fits(self, hypothesis: Hypothesis, may_prune: bool = True) -> bool:
        matches = []
        for index, record in enumerate(self._order):
            if self.refutes(record, hypothesis, may_prune):
                if record.case.length < SHORT:  # it may well refute the next one too, and cheaply
                    self._order.insert(0, self._order.pop(index))
                return False
            matches += self._matches(hypothesis, record, may_prune)[:1]
        if not matches or not hypothesis.rules.fit_together(matches):
            return False
        if not hypothesis.mistakes:
            return True
        # It must account for a record that is wrong, and not just leave that one open.
        failure = self.first_failure(hypothesis._replace(mistakes=()))
        return failure is not None and bool(self._matches(hypothesis, failure))

    def refutes(self, record: Record, hypothesis: Hypothesis, may_prune: bool = True) -> bool:
        if not self.endings(hypothesis, record):  # too much was left open to tell
            return bool(record.after_each_step)
        return not self._matches(hypothesis, record, may_prune)

    def first_failure(self, hypothesis: Hypothesis) -> Record | None:
        return next((record for record in self.records if self.refutes(record, hypothesis)), None)

    def distance(self, hypothesis: Hypothesis) -> float:
        """How far its values are from the learner's, over a sample of the records."""
        total = 0.0
        for record in self.records[:: -max(len(self.records) // 6, 1)]:
            misses = [abs(e.table - record.values).max() for e in self.endings(hypothesis, record)]
            total += min(misses, default=0) / (record.scale or 1)
        return round(total, 6) if isfinite(total) else inf

    def _matches(
        self, hypothesis: Hypothesis, record: Record, may_prune: bool = True
    ) -> list[Replay]:
        # A schedule is held to each step, with a slack of its own.
        may_prune = may_prune or issubclass(hypothesis.rules, Schedule)
        endings = self.endings(hypothesis, record)
        return [ending for ending in endings if ending.agrees(record.values, may_prune)]

    def endings(self, hypothesis: Hypothesis, record: Record) -> list[Replay]:
        """The replays at the record's end. There are none where it leaves too much open."""
        key = hypothesis.rules, hypothesis.trace, record
        if key not in self._endings:
            endings = []
            with suppress(Undecided):
                endings = replay(hypothesis.rules, record, hypothesis.trace)
            steps = endings[0].steps if endings else record.case.length
            self.spent += SETTING_UP + steps * (1 + record.initial.size // ENTRIES_A_STEP)
            self._endings[key] = endings
        return self._endings[key]
