"""Puts into words what the search has found."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tracetui.checker.judge.algorithms import CONTROL, EXPECTED, PREDICTION
from tracetui.checker.judge.counterexample import counterexample
from tracetui.checker.judge.hypothesis import Hypothesis, hypotheses
from tracetui.checker.judge.replay import FAINT
from tracetui.checker.judge.search import Search
from tracetui.checker.judge.variants import PROVISOS, QUALIFIERS, FallingAlpha, Schedule
from tracetui.checker.record import Evidence
from tracetui.checker.verdict import Counterexample, Verdict

LETTERS = {"gamma": "γ", "lam": "λ"}
TITLES = {algorithm.method: algorithm.title for algorithm in (*CONTROL, *PREDICTION)}
FORMS_OF_SARSA = ("sarsa", "offline-sarsa", "lambda-return", "expected-sarsa")
"""What a learner that is only named Sarsa may be."""


class Demands(NamedTuple):
    method: str | None = None
    trace: str | None = None


@np.errstate(all="ignore")
def judge(evidence: Evidence, name: str, demands: Demands) -> Verdict:
    """The verdict has no file yet."""
    verdicts = []
    for gamma in (None, *evidence.other_gammas):
        records = evidence.records
        if gamma is not None:
            records = [replace(r, case=replace(r.case, gamma=gamma)) for r in records]
        verdicts.append(Judge(replace(evidence, records=records), name, demands).verdict())
        if verdicts[-1].method:  # some algorithm fits, with a mistake or without
            return verdicts[-1]
    return verdicts[0]


def demanded_by(name: str) -> str | None:
    """Sarsa or Watkins, as a whole word. A method's name says more than its class's."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition(".")[2])
    said = {word.lower() for word in words} & {"sarsa", "watkins"}
    return said.pop() if len(said) == 1 else None


