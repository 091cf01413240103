"""The checker, on functions written as students write them."""

import csv
import io
import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import tracetui
from tests.terminal import alive, wait_until
from tracetui.cli.launch import parse_launch
from tracetui.runs.run import SeekableRun

TD = """\
import numpy as np

def td_lambda(env, episodes, alpha, gamma, lam):
    V = np.zeros(env.n_states)
    z = np.zeros(env.n_states)
    for _ in range(episodes):
        s, done, old = env.reset(), False, 0.0
        z[:] = 0
        while not done:
            s2, r, done = env.step(env.policy(s))
            v, v2 = V[s], 0.0 if done else V[s2]
            delta = r + gamma * v2 - v
            z *= gamma * lam
            z[s] += 1
            V += alpha * delta * z
            s, old = s2, v2
    return V
"""
SARSA = """\
import numpy as np

def sarsa_lambda(env, episodes, alpha, gamma, lam):
    V = np.zeros((env.n_states, env.n_actions))
    z = np.zeros_like(V)
    for _ in range(episodes):
        s, done, old = env.reset(), False, 0.0
        a = env.policy(s)
        z[:] = 0
        while not done:
            s2, r, done = env.step(a)
            a2 = env.policy(s2)
            v, v2 = V[s, a], 0.0 if done else V[s2, a2]
            delta = r + gamma * v2 - v
            z *= gamma * lam
            z[s, a] += 1
            V += alpha * delta * z
            s, a, old = s2, a2, v2
    return V
"""
WRAPPED = "import functools\ntd_lambda = functools.wraps(f := td_lambda)(lambda *args: f(*args))"
DECAY, UPDATE = "z *= gamma * lam", "V += alpha * delta * z"
REPLACING = {"+= 1": "= 1"}
DUTCH_TRACE = {"z[s] += 1": "z[s] += 1 - alpha * z[s]"}
DUTCH = DUTCH_TRACE | {UPDATE: "V += alpha * (delta + v - old) * z; V[s] -= alpha * (v - old)"}


def write(source, edits=None, name="mine.py"):
    for old, new in (edits or {}).items():
        assert old in source
        source = source.replace(old, new)
    Path(name).write_text(source)
    return name


def verdict(source, edits=None, **demands):
    [only] = tracetui.check(write(source, edits), **demands)
    return only


@pytest.mark.parametrize(
    ("source", "edits", "trace"),
    [
        (TD, {}, "accumulating"),
        (TD, REPLACING, "replacing"),
        (TD, DUTCH, "dutch"),
        (TD, {DECAY: "pass", UPDATE: f"{UPDATE}; {DECAY}"}, "accumulating"),
        (TD, {DECAY: f"{DECAY}; z[z < 1e-8] = 0; print(z)"}, "accumulating"),
        (TD, {"return V": "return {s: v for s, v in enumerate(V) if v}"}, "accumulating"),
        (TD, {"return V": "return V.astype('float32').tolist()"}, "accumulating"),
        (TD, {"V = np.zeros(env.n_states)": "V = np.full(env.n_states, 0.5)"}, "accumulating"),
        (TD, {"V = np.zeros(env.n_states)": "V = np.random.rand(env.n_states)"}, "accumulating"),
        (TD, {"alpha, gamma, lam)": "lam, *, alpha, gamma)"}, "accumulating"),
        (
            TD,
            {"lam": "lmb", "td_lmbbda": "td_lambda", "alpha, gamma, lmb": "lmb, alpha, gamma"},
            "accumulating",
        ),
        (TD, {"(env, ": "(env, /, ", "lam):": "lam, verbose=False):"}, "accumulating"),
        (TD, {"gamma, lam):": "gamma, epsilon=0.1, lam=0.5):"}, "accumulating"),
        (TD + "f = td_lambda\ntd_lambda = lambda *args, **more: f(*args)", {}, "accumulating"),
        (TD + WRAPPED, {}, "accumulating"),
        (SARSA, {}, "accumulating"),
        (
            SARSA,
            {"a2 = env.policy(s2)": "print(env.policy(s2)); a2 = env.policy(s2)"},
            "accumulating",
        ),
        (SARSA, REPLACING, "replacing"),
        (SARSA, {"z[s, a] += 1": "z[s] = 0; z[s, a] = 1"}, "clearing"),
        (SARSA, {"return V": "return dict(np.ndenumerate(V))"}, "accumulating"),
    ],
)
def test_a_right_function_is_named(source, edits, trace):
    found = verdict(source, edits)
    assert (found.status, found.trace) == ("right", trace), found.summary


