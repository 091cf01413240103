"""A learner with a world of its own is grafted onto the checker's, and judged as strictly."""

import pytest

from tests.programs import GYM, verdict
from tests.test_checker_shapes import RECORDED

WALK = """\
import random
import numpy as np
TRUE=np.zeros(3)
def td(lam, alpha, n_episodes=10):
    V = np.zeros(21)
    for _ in range(n_episodes):
        z = np.zeros(21)
        s = 10
        while 0 < s < 20:
            if random.random() < .5:
                s_next = s - 1
            else:
                s_next = s + 1
            reward = 0
            if s_next == 20: reward = 1
            elif s_next == 0: reward = -1
            z *= lam
            z[s] += 1
            V += alpha * (reward + V[s_next] - V[s]) * z
            s = s_next
    return np.sqrt(np.mean((V - TRUE)**2))
"""
GRID = """\
import numpy as np
H, W = 7, 10
START, GOAL = (3, 0), (3, 7)
MOVES = [(-1,0),(1,0),(0,1),(0,-1)]
def move(state, action):
    return tuple(np.clip(np.add(state, MOVES[action]), 0, (H - 1, W - 1))), -1
def pick(Q, s, eps):
    return np.random.randint(4) if np.random.rand()<eps else np.argmax(Q[s[0], s[1]])
def sarsa_lambda(episodes=200, alpha=.5, gamma=1, lam=.9, eps=.1):
    Q = np.zeros((H, W, 4))
    for ep in range(episodes):
        E = np.zeros_like(Q)
        state = START
        action = pick(Q, state, eps)
        while state != GOAL:
            next_state, reward = move(state, action)
            next_action = pick(Q, next_state, eps)
            delta = reward + gamma*Q[next_state][next_action] - Q[state][action]
            E[state][action] += 1
            Q += alpha*delta*E
            E *= gamma*lam
            state, action = next_state, next_action
    return Q
"""
CARDS = """\
import numpy as np, copy
from env import *
class Agent:
    def __init__(self, env, mlambda):
        self.env, self.mlambda = env, mlambda
        self.Q = np.zeros((10, 21, 2)); self.N = np.zeros((10, 21, 2))
    def choose(self, s):
        return Actions.hit if np.random.rand() < .5 else Actions.stick
    def train(self, iterations):
        for ep in range(iterations):
            self.E = np.zeros((10, 21, 2))
            s = self.env.get_start_state()
            a = self.choose(s)
            while not s.terminal:
                self.N[s.dealer-1, s.player-1, a] += 1
                s_next, r = self.env.step(copy.copy(s), a)
                q = self.Q[s.dealer-1, s.player-1, a]
                if not s_next.terminal:
                    a_next = self.choose(s_next)
                    delta = r + self.Q[s_next.dealer-1, s_next.player-1, a_next] - q
                else:
                    delta = r - q
                self.E[s.dealer-1, s.player-1, a] += 1
                self.Q += delta * self.E / self.N[s.dealer-1, s.player-1, a]
                self.E *= self.mlambda
                s = s_next
                if not s.terminal: a = a_next
"""
BINS = """\
import gym, numpy as np
env = gym.make('MountainCar-v0')
bins = (env.observation_space.high - env.observation_space.low)/20
def discretize(obs):
    return tuple(((obs - env.observation_space.low)/bins).astype(int))
alpha, gamma, lam = .1, .95, .8
Q = np.zeros([20,20] + [env.action_space.n])
for episode in range(5000):
    E = np.zeros_like(Q)
    obs, _ = env.reset()
    s = discretize(obs)
    a = np.argmax(Q[s])
    done = False
    while not done:
        obs2, r, done, trunc, _ = env.step(a)
        s2 = discretize(obs2)
        a2 = np.argmax(Q[s2])
        E[s + (a,)] += 1
        Q += alpha*(r + gamma*Q[s2+(a2,)] - Q[s+(a,)])*E
        E *= gamma*lam
        s, a = s2, a2
"""
TILES = """\
import numpy as np
from tiles3 import IHT, tiles
ACTIONS=[-1,0,1]
def step(position, velocity, action):
    return position, velocity, -1
class Sarsa:
    def __init__(self, step_size, lam, tilings=8, size=2048):
        self.n = tilings; self.lam=lam
        self.step_size = step_size/tilings
        self.iht = IHT(size)
        self.weights = np.zeros(size); self.trace = np.zeros(size)
    def lit_tiles(self, position, velocity, action):
        return tiles(self.iht, self.n, [4*position, 50*velocity], [action])
    def value(self, position, velocity, action):
        if position == .5: return 0.
        return np.sum(self.weights[self.lit_tiles(position, velocity, action)])
    def learn(self, position, velocity, action, target):
        active = self.lit_tiles(position, velocity, action)
        delta = target - np.sum(self.weights[active])
        self.trace *= self.lam
        self.trace[active] = 1
        self.weights += self.step_size*delta*self.trace
def throttle(position, velocity, f):
    return np.argmax([f.value(position, velocity, a) for a in ACTIONS]) - 1
def climb(driver):
    position = np.random.uniform(-.6,-.4)
    velocity = 0.
    action = throttle(position, velocity, driver)
    driver.trace[:] = 0
    while True:
        next_position, next_velocity, reward = step(position, velocity, action)
        next_action = throttle(next_position, next_velocity, driver)
        target = reward + driver.value(next_position, next_velocity, next_action)
        driver.learn(position, velocity, action, target)
        position = next_position
        velocity = next_velocity
        action = next_action
        if next_position == .5:
            break
"""
COSINES = """\
import numpy as np
class Basis:
    def __init__(self, order):
        self.c = np.indices([order + 1] * 2).reshape(2, -1).T
    def get_features(self, state):
        return np.cos(np.pi * np.dot(self.c, state))
def sarsa_lambda(env, numEps, alpha, epsilon, lambd, gamma):
    basis = Basis(3)
    w = np.zeros((env.action_space.n, 16))
    for _ in range(numEps):
        state, _ = env.reset()
        f = basis.get_features(state)
        a = np.argmax(w @ f); z = np.zeros_like(w); done = False
        while not done:
            s2, r, done, _, _ = env.step(a)
            f2 = basis.get_features(s2)
            a2 = np.argmax(w @ f2) if np.random.rand() > epsilon else env.action_space.sample()
            d = r + gamma*(1-done)*w[a2]@f2 - w[a]@f
            z[a] += f
            w += alpha*d*z
            z *= gamma*lambd
            f, a = f2, a2
"""
HEIR = """\
from collections import defaultdict
from course.agents import Base
class SarsaL(Base):
    def __init__(self, env, gamma=.99, epsilon=.1, alpha=.5, lamb=.9):
        super().__init__(env, gamma=gamma, alpha=alpha, epsilon=epsilon)
        self.lamb = lamb; self.e = defaultdict(float)
    def train(self, s, a, r, sp, done=False):
        ap = self.pi_eps(sp) if not done else 0
        delta = r + (0 if done else self.gamma*self.Q[sp, ap]) - self.Q[s, a]
        self.e[s, a] += 1
        for (s, a), ee in self.e.items():
            self.Q[s, a] += self.alpha*delta*ee
            self.e[s, a] = self.gamma*self.lamb*ee
        if done: self.e.clear()
        else: self.a = ap
"""
MODES = """\
import numpy as np
def run(algo, make_env, n_episodes, alpha, gamma, lam):
    env = make_env()
    V = np.zeros(30)
    for _ in range(n_episodes):
        s, z, done = env.reset(), np.zeros(30), False
        while not done:
            s2, r, done = env.step(0)
            d = r + gamma*V[s2] - V[s]
            if algo == 'td0': V[s] += alpha*d
            elif algo == 'td_lambda':
                z *= gamma*lam; z[s] += 1; V += alpha*d*z
            s = s2
"""
LETTERS = """\
import random
from consts import GAMMA, N_EPISODES
ACTIONS = ['U','D','L','R']
def run(grid, alpha, lam):
    Q = {}
    for n in range(N_EPISODES):
        e = {}
        s = grid.start_cell()
        a = random.choice(ACTIONS)
        while not grid.game_over():
            r = grid.move(a)
            s2 = grid.current_state()
            a2 = random.choice(ACTIONS)
            d = r + GAMMA*Q.get((str(s2),a2),0) - Q.get((str(s),a),0)
            e[str(s),a] = 1
            for k in e:
                Q[k] = Q.get(k,0) + alpha*d*e[k]
                e[k] *= lam
            s, a = s2, a2
        grid.draw(Q)
"""
TD, SARSA = "TD(λ) with accumulating traces", "Sarsa(λ) with accumulating traces"
IN_PARTS = {
    "state = START": "x, y = START",
    "Q, state,": "Q, (x, y),",
    "while state != GOAL": "while (x, y) != GOAL",
    "next_state, reward = move(state,": "(x2, y2), reward = move((x, y),",
    "Q, next_state,": "Q, (x2, y2),",
    "[next_state]": "[x2, y2]",
    "[state]": "[x, y]",
    "state, action = next_state,": "x, y, action = x2, y2,",
}
PROGRAMS = {
    "an inline walk": (WALK, {}, TD, "z *= lam"),
    "a grid with a goal": (GRID, {}, SARSA, "E *= gamma*lam"),
    "a state in two variables": (GRID, IN_PARTS, SARSA, "E *= gamma*lam"),
    "states that are objects": (CARDS, {}, SARSA, "self.E *= self.mlambda"),
    "a discretised script": (BINS, {}, SARSA, "E *= gamma*lam"),
    "tile coding": (TILES, {}, "Sarsa(λ) with replacing traces", "self.trace *= self.lam"),
    "a basis": (COSINES, {}, SARSA, "z *= gamma*lambd"),
    "a mode": (MODES, {}, TD, None),
    "a missing parent": (HEIR, {}, SARSA, None),
    "keys of its own": (LETTERS, {"*= lam": "*= GAMMA*lam"}, "Sarsa(λ) with replacing", None),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_is_judged_and_told_what_was_set_aside(name):
    source, edits, summary, _ = PROGRAMS[name]
    found = verdict(source, edits)
    assert found.status == "right" and found.summary.startswith(summary), found.summary
    assert "set aside" in found.notes[0]


@pytest.mark.parametrize("name", [name for name, each in PROGRAMS.items() if each[-1]])
def test_a_slip_is_still_named(name):
    source, edits, _, decay = PROGRAMS[name]
    table, by = decay.split(" *= ")
    found = verdict(source, edits | {decay: f"{table} *= 1 + 0*{by}"})
    assert found.status == "wrong" and "decay" in found.mistake, found.summary


def test_truncation_shows_even_where_the_checker_chooses_the_actions():
    edits = {"0.0 if done": "0.0 if over", "a2, over = choose(s2),": "a2, over = env.policy(s2),"}
    found = verdict(GYM, edits | {"a, over = choose(s),": "a, over = env.policy(s),"})
    assert found.mistake == "truncation taken for termination"


def test_the_action_on_record_is_the_one_that_was_taken():
    edits = {"next_state, reward = move(state, action)": "next_state, reward = move(state, a2)"}
    edits["        while"] = "        a2 = 3 - action\n        while"
    assert verdict(GRID, edits).status != "right"


def test_episodes_may_come_from_a_function():
    edits = {
        "trajectories, alpha": "env, n_episodes, generate_episode, alpha",
        "steps in trajectories": "steps in (generate_episode(env) for _ in range(n_episodes))",
    }
    assert verdict(RECORDED, edits).summary == TD


@pytest.mark.parametrize(
    "edits",
    [
        {"E *= gamma*lam": "E *= gamma*lam[0]"},
        {"E *= gamma*lam": "E *= gamma*lam*lam"},
        {"Q[state][action]\n            E": "Q[state][action][0][0]\n            E"},
    ],
    ids=["a decay that fails", "a mistake without a name", "a δ that fails"],
)
def test_a_graft_excuses_no_line_that_learns_and_blames_none(edits):
    assert verdict(GRID, edits).status == "unusable"
