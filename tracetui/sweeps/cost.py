"""How much computation an episode takes, counted in weights updated.

It is what a careful implementation would touch, and follows from the walk alone: with a trace,
every feature met so far in the episode; without one, the features of the state being updated.
"""

from collections.abc import Sequence

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.settings.settings import Settings
from tracetui.tasks.features import Features
from tracetui.tasks.process import Episodes


def weights_updated(series: Sequence[Settings], walks: Episodes) -> Floats:
    """The weights updated, shaped (series, episodes) and summed over the runs."""
    settings, features = series[0], series[0].feature_set
    length = walks.lengths.ravel()
    state = settings.process.origin.take(walks.moves)
    stop = length.cumsum()
    left = np.repeat(stop, length) - np.arange(len(state))  # steps to the end, this one included

    active = features.active_counts.take(state)
    # A method that redoes the episode updates a visited state again at every later step.
    redone = settings.algorithm.redoes
    plain = np.add.reduceat(active * left if redone else active, stop - length)
    traced = _traced(features, state, left, length) if settings.trace else plain
    plain, traced = (counts.reshape(walks.lengths.shape).sum(0) for counts in (plain, traced))
    return np.array(
        [traced if learner.lam and learner.gamma else plain for learner in series], float
    )


def _traced(features: Features, state: Ints, left: Ints, length: Ints) -> Ints:
    """Each feature is updated from the step that first meets it to the episode's end."""
    states = len(features.home)
    totals, first = [], 0
    for lengths in np.array_split(length, len(length) * states // 2**20 + 1):
        steps = slice(first, first + int(lengths.sum()))
        first = steps.stop
        episode = np.repeat(np.arange(len(lengths)), lengths)
        since = np.zeros((states + 1) * len(lengths), int)
        np.maximum.at(since, state[steps].astype(int) * len(lengths) + episode, left[steps])
        totals.append(features.most_over_states(since.reshape(states + 1, -1)[1:]).sum(0))
    return np.concatenate(totals)
