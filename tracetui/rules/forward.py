"""The forward view: each visited state moves toward a return that follows it."""

from typing import Any

import numpy as np

from tracetui.arrays import Floats, Number, dot


def lambda_return(
    reward: Number, gamma: float, lam: Number, next_value: Number, next_return: Number
) -> Number:
    """Section 12.1. Where an episode ends, the next value and the next return are 0."""
    return reward + gamma * (1 - lam) * next_value + gamma * lam * next_return


def lambda_returns(
    rewards: Any, gamma: float, lams: Any, next_values: Any, after: Number = 0.0
) -> list[Any]:
    """Every step's, from the last one backward. A step with λ = 0 looks no further."""
    steps = zip(rewards[::-1], lams[::-1], next_values[::-1], strict=True)
    returns = [after := lambda_return(r, gamma, lam, value, after) for r, lam, value in steps]
    return returns[::-1]


def lengthened(returns: Floats, decay: Floats, age: Any, delta: Floats) -> Floats:
    """Section 12.3: λ-returns that are cut one step later gain its δ, faded by their age."""
    return returns + decay**age * delta  # type: ignore[no-any-return]


def n_step_returns(rewards: Floats, gamma: float, next_values: Floats) -> Floats:
    """Section 7.1, for n = 1, 2, … up to the full return."""
    discounts: Floats = gamma ** np.arange(len(rewards), dtype=float)
    rewards_so_far: Floats = (discounts * rewards).cumsum()
    returns: Floats = rewards_so_far + gamma * discounts * next_values
    return returns


def n_step_weights(lam: float, steps: int) -> Floats:
    """(1 − λ)λⁿ⁻¹ for each n-step return, and all that is left for the full one."""
    weights = lam ** np.arange(steps, dtype=float)
    weights[:-1] *= 1 - lam
    return weights


def step_toward(target: Number, value: Floats, alpha: Number) -> Floats:
    """w gains this much of x."""
    return alpha * (target - value)


def move_toward(w: Floats, x: Floats, target: Number, alpha: Number) -> Floats:
    return w + step_toward(target, dot(w, x), alpha) * x
