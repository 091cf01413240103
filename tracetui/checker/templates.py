"""Starting files for `tracetui check --template`."""

TEMPLATES = {
    "td": '''\
"""My TD(lambda). Check it with: tracetui check THIS_FILE.py"""


def td_lambda(env, episodes, alpha, gamma, lam):
    """Return V as a list, dict or array indexed by state."""
    V = [0.0] * env.n_states  # the terminal states are counted too
    for _ in range(episodes):
        state, done = env.reset(), False
        while not done:
            next_state, reward, done = env.step(env.policy(state))
            # Your code: the TD error, the traces, and the update of V.
            state = next_state
    return V
''',
    "sarsa": '''\
"""My Sarsa(lambda). Check it with: tracetui check THIS_FILE.py"""


def sarsa_lambda(env, episodes, alpha, gamma, lam):
    """Return Q, indexed as Q[state][action] or Q[state, action].

    env.policy() stands in for epsilon-greedy, so that every run takes the same actions.
    """
    Q = [[0.0] * env.n_actions for _ in range(env.n_states)]
    for _ in range(episodes):
        state, done = env.reset(), False
        action = env.policy(state)
        while not done:
            next_state, reward, done = env.step(action)
            next_action = env.policy(next_state)
            # Your code: the TD error, the traces, and the update of Q.
            state, action = next_state, next_action
    return Q
''',
}
