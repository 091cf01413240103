"""Learners as students write them, for the checker's tests to edit and check."""

from pathlib import Path
from textwrap import dedent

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
GIVEN = """\
import numpy as np

def evaluate(environment, V, pi, lambtha, num_episodes=100, step_size=0.1, gamma=0.9):
    for _ in range(num_episodes):
        s, z = environment.reset(), np.zeros(len(V))
        for _ in range(100):
            s2, r, done, _ = environment.step(pi(s))
            delta = r + gamma * V[s2] * (not done) - V[s]
            z = gamma * lambtha * z
            z[s] += 1
            for i in range(len(V)):
                V[i] += step_size * delta * z[i]
            if done:
                break
            s = s2
"""
RECORDED = """\
from collections import defaultdict

def estimate(trajectories, alpha, gamma, lmbda):
    V = defaultdict(float)
    for steps in trajectories:
        z = defaultdict(float)
        for state, reward, next_state in steps:
            delta = reward + gamma * V[next_state] - V[state]
            z[state] += 1
            for each in z:
                V[each] += alpha * delta * z[each]
                z[each] *= gamma * lmbda
    return V
"""
AGENT = """\
import numpy as np

class Agent:
    def __init__(self, num_states, num_actions, lr=0.1, gamma=0.9, lmbda=0.5):
        self.Q = np.zeros((num_states, num_actions))
        self.E = np.zeros_like(self.Q)
        self.lr, self.gamma, self.lmbda = lr, gamma, lmbda

    def act(self, state):
        return np.random.randint(self.Q.shape[1])

    def learn(self, s, a, r, s_, a_):
        delta = r + self.gamma * self.Q[s_, a_] - self.Q[s, a]
        self.E[s, a] += 1
        self.Q += self.lr * delta * self.E
        self.E *= self.gamma * self.lmbda
"""
LOOP = """
    def fit(self, env, episodes):
        for _ in range(episodes):
            self.E[:], s, done = 0, env.reset(), False
            a = self.act(s)
            while not done:
                s2, r, done, _ = env.step(a)
                self.learn(s, a, r, s2, a := self.act(s2))
                s = s2
"""
OUTER_LOOP = LOOP.replace("\n    ", "\n").replace("self", "agent")
CLEARING = "\n    def new_episode(self):\n        self.E[:] = 0\n"
FORWARD = """\
def forward(env, episodes, alpha, gamma, lam):
    V = [0.0] * env.n_states
    for _ in range(episodes):
        steps, s, done = [], env.reset(), False
        while not done:
            s2, r, done = env.step(0)
            steps.append((s, r, s2))
            s = s2
        G, targets = 0.0, []
        for s, r, s2 in reversed(steps):
            G = r + gamma * (lam * G + (1 - lam) * V[s2])
            targets.insert(0, (s, G))
        for s, G in targets:
            V[s] += alpha * (G - V[s])
    return V
"""
LINEAR = """\
import numpy as np

def semi_gradient(env, phi, n_features, episodes, alpha, gamma, lam):
    w = np.zeros(n_features)
    for _ in range(episodes):
        s, z, done = env.reset(), np.zeros(n_features), False
        while not done:
            s2, r, done = env.step(0)
            z = gamma * lam * z + phi(s)
            w = w + alpha * (r + gamma * w @ phi(s2) - w @ phi(s)) * z
            s = s2
    return w
"""
SCRIPT = (
    "import gym, numpy as np\nenv = gym.make('Taxi-v3')\n"
    "n_episodes, lr, discount_factor, lambda_, epsilon = 900, 0.1, 0.9, 0.7, 0.3\n"
    + dedent(GYM.split("\n", 3)[3].replace("return V", ""))
)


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
