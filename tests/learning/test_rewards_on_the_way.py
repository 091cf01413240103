"""Every method on a process with rewards on the way."""

import numpy as np
from numpy.testing import assert_allclose

import tracetui
from tests import plain
from tests.learning.test_methods import every_feature, every_learner

# Two moves join A to B, with different rewards.
ROWS = [
    ("A", "B", 0.3, 1),
    ("A", "B", 0.3, -2),
    ("A", "C", 0.4, -0.1),
    ("B", "A", 0.5, 0.5),
    ("B", "D", 0.5, 0),
    ("C", "C", 0.4, -0.1),
    ("C", "D", 0.6, 3),
    ("D", "A", 0.6, -1),
    ("D", "won", 0.3, 7),
    ("D", "lost", 0.1, -20),
]


def episodes_of(run, count):
    """States from 1 and rewards. A step takes one draw, and the first move whose sum passes it."""
    luck = np.random.default_rng(10_000 * run + 17)
    for _ in range(count):
        here, states, rewards = "A", [], []
        while moves := [row for row in ROWS if row[0] == here]:
            states.append(" ABCD".index(here))
            _, here, _, paid = moves[np.cumsum([m[2] for m in moves]).searchsorted(luck.random())]
            rewards.append(paid)
        yield states, rewards


def plain_errors(learner, features, run, truth, **rates):
    x = plain.feature_table(features, 4)
    w = np.zeros(x.shape[1])
    for states, rewards in episodes_of(run, 4):
        episode, table, reward = plain.unrolled(states, rewards, x)
        w = plain.learn(w=w, episode=episode, x=table, reward=reward, gamma=0.9, **rates, **learner)
        yield np.sqrt(np.mean((x[1:-1] @ w - truth) ** 2))


@every_learner
@every_feature
def test_every_method_with_rewards_on_the_way(learner, features):
    name, reaches = ("n", [1, 3, 50]) if learner["method"] == "n-step" else ("lam", [0, 0.8, 1])
    common = {"task": ROWS, "gamma": 0.9, "episodes": 4, "features": features, **learner}
    result = tracetui.sweep(alpha=[0.02, 0.1], runs=3, **{name: reaches}, **common)
    truth = result.series[0].true_values
    for (row, column), alpha in np.ndenumerate(result.alpha):
        rates = {"alpha": alpha, name: reaches[row]}
        errors = np.array([[*plain_errors(learner, features, k, truth, **rates)] for k in range(3)])
        assert_allclose(result.curves[row, column], errors.mean(0), atol=1e-10)
        assert_allclose(result.curve_stderr[row, column], errors.std(0, ddof=1) / 3**0.5, atol=1e-7)
        assert_allclose(tracetui.Run(**common, **rates).seek().errors[1:], errors[0], atol=1e-10)


def test_the_forward_view_with_rewards_on_the_way():
    options = {"task": ROWS, "gamma": 0.9, "lam": 0.7, "alpha": 0.1}
    third = tracetui.Run(**options).seek(episode=3)
    view, found = tracetui.returns(third.step + 1, **options)
    episode, x, reward = plain.unrolled(*[*episodes_of(0, 4)][3], plain.feature_table("table", 4))
    value = (x @ third.values).__getitem__
    returns = [plain.n_step_return(episode, 0, n, reward, 0.9, value) for n in episode[1:]]
    assert len(returns) > 2
    assert_allclose(view.n_step_returns, returns)
    assert found["dutch"].gap < 1e-10 > found["offline"].gap
    assert np.abs(found["offline"].forward).max() > 0.1
