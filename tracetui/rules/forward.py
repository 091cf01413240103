"""The forward view: each visited state moves toward a return that follows it."""

import numpy as np

from tracetui.arrays import Floats, Number, dot


def lambda_return(
    reward: Number, gamma: float, lam: Number, next_value: Number, next_return: Number
) -> Number:
    """Section 12.1, from the episode's end backward. Past the end, value and return are 0."""
    return reward + gamma * (1 - lam) * next_value + gamma * lam * next_return


def lengthened(returns: Floats, decay: Floats, age: Floats, surprise: Floats) -> Floats:
    """Section 12.3: λ-returns cut one step later gain that step's δ, faded by their age."""
    return returns + decay**age * surprise


def n_step_weights(lam: float, steps: int) -> Floats:
    """(1 − λ)λⁿ⁻¹ for each n-step return, and all that is left for the last, the full return."""
    weights = lam ** np.arange(steps, dtype=float)
    weights[:-1] *= 1 - lam
    return weights


def move_toward(w: Floats, x: Floats, target: Number, alpha: Number) -> Floats:
    return w + alpha * (target - dot(w, x)) * x
