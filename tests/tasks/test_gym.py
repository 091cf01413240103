"""Against the real Gymnasium."""

import sys
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv, TaxiEnv
from gymnasium.wrappers import TimeLimit

import tracetui
from tracetui.tasks.catalog import load_task
from tracetui.tasks.planning import optimal_level, optimum

IDS = [name for name in gymnasium.registry if name.startswith(("FrozenLake", "Cliff", "Taxi"))]
CLIFF, TAXI = "CliffWalking-v1", "Taxi-v4"


@pytest.mark.parametrize("env_id", IDS)
def test_every_step_is_one_that_the_environment_can_take(env_id):
    env = gymnasium.make(env_id).unwrapped
    log = tracetui.steps(task=f"gym:{env_id}", episodes=6, cap=150)
    for t, (s, a) in enumerate(zip(log.state, log.action, strict=True)):
        outcome = log.next_state[t], log.reward[t], log.end[t] == "terminal"
        assert outcome in [tuple(each[1:]) for each in env.P[s][a] if each[0] > 0]
        if t == 0 or log.end[t - 1]:
            assert env.initial_state_distrib[s] > 0


def test_outcomes_come_as_often_as_the_table_says():
    log = tracetui.steps(task="gym:FrozenLake-v1", steer="R" * 1500, cap=1, episodes=1500)
    shares = {state: times / 1500 for state, times in Counter(log.next_state.tolist()).items()}
    assert shares == pytest.approx({0: 1 / 3, 1: 1 / 3, 4: 1 / 3}, abs=0.04)


@pytest.mark.parametrize("env_id", ["FrozenLake-v1", "FrozenLake8x8-v1", CLIFF, TAXI])
def test_the_optimum_is_that_of_backward_induction_on_the_environment_s_table(env_id):
    env, best = gymnasium.make(env_id).unwrapped, Counter()
    for _ in range(40):
        best = {
            s: max(sum(p * (r + (not end) * best[t]) for p, t, r, end in o) for o in by.values())
            for s, by in env.P.items()
        }
    expected = sum(chance * best[s] for s, chance in enumerate(env.initial_state_distrib))
    assert optimum(load_task(f"gym:{env_id}"), 40).score == pytest.approx(expected)


def test_the_optimum_is_the_best_under_the_cap_in_use():
    lake = load_task("gym:FrozenLake8x8-v1")
    assert [round(optimal_level(lake, cap), 2) for cap in (200, 2000)] == [0.91, 1]
    assert optimum(lake, 2000).reward == pytest.approx(1)
    assert [optimal_level(load_task("maze"), cap) for cap in (10, 100)] == [10, 14]
    assert optimal_level(load_task("cliff"), 10) == -10


def test_the_time_limit_comes_from_the_spec():
    assert [load_task(f"gym:{each}").cap for each in ("FrozenLake-v1", TAXI)] == [100, 200]


@pytest.mark.parametrize(
    ("env_id", "cause"),
    [("CartPole-v1", "no transition table"), ("Taxi-v1", TAXI), ("Nope-v0", "Nope")],
)
def test_an_unusable_environment_is_refused(env_id, cause):
    with pytest.raises(tracetui.Refusal, match=cause):
        tracetui.Run(task=f"gym:{env_id}")


def test_without_the_extra_the_message_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(tracetui.Refusal, match=r"pip install '\.\[gym\]'"):
        tracetui.Run(task="gym:Unseen-v1")


def test_arguments_and_modules_are_those_of_gymnasium_make(monkeypatch):
    assert load_task("gym:FrozenLake-v1,is_slippery=False").deterministic
    assert load_task("gym:FrozenLake-v1, map_name=8x8, max_episode_steps=7").cap == 7
    assert load_task("gym:FrozenLake-v1,desc=['SF','HG'],is_slippery=FALSE").states == 4
    Path("ponds.py").write_text(
        "import gymnasium\ngymnasium.register('Pond-v0', "
        "'gymnasium.envs.toy_text.frozen_lake:FrozenLakeEnv', kwargs={'desc': ['SFG']})"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    assert tracetui.Run(task="gym:ponds:Pond-v0").seek().values.shape == (3, 4)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("FrozenLake-v1,slippy=1", "slippy"),
        ("absent:Pond-v0", "absent"),
        ("FrozenLake-v1,x", "x"),
        ("FrozenLake-v1,map_name=None", "another world each time"),
    ],
)
def test_a_bad_argument_or_module_is_refused(name, cause):
    with pytest.raises(tracetui.Refusal, match=cause):
        load_task(f"gym:{name}")


