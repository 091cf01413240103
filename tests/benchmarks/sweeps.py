"""Speed and memory of sweeps, each against a baseline from the same run."""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

import tracetui
from tests.benchmarks import loops
from tests.benchmarks.report import figure, seconds, section
from tests.terminal import TRACETUI
from tracetui.sweeps.background import BackgroundSweep
from tracetui.sweeps.grid import make_sweep
from tracetui.sweeps.runner import cores
from tracetui.tasks.catalog import load_task

TRACE_NUMBERS = {"replacing": 0, "accumulating": 1, "dutch": 2}
# A process's peak starts from its parent's, so a small parent stands in between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
WITHOUT_NUMBA = """
import sys
sys.modules["numba"] = None
from tracetui.cli.main import main
sys.exit(main())
"""


@cache
def timed(preset=None, jobs=1, **options):
    """The seconds that a sweep takes from Python, and its result."""
    began = time.perf_counter()
    result = tracetui.sweep(preset, jobs=jobs, **options)
    once = time.perf_counter() - began
    again = seconds(lambda: tracetui.sweep(preset, jobs=jobs, **options), 4) if once < 1 else once
    return min(once, again), result


def per_update(preset=None, **options):
    took, result = timed(preset, **options)
    return took / (result.score.size * result.sweep.runs * result.sweep.base.expected_steps)


def plain_seconds(result):
    """The plain loop on every run of one middling cell of each curve, scaled to all the cells."""
    column, began = result.alpha.shape[1] // 2, time.perf_counter()
    for row, series in enumerate(result.series):
        features = series.feature_set.matrix
        features = None if features is None else np.pad(features, ((0, 1), (0, 0)))
        loop, extra = (loops.table_run, ()) if features is None else (loops.drift_run, (features,))
        rates = result.alpha[row, column].item(), series.lam, TRACE_NUMBERS[series.trace]
        for run in range(result.sweep.runs):
            rng = np.random.default_rng(10_000 * run + 17)
            with np.errstate(all="ignore"):
                loop(rng, series.episodes, *rates, series.true_values, *extra)
    return (time.perf_counter() - began) * result.alpha.shape[1]


def whole_process(command, repeats=5):
    return seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), repeats)


def megabytes(options):
    command = [sys.executable, "-c", PEAK, *TRACETUI, "sweep", "--jobs=1", *options.split()]
    return int(subprocess.check_output(command)) / 1000


def against_the_plain_loop():
    section("Against a plain numpy loop, on one core")
    took, result = timed()
    began = time.perf_counter()
    table = [rms for _, _, rms in loops.classic(loops.table_run, 100)]
    plain = time.perf_counter() - began
    assert np.allclose(table, result.rms.ravel())
    figure("classic", plain / took, "x", at_least=100, note=f"{took:.2f} s against {plain:.0f} s")
    for preset in ("traces", "curves", "fig12.6", "fig12.8", "true-online"):
        took, result = timed(preset)
        baseline = plain_seconds(result) + plain * (preset == "curves")  # it first finds each α
        figure(preset, baseline / took, "x", at_least=60, note=f"{took:.2f} s")
    for preset in ("fig7.2", "fig12.3"):
        ratio, note = per_update(preset) / per_update("fig12.6"), f"{timed(preset)[0]:.2f} s"
        figure(f"{preset}: time per cell, against fig12.6", ratio, "x", at_most=3, note=note)


def rival(script, *arguments):
    """Its command, once a first run has warmed Numba's cache."""
    command = [sys.executable, Path(__file__).with_name("rivals") / script]
    whole_process([*command, "1", *arguments[1:]], 1)
    return [*command, *arguments]


