"""The forward view: methods that move each visited state toward a return that follows it."""

from abc import abstractmethod
from math import isqrt, sqrt

import numpy as np

from tracetui.arrays import Blocks, Floats, Ints
from tracetui.engine.learner import Learner
from tracetui.engine.tape import Tape
from tracetui.engine.vectors import Dense, Vector


def move_toward(w: Floats, x: Vector, target: Floats, alpha: Floats) -> None:
    """w ← w + α(G − wᵀx)·x"""
    x.add_to(w, alpha * (target - x.dot(w)))


class InOrder(Learner):
    """Updates the visited states in order, each target from the weights as they then stand."""

    last_target: Floats

    def update(self, t: int) -> None:
        x, _, _ = self.tape[t]
        self.last_target = self.target(t)
        move_toward(self.w, x, self.last_target, self.alpha)

    @abstractmethod
    def target(self, t: int) -> Floats: ...


class NStep(InOrder):
    """n-step TD (7.1). With n cut short at the episode's end, G = γⁿ⁻¹·rₜ₊ₙ + γⁿ·v(sₜ₊ₙ)."""

    def load(self, tape: Tape) -> None:
        super().load(tape)
        steps = np.arange(len(tape), dtype=np.int32)[:, None]
        ends = np.where(tape.coding.terminal[tape.arrival], steps, len(tape) - 1)
        self._last_step = np.minimum.accumulate(ends[::-1])[::-1]
        self._blocks: Blocks[tuple[Floats, Floats, Ints]] = Blocks(tape.block_size)

    def ready(self, seen: int) -> int:
        return max(seen - int(self.parameters.n.max()) + 1, 0)

    def target(self, t: int) -> Floats:
        (paid, discount, keys), place = self._blocks.at(t, self._look_ahead)
        here = np.s_[place, : len(self.w)]
        return paid[here] + discount[here] * self.tape.vector(keys[here]).dot(self.w)

    def _look_ahead(self, start: int, stop: int) -> tuple[Floats, Floats, Ints]:
        tape, gamma = self.tape, self.parameters.gamma
        run = tape.run[: tape.lanes[start]]
        t = np.arange(start, min(stop, len(tape)))[:, None]
        horizon = np.minimum(t + self.parameters.n[: len(run)] - 1, self._last_step[t, run])
        arrival = tape.arrival[horizon, run]
        discount = (gamma ** (horizon - t).astype(float))[..., None]
        return discount * tape.coding.reward[arrival, None], gamma * discount, tape.keys(arrival)


class LambdaReturn(InOrder):
    """The off-line λ-return algorithm (12.1). Gₜ = r + γ((1 − λ)·v(s′) + λ·Gₜ₊₁).

    Gₜ is linear in w, as paidₜ + shareₜᵀw, and both parts follow from a backward pass. Only the
    pass's state at the edges of blocks is kept, and a block is passed over again when it is needed.
    """

    def load(self, tape: Tape) -> None:
        super().load(tape)
        lanes, features = tape.lanes[0], tape.coding.features
        size = max(isqrt(len(tape)), 2**18 // (lanes * features))
        self._blocks: Blocks[tuple[Floats, Floats]] = Blocks(size)
        self._edges: dict[int, tuple[Floats, Floats]] = {}
        for start in reversed(range(size, len(tape), size)):
            paid, share = self._pass_back(start, start + size)
            self._edges[start] = paid[0].copy(), share[0].copy()

    def ready(self, seen: int) -> int:
        return 0

    def target(self, t: int) -> Floats:
        (paid, share), place = self._blocks.at(t, self._pass_back)
        here = np.s_[place, : len(self.w)]
        return paid[here] + Dense(share[here][..., 0]).dot(self.w)

    def _pass_back(self, start: int, stop: int) -> tuple[Floats, Floats]:
        tape, gamma = self.tape, self.parameters.gamma
        run = tape.run[: tape.lanes[start]]
        arrival = tape.arrival[start:stop, run]
        lam = self.parameters.lam[: len(run)]
        onward = gamma * lam * ~tape.coding.terminal[arrival, None]
        bootstrap, keys = gamma * (1 - lam), tape.keys(arrival)
        reward = tape.coding.reward[arrival, None]
        paid = np.zeros((len(arrival) + 1, len(run), 1))
        share = np.zeros((len(arrival) + 1, len(run), tape.coding.features, 1))
        if edge := self._edges.get(stop):
            paid[-1, : len(edge[0])], share[-1, : len(edge[1])] = edge
        for k in reversed(range(len(arrival))):
            paid[k] = reward[k] + onward[k] * paid[k + 1]
            np.multiply(onward[k, :, None], share[k + 1], out=share[k])
            tape.vector(keys[k]).add_to(share[k], bootstrap)
        return paid, share

    @staticmethod
    def scratch(features: int, columns: int, steps: float) -> float:
        return features * (columns + 3 * sqrt(steps))


class OnlineLambdaReturn(Learner):
    """At each step, redo the episode's updates with λ-returns cut at that step (12.4).

    This follows the definition, at a cost of O(T²), since it is what dutch traces are held against.
    """

    ONE_EPISODE_A_TAPE = True
    STEPS_A_MOMENT = 1

    def load(self, tape: Tape) -> None:
        super().load(tape)
        self._initial = self.w.copy()
        self._targets = np.zeros((len(tape), *self.alpha.shape))
        self._bootstrap = np.zeros_like(self.alpha)
        self._keys = tape.keys(tape.state[:, tape.run])

    def update(self, t: int) -> None:
        _, reward, both = self.tape[t]
        w, alpha, lanes = self.w, self.alpha, len(self.w)
        gamma, lam = self.parameters.gamma, self.parameters.lam[:lanes]
        next_value = both.dot(w)[1]
        # One more step replaces the bootstrap at the tail of every earlier return.
        newest = reward + gamma * next_value
        targets = self._targets[: t + 1, :lanes]
        age = np.arange(t, 0, -1)[:, None, None]
        targets[:t] += (gamma * lam) ** age * (newest - self._bootstrap[:lanes])
        targets[t] = newest
        self._bootstrap = next_value

        w[:] = self._initial[:lanes]
        for keys, target in zip(self._keys[:, :lanes], targets, strict=False):
            move_toward(w, self.tape.vector(keys), target, alpha)

    @staticmethod
    def scratch(features: int, columns: int, steps: float) -> float:
        return columns * (2 * features + 8 * steps)