def test_an_argument_that_the_table_does_not_reflect_is_refused():
    assert not load_task(f"gym:{TAXI},is_rainy=True").deterministic
    with pytest.raises(tracetui.Refusal, match="not in its transition table"):
        load_task(f"gym:{TAXI},fickle_passenger=True")


def test_an_environment_from_python():
    env = gymnasium.make("FrozenLake-v1")
    given, named = (tracetui.steps(task=task) for task in (env, "gym:FrozenLake-v1"))
    assert np.array_equal(given.next_state, named.next_state)
    # The well-known chance that a random walker reaches the goal.
    values = tracetui.Run(task=env, method="td", gamma=1).settings.true_values
    assert len(values) == 11 and values[0] == pytest.approx(0.0139, abs=1e-4)
    with pytest.raises(tracetui.Refusal, match="not in its transition table"):
        tracetui.Run(task=gymnasium.wrappers.TransformReward(env, lambda reward: reward - 1))
    with pytest.raises(tracetui.Refusal, match="cannot share a sweep"):
        tracetui.sweep(task=env, method=["td", "sarsa"])


def test_a_world_with_no_way_out_has_an_optimum():
    frame = tracetui.Run(task="gym:FrozenLake-v1,desc=['SF','FF'],is_slippery=no").seek(0)
    assert frame.settings.world.deterministic and frame.optimum.finished == 0


@pytest.mark.parametrize("limits", [(7,), (7, 50), (50, 7), (50, 7, 20)])
def test_the_cap_is_the_least_time_limit(limits):
    for env in (FrozenLakeEnv(), gymnasium.make("FrozenLake-v1")):
        for limit in limits:
            env = TimeLimit(env, limit)
        assert tracetui.Run(task=env).settings.cap == 7


class StartsAt(gymnasium.Wrapper):
    def __init__(self, env, state):
        super().__init__(env)
        self.state = state

    def reset(self, **options):
        _, info = self.env.reset(**options)
        self.unwrapped.s = self.state
        return self.state, info


class CutsAtRandom(gymnasium.Wrapper):
    def step(self, action):
        *outcome, truncated, info = self.env.step(action)
        return *outcome, truncated or self.np_random.random() < 0.05, info


class NeverSlips(gymnasium.Wrapper):
    """Each step is one that the table has, but not as often."""

    def step(self, action):
        _, self.unwrapped.s, reward, ended = self.unwrapped.P[self.unwrapped.s][action][1]
        return self.unwrapped.s, reward, ended, False, {}


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        (StartsAt(FrozenLakeEnv(), 4), "has starts"),
        (StartsAt(TaxiEnv(), 1), "has starts"),  # one of its 300
        (CutsAtRandom(FrozenLakeEnv()), "cuts its episodes"),
        (NeverSlips(FrozenLakeEnv()), "takes steps"),
    ],
)
def test_a_wrapper_that_makes_the_table_untrue_is_refused(env, cause):
    with pytest.raises(tracetui.Refusal, match=cause):
        tracetui.Run(task=env)


@pytest.mark.parametrize("env_id", IDS)
def test_a_wrapper_that_changes_nothing_is_accepted(env_id):
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make(env_id))
    assert tracetui.Run(task=env).seek(5).state == tracetui.Run(task=f"gym:{env_id}").seek(5).state


def test_nothing_is_rendered(monkeypatch):
    monkeypatch.setattr(FrozenLakeEnv, "render", lambda env: pytest.fail("it was rendered"))
    for mode in ("human", "rgb_array_list"):
        env = gymnasium.make("FrozenLake-v1", render_mode=mode)
        assert tracetui.Run(task=env).settings.cap == 100 and env.render_mode == mode
