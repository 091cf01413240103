"""Gets the records from a learner: finds how it can be called, then runs it on every case."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.adapters.calling import NUMBERS, Call, Uncallable, undoes_a_bump
from tracetui.checker.adapters.cases import cases, finishing_case, greedy_case, trial_case
from tracetui.checker.adapters.caveats import Caveats
from tracetui.checker.adapters.learners import Entry, Learner
from tracetui.checker.adapters.results import proviso_without_a_table, returned_table
from tracetui.checker.adapters.scopes import Route, choose_table
from tracetui.checker.adapters.script import Hopeless, Misuse, Style
from tracetui.checker.adapters.source import Program
from tracetui.checker.adapters.spellings import TABLES
from tracetui.checker.adapters.tables import widened
from tracetui.checker.adapters.unpacking import OUTCOMES, TRANSITIONS
from tracetui.checker.record import Case, Evidence, PlayedEpisodes, Record, Transition

STILL = 1e-12
"""A step size at which values stay where they start."""
MOSTLY = 0.75
"""The share of greedy actions that a learner with ε = 0 takes, even if it keeps a floor for ε."""


def observe(learner: Learner, program: Program | None) -> Evidence:
    """The learner's records, from the first way of calling it under which it learns."""
    failures: list[Uncallable] = []
    idle: list[Observer] = []
    for entry in learner.entries:
        for style in _styles(entry):
            try:
                observer = Observer(entry, program, style)
                if observer.learns:
                    return _noting_failures(observer.evidence(), entry, failures)
                idle.append(observer)
                break
            except Uncallable as failure:
                failures.append(failure)
                if isinstance(failure.__cause__, Hopeless):
                    break
    if idle and not (failures and idle[0].entry.owner):
        return idle[0].evidence()
    raise max(failures, key=lambda failure: failure.call.progress)


def _noting_failures(evidence: Evidence, entry: Entry, failures: list[Uncallable]) -> Evidence:
    """A class was judged by one entry, after another one failed: its own loop, say."""
    others = [failure for failure in failures if failure.call.entry is not entry]
    for failure in others:
        if isinstance(failure.__cause__, NameError):  # however it is called, it fails
            raise failure
    for name in dict.fromkeys(failure.call.entry.name for failure in others):
        evidence.provisos.append(f"{name}(), which could not be run, uses it rightly")
    return evidence


def _styles(entry: Entry) -> Iterator[Style]:
    """The styles of calling that are worth trying, the plainest first."""

    def either(applies: bool) -> tuple[bool, ...]:
        return (False, True) if applies else (False,)

    looped = entry.shape in ("loop", None)
    layouts = OUTCOMES[:3] if looped else TRANSITIONS[:4]
    if "player" in entry.roles:
        layouts = TRANSITIONS[4], *TRANSITIONS[:3]
    tables = ("array", "rows", "pairs") if entry.roles & {*TABLES, "initial"} else ("array",)
    for cells, many, table, initial, layout, info, pairs in product(
        either(True),
        either(looped),
        tables,
        either("initial" in entry.roles),
        layouts,
        either(looped),
        either("features" in entry.roles),
    ):
        yield Style(layout, info, pairs, table, initial, cells, many)


