"""Picks the quickest learner for a batch, and takes it through its episodes."""

from collections.abc import Iterator, Sequence

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.engine.batch import Batch
from tracetui.engine.forward import LambdaReturn, NStep, OnlineLambdaReturn
from tracetui.engine.learners import TD, LazyTD, Learner, LoneTD
from tracetui.engine.strides import StridedTD
from tracetui.engine.tape import Tape
from tracetui.rules.td import step_size
from tracetui.settings.settings import Settings
from tracetui.tasks.process import Episodes

LEARNERS: dict[str, type[Learner]] = {
    "td": TD,
    "offline-td": TD,
    "lambda-return": LambdaReturn,
    "online-lambda-return": OnlineLambdaReturn,
    "n-step": NStep,
    "batch": Batch,
}
LONGEST_STRIDE = 10


def quickest_learner(settings: Settings, lanes: int, columns: int) -> type[Learner]:
    """The thresholds are measured break-even points. They affect speed alone."""
    learner, features = LEARNERS[settings.method], settings.feature_set
    if learner is not TD or not settings.trace_in_use.decays_unused:
        return learner
    one_hot, shared = features.index is not None, not settings.trace_in_use.uses_alpha
    if shared and (not one_hot or features.size * min(lanes / 50, 1) < 180):
        return StridedTD
    return LazyTD if one_hot and lanes * columns * features.size > 12_000 else TD


def single_learner(settings: Settings, weights: Floats, moves: Ints) -> Learner:
    """One that can be watched step by step, with an episode loaded."""
    kind = LoneTD if settings.trace else LEARNERS[settings.method]
    learner = kind([settings], weights, np.array([[settings.alpha]]))
    learner.load(Tape(settings, Episodes.one(moves)))
    return learner


def initial_weights(settings: Settings, lanes: int = 1, columns: int = 1) -> Floats:
    weights = settings.feature_set.weights_for(settings.initial_values)
    return np.tile(weights[:, None], (lanes, 1, columns))


def learn_episodes(
    series: Sequence[Settings], weights: Floats, alpha: Floats, walks: Episodes, first: int
) -> Iterator[tuple[float, Ints, Ints, Floats]]:
    """After each stride: the share done, and the episodes, lanes and weights of those that ended.

    `weights` has a lane for each series of each run, and is brought up to date. `alpha` has a row
    for each series, and `first` counts the episodes before these.
    """
    settings, copies = series[0], len(series)
    kind = quickest_learner(settings, len(weights), alpha.shape[1])
    # Idle moves are waste that heavy steps cannot afford, and a user's trace must not meet them.
    heavy = settings.learning.redoes or (kind is TD and settings.trace_in_use.uses_alpha)
    stride = 1 if heavy else min(round(1.2 * walks.lengths.mean() ** 0.5), LONGEST_STRIDE)
    tape = Tape(settings, walks, copies, stride)
    homes = (tape.order[:, None] * copies + np.arange(copies)).ravel()
    alpha = np.tile(alpha, (len(tape.order), 1))
    weights[:] = weights[homes]
    learner = kind(series, weights, step_size(alpha.copy(), first, settings.tau))
    learner.load(tape)
    # Every episode's end, in the order of time, so that each stride's share is one slice.
    strides = tape.stops.repeat(copies, 0).ravel() // tape.stride
    lane_at, episode_at = np.divmod(np.argsort(strides, kind="stable"), tape.stops.shape[1])
    edges = np.bincount(strides).cumsum().tolist()
    running = len(alpha)
    for index, start in enumerate(range(0, len(tape), tape.stride)):
        learner.learn(start, start + tape.stride)
        ended = slice(edges[index], edges[index + 1])
        lanes, episodes = lane_at[ended], episode_at[ended]
        learned = learner.finish(lanes) if len(lanes) else weights[:0]
        yield start / len(tape), episodes, homes[lanes], learned
        if settings.tau and len(lanes):
            following = first + 1.0 + episodes[:, None]
            learner.alpha[lanes] = step_size(alpha[lanes], following, settings.tau)
        if len(lanes) and (last := episodes == tape.stops.shape[1] - 1).any():
            weights[lanes[last]] = learned[last]
            learner.keep(running := running - int(last.sum()))
    weights[homes] = weights.copy()


def rms_error(values: Floats, true_values: Floats) -> Floats:
    """Over the states of values shaped (lanes, states, columns). Overflow may give NaN."""
    error = values - true_values[:, None]
    rms: Floats = np.sqrt(np.einsum("lsc,lsc->lc", error, error) / len(true_values))
    return rms
