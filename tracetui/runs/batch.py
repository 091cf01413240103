"""Turns settings into the arrays that the prediction rules work on, and scores the result."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.engine.learner import Learner, Parameters
from tracetui.engine.tape import Coding, Tape
from tracetui.engine.td import TRACES
from tracetui.settings.methods import METHODS
from tracetui.settings.settings import Settings
from tracetui.tasks.chain import Chain
from tracetui.tasks.features import Features
from tracetui.tasks.sampling import departures


def learner_type(settings: Settings) -> type[Learner]:
    learner = METHODS[settings.method].learner
    assert learner is not None
    return learner


def make_parameters(series: Sequence[Settings], alpha: Floats, runs: int) -> Parameters:
    """The series differ in λ or n alone, and `alpha` has a row for each."""
    first = series[0]
    return Parameters(
        alpha=np.tile(alpha, (runs, 1)),
        lam=np.tile([[each.lam or 0.0] for each in series], (runs, 1)),
        n=np.tile([each.n or 1 for each in series], runs),
        gamma=first.gamma,
        trace=TRACES[first.trace] if first.trace else None,
    )


def initial_weights(settings: Settings, lanes: int = 1, columns: int = 1) -> Floats:
    weights = settings.feature_set.weights_for(settings.initial)
    return np.tile(weights[:, None], (lanes, 1, columns))


def make_tape(settings: Settings, arrivals: Ints, length: Ints, copies: int) -> Tape:
    coding = _coding(settings.process, settings.feature_set)
    return Tape(departures(settings.process, arrivals), arrivals, length, coding, copies)


def single_tape(settings: Settings, arrivals: Ints) -> Tape:
    return make_tape(settings, arrivals[:, None], np.array([len(arrivals)]), 1)


def single_learner(settings: Settings, weights: Floats, tape: Tape) -> Learner:
    parameters = make_parameters([settings], np.array([[settings.alpha]]), 1)
    return learner_type(settings)(weights, parameters, tape)


@lru_cache(maxsize=8)
def _coding(chain: Chain, features: Features) -> Coding:
    return Coding(features.stored, features.index, features.matrix, chain.reward, chain.terminal)


def rms_error(values: Floats, true_values: Floats) -> Floats:
    """Over the states of values shaped (lanes, states, columns). Overflow may give NaN."""
    error = values - true_values[:, None]
    rms: Floats = np.sqrt(np.einsum("lsc,lsc->lc", error, error) / len(true_values))
    return rms


def divergence_threshold(settings: Settings) -> float:
    """An RMS error above this counts as divergence: ten times the scale of any sensible value."""
    return 10 * max(1.0, abs(settings.initial))
