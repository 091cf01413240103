"""All that a verdict must say about how a learner was called, and about what else it did."""

import re

import numpy as np

from tracetui.checker.adapters import own_world
from tracetui.checker.adapters.calling import NUMBERS, RESETS, Call
from tracetui.checker.adapters.failures import name_option
from tracetui.checker.adapters.learners import methods
from tracetui.checker.adapters.scopes import Route
from tracetui.checker.adapters.script import Style
from tracetui.checker.adapters.spellings import role_of, roles_of
from tracetui.checker.adapters.unpacking import OUTCOMES, TRANSITIONS
from tracetui.checker.mistakes.in_update import CurrentOnly, NothingLearned, ValuesReset
from tracetui.checker.record import Evidence, Record

USUAL_LAYOUTS = (*OUTCOMES[:4], *TRANSITIONS[:6], *TRANSITIONS[-2:])
USUAL_CAP = 20
SHORTEST_CAP = 3
"""Shorter episodes say too little of a trace."""


class Caveats:
    def __init__(self, trial: Call, route: Route, style: Style) -> None:
        self.trial, self.entry, self.route, self.style = trial, trial.entry, route, style
        self.provisos: list[str] = []
        self.start_is_unread = self.returns_another_table = False
        self._calls: list[Call] = []

    def note(self, call: Call) -> None:
        self._calls.append(call)

    def evidence(self, records: list[Record]) -> Evidence:
        evidence = Evidence(records, self.provisos)
        self._of_the_world(evidence)
        self._of_the_table(evidence)
        self._of_the_settings(evidence)
        self._of_the_number_of_episodes(evidence)
        self._of_their_lengths(evidence)
        if any(call.was_driven for call in self._calls):
            self._of_the_caller(evidence)
        return evidence

    def _of_the_world(self, evidence: Evidence) -> None:
        script, scripts = self.trial.script, [call.script for call in self._calls]
        if script.steppers and "env" not in script.given:
            evidence.provisos.append(own_world.PROVISO)
        if script.unpacked and not any(
            _in_order(script.unpacked, usual) for usual in USUAL_LAYOUTS
        ):
            order = ", ".join(script.unpacked)
            if "template" in script.given:
                evidence.oddities.append(f"it takes a step as ({order})")
            evidence.provisos.append(f"a step comes as ({order})")
        evidence.oddities += [run.policy_misuse for run in scripts if run.policy_misuse][:1]
        steppers = sorted({name for run in scripts for name in run.steppers})
        if len(steppers) > 1:
            evidence.guesses.append(f"both {steppers[0]} and {steppers[1]} step the env")
        for name in [name for run in scripts for name in run.stand_ins_used][:1]:
            evidence.provisos.append(f"{name}, which is missing here, leaves the learning alone")
            evidence.guesses.append(f"it uses {name}, which is missing")

    def _of_the_table(self, evidence: Evidence) -> None:
        trial, first, name = self.trial, evidence.records[0], self.route[-1]
        table = trial.scopes.at(self.route)
        if self.returns_another_table:
            evidence.oddities.insert(0, f"what it returns is not the table {name} that it learned")
        if self.style.states_are_cells and not isinstance(table, dict):
            evidence.provisos.append("its states are (row, column), from 0")
            evidence.guesses.append("its states were taken to be (row, column), from 0")
        if self.style.states_from_one:
            evidence.provisos.append("its states count from 1")
        has_own_features = not trial.script.given & {"features", "n_features"}
        if role_of(str(name)) == "weights" and has_own_features:
            evidence.guesses.append("its weights may not be one for each state")
        if self.start_is_unread or not np.isfinite(first.initial).all():
            evidence.guesses.append("its starting values could not be read")
        if getattr(table, "dtype", None) == np.float16:
            evidence.guesses.append("float16 has too few digits to check")

        filled = first.initial.any(1)
        zeroes_some = filled.any() and not filled.all() and not isinstance(table, dict)
        # One that zeroes some rows has the terminal states of its own world in mind.
        evidence.terminals_were_filled = bool(trial.arguments.tables) or bool(zeroes_some)
        if trial.arguments.tables:
            if not self._starts_as_given():
                evidence.oddities.append("it does not start from the values that it is given")
        elif filled.any() and "initial" not in trial.script.given:
            start = first.initial[filled]
            level = "unequal" if np.ptp(start) else f"at {start.item(0):g}"
            evidence.notes.append(f"Its values start {level}.")

    def _starts_as_given(self) -> bool:
        trial = self.trial
        start = trial.first_tables.get(self.route)
        roles = roles_of(list(trial.arguments.tables))
        given = [trial.read(trial.arguments.starting_table(name, roles[name])) for name in roles]
        alike = [t for t in given if t is not None and start is not None and t.shape == start.shape]
        if start is None or not alike or self.style.states_from_one:
            return True
        return any(np.allclose(table, start, equal_nan=True) for table in alike)

    def _of_the_settings(self, evidence: Evidence) -> None:
        """Which of α, γ and λ the checker could not set."""
        trial, entry = self.trial, self.entry
        unset = [role for role in NUMBERS if role not in trial.script.given]
        unseen = [role for role in unset if role not in trial.numbers]
        evidence.lacks_lambda = "lam" in unseen
        evidence.fixed = [role for role in ("gamma", "lam") if role in unset]
        if "gamma" in unseen:
            numbers = [number for code in entry.reach for number in code.co_consts]
            numbers += [parameter.default for parameter in entry.all_parameters.values()]
            evidence.other_gammas = sorted(
                {n for n in numbers if type(n) is float and 0.5 <= n < 1}
            )
        option = name_option(entry) if unseen else ""
        if option:
            evidence.notes.append(f"{option[0].upper()}{option[1:]}.")
        if entry.owner and not entry.uses_lambda_itself:
            unused = f"{entry.name}() uses no λ and no trace by name"
            evidence.artefacts |= dict.fromkeys((CurrentOnly.name, NothingLearned.name), unused)

    def _of_the_number_of_episodes(self, evidence: Evidence) -> None:
        counted = [call for call in self._calls if call.is_counted]
        extra = {len(call.script.played) - len(call.case.episodes) for call in counted}
        if extra == {-1}:
            evidence.notes.append("It runs one episode fewer than it is asked for.")
        elif extra == {1}:
            evidence.notes.append("It runs one episode more than it is asked for.")
        elif extra - {0}:
            evidence.oddities.append("it runs another number of episodes than it is asked for")

    def _of_their_lengths(self, evidence: Evidence) -> None:
        episodes = [episode for record in evidence.records for episode in record.case.episodes]
        left = {len(steps) for steps in episodes if not (steps[-1].done or steps[-1].truncated)}
        longest = max(map(len, episodes))
        if left == {longest} and longest >= USUAL_CAP:
            evidence.notes.append(f"It cuts an episode at {longest} steps.")
        elif left == {longest} and longest >= SHORTEST_CAP:
            evidence.provisos.append(f"an episode may be cut at {longest} steps")
        elif left:
            evidence.oddities.append("it leaves episodes before they end")
        played = [episode for call in self._calls for episode in call.script.played]
        is_told = self.trial.script.unpacked.get("truncated", "_").strip("_")
        if is_told and any(step.truncated for episode in played for step in episode[:-1]):
            evidence.provisos.append("it may step on after an episode is truncated")

    def _of_the_caller(self, evidence: Evidence) -> None:
        """Where the checker's loop stands in for the user's, that may do more, or less."""
        entry, trial = self.entry, self.trial
        between = trial.starters + (trial.enders if entry.shape == "update" else [])
        if between:
            calls = " and ".join(f"{name}()" for name in between)
            evidence.provisos.append(f"its caller calls {calls} between episodes")
        evidence.caller_may_clear = set(between) <= set(RESETS)
        if between and evidence.caller_may_clear:
            evidence.artefacts[ValuesReset.name] = f"{between[0]}() may not be for each episode"
        for name in methods(entry.owner or object).keys() - entry.uses - {entry.name, *between}:
            if re.search("trace|elig", name) or role_of(name) == "traces":
                evidence.guesses.append(f"the checker does not know when to call {name}()")
        if entry.shape == "update":
            evidence.artefacts[NothingLearned.name] = "its own loop may call more than its update"
            if evidence.records[0].case.control and not entry.is_told_next_action:
                evidence.guesses.append("its update is not told the next action")


def _in_order(fields: dict[str, str], layout: str) -> bool:
    return list(fields) == layout.split()
