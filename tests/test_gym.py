"""Against the real Gymnasium."""

import sys
from collections import Counter

import gymnasium
import numpy as np
import pytest

import tracetui
from tracetui.tasks.catalog import load_task
from tracetui.tasks.gym import gym_world
from tracetui.tasks.planning import optimal_level, optimal_values, optimum

IDS = ["FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalking-v1", "CliffWalkingSlippery-v1", "Taxi-v4"]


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


@pytest.mark.parametrize("env_id", ["FrozenLake-v1", "CliffWalking-v1", "Taxi-v4"])
def test_the_optimum_is_what_its_policy_earns_in_the_environment(env_id):
    world, env = load_task(f"gym:{env_id}"), gymnasium.make(env_id)
    policy, returns = optimal_values(world).argmax(1), np.zeros(300)
    for episode in range(300):
        state, over = env.reset(seed=episode)[0], False
        while not over:
            state, reward, terminated, truncated, _ = env.step(policy[state])
            returns[episode] += reward
            over = terminated or truncated
    best = optimum(world, world.cap)
    assert returns.mean() == pytest.approx(
        best.reward * best.finished, abs=4 * returns.std() / 300**0.5 + 1e-9
    )


def test_the_chart_s_optimum_counts_the_episodes_that_are_cut():
    assert optimal_level(load_task("gym:FrozenLake-v1"), 100) == pytest.approx(0.74, abs=0.005)
    assert [optimal_level(load_task("maze"), cap) for cap in (10, 100)] == [10, 14]
    assert np.isnan(optimal_level(load_task("cliff"), 10))


def test_the_time_limit_comes_from_the_spec():
    assert [load_task(f"gym:{each}").cap for each in ("FrozenLake-v1", "Taxi-v4")] == [100, 200]


@pytest.mark.parametrize(
    ("env_id", "cause"),
    [("CartPole-v1", "no transition table"), ("Taxi-v3", "Taxi-v4"), ("Nope-v0", "Nope")],
)
def test_an_unusable_environment_is_refused(env_id, cause):
    with pytest.raises(tracetui.Refusal, match=cause):
        tracetui.Run(task=f"gym:{env_id}")


def test_without_the_extra_the_message_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    gym_world.cache_clear()
    with pytest.raises(tracetui.Refusal, match=r"pip install '\.\[gym\]'"):
        tracetui.Run(task="gym:FrozenLake-v1")
