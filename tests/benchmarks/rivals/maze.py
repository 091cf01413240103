"""The `control` preset in scalar loops under Numba: maze.py RUNS"""

import sys

import numpy as np
from numba import njit

MAZE = [".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", "........."]
START, GOAL = 18, 8


@njit(cache=True)
def pick(q, first):
    """ε-greedy among four actions, with ties broken at random. Returns the state–action pair."""
    if np.random.random() < 0.1:
        return first + np.random.randint(4)
    best, tied = first, 1
    for pair in range(first + 1, first + 4):
        if q[pair] > q[best]:
            best, tied = pair, 1
        elif q[pair] == q[best]:
            tied += 1
            best = pair if tied * np.random.random() < 1 else best
    return best


@njit(cache=True)
def mean_steps(leads_to, lam, alpha, runs):
    steps = 0
    for _ in range(runs):
        q = np.zeros(216)
        for _ in range(50):
            z, pair = np.zeros(216), pick(q, 4 * START)
            for _ in range(2000):
                state = leads_to[pair]
                following = pick(q, 4 * state)
                gain = alpha * ((state == GOAL) + 0.95 * q[following] - q[pair])
                z[pair] = 1
                for each in range(216):
                    q[each] += gain * z[each]
                    z[each] *= 0.95 * lam
                pair, steps = following, steps + 1
                if state == GOAL:
                    break
    return steps / (50 * runs)


def move(row, column, down, right):
    inside = 0 <= row + down < 6 and 0 <= column + right < 9
    free = inside and MAZE[row + down][column + right] != "#"
    return 9 * (row + down * free) + column + right * free


ways = (-1, 0), (0, 1), (1, 0), (0, -1)
leads_to = np.array([move(*cell, *way) for cell in np.ndindex(6, 9) for way in ways])
for lam in (0.0, 0.5, 0.8, 0.9):
    print(min(mean_steps(leads_to, lam, k / 10, int(sys.argv[1])) for k in range(1, 11)))
