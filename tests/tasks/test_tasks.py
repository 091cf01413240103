import numpy as np
import pytest
from numpy.testing import assert_allclose

import tracetui
from tests import plain
from tracetui.tasks.chain import load_chain
from tracetui.tasks.features import make_features
from tracetui.tasks.sampling import RandomWalks


def test_true_values_of_the_small_walks():
    assert_allclose(load_chain("walk19").true_values(1), np.arange(1, 20) / 10 - 1, atol=1e-12)
    assert_allclose(load_chain("walk5").true_values(1), np.arange(1, 6) / 6)
    assert tracetui.Run().seek(0).rms == pytest.approx(0.5477, abs=5e-5)
    assert tracetui.Run(task="walk5").seek(0).values.tolist() == [0.5] * 5


@pytest.mark.parametrize("gamma", [0, 0.5, 0.9, 1])
@pytest.mark.parametrize(
    ("task", "onward"),
    [
        ("walk19", lambda s: [s - 1, s + 1]),
        ("walk1000", lambda s: [*range(s - 100, s), *range(s + 1, s + 101)]),
        ("drift", lambda s: [s + 1] * 9 + [max(s - 1, 1)]),
    ],
)
def test_true_values_satisfy_the_bellman_equations(task, onward, gamma):
    v = load_chain(task).true_values(gamma)

    def worth(s):
        return -1 if s < 1 else 1 if s > len(v) else gamma * v[s - 1]

    backed_up = [np.mean([worth(each) for each in onward(s)]) for s in range(1, len(v) + 1)]
    assert_allclose(v, backed_up, atol=1e-10)


@pytest.mark.parametrize("kind", ["table", "groups:5", "groups:3", "recent", "cumulative"])
def test_features_are_those_of_their_definition(kind):
    features = make_features(kind, 10)
    vectors = features.values(np.eye(features.stored)[None])[0, :, : features.size]
    assert_allclose(vectors, plain.feature_table(kind, 10)[1:-1])


def test_walks_follow_the_published_protocol_however_they_are_drawn():
    walks = RandomWalks(load_chain("walk19"), 17, range(3, 6))
    parts = [walks.take(episodes) for episodes in (1, 7, 2)]
    for column, run in enumerate(range(3, 6)):
        by_run = [np.split(moves, lengths.sum(1).cumsum())[column] for moves, lengths in parts]
        drawn = load_chain("walk19").arrival[np.concatenate(by_run)].tolist()
        assert drawn == [s for walk in plain.classic_walks(run, 10) for s in walk[1:]]


def test_no_two_seeds_share_a_run():
    def first_steps(seed, run):
        return RandomWalks(load_chain("walk1000"), seed, range(run, run + 1)).take(1)[0].tobytes()

    assert len({first_steps(seed, run) for seed in (17, 18, 10_017) for run in range(3)}) == 9


def test_the_long_walk_jumps_up_to_a_hundred_states():
    log = tracetui.steps(task="walk1000", episodes=60)
    jumps = (log.next_state - log.state)[log.end == ""]
    assert set(jumps.tolist()) == set(range(-100, 101)) - {0}
    assert set(log.reward[log.end == "terminal"].tolist()) == {-1, 1}


def test_drift_goes_right_nine_times_in_ten():
    log = tracetui.steps(task="drift", episodes=400)
    assert (log.action == "R").mean() == pytest.approx(0.9, abs=0.015)
    assert set(log.next_state[log.end == "terminal"].tolist()) == {11}
    assert log.next_state.min() == 1
