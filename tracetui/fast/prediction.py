"""Picks the quickest form of a prediction method, and takes its learners through their episodes."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.fast.batch import QuickBatch
from tracetui.fast.forward import QuickLambdaReturn, QuickNStep, QuickOnlineLambdaReturn
from tracetui.fast.lazy import LazyTD
from tracetui.fast.lockstep import Lockstep
from tracetui.fast.padded import PaddedEpisodes
from tracetui.fast.strides import StridedTD
from tracetui.fast.whole import WholeTD
from tracetui.learning.batch import BatchTD
from tracetui.learning.forward import LambdaReturn, NStepTD, OnlineLambdaReturn
from tracetui.learning.method import Method, step_size
from tracetui.learning.td import TD, OfflineTD, TrueOnlineTD
from tracetui.settings.settings import Settings
from tracetui.tasks.process import Episodes

QUICK_FORMS: dict[type[Method], type[Lockstep]] = {
    TD: WholeTD,
    TrueOnlineTD: WholeTD,
    OfflineTD: WholeTD,
    LambdaReturn: QuickLambdaReturn,
    OnlineLambdaReturn: QuickOnlineLambdaReturn,
    NStepTD: QuickNStep,
    BatchTD: QuickBatch,
}
"""A method that is not here is swept on its own class."""
LONGEST_STRIDE = 10


def quickest_form(settings: Settings, learners: int, step_sizes: int) -> type[Lockstep]:
    """The thresholds are measured break-even points. They affect speed alone."""
    form, features, trace = (
        QUICK_FORMS[settings.algorithm],
        settings.feature_set,
        settings.trace_in_use,
    )
    if form is not WholeTD or not trace.decays_unused:
        return form
    one_hot = features.index is not None
    is_small = features.size * min(learners / 50, 1) < 180
    if not trace.uses_alpha and (is_small or not one_hot):
        return StridedTD
    if one_hot and learners * step_sizes * features.size > 12_000:
        return LazyTD
    return WholeTD


class QuickPrediction:
    """The series differ in λ or n alone. `alpha` has a row for each."""

    def __init__(self, series: Sequence[Settings], alpha: Floats, runs: int) -> None:
        self._series, self._alpha = series, alpha
        with_spare = np.append(series[0].initial_weights, 0.0)
        self._weights = np.tile(with_spare[:, None], (runs * len(series), 1, alpha.shape[1]))

    def errors(
        self, walks: Episodes, first: int, truth: Floats, report: Callable[[float], object]
    ) -> Floats:
        """After each episode, shaped (episodes, runs, series, step sizes)."""
        runs, count = walks.lengths.shape
        features = self._series[0].feature_set
        errors = np.empty((count, len(self._weights), self._alpha.shape[1]))
        ends = learn_episodes(self._series, self._weights, self._alpha, walks, first)
        for share, episodes, learners, weights in ends:
            if len(learners):
                errors[episodes, learners] = rms_error(features.values(weights), truth)
            report(share)
        return errors.reshape(count, runs, *self._alpha.shape)


def learn_episodes(
    series: Sequence[Settings], weights: Floats, alpha: Floats, walks: Episodes, first: int
) -> Iterator[tuple[float, Ints, Ints, Floats]]:
    """After each stride: the share done, and the episodes, learners and weights that ended.

    `weights` is by run and then series, and is brought up to date. `alpha` has a row for each
    series, and `first` counts the episodes before these.
    """
    settings, copies = series[0], len(series)
    form = quickest_form(settings, len(weights), alpha.shape[1])
    # Idle moves are waste that heavy steps cannot afford, and a user's trace must not meet them.
    stride = min(round(1.2 * walks.lengths.mean() ** 0.5), LONGEST_STRIDE)
    if settings.algorithm.redoes or form is WholeTD:
        stride = 1
    padded = PaddedEpisodes(settings, walks, copies, stride)
    homes = (padded.order[:, None] * copies + np.arange(copies)).ravel()
    alpha = np.tile(alpha, (len(padded.order), 1))
    weights[:] = weights[homes]
    lockstep = form(series, weights, step_size(alpha.copy(), first, settings.tau))
    lockstep.load(padded)

    # Every episode's end, in the order of time, so that each stride's share is one slice.
    count = padded.stops.shape[1]
    strides = padded.stops.repeat(copies, 0).ravel() // stride
    learner_at, episode_at = np.divmod(np.argsort(strides, kind="stable"), count)
    edges = np.bincount(strides).cumsum().tolist()
    running = len(alpha)
    for index, start in enumerate(range(0, len(padded), stride)):
        lockstep.learn(start, start + stride)
        ended = slice(edges[index], edges[index + 1])
        learners, episodes = learner_at[ended], episode_at[ended]
        learned = lockstep.finish(learners) if len(learners) else weights[:0]
        yield start / len(padded), episodes, homes[learners], learned
        if not len(learners):
            continue
        if settings.tau:
            following = first + 1.0 + episodes[:, None]
            lockstep.alpha[learners] = step_size(alpha[learners], following, settings.tau)
        is_last = episodes == count - 1
        if is_last.any():
            weights[learners[is_last]] = learned[is_last]
            running -= int(is_last.sum())
            lockstep.keep(running)
    weights[homes] = weights.copy()


def rms_error(values: Floats, true_values: Floats) -> Floats:
    """Over the states of values shaped (learners, states, step_sizes). Overflow may give NaN."""
    error = values - true_values[:, None]
    rms: Floats = np.sqrt(np.einsum("lsc,lsc->lc", error, error) / len(true_values))
    return rms
