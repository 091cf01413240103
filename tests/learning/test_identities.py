"""The identities of the chapter, on generated episodes. No two sides share an update rule."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import tracetui
from tests import plain


@st.composite
def problems(draw, features=("table", "groups:2", "recent", "cumulative"), gamma=None):
    states = draw(st.integers(2, 7))
    walks = []
    for _ in range(draw(st.integers(1, 3))):
        walk, moves = [(states + 1) // 2], draw(st.lists(st.sampled_from([-1, 1]), max_size=20))
        onward = draw(st.sampled_from([-1, 1]))
        while 0 < walk[-1] <= states:
            walk.append(walk[-1] + (moves.pop() if moves else onward))
        walks.append(walk)
    return {
        "states": states,
        "walks": walks,
        "features": draw(st.sampled_from(features)),
        "alpha": draw(st.integers(1, 50)) / 100,
        "gamma": gamma or draw(st.sampled_from([1, 0.99, 0.9, 0.5, 0])),
        "initial": draw(st.sampled_from([0, 0.3])),
    }


lambdas = st.integers(0, 20).map(lambda twentieths: twentieths / 20)


def same(one, other):
    assert_allclose(one, other, rtol=1e-10, atol=1e-10)


def ours(problem, **learner):
    return tracetui.steps(**problem | learner).values


def by_definition(problem, method, **more):
    states = problem["states"]
    x, reward = plain.feature_table(problem["features"], states), [-1, *[0] * states, 1]
    w = np.linalg.lstsq(x[1:-1], np.full(states, problem["initial"]), rcond=None)[0]
    for walk in problem["walks"]:
        w = method(w, walk, x, reward, problem["alpha"], problem["gamma"], **more)
    return x[1:-1] @ w


@given(problems())
def test_lambda_zero_and_one_step_are_td_zero(problem):
    one_step = ours(problem, method="n-step", n=1)
    same(one_step[-1], by_definition(problem, plain.n_step, n=1))
    for trace in ("replacing", "accumulating", "dutch"):
        same(ours(problem, lam=0, trace=trace), one_step)


@given(problems(), lambdas)
def test_dutch_traces_equal_the_online_lambda_return_at_every_step(problem, lam):
    dutch = ours(problem, lam=lam, trace="dutch")
    same(dutch, ours(problem, lam=lam, method="online-lambda-return"))
    same(dutch[-1], by_definition(problem, plain.online_lambda_return, lam=lam))


@given(problems(), lambdas)
def test_off_line_td_equals_the_summed_lambda_return(problem, lam):
    same(
        ours(problem, lam=lam, method="offline-td", trace="accumulating")[-1],
        by_definition(problem, plain.off_line_lambda_return, lam=lam, summed=True),
    )


@given(problems(), lambdas)
def test_the_gap_of_online_accumulating_traces_shrinks_with_alpha(problem, lam):
    def gap(alpha):
        small = problem | {"alpha": alpha}
        summed = by_definition(small, plain.off_line_lambda_return, lam=lam, summed=True)
        return np.abs(ours(small, lam=lam, trace="accumulating")[-1] - summed).max()

    # The updates themselves fall tenfold; the gap is of second order.
    assert gap(1e-5) <= gap(1e-4) / 50 + 1e-14


@given(problems())
def test_accumulating_off_line_td_at_lambda_one_is_every_visit_monte_carlo(problem):
    same(
        ours(problem, lam=1, method="offline-td", trace="accumulating")[-1],
        by_definition(problem, plain.monte_carlo),
    )


@given(problems(features=["table"], gamma=1))
def test_replacing_off_line_td_at_lambda_one_is_first_visit_monte_carlo(problem):
    same(
        ours(problem, lam=1, method="offline-td", trace="replacing")[-1],
        by_definition(problem, plain.monte_carlo, first_visit=True),
    )


def test_that_needs_gamma_one():
    loop = {"states": 3, "walks": [[2, 3, 2, 3, 4]], "features": "table", "alpha": 0.5}
    problem = loop | {"gamma": 0.5, "initial": 0}
    replacing = ours(problem, lam=1, method="offline-td", trace="replacing")[-1]
    assert abs(replacing - by_definition(problem, plain.monte_carlo, first_visit=True)).max() > 0.1


@pytest.mark.parametrize("features", ["table", "recent"])
def test_the_returns_tab_measures_those_gaps(features):
    _, found = tracetui.returns(600, features=features, alpha=0.05, gamma=0.99)
    assert found["dutch"].gap < 1e-10 > found["offline"].gap
    assert 1e-4 < found["accumulating"].gap < np.abs(found["accumulating"].forward).max()
