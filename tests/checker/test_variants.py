"""A right variant is named if there are rules for it, and else is not called wrong."""

import pytest

from tests.checker.programs import DECAY, GYM, NAIVE, UPDATE, WATKINS, verdict

EXPECTED = {"V[s2, a2]": "(1 - epsilon) * V[s2].max() + epsilon * V[s2].mean()"}
BUMP = "z[s, a] += 1"
PENG = {
    BUMP: "V += alpha * (delta + v - V[s].max()) * z",
    UPDATE: f"V[s, a] += alpha * delta; {BUMP}",
}
TRUE_ONLINE = {
    "z[:] = 0": "z[:], old = 0, V[s, a]",
    BUMP: "z[s, a] += 1 - alpha * z[s, a]",
    UPDATE: "V += alpha * (delta + v - old) * z; V[s, a] -= alpha * (v - old); old = v2",
}


@pytest.mark.parametrize(
    ("edits", "title"),
    [
        (EXPECTED, "Expected Sarsa(λ)"),
        (EXPECTED | {"z[:] = 0": "z[:] = 0; epsilon *= 0.9"}, "Expected Sarsa(λ)"),
        (EXPECTED | {"def train": "def sarsa"}, "Expected Sarsa(λ)"),
        (NAIVE | PENG, "Peng's Q(λ)"),
        (WATKINS | TRUE_ONLINE, "true online Watkins's Q(λ)"),
    ],
    ids=range(5),
)
def test_a_variant_is_named_though_its_file_does_not(edits, title):
    found = verdict(GYM, edits)
    assert found.status == "right" and found.summary.startswith(title), found.summary


def test_expected_sarsa_must_be_right_in_all_else_and_is_not_sarsa_on_demand():
    assert verdict(GYM, EXPECTED | {"z[:] = 0": "pass"}).status != "right"
    assert verdict(GYM, EXPECTED, method="sarsa").status == "wrong"


@pytest.mark.parametrize(
    "edits",
    [
        {"delta = r ": "delta = np.clip(r, -10, 10) "},
        {"delta = r ": "delta = -r "},
        {"delta = r ": "delta = r - toll ", "env, ": "env, toll=0.1, "},
        {"V += alpha": "V += alpha / tilings", "env, ": "env, tilings=8, "},
        {"z[:] = 0": "z[:] = 0; lam *= 0.9"},
        {BUMP: "z[s, a] += 1 - lam"},
        {BUMP: "z[s, a] += 2"},
        {BUMP: "z[s, a] = min(3, z[s, a] + 1)"},
        {BUMP: "z[s, a] = min(10, z[s, a] + 1)"},
        {DECAY: f"{DECAY}; z[z < 0.05] = 0"},
        {UPDATE: f"{UPDATE} / (1 + abs(delta) / 100)"},
        {UPDATE: f"{UPDATE} / z.sum()"},
        {"V[s2, a2]": "V[s2].mean()"},
    ],
    ids=range(13),
)
def test_what_may_be_meant_differs_and_is_shown(edits):
    found = verdict(GYM, edits)
    assert found.status == "differs" and "may be meant" in found.summary, found.summary
    assert found.counterexample.differs.any() and found.counterexample.first_wrong_step