MISTAKES = [
    ({"z[:] = 0": "pass"}, "traces kept between episodes"),
    ({DECAY: "pass", UPDATE: f"{DECAY}; {UPDATE}"}, "decay between the bump and the update"),
    ({DECAY: "z *= lam"}, "γ missing from the decay"),
    ({"gamma * v2": "v2"}, "γ missing from the target"),
    ({DECAY: f"{DECAY}; z *= not done"}, "traces wiped before the last reward"),
    ({UPDATE: f"z *= not done; {UPDATE}"}, "traces wiped before the last reward"),
    ({DECAY: "if done: break\n            " + DECAY}, "the last update skipped"),
    ({DECAY: "z *= gamma"}, "λ missing from the decay"),
    ({DECAY: "pass"}, "traces never decay"),
    ({"alpha * delta": "delta"}, "α missing"),
    ({"V += ": "V -= "}, "sign reversed"),
    ({"r + gamma": "r * done + gamma"}, "rewards before the last ignored"),
    ({"z[:] = 0": "z[:] = V[:] = 0"}, "values reset"),
    ({"    return V": "        break\n    return V"}, "only the first episode"),
    ({"z[:] = 0": "z[:], W = 0, V.copy()", "= V[s": "= W[s", "else V[": "else W["}, "off-line"),
    ({"0.0 if done else ": "", "V = np.zeros(": "V = 0.5 + np.zeros("}, "from a terminal"),
]


@pytest.mark.parametrize("variant", [{}, REPLACING], ids=["accumulating", "replacing"])
@pytest.mark.parametrize(
    ("source", "edits", "name"),
    [
        *((source, *mistake) for source in (TD, SARSA) for mistake in MISTAKES),
        (TD, {UPDATE: "V[s] += alpha * delta * z[s]"}, "only the current state updated"),
        (TD, {"z[s] +": "z[s2] +"}, "the next state tagged"),
        (SARSA, {"z[s, a] +": "z[s] +"}, "a trace without its action"),
        (SARSA, {"env.step(a)": "env.step(a := env.policy(s))"}, "chosen twice"),
        (SARSA, {"V[s2, a2]": "V[s2, env.policy(s2)]"}, "chosen twice"),
        (SARSA, {"V[s2, a2]": "V[s2].max()"}, "max in place of the next action"),
    ],
    ids=lambda each: each[:40] if isinstance(each, str) and "\n" not in each else "",
)
def test_a_known_mistake_is_named(source, edits, name, variant):
    found = verdict(source, edits | variant)
    assert found.status == "wrong" and name in found.mistake
    assert found.counterexample.differs.any()


def test_a_dutch_trace_without_its_correction():
    assert verdict(TD, DUTCH_TRACE).mistake == "a dutch trace without its correction"


def test_an_unknown_mistake_fails_with_its_shortest_case_and_no_guess():
    found = verdict(TD, {DECAY: "z *= gamma * lam * lam"})
    assert (found.status, found.mistake, found.trace) == ("wrong", None, None)
    assert found.counterexample.case.length == 2


def test_sarsa_must_choose_its_action_in_the_state_that_it_reached():
    found = verdict(SARSA, {"env.policy(s2)": "env.policy(s)"})
    assert "given state 0, but the agent is in state 1 at line 12" in found.summary


