"""A memory for many features of which few are active, under a trace that only decays the rest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tracetui.arrays import Floats, Ints, Lanes, sum_last
from tracetui.engine.memory import EVERY_LANE, NEGLIGIBLE, Memory
from tracetui.engine.vectors import EveryAction, OneHot, Vector
from tracetui.rules.td import accumulating, td_lambda
from tracetui.settings.traces import Trace

FAINTEST = 1e-4
"""Rounding grows as the stand-in fades, so a lane is settled when it has faded to this."""
ACTIVE, INACTIVE = np.ones(1), np.zeros(1)
SETTLED_AT_ONCE = 2**15
"""Numbers, so that they stay in the cache."""
type Read = Callable[[Floats], Floats]
type Write = Callable[[Floats, Any], None]


class LazyMemory(Memory):
    """The rule is called on the active features, and on one stand-in for all the others.

    The stand-in is never active. It starts with a trace of 1 and a weight of 0, which become
    `faded` and `earned`. A feature's true trace is z·faded, and its true weight w + z·earned.
    """

    def __init__(self, w: Floats, trace: Trace, alpha: Floats, lam: Floats, gamma: float) -> None:
        super().__init__(w, trace, alpha, lam, gamma)
        self._faded, self._earned = np.ones_like(lam), np.zeros_like(alpha)
        # A trace that does not outlast its step is divided by infinity, and so is stored as 0.
        self._fleeting = np.where(self.decay > 0, 0, np.inf)
        self._lasting = bool(self.decay.any())
        self._traced = np.zeros(w.shape[:2], bool)
        self._last_step: tuple[OneHot, Floats] | None = None

    def value(self, x: Vector | EveryAction, lanes: Lanes = EVERY_LANE) -> Floats:
        if not self._lasting:
            return x.dot(self.w)
        w, z = self._fetch(x.dot)
        return w + z * self._earned[lanes]

    def learn(
        self, x: Vector, reward: Floats, next_value: Floats, value: Floats | None = None
    ) -> tuple[Floats, Floats]:
        assert isinstance(x, OneHot)
        if self._lasting:
            if len(faint := (self._faded + self._fleeting < FAINTEST).nonzero()[0]):
                self._settle(faint)
            w, z = self._fetch(x.active)
            w, z = w + z * self._earned[..., None], z * self._faded[..., None]
        else:
            w, z = x.active(self.w), INACTIVE
        value = sum_last(w)[..., 0] if value is None else value
        delta, drift = self._errors(reward, next_value, value)
        w, z = self._rule(w, z, ACTIVE, delta, drift)
        self._last_step = x, z
        if self._lasting:
            self._move_on(x, w, z, delta if drift is None else delta + drift)
        else:
            x.set_active(self.w, w)
        return value, delta

    def _move_on(self, x: OneHot, w: Floats, z: Floats, error: Floats) -> None:
        """Takes the stand-in's step, and stores the active features' true w and z against it."""
        self._earned, self._faded = td_lambda(
            self._earned, self._faded, INACTIVE, error, self.alpha, self.decay, accumulating
        )
        z = z / (self._faded + self._fleeting)[..., None]
        self._store(x.set_active, w - z * self._earned[..., None], z)
        self._traced.ravel()[x.rows] = True

    def _fetch(self, read: Read) -> tuple[Floats, Floats]:
        return read(self.w), read(self.z)

    def _store(self, write: Write, w: Floats, z: Floats | float) -> None:
        write(self.w, w)
        write(self.z, z)

    def clear(self, state: OneHot) -> None:
        self._store(state.assign, self.value(state), 0.0)

    def fade(self, factor: Floats) -> None:
        self._faded *= factor[:, None]

    def forget(self, lanes: Lanes) -> None:
        self._faded[lanes] = self._old_value[lanes] = 0

    def finish(self, lanes: Lanes) -> Floats:
        self.forget(lanes)
        self._settle(lanes)
        return self.w[self._homes(lanes)].real

    def weights(self, lanes: Ints) -> Floats:
        w, z = self._fetch(lambda stored: stored[self._homes(lanes)])
        return w + z * self._earned[lanes, None]

    def traces(self) -> Floats:
        """For a batch that still has all its lanes."""
        z = self._fetch(np.asarray)[1] * self._faded[:, None]
        if self._last_step is not None:  # with λ = 0 these are not stored
            x, used = self._last_step
            x.set_active(z, np.broadcast_to(used, x.active(z).shape))
        return z

    def _keep_arrays(self, lanes: Lanes) -> None:
        """The lanes that stay keep their rows, so nothing large is copied."""
        self.first_rows, self._fleeting = self.first_rows[lanes], self._fleeting[lanes]
        self._faded, self._earned = self._faded[lanes], self._earned[lanes]

    def _homes(self, lanes: Lanes) -> Ints:
        return np.asarray(self.first_rows[lanes] // self.w.shape[1])

    def _settle(self, lanes: Lanes) -> None:
        """Store these lanes' true weights and traces, and start their stand-ins afresh."""
        _, features, columns = self.w.shape
        faded, earned = self._faded[lanes], self._earned[lanes]
        shift = self.first_rows[lanes] - np.arange(len(faded)) * features
        traced = np.flatnonzero(self._traced.take(self._homes(lanes), 0))
        for first in range(0, len(traced), size := SETTLED_AT_ONCE // columns):
            places = traced[first : first + size]
            lane = places // features
            x = OneHot(places + shift.take(lane))
            w, z = self._fetch(x.dot)
            w, z = w + z * earned.take(lane, 0), z * faded.take(lane, 0)
            alive = np.abs(z) > NEGLIGIBLE
            self._store(x.assign, w, z * alive)
            self._traced.ravel()[x.rows] = alive[:, 0] if alive.shape[1] == 1 else alive.any(1)
        self._faded[lanes], self._earned[lanes] = 1, 0


class PairedMemory(LazyMemory):
    """For a batch far larger than the cache: w and z are fetched as one complex number."""

    def __init__(self, w: Floats, trace: Trace, alpha: Floats, lam: Floats, gamma: float) -> None:
        super().__init__(w.astype(complex), trace, alpha, lam, gamma)
        self._lasting = True
        del self.z

    def _fetch(self, read: Read) -> tuple[Floats, Floats]:
        pairs = read(self.w)
        return pairs.real, pairs.imag

    def _store(self, write: Write, w: Floats, z: Floats | float) -> None:
        pairs = w.astype(complex)
        pairs.imag = z
        write(self.w, pairs)
