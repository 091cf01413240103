"""The prediction rules against fixed numbers, and against plain loops on the same walks."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tracetui
from tests import plain
from tracetui.learning.catalog import traces_of

LEARNERS = [
    *({"method": "td", "trace": trace} for trace in ("replacing", "accumulating", "dutch")),
    *({"method": "offline-td", "trace": trace} for trace in ("replacing", "accumulating")),
    {"method": "lambda-return"},
    {"method": "online-lambda-return"},
    {"method": "n-step"},
]
every_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda d: "-".join(d.values()))
every_feature = pytest.mark.parametrize("features", ["table", "groups:3", "recent", "cumulative"])
REWARD = np.array([-1, 0, 0, 0, 0, 0, 1.0])


def test_a_trace_fades_by_lambda_a_step():
    log = tracetui.steps(steer="RRRR", episodes=1)
    assert_allclose(log.traces[:4, 9], [1, 0.9, 0.81, 0.729])


@pytest.mark.parametrize(
    ("trace", "second_visit"), [("replacing", 1), ("accumulating", 1.81), ("dutch", 1.486)]
)
def test_a_second_visit_tells_the_traces_apart(trace, second_visit):
    frame = tracetui.Run(trace=trace, steer="RLR").seek(3)
    assert_allclose(frame.traces[9:11], [second_visit, 0.9])


def test_the_reward_flows_back_along_the_traces():
    frame = tracetui.Run(steer="R" * 10).seek(10)
    assert (frame.reward, frame.delta, frame.end) == (1, 1, "terminal")
    assert_allclose(frame.values, [0] * 9 + [0.4 * 0.9**k for k in range(9, -1, -1)])


def test_traces_are_zero_when_an_episode_begins():
    frame = tracetui.Run(steer="R" * 11).seek(11)
    assert frame.episode == 2
    assert frame.traces.tolist() == [0] * 9 + [1] + [0] * 9


def test_the_weights_of_the_lambda_return():
    view, _ = tracetui.returns(lam=0.8)
    assert_allclose(view.weights[:3], [0.2, 0.16, 0.128])
    assert view.weights.sum() == pytest.approx(1)
    assert view.weights[-1] == pytest.approx(0.8 ** (len(view.weights) - 1))
    assert view.time_constant == pytest.approx(5)


def test_the_forward_view_is_the_lambda_return_of_its_definition():
    options = {"states": 5, "gamma": 0.9, "lam": 0.7}
    third = tracetui.Run(**options).seek(episode=3)
    view, _ = tracetui.returns(third.step + 1, **options)
    path = plain.classic_walks(0, 4, states=5)[3]
    value = np.pad(third.values, 1)[path].__getitem__
    returns = [plain.n_step_return(path, 0, n, REWARD, 0.9, value) for n in range(1, len(path))]
    assert_allclose(view.n_step_returns, returns, atol=1e-12)
    expected = plain.lambda_return(path, 0, len(path) - 1, REWARD, 0.9, 0.7, value)
    assert view.lambda_return == pytest.approx(expected)


def plain_values(learner, features, run, alpha, reach, tau):
    """After each of four episodes of the five-state walk, with γ = 0.9."""
    x = plain.feature_table(features, 5)
    w = np.zeros(x.shape[1])
    for k, episode in enumerate(plain.classic_walks(run, 4, states=5)):
        step = alpha / (1 + k / tau) if tau else alpha
        w = plain.learn(
            w=w, episode=episode, x=x, reward=REWARD, alpha=step, gamma=0.9, **reach, **learner
        )
        yield x[1:-1] @ w


@every_learner
@every_feature
@pytest.mark.parametrize("tau", [None, 2])
def test_a_run_equals_the_plain_loop(learner, features, tau):
    reach = {"n": 3} if learner["method"] == "n-step" else {"lam": 0.8}
    run = tracetui.Run(
        states=5, gamma=0.9, alpha=0.3, features=features, tau=tau, **reach, **learner
    )
    for k, expected in enumerate(plain_values(learner, features, 0, 0.3, reach, tau), 1):
        assert_allclose(run.seek(episode=k).values, expected, atol=1e-12)


@every_learner
@every_feature
def test_every_cell_of_a_sweep_equals_the_plain_loop(learner, features):
    name, reaches = ("n", [1, 3]) if learner["method"] == "n-step" else ("lam", [0, 0.8, 1])
    common = {"states": 5, "gamma": 0.9, "episodes": 4, "runs": 3, "tau": 5, "features": features}
    result = tracetui.sweep(alpha=[0.1, 0.4], **{name: reaches}, **common, **learner)
    truth = result.series[0].true_values
    for (row, column), alpha in np.ndenumerate(result.alpha):
        reach = {name: reaches[row]}
        values = np.array(
            [[*plain_values(learner, features, k, alpha, reach, 5)] for k in range(3)]
        )
        errors = np.sqrt(((values - truth) ** 2).mean(2))
        assert_allclose(result.curves[row, column], errors.mean(0), atol=1e-12)
        assert result.rms[row, column] == pytest.approx(errors.mean())
        assert result.stderr[row, column] == pytest.approx(errors.mean(1).std(ddof=1) / 3**0.5)


@pytest.mark.parametrize("learner", LEARNERS[:6], ids=lambda d: "-".join(d.values()))
@pytest.mark.parametrize(
    "task",
    [
        {},
        {"gamma": 0.9, "tau": 3},
        {"task": "walk1000"},
        {"task": "walk1000", "features": "groups:10"},
        {"task": "drift", "features": "recent"},
    ],
    ids=str,
)
def test_a_wide_batch_gives_the_numbers_of_single_runs(learner, task):
    """Wide batches defer their updates; a single run makes each at once."""
    options = learner | task | {"episodes": 3}
    result = tracetui.sweep(lam=[0.1, 0.9, 1], alpha="0.002:0.06:0.002", runs=14, **options)
    first = tracetui.sweep(lam=[0.1, 0.9, 1], alpha=0.05, runs=1, **options)
    narrow = [tracetui.sweep(lam=lam, alpha=0.05, runs=14, **options) for lam in (0.1, 0.9, 1)]
    assert_allclose(result.curves[:, 24], [each.curves[0, 0] for each in narrow], rtol=1e-9)
    alone = tracetui.Run(lam=0.9, alpha=0.05, **options).seek()
    assert_allclose(first.curves[1, 0], alone.errors[1:], rtol=1e-9)


def test_a_decaying_step_size_removes_the_noise_floor():
    constant, decaying = (
        tracetui.sweep(lam=0.9, alpha=0.4, episodes=300, runs=10, tau=tau).curves[0, 0]
        for tau in (None, 5)
    )
    assert constant[-50:].mean() == pytest.approx(constant[50:100].mean(), rel=0.2)
    assert decaying[-50:].mean() < constant[-50:].mean() / 3


def test_weights_updated_counts_the_states_met_so_far():
    result = tracetui.sweep(states=3, walks=[[2, 3, 2, 1, 0]], lam=[0, 0.9], alpha=0.1)
    assert result.cost[:, 0, 0].tolist() == [4, 1 + 2 + 2 + 3]


def test_the_online_lambda_return_counts_the_updates_that_it_redoes():
    result = tracetui.sweep(task="walk5", method="online-lambda-return", walks=[[3, 4, 5, 6]])
    assert (result.cost == 1 + 2 + 3).all()


def test_the_two_views_use_the_step_size_of_their_episode():
    options = {"task": "walk5", "walks": [[3, 4, 5, 6]] * 2, "trace": "accumulating", "tau": 1}
    values = tracetui.steps(**options).values
    _, agreement = tracetui.returns(4, **options)
    assert_allclose(agreement["accumulating"].backward, values[5] - values[2])


@pytest.mark.parametrize("trace", traces_of("td"))
def test_a_cell_does_not_depend_on_the_other_step_sizes(trace):
    """A trace that reads α must say so, or all α would share one."""
    alone, among = (tracetui.sweep(trace=trace, alpha=a, runs=3) for a in ("0.3", "0.1,0.3"))
    assert_allclose(among.score[:, 1:], alone.score)
