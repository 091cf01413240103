"""How much computation an episode takes, counted in weights updated.

It is what a careful implementation would touch, and follows from the walk alone: with a trace,
every feature met so far in the episode; without one, the features of the state being updated.
"""

from collections.abc import Sequence

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.engine.tape import Tape
from tracetui.runs.batch import learner_type
from tracetui.settings.settings import Settings
from tracetui.tasks.features import Features


def weights_updated(series: Sequence[Settings], tape: Tape, ends: Ints) -> Floats:
    """Shaped (series, episodes), and summed over the tape's runs."""
    settings, features = series[0], series[0].feature_set
    length = np.diff(ends, axis=0, prepend=-1).T.ravel()  # run by run, like the steps below
    state = tape.state.T[np.arange(len(tape)) < tape.length[:, None]]
    stop = length.cumsum()
    left = np.repeat(stop, length) - np.arange(len(state))  # steps to the end, this one included

    active = features.active_counts.take(state)
    # A method that redoes the episode updates a visited state again at every later step.
    redone = learner_type(settings).ONE_EPISODE_A_TAPE
    plain = np.add.reduceat(active * left if redone else active, stop - length)
    traced = _traced(features, state, left, length) if settings.trace else plain
    plain, traced = (each.reshape(len(tape.length), -1).sum(0) for each in (plain, traced))
    return np.array([traced if each.lam and each.gamma else plain for each in series], float)


def _traced(features: Features, state: Ints, left: Ints, length: Ints) -> Ints:
    """Each feature is updated from the step that first meets it to the episode's end."""
    states = len(features.home)
    totals, first = [], 0
    for lengths in np.array_split(length, len(length) * states // 2**20 + 1):
        steps = np.s_[first : (first := first + int(lengths.sum()))]
        episode = np.repeat(np.arange(len(lengths)), lengths)
        since = np.zeros((states + 1) * len(lengths), int)
        np.maximum.at(since, state[steps].astype(int) * len(lengths) + episode, left[steps])
        totals.append(features.most_over_states(since.reshape(states + 1, -1)[1:]).sum(0))
    return np.concatenate(totals)
