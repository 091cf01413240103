"""Against the real Gymnasium."""

import inspect
import sys
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import TaxiEnv

import tracetui
from tracetui.tasks.catalog import load_task
from tracetui.tasks.gym import gym_world
from tracetui.tasks.planning import optimal_level, optimum

# Ids differ from one version of Gymnasium to the next.
IDS = [name for name in gymnasium.registry if name.startswith(("FrozenLake", "Cliff", "Taxi"))]
CLIFF, TAXI = (next(name for name in IDS if name.startswith(k)) for k in ("CliffWalking-", "Taxi"))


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
    gym_world.cache_clear()
    with pytest.raises(tracetui.Refusal, match=r"pip install '\.\[gym\]'"):
        tracetui.Run(task="gym:FrozenLake-v1")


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
    if "fickle_passenger" not in inspect.signature(TaxiEnv).parameters:
        pytest.skip("this Gymnasium has no fickle passenger")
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