def race(name, options, rivals, repeats):
    """`rivals` has each one's command, with our targets on the default cores and on one.

    All take turns, so that a slow spell of the machine falls on every side.
    """
    ours = [*TRACETUI, "sweep", *options.split(), "--format=csv"]
    commands = [ours, [*ours, "--jobs=1"], *(command for command, *_ in rivals.values())]
    rounds = [[whole_process(command, 1) for command in commands] for _ in range(repeats)]
    on_all, on_one, *theirs = np.min(rounds, 0)
    for (against, (_, *targets)), took in zip(rivals.items(), theirs, strict=True):
        ways = (f"{cores()} cores", on_all), ("one core", on_one)
        for (where, own), target in zip(ways, targets, strict=True):
            note = f"{own:.2f} s against {took:.2f} s"
            figure(f"{name}{against}, {where}", took / own, "x", at_least=target, note=note)


def against_numba():
    section("Whole process against scalar loops under Numba, on one core with a warm cache")
    for runs in (100, 1000, 10_000):
        rivals = {"": (rival("classic.py", str(runs)), 2, None)}
        race(f"classic, {runs:,} runs", f"--runs {runs}", rivals, 7 if runs < 5000 else 2)


def control():
    section("Control with the extra fast, as a whole process, against Numba on one core")
    race("control, 300 runs", "control --runs 300", {"": (rival("maze.py", "300"), 3, 2)}, 3)
    rivals = {
        ", lazy rival": (rival("car.py", "30", "lazy"), 1.3, None),
        ", dense rival": (rival("car.py", "30", "dense"), 4, None),
    }
    race("fig12.10, 30 runs", "fig12.10 --runs 30", rivals, 3)
    figure("peak memory of a process", megabytes("fig12.10 --runs 30"), "MB", at_most=300)
    figure("fig12.11", whole_process([*TRACETUI, "sweep", "fig12.11"], 2), "s")
    figure("the app's first curves of fig12.10", seconds(first_curves), "s", at_most=1.5)

    section("Control without it, as a whole process, against a plain numpy loop; one core each")
    maze, rng = load_task("maze"), np.random.default_rng(0)
    world = maze.outcomes.arrival[..., 0], maze.start, int(maze.arrival[maze.ends][0])
    plain_loops = {
        "control": lambda: [
            loops.maze_run(rng, 50, 0.5, lam, *world) for lam in (0, 0.5, 0.8, 0.9) * 5
        ],
        "fig12.10": lambda: [loops.car_run(rng, 50, 0.8, lam) for lam in (0, 0.84, 0.96) * 3],
    }
    for preset, runs, target in (("control", 30, 3), ("fig12.10", 2, 1.5)):
        began = time.perf_counter()
        plain_steps = sum(plain_loops[preset]())
        a_step = (time.perf_counter() - began) / plain_steps
        result = tracetui.sweep(preset, runs=runs)
        plain = a_step * result.score[result.diverged == 0].sum() * runs * 50
        words = "sweep", preset, f"--runs={runs}", "--jobs=1", "--format=csv"
        ours = whole_process([sys.executable, "-c", WITHOUT_NUMBA, *words], 1)
        note = f"{ours:.1f} s against {plain:.0f} s"
        figure(f"{preset}, {runs} runs", plain / ours, "x", at_least=target, note=note)


def first_curves():
    worker = BackgroundSweep(make_sweep("fig12.10", {}))
    while worker.news()[1] is None:
        pass
    worker.stop()


def users_own():
    section("Users' own problems, as a whole process")
    for preset in ("fig6.2", "sutton88-3", "sutton88-4", "sutton88-5"):
        figure(preset, whole_process([*TRACETUI, "sweep", preset]), "s", at_most=1)
    with tempfile.TemporaryDirectory() as folder:
        for states in (20, 200, 2000):
            rows = [
                f"s{s},s{(7 * s + k) % states},0.33,{k - 1}"
                for s in range(states)
                for k in (1, 2, 3)
            ]
            rows += [f"s{s},end,0.01,5" for s in range(states)]
            (file := Path(folder, "process.csv")).write_text("\n".join(["from,to,p,reward", *rows]))
            took = whole_process([*TRACETUI, "sweep", "--task", file], 2)
            figure(f"the classic grid on a process of {states:,} states", took, "s")
        (file := Path(folder, "own.py")).write_text("def own(z, x, d, a): return d * z + x")
        for runs in ("100", "1000"):
            own, built_in = (
                whole_process([*TRACETUI, "sweep", "--trace", trace, "--runs", runs], 2)
                for trace in (f"{file}:own", "accumulating")
            )
            figure(
                f"a trace of one's own, {runs} runs: time against a built-in",
                own / built_in,
                "x",
                note=f"{own:.2f} s",
            )


