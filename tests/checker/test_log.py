"""Checking a log of steps, with nothing run."""

import csv
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

STEPS = (
    "episode,state,reward,next_state\n1,A,0,B\n1,B,0,A\n1,A,1,end\n2,B,2,A\n2,A,0,B\n2,B,0,end\n"
)
CHECK = "check --log steps.csv --values v.csv --alpha 0.5 --gamma 0.9 --lambda 0.8"


def plain_values(start=0.0, kept=False, decay=0.72, spelled=repr):
    V, z = dict.fromkeys("AB", start), dict.fromkeys("AB", 0.0)
    for _, state, reward, reached in csv.reader(STEPS.splitlines()[1:]):
        delta = float(reward) + 0.9 * V.get(reached, 0) - V[state]
        z[state] += 1
        for each in V:
            V[each] += 0.5 * delta * z[each]
            z[each] *= decay * (kept or reached != "end")
    return "state,value\n" + "".join(f"{state},{spelled(value)}\n" for state, value in V.items())


@pytest.fixture
def check(command):
    def run(steps=STEPS, values=None, more=""):
        Path("steps.csv").write_text(steps)
        Path("v.csv").write_text(values or plain_values())
        return command(f"{CHECK} {more}")

    return run


@pytest.mark.parametrize(
    "steps",
    [
        STEPS,
        STEPS.replace(",", ";").replace("\n", "\r\n"),
        "my run\n\n" + STEPS.replace(",", ", ").replace("next_state", "Next State") + ",,,\n",
    ],
)
def test_a_right_log(steps, check):
    status, out, _ = check(steps)
    assert (status, out.splitlines()[0]) == (0, "steps.csv: right: TD(λ) with accumulating traces")


def test_a_mistake_is_named_with_the_log_s_own_states(check):
    status, out, _ = check(values=plain_values(kept=True))
    assert status == 1 and "wrong: traces kept between episodes" in out
    assert "A -> B -> A -> end" in out and "V[B]" in out


def test_an_unknown_mistake_is_bounded_by_a_step(check):
    status, out, _ = check(values=plain_values(decay=0.3))
    assert status == 1 and "It differs by step 3 of episode 2" in out


def test_starting_values(check):
    status, out, _ = check(values=plain_values(0.5))
    assert status == 0 and "provided that values start at 0.5" in out
    assert "values start at -7\n" in check(values=plain_values(-7.0))[1]
    status, out, _ = check(values=plain_values(7.77))
    assert status == 1 and "provided that values start at 0" in out
    assert check(values=plain_values(7.77), more="--initial 7.77")[0] == 0
    status, _, err = check(values=plain_values(7.77) + "C,0.1\nD,0.2\n")
    assert status == 2 and "started unequal" in err
    Path("first.csv").write_text("state,value\nA,7\nB,7\n")
    assert check(values=plain_values(7.0), more="--initial first.csv")[0] == 0


@pytest.mark.parametrize(
    ("decay", "faint", "found"),
    [(0.72, 0, "traces\n"), (0.72, 1e-3, "that it drops traces below 0.001"), (0.6, 0, "differs")],
)
def test_a_long_log_is_held_as_strictly(decay, faint, found, check):
    states, V, z = np.random.default_rng(0).integers(9, size=600), np.zeros(9), np.zeros(9)
    rows = ["episode,state,reward,next_state,end"]
    for s, reached in pairwise(states):
        rows.append(f"1,{s},{s % 3 - 1},{reached},")
        z[s] += 1
        V += 0.05 * (s % 3 - 1 + 0.9 * V[reached] - V[s]) * z
        z *= decay * (z * decay >= faint)
    values = "state,value\n" + "".join(f"{s},{value}\n" for s, value in enumerate(V))
    assert found in check("\n".join(rows) + "cut", values, "--alpha 0.05")[1].partition(":")[2][:90]


def test_a_log_too_long_for_every_algorithm_is_wrong_only_on_demand(check, monkeypatch):
    monkeypatch.setattr("tracetui.checker.judge.search.BUDGET", 0)
    monkeypatch.setattr("tracetui.checker.judge.search.LOG_BUDGET", 30)
    status, _, err = check(values=plain_values(decay=0.3))
    assert status == 2 and "too long" in err
    assert check(values=plain_values(decay=0.3), more="--method td")[0] == 1
    assert check()[0] == 0


def test_few_digits_are_allowed_for_and_said(check):
    status, out, _ = check(values=plain_values(spelled="{:.2f}".format))
    assert status == 0 and "0.005 is near enough, as the values have few digits" in out
    assert check(values=plain_values(kept=True, spelled="{:.2f}".format))[0] == 1


