"""Mountain car, against a plain loop and published numbers."""

from collections import defaultdict
from math import cos, floor

import numpy as np
import pytest

import tracetui
from tests.learning.test_control import LEARNERS
from tests.settings.test_own_trace import capped
from tracetui.runs.run import frames
from tracetui.tasks.car import Car


def tiles(x, v, action):
    qx, qv = floor(64 * x / 1.7), floor(64 * v / 0.14)
    return [(k, (qx + k) // 8, (qv + 3 * k) // 8, action) for k in range(8)]


def drive(x, v, action):
    v = min(max(v + 0.001 * (action - 1) - 0.0025 * cos(3 * x), -0.07), 0.07)
    x = min(max(x + v, -1.2), 0.5)
    return x, 0.0 if x == -1.2 else v


@pytest.mark.parametrize(("method", "trace"), [*LEARNERS, ("sarsa", capped)])
def test_it_equals_a_plain_loop_fed_the_same_actions(method, trace):
    options = {"method": method, "trace": trace, "alpha": 0.4, "lam": 0.8, "epsilon": 0.1}
    run = tracetui.Run(task="car", start="anywhere", episodes=9, cap=100, **options)
    w, z, old, ends = defaultdict(float), defaultdict(float), 0.0, set()
    for frame in frames(run.settings):
        assert frame.next_state == pytest.approx(drive(*frame.state, frame.action))
        here, over = tiles(*frame.state, frame.action), frame.end == "terminal"
        q = [0 if over else sum(w[i] for i in tiles(*frame.next_state, a)) for a in range(3)]
        ahead, value = (
            max(q) if method == "watkins" or over else q[frame.next_action],
            sum(w[i] for i in here),
        )
        delta = -1 + ahead - value
        assert frame.delta == pytest.approx(delta, abs=1e-9)
        z = defaultdict(float, {i: 0.8 * each for i, each in z.items()})
        overlap, drift = sum(z[i] for i in here), (value - old) * (trace == "dutch")
        for i in here:
            z.update({(*i[:3], a): 0 for a in range(3) if trace == "clearing"})
            added = {"accumulating": z[i] + 1, "dutch": z[i] + 1 - 0.05 * overlap}
            z[i] = min(z[i] + 1, 1.5) if trace is capped else added.get(trace, 1)
            w[i] -= 0.05 * drift
        for i, each in z.items():
            w[i] += 0.05 * (delta + drift) * each
        assert frame.traces.sum() == pytest.approx(sum(z.values()))
        old = 0.0 if frame.end else ahead
        z = {} if frame.end or frame.traces_cut else z
        ends.add(frame.end)
    assert ends == {"", "terminal", "cut"}


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({"lam": 0}, [946, 626, 559, 482]),
        ({"lam": 0.92}, [900, 775, 334, 606]),
        ({"lam": 0.9, "trace": "dutch"}, [1238, 697, 522, 265]),
    ],
)
def test_the_first_episodes_from_a_fixed_start_with_ties_to_the_left(options, steps, monkeypatch):
    still = Car().dynamics._replace(first_state=lambda hill, chance: (-0.5, 0.0))
    monkeypatch.setattr("tracetui.runs.agent._plain_dynamics", lambda env: still)
    monkeypatch.setattr("tracetui.runs.agent.epsilon_greedy", lambda q, *_: q.index(max(q)))
    frame = tracetui.Run(task="car", alpha=1, episodes=4, **options).seek()
    assert frame.episodes[:, 0].tolist() == steps


def test_a_diverged_run_ends_early_and_is_counted():
    wild = {"task": "car", "trace": "accumulating", "lam": 0.99, "alpha": 2}
    result = tracetui.sweep(runs=3, episodes=10_000, **wild)
    assert result.diverged.tolist() == [[3]] and result.curves[0, 0, -1] == 5000
    assert tracetui.Run(**wild).seek(500).diverged


@pytest.mark.parametrize("tilings", [1, 3, 32])
def test_alpha_is_the_step_size_times_the_tilings(tilings):
    options = {"alpha": 0.5, "initial": -2, "features": f"tiles:{tilings}", "steer": "N"}
    frame = tracetui.Run(task="car", **options).seek(1)
    assert frame.alpha == pytest.approx(0.5) and np.count_nonzero(frame.traces[:, 1]) == tilings
    assert frame.values.min() * tilings == pytest.approx(-2 + 0.5 * -1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "car", "features": "table"}, "use tiles:K"),
        ({"features": "tiles:4"}, "use table"),
        ({"task": "car", "features": "tiles:33"}, "limit is 32"),
        ({"task": "car", "start": "top"}, "valley or anywhere"),
    ],
)
def test_what_does_not_fit_the_car_is_refused(options, cause):
    with pytest.raises(tracetui.Refusal, match=cause):
        tracetui.Run(**options)


def test_a_short_cap_is_not_taken_for_divergence():
    options = {"start": "anywhere", "cap": 10, "episodes": 1500, "lam": 0.9, "alpha": 1}
    assert not tracetui.sweep(task="car", runs=1, **options).diverged.any()