def test_a_demanded_trace():
    assert verdict(TD, trace="accumulating").status == "right"
    found = verdict(TD, trace="replacing")
    assert found.status == "wrong" and "not replacing" in found.summary


@pytest.mark.parametrize("source", [TD, SARSA], ids=["td", "sarsa"])
def test_the_command_plays_the_counterexample(source):
    example = verdict(source, {"z[:] = 0": "pass"}).counterexample
    launch, _ = parse_launch(shlex.split(example.command)[1:])
    run = SeekableRun(launch.opening.settings)
    run.seek()
    assert run.step == example.case.length
    assert np.allclose(run.frame.values.ravel(), example.expected[example.case.live_states].ravel())


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({DECAY: "z /= int(0) // 0"}, "ZeroDivisionError"),
        ({DECAY: "raise SystemExit"}, "sys.exit() was called at line 13"),
        ({DECAY: "while True: pass"}, "(an endless loop?) at line 13"),
        ({DECAY: "z *= ("}, "SyntaxError"),
        ({DECAY: "input()"}, "EOFError"),
        ({DECAY: "import os; os._exit(3)"}, "ended with status 3"),
        ({"return V": "return"}, "it returned nothing"),
        ({"return V": "return V[1:-1]"}, "shape (3,), not V: a number for each of the 5 states"),
        ({"def td_lambda": "def mine"}, "defines no td_lambda"),
        ({", lam):": "):"}, "it must take"),
    ],
)
def test_a_file_that_cannot_be_used_gets_one_line(edits, cause, command):
    limit = 1 if "while" in str(edits) else 60
    status, out, err = command(f"check {write(TD, edits)} --timeout {limit}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_process_that_the_file_starts_is_ended():
    start = "import subprocess; open('pid', 'w').write(str(subprocess.Popen(['sleep', '99']).pid))"
    assert verdict(f"{start}\n{TD}").status == "right"
    wait_until(lambda: not alive(Path("pid").read_text()))


def test_a_named_function_and_the_report(command):
    write(TD, {"def td_lambda": "def second", "z[:] = 0": "pass"})
    status, out, _ = command("check mine.py:second")
    assert status == 1
    for part in ("traces kept", "episode 2: 2 -> 3 -> 4", "expected", "<--", "tracetui --paused"):
        assert part in out


def test_a_case_that_no_task_pays_is_shown_with_its_rewards(command):
    status, out, _ = command(f"check {write(TD, {'r + gamma': 'r * done + gamma'})}")
    assert status == 1 and "rewards of -0.25, +0.75" in out and "tracetui --paused" not in out


@pytest.mark.parametrize(("target", "cause"), [(".", "no .py file"), (print, "name of a file")])
def test_what_is_not_a_file_to_check_is_refused(target, cause):
    with pytest.raises(tracetui.Refusal, match=cause):
        tracetui.check(target)


def test_a_folder_of_submissions(command):
    write(TD, name="ann.py")
    write(TD, {DECAY: "z *= lam"}, name="=bo.py")
    write(TD, {DECAY: "raise ValueError('\\x1b[2J')"}, name="cy.py")
    status, out, _ = command("check .")
    assert status == 2 and out.count("\n") == 3 and "\x1b" not in out
    rows = list(csv.DictReader(io.StringIO(command("check . --format csv")[1])))
    assert [(row["file"], row["status"]) for row in rows] == [
        ("'=bo.py", "wrong"),
        ("ann.py", "right"),
        ("cy.py", "unusable"),
    ]
    status, out, _ = command("check ann.py =bo.py --format json")
    assert status == 1 and json.loads(out)["verdicts"][1]["counterexample"]["gamma"] < 1


@pytest.mark.parametrize("method", ["td", "sarsa"])
def test_the_template_runs_and_learns_nothing_yet(method, command):
    assert (
        verdict(command(f"check --template --method {method}")[1]).mistake == "nothing is learned"
    )
