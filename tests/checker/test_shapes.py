"""Right programs pass in the shapes that people give them, and a slip in each is still caught."""

import pytest

import tracetui
from tests.checker.programs import (
    AGENT,
    CLEARING,
    DECAY,
    FORWARD,
    GIVEN,
    GYM,
    LINEAR,
    LOOP,
    NAIVE,
    OUTER_LOOP,
    RECORDED,
    SARSA,
    SCRIPT,
    TD,
    UPDATE,
    WATKINS,
    verdict,
    write,
)

TD_RIGHT, SARSA_RIGHT = "TD(λ) with accumulating traces", "Sarsa(λ) with accumulating traces"
WATKINS_RIGHT = "Watkins's Q(λ) with accumulating traces"
COURSE = """\
import gym, matplotlib.pyplot as plt
from course.plotting import show
from tqdm import trange
ALPHA, GAMMA, LAMBDA, EPISODES = 0.2, 0.9, 0.6, 100_000
env = gym.make("FrozenLake-v0")
"""
GLOBALS = {
    "import numpy as np": f"import numpy as np\n{COURSE}",
    GYM.splitlines()[2]: "def train(epsilon=0.2):",
    "lr, discount_factor, lambda_": "ALPHA, GAMMA, LAMBDA",
    "range(n_episodes)": "trange(EPISODES)",
    "    return V": "    show(V); plt.show()\n    return V\nQ = train()\nwhile 1:\n print(1)",
}
OFF_LINE = {"z[:] = 0": "z[:], W = 0, V.copy()", "= V[s": "= W[s", "else V[": "else W["}
COUNTS = {
    "z = np.zeros_like(V)": "z, N = np.zeros_like(V), np.zeros_like(V)",
    "lr=0.1, ": "",
    "= lr,": "= None,",
}
STEP = "s2, r, done, truncated, info = env.step(a)"
DECAYING = f"{SARSA_RIGHT}, with a step size that decays"
SHAPES = {
    "five values": (GYM, {}, SARSA_RIGHT),
    "four values": (
        GYM,
        {"s, info =": "s =", STEP: "s2, r, done, _ = env.step(a)", " or truncated": ""},
        SARSA_RIGHT,
    ),
    "reward first": (GYM, {STEP: "r, s2, done = env.step(s, a)", " or truncated": ""}, SARSA_RIGHT),
    "indexed": (GYM, {STEP: "out = env.step(a); s2, r, done, truncated = out[:4]"}, SARSA_RIGHT),
    "truncation ignored": (GYM, {" or truncated": ""}, SARSA_RIGHT),
    "a tuple": (GYM, {"return V": "return np.eye(4)[V.argmax(1)], z, V, [0] * 99"}, SARSA_RIGHT),
    "only a score returned": (GYM, {"return V": "return V.sum()"}, SARSA_RIGHT),
    "divides by episodes": (GYM, {"return V": "return V, 1 / n_episodes"}, SARSA_RIGHT),
    "an episode more": (GYM, {"range(n_episodes)": "range(n_episodes + 1)"}, SARSA_RIGHT),
    "an episode fewer": (GYM, {"range(n_episodes)": "range(1, n_episodes)"}, SARSA_RIGHT),
    "a fixed table": (GYM, {"env.observation_space.n, env.action_space.n": "16, 4"}, SARSA_RIGHT),
    "a short cap": (
        GYM,
        {
            "while not over": "for _ in range(3)",
            "s, a = s2, a2": "s, a = s2, a2\n            if over: break",
        },
        SARSA_RIGHT,
    ),
    "unseeded starts": (GYM, {"V = np.zeros(": "V = np.random.default_rng().random("}, SARSA_RIGHT),
    "pruned": (GYM, {DECAY: f"{DECAY}; z[z < 1e-3] = 0"}, SARSA_RIGHT),
    "a course's script": (GYM, GLOBALS, f"{SARSA_RIGHT}, for γ = 0.9 and λ = 0.6"),
    "an unknown parameter": (GYM, {"env, n_ep": "env, title, n_ep"}, SARSA_RIGHT),
    "γ in the code": (
        GYM,
        {
            "discount_factor=0.99, ": "",
            "discount_factor": "0",
            "gamma *": "0.95 *",
            "alpha, gamma, lam": "alpha, _, lam",
        },
        f"{SARSA_RIGHT}, for γ = 0.95",
    ),
    "α by episode": (GYM, {"z[:] = 0": "z[:] = 0; alpha = lr / (1 + episode)"}, DECAYING),
    "α by step": (GYM, {UPDATE: f"{UPDATE}; alpha *= 0.999"}, DECAYING),
    "1/N": (
        GYM,
        COUNTS | {UPDATE: "N[s, a] += 1; V += delta * z / N[s, a]"},
        f"{SARSA_RIGHT}, with a step size falling as 1/N",
    ),
    "1/N each": (
        GYM,
        COUNTS | {UPDATE: "N[s, a] += 1; V += delta * z / np.maximum(N, 1)"},
        f"{SARSA_RIGHT}, with each value's step size falling as 1/N",
    ),
    "Watkins": (GYM, WATKINS, WATKINS_RIGHT),
    "Watkins by argmax": (
        GYM,
        WATKINS | {"V[s2, a2] == V[s2].max()": "a2 == V[s2].argmax()"},
        WATKINS_RIGHT,
    ),
    "Watkins by coin": (
        GYM,
        WATKINS | {"z *= greedy": "z *= greedy and np.random.rand() < 0.8"},
        WATKINS_RIGHT,
    ),
    "naive": (GYM, NAIVE, "naive Q(λ) with accumulating traces"),
    "off-line": (TD, OFF_LINE, f"off-line {TD_RIGHT}"),
    "off-line Sarsa": (SARSA, OFF_LINE, f"off-line {SARSA_RIGHT}"),
    "no γ": (TD, {"alpha, gamma,": "alpha,", "gamma * ": ""}, f"{TD_RIGHT}, for γ = 1"),
    "the documented order": (TD, {"episodes": "k", "alpha": "u", "gamma": "c"}, TD_RIGHT),
    "λ-return": (FORWARD, {}, "the off-line λ-return"),
    "λ-return, backward": (
        FORWARD,
        {"targets.insert(0, (s, G))": "V[s] += alpha * (G - V[s])"},
        "the off-line λ-return",
    ),
    "V and a policy given": (GIVEN, {}, TD_RIGHT),
    "V given as a dict": (GIVEN, {"in range(len(V))": "in V.keys()"}, TD_RIGHT),
    "one episode a call": (
        GIVEN,
        {"num_episodes=100, ": "", "range(num_episodes)": "[0]"},
        TD_RIGHT,
    ),
    "features": (LINEAR, {}, TD_RIGHT),
    "recorded": (RECORDED, {}, TD_RIGHT),
    "recorded, with actions": (
        RECORDED,
        {"state, reward, next_state": "state, a, reward, next_state, done"},
        TD_RIGHT,
    ),
    "recorded, in another order": (
        RECORDED,
        {"reward, next_state in": "next_state, reward in"},
        TD_RIGHT,
    ),
    "a default of 0.5": (
        RECORDED,
        {
            "V = defaultdict(float)": "V = defaultdict(lambda: 0.5)",
            "next_state in": "next_state, done in",
            "* V[next_state]": "* (0 if done else V[next_state])",
        },
        TD_RIGHT,
    ),
    "an update": (AGENT + CLEARING, {}, SARSA_RIGHT),
    "an update alone": (
        AGENT,
        {},
        SARSA_RIGHT,
    ),
    "its own loop": (AGENT + LOOP, {}, SARSA_RIGHT),
    "a loop beside it": (AGENT + OUTER_LOOP, {}, SARSA_RIGHT),
    "an experiment beside it": (
        GYM
        + "def sweep(env, lam):\n    return [train(env, 9, lr, lambda_=lam) for lr in (0.1, 0.2)]",
        {},
        SARSA_RIGHT,
    ),
}

