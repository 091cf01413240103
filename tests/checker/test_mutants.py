"""No changed program passes for the one that it was, and no unchanged behaviour is called wrong.

A seeded sample of each program's mutants is checked. MUTANTS=all checks every one.
"""

import os
import random
from pathlib import Path

import numpy as np
import pytest

import tracetui
from tests.checker.mutants import World, behave_alike, behaviour, mutants
from tests.checker.programs import (
    AGENT,
    CLEARING,
    DUTCH,
    FORWARD,
    GIVEN,
    GYM,
    LINEAR,
    LOOP,
    RECORDED,
    SARSA,
    SCRIPT,
    TD,
    WATKINS,
    edited,
)

SAMPLE = 30
FIXED_POLICY = {"np.argmax(V[s])": "np.argmax(V[s])  # fixed"}


def template(name):
    return lambda program, *numbers: program[name](World(3), 6, *numbers)


def gym(program, *numbers):
    return program["train"](World(5), 6, *numbers)


def given(program, alpha, gamma, lam):
    world, V = World(4), np.linspace(1, 0, 9)
    program["evaluate"](world, V, world.policy, lam, 6, alpha, gamma)
    return V


def recorded(program, *numbers):
    world = World(3)
    return program["estimate"]([list(world.episode()) for _ in range(6)], *numbers)


def linear(program, *numbers):
    world = World(3)
    world.step = lambda action, step=world.step: step(2)
    return program["semi_gradient"](world, world.features, 9, 6, *numbers)


def forward(program, *numbers):
    world = World(3)
    world.step = lambda action, step=world.step: step(2)
    return program["forward"](world, 6, *numbers)


def driven(program, *numbers):
    world, agent = World(3), program["Agent"](9, 3, *numbers)
    for _ in range(6):
        agent.new_episode()
        state, action, done = world.reset(), 2, False
        while not done:
            next_state, reward, done = world.step(action)
            agent.learn(state, action, reward, next_state, action := world.policy(next_state))
            state = next_state
    return agent.Q


def own_loop(program, *numbers):
    agent = program["Agent"](9, 3, *numbers)
    agent.fit(World(4), 6)
    return agent.Q


def script(program, *_):
    return program["V"]


OWN_SCRIPT = edited(SCRIPT, FIXED_POLICY | {"0.7, 0.3": "0.7, 0.3  # fixed", "900": "6"})
OWN_SCRIPT = edited(OWN_SCRIPT, {"v3')": "v3')  # fixed", "or truncated": "or truncated  # fixed"})
AN_AGENT = edited(AGENT, {"shape[1])": "shape[1])  # fixed"})
PROGRAMS = {
    "template": (TD, template("td_lambda")),
    "true online": (edited(TD, DUTCH), template("td_lambda")),
    "Sarsa": (SARSA, template("sarsa_lambda")),
    "Gymnasium": (edited(GYM, FIXED_POLICY), gym),
    "Watkins": (edited(edited(GYM, WATKINS), FIXED_POLICY), gym),
    "given table": (edited(GIVEN, {"range(100):": "range(100):  # fixed"}), given),
    "recorded": (RECORDED, recorded),
    "features": (LINEAR, linear),
    "forward view": (FORWARD, forward),
    "update": (AN_AGENT + CLEARING, driven),
    "class with a loop": (AN_AGENT + LOOP, own_loop),
    "script": (OWN_SCRIPT, script),
}


def in_the_harness(source):
    return source.replace(
        "import gym, ", "from tests.checker.mutants import World; import "
    ).replace("gym.make('Taxi-v3')", "World(5)")


def says_what_changed(verdict, original):
    """As when `+= 1` becomes `= 1`, and the traces are then called replacing."""
    return (verdict.summary, verdict.notes) != (original.summary, original.notes)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_mutant_s_verdict_follows_its_behaviour(name):
    source, run = PROGRAMS[name]
    changes = list(mutants(source))
    assert len(changes) > 2 * SAMPLE
    if os.environ.get("MUTANTS") != "all":
        changes = random.Random(name).sample(changes, SAMPLE)
    for index, text in enumerate([source, *(mutant for _, mutant in changes)]):
        Path(f"{index:04}.py").write_text(text, "utf-8")
    original, *verdicts = tracetui.check(".", timeout=2)
    assert original.status == "right" and len(verdicts) == len(changes)

    usual, false, renamed = behaviour(in_the_harness(source), run), [], []
    for (change, mutant), verdict in zip(changes, verdicts, strict=True):
        assert "tracetui's checker" not in verdict.summary, change
        if behave_alike(usual, behaviour(in_the_harness(mutant), run)):
            is_false = verdict.status == "wrong"
        else:
            is_false = verdict.status == "right" and not says_what_changed(verdict, original)
            if verdict.status == "right":
                renamed.append(f"{change} => {verdict.summary} {verdict.notes}")
        if is_false:
            false.append(f"{change} => {verdict.status}: {verdict.summary}")
    assert false == []
    assert len(renamed) <= len(changes) / 10
