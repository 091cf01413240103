"""The methods of the forward view, over a batch."""

from abc import abstractmethod
from math import isqrt, sqrt
from typing import Any

import numpy as np

from tracetui.arrays import Blocks, Floats, Ints
from tracetui.engine.learners import Learner
from tracetui.engine.tape import Tape
from tracetui.engine.vectors import Dense, OneHot, Vector
from tracetui.rules.forward import lambda_returns, lengthened, step_toward


def move_toward(w: Floats, x: Vector, target: Floats, alpha: Floats) -> None:
    value = x.dot(w)
    step = step_toward(target, value, alpha)
    if isinstance(x, OneHot):
        x.assign(w, value + step)
    else:
        w += x.entries[..., None] * step[:, None]


class InOrder(Learner):
    """Updates the visited states in order, each target from the weights as they then stand."""

    last_target: Floats

    def learn(self, start: int, stop: int) -> None:
        for t in range(start, stop):
            x, _, _ = self.tape.step(t, len(self.w))
            self.last_target = self.target(t)
            move_toward(self.w, x, self.last_target, self.alpha)

    @abstractmethod
    def target(self, t: int) -> Floats: ...


class NStep(InOrder):
    """n-step TD (7.1). Its n rewards are the full return, less what comes after them."""

    def load(self, tape: Tape) -> None:
        self.tape, process = tape, tape.process
        ends = process.ends[tape.moves]
        steps = np.arange(len(tape), dtype=np.int32)[:, None]
        self._last_step = np.minimum.accumulate(np.where(ends, steps, len(tape))[::-1])[::-1]
        self._returns: Floats | None = None
        if process.pays_on_the_way:
            rewards: Any = process.reward[tape.moves]
            self._returns = np.array(lambda_returns(rewards, self.settings.gamma, ~ends, 0 * ends))
        self._blocks: Blocks[tuple[Floats, Floats, Ints]] = Blocks(tape.block_size)

    def ready(self, seen: int) -> int:
        return max(seen - int(self.n.max()) + 1, 0)

    def target(self, t: int) -> Floats:
        (paid, discount, keys), place = self._blocks.at(t, self._look_ahead)
        here = place, slice(len(self.w))
        return paid[here] + discount[here] * self.tape.vector(keys[here]).dot(self.w)

    def _look_ahead(self, start: int, stop: int) -> tuple[Floats, Floats, Ints]:
        tape, gamma = self.tape, self.settings.gamma
        run = np.arange(len(self.w)) // tape.copies
        t = np.arange(start, min(stop, len(tape)))[:, None]
        last = np.minimum(t + self.n[: len(run)] - 1, self._last_step[t, run])
        moves, discount = tape.moves[last, run], gamma ** (last - t).astype(float)
        paid = discount * tape.process.reward[moves]
        if self._returns is not None:
            paid += self._returns[t, run] - discount * self._returns[last, run]
        return paid[..., None], gamma * discount[..., None], tape.keys(tape.process.onward[moves])


class LambdaReturn(InOrder):
    """The off-line λ-return algorithm (12.1).

    Gₜ is linear in w, so the recursion runs on its coefficients, with the rewards in the spare
    place. Only those at the edges of blocks are kept; a block is passed over again when needed.
    """

    def load(self, tape: Tape) -> None:
        self.tape = tape
        size = max(isqrt(len(tape)), 2**16 // self.w[..., 0].size)
        self._blocks: Blocks[list[Any]] = Blocks(size)
        self._edges: dict[int, Floats] = {}
        for start in reversed(range(size, len(tape), size)):
            self._edges[start] = self._pass_back(start, start + size)[0]

    def ready(self, seen: int) -> int:
        return 0

    def target(self, t: int) -> Floats:
        block, place = self._blocks.at(t, self._pass_back)
        coefficients = block[place][:, : len(self.w)].T
        target: Floats = coefficients[:, -1:] + Dense(coefficients).dot(self.w)
        return target

    def _pass_back(self, start: int, stop: int) -> list[Any]:
        tape, process = self.tape, self.tape.process
        moves = tape.moves_by_lane(start, stop)
        next_x = np.ascontiguousarray(tape.features.of(process.onward[moves]).swapaxes(1, 2))
        rewards = np.zeros_like(next_x)
        rewards[:, -1] = process.reward[moves]
        lams = self.lam[: moves.shape[1], 0] * ~process.ends[moves]
        after = np.zeros_like(next_x[0])
        if (edge := self._edges.get(stop)) is not None:
            after[:, : edge.shape[1]] = edge
        return lambda_returns(rewards, self.settings.gamma, lams, next_x, after)

    @staticmethod
    def scratch(features: int, columns: int, steps: float) -> float:
        return features * (columns + 4 * sqrt(steps))


class OnlineLambdaReturn(Learner):
    """At each step, redo the episode's updates with λ-returns cut at that step (12.4).

    This follows the definition, at a cost of O(T²), since it is what dutch traces are held against.
    Its tape has one episode.
    """

    STEPS_A_MOMENT = 1

    def load(self, tape: Tape) -> None:
        self.tape, self._initial = tape, self.w.copy()
        self._targets = np.zeros((len(tape), *self.alpha.shape))
        self._bootstrap = np.zeros_like(self.alpha)
        self._keys = tape.keys(tape.process.origin[tape.moves_by_lane(0, len(tape))])

    def learn(self, start: int, stop: int) -> None:
        w, lanes, gamma = self.w, len(self.w), self.settings.gamma
        for t in range(start, stop):
            _, reward, next_x = self.tape.step(t, lanes)
            targets, next_value = self._targets[: t + 1, :lanes], next_x.dot(w)
            targets[t] = reward + gamma * next_value
            age, surprise = np.arange(t, 0, -1)[:, None, None], targets[t] - self._bootstrap[:lanes]
            targets[:t] = lengthened(targets[:t], gamma * self.lam, age, surprise)
            self._bootstrap = next_value
            w[:] = self._initial[:lanes]
            for keys, target in zip(self._keys[:, :lanes], targets, strict=False):
                move_toward(w, self.tape.vector(keys), target, self.alpha)

    @staticmethod
    def scratch(features: int, columns: int, steps: float) -> float:
        return columns * (2 * features + 8 * steps)
