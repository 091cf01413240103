"""Results in a notebook, and refusals in Python's words."""

import pickle
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

import tracetui
from tracetui.export import log


def sought():
    run = tracetui.Run(task="walk5", episodes=2)
    run.seek()
    return run


RESULTS = {
    "sweep --runs 3": lambda: tracetui.sweep(runs=3),
    "steps --task maze --episodes 2": lambda: tracetui.steps(task="maze", episodes=2),
    "steps --task walk5 --episodes 2": sought,
    "returns": tracetui.returns,
    "returns --step 500": lambda: tracetui.returns(500)[0],
    "returns --lambda 0,0.5": lambda: tracetui.returns(lam=[0, 0.5]),
}


@pytest.mark.parametrize("line", RESULTS)
def test_a_result_is_brief_and_holds_what_the_command_writes(line, command):
    result = RESULTS[line]()
    assert len(repr(result)) < 250
    command(f"{line} --output theirs.csv")
    result.save(Path("ours.csv"))
    assert Path("ours.csv").read_bytes() == Path("theirs.csv").read_bytes()
    frame, table = result.to_frame(), pd.read_csv("theirs.csv")
    assert list(frame) == list(table) and len(frame) == len(table)
    numbers = table.select_dtypes("number").dropna(axis=1)
    pd.testing.assert_frame_equal(frame[list(numbers)], numbers)


def test_a_sweep_can_be_pickled():
    result = tracetui.sweep(runs=3)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tracetui.sweep(lam=[0, 2]), "lam=[0, 2]: '2' is not between 0 and 1"),
        (lambda: tracetui.sweep(jobs=0), "jobs=0: '0' is not between 1 and 256"),
        (lambda: tracetui.steps(n=2), "n=2 has no meaning for td: it belongs to method='n-step'"),
        (
            lambda: tracetui.Run(method="n-step", lam=1),
            "lam=1 has no meaning for n-step, which takes n=",
        ),
        (lambda: tracetui.Run().seek(-1), "step=-1: '-1' is not between 0 and 1,000,000,000"),
        (lambda: tracetui.Run(lam="--lambda"), "lam='--lambda': '--lambda' is not a number"),
        (lambda: tracetui.returns(99, task="walk5", steer="RRR", episodes=1), "step=99: the run"),
        (lambda: sought().plot(view="heat"), "view='heat': 'heat' is not one of traces, values"),
        (lambda: sought().save("run.jpg"), "'run.jpg' does not end in one of .csv"),
    ],
)
def test_a_refusal_names_the_keyword(call, message):
    with pytest.raises(tracetui.Refusal) as refused:
        call()
    assert str(refused.value).startswith(message)


def test_a_log_over_the_limit_is_refused_at_once():
    with pytest.raises(tracetui.Refusal, match=r"about 32\.\d GB, and the limit is 2 GB"):
        tracetui.steps(states=2000, episodes=1)


def test_a_run_that_is_steered_to_a_quick_end_is_not_refused():
    assert len(tracetui.steps(states=999, episodes=1, steer="R" * 500).step) == 500


def test_a_run_that_outgrows_its_estimate_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(log, "LOG_BYTES", 10_000)
    with pytest.raises(tracetui.Refusal, match="more than"):
        tracetui.steps(task="walk5", steer="LR" * 100, episodes=1)


def test_a_log_holds_no_more_than_its_rows():
    tracetui.steps(states=200, steer="R" * 100, episodes=1)
    tracemalloc.start()
    result = tracetui.steps(states=200, steer="LR" * 2000 + "R" * 101, episodes=1)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1.05 * (result.values.nbytes + result.traces.nbytes) + 500_000
