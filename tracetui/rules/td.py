"""TD(λ), whole. On each step from x to x′, with z = 0 when an episode begins:

    delta = td_error(reward, gamma, dot(w, next_x), dot(w, x))
    w, z = td_lambda(w, z, x, delta, alpha, gamma * lam, accumulating)

Features are on the last axis of w, z and x, and any axes before it are other learners.
"""

from typing import Any

import numpy as np

from tracetui.arrays import Floats, Number, TraceRule, dot


def td_error(reward: Number, gamma: Number, next_value: Number, value: Number) -> Any:
    """δ. A terminal state's value is 0."""
    return reward + gamma * next_value - value


def td_lambda(
    w: Floats, z: Floats, x: Floats, delta: Floats, alpha: Number, decay: Number, trace: TraceRule
) -> tuple[Floats, Floats]:
    """Section 12.2. `decay` is γλ."""
    z = trace(z, x, decay, alpha)
    return w + alpha * delta * z, z


def accumulating(z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
    return decay * z + x


def replacing(z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
    return np.where(x, x, decay * z)


def dutch(z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
    z = decay * z
    return z + (1 - alpha * dot(z, x)) * x


def true_online(
    w: Floats, z: Floats, x: Floats, delta: Floats, alpha: Number, decay: Number, drift: Number
) -> tuple[Floats, Floats]:
    """Section 12.5. `drift` is v − v_old: how far the last update moved this state's value."""
    w, z = td_lambda(w, z, x, delta + drift, alpha, decay, dutch)
    return w - alpha * drift * x, z


def step_size(alpha: Any, episode: Number, tau: float | None) -> Any:
    """α/(1 + k/τ) in episode k, counted from 0. Without τ the step size is constant."""
    return alpha if tau is None else alpha / (1 + episode / tau)