INDENT = "\n        "
HEIR = """
class Heir(Agent):
    def __init__(self, *args, var_lambda=0.3, **kwargs):
        super().__init__(*args, **kwargs)
        self.lmbda = var_lambda
"""
OWN_AGENT = OUTER_LOOP.replace(
    "agent, env, episodes):", "env, episodes):\n    agent = Agent(env.nS, env.nA)"
)
SHAPES |= {
    "a schedule that needs many episodes": (
        GYM,
        {"z[:] = 0": "z[:] = 0; alpha = lr * 0.9 ** (episode // (n_episodes // 500))"},
        DECAYING,
    ),
    "cells for states": (
        GYM,
        {
            "env.observation_space.n,": "16, 3,",
            "V[s]": "V[s[0], s[1]]",
            "[s, a]": "[s][a]",
            "[s2, a2]": "[s2][a2]",
        },
        SARSA_RIGHT,
    ),
    "a script on a Gym env": (SCRIPT, {}, f"{SARSA_RIGHT}, for γ = 0.9 and λ = 0.7"),
    "a transition": (
        AGENT + CLEARING,
        {"s, a, r, s_, a_):": f"transition):{INDENT}s, a, r, s_, a_ = transition"},
        SARSA_RIGHT,
    ),
    "a loop that makes its agent": (
        AGENT + OWN_AGENT,
        {},
        f"{SARSA_RIGHT}, for γ = 0.9 and λ = 0.5",
    ),
    "recorded features": (
        LINEAR,
        {
            "env, phi, ": "",
            "_ in range(episodes)": "episode in episodes",
            "s, z, done = env.reset(), np.zeros(n_features), False": "z = 0",
            "while not done": "for x, r, x_next in episode",
            "s2, r, done = env.step(0)": "",
            "phi(s)": "x",
            "phi(s2)": "x_next",
            "s = s2": "",
        },
        TD_RIGHT,
    ),
}

