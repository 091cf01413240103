"""The checker, on functions written as students write them."""

import csv
import io
import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import tracetui
from tests.checker.programs import (
    DECAY,
    DUTCH,
    GIVEN,
    GYM,
    RECORDED,
    REPLACING,
    SARSA,
    TD,
    UPDATE,
    WATKINS,
    WRAPPED,
    verdict,
    write,
)
from tests.terminal import alive, wait_until
from tracetui.cli.launch import parse_launch
from tracetui.runs.run import SeekableRun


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


def test_an_unknown_mistake_fails_with_its_shortest_case_and_no_guess():
    found = verdict(TD, {DECAY: "z *= gamma * lam * lam"})
    assert (found.status, found.mistake, found.trace) == ("differs", None, None)
    assert found.counterexample.case.length == 2


def test_an_unknown_mistake_gets_its_first_wrong_step(command):
    status, out, _ = command(f"check {write(TD, {DECAY: 'z *= gamma * lam * lam'})}")
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 1
    assert "It first differs at step 2 of episode 1: 3 -> 4 with reward +1." in lines
    assert "There δ is 1." in out
    assert lines[lines.index("z expected yours") + 1 :][:2] == [
        "V[2] 0.8 0.4 0.32 <--",
        "V[3] 1 0.5 0.5",
    ]


def test_a_value_that_is_not_a_number_differs():
    assert verdict(TD, {UPDATE: f"{UPDATE}; V[1] = np.nan"}).status == "differs"


def test_a_function_is_checked_without_a_file_and_harms_nothing():
    calls = []
    exec(GYM.replace("return V", "calls.append(1); return V"), scope := {"calls": calls})
    [found] = tracetui.check(scope["train"])
    assert repr(found) == "train: right: Sarsa(λ) with accumulating traces" and not calls
    exec(TD.replace("z[:] = 0", "pass"), scope)
    assert "Set every trace to zero" in repr(tracetui.check(scope["td_lambda"]))


