"""A right TD(λ), for timing `tracetui check`."""

import numpy as np


def td_lambda(env, episodes, alpha, gamma, lam):
    values = np.zeros(env.n_states)
    for _ in range(episodes):
        state, done, traces = env.reset(), False, np.zeros(env.n_states)
        while not done:
            arrival, reward, done = env.step(env.policy(state))
            traces *= gamma * lam
            traces[state] += 1
            values += alpha * (reward + gamma * values[arrival] - values[state]) * traces
            state = arrival
    return values
