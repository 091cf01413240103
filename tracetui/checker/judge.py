"""Decides which algorithm a learner is, or what is wrong with it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from tracetui.checker.algorithms import CAUTIOUS, CONTROL, EXPECTED, PREDICTION
from tracetui.checker.counterexample import counterexample
from tracetui.checker.mistakes import MISTAKES
from tracetui.checker.mistakes.in_error import ChosenTwice, RowDelta
from tracetui.checker.mistakes.in_traces import TracesKept
from tracetui.checker.mistakes.in_update import ValuesReset
from tracetui.checker.record import Evidence, Record
from tracetui.checker.replay import Replay, Undecided, replay
from tracetui.checker.step_sizes import COUNTED, CurrentCount, Fitted, OwnCount
from tracetui.checker.theory import Theory, theories_of
from tracetui.checker.verdict import Counterexample, Verdict

BUDGET = 60_000
"""Steps that may be replayed in search of a mistake's name: a second or two."""
LOG_BUDGET = 190_000
"""Those that may be replayed in search of the right algorithm that a log shows."""
SETTING_UP = 4
"""Starting a replay takes as long as so many steps."""
ENTRIES_A_STEP = 3000
"""So many more in a table make each step cost another."""
CLAIMS = {
    "sarsa": "sarsa",
    "watkins": "watkins",
    "online-lambda-return": "on_?line.*return",
    "lambda-return": "return|forward",
}
"""What a learner's name says that it is."""
FOREIGN = re.compile(
    "expected|peng|tree|retrace|gtd|gq|tdc|emphatic|lstd|off_?policy|importance|actor|double"
    "|sigma|n_?step|truncated|ttd|gae|batch|average|differential"
)
"""Names of algorithms that the checker has no rules for."""
HABITS: dict[type[Replay], str] = {
    TracesKept: "provided that its caller clears the traces between episodes",
    CurrentCount: "with a step size falling as 1/N",
    OwnCount: "with each value's step size falling as 1/N",
    Fitted: "with a step size that decays",
}
LETTERS = {"gamma": "γ", "lam": "λ"}


class Demands(NamedTuple):
    method: str | None = None
    trace: str | None = None


@np.errstate(all="ignore")
def judge(evidence: Evidence, name: str, demands: Demands, about: str = "") -> Verdict:
    """`about` is the text around the learner. The verdict has no file yet."""
    best = None
    for gamma in (None, *evidence.other_gammas):
        records = [
            record if gamma is None else replace(record, case=replace(record.case, gamma=gamma))
            for record in evidence.records
        ]
        verdict = Judge(replace(evidence, records=records), name, demands, about).verdict()
        if verdict.status == "right":
            return verdict
        best = verdict if best is None or (verdict.mistake and not best.mistake) else best
    assert best
    return best


