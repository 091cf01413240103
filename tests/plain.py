"""Each method as a plain loop, written from its equations. Nothing here comes from tracetui.

An episode is a list of states. `x[s]` is a state's feature vector, zero at a terminal, and
`reward[s]` is what arriving there pays. Where rewards belong to steps, each step gets a state of
its own: see `unrolled`. Each function returns the weights after the episode.
"""

from itertools import pairwise

import numpy as np


def feature_table(kind, states):
    name, _, groups = kind.partition(":")
    x = np.zeros((states + 2, int(groups or states)))
    for s in range(1, states + 1):
        if name in ("table", "groups"):
            x[s, (s - 1) * x.shape[1] // states] = 1
        else:
            x[s, max(s - 3, 0) if name == "recent" else 0 : s] = 1
            x[s] /= np.linalg.norm(x[s])
    return x


def classic_walks(run, episodes, states=19):
    """The protocol of the published table: one draw a step, right if it is below a half."""
    rng, walks = np.random.default_rng(10_000 * run + 17), []
    for _ in range(episodes):
        walk = [(states + 1) // 2]
        while 0 < walk[-1] <= states:
            walk.append(walk[-1] + (1 if rng.random() < 0.5 else -1))
        walks.append(walk)
    return walks


def unrolled(states, rewards, x):
    """An episode, its features and its rewards, with a state for every step."""
    return list(range(len(states) + 1)), np.vstack([x[states], 0 * x[0]]), [0, *rewards]


def td(w, episode, x, reward, alpha, gamma, lam, trace, frozen=False):
    start, z, old = w, np.zeros_like(w), 0.0
    for s, s2 in pairwise(episode):
        v, v2 = x[[s, s2]] @ (start if frozen else w)
        delta = reward[s2] + gamma * v2 - v
        if trace == "dutch":
            z = gamma * lam * z + (1 - alpha * gamma * lam * (z @ x[s])) * x[s]
            w = w + alpha * (delta + v - old) * z - alpha * (v - old) * x[s]
            old = v2
            continue
        if callable(trace):
            z = trace(z, x[s], gamma * lam, alpha)
        else:
            z = gamma * lam * z
            z = z + x[s] if trace == "accumulating" else np.where(x[s] != 0, x[s], z)
        w = w + alpha * delta * z
    return w


def n_step_return(episode, t, n, reward, gamma, value):
    """`value(k)` is the estimate for the episode's state number k."""
    end = min(t + n, len(episode) - 1)
    paid = sum(gamma ** (k - t - 1) * reward[episode[k]] for k in range(t + 1, end + 1))
    return paid + gamma ** (end - t) * value(end)


def lambda_return(episode, t, horizon, reward, gamma, lam, value):
    returns = [n_step_return(episode, t, n + 1, reward, gamma, value) for n in range(horizon - t)]
    blend = sum((1 - lam) * lam**n * each for n, each in enumerate(returns[:-1]))
    return blend + lam ** (len(returns) - 1) * returns[-1]


def _values(episode, x, w):
    return (x[episode] @ w).__getitem__


def n_step(w, episode, x, reward, alpha, gamma, n):
    for t, s in enumerate(episode[:-1]):
        target = n_step_return(episode, t, n, reward, gamma, _values(episode, x, w))
        w = w + alpha * (target - x[s] @ w) * x[s]
    return w


def off_line_lambda_return(w, episode, x, reward, alpha, gamma, lam, summed=False):
    start, last = w, len(episode) - 1
    for t, s in enumerate(episode[:-1]):
        seen = start if summed else w
        target = lambda_return(episode, t, last, reward, gamma, lam, _values(episode, x, seen))
        w = w + alpha * (target - x[s] @ seen) * x[s]
    return w


def online_lambda_return(w, episode, x, reward, alpha, gamma, lam):
    """State number k is bootstrapped from with the weights that step k - 1 ended on."""
    start, estimates = w, [None]
    for horizon in range(1, len(episode)):
        estimates.append(x[episode[horizon]] @ w)
        w = start
        for t, s in enumerate(episode[:horizon]):
            target = lambda_return(episode, t, horizon, reward, gamma, lam, estimates.__getitem__)
            w = w + alpha * (target - x[s] @ w) * x[s]
    return w


def monte_carlo(w, episode, x, reward, alpha, gamma, first_visit=False):
    change = np.zeros_like(w)
    for t, s in enumerate(episode[:-1]):
        if not (first_visit and s in episode[:t]):
            full_return = gamma ** (len(episode) - 2 - t) * reward[episode[-1]]
            change += alpha * (full_return - x[s] @ w) * x[s]
    return w + change


def learn(method, w, episode, x, reward, alpha, gamma, lam=None, trace=None, n=None):
    if method in ("td", "offline-td"):
        return td(w, episode, x, reward, alpha, gamma, lam, trace, frozen=method != "td")
    if method == "n-step":
        return n_step(w, episode, x, reward, alpha, gamma, n)
    forward = off_line_lambda_return if method == "lambda-return" else online_lambda_return
    return forward(w, episode, x, reward, alpha, gamma, lam)


def control(log, q, alpha, gamma, lam, trace, watkins=False, cuts=None):
    """Sarsa(λ) or Watkins's Q(λ), fed the steps of a log. Yields δ, Q and z after each."""
    z, old = np.zeros_like(q), 0.0
    watkins = watkins or cuts is not None  # the log's own, where rounding may decide a near-tie
    columns = log.state, log.action, log.reward, log.next_state, log.next_action, log.end
    for t, (s, a, r, s2, a2, end) in enumerate(zip(*columns, strict=True)):
        taken = 0.0 if end == "terminal" else q[s2, a2]
        ahead = q[s2].max() if watkins and end != "terminal" else taken
        value = q[s, a]
        delta = r + gamma * ahead - value
        if callable(trace):
            x = np.arange(q.size) == s * q.shape[1] + a
            z = trace(z.flatten(), 1.0 * x, gamma * lam, alpha).reshape(q.shape)
        else:
            z = gamma * lam * z
            if trace == "clearing":
                z[s] = 0
            bumped = {"accumulating": z[s, a] + 1, "dutch": z[s, a] + 1 - alpha * z[s, a]}
            z[s, a] = bumped.get(trace, 1)
        drift = value - old if trace == "dutch" else 0.0
        q = q + alpha * (delta + drift) * z
        q[s, a] -= alpha * drift
        yield delta, q, z
        old = 0.0 if end else ahead
        if end or (taken < ahead if cuts is None else cuts[t]):
            z = np.zeros_like(q)
