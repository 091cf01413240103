"""Gets the records from a learner: finds how it can be called, then runs it on every case."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, pairwise
from numbers import Real
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.probing.addresses import COST, STATES, SURVEY, Addresses
from tracetui.checker.probing.calling import NUMBERS, Call, Uncallable
from tracetui.checker.probing.candidates import Candidate, Entry
from tracetui.checker.probing.cases import cases, trial_case
from tracetui.checker.probing.doubts import weigh
from tracetui.checker.probing.source import Program
from tracetui.checker.probing.styles import styles_for
from tracetui.checker.probing.tables import RESULT, Route, choose_table
from tracetui.checker.probing.watching import Survey, undoes_a_bump
from tracetui.checker.probing.world import Hopeless, Misuse, Style
from tracetui.checker.record import Case, Episodes, Evidence, Record, Step
from tracetui.checker.spellings import TABLES, role_of

STILL = 1e-12
"""A step size at which values stay where they start."""


def probe(learner: Candidate, program: Program | None) -> Evidence:
    failures: list[Uncallable] = []
    idle: list[Probe] = []
    for entry in learner.entries:
        for style in styles_for(entry, bool(program and program.grafted)):
            try:
                attempt = Probe(entry, program, style)
                if attempt.learns:
                    return attempt.evidence()
                idle.append(attempt)
                break
            except Uncallable as failure:
                failures.append(failure)
                if isinstance(failure.__cause__, Hopeless):
                    break
    if idle and not (failures and idle[0].entry.owner):
        return idle[0].evidence()
    raise max(failures, key=lambda failure: failure.call.progress)


class Probe:
    """One way of calling a learner. Making it tries that way on one case."""

    def __init__(self, entry: Entry, program: Program | None, style: Style) -> None:
        self.entry, self.program, self.style = entry, program, style
        self.doubts: list[str] = []
        self.learns_as_it_goes = self.idles = False
        self.tilings = 1
        """What a learner with features divides its α by."""
        self.taken: set[Any] = set()
        self.route: Route | None = None
        trial = self.trial = self._call(trial_case())
        with trial.blamed():
            if not trial.world.steps:
                raise Hopeless("it took no step of the checker's episodes")
            if trial.world.is_grafted:
                self._survey()
                return
            tables = trial.tables()
            self.route = choose_table(trial.first, tables)
            if self.route is None:
                raise Misuse("it neither returns nor keeps a table of values that can be read")
        table = np.nan_to_num(tables[self.route])
        self.control = table.shape[1] > 1
        first = np.nan_to_num(_widened(trial.first.get(self.route), table))
        self.learns = not np.array_equal(table, first)
        told = entry.shape == "loop" and "done" in trial.world.shown
        moved = np.flatnonzero((table != first).any(1))
        from_one = set(moved + 1) == {step.state for step in trial.case.steps}
        self.style = style._replace(terminals_hold_values=told, from_one=from_one)

    def _survey(self) -> None:
        """Its states may be encoded in any way, so its table is read by what moves in it."""
        held = self.trial.scopes.everything(self.entry.uses)
        routes = [r for r, v in held if role_of(str(r[-1])) in TABLES and not isinstance(v, Real)]
        for self.route in routes:
            survey = Survey(self.entry, self.program, SURVEY, self.style, self.route)
            survey.run(0)
            steps = [step for episode in survey.world.played for step in episode]
            if found := Addresses.found(steps, list(survey.snapshots.values())):
                self.style = self.style._replace(addresses=found, actions=found.actions)
                if self.trial.world.has_features:
                    alpha = self._numbers(self.trial)["alpha"] or 1
                    tilings = round(-COST * alpha / (found.first_move or np.inf))
                    self.tilings = max(tilings, 1)
                self.control, self.learns = bool(found.actions), True
                return
        raise Misuse("no table of it has a value for each state")

    def _fresh(self, case: Case) -> Call:
        return Call(self.entry, self.program, case, self.style, self.route)

    def _call(self, case: Case, seed: int = 0) -> Call:
        call = self._fresh(case)
        with call.blamed():
            call.run(seed)
        return call

    def evidence(self) -> Evidence:
        records = []
        for seed, case in enumerate(cases(self.control)):
            if self.style.addresses and case.states > STATES:
                continue
            try:
                record = self._record(case, seed)
            except Uncallable:
                if case.states > self.trial.case.states:  # its table may have a fixed size
                    continue
                raise
            records += [record] if record else []
        keyed = isinstance(self.trial.scopes.at(self.route or RESULT), dict) and self.control
        if keyed and not self.style.actions and self.taken != set(range(self.trial.case.actions)):
            own = self.style._replace(actions=tuple(sorted(self.taken, key=str)))
            return Probe(self.entry, self.program, own).evidence()
        if (self.idles or not _finite(records)) and not self.style.in_earnest:
            with suppress(Uncallable):
                again = Probe(self.entry, self.program, self.style._replace(in_earnest=True))
                if _finite((evidence := again.evidence()).records):
                    return evidence
        if not self.learns_as_it_goes:
            records = [replace(record, after_each_step=()) for record in records]
        if not self.learns and self.control and undoes_a_bump(self._fresh(trial_case())):
            records[0] = replace(records[0], bump_undone=True)
        records.sort(key=lambda record: (not record.case.options, record.case.length))
        evidence = Evidence(records, self.doubts, self.trial.guesses)
        if self.idles and not any(record.bump_undone for record in records):
            evidence.guesses.append(
                "it plays more episodes than it is given, some without learning"
            )
        assert self.route
        weigh(evidence, self.trial, self.route, self.style)
        return evidence

    def _record(self, case: Case, seed: int) -> Record | None:
        call = self._call(case, seed)
        if not call.world.steps:
            return None
        with call.blamed():
            values = self._values(call)
            episodes = self._played(call, values.shape[1])
        watched = [_widened(call.watched.get(k), values) for k in range(sum(map(len, episodes)))]
        if np.isnan(initial := watched[0]).any():
            initial = np.where(
                np.isnan(initial), self._starting_values(call, seed, values), initial
            )
        # What a dict lacks has not moved.
        tables = [np.where(np.isnan(table), initial, table) for table in (*watched, values)]
        moved = {k for k in range(1, len(tables)) if (tables[k] != tables[k - 1]).any()}
        ends = list(accumulate(map(len, episodes)))
        self.learns_as_it_goes |= 1 in moved and 1 not in ends  # and not a step late
        self.idles |= call.exhausted and any(
            not moved & set(range(start + 1, end + 1)) for start, end in pairwise([0, *ends])
        )
        same = [_path(each, self.control) for each in (episodes, case.episodes)]
        numbers = self._numbers(call)
        played = Case(
            episodes,
            case.states,
            values.shape[1] if self.control else case.actions,
            self.control,
            numbers["alpha"] and numbers["alpha"] / self.tilings,
            1.0 if numbers["gamma"] is None else numbers["gamma"],
            numbers["lam"] or 0.0,
            case.options if same[0] == same[1] and numbers["alpha"] else None,
        )
        return Record(played, initial, tables[-1], tables[1:])

    def _numbers(self, call: Call) -> dict[str, Any]:
        given = {role: getattr(call.case, role) for role in NUMBERS if role in call.world.given}
        return dict.fromkeys(NUMBERS) | call.numbers | given

    def _values(self, call: Call) -> Floats:
        assert self.route
        if call.world.own_policy_asked and not (
            self.style.addresses or self.entry.owner or self.entry.roles & {*TABLES}
        ):
            # It is written to the documented interface, which returns its table.
            result = call.scopes.at(RESULT)
            parts = result if isinstance(result, tuple) else [result]
            if not call.exhausted and all(call.read(part) is None for part in parts):
                raise Hopeless(_not_a_table(result, call.case))
            if (values := call.read(result)) is not None and self.control == (values.shape[1] > 1):
                return values
        if (values := call.read(call.scopes.at(self.route))) is None:
            raise Misuse("its table of values cannot be read at the end")
        return values

    def _played(self, call: Call, width: int) -> Episodes:
        world = call.world
        played = world.played
        if len(played) == 1 and "episodes" in world.given and len(call.case.episodes) > 2:
            played = [*played, *map(list, world.to_come)]  # it was asked for these too
        if self.entry.shape == "recorded":
            played = list(map(list, call.case.episodes[: len(played)]))
            played = list(map(list, call.case.episodes)) if "recordings" in world.given else played

        def action(step: Step) -> int:
            if not self.control:
                return step.action if isinstance(step.action, int) else 0
            self.taken.add(int(step.action) if isinstance(step.action, Real) else step.action)
            if (index := call.index_of(step.action)) not in range(width):
                raise Misuse(f"its table has no place for its action {step.action!r}")
            return index

        def episode(steps: list[Step]) -> Iterator[Step]:
            for step, following in zip(steps, [*steps[1:], None], strict=True):
                told = step.truncated and not following and "truncated" in world.shown
                next_action = action(following) if following else None
                yield step._replace(action=action(step), truncated=told, next_action=next_action)

        return tuple(tuple(episode(steps)) for steps in played)

    def _starting_values(self, call: Call, seed: int, like: Floats) -> Floats:
        """Those of a table that is filled as it goes, from a run in which nothing should move."""
        unpaid = tuple(tuple(s._replace(reward=0.0) for s in each) for each in call.case.episodes)
        found = np.full_like(like, np.nan)
        with suppress(Uncallable, Misuse):
            still = self._call(replace(call.case, episodes=unpaid, alpha=STILL), seed)
            found = _widened(self._values(still), like)
        live = np.delete(found, call.case.terminals, 0)
        known = live[~np.isnan(live)]
        if known.size and (
            np.ptp(known) > 1e-6 or (known.any() and "alpha" not in call.world.given)
        ):
            self.doubts[:] = ["its starting values could not be read"]
        return np.where(np.isnan(found), np.median(known) if known.size else 0.0, found).round(9)


def _finite(records: list[Record]) -> bool:
    return all(np.isfinite(record.values).all() for record in records)


def _path(episodes: Episodes, control: bool) -> list[tuple[int, ...]]:
    return [(s.state, s.action * control, s.next_state) for each in episodes for s in each]


def _widened(table: Floats | None, like: Floats) -> Floats:
    """A dict gains actions as it goes. NaN stands for what is not there."""
    wide = np.full_like(like, np.nan)
    if table is not None and table.shape[1] <= like.shape[1]:
        wide[:, : table.shape[1]] = table
    return wide


def _not_a_table(result: Any, case: Case) -> str:
    found = "nothing" if result is None else f"a {type(result).__name__}"
    if hasattr(result, "shape"):
        found = f"an array of shape {result.shape}"
    wanted = "Q: a number for each action of" if case.control else "V: a number for each of"
    return f"it returned {found}, not {wanted} the {case.states} states, terminal ones included"
