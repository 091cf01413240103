"""The presets against published numbers. docs/algorithms.md gives the sources."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tracetui


def within_sampling_error(result, published, read_to):
    """Both sides average 100 runs, so their gap has √2 times the standard error of ours."""
    rows = list(published)
    error = result.stderr[rows, result.best[rows]]
    gap = np.abs(result.best_score[rows] - list(published.values()))
    assert (gap <= 3 * 2**0.5 * error + read_to).all(), result.best_score[rows]


def test_the_classic_table_to_the_digit():
    result = tracetui.sweep()
    assert result.best_alpha.tolist() == [0.8, 0.7, 0.4, 0.25]
    assert_allclose(result.best_score, [0.34487582, 0.26196769, 0.25619219, 0.36213477], atol=5e-9)
    assert_allclose(result.stderr[range(4), result.best], [0.002, 0.005, 0.006, 0.008], rtol=0.2)
    assert not result.diverged.any()


def test_accumulating_traces_explode():
    result = tracetui.sweep("traces")
    assert result.rms[1, -1] == pytest.approx(1.4968759e35, rel=1e-7)
    diverged = dict(zip(result.alpha[1].tolist(), result.diverged[1].tolist(), strict=True))
    assert diverged[0.6] <= 2 and diverged[1] == 100
    assert (diverged[0.7], diverged[0.8]) == pytest.approx((13, 81), abs=10)


def test_overflow_is_a_result():
    result = tracetui.sweep(trace="accumulating", lam=1, alpha=[0.01, 1], episodes=30)
    assert result.rms[0, 1] == np.inf
    assert result.diverged.tolist() == [[0, 100]]


def test_learning_curves_have_a_noise_floor():
    result = tracetui.sweep("curves", runs=400)
    assert result.alpha[:, 0] == pytest.approx([0.8, 0.7, 0.4, 0.25], abs=0.051)
    assert_allclose(result.curves[:, 0].min(1), [0.194, 0.169, 0.191, 0.263], atol=0.02)
    assert_allclose(result.curves[:, 0, -1], [0.440, 0.309, 0.230, 0.268], atol=0.04)


def test_figure_12_3():
    result = tracetui.sweep("fig12.3")
    book = [0.347, 0.277, 0.262, 0.285, 0.324, 0.368, 0.422, 0.491]
    within_sampling_error(result, dict(enumerate(book)), read_to=0.003)
    assert_allclose(result.best_alpha, [0.82, 0.74, 0.37, 0.24, 0.15, 0.09, 0.055, 0.02], rtol=0.25)


def test_figure_7_2_is_best_at_a_middling_n():
    result = tracetui.sweep("fig7.2")
    within_sampling_error(result, {0: 0.347}, read_to=0.003)  # n = 1 is λ = 0
    assert result.series[result.best_score.argmin()].n == 4
    assert (np.diff(result.best_score[2:]) > -0.005).all()
    assert (np.diff(result.best_alpha) <= 0).all()


def test_figures_12_6_and_12_8():
    forward, accumulating, dutch = map(tracetui.sweep, ["fig12.3", "fig12.6", "fig12.8"])
    for result in (accumulating, dutch):
        within_sampling_error(result, {0: 0.347}, read_to=0.003)
    # The book's captions: alike at the best α, but TD(λ) is worse above it, and true online better.
    assert_allclose(accumulating.best_score[:3], forward.best_score[:3], atol=0.02)
    assert accumulating.diverged[3:, -1].all() and not dutch.diverged.any()
    assert (dutch.best_score <= forward.best_score + 0.001).all()
    assert dutch.best_score[3] == pytest.approx(0.279, abs=0.02)


def test_van_seijen_and_suttons_figure_3():
    result = tracetui.sweep("true-online", lam=[0, 0.9, 1])
    recent = [0.235, 0.091, 0.106, 0.235, 0.083, 0.056, 0.235, 0.065, 0.058]
    cumulative = [0.056, 0.082, 0.101, 0.056, 0.057, 0.057, 0.056, 0.033, 0.049]
    assert_allclose(result.best_score, recent + cumulative, atol=0.004)