def test_sarsa_must_choose_its_action_in_the_state_that_it_reached():
    found = verdict(SARSA, {"env.policy(s2)": "env.policy(s)"})
    assert found.status == "differs" and "about state 0 when in state 1" in found.summary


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
        ({"return V": "return V[1:-1]"}, "shape (5,), not V: a number for each of the 7 states"),
        ({DECAY: f"{DECAY}; print(dleta)"}, "'dleta' is not defined\") at line 13"),
        ({DECAY: f"{DECAY}\n            print z"}, "SyntaxError"),
        ({"np\n": "np\nFADE = 1\nFADE /= 0\n", DECAY: f"{DECAY} * FADE"}, "at line 3: FADE /= 0"),
        ({", lam):": "):"}, "name 'lam' is not defined"),
    ],
)
def test_a_file_that_cannot_be_used_gets_one_line(edits, cause, command):
    limit = 1 if "while" in str(edits) else 60
    status, out, err = command(f"check {write(TD, edits)} --timeout {limit}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_process_that_the_file_starts_is_ended():
    start = "import subprocess; open('pid', 'w').write(str(subprocess.Popen(['sleep', '99']).pid))"
    once = f"import os\ndef start():\n    if not os.path.exists('pid'): {start}\n"
    assert verdict(once + TD, {"return V": "start(); return V"}).status == "right"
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


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def test_every_submission_in_a_folder_gets_a_row(command):
    for folder in ("ann/week3", "bo", "cy", "bo/.ipynb_checkpoints"):
        Path(folder).mkdir(parents=True, exist_ok=True)
    write(TD, name="ann/week3/td.py")
    Path("ann/week3/up").symlink_to("..")
    cells = "!pip install gym\n%load_ext autoreload", "%%bash\nls -l |", f"%%time\n{TD}"
    write(notebook(*cells), name="bo/td.ipynb")
    write(notebook(*cells), name="bo/.ipynb_checkpoints/td.ipynb")
    write("an essay", name="cy/td.pdf")
    write("{", name="di.ipynb")
    write(notebook("x = 1", TD.replace(DECAY, "z /= 0 // 0")), name="ed.ipynb")
    rows = list(csv.DictReader(io.StringIO(command("check . --format csv")[1])))
    assert [(row["file"], row["status"]) for row in rows] == [
        ("ann/week3/td.py", "right"),
        ("bo/td.ipynb", "right"),
        ("cy", "unusable"),
        ("di.ipynb", "unusable"),
        ("ed.ipynb", "unusable"),
    ]
    assert "not a Jupyter notebook" in rows[3]["summary"]
    assert "at cell 2, line 13: z /= 0 // 0" in rows[4]["summary"]


@pytest.mark.parametrize("method", ["td", "sarsa"])
def test_the_template_runs_and_learns_nothing_yet(method, command):
    assert (
        verdict(command(f"check --template --method {method}")[1]).mistake == "nothing is learned"
    )


def test_a_folder_has_a_row_for_each_student(command):
    for folder in ("class/ann", "class/bo", "class/cy"):
        Path(folder).mkdir(parents=True)
    write(TD, name="class/ann/td.py")
    write("def mean(xs): pass", name="class/ann/helpers.py")
    write(TD, name="class/bo/first.py")
    write(SARSA, {DECAY: "z *= lam"}, name="class/bo/second.py")
    write(TD + GYM.replace(DECAY, "print(dleta)"), name="class/di.py")
    status, out, _ = command("check class --by-student --format csv")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert status == 2 and [(row["student"], row["status"]) for row in rows] == [
        ("class/ann", "right"),
        ("class/bo", "wrong"),
        ("class/cy", "unusable"),
        ("class/di.py", "unusable"),
    ]
    assert "first.py:td_lambda: right" in rows[1]["notes"]


FAULTY = TD.replace(DECAY, "z *= lam")


@pytest.mark.parametrize(
    ("later", "status", "said"),
    [
        (f"%%script false --no-raise-error\n{FAULTY}", "right", ""),
        (f"\n%%writefile old.py\n{FAULTY}", "right", ""),
        (f"%%capture out\n{FAULTY}", "wrong", "γ missing"),
        (f"{FAULTY.replace('td_lambda', 'f')}%time td_lambda = f", "wrong", "γ missing"),
        (FAULTY.replace("return V", "return V)"), "unusable", "SyntaxError"),
        (FAULTY.replace("def td", "df td"), "unusable", "at cell 2, line 3"),
        ("V = td_lambda(env, 10", "right", "A cell could not be read: SyntaxError"),
    ],
    ids=range(7),
)
def test_a_notebook_is_read_as_ipython_runs_it(later, status, said):
    [found] = tracetui.check(f"{write(notebook(TD, later), name='a.ipynb')}:td_lambda")
    assert found.status == status and said in repr(found)


@pytest.mark.parametrize("returned", ["z", "-V", "V, z", "V * 0.999", "V[::-1]", "0 * V"])
def test_what_it_returns_is_what_is_judged(returned):
    found = verdict(GYM, {"return V": f"return {returned}".replace("V, z", "z, 1")})
    assert found.status in ("differs", "wrong"), found.summary


def test_one_that_counts_its_own_episodes_is_seen_to_its_end():
    own = {"n_episodes=300, ": "", "range(n_episodes)": "range(300)"}
    assert verdict(GYM, own).summary == "Sarsa(λ) with accumulating traces"
    assert verdict(GYM, own | {"return V": "return z"}).status == "differs"
    assert "dleta" in verdict(GYM, own | {"return V": "return V, dleta"}).summary
    endless = verdict(GYM, own | {"range(300)": "range(10**9)"})
    assert endless.provided == ("it ends well: it was stopped at 5,000 episodes",)


@pytest.mark.parametrize(
    ("episodes", "status", "said"),
    [
        ("1, n_episodes", "right", "one episode fewer"),
        ("n_episodes + 1", "right", "one episode more"),
        ("2 * n_episodes", "differs", "another number of episodes"),
    ],
)
def test_the_number_of_episodes(episodes, status, said):
    found = verdict(GYM, {"range(n_episodes)": f"range({episodes})"})
    assert found.status == status and said in repr(found)


@pytest.mark.parametrize("edits", [{"argmax": "argmin"}, {"choose(s2)": "choose(s)"}], ids=range(2))
def test_a_learner_that_does_not_act_on_its_values_differs(edits):
    found = verdict(GYM, edits)
    assert found.status == "differs" and "not the greedy ones" in found.summary


def test_a_proviso_is_in_the_first_line_and_in_the_csv(command):
    write(GIVEN, {" * (not done)": ""})
    assert command("check mine.py")[1].splitlines()[0].endswith("that terminal values are 0")
    [row] = csv.DictReader(io.StringIO(command("check mine.py --format csv")[1]))
    assert row["provided"] == "terminal values are 0" and "provided that" in row["summary"]


def test_counting_on_terminal_zeros_leaves_room_for_two_mistakes():
    edits = {" * (not done)": "", "gamma * lambtha": "lambtha", "step_size * delta": "delta"}
    found = verdict(GIVEN, edits)
    assert found.mistake == "γ missing from the decay, and α missing from the update"
    assert found.provided == ("terminal values are 0",)


@pytest.mark.parametrize(
    ("name", "status"),
    [("td_lambda_street", "right"), ("expected_n_step", "right"), ("quasarsample", "right")]
    + [(name, "wrong") for name in ("run_sarsa", "SarsaLambda", "SARSA2")],
)
def test_a_name_demands_only_as_a_whole_word(name, status):
    assert verdict(GYM, WATKINS | {"def train": f"def {name}"}).status == status


@pytest.mark.parametrize("default", ["", "=0.5"])
def test_a_name_of_one_s_own_is_asked_for_and_then_taken(default, command):
    write(RECORDED, {"lmbda):": f"rate{default}):", "lmbda": "rate"})
    status, _, err = command("check mine.py")
    assert status == 2 and "does not know 'rate'" in err and "--name lambda=rate" in err
    assert command("check mine.py --name lambda=rate")[0] == 0
    write(RECORDED, {"lmbda": "rate", "alpha": "gain"})
    assert command("check mine.py --name lambda=rate --name alpha=gain")[0] == 0
    names = {"lambda": "gain", "alpha": "rate"}
    assert tracetui.check("mine.py", names=names)[0].status != "right"


@pytest.mark.parametrize("names", ["rate", "speed=rate", "lambda=a b", "lambda=x --name alpha=x"])
def test_a_bad_name_is_refused(names, command):
    status, _, err = command(
        f"check {write(TD)} --name '{names}'".replace(" --name alpha", "' --name 'alpha")
    )
    assert status == 2 and "--name: " in err


def test_a_learner_that_was_not_judged_is_listed():
    one_step = TD.replace("td_lambda", "td_zero").replace(", lam)", ")").replace("* lam", "* 0")
    found = verdict(one_step + TD)
    assert found.status == "right" and "Not judged: td_zero" in found.notes[0]


def test_a_fault_in_the_checker_is_reported_as_its_own(monkeypatch):
    monkeypatch.setattr("tracetui.checker.checking.judge", lambda *_: 1 / 0)
    found = verdict(TD)
    assert found.status == "unusable" and "fault in tracetui's checker" in found.summary


def test_a_world_of_its_own_is_set_aside_only_as_a_whole():
    world = "class Walk:\n    def reset(self): return 3\n    def step(self, a): return 0, 0, 1\n"
    own = verdict(world + TD, {"(env, ep": "(ep", "    V = np": "    env = Walk(); V = np"})
    assert own.status == "right" and "set aside" in own.provided[0]
    inline = {"(env, ep": "(ep", "env.n_states": "7", "env.reset()": "3"}
    found = verdict(TD, inline | {"env.step(env.policy(s))": "s + 1, 1, s == 5"})
    assert found.status == "unusable" and "--log" in found.summary