class Judge:
    def __init__(self, evidence: Evidence, name: str, demands: Demands, about: str = "") -> None:
        self.evidence, self.name, self.demands = evidence, name, demands
        self.records, self.about = evidence.records, about.lower()
        self.control = self.records[0].case.control
        self.is_log = bool(self.records[0].state_names)
        self.spent = BUDGET // 2 * evidence.is_second_try
        self._most = LOG_BUDGET if self.is_log else np.inf
        self.untried: Theory | None = None
        """A right algorithm that there was no time for."""
        self.may_prune = True
        """The learner may have dropped faint traces."""
        self._endings: dict[tuple[Any, ...], list[Replay]] = {}
        self._order = list(self.records)
        own = name.rpartition(".")[2].lower()  # a method's name says more than its class's
        claims = (method for method, words in CLAIMS.items() if re.search(words, own))
        self.claim = demands.method or next(claims, None)
        says_q = re.search(r"(^|[^a-z])q_?l", name, re.IGNORECASE)
        # Naive Q(λ) is also a faulty Sarsa(λ), and a faulty Watkins's Q(λ).
        text = f"{self.claim} {name} {about}".lower()
        rivals = "watkins" if says_q else "watkins|sarsa"
        may_be_naive = "naive" in name.lower() or not re.search(rivals, text)
        self.algorithms = [
            each
            for each in (CONTROL if self.control else PREDICTION)
            if (each.method == self.claim or not each.is_alias)
            and (each.method != "naive" or may_be_naive)
        ]
        self.likeliest = self.claim or ("watkins" if says_q else self.algorithms[0].method)
        self.algorithms.sort(key=lambda each: each.method != self.likeliest)
        self.mistakes = [each for each in MISTAKES if each.is_possible(self.records)]

    def verdict(self) -> Verdict:
        if self.demands.trace == "clearing" and not self.control:
            return self._verdict("unusable", "--trace clearing has no meaning for TD(λ)")
        for theories in self._rounds():
            if fits := self.fitting(theories):
                return self._named(fits) if fits[0].mistakes else self._right(fits)
        return self._unnamed()

    def _rounds(self) -> Iterator[Iterable[Theory]]:
        """From the plainest accounts to those with the most freedom."""
        evidence, watched = self.evidence, any(r.after_each_step for r in self.records)
        excuses: list[tuple[type[Replay], ...]] = [()]
        excuses += [(TracesKept,)] * evidence.caller_clears
        excuses += [(ValuesReset,)] * evidence.caller_resets
        counted = [(*excuse, rate) for rate in COUNTED for excuse in excuses]
        fitted = [(*excuse, Fitted) for excuse in excuses] * watched
        mains = [each for each in self.algorithms if each.is_main]
        claimed = [each for each in self.algorithms if each.method == self.likeliest]
        others = [
            each for each in (mains if self.control else self.algorithms) if each not in claimed
        ]
        firm = [each for each in self.mistakes if each is not ChosenTwice]

        for habits in (*excuses, *counted):
            yield theories_of(self.algorithms, (), habits)
        for suspects, habits, mistake in product((claimed, others), excuses, firm):
            yield theories_of(suspects, (mistake,), habits)
        if self.control and watched:
            yield from (theories_of([CAUTIOUS], (), habits) for habits in (*excuses, *fitted))
            yield from (theories_of([EXPECTED], (), habits) for habits in excuses)
        yield from (theories_of(self.algorithms, (), habits) for habits in fitted)
        if ChosenTwice in self.mistakes:
            yield theories_of(mains, (ChosenTwice,), ())
        for habits, mistake in product(counted + fitted, self.mistakes):
            yield theories_of(mains, (mistake,), habits)
        if self._guesses():
            return  # nothing can make it wrong, and two mistakes are dear to look for
        open_to_more = [each for each in self.mistakes if not each.hides_others]
        pairs = list(combinations(open_to_more, 2))
        usual = excuses if self.records[0].case.alpha else counted
        for order, algorithm, habits, pair in product((1, -1), mains, usual, pairs):
            # A δ for each action has another shape, and so combines in one order only.
            if self.spent < BUDGET and not (order < 0 and RowDelta in pair):
                yield theories_of([algorithm], pair[::order], habits)

    def fitting(self, theories: Iterable[Theory]) -> list[Theory]:
        """Those that fit, of as many as there is time for."""
        fits: list[Theory] = []
        for each in theories:
            is_due = not (each.mistakes or (self.is_log and (each.habits or fits)))
            if self.spent < (self._most if is_due else BUDGET) or self._is_replayed(each):
                fits += [each] * self._fits(each)
            elif is_due and self._required() in (None, each.algorithm.method):
                self.untried = each
        return fits

    def _is_replayed(self, theory: Theory) -> bool:
        return self.is_log and (theory.rules, theory.trace, self.records[0]) in self._endings

    def _fits(self, theory: Theory) -> bool:
        decided = False
        for index, record in enumerate(self._order):
            if (agrees := self.agrees(theory, record)) is False:
                if record.case.length < 10:  # it may well refute the next theory too, and cheaply
                    self._order.insert(0, self._order.pop(index))
                return False
            decided |= bool(agrees)
        if theory.mistakes and decided:
            # It must account for a record that is wrong, and not just leave that one open.
            failure = self._first_failure(theory._replace(mistakes=()))
            return failure is not None and bool(self.agrees(theory, failure))
        return decided

    def agrees(self, theory: Theory, record: Record) -> bool | None:
        if not (endings := self.endings(theory, record)):
            return False if record.after_each_step else None
        return any(e.agrees(record.values, self.may_prune) and e.is_credible() for e in endings)

    def endings(self, theory: Theory, record: Record) -> list[Replay]:
        """There are none where the record leaves too much open."""
        if (key := (theory.rules, theory.trace, record)) not in self._endings:
            self._endings[key] = []
            with suppress(Undecided):
                self._endings[key] = replay(theory.rules, record, theory.trace)
            steps = next((each.steps for each in self._endings[key]), record.case.length)
            self.spent += SETTING_UP + steps * (1 + record.initial.size // ENTRIES_A_STEP)
        return self._endings[key]

    def _first_failure(self, theory: Theory) -> Record | None:
        return next((r for r in self.records if self.agrees(theory, r) is False), None)

    def _example(self, theory: Theory) -> Counterexample | None:
        """Against the right algorithm that is demanded, or else against that of the theory."""
        wanted = next((a for a in self.algorithms if a.method == self._required()), None)
        algorithm = wanted or theory.algorithm
        traces = (self.demands.trace, theory.trace, algorithm.traces[0])
        trace = next(each for each in traces if each in algorithm.traces)
        habits = tuple(each for each in theory.habits if each is not Fitted)
        right = Theory(algorithm, trace, (), habits)
        record = self._first_failure(right)
        return counterexample(record, algorithm, right.rules, trace) if record else None

    def _required(self) -> str | None:
        """`--method` binds, and so does a name that says Sarsa or Watkins."""
        binding = self.control and self.claim in ("sarsa", "watkins")
        return self.claim if binding else self.demands.method

    def _right(self, fits: list[Theory]) -> Verdict:
        method, trace = self._required(), self.demands.trace
        allowed = {method}
        if method == "sarsa" and not self.demands.method:
            allowed |= {"offline-sarsa", "lambda-return", "expected-sarsa"}
        as_method = [each for each in fits if not method or each.algorithm.method in allowed]
        as_asked = [each for each in as_method if trace in (None, each.trace)]
        found = (as_asked or as_method or fits)[0]
        if not as_asked:
            titles = {each.method: each.title for each in (*CONTROL, *PREDICTION)}
            wanted = f"{trace} ones" if found.trace else f"a method with {trace} traces"
            summary = f"it is {found.title}, not {wanted if as_method else titles[method or '']}"
            wrong = self._verdict("wrong", summary, found)
            return replace(wrong, counterexample=self._example(found))
        parts = [found.title, *(HABITS[each] for each in found.habits if each in HABITS)]
        if Fitted in found.habits and self.records[0].case.alpha is None:
            parts[-1] = "with a step size of its own"
        case = self.records[0].case
        if fixed := [f"{LETTERS[each]} = {getattr(case, each):g}" for each in self.evidence.fixed]:
            parts.append(f"for {' and '.join(fixed)}")
        plain = [each for each in fits if not each.algorithm.is_alias]
        twins = plain if found.algorithm.is_alias and len(plain) == 1 else []
        alike = dict.fromkeys(each.title for each in fits if each not in twins)
        summary = ", ".join(parts)
        if others := [title for title in alike if title != found.title]:
            summary += f"; these episodes cannot tell it from {' or '.join(others)}"
        verdict = self._verdict("right", summary, found)
        return replace(verdict, trace=found.trace if trace else _shared_trace(fits))

    def _named(self, fits: list[Theory]) -> Verdict:
        found = fits[0]
        name = ", and ".join(each.name for each in found.mistakes)
        seeming = self.evidence.seeming
        excuses = [seeming[each.name] for each in found.mistakes if each.name in seeming]
        if unsure := self._guesses() + excuses:
            return self._verdict("unusable", f"{unsure[0]}; as called, it shows {name}")
        advice = "\n".join(dict.fromkeys(each.__doc__ or "" for each in found.mistakes))
        same = [each for each in fits if each.algorithm is found.algorithm]
        return replace(
            self._verdict("wrong", name, found),
            trace=_shared_trace(same),
            mistake=name,
            advice=advice,
            counterexample=self._example(found),
        )

    def _unnamed(self) -> Verdict:
        mentions = re.findall("expected.sarsa|peng's|tree.backup|importance.sampling", self.about)
        foreign = [
            f"it speaks of {each!r}, for which the checker has no rules" for each in mentions
        ]
        if guesses := self._guesses():
            return self._verdict("unusable", f"{guesses[0]}; as called, it matches no algorithm")
        if self.untried:
            foreign.append(
                "the log is too long to try every algorithm on (give --method, or fewer episodes)"
            )
        mains = list(theories_of([each for each in self.algorithms if each.is_main], (), ()))
        mains = [each for each in mains if self._is_replayed(each)] or mains
        failures = [record for record in map(self._first_failure, mains) if record]
        if len(failures) < len(mains):
            return self._verdict("unusable", "too many of its next actions are not on record")
        unwatched = len(self.records) > 1 and not any(r.after_each_step for r in self.records)
        single = [record for record in self.records if len(record.case.episodes) == 1]
        for theory in theories_of(self.algorithms, (), ()) if unwatched else ():
            if all(self.agrees(theory, record) for record in single):
                doubt = f"as called, it is {theory.title} for one episode only; does α decay?"
                return self._verdict("unusable", doubt)
        # Hold it against the algorithm that it follows longest.
        held = max(zip(mains, failures, strict=True), key=lambda pair: self.records.index(pair[1]))
        verdict = self._verdict("wrong", "it matches no right algorithm and no known mistake")
        if doubts := [*foreign, *self.evidence.doubts]:
            verdict = self._verdict("unusable", f"{doubts[0]}; as called, it matches no algorithm")
        return replace(verdict, counterexample=self._example(held[0]))

    def _guesses(self) -> list[str]:
        foreign = FOREIGN.search(self.name.lower())
        unknown = (
            [f"its name says {foreign[0]!r}, and the checker has no such rules"] if foreign else []
        )
        return [*self.evidence.guesses, *unknown]

    def _verdict(self, status: str, summary: str, theory: Theory | None = None) -> Verdict:
        method, trace = (theory.algorithm.method, theory.trace) if theory else (None, None)
        return Verdict("", self.name, status, summary, trace, method=method)


def _shared_trace(fits: list[Theory]) -> str | None:
    traces = {each.trace for each in fits}
    return traces.pop() if len(traces) == 1 else None
