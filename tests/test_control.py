import numpy as np
import pytest
from numpy.testing import assert_allclose

import tracetui
from tests import plain
from tracetui.engine.listed import ListedMemory
from tracetui.runs import agents
from tracetui.tasks.catalog import load_task
from tracetui.tasks.grids import EXAMPLE_PATH
from tracetui.tasks.planning import optimum

LEARNERS = [
    *(("sarsa", trace) for trace in ("accumulating", "replacing", "clearing", "dutch")),
    *(("watkins", trace) for trace in ("accumulating", "replacing", "clearing")),
]
every_learner = pytest.mark.parametrize(("method", "trace"), LEARNERS)


@every_learner
@pytest.mark.parametrize("task", ["windy", "cliff", "maze", "gym:FrozenLake-v1"])
def test_the_log_equals_a_plain_loop_fed_the_same_steps(method, trace, task):
    rates = {"alpha": 0.2, "gamma": 0.9, "lam": 0.8, "trace": trace}
    log = tracetui.steps(task=task, method=method, episodes=8, cap=120, initial=0.1, **rates)
    start = np.full(log.values.shape[1:], 0.1)
    steps = plain.control(log, start, watkins=method == "watkins", **rates)
    deltas, values, traces = zip(*steps, strict=True)
    assert_allclose(log.delta, deltas, atol=1e-9)
    assert_allclose(log.values, values, atol=1e-9)
    assert_allclose(log.traces, traces, atol=1e-9)


@every_learner
def test_lambda_zero_is_one_step_sarsa_or_q_learning(method, trace):
    log = tracetui.steps(task="cliff", method=method, trace=trace, lam=0, alpha=0.5, episodes=5)
    q = np.zeros((48, 4))
    for t, (s, a, s2) in enumerate(zip(log.state, log.action, log.next_state, strict=True)):
        ahead = 0 if log.end[t] == "terminal" else q[s2, log.next_action[t]]
        ahead = q[s2].max() if method == "watkins" else ahead
        q[s, a] += 0.5 * (log.reward[t] + ahead - q[s, a])
    assert_allclose(log.values[-1], q, atol=1e-9)


@pytest.mark.parametrize(
    ("task", "steps"), [("grid", 5), ("windy", 15), ("cliff", 13), ("maze", 14)]
)
def test_value_iteration_finds_the_shortest_path(task, steps):
    best = optimum(load_task(task), 1000)
    assert (best.finished, best.steps) == (1, steps)


def test_the_step_size_decays_by_episode():
    log = tracetui.steps(task="room", steer="RRRR", episodes=2, lam=0, alpha=0.6, tau=2)
    assert_allclose(log.values[[1, 3], 1, 1], [0.6, 0.6 + 0.6 / (1 + 1 / 2) * (1 - 0.6)])


def test_the_cliff_costs_a_hundred_and_leads_to_the_start():
    frame = tracetui.Run(task="cliff", steer="R").seek(1)
    assert (frame.reward, frame.next_state, frame.end) == (-100, 36, "")


def test_the_wind_of_the_column_left_pushes_upward():
    log = tracetui.steps(task="windy", steer="RRRRR", episodes=1, cap=5)
    assert [divmod(s, 10) for s in log.next_state] == [(3, 1), (3, 2), (3, 3), (2, 4), (1, 5)]


def test_example_12_1():
    one_step, traced = (
        tracetui.Run(task="grid", steer=EXAMPLE_PATH, lam=lam).seek(episode=1) for lam in (0, 0.9)
    )
    assert one_step.step == traced.step == 17
    assert np.count_nonzero(one_step.values) == 1
    assert_allclose(np.sort(traced.values[traced.values > 0]), 0.4 * 0.855 ** np.arange(16, -1, -1))


def test_traces_learn_the_maze_in_clearly_fewer_steps():
    result = tracetui.sweep(task="maze", lam=[0, 0.9], alpha=0.4, episodes=20)
    assert result.score[1, 0] + 5 * np.hypot(*result.stderr[:, 0]) < 0.7 * result.score[0, 0]


def test_exploring_takes_a_random_action_with_probability_epsilon():
    log = tracetui.steps(task="windy", method="watkins", epsilon=0.4, episodes=30)
    assert log.traces_cut[-3000:].mean() == pytest.approx(0.4 * 3 / 4, abs=0.03)


def test_ties_are_broken_at_random():
    log = tracetui.steps(task="maze", epsilon=0, alpha=0, episodes=5)
    assert_allclose(np.bincount(log.action) / len(log.action), 0.25, atol=0.03)


def test_a_cut_bootstraps_and_clears_the_traces():
    log = tracetui.steps(task="maze", cap=3, episodes=2, initial=1, steer="UUR")
    assert log.end.tolist() == ["", "", "cut"] * 2
    assert log.next_action[2] is not None
    assert log.delta[2] == pytest.approx(0.95 * 1 - 1)
    assert np.count_nonzero(log.traces[3]) == 1
    assert tracetui.sweep(task="maze", cap=3, episodes=2, runs=5).extras["cuts"].min() == 10


@every_learner
@pytest.mark.parametrize("task", ["maze", "gym:FrozenLake-v1"])
def test_the_first_run_of_a_sweep_is_the_live_run(method, trace, task):
    options = {"task": task, "method": method, "trace": trace, "episodes": 12, "tau": 9}
    result = tracetui.sweep(runs=1, **options)
    frame = tracetui.Run(lam=0.8, alpha=0.3, **options).seek()
    assert result.curves[2, 2].tolist() == frame.episodes[:, int(task != "maze")].tolist()
    assert result.extras["greedy_finished"][2, 2] == pytest.approx(frame.greedy.finished)


def test_the_greedy_policy_is_reported_apart_from_the_exploring_one():
    frame = tracetui.Run(task="cliff", method="watkins", lam=0, episodes=400).seek()
    assert frame.greedy.reward == frame.optimum.reward == -13
    assert frame.episodes[-100:, 1].mean() < -25


def test_a_diverged_learner_ends_and_is_counted():
    wild = {"task": "windy", "trace": "accumulating", "lam": 1, "alpha": 2, "episodes": 5}
    assert tracetui.Run(**wild).seek().diverged
    assert tracetui.sweep(runs=3, **wild).diverged.tolist() == [[3]]


@pytest.mark.parametrize("task", ["grid", "windy", "cliff", "maze"])
def test_the_defaults_learn_a_good_path(task):
    defaults = tracetui.Run(task=task).settings
    assert defaults.method == "sarsa"
    result = tracetui.sweep(task=task, lam=defaults.lam, alpha=defaults.alpha, episodes=100)
    assert result.extras["greedy_finished"][0, 0] >= 0.7
    assert result.extras["greedy_steps"][0, 0] < 2 * optimum(defaults.world, 1000).steps + 5


@every_learner
def test_listing_the_traced_pairs_changes_no_bit(method, trace, monkeypatch):
    options = {"task": "cliff", "method": method, "trace": trace, "runs": 3, "episodes": 6}
    whole_table = tracetui.sweep(alpha="0.1,0.5", **options)
    monkeypatch.setattr(agents, "exact_memory", ListedMemory)
    assert np.array_equal(tracetui.sweep(alpha="0.1,0.5", **options).curves, whole_table.curves)
