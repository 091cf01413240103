"""The methods of the forward view, over a batch."""

from abc import abstractmethod
from math import isqrt, sqrt
from typing import Any

import numpy as np

from tracetui.arrays import Blocks, Floats, Ints
from tracetui.fast.lockstep import Lockstep
from tracetui.fast.padded import PaddedEpisodes
from tracetui.fast.vectors import Dense, OneHot, Vector
from tracetui.learning.returns import lambda_returns


def move_toward(w: Floats, x: Vector, target: Floats, alpha: Floats) -> None:
    value = x.dot(w)
    step = alpha * (target - value)
    if isinstance(x, OneHot):
        x.assign(w, value + step)
    else:
        w += x.entries[..., None] * step[:, None]


class InOrder(Lockstep):
    """Updates the visited states in order, each target from the weights as they then stand."""

    def learn(self, start: int, stop: int) -> None:
        for t in range(start, stop):
            x, _, _ = self.episodes.step(t, len(self.w))
            move_toward(self.w, x, self.target(t), self.alpha)

    @abstractmethod
    def target(self, t: int) -> Floats: ...


class QuickNStep(InOrder):
    """n-step TD (7.1). Its n rewards are the full return, less what comes after them."""

    def load(self, episodes: PaddedEpisodes) -> None:
        self.episodes, process = episodes, episodes.process
        ends = process.ends[episodes.moves]
        steps = np.arange(len(episodes), dtype=np.int32)[:, None]
        self._last_step = np.minimum.accumulate(np.where(ends, steps, len(episodes))[::-1])[::-1]
        self._returns: Floats | None = None
        if process.pays_on_the_way:
            rewards: Any = process.reward[episodes.moves]
            self._returns = np.array(lambda_returns(rewards, self.settings.gamma, ~ends, 0 * ends))
        self._blocks: Blocks[tuple[Floats, Floats, Ints]] = Blocks(episodes.block_size)

    def target(self, t: int) -> Floats:
        (paid, discount, keys), place = self._blocks.at(t, self._look_ahead)
        here = place, slice(len(self.w))
        return paid[here] + discount[here] * self.episodes.vector(keys[here]).dot(self.w)

    def _look_ahead(self, start: int, stop: int) -> tuple[Floats, Floats, Ints]:
        episodes, gamma = self.episodes, self.settings.gamma
        run = np.arange(len(self.w)) // episodes.copies
        t = np.arange(start, min(stop, len(episodes)))[:, None]
        last = np.minimum(t + self.n[: len(run)] - 1, self._last_step[t, run])
        moves, discount = episodes.moves[last, run], gamma ** (last - t).astype(float)
        paid = discount * episodes.process.reward[moves]
        if self._returns is not None:
            paid += self._returns[t, run] - discount * self._returns[last, run]
        return (
            paid[..., None],
            gamma * discount[..., None],
            episodes.keys(episodes.process.onward[moves]),
        )


class QuickLambdaReturn(InOrder):
    """The off-line λ-return algorithm (12.1).

    Gₜ is linear in w, so the recursion runs on its coefficients, with the rewards in the spare
    place. Only those at the edges of blocks are kept; a block is passed over again when needed.
    """

    def load(self, episodes: PaddedEpisodes) -> None:
        self.episodes = episodes
        size = max(isqrt(len(episodes)), 2**16 // self.w[..., 0].size)
        self._blocks: Blocks[list[Any]] = Blocks(size)
        self._edges: dict[int, Floats] = {}
        for start in reversed(range(size, len(episodes), size)):
            self._edges[start] = self._pass_back(start, start + size)[0]

    def target(self, t: int) -> Floats:
        block, place = self._blocks.at(t, self._pass_back)
        coefficients = block[place][:, : len(self.w)].T
        target: Floats = coefficients[:, -1:] + Dense(coefficients).dot(self.w)
        return target

    def _pass_back(self, start: int, stop: int) -> list[Any]:
        episodes, process = self.episodes, self.episodes.process
        moves = episodes.moves_by_learner(start, stop)
        next_x = np.ascontiguousarray(episodes.features.of(process.onward[moves]).swapaxes(1, 2))
        rewards = np.zeros_like(next_x)
        rewards[:, -1] = process.reward[moves]
        lams = self.lam[: moves.shape[1], 0] * ~process.ends[moves]
        after = np.zeros_like(next_x[0])
        if stop in self._edges:
            edge = self._edges[stop]
            after[:, : edge.shape[1]] = edge
        return lambda_returns(rewards, self.settings.gamma, lams, next_x, after)

    @staticmethod
    def scratch(features: int, step_sizes: int, steps: float) -> float:
        return features * (step_sizes + 4 * sqrt(steps))


class QuickOnlineLambdaReturn(Lockstep):
    """At each step, redo the episode's updates with λ-returns cut at that step (12.4).

    It is given one episode of each run at a time.
    """

    def load(self, episodes: PaddedEpisodes) -> None:
        self.episodes, self._initial = episodes, self.w.copy()
        self._targets = np.zeros((len(episodes), *self.alpha.shape))
        self._bootstrap = np.zeros_like(self.alpha)
        self._keys = episodes.keys(
            episodes.process.origin[episodes.moves_by_learner(0, len(episodes))]
        )

    def learn(self, start: int, stop: int) -> None:
        w, learners, gamma = self.w, len(self.w), self.settings.gamma
        for t in range(start, stop):
            _, reward, next_x = self.episodes.step(t, learners)
            targets, next_value = self._targets[: t + 1, :learners], next_x.dot(w)
            targets[t] = reward + gamma * next_value
            age, surprise = (
                np.arange(t, 0, -1)[:, None, None],
                targets[t] - self._bootstrap[:learners],
            )
            targets[:t] += (gamma * self.lam) ** age * surprise
            self._bootstrap = next_value
            w[:] = self._initial[:learners]
            for keys, target in zip(self._keys[:, :learners], targets, strict=False):
                move_toward(w, self.episodes.vector(keys), target, self.alpha)

    @staticmethod
    def scratch(features: int, step_sizes: int, steps: float) -> float:
        return step_sizes * (2 * features + 8 * steps)