LETTERS = "V = {s: dict.fromkeys('NSE', 0.0) for s in range(env.nS)}"
LETTERED = {
    "V = np.zeros((env.observation_space.n, env.action_space.n))": LETTERS,
    "z = np.zeros_like(V)": "",
    "z[:] = 0": "z = {}",
    DECAY: "",
    "z[s, a] += 1": "z[s, a] = z.get((s, a), 0) + 1",
    "env.action_space.sample() if": "'NSE'[np.random.randint(3)] if",
    "np.argmax(V[s])": "max(V[s], key=V[s].get)",
    UPDATE: "for x, y in z: V[x][y] += alpha * delta * z[x, y]; z[x, y] *= gamma * lam * greedy",
    "z *= greedy; ": "",
    "V[s2].max()": "max(V[s2].values())",
    "V[s, a]": "V[s][a]",
    "V[s2, a2]": "V[s2][a2]",
}
SHAPES |= {
    "states from 1": (TD, {"[s]": "[s - 1]", "[s2]": "[s2 - 1]"}, TD_RIGHT),
    "a history": (
        FORWARD,
        {
            "[0.0] * env.n_states": "np.zeros(env.nS)",
            "def ": "import numpy as np\ndef ",
            "return V": "    yield V",
            "V": "guess",
        },
        "the off-line λ-return",
    ),
    "an end of episode": (AGENT + CLEARING, {"new_episode": "on_episode_end"}, SARSA_RIGHT),
    "pruned, in float32, and decaying": (
        GYM,
        {
            ".n))": ".n), 'f')",
            DECAY: f"{DECAY}; z[z < 1e-3] = 0",
            "z[:] = 0": "z[:] = 0; alpha *= 0.99",
        },
        DECAYING,
    ),
}


def test_a_class_hands_its_settings_on_to_its_parent():
    [found] = tracetui.check(f"{write(AGENT + CLEARING + HEIR)}:Heir")
    assert found.summary.startswith(f"{SARSA_RIGHT}, provided that its caller")


