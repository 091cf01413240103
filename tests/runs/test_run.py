"""What a run shows depends on its settings and its step, not on how it got there."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import tracetui
from tracetui.export.records import step_row
from tracetui.runs.run import SeekableRun
from tracetui.settings.options import read_options
from tracetui.settings.settings import resolve

LEARNERS = [
    {},
    {"trace": "dutch", "features": "recent", "tau": 2},
    {"trace": "accumulating", "lam": 1, "alpha": 1},
    {"method": "n-step"},
    {"method": "lambda-return"},
    {"method": "offline-td"},
    {"task": "cliff", "method": "watkins", "cap": 50},
]


def shown(run):
    with np.printoptions(floatmode="unique", threshold=10_000):
        return str(step_row(run.frame, vectors=True)), run.finished


def fresh(chosen, step):
    run = SeekableRun(chosen)
    run.seek(step)
    return run


@pytest.fixture(autouse=True)
def close_checkpoints(monkeypatch):
    monkeypatch.setattr(SeekableRun, "SPACING", 16)


@pytest.mark.parametrize("options", LEARNERS, ids=str)
@settings(max_examples=5)
@given(st.lists(st.integers(0, 700), min_size=2, max_size=6))
def test_any_route_to_a_step_gives_the_same_frame(options, route):
    run = SeekableRun(resolve(read_options(options | {"episodes": 100})))
    for step in route:
        run.seek(step)
        assert shown(run) == shown(fresh(run.settings, step))


@pytest.mark.parametrize("task", ["walk19", "maze"])
@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 400), st.sampled_from("LR")), min_size=1, max_size=4))
def test_steering_in_the_past_discards_what_followed(task, moves):
    run = fresh(resolve(read_options({"task": task, "episodes": 100})), 500)
    for step, letter in moves:
        steer = sorted((dict(run.settings.steer or ()) | {step: letter}).items())
        run.change(run.settings.change(steer=tuple(steer)))
        run.seek(500)
        assert shown(run) == shown(fresh(run.settings, 500))


def test_a_change_of_setting_replays_the_same_walk_even_after_divergence():
    calm = resolve(read_options({"lam": 1, "alpha": 1, "episodes": 100}))
    run = fresh(calm, 5000)
    before, state = shown(run), run.frame.state
    run.change(calm.change(trace="accumulating"))
    run.seek(5000)
    assert run.frame.diverged and run.frame.state == state
    run.change(calm)
    run.seek(5000)
    assert shown(run) == before


def test_a_seek_stops_at_its_deadline_and_goes_on_from_there():
    run = SeekableRun(resolve({}))
    assert not run.seek(300, deadline=0)
    assert 0 < run.step < 300
    assert run.seek(300)
    assert shown(run) == shown(fresh(run.settings, 300))


def test_checkpoints_grow_with_the_logarithm_of_the_steps():
    run = fresh(resolve({"episodes": 1000}), 16 * 1024)
    assert 10 < len(run._checkpoints) < 40


def test_the_log_is_the_run_step_by_step():
    log, run = tracetui.steps(episodes=2), tracetui.Run(episodes=2)
    assert log.step.tolist() == list(range(1, run.seek().step + 1))
    assert (log.end == "terminal").sum() == 2
    assert_array_equal(log.values[40], run.seek(41).values)
    assert [a is None for a in log.next_action] == (log.end == "terminal").tolist()


@pytest.mark.parametrize("task", ["walk19", "maze"])
def test_a_seek_that_was_interrupted_can_be_made_again(task):
    calls_left = []

    def trace(z, x, decay, alpha):
        if calls_left and not calls_left.pop():
            raise KeyboardInterrupt
        return decay * z + x

    run = tracetui.Run(task=task, trace=trace)
    calls_left += range(20)
    with pytest.raises(KeyboardInterrupt):
        run.seek(40)
    assert np.array_equal(run.seek(40).traces, tracetui.Run(task=task, trace=trace).seek(40).traces)