def scaling():
    section("Ten times the work: time against classic")
    usual = timed(jobs=None)[0]
    for name, options in {
        "runs": {"runs": 1000},
        "episodes": {"episodes": 100},
        "cells": {"alpha": "0.005:1:0.005"},
    }.items():
        for where, jobs in (("one core", 1), (f"{cores()} cores, the default", None)):
            ratio = timed(jobs=jobs, **options)[0] / usual
            figure(f"ten times the {name}, {where}", ratio, "x", at_most=10)
    ratio = timed(runs=10_000)[0] / timed(runs=10_000, jobs=None)[0]
    figure(f"10,000 runs: speed on {cores()} cores against one", ratio, "x")

    section("Other settings: time per step and cell against classic, on one core")
    ratio = per_update(task="walk1000") / per_update()
    figure("walk1000 with a table", ratio, "x", at_most=10)
    for options in (
        {"lam": "0.1,0.2,0.3,0.4", "gamma": 0.9},
        {"trace": "accumulating", "lam": "0.95,0.98,0.99,1"},
        {"trace": "dutch"},
        {"method": "offline-td"},
        {"method": "online-lambda-return", "runs": 10},
        {"features": "cumulative"},
        {"states": 190, "episodes": 1},
        {"lam": 0.9, "alpha": 0.4, "runs": 10_000},
        {"lam": 0.9, "alpha": 0.4, "runs": 1, "episodes": 1000},
    ):
        name = " ".join(f"{name}={value}" for name, value in options.items())
        figure(name, per_update(**options) / per_update(), "x", note=f"{timed(**options)[0]:.2f} s")


def memory():
    section("Peak memory of the command, in one process")
    figure("classic", classic := megabytes(""), "MB", at_most=150)
    many = megabytes("--runs 1000")
    figure("1,000 runs", many, "MB", at_most=150, note=f"{many / classic:.2f} x")
    figure("10,000 runs, against 1,000", megabytes("--runs 10000") / many, "x", at_most=1.2)
    figure("1,000 episodes", megabytes("--episodes 1000"), "MB", at_most=150)
    for preset in ("curves", "fig7.2", "fig12.3", "fig12.6", "fig12.8", "true-online", "control"):
        figure(preset, megabytes(preset), "MB", at_most=300)


def one_learner():
    section("One learner")
    steps = tracetui.Run(episodes=300).seek().step
    rng, truth = np.random.default_rng, np.arange(1, 20) / 10 - 1
    plain = seconds(lambda: loops.table_run(rng(17), 300, 0.4, 0.9, 0, truth))
    ours = seconds(lambda: tracetui.Run(episodes=300).seek())
    note = f"{steps / ours:,.0f} steps/s"
    figure("Run.seek: speed against the plain loop", plain / ours, "x", 0.49, note=note)
    for kind in ("csv", "json"):
        words = ["steps", "--episodes", "300", "--format", kind, "--output", os.devnull]
        figure(f"steps as {kind}", steps / whole_process([*TRACETUI, *words], 1), "rows/s")
    right = os.path.join(os.path.dirname(__file__), "right_td.py")
    figure("check of a right file", whole_process([*TRACETUI, "check", right]), "s", at_most=1)


def run():
    against_the_plain_loop()
    against_numba()
    control()
    users_own()
    scaling()
    memory()
    one_learner()
