"""Documented calls and commands give what version 0.1.0 gave.

released.json is this file's output as a script, with that version installed.
"""

import contextlib
import csv
import io
import json
import shlex
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

import tracetui
from tracetui.cli.main import main

METHODS = [
    *({"trace": trace} for trace in ("replacing", "accumulating", "dutch")),
    *({"method": name} for name in ("offline-td", "lambda-return", "n-step")),
]
TASKS = [
    {"gamma": 0.9, "tau": 3, "seed": 123_456},
    {"task": "walk5", "walks": [[3, 4, 5, 6], [3, 2, 3, 2, 1, 0], [3, 2, 1, 0]]},
    {"task": "drift", "features": "recent", "initial": 0.3},
    {"task": "drift", "features": "cumulative"},
    {"task": "walk1000", "features": "groups:10"},
    {"task": "walk1000"},
]
WORLDS = [
    {"task": task, "method": method, "trace": trace, "cap": 300}
    for task in ("maze", "cliff", "windy", "gym:FrozenLake-v1")
    for method, trace in [
        *(("sarsa", trace) for trace in ("replacing", "accumulating", "dutch", "clearing")),
        ("watkins", "replacing"),
    ]
]
COMMANDS = [
    "sweep --lambda 0:1:0.5 --alpha 0.1,0.2 --runs 300",
    "sweep --method online-lambda-return --states 7 --runs 3 --alpha 0.1,0.3",
    "steps --task walk5 --steer RRL,9:LL --episodes 4",
    "steps --task room --steer DRRU --episodes 3",
    "steps --method online-lambda-return --states 5 --features recent --episodes 3",
    "returns --task walk5 --lambda 0.8 --step 12",
    "returns --method n-step --gamma 0.9 --step 600",
]


def upgraded(options):
    """With the changelog's step, for the worlds that have defaults of their own."""
    return {"epsilon": 0.1, "initial": 0} | options if "cap" in options else options


def swept(preset=None, **options):
    result = tracetui.sweep(preset, jobs=1, **upgraded(options))
    cost = result.extras["cuts"] if result.extras else result.cost
    return result.alpha, result.score, result.stderr, result.diverged, result.curves, cost


def logged(**options):
    log = tracetui.steps(
        lam=None if options.get("method") == "n-step" else 0.9, **upgraded(options)
    )
    traces = [0] if log.traces is None else log.traces
    return log.state, log.next_state, log.reward, log.delta, log.values, traces


def looked_ahead(**options):
    view, found = tracetui.returns(9, **options)
    sides = [side for each in found.values() for side in (each.forward, each.backward)]
    return view.n_step_returns, view.weights, [view.lambda_return, view.value], *sides


def printed(line):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        main([*shlex.split(line), "--format", "csv"])
    columns = []
    for _, *cells in zip(*csv.reader(io.StringIO(out.getvalue())), strict=True):
        with contextlib.suppress(ValueError):
            columns.append([float(cell) for cell in cells])
    return columns


PRESETS = ["classic", "traces", "curves", "fig7.2", "fig12.3", "fig12.6", "fig12.8", "true-online"]
FEW = {"runs": 12, "episodes": 3, "alpha": "0.01:0.2:0.01"}
CALLS = [
    *(partial(swept, preset, runs=20) for preset in PRESETS),
    *(
        partial(swept, **task | method | FEW | ({"runs": 1} if "walks" in task else {}))
        for task in TASKS
        for method in METHODS
    ),
    *(partial(logged, **task, **method, episodes=3) for task in TASKS for method in METHODS),
    *(partial(looked_ahead, **task) for task in TASKS),
    *(partial(logged, **world, episodes=6, alpha=0.2) for world in WORLDS),
    *(partial(swept, **world, runs=1, episodes=6, alpha="0.1,0.2") for world in WORLDS),
    *(partial(swept, **world, runs=3, episodes=6, alpha="0.1,0.2") for world in WORLDS[:5]),
    *(partial(printed, line) for line in COMMANDS),
]


def name(call):
    words = [call.func.__name__, *call.args, *(f"{k}={v}" for k, v in call.keywords.items())]
    return " ".join(words)


def digest(call):
    """Of each array, its size and two sums that any entry would change, however large the rest."""
    numbers = []
    for array in call():
        flat = np.arcsinh(np.nan_to_num(np.ravel(array).astype(float)))
        numbers += [flat.size, np.abs(flat).sum(), flat @ np.cos(np.arange(flat.size))]
    return [float(f"{each:.13g}") for each in numbers]


@cache
def released():
    return json.loads(Path(__file__).with_name("released.json").read_text())


@pytest.mark.parametrize("call", CALLS, ids=name)
def test_it_gives_the_released_numbers(call, monkeypatch):
    if call.keywords.get("task") in ("cliff", "windy") or "dutch" in call.keywords.values():
        # Here the quick loop's rounding parts actions that are tied.
        monkeypatch.setattr("tracetui.sweeps.measuring.has_loop", lambda settings: False)
    assert digest(call) == pytest.approx(released()[name(call)], rel=1e-9, abs=1e-9)


if __name__ == "__main__":
    rows = (f"{json.dumps(name(call))}: {json.dumps(digest(call))}" for call in CALLS)
    print("{\n" + ",\n".join(rows) + "\n}")
