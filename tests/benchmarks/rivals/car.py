"""Figure 12.10 in scalar loops under Numba: car.py RUNS dense|lazy

`dense` touches every weight at every step, as the book's pseudocode does. `lazy` stores weights as
w + z·earned and traces as z·faded, and lists the features that have a trace.
"""

import sys
from math import cos, floor

import numpy as np
from numba import njit

WEIGHTS, CAP, EPISODES = 8 * 9 * 10 * 3, 5000, 50


@njit(cache=True, inline="always")
def look(x, v, w, z, earned, active):
    """Fills in the greedy action's features. Returns that action and its value."""
    across, up = floor(x * 64 / 1.7) + 46, floor(v * 64 / 0.14) + 32
    left = none = right = 0.0
    for k in range(8):
        active[k] = i = 3 * (90 * k + 10 * ((across + k) >> 3) + ((up + (3 * k & 7)) >> 3))
        left += w[i] + z[i] * earned
        none += w[i + 1] + z[i + 1] * earned
        right += w[i + 2] + z[i + 2] * earned
    action = 0 if left >= max(none, right) else 1 if none >= right else 2
    for k in range(8):
        active[k] += action
    return action, max(left, none, right)


@njit(cache=True)
def steps_of_a_run(lam, alpha, lazy):
    w, z = np.zeros(WEIGHTS), np.zeros(WEIGHTS)
    here, there = np.zeros(8, np.int64), np.zeros(8, np.int64)
    traced, count, steps = np.zeros(WEIGHTS, np.int64), 0, 0
    for episode in range(EPISODES):
        x, v, earned, faded = np.random.uniform(-0.6, -0.4), 0.0, 0.0, 1.0
        action, _ = look(x, v, w, z, earned, here)
        for t in range(1, CAP + 1):
            v = min(max(v + 0.001 * (action - 1) - 0.0025 * cos(3 * x), -0.07), 0.07)
            x, v = (x + v, v) if x + v > -1.2 else (-1.2, 0.0)
            delta, over = -1.0, x >= 0.5 or t == CAP
            if x < 0.5:
                action, ahead = look(x, v, w, z, earned, there)
                delta += ahead
            for i in here:
                delta -= w[i] + z[i] * earned
            if not abs(delta) < 1e12:
                return steps + CAP * (EPISODES - episode)
            gain = alpha * delta
            if not lazy:
                for i in here:
                    z[i] = 1
                for i in range(WEIGHTS):
                    w[i] += gain * z[i]
                    z[i] = z[i] * lam if z[i] > 1e-200 else 0.0  # subnormal numbers are slow
            elif lam == 0:
                for i in here:
                    w[i] += gain
            else:
                for i in here:
                    traced[count] = i
                    count += z[i] == 0
                    w[i] += (z[i] - 1 / faded) * earned
                    z[i] = 1 / faded
                earned, faded = earned + gain * faded, faded * lam
                if over or faded < 1e-4:
                    listed, count = count, 0
                    for i in traced[:listed]:
                        w[i] += z[i] * earned
                        z[i] = 0.0 if over or z[i] * faded < 1e-17 else z[i] * faded
                        traced[count] = i
                        count += z[i] != 0
                    earned, faded = 0.0, 1.0
            here, there = there, here
            if over:
                steps += t
                break
        z[:] = 0
    return steps


runs, lazy = int(sys.argv[1]), sys.argv[2] == "lazy"
for lam in (0.0, 0.68, 0.84, 0.92, 0.96, 0.98, 0.99):
    alphas = (2 ** (k / 5) / 8 for k in range(-10, 5))
    totals = (sum(steps_of_a_run(lam, alpha, lazy) for _ in range(runs)) for alpha in alphas)
    print(*(round(total / runs / EPISODES) for total in totals))
