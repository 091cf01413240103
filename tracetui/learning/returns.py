"""The returns that the forward view aims at."""

from typing import Any

import numpy as np

from tracetui.arrays import Floats, Number


def lambda_return(
    reward: Number, gamma: float, lam: Number, next_value: Number, next_return: Number
) -> Number:
    """Section 12.1. Where an episode ends, the next value and the next return are 0."""
    return reward + gamma * (1 - lam) * next_value + gamma * lam * next_return


def lambda_returns(
    rewards: Any, gamma: float, lams: Any, next_values: Any, following: Number = 0.0
) -> list[Any]:
    """Every step's, from the last one backward. A step with λ = 0 looks no further."""
    returns = []
    for reward, lam, next_value in zip(rewards[::-1], lams[::-1], next_values[::-1], strict=True):
        following = lambda_return(reward, gamma, lam, next_value, following)
        returns.append(following)
    return returns[::-1]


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