def test_what_a_log_cannot_tell_apart_is_said(check):
    steps = "episode,state,reward,next_state\n1,A,0,B\n1,B,1,end\n"
    status, out, _ = check(steps, "state,value\nA,0.36000\nB,0.50000\n")
    assert status == 0 and "cannot tell it from TD(λ) with replacing traces" in out
    assert "  traces kept between episodes" in out


@pytest.mark.parametrize(
    ("options", "summary"),
    [
        ("--states 5 --trace replacing --initial 0", "TD(λ) with replacing traces"),
        ("--states 5 --trace dutch", "true online TD(λ) with dutch traces"),
        ("--states 5 --method lambda-return", "the off-line λ-return"),
        ("--task cliff --cap 40 --trace clearing", "Sarsa(λ) with clearing traces"),
        (
            "--task cliff --cap 40 --method watkins --trace replacing",
            "Watkins's Q(λ) with replacing traces",
        ),
    ],
)
def test_what_tracetui_steps_writes_is_right(options, summary, command, check):
    run = f"steps {options} --episodes 6 --alpha 0.5 --gamma 0.9 --lambda 0.8 --format"
    values = np.array(json.loads(command(f"{run} json")[1])["steps"][-1]["values"])
    rows = [f"{s + 1},{value}" for s, value in enumerate(values)]
    if values.ndim > 1:
        rows = [f"{s},{a},{value}" for (s, a), value in np.ndenumerate(values)]
    header = "state,action,value" if values.ndim > 1 else "state,value"
    status, out, err = check(command(f"{run} csv")[1], "\n".join([header, *rows]))
    assert status == 0 and out.startswith(f"steps.csv: right: {summary}\n"), out + err


@pytest.mark.parametrize(
    ("steps", "values", "cause"),
    [
        ("a,b\n1,2", None, "needs a header with the columns episode,state,reward,next_state"),
        (STEPS.replace("B,2", "B,two"), None, "line 5: the reward 'two' is not a number"),
        (STEPS.replace("B,2", "B,nan"), None, "line 5: the reward is not a finite number"),
        (STEPS.replace("1,B,0,A\n", ""), None, "line 3: the step does not start at 'B'"),
        (STEPS.replace("B,2", "B,2,5"), None, "more cells than the header"),
        (STEPS.splitlines()[0], None, "no rows"),
        (STEPS, "state,value\nA,1\nA,2", "line 3: this value was given before"),
        (STEPS, "state,value\nC,1", "no value for any state"),
        (STEPS, "state,action,value\nA,0,1", "episode,state,action,reward,next_state"),
        (STEPS + "3,A,0,A\n" * 20_000, None, "over the limit of 20,000 steps"),
    ],
    ids=range(10),
)
def test_a_bad_log_gets_one_line(steps, values, cause, check):
    status, out, err = check(steps, values)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err


def test_a_log_needs_its_settings(command):
    assert "needs --values, --gamma, --lambda too" in command("check --log s.csv --alpha 1")[2]


@pytest.mark.parametrize(("zero", "status"), [("0", 2), ("0.000000", 1)])
def test_digits_that_cannot_tell_learning_from_none_are_not_right(zero, status, check):
    found = check(values=f"state,value\nA,{zero}\nB,{zero}\n", more="--alpha 0.1")
    assert found[0] == status and "nothing is learned" in found[1] + found[2]


def test_a_state_that_only_one_file_has_is_named(check):
    header, first, _ = plain_values().splitlines()
    lines = check(values=f"{header}\n{first}\nb,0\n")[1].splitlines()
    assert lines[0].endswith("provided that the values that were not given agree: 'B'")
    assert lines[1].endswith("are not in the log: 'b'.")


def test_a_log_of_expected_sarsa_is_right_for_its_epsilon(check):
    luck, q, rows = np.random.default_rng(0), np.zeros((4, 2)), []
    for episode in range(4):
        s, z = 0, np.zeros_like(q)
        while s < 3:
            a = luck.integers(2)
            rows.append(f"{episode},{s},{a},-1,{s + a}")
            z[s, a] += 1
            q += 0.5 * (-1 + 0.9 * (0.8 * q[s + a].max() + 0.2 * q[s + a].mean()) - q[s, a]) * z
            s, z = s + a, 0.72 * z
    values = "".join(f"{s},{a},{value}\n" for (s, a), value in np.ndenumerate(q))
    log = "episode,state,action,reward,next_state\n" + "\n".join(rows)
    out = check(log, f"state,action,value\n{values}")[1]
    assert "right: Expected Sarsa(λ) with accumulating traces, with ε = 0.2" in out
