"""The forward view of one episode, and how closely the backward view agrees with it.

Everything here starts from the weights that the learner had when the episode began.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.learning.returns import lambda_returns, n_step_returns, n_step_weights
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.walk import steps_a_moment, steps_of, walk_of

LONGEST_REDONE = 2500
"""The online λ-return costs O(T²), so it is left out for longer episodes."""


@dataclass(frozen=True, eq=False)
class ForwardView:
    """Looking ahead from one moment of an episode."""

    path: Ints
    """The episode's states, from the start to the terminal."""
    rewards: Floats
    """What each of its steps paid."""
    moment: int
    """The place in the path, from 0, of the state that looks ahead."""
    value: float
    n_step_returns: Floats
    """For n = 1, 2, …; the last is the full return."""
    weights: Floats
    """(1 − λ)λⁿ⁻¹, with all that is left on the full return."""
    time_constant: float
    blended: bool
    """If not, as in n-step TD, one return has all the weight."""

    @property
    def state(self) -> int:
        return int(self.path[self.moment])

    @property
    def lambda_return(self) -> float:
        weighted = self.weights > 0
        with np.errstate(all="ignore"):
            return float(self.weights[weighted] @ self.n_step_returns[weighted])


def look_ahead(frame: WalkFrame) -> ForwardView:
    """From the state that the frame's step left."""
    settings, moment = frame.settings, max(frame.age - 1, 0)
    moves, values = _episode(frame)
    process, ahead = settings.process, moves[moment:]
    with np.errstate(all="ignore"):
        returns = n_step_returns(
            process.reward[ahead], settings.gamma, values[process.onward[ahead]]
        )
    if settings.lam is None:  # n-step TD puts all the weight on one return
        time_constant = float(settings.n or 1)
        weights = 1.0 * (np.arange(len(ahead)) == min(time_constant, len(ahead)) - 1)
    else:
        time_constant = 1 / (1 - settings.lam) if settings.lam < 1 else inf
        weights = n_step_weights(settings.lam, len(ahead))
    path, blended = process.path(moves), settings.lam is not None
    value, rewards = float(values[path[moment]]), process.reward[moves]
    return ForwardView(path, rewards, moment, value, returns, weights, time_constant, blended)


def _episode(frame: WalkFrame) -> tuple[Ints, Floats]:
    """Its moves, and the values at its start by state, with 0 for state 0."""
    moves = walk_of(frame.settings).episode(frame.episode - 1)
    return moves, np.pad(frame.values_of(frame.weights_at_start), (1, 0))


@dataclass(frozen=True)
class Pairing:
    backward_title: str
    method: str
    trace: str
    online_forward: bool = False

    @property
    def forward_title(self) -> str:
        return "online λ-return" if self.online_forward else "summed λ-return"


PAIRINGS = {
    "dutch": Pairing("dutch", "td", "dutch", online_forward=True),
    "offline": Pairing("off-line TD", "offline-td", "accumulating"),
    "accumulating": Pairing("accumulating", "td", "accumulating"),
    "replacing": Pairing("replacing", "td", "replacing"),
}


@dataclass(frozen=True, eq=False)
class Agreement:
    """What the whole episode does to each state's value, under either view."""

    forward: Floats
    backward: Floats

    @property
    def gap(self) -> float:
        with np.errstate(all="ignore"):
            return float(np.abs(self.forward - self.backward).max())


def own_pairing(frame: WalkFrame) -> str:
    """The pairing that says most about the frame's own learner."""
    by_method = {"td": frame.settings.trace, "online-lambda-return": "dutch"}
    own = by_method.get(frame.settings.method)
    return own if own in PAIRINGS else "offline"


def compare_views(frame: WalkFrame, found: dict[str, Agreement]) -> Iterator[None]:
    """Fills in `found` by pairing, and yields often, so that a caller can spread the work out."""
    if frame.settings.lam is None:
        return
    moves, values = _episode(frame)
    summed = yield from _summed_lambda_return(frame, moves, values)
    for name, pairing in reversed(PAIRINGS.items()):
        forward = summed
        if pairing.online_forward:
            if len(moves) > LONGEST_REDONE:
                continue
            forward = yield from _learn(frame, moves, "online-lambda-return", None)
        backward = yield from _learn(frame, moves, pairing.method, pairing.trace)
        found[name] = Agreement(forward, backward)


def agreements(frame: WalkFrame) -> dict[str, Agreement]:
    found: dict[str, Agreement] = {}
    for _ in compare_views(frame, found):
        pass
    return {name: found[name] for name in PAIRINGS if name in found}


def _learn(
    frame: WalkFrame, moves: Ints, method: str, trace: str | None
) -> Generator[None, None, Floats]:
    settings = replace(frame.settings, method=method, trace=trace, alpha=frame.alpha)
    learner = settings.learner(frame.weights_at_start, frame.alpha)
    count = steps_a_moment(settings)
    for first in range(0, len(moves), count):
        with np.errstate(all="ignore"):
            for step in steps_of(settings, moves[first : first + count]):
                learner.learn(step)
            learner.drop_faint_traces()
        yield
    with np.errstate(all="ignore"):
        return frame.values_of(learner.w - frame.weights_at_start)


def _summed_lambda_return(
    frame: WalkFrame, moves: Ints, values: Floats
) -> Generator[None, None, Floats]:
    """Σₜ α(Gₜ − v(sₜ))·xₜ, with the values frozen."""
    settings, process = frame.settings, frame.settings.process
    steps, returns = np.zeros(len(values)), [0.0]
    for stop in range(len(moves), 0, -4096):
        part = moves[max(stop - 4096, 0) : stop]
        rewards, next_values = process.reward[part].tolist(), values[process.onward[part]].tolist()
        lams, states = [settings.lam or 0.0] * len(part), process.origin[part]
        returns = lambda_returns(rewards, settings.gamma, lams, next_values, returns[0])
        with np.errstate(all="ignore"):
            np.add.at(steps, states, frame.alpha * (np.array(returns) - values[states]))
        yield
    with np.errstate(all="ignore"):
        return frame.values_of(settings.feature_set.combine(steps[1:]))
