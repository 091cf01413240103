"""Batch updating, and the experiments of Sutton 1988."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tracetui
from tests import plain
from tests.learning.test_methods import every_feature
from tests.learning.test_rewards_on_the_way import ROWS, episodes_of


@every_feature
@pytest.mark.parametrize("lam", [0, 0.6, 1])
@pytest.mark.parametrize("count", [1, 3])
def test_it_is_where_repeated_presentation_ends_up(features, lam, count):
    x = plain.feature_table(features, 4)
    episodes = [plain.unrolled(*each, x) for each in episodes_of(0, count)]

    def one_pass(w):
        return w + sum(plain.td(w, *e, 0.02, 0.9, lam, "accumulating", True) - w for e in episodes)

    # A pass is affine, so squaring its matrix 24 times presents the episodes 2²⁴ times.
    offset = one_pass(np.zeros(x.shape[1]))
    matrix = np.eye(len(offset) + 1)
    matrix[:-1] = np.transpose([*(one_pass(e) - offset for e in np.eye(len(offset))), offset])
    first = np.linalg.lstsq(x[1:-1], np.full(4, 0.3), rcond=None)[0]
    values = x[1:-1] @ (np.linalg.matrix_power(matrix, 2**24) @ [*first, 1])[:-1]

    options = {"task": ROWS, "method": "batch", "gamma": 0.9, "initial": 0.3, "episodes": count}
    frame = tracetui.Run(lam=lam, features=features, **options).seek()
    assert_allclose(frame.values, values, atol=1e-6)
    swept = tracetui.sweep(lam=lam, features=features, runs=4, score="last", **options)
    assert swept.run_scores((0, 0))[0] == pytest.approx(frame.rms)


@pytest.mark.parametrize("features", ["table", "recent"])
def test_a_state_that_was_never_visited_keeps_its_weight(features):
    frame = tracetui.Run(
        states=7, method="batch", walks=[[4, 3, 2, 1, 0]], features=features
    ).seek()
    assert_allclose(frame.values[:4], -1)
    assert_allclose(frame.weights.ravel()[4:], 0, atol=1e-12)


@pytest.mark.parametrize(("lam", "a"), [(0, 0.75), (0.5, 0.375), (1, 0)])
def test_example_6_4(lam, a):
    frame = tracetui.Run(task="example6.4", method="batch", lam=lam).seek()
    assert_allclose(frame.values, [a, 0.75], atol=1e-12)


def test_it_has_no_step_size_and_a_limit():
    with pytest.raises(tracetui.Refusal, match="no step size"):
        tracetui.Run(method="batch", alpha=0.1)
    with pytest.raises(tracetui.Refusal, match="limited to 500"):
        tracetui.Run(method="batch", task="walk1000")


@pytest.mark.parametrize("task", ["walk5", "maze"])
def test_a_run_can_be_scored_by_its_last_episode(task):
    result = tracetui.sweep(task=task, score="last", runs=3, episodes=4)
    assert_allclose(result.score, result.curves[..., -1])


def test_figure_6_2():
    curves = tracetui.sweep("fig6.2").curves[:, 0]
    assert_allclose(curves[:, 9], [0.116, 0.170], atol=0.015)
    assert_allclose(curves[:, 99], [0.036, 0.053], atol=0.006)


@pytest.mark.parametrize(
    ("episodes", "third", "fifth"),
    [(10, [0.121, 0.176], [0.091, 0.089, 0.184]), (5, [0.189, 0.246], [0.114, 0.105, 0.204])],
)
def test_sutton_1988(episodes, third, fifth):
    """Five sequences give the paper's levels, and its stated ten those of a plain loop."""
    batch, once = (tracetui.sweep(f"sutton88-{k}", episodes=episodes).best_score for k in (3, 5))
    assert_allclose(batch[[0, -1]], third, atol=0.02)
    assert_allclose(once[[0, 3, -1]], fifth, atol=0.012)
    assert (np.diff(batch) > 0).all() and 0 < once.argmin() < 5


def test_a_list_of_methods_gives_each_its_own_settings():
    options = {"runs": 3, "episodes": 2, "alpha": [0.1, 0.2], "trace": "accumulating", "n": 2}
    result = tracetui.sweep(method="td,lambda-return,n-step", lam=0.5, **options)
    alone = [
        tracetui.sweep(runs=3, episodes=2, alpha=[0.1, 0.2], **own).score[0]
        for own in (
            {"lam": 0.5, "trace": "accumulating"},
            {"lam": 0.5, "method": "lambda-return"},
            {"n": 2, "method": "n-step"},
        )
    ]
    assert_allclose(result.score, alone)
    with pytest.raises(tracetui.Refusal, match="cannot share a sweep"):
        tracetui.sweep(method="td,sarsa")
