"""A user's own trace function."""

import csv
import io
import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tracetui
from tests import plain
from tests.learning.test_rewards_on_the_way import ROWS, plain_errors


def capped(z, x, decay, alpha):
    return np.minimum(decay * z + x, 1.5)


def spreading(z, x, decay, alpha):
    """It changes the features that are not active, and reads α and the number of features."""
    return decay * np.roll(z, 1, -1) + x + alpha / z.shape[-1]


def in_place(z, x, decay, alpha):
    z *= decay
    z[x > 0] += 0.5
    x *= 0
    return z


def for_one_learner(z, x, decay, alpha):
    z = decay * z + x / x.sum()
    return z / z.max() if z.max() > 1.2 else z


OWN = pytest.mark.parametrize("own", [capped, spreading, in_place, for_one_learner])


def unharmed(own):
    return lambda z, x, *rates: own(z.copy(), x.copy(), *rates)


@OWN
@pytest.mark.parametrize("method", ["td", "offline-td"])
@pytest.mark.parametrize("features", ["table", "recent"])
def test_it_gives_a_plain_loop_s_numbers(own, method, features):
    common = {"task": ROWS, "gamma": 0.9, "episodes": 4, "features": features, "method": method}
    result = tracetui.sweep(
        trace=[own, "replacing"], lam=[0, 0.8], alpha=[0.02, 0.1], runs=3, **common
    )
    learner, truth = {"method": method, "trace": unharmed(own)}, result.series[0].true_values
    for (row, column), alpha in np.ndenumerate(result.alpha[:2]):
        rates = {"alpha": alpha, "lam": [0, 0.8][row]}
        errors = [[*plain_errors(learner, features, k, truth, **rates)] for k in range(3)]
        assert_allclose(result.curves[row, column], np.mean(errors, 0))
        assert_allclose(tracetui.Run(trace=own, **common, **rates).seek().errors[1:], errors[0])
    assert [each.trace for each in result.series][2:] == ["replacing"] * 2


@OWN
@pytest.mark.parametrize("method", ["sarsa", "watkins"])
def test_it_gives_a_plain_loop_s_numbers_in_control(own, method):
    rates, task = {"alpha": 0.02, "gamma": 0.9, "lam": 0.8}, {"task": "cliff", "cap": 60}
    log = tracetui.steps(trace=own, method=method, episodes=3, **task, **rates)
    steps = plain.control(
        log, np.zeros((48, 4)), trace=unharmed(own), watkins=method != "sarsa", **rates
    )
    assert_allclose(log.values, [q for _, q, _ in steps], atol=1e-9)
    swept = tracetui.sweep(
        trace=own, method=method, episodes=3, runs=1, **task, **rates | {"lam": [0, 0.8]}
    )
    assert swept.curves[1, 0].sum() == log.reward.sum()


def test_a_lambda_and_what_it_refers_to_reach_workers_that_share_nothing():
    top = 1.5
    options = {"trace": lambda z, x, d, a: np.minimum(d * z + x, top), "runs": 50, "episodes": 1}
    alone = tracetui.sweep(jobs=1, **options).score
    assert_array_equal(tracetui.sweep(jobs=2, **options).score, alone)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert_array_equal(tracetui.sweep(executor=pool, **options).score, alone)


def test_a_function_of_a_notebook_reaches_a_pool_that_was_started_before_it():
    cells = """
import tracetui, numpy as np, concurrent.futures as futures
pool = futures.ProcessPoolExecutor(1); pool.submit(abs, 1).result()
TOP = 1
def helper(z): return np.minimum(z, TOP)
def mine(z, x, decay, alpha, more=0): return helper(decay * z + x) + more
result = tracetui.sweep(trace=[mine, "replacing"], lam=0.9, runs=3, executor=pool)
assert np.allclose(*result.score)
"""
    subprocess.run([sys.executable, "-c", cells], check=True)


FILE = "import numpy as np\n\ndef mine(z, x, decay, alpha):\n    z = decay * z\n    return {}\n"


def test_from_a_file_on_the_command_line(command):
    Path("mine.py").write_text(FILE.format("z + x"))
    line = "sweep --trace mine.py:mine,accumulating --lambda 0.5 --alpha 0.1 --runs 3 --format csv"
    own, built_in = csv.DictReader(io.StringIO(command(line)[1]))
    assert own["trace"] == "mine.py:mine" and float(own["rms"]) == pytest.approx(
        float(built_in["rms"])
    )


@pytest.mark.parametrize("line", ["steps", "steps --task car", "sweep --runs 60 --jobs 2"])
@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        ("z + y", "line 5: NameError: name 'y'"),
        ("z[..., 1:]", "line 3: it returned the shape"),
        ("", "line 3: it returned nothing"),
        ("__import__('sys').exit()", "line 5: SystemExit"),
        ("(z", "line 5: SyntaxError"),
    ],
)
def test_a_failure_is_one_line_with_the_user_s_line_number(line, returned, cause, command):
    Path("mine.py").write_text(FILE.format(returned))
    status, _, err = command(f"{line} --trace mine.py:mine")
    assert (status, err.count("\n")) == (2, 1) and cause in err


@pytest.mark.parametrize(
    ("trace", "cause"),
    [("mine.py", "name the function too"), ("mine.py:no", "no function 'no'"), ("x.py:f", "read")],
)
def test_a_function_that_is_not_there(trace, cause):
    Path("mine.py").write_text(FILE.format("z"))
    with pytest.raises(tracetui.Refusal, match=cause):
        tracetui.Run(trace=trace)


@pytest.mark.parametrize(
    "own",
    [
        lambda z, x, decay, alpha: decay * z + x / x.max(),
        lambda z, x, decay, alpha: decay * z + x if z.any() else 2 * x,
    ],
    ids=["scaled", "branching"],
)
def test_a_run_does_not_depend_on_the_runs_beside_it(own):
    options = {"task": "walk5", "trace": own, "features": "cumulative", "lam": 0.8, "alpha": 0.05}
    first = tracetui.sweep(runs=5, **options).run_scores((0, 0))[0]
    assert first == pytest.approx(tracetui.Run(**options).seek().errors[1:].mean())


def test_mixing_that_only_shows_in_real_use_is_refused():
    def own(z, x, decay, alpha):
        return decay * z + x * (1 + (np.min(alpha) == 0.25))

    with pytest.raises(tracetui.Refusal, match="mixes up learners"):
        tracetui.sweep(trace=own, alpha=[0.25, 0.5], runs=2)


def test_two_lambdas_get_names_of_their_own():
    traces = [lambda z, x, *_: x, lambda z, x, *_: z + x]
    series = tracetui.sweep(trace=traces, lam=0, runs=1, episodes=1).series
    assert [str(each.trace) for each in series] == ["<lambda> 1", "<lambda> 2"]


def test_a_file_prints_beside_the_data_and_finds_its_neighbours(command):
    Path("neighbour_of_mine.py").write_text("ONE = 1")
    Path("mine.py").write_text(
        FILE.format("print('hi') or x * __import__('neighbour_of_mine').ONE")
    )
    status, out, err = command("steps --task walk5 --trace mine.py:mine --format csv")
    assert (status, "hi" in out, "hi" in err) == (0, False, True)
