"""Each way in which the checker, and not the learner, may be the cause of a mismatch."""

import ast
from numbers import Real
from re import search

import numpy as np

from tracetui.checker.mistakes.in_error import ChosenTwice, TerminalBootstrap
from tracetui.checker.mistakes.in_update import CurrentOnly, NothingLearned, StuckState
from tracetui.checker.probing.calling import NUMBERS, RESETS, Call
from tracetui.checker.probing.candidates import SAYS_LAMBDA, methods, parameters
from tracetui.checker.probing.ingredients import oddity
from tracetui.checker.probing.syntax import name_of
from tracetui.checker.probing.tables import Route
from tracetui.checker.probing.world import Style
from tracetui.checker.record import Evidence, Record
from tracetui.checker.spellings import field_of, role_of


def weigh(evidence: Evidence, trial: Call, route: Route, style: Style) -> None:
    _weigh_table(evidence, trial, route, style)
    _weigh_experience(evidence, trial)
    _weigh_settings(evidence, trial)
    _weigh_code(evidence, trial, route)
    if style.addresses:
        evidence.is_second_try = True
        evidence.doubts.append(doubt := "its own world was replaced by the checker's")
        suspects = TerminalBootstrap, StuckState, NothingLearned
        evidence.seeming |= {each.name: doubt for each in suspects}
    entry = trial.entry
    if entry.is_method and (entry.shape == "update" or not entry.is_whole):
        _weigh_driving(evidence, trial)


def _weigh_table(evidence: Evidence, trial: Call, route: Route, style: Style) -> None:
    if style.cells and not (style.addresses or isinstance(trial.scopes.at(route), dict)):
        evidence.guesses.append("its states were taken to be (row, column), from 0")
    if style.from_one:
        evidence.doubts.append("its table was taken to begin at state 1")
    weights = role_of(str(route[-1])) not in ("values", "action_values")
    if not trial.world.own_policy_asked and all(map(_strays, evidence.records)):
        unsure = evidence.guesses if weights else evidence.doubts
        unsure.append(f"its {'weights' if weights else 'rows'} may not be one for each state")
    if not np.isfinite(evidence.records[0].initial).all():
        evidence.doubts.append("some of its values start out infinite")
    if getattr(trial.scopes.at(route), "dtype", None) == np.float16:
        evidence.doubts.append("float16 has too few digits to check")
    filled = evidence.records[0].initial.any(1)
    if filled.any() and not filled.all() and not isinstance(trial.scopes.at(route), dict):
        evidence.seeming[TerminalBootstrap.name] = "it zeroes terminal states of its own"


def _strays(record: Record) -> bool:
    """Some value moved whose state was never reached, if there is such a state."""
    met = [state for step in record.case.steps for state in (step.state, step.next_state)]
    moved = record.values != record.initial
    others = np.delete(moved, met, 0)
    return bool(others.any() if others.size else moved.any())


def _weigh_experience(evidence: Evidence, trial: Call) -> None:
    evidence.doubts += [f"it changes the {each} that it is given" for each in sorted(trial.changed)]
    if trial.world.reread:
        evidence.guesses.append("it goes over the episodes more than once")


def _weigh_code(evidence: Evidence, trial: Call, route: Route) -> None:
    nodes = trial.entry.nodes
    held = trial.scopes.everything(trial.entry.uses)
    numbers = {str(r[-1]) for r, v in held if isinstance(v, Real) and not isinstance(v, bool)}
    if odd := oddity(nodes, str(route[-1]), trial.world.given & set(NUMBERS), numbers):
        evidence.doubts.append(f"its update has `{odd:.60}`, which may be meant")
    for node in nodes:
        if isinstance(node, ast.Call) and name_of(node) == "step" and node.args:
            mapped = isinstance(node.args[-1], ast.Subscript | ast.BinOp)
            if mapped and evidence.records[0].case.control and not trial.world.style.actions:
                evidence.doubts.append("it may number its actions in a way of its own")
        elif isinstance(node, ast.Compare) and field_of(name_of(node.left)) == "next_state":
            evidence.doubts.append(doubt := f"`{ast.unparse(node):.60}` may not hold as it expects")
            evidence.seeming[ChosenTwice.name] = doubt


def _weigh_settings(evidence: Evidence, trial: Call) -> None:
    """Which of α, γ and λ the checker could not set."""
    entry = trial.entry
    unset = {role: trial.numbers.get(role) for role in NUMBERS if role not in trial.world.given}
    if unset.get("lam", 0) is None:
        evidence.guesses.append("no parameter or variable of it is named like λ")
    if unset.get("alpha", 0) is None:
        evidence.doubts.append("no parameter or variable of it is named like α")
    if unset.get("gamma", 0) is None:
        defaults = [each.default for each in parameters(entry.function).values()]
        floats = {each for each in (*entry.constants, *defaults) if isinstance(each, float)}
        evidence.other_gammas = sorted(each for each in floats if 0.5 <= each < 1)
        if evidence.other_gammas:
            evidence.doubts.append("no parameter or variable of it is named like γ")
    evidence.fixed = [role for role in ("gamma", "lam") if role in unset]
    if entry.owner and not entry.uses_lambda_itself:
        unused = f"{entry.name}() uses no λ and no trace by name"
        evidence.seeming |= dict.fromkeys((CurrentOnly.name, NothingLearned.name), unused)
    if not (entry.has_traces or SAYS_LAMBDA.search(getattr(entry.function, "__qualname__", ""))):
        evidence.seeming[CurrentOnly.name] = (
            "it may be a one-step method, with λ for something else"
        )


def _weigh_driving(evidence: Evidence, trial: Call) -> None:
    """Where the checker's loop stands in for the user's, that may have done more."""
    entry, between = trial.entry, trial.starters() + trial.enders()
    evidence.caller_clears = set(between) <= set(RESETS)
    evidence.caller_resets = evidence.caller_clears and bool(between)
    called = entry.uses | {entry.name, *between}
    for name in methods(entry.owner or object):
        if name not in called and (search("trace|elig", name) or role_of(name) == "traces"):
            evidence.guesses.append(f"the checker does not know when to call {name}()")
    if entry.shape == "update":
        evidence.seeming[NothingLearned.name] = "its own loop may call more than its update"
        if evidence.records[0].case.control and not entry.is_told_next_action:
            evidence.guesses.append("its update is not told the next action")