class Observer:
    """One way of calling a learner. Making it tries that way on one case."""

    def __init__(self, entry: Entry, program: Program | None, style: Style) -> None:
        self.entry, self.program, self.style = entry, program, style
        self.route: Route | None = None
        self.returned: Route | None = None
        self.learns_as_it_goes = False
        self.trial = trial = self._call(trial_case())
        with trial.blamed():
            if not trial.script.steps:
                raise Hopeless("it took no step of the checker's episodes")
            tables = trial.tables()
            self.route = choose_table(trial.first_tables, tables)
            if self.route is None:
                raise Misuse("it neither returns nor keeps a table of values that can be read")
        last = np.nan_to_num(tables[self.route])
        first = np.nan_to_num(widened(trial.first_tables.get(self.route), last))
        moved = np.flatnonzero((last != first).any(1))
        self.control = last.shape[1] > 1
        self.learns = len(moved) > 0
        self.style = style._replace(
            terminals_hold_values=entry.shape == "loop" and "done" in trial.script.unpacked,
            states_from_one=set(moved + 1) == {step.state for step in trial.case.steps},
        )
        self.caveats = Caveats(trial, self.route, self.style)

    def _call(self, case: Case, seed: int = 0) -> Call:
        call = Call(self.entry, self.program, case, self.style, self.route)
        with call.blamed():
            call.run(seed)
        return call

    def evidence(self) -> Evidence:
        finishing = self._see_it_end()
        records = []
        for seed, case in enumerate(cases(self.control)):
            if not self._has_room_for(case):
                continue
            if record := self._record(self._call(case, seed), seed):
                records.append(record)
        records.sort(key=lambda record: (not record.case.options, record.case.length))
        records += finishing
        if not self.learns_as_it_goes:
            records = [replace(record, after_each_step=()) for record in records]
        if self.control and not self.learns:
            traced = Call(self.entry, self.program, trial_case(), self.style, self.route)
            records[0] = replace(records[0], bump_undone=undoes_a_bump(traced))
        evidence = self.caveats.evidence(records)
        if self._ignores_its_values():
            evidence.oddities.append("with ε = 0 its actions are not the greedy ones")
        return evidence

    def _see_it_end(self) -> list[Record]:
        """Finds what it returns. If it outlasts the trial, that takes a record of its own."""
        assert self.route
        call = self._call(finishing_case()) if self.trial.exhausted else self.trial
        if call.exhausted:
            episodes = len(call.script.played)
            self.caveats.provisos.append(f"it ends well: it was stopped at {episodes:,} episodes")
            return []
        with call.blamed():
            self.returned = returned_table(call, self.route)
            proviso = proviso_without_a_table(call, self.route) if self.returned is None else None
            if proviso:
                self.caveats.provisos.append(proviso)
        record = None if call is self.trial else self._record(call, 0)
        return [record] if record else []

    def _has_room_for(self, case: Case) -> bool:
        """Whether its table can take this case. One of a fixed size may be too small."""
        assert self.route
        if case.states <= self.trial.case.states:
            return True
        larger = Call(self.entry, self.program, case, self.style, self.route)
        with suppress(Exception, SystemExit):
            larger.run(0)
        return larger.watched.get(0) is not None or self.trial.first_tables.get(self.route) is None

    def _record(self, call: Call, seed: int) -> Record | None:
        self.caveats.note(call)
        if not call.script.steps:
            return None
        with call.blamed():
            values, kept = self._final_values(call)
            episodes = self._played(call, values.shape[1])
        watched = [widened(call.watched.get(k), values) for k in range(sum(map(len, episodes)))]
        initial = watched[0]
        if np.isnan(initial).any():
            initial = np.where(np.isnan(initial), self._first_values(call, seed, values), initial)
        # What a dict lacks has not moved.
        tables = [np.where(np.isnan(table), initial, table) for table in (*watched, values)]
        if len(episodes[0]) > 1:  # and so it is not learning a step late, or at the episode's end
            self.learns_as_it_goes |= bool((tables[1] != initial).any())
        if not np.allclose(tables[-1], np.where(np.isnan(kept), initial, kept), equal_nan=True):
            self.caveats.returns_another_table = True
        return Record(self._as_played(call, episodes, values), initial, tables[-1], tables[1:])

    def _as_played(self, call: Call, episodes: PlayedEpisodes, values: Floats) -> Case:
        case, given = call.case, call.script.given
        numbers: dict[str, Any] = dict.fromkeys(NUMBERS) | call.numbers
        numbers |= {role: getattr(case, role) for role in NUMBERS if role in given}
        as_scripted = _path(episodes, self.control) == _path(case.episodes, self.control)
        return Case(
            episodes,
            case.states,
            values.shape[1] if self.control else case.actions,
            self.control,
            numbers["alpha"],
            1.0 if numbers["gamma"] is None else numbers["gamma"],
            numbers["lam"] or 0.0,
            case.options if as_scripted and numbers["alpha"] else None,
            case.epsilon if "epsilon" in given else None,
        )

    def _final_values(self, call: Call) -> tuple[Floats, Floats]:
        """The values that are judged, and those of the table that it keeps."""
        assert self.route
        kept = call.read(call.scopes.at(self.route))
        if kept is None:
            raise Misuse("its table of values cannot be read at the end")
        if self.returned is None or call.exhausted:
            return kept, kept
        returned = call.read(call.scopes.at(self.returned))
        if returned is None:
            raise Misuse("what it returns is not always a table")
        return widened(returned, kept), kept

    def _played(self, call: Call, width: int) -> PlayedEpisodes:
        script = call.script
        played = script.played
        if len(played) == 1 and call.is_counted and len(call.case.episodes) > 2:
            played = [*played, *map(list, script.to_come)]  # it was asked for these too
        told_of_time = "truncated" in (script.unpacked or script.style.layout.split())

        def column(step: Transition) -> int:
            if not self.control:
                return step.action if isinstance(step.action, int) else 0
            if step.action not in range(width):
                raise Misuse(f"its table has no place for its action {step.action!r}")
            return int(step.action)

        def recorded(step: Transition, following: Transition | None) -> Transition:
            if following is None:
                truncated = step.truncated and told_of_time
                return step._replace(action=column(step), truncated=truncated, next_action=None)
            return step._replace(
                action=column(step), truncated=False, next_action=column(following)
            )

        return tuple(
            tuple(map(recorded, steps, [*steps[1:], None], strict=True)) for steps in played
        )

    def _first_values(self, call: Call, seed: int, like: Floats) -> Floats:
        """The starting values of a table that is filled as it goes, from a run that moves none."""
        case = call.case
        unpaid = tuple(
            tuple(step._replace(reward=0.0) for step in steps) for steps in case.episodes
        )
        found = np.full_like(like, np.nan)
        with suppress(Uncallable, Misuse):
            still = self._call(replace(case, episodes=unpaid, alpha=STILL), seed)
            found = widened(self._final_values(still)[1], like)
        live = np.delete(found, case.terminals, 0)
        known = live[~np.isnan(live)]
        if not known.size:
            return np.nan_to_num(found)
        if np.ptp(known) > 1e-6 or (known.any() and "alpha" not in call.script.given):
            self.caveats.start_is_unread = True
        return np.where(np.isnan(found), np.median(known), found).round(9)

    def _ignores_its_values(self) -> bool:
        """Some take ε for the chance of the greedy action, so 1 is tried as well as 0."""
        script = self.trial.script
        if not (self.control and self.learns_as_it_goes) or "epsilon" not in script.given:
            return False
        if script.policy_was_asked:  # the checker chose for it
            return False
        return all(self._greedy_share(epsilon) < MOSTLY for epsilon in (0.0, 1.0))

    def _greedy_share(self, epsilon: float) -> float:
        try:
            record = self._record(self._call(greedy_case(epsilon)), 0)
        except Uncallable:  # as by a division by ε
            return 1.0
        assert record is not None
        greedy = []
        for index, step in enumerate(record.case.steps):
            # It may have chosen before the last step's update, or after.
            rows = [record.before_step(k)[step.state] for k in (max(index - 1, 0), index)]
            greedy.append(any(row[step.action] >= row.max() - 1e-6 for row in rows))
        return float(np.mean(greedy))


def _path(episodes: PlayedEpisodes, control: bool) -> list[tuple[int, ...]]:
    steps = [step for episode in episodes for step in episode]
    return [(step.state, step.action if control else 0, step.next_state) for step in steps]
