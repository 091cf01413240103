"""Gets the records from a learner: finds how it can be called, then runs it on every case."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, pairwise, product
from re import search
from types import FrameType
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.probing.calling import NUMBERS, RESETS, Call, Uncallable
from tracetui.checker.probing.candidates import Candidate, Entry, methods, parameters
from tracetui.checker.probing.cases import cases, trial_case
from tracetui.checker.probing.fields import OUTCOMES, TRANSITIONS
from tracetui.checker.probing.source import Program
from tracetui.checker.probing.tables import RESULT, TABLES, Route, choose_table
from tracetui.checker.probing.world import Hopeless, Misuse, Style
from tracetui.checker.record import Case, Episodes, Evidence, Record, Step
from tracetui.checker.spellings import role_of

STILL = 1e-12
"""A step size at which values stay where they start."""


def probe(learner: Candidate, program: Program | None) -> Evidence:
    failures: list[Uncallable] = []
    idle: list[Probe] = []
    for entry in learner.entries:
        for style in _styles(entry):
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


def _styles(entry: Entry) -> Iterator[Style]:
    def either(role: str) -> tuple[bool, ...]:
        return (False, True) if role in entry.roles else (False,)

    looped = entry.shape in ("loop", None)
    layouts = OUTCOMES[:3] if looped else TRANSITIONS[:4]
    tables = ("array", "rows", "pairs") if entry.roles & set(TABLES) else ("array",)
    for cells, earnest, table, layout, reset, odds, pairs in product(
        (False, True),
        (False, True) if looped else (False,),
        tables,
        layouts,
        (False, True) if looped else (False,),
        either("policy"),
        either("features"),
    ):
        yield Style(layout, reset, odds, pairs, table, cells, earnest)


class Probe:
    """One way of calling a learner. Making it tries that way on one case."""

    def __init__(self, entry: Entry, program: Program | None, style: Style) -> None:
        self.entry, self.program, self.style = entry, program, style
        self.doubts: list[str] = []
        self.learns_as_it_goes = self.idles = False
        self.route: Route | None = None
        trial = self.trial = self._call(trial_case())
        with trial.blamed():
            if not trial.world.steps:
                raise Hopeless("it took no step of the checker's episodes")
            tables = trial.tables()
            self.route = choose_table(trial.first, tables)
            if self.route is None:
                raise Misuse("it neither returns nor keeps a table of values that can be read")
        table = np.nan_to_num(tables[self.route])
        self.control = table.shape[1] > 1
        self.learns = not np.array_equal(table, trial.first.get(self.route, 0 * table))
        told = entry.shape == "loop" and "done" in trial.world.shown
        self.style = style._replace(terminals_hold_values=told)

    def _call(self, case: Case, seed: int = 0) -> Call:
        call = Call(self.entry, self.program, case, self.style, self.route)
        with call.blamed():
            call.run(seed)
        return call

    def evidence(self) -> Evidence:
        records = []
        for seed, case in enumerate(cases(self.control)):
            try:
                record = self._record(case, seed)
            except Uncallable:
                if case.states > self.trial.case.states:  # its table may have a fixed size
                    continue
                raise
            records += [record] if record else []
        if (self.idles or not _finite(records)) and not self.style.in_earnest:
            with suppress(Uncallable):
                again = Probe(self.entry, self.program, self.style._replace(in_earnest=True))
                if _finite((evidence := again.evidence()).records):
                    return evidence
        if not self.learns_as_it_goes:
            records = [replace(record, after_each_step=()) for record in records]
        if not self.learns and self.control and self._undoes_a_bump():
            records[0] = replace(records[0], bump_undone=True)
        records.sort(key=lambda record: (not record.case.options, record.case.length))
        evidence = Evidence(records, self.doubts, self.trial.guesses)
        if self.idles and not any(r.bump_undone for r in records):
            evidence.guesses.append(
                "it plays on past the checker's episodes, and some teach it nothing"
            )
        if self.style.cells and not isinstance(self.trial.scopes.at(self.route or RESULT), dict):
            evidence.guesses.append("its states were taken to be (row, column), from 0")
        weights = role_of(str((self.route or RESULT)[-1])) not in ("values", "action_values")
        if weights and not self.trial.world.own_policy_asked and all(map(_strays, records)):
            evidence.guesses.append("its weights may not be one for each state")
        if self.trial.changes_rewards:
            evidence.doubts.append("it changes the rewards that it is given")
        self._weigh_settings(evidence)
        self._weigh_driving(evidence)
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
        numbers = {
            role: getattr(case, role) if role in call.world.given else call.numbers.get(role)
            for role in NUMBERS
        }
        played = Case(
            episodes,
            case.states,
            values.shape[1] if self.control else case.actions,
            self.control,
            numbers["alpha"],
            1.0 if numbers["gamma"] is None else numbers["gamma"],
            numbers["lam"] or 0.0,
            case.options if same[0] == same[1] and numbers["alpha"] else None,
        )
        return Record(played, initial, tables[-1], tables[1:])

    def _values(self, call: Call) -> Floats:
        assert self.route
        if call.world.own_policy_asked and not (self.entry.owner or self.entry.roles & {*TABLES}):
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

    def _undoes_a_bump(self) -> bool:
        """Watches it line by line for a table, other than its values, that rises and is wiped."""
        call = Call(self.entry, self.program, trial_case(), self.style, self.route)
        risen: dict[Route, int] = {}
        undone: set[int] = set()

        def on_line(frame: FrameType, *_: Any) -> Any:
            if frame.f_code not in self.entry.reach:
                return None
            call.scopes.note(frame)
            for route, table in call.tables().items():
                if np.nan_to_num(table).any():
                    risen.setdefault(route, call.world.steps)
                elif risen.pop(route, None) == call.world.steps:
                    undone.add(call.world.steps)
            return on_line

        before = sys.gettrace()
        sys.settrace(on_line)
        try:
            with suppress(Exception):
                call.run(0)
        finally:
            sys.settrace(before)
        return len(undone) > 1

    def _weigh_settings(self, evidence: Evidence) -> None:
        """Say which of α, γ and λ the checker could not set."""
        call = self.trial
        unset = {role: call.numbers.get(role) for role in NUMBERS if role not in call.world.given}
        if unset.get("lam", 0) is None:
            evidence.guesses.append("no parameter or variable of it is named like λ")
        if unset.get("alpha", 0) is None:
            evidence.doubts.append("no parameter or variable of it is named like α")
        if unset.get("gamma", 0) is None:
            defaults = [each.default for each in parameters(self.entry.function).values()]
            floats = {c for c in (*self.entry.constants, *defaults) if isinstance(c, float)}
            evidence.other_gammas = sorted(each for each in floats if 0.5 <= each < 1)
            if evidence.other_gammas or evidence.guesses:
                evidence.doubts.append("no parameter or variable of it is named like γ")
        evidence.fixed = [role for role in ("gamma", "lam") if role in unset]

    def _weigh_driving(self, evidence: Evidence) -> None:
        """Where the checker's loop stands in for the user's, that may have done more."""
        entry, starters = self.entry, self.trial.starters()
        if not entry.is_method or (entry.is_whole and entry.shape != "update"):
            return
        evidence.caller_clears = set(starters) <= set(RESETS)
        evidence.caller_resets = evidence.caller_clears and bool(starters)
        called = entry.uses | {entry.function.__name__, *starters}
        for name in methods(entry.owner or object):
            if name not in called and (search("trace|elig", name) or role_of(name) == "traces"):
                evidence.guesses.append(f"the checker does not know when to call {name}()")
        if entry.shape == "update" and self.control and not entry.is_told_next_action:
            evidence.guesses.append("its update is not told the next action")
        elif entry.shape == "update" and not self.learns:
            evidence.guesses.append("its own loop may call more than its update")


def _strays(record: Record) -> bool:
    """Some value moved whose state was never reached, if there is such a state."""
    met = [state for step in record.case.steps for state in (step.state, step.next_state)]
    others = np.delete(record.values != record.initial, met, 0)
    return bool(others.any() or (not others.size and (record.values != record.initial).any()))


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
