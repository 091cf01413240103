"""Every mistake in the checker's table is named, alone and beside another."""

from itertools import count

import pytest

from tests.checker.programs import (
    DECAY,
    DUTCH_TRACE,
    GYM,
    NAIVE,
    REPLACING,
    SARSA,
    TD,
    UPDATE,
    WATKINS,
    verdict,
)
from tracetui.checker.mistakes import MISTAKES

LINE = "\n            "
KEPT, LATE = {"z[:] = 0": "pass"}, {DECAY: "pass", UPDATE: f"{DECAY}; {UPDATE}"}
IN_BOTH = [
    ({UPDATE: "pass"}, "nothing is learned"),
    (KEPT, "traces kept between episodes"),
    (LATE, "decay between the bump and the update"),
    ({DECAY: "z *= lam"}, "γ missing from the decay"),
    ({"gamma * v2": "v2"}, "γ missing from the target"),
    ({DECAY: "z *= lam", "gamma * v2": "v2"}, "γ missing from the decay and the target"),
    ({DECAY: f"{DECAY}; z *= not done"}, "traces wiped before the last reward"),
    (
        {UPDATE: f"z *= not done; {UPDATE}"},
        "traces wiped before the last reward, or the last update skipped",
    ),
    (
        {DECAY: f"if done: break{LINE}{DECAY}"},
        "traces wiped before the last reward, or the last update skipped",
    ),
    ({DECAY: "z *= gamma"}, "λ missing from the decay"),
    ({DECAY: "pass"}, "traces never decay"),
    ({"alpha * delta": "delta"}, "α missing from the update"),
    ({"V += ": "V -= "}, "the update's sign reversed"),
    ({"r + gamma": "r * done + gamma"}, "rewards before the last ignored"),
    ({"gamma * v2 - v": "gamma * (v2 - v)"}, "γ applied to both values, as in r + γ(Q′ − Q)"),
    ({"delta = ": "delta = r if done else "}, "the last δ is the bare reward"),
    (
        {
            "old = env.reset(), False, 0.0": "old = env.reset(), False, None",
            "v2 - v": "v2 - (v if old is None else old)",
        },
        "δ from a value read before the last update",
    ),
    ({"z[:] = 0": "z[:] = V[:] = 0"}, "values reset at each episode"),
    ({"    return V": "        break\n    return V"}, "only the first episode learned"),
    (
        {"z[:] = 0": "z[:], first = 0, True", UPDATE: f"z *= not first; first = False; {UPDATE}"},
        "each episode's first step skipped",
    ),
    (
        {"0.0 if done else ": "", "V = np.zeros(": "V = 0.5 + np.zeros("},
        "bootstrapping from a terminal",
    ),
    ({DECAY: f"{DECAY}; V -= -alpha * delta * z", UPDATE: "pass"}, "the bump after the update"),
]
LISTED = {
    "z[:] = 0": "z[:], seen = 0, []",
    DECAY: "seen.append((s, a))",
    UPDATE: "for p in seen: V[p] += alpha * delta * z[p]; z[p] *= gamma * lam",
}
CURRENT = {UPDATE: "V[s] += alpha * delta * z[s]"}
OF_ANY_TRACE = [
    *((source, *mistake) for source in (TD, SARSA) for mistake in IN_BOTH),
    (TD, {"v2 - v": "v2 - V"}, "δ from each state's own value"),
    (TD, {"s, old = s2, v2": "pass"}, "the state never advanced"),
    (TD, CURRENT, "only the current state updated"),
    (TD, {"z[s] +": "z[s2] +"}, "the next state tagged"),
    (TD, {"z[s] +": "z[s2] +", "0.0 if done else ": ""}, "the next state tagged"),
    (SARSA, {"z[s, a] +": "z[s] +"}, "a trace without its action"),
    (SARSA, {"env.step(a)": "env.step(a := env.policy(s))"}, "the next action chosen twice"),
    (SARSA, {"V[s2, a2]": "V[s2, env.policy(s2)]"}, "the next action chosen twice"),
    (SARSA, {"V[s2, a2]": "V[s2].max()"}, "max in place of the next action"),
    (SARSA, {"V[s, a], 0": "V[s].copy(), 0", "V[s2, a2]": "V[s2]"}, "δ without its actions"),
    (SARSA, {UPDATE: f"z[s] = 0; {UPDATE}"}, "the state's traces cleared after the bump"),
    (SARSA, LISTED, "a revisited pair updated and decayed once for each visit"),
    (GYM, {"s, a = s2, a2": "s, a = s2, choose(s2)"}, "the next action chosen twice"),
    (GYM, {"0.0 if done": "0.0 if over"}, "truncation taken for termination"),
    (GYM, KEPT | {UPDATE: f"{UPDATE}; z *= not done"}, "traces kept after a truncated episode"),
    (GYM, NAIVE | {"def train": "def watkins"}, "traces not cut after an exploring action"),
    (
        GYM,
        WATKINS | {"V[s2, a2] == V[s2].max()": "V[s, a] == V[s].max()"},
        "traces cut for the action just taken",
    ),
]
OF_ONE_TRACE = [
    (TD, DUTCH_TRACE, "a dutch trace without its correction"),
    (TD, {DECAY: "z[s] *= gamma * lam"}, "only the current trace decayed"),
]


@pytest.mark.parametrize(
    ("source", "edits", "name"),
    [*OF_ONE_TRACE, *OF_ANY_TRACE, *((s, e | REPLACING, name) for s, e, name in OF_ANY_TRACE)],
    ids=count(),
)
def test_a_known_mistake_is_named(source, edits, name):
    found = verdict(source, edits)
    assert (found.status, found.mistake) == ("wrong", name), found.summary
    assert found.advice and found.counterexample.differs.any()


def test_no_mistake_in_the_table_is_without_a_test():
    assert {each.name for each in MISTAKES} == {name for *_, name in OF_ANY_TRACE + OF_ONE_TRACE}


@pytest.mark.parametrize(
    ("source", "edits", "names"),
    [
        (TD, KEPT | CURRENT, ("traces kept between", "only the current state")),
        (TD, LATE | {"gamma * v2": "v2"}, ("decay between", "γ missing from the target")),
        (SARSA, LISTED | {"delta = ": "delta = r if done else "}, ("bare reward", "revisited")),
        (GYM, KEPT | {"s, a = s2, a2": "s, a = s2, choose(s2)"}, ("traces kept", "chosen twice")),
        (GYM, WATKINS | KEPT | {DECAY: "z *= lam"}, ("traces kept", "γ missing from the decay")),
    ],
    ids=range(5),
)
def test_two_mistakes_are_named_together(source, edits, names):
    found = verdict(source, edits)
    assert found.mistake and all(name in found.mistake for name in names), found.summary
    assert len(found.advice.splitlines()) == 2


def test_a_mistake_is_named_under_a_step_size_that_decays():
    edits = KEPT | {"alpha * delta": "alpha / (1 + episode) * delta"}
    assert verdict(GYM, edits).mistake == "traces kept between episodes"
