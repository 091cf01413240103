"""Learners as students write them, for the checker's tests to edit and check."""

from pathlib import Path

import tracetui

TD = """\
import numpy as np

def td_lambda(env, episodes, alpha, gamma, lam):
    V = np.zeros(env.n_states)
    z = np.zeros(env.n_states)
    for _ in range(episodes):
        s, done, old = env.reset(), False, 0.0
        z[:] = 0
        while not done:
            s2, r, done = env.step(env.policy(s))
            v, v2 = V[s], 0.0 if done else V[s2]
            delta = r + gamma * v2 - v
            z *= gamma * lam
            z[s] += 1
            V += alpha * delta * z
            s, old = s2, v2
    return V
"""
SARSA = """\
import numpy as np

def sarsa_lambda(env, episodes, alpha, gamma, lam):
    V = np.zeros((env.n_states, env.n_actions))
    z = np.zeros_like(V)
    for _ in range(episodes):
        s, done, old = env.reset(), False, 0.0
        a = env.policy(s)
        z[:] = 0
        while not done:
            s2, r, done = env.step(a)
            a2 = env.policy(s2)
            v, v2 = V[s, a], 0.0 if done else V[s2, a2]
            delta = r + gamma * v2 - v
            z *= gamma * lam
            z[s, a] += 1
            V += alpha * delta * z
            s, a, old = s2, a2, v2
    return V
"""
GYM = """\
import numpy as np

def train(env, n_episodes=300, lr=0.1, discount_factor=0.99, lambda_=0.7, epsilon=0.2):
    V = np.zeros((env.observation_space.n, env.action_space.n))
    z = np.zeros_like(V)
    alpha, gamma, lam = lr, discount_factor, lambda_

    def choose(s):
        return env.action_space.sample() if np.random.rand() < epsilon else np.argmax(V[s])

    for episode in range(n_episodes):
        s, info = env.reset()
        a, over = choose(s), False
        z[:] = 0
        while not over:
            s2, r, done, truncated, info = env.step(a)
            a2, over = choose(s2), done or truncated
            v, v2 = V[s, a], 0.0 if done else V[s2, a2]
            delta = r + gamma * v2 - v
            z *= gamma * lam
            z[s, a] += 1
            V += alpha * delta * z
            s, a = s2, a2
    return V
"""
WRAPPED = "import functools\ntd_lambda = functools.wraps(f := td_lambda)(lambda *args: f(*args))"
DECAY, UPDATE = "z *= gamma * lam", "V += alpha * delta * z"
REPLACING = {"+= 1": "= 1"}
NAIVE = {"V[s2, a2]": "V[s2].max()", "delta =": "greedy = V[s2, a2] == V[s2].max(); delta ="}
WATKINS = {
    "V[s2, a2]": "V[s2].max()",
    "delta =": NAIVE["delta ="],
    "s, a = s2": "z *= greedy; s, a = s2",
}
DUTCH_TRACE = {"z[s] += 1": "z[s] += 1 - alpha * z[s]"}
DUTCH = DUTCH_TRACE | {UPDATE: "V += alpha * (delta + v - old) * z; V[s] -= alpha * (v - old)"}


def edited(source, edits):
    for old, new in (edits or {}).items():
        assert old in source
        source = source.replace(old, new)
    return source


def write(source, edits=None, name="mine.py"):
    Path(name).write_text(edited(source, edits), "utf-8")
    return name


def verdict(source, edits=None, **demands):
    [only] = tracetui.check(write(source, edits), **demands)
    return only
