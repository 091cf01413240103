"""The classic sweep in scalar loops under Numba, with its coins drawn ahead: classic.py RUNS"""

import sys

import numpy as np
from numba import njit


@njit(cache=True)
def errors(rightward, lam, alpha, truth):
    total = 0.0
    for coins in rightward:
        values, tossed = np.zeros(21), 0
        for _ in range(10):
            traces, here = np.zeros(21), 10
            while 0 < here < 20:
                there = here + 1 if coins[tossed] else here - 1
                paid = 1.0 * (there == 20) - (there == 0)
                gain = alpha * (paid + values[there] - values[here])
                traces[here] = 1
                for state in range(21):
                    values[state] += gain * traces[state]
                    traces[state] *= lam
                here, tossed = there, tossed + 1
            total += np.sqrt(np.mean((values[1:20] - truth) ** 2))
    return total / (10 * len(rightward))


seeds = range(17, 10_000 * int(sys.argv[1]), 10_000)
rightward = np.array([np.random.default_rng(seed).random(6000) < 0.5 for seed in seeds])
truth = np.arange(-9, 10) / 10
for lam in (0.0, 0.5, 0.9, 1.0):
    print(min(errors(rightward, lam, k / 20, truth) for k in range(1, 21)))