class Judge:
    def __init__(self, evidence: Evidence, name: str, demands: Demands) -> None:
        self.evidence, self.name, self.demands = evidence, name, demands
        self.case = evidence.records[0].case
        self.method = demands.method or (demanded_by(name) if self.case.control else None)
        self.search = Search(evidence, self.method)

    def verdict(self) -> Verdict:
        if self.demands.trace == "clearing" and not self.case.control:
            return self._unusable("--trace clearing has no meaning for TD(λ)")
        fits = self.search.best()
        if not fits:
            return self._unknown()
        return self._mistaken(fits) if fits[0].mistakes else self._known(fits)

    def _known(self, fits: list[Hypothesis]) -> Verdict:
        """The verdict on a right algorithm, though perhaps not the one demanded."""
        exact = [fit for fit in fits if self.search.fits(fit, may_prune=False)]
        fits = exact or fits
        by_name = self.method == "sarsa" and not self.demands.method
        methods = FORMS_OF_SARSA if by_name else (self.method,)
        as_method = [fit for fit in fits if not self.method or fit.algorithm.method in methods]
        as_asked = [fit for fit in as_method if self.demands.trace in (None, fit.trace)]
        found = (as_asked or as_method or fits)[0]
        if not as_asked:
            wanted = TITLES[self.method or found.algorithm.method]
            if as_method:
                trace = self.demands.trace
                wanted = f"{trace} ones" if found.trace else f"a method with {trace} traces"
            wrong = self._verdict("wrong", f"it is {found.title}, not {wanted}", found)
            return replace(wrong, counterexample=self._example(found))
        if self.evidence.oddities:
            oddity = self.evidence.oddities[0]
            summary = f"it updates as {found.title} does, but {oddity}, which may be meant"
            return self._verdict("differs", summary, found)
        pruning = () if exact else (f"it drops traces below {FAINT:g}",)
        verdict = self._verdict("right", self._description(found, fits), found, pruning)
        return replace(verdict, trace=found.trace if self.demands.trace else _shared_trace(fits))

    def _description(self, found: Hypothesis, fits: list[Hypothesis]) -> str:
        parts = [found.title]
        for variant in found.variants:
            if variant is FallingAlpha and self.case.alpha is None:
                parts.append("with a step size of its own")
            elif variant in QUALIFIERS:
                parts.append(QUALIFIERS[variant])
        fixed = [f"{LETTERS[name]} = {getattr(self.case, name):g}" for name in self.evidence.fixed]
        if fixed:
            parts.append(f"for {' and '.join(fixed)}")
        description = ", ".join(parts)
        # An alias always fits along with the algorithm that has its values.
        if found.algorithm.is_alias and sum(not fit.algorithm.is_alias for fit in fits) == 1:
            return description
        others = dict.fromkeys(fit.title for fit in fits if fit.title != found.title)
        if others:
            description += f"; these episodes cannot tell it from {' or '.join(others)}"
        return description

    def _mistaken(self, fits: list[Hypothesis]) -> Verdict:
        found = fits[0]
        names = [mistake.name for mistake in found.mistakes]
        artefacts = [why for name, why in self.evidence.artefacts.items() if name in names]
        if doubts := self.evidence.guesses + artefacts:
            return self._unusable(doubts[0])
        summary = ", and ".join(names)
        advice = dict.fromkeys(mistake.__doc__ or "" for mistake in found.mistakes)
        return replace(
            self._verdict("wrong", summary, found),
            trace=_shared_trace([fit for fit in fits if fit.algorithm is found.algorithm]),
            mistake=summary,
            advice="\n".join(advice),
            counterexample=self._example(found),
        )

    def _unknown(self) -> Verdict:
        if self.evidence.guesses:
            return self._unusable(self.evidence.guesses[0])
        if self.search.unfinished:
            return self._unusable(
                "the log is too long to try every algorithm on; give --method, or fewer episodes"
            )
        example = self._nearest()
        if example is None:
            return self._unusable("too many of its next actions are not on record")
        what = "it is none of the algorithms that the checker knows"
        if self.evidence.oddities:
            what = self.evidence.oddities[0]
        elif self._left_open():
            what = "it is none of the algorithms that could be tried on it"
        summary = f"{what}, which may be meant; the nearest is {example.held_against}"
        return replace(self._verdict("differs", summary), counterexample=example)

    def _candidates(self) -> list[Hypothesis]:
        """The right algorithms that it may be held against."""
        search, algorithms = self.search, self.search.algorithms
        if self.method:
            demanded = [algorithm for algorithm in algorithms if algorithm.method == self.method]
            algorithms = demanded or algorithms
        elif self.case.control and self.case.epsilon:
            algorithms = [*algorithms, EXPECTED]
        return [
            right
            for variants in search.allowances
            for right in hypotheses(algorithms, (), variants)
            if search.was_replayed(right) or not search.is_log
        ]

    def _left_open(self) -> list[Hypothesis]:
        """The candidates that no record bears out or refutes."""
        return [right for right in self._candidates() if not self.search.first_failure(right)]

    def _nearest(self) -> Counterexample | None:
        """A counterexample to the right algorithm that it follows longest, then misses least."""
        search, left_open = self.search, self._left_open()
        places = {}
        for right in self._candidates():
            if failure := search.first_failure(right):
                places[right] = search.records.index(failure)
        if not places or any(right.algorithm.is_main for right in left_open):
            return None
        last = max(places.values())
        longest = [right for right, place in places.items() if place == last]
        # Unless another is clearly nearer, the plainest is kept.
        least = min(map(search.distance, longest))
        nearest = next(right for right in longest if search.distance(right) <= 2 * least)
        return counterexample(search.records[last], nearest)

    def _example(self, found: Hypothesis) -> Counterexample | None:
        """A counterexample to the algorithm that is demanded, or else to the one found."""
        algorithm = found.algorithm
        if self.method and not (found.mistakes and algorithm is EXPECTED):
            demanded = (known for known in self.search.algorithms if known.method == self.method)
            algorithm = next(demanded, algorithm)
        traces = self.demands.trace, found.trace, algorithm.traces[0]
        trace = next(trace for trace in traces if trace in algorithm.traces)
        if any(issubclass(variant, Schedule) for variant in found.variants):
            return None  # its own schedule, and not its mistake, would be what differs
        right = Hypothesis(algorithm, trace, (), found.variants)
        record = self.search.first_failure(right)
        return counterexample(record, right) if record else None

    def _verdict(
        self,
        status: str,
        summary: str,
        found: Hypothesis | None = None,
        more_provisos: tuple[str, ...] = (),
    ) -> Verdict:
        provisos = [*self.evidence.provisos, *more_provisos]
        verdict = Verdict("", self.name, status, summary, notes=tuple(self.evidence.notes))
        if found is not None:
            provisos += [PROVISOS[variant] for variant in found.variants if variant in PROVISOS]
            provisos += filter(None, [found.algorithm.proviso])
            verdict = replace(verdict, trace=found.trace, method=found.algorithm.method)
        return verdict.provided_that(*provisos)

    def _unusable(self, why: str) -> Verdict:
        return Verdict("", self.name, "unusable", why)


def _shared_trace(fits: list[Hypothesis]) -> str | None:
    traces = {fit.trace for fit in fits}
    return traces.pop() if len(traces) == 1 else None
