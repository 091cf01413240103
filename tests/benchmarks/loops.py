"""What a user would write instead: one numpy update per step and cell."""

import math

import numpy as np


def table_run(rng, episodes, alpha, lam, trace, truth):
    """The mean RMS error of a run on the random walk. Traces: 0 replace, 1 accumulate, 2 dutch."""
    states, total = len(truth), 0.0
    v = np.zeros(states + 2)
    for _ in range(episodes):
        z, s, old = np.zeros(states + 2), (states + 1) // 2, 0.0
        while 0 < s <= states:
            s2 = s + 1 if rng.random() < 0.5 else s - 1
            reward = 1.0 if s2 > states else -1.0 if s2 == 0 else 0.0
            delta = reward + v[s2] - v[s]
            z *= lam
            if trace == 2:
                drift, old = v[s] - old, v[s2]
                z[s] += 1 - alpha * z[s]
                v += alpha * (delta + drift) * z
                v[s] -= alpha * drift
            else:
                z[s] = z[s] + 1 if trace else 1
                v += alpha * delta * z
            s = s2
        total += np.sqrt(np.mean((v[1:-1] - truth) ** 2))
    return total / episodes


def drift_run(rng, episodes, alpha, lam, trace, truth, x):
    w, total, decay = np.zeros(10), 0.0, 0.99 * lam
    for _ in range(episodes):
        z, s, old = np.zeros(10), 1, 0.0
        while s <= 10:
            s2 = s + 1 if rng.random() < 0.9 else max(s - 1, 1)
            here = x[s]
            v, v2 = w @ here, w @ x[s2]
            delta = (s2 == 11) + 0.99 * v2 - v
            if trace == 2:
                z = decay * z + (1 - alpha * decay * (z @ here)) * here
                w += alpha * (delta + v - old) * z - alpha * (v - old) * here
                old = v2
            else:
                z = decay * z + here if trace else np.where(here != 0, here, decay * z)
                w += alpha * delta * z
            s = s2
        total += np.sqrt(np.mean((x[1:-1] @ w - truth) ** 2))
    return total / episodes


def maze_run(rng, episodes, alpha, lam, onward, start, goal):
    """Sarsa(λ) with replacing traces. Returns the number of steps."""
    q, steps = np.zeros(onward.shape), 0

    def choose(s):
        if rng.random() < 0.1:
            return rng.integers(4)
        best = np.flatnonzero(q[s] == q[s].max())
        return best[rng.integers(len(best))]

    for _ in range(episodes):
        z, s, a = np.zeros_like(q), start, choose(start)
        for _ in range(2000):
            s2 = onward[s, a]
            a2 = choose(s2)
            delta = (s2 == goal) + 0.95 * q[s2, a2] - q[s, a]
            z *= 0.95 * lam
            z[s, a] = 1
            q += alpha * delta * z
            s, a, steps = s2, a2, steps + 1
            if s == goal:
                break
    return steps


def classic(run_one, runs):
    truth = np.arange(1, 20) / 10 - 1
    for lam in (0.0, 0.5, 0.9, 1.0):
        for alpha in np.arange(1, 21) / 20:
            streams = (np.random.default_rng(10_000 * run + 17) for run in range(runs))
            yield lam, alpha, np.mean([run_one(rng, 10, alpha, lam, 0, truth) for rng in streams])


def car_run(rng, episodes, alpha, lam):
    """Sarsa(λ) with replacing traces and eight tilings. Returns the number of steps."""
    w, k, steps = np.zeros((8 * 9 * 10, 3)), np.arange(8), 0

    def tiles(x, v):
        across, up = int(x * 64 // 1.7) + 46, int(v * 64 // 0.14) + 32
        return 90 * k + 10 * ((across + k) // 8) + (up + 3 * k % 8) // 8

    for _ in range(episodes):
        z, x, v = np.zeros_like(w), rng.uniform(-0.6, -0.4), 0.0
        here = tiles(x, v)
        action = w[here].sum(0).argmax()
        while x < 0.5:
            v = min(max(v + 0.001 * (action - 1) - 0.0025 * math.cos(3 * x), -0.07), 0.07)
            x, v = (min(x + v, 0.5), v) if x + v > -1.2 else (-1.2, 0.0)
            q = w[there := tiles(x, v)].sum(0)
            delta = -1 + q.max() * (x < 0.5) - w[here, action].sum()
            z *= lam
            z[here, action] = 1
            w += alpha / 8 * delta * z
            here, action, steps = there, q.argmax(), steps + 1
    return steps
