from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tracetui
from tests import plain
from tracetui.tasks import planning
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


def test_the_greedy_policy_is_reported_apart_from_the_exploring_one():
    frame = tracetui.Run(task="cliff", method="watkins", lam=0, episodes=400).seek()
    assert frame.greedy.reward == frame.optimum.reward == -13
    assert frame.episodes[-100:, 1].mean() < -25


def test_a_diverged_learner_ends_and_is_counted():
    wild = {"task": "windy", "trace": "accumulating", "lam": 1, "alpha": 2, "episodes": 5}
    assert tracetui.Run(**wild).seek().diverged
    assert tracetui.sweep(runs=3, **wild).diverged.tolist() == [[3]]


@pytest.mark.parametrize(
    ("task", "good"),
    [("windy", 17), ("cliff", -17), ("maze", 18), ("gym:FrozenLake-v1", 0.6), ("gym:Taxi-v4", 7)],
)
def test_a_world_s_defaults_learn_a_good_policy(task, good):
    frame = tracetui.Run(task=task).seek()
    assert min(good, frame.optimum.score) <= frame.greedy.score <= max(good, frame.optimum.score)


@pytest.mark.parametrize("task", ["grid", "windy", "cliff", "maze"])
def test_a_sweep_has_the_same_defaults_and_most_of_its_runs_learn(task):
    defaults = tracetui.Run(task=task).settings
    result = tracetui.sweep(task=task, lam=defaults.lam, alpha=defaults.alpha)
    assert replace(result.settings((0, 0)), episodes=defaults.episodes) == defaults
    assert result.extras["greedy_finished"][0, 0] >= 0.9


def test_the_cliff_shows_the_book_s_lesson():
    """Watkins's Q(λ) learns the path along the edge, and falls off it more while it explores."""
    sarsa, watkins = (tracetui.Run(task="cliff", method=m).seek() for m in ("sarsa", "watkins"))
    assert (sarsa.greedy.reward, watkins.greedy.reward) == (-17, -13)
    result = tracetui.sweep(task="cliff", method="sarsa,watkins", lam=0.5, alpha=0.1)
    sarsa, watkins = result.curves[:, 0, -100:].mean(1)
    assert sarsa > watkins + 10 and result.extras["greedy_return"][1, 0] > -14


def test_greedy_results_count_the_episodes_that_are_cut():
    lake = {"task": "gym:FrozenLake-v1", "lam": 0.5, "alpha": 0.2, "initial": 0.2}
    extras, frame = tracetui.sweep(runs=1, **lake).extras, tracetui.Run(**lake).seek()
    assert frame.greedy.finished < 0.95
    assert extras["greedy_return"][0, 0] == pytest.approx(frame.greedy.score)
    assert extras["greedy_steps"][0, 0] == pytest.approx(frame.greedy.steps)
    assert frame.greedy.reward == frame.greedy.score < frame.optimum.reward < 0.745


def test_greedy_picks_among_tied_actions_as_the_learner_does():
    result = tracetui.sweep(task="maze", alpha=0, epsilon=0, lam=0, episodes=20)
    assert result.extras["cuts"][0, 0] == 600 - 543
    assert result.extras["greedy_finished"][0, 0] == pytest.approx(543 / 600, abs=0.03)
    greedy = tracetui.Run(task="maze").seek(0).greedy
    assert greedy.score == pytest.approx(result.score[0, 0], abs=3 * result.stderr[0, 0])


def test_greedy_with_a_tie_by_hand():
    """From the start of a two-cell map, one of four tied actions ends the episode."""
    greedy = tracetui.Run(task="map:SG", cap=2).seek(0).greedy
    assert greedy == pytest.approx((7 / 16, 7 / 4, 7 / 16, 7 / 4))


@pytest.mark.parametrize("task", ["maze", "cliff", "gym:FrozenLake-v1"])
def test_played_episodes_agree_with_the_exact_answer(task, monkeypatch):
    frame = tracetui.Run(task=task, cap=60, lam=0).seek(episode=9)
    world, greedy = frame.settings.world, planning.greedy_actions(frame.values)[None]
    exact = planning.evaluate(world, greedy, 60)
    monkeypatch.setattr(planning, "LARGEST_SOLVED", 0)
    monkeypatch.setattr(planning, "EPISODES_PLAYED", 20_000)
    assert_allclose(planning.evaluate(world, greedy, 60), exact, rtol=0.1, atol=0.02)


def test_a_long_corridor_has_its_optimum_and_no_guess_at_an_untrained_greedy_policy():
    frame = tracetui.Run(task="map:S" + "." * 9998 + "G").seek(0)
    assert frame.optimum == (1, 9999, 1, 9999) and np.isnan(frame.greedy).all()


@pytest.mark.parametrize("task", ["grid", "windy", "cliff", "maze"])
@pytest.mark.parametrize("cap", [4, 14, 100])
def test_the_shortest_path_is_the_optimum_that_backward_induction_finds(task, cap, monkeypatch):
    quick = optimum(load_task(task), cap)
    monkeypatch.setattr(planning, "_shortest_path", lambda world: None)
    assert_allclose(optimum.__wrapped__(load_task(task), cap), quick)