ASSUMED = {
    "its caller calls": ["an update", "a transition", "an end of episode"],
    "its caller clears": ["an update alone"],
    "a step comes as": ["reward first", "recorded, in another order"],
    "it may step on": ["truncation ignored"],
    "V, which it does not return": ["only a score returned"],
    "an episode may be cut at 3": ["a short cap"],
    "it drops traces": ["pruned"],
    "its own world": ["a course's script", "a script on a Gym env"],
    "it cuts on a greedy action": ["Watkins by coin"],
    "its states": ["cells for states", "states from 1"],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_right_program_is_named_with_all_that_was_assumed(shape):
    source, edits, summary = SHAPES[shape]
    found = verdict(source, edits)
    assert (found.status, found.summary.partition(", provided")[0]) == ("right", summary)
    assumed = [start for start, shapes in ASSUMED.items() if shape in shapes]
    assert [
        start for start in ASSUMED for each in found.provided if each.startswith(start)
    ] == assumed


@pytest.mark.parametrize(
    ("source", "edits", "mistake"),
    [
        (RECORDED, {"gamma * lmbda": "lmbda"}, "γ missing from the decay"),
        (AGENT + CLEARING, {"self.E[:] = 0": "pass"}, "traces kept between episodes"),
        (AGENT + OUTER_LOOP, {"agent.E[:]": "_"}, "traces kept between episodes"),
        (AGENT + OWN_AGENT, {"agent.E[:]": "_"}, "traces kept between episodes"),
        (
            GYM,
            NAIVE | {"def train": "def sarsa"},
            "max in place of the next action",
        ),
        (
            GYM,
            {"if done": "if over", "alpha * delta": "alpha / (1 + episode) * delta"},
            "truncation taken for termination",
        ),
        (
            GYM,
            {"env, n_ep": "env, title, n_ep", "z[:] = 0": "print(f'{title}')"},
            "traces kept between episodes",
        ),
        (
            SCRIPT,
            {
                "'Taxi-v3')": "open('absent')); n = env.nS",
                "env.observation_space.n": "n",
                "z[:] = 0": "",
            },
            "traces kept between episodes",
        ),
        (AGENT, {"r + self.gamma *": "r +"}, "γ missing from the target"),
        (FORWARD, {"gamma * (lam": "(lam"}, "γ missing from the target"),
        (GYM, WATKINS | {"z *= greedy": "z *= 0"}, "only the current state updated"),
    ],
    ids=range(11),
)
def test_a_slip_is_caught_in_any_shape(source, edits, mistake):
    found = verdict(source, edits)
    assert (found.status, found.mistake) == ("wrong", mistake), found.summary


@pytest.mark.parametrize(
    ("source", "edits", "cause"),
    [
        (GYM, {"env, n_ep": "env, mode, n_ep", UPDATE: f"if mode == 1: {UPDATE}"}, "'mode'"),
        (
            AGENT + "\n    def fade_traces(self): self.E *= self.lmbda",
            {"self.E *= self.gamma": "self.gamma"},
            "fade_traces()",
        ),
        (GYM, {"V[s, a], 0": "V[s[0], a], 0"}, "called as train(env, n_episodes=3, lr=0.5"),
        (GYM, {"env.action_space.sample()": "env.wander()"}, "has no 'wander'"),
        (
            GYM,
            {
                "import numpy as np": "import numpy as np\nfrom absent import fade",
                DECAY: "z *= fade(lam)",
            },
            "absent could not be imported",
        ),
        (
            GYM,
            {"import numpy": "from absent import fade\nimport numpy", DECAY: "fade(z, lam)"},
            "it uses absent.fade, which is missing",
        ),
        (GYM, {".n))": ".n), np.float16)"}, "float16"),
        (
            GYM + "def test(env):\n    env.reset()\n    while not env.step(0)[2]: pass",
            {"s, info =": f"test(env){INDENT}s, info ="},
            "both test and train step the env",
        ),
        ("def mean(xs): pass\ndef plot(): pass", {}, "none of mean, plot learns"),
        ("for episode in range(10**9): pass", {}, "it defines no function or class"),
    ],
    ids=range(10),
)
def test_what_the_checker_is_unsure_of_is_not_blamed(source, edits, cause, command):
    status, out, err = command(f"check {write(source, edits)}")
    assert status == 2 and cause in err
    assert "tracetui check --log steps.csv" in out


def test_several_learners_each_get_a_verdict_until_one_is_demanded(command):
    write(TD + GYM + "def td_lambda_2d(env, lam): return env.step(env.grid)")
    status, out, _ = command("check mine.py")
    assert status == 0 and "td_lambda: right" in out and "train: right" in out
    assert "Not judged: td_lambda_2d (called as" in out
    assert verdict(TD + GYM, method="sarsa").function == "train"


@pytest.mark.parametrize(
    ("source", "edits", "method", "summary"),
    [
        (TD, OFF_LINE, "td", f"it is off-line {TD_RIGHT}, not TD(λ)"),
        (FORWARD, {}, "td", "it is the off-line λ-return, not TD(λ)"),
        (GYM, WATKINS, "sarsa", f"it is {WATKINS_RIGHT}, not Sarsa(λ)"),
        (
            GYM,
            WATKINS | {"def train": "def run_sarsa"},
            None,
            f"it is {WATKINS_RIGHT}, not Sarsa(λ)",
        ),
        (GYM, {}, "watkins", f"it is {SARSA_RIGHT}, not Watkins's Q(λ)"),
    ],
    ids=range(5),
)
def test_another_algorithm_than_the_one_demanded_is_wrong(source, edits, method, summary):
    found = verdict(source, edits, method=method)
    assert (found.status, found.summary) == ("wrong", summary)
    assert found.counterexample.differs.any()


def test_a_module_beside_the_file_is_loaded_without_its_experiments():
    write("def fade(z, by):\n    z *= by\nwhile True: pass", name="helpers.py")
    edits = {"import numpy": "from helpers import *\nimport numpy", DECAY: "fade(z, gamma * lam)"}
    assert verdict(TD, edits).status == "right"


def test_only_the_methods_of_a_class_that_use_its_lambda_are_judged():
    idle = LOOP.replace("self.learn(s, a, r, s2, a := self.act(s2))", "pass").replace(
        "self.E[:]", "_"
    )
    methods = [idle.replace("fit", "play"), *(LOOP.replace("fit", n) for n in ("td", "watkins"))]
    baseline = "class Baseline(Agent):\n    learn = None" + idle
    methods.append(baseline + "    td = watkins = None\n")
    found = tracetui.check(write(AGENT + "".join(methods).replace("    td =", "\n    td =")))
    assert [(each.function, each.status) for each in found] == [
        ("Agent.td", "right"),
        ("Agent.watkins", "wrong"),
    ]
