"""Sweeps give the same result however they are cut up, and whoever runs the pieces."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tracetui
from tests import plain
from tests.terminal import descendants
from tracetui.settings.options import read_options
from tracetui.sweeps import measuring, pool, runner
from tracetui.sweeps import partition as pieces
from tracetui.sweeps.grid import make_sweep

SWEEPS = [
    {"runs": 300, "trace": "replacing,accumulating", "episodes": 2},
    {"task": "maze", "runs": 40, "episodes": 2},
]


def assert_identical(one, other):
    for name in ("score", "stderr", "diverged", "curves"):
        assert_array_equal(getattr(one, name), getattr(other, name))


@pytest.mark.parametrize("options", SWEEPS, ids=str)
def test_results_do_not_depend_on_jobs_or_on_the_executor(options):
    alone = tracetui.sweep(jobs=1, **options)
    assert_identical(alone, tracetui.sweep(jobs=3, **options))
    with ThreadPoolExecutor(2) as threads:
        assert_identical(alone, tracetui.sweep(executor=threads, **options))
    # Spawned workers share nothing with this process, like those of a cluster.
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        assert_identical(alone, tracetui.sweep(executor=processes, **options))
        assert processes.submit(abs, -1).result() == 1  # it is still the caller's to use


@pytest.mark.parametrize(
    "options",
    [{"tau": 4}, {"method": "n-step"}, {"method": "lambda-return"}, {"task": "maze"}],
    ids=str,
)
def test_results_do_not_depend_on_the_size_of_pieces(options, monkeypatch):
    options |= {"runs": 9, "episodes": 5, "alpha": "0.1,0.3"}
    whole = tracetui.sweep(**options)
    sizes = {"CELLS_IN_STEP": 10, "MOST_STEPS_DRAWN": 300, "STEPS_A_PIECE": 4000}
    for name, small in sizes.items():
        monkeypatch.setattr(pieces, name, small)
    shares = []
    cut = tracetui.sweep(progress=shares.append, **options)
    assert len(shares) > 5 and shares == sorted(shares) and shares[-1] == 1
    grid = cut.sweep
    assert len(pieces.Partition(grid, cut.alpha)) > 5
    for name in ("score", "stderr", "curves"):
        assert_allclose(getattr(cut, name), getattr(whole, name), rtol=1e-9)


@pytest.mark.parametrize(
    "options",
    [{"episodes": 40}, {"task": "maze"}, {"trace": "replacing,dutch", "episodes": 400, "jobs": 2}],
    ids=str,
)
def test_a_long_piece_reports_progress_on_its_way(options, monkeypatch):
    monkeypatch.setattr(measuring, "SECONDS_BETWEEN_REPORTS", 0)
    shares = []
    tracetui.sweep(runs=2, progress=shares.append, **options)
    assert shares == sorted(shares) and shares.count(1) == 1
    assert len(set(shares)) > 3


def test_pieces_are_made_as_they_are_needed():
    grid = make_sweep(
        None, read_options({"runs": 10**6, "lam": "0:1:0.01", "episodes": 1}, sweep=True)
    )
    work = pieces.Partition(grid, np.zeros((101, 500)))
    assert len(work) > 10**6 and next(iter(work)).runs.start == 0


def test_curves_on_a_recording_tune_alpha_on_each_run_s_first_episodes():
    walks = [walk for run in range(3) for walk in plain.classic_walks(run, 20)]
    recorded = tracetui.sweep("curves", walks=walks, episodes=20)
    assert_identical(recorded, tracetui.sweep("curves", runs=3, episodes=20))


def test_a_run_that_recovers_still_counts_as_diverged():
    pacing, direct = [2, *[3, 2] * 30, 3, 4], [2, 3, 4]
    options = {"states": 3, "trace": "accumulating", "lam": 1, "alpha": 1}
    result = tracetui.sweep(walks=[pacing, direct, [2, 1, 0]], **options)
    assert result.curves[0, 0, 0] > 10 > result.curves[0, 0, -1] and result.diverged[0, 0] == 1


def test_a_small_sweep_starts_no_process(monkeypatch):
    monkeypatch.delattr(pool, "start_workers")
    assert tracetui.sweep().complete


def test_an_interrupted_sweep_leaves_no_worker():
    def interrupt(_):
        raise KeyboardInterrupt

    before = descendants(os.getpid())
    with pytest.raises(KeyboardInterrupt):
        tracetui.sweep(runs=5000, jobs=2, progress=interrupt)
    assert descendants(os.getpid()) == before


def test_options_override_the_preset():
    result = tracetui.sweep("fig12.6", lam=np.array([0.5, 0.8]), runs=2)
    assert [(each.trace, each.lam) for each in result.series] == [
        ("accumulating", 0.5),
        ("accumulating", 0.8),
    ]
    assert result.rms.shape == (2, 34)


def test_a_single_run_has_no_standard_error():
    assert np.isnan(tracetui.sweep(runs=1).stderr).all()


@pytest.mark.parametrize(
    ("preset", "lead"), [("classic", 3.7), ("traces", 16.5), ("fig12.6", 8.0), ("fig12.8", 13.0)]
)
def test_a_lead_is_judged_run_by_run(preset, lead):
    assert tracetui.sweep(preset).lead == pytest.approx(lead, abs=0.05)


def test_two_names_for_one_learner_have_no_lead():
    assert tracetui.sweep(trace="replacing,dutch", lam=0, runs=5).lead == 0


@pytest.mark.parametrize("options", [{"trace": "replacing,dutch"}, {"task": "maze"}], ids=str)
def test_a_sweep_too_large_to_keep_its_runs_scores_runs_the_cell_again(options, monkeypatch):
    kept = tracetui.sweep(runs=6, episodes=3, **options)
    monkeypatch.setattr(runner, "RUN_SCORES_KEPT", 0)
    again = tracetui.sweep(runs=6, episodes=3, **options)
    assert again.by_run is None and again.lead == pytest.approx(kept.lead)
    assert_allclose(again.run_scores((2, 3)), kept.run_scores((2, 3)))
    assert kept.run_scores((2, 3)).mean() == pytest.approx(kept.score[2, 3])


def test_the_usual_number_of_workers_is_modest_and_follows_the_work(monkeypatch):
    monkeypatch.setattr(runner, "cores", lambda: 128)
    assert [runner.usual_jobs(updates) for updates in (1e7, 8e7, 1e12)] == [1, 3, 8]


@pytest.mark.parametrize("allowed", [0, 1])
def test_a_sweep_goes_on_with_the_workers_that_did_start(allowed, monkeypatch):
    starts = [pool.Worker] * allowed

    def start(*arguments):
        if not starts:
            raise BlockingIOError
        return starts.pop()(*arguments)

    monkeypatch.setattr(pool, "Worker", start)
    assert_identical(tracetui.sweep(jobs=4, **SWEEPS[0]), tracetui.sweep(jobs=1, **SWEEPS[0]))
    assert not starts


STARTING = """
import sys, threading, tracetui, helper
seen = set()
sys.addaudithook(lambda event, _: event in ("os.fork", "os.posix_spawn") and seen.add(event))
if {threaded}:
    threading.Thread(target=threading.Event().wait, daemon=True).start()
helper.MOST = 1.5
options = dict(runs=300, trace=[{trace}, "replacing"], episodes=2, task="walk5")
assert (tracetui.sweep(jobs=2, **options).score == tracetui.sweep(jobs=1, **options).score).all()
print(*seen)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize(
    ("threaded", "trace", "started"),
    [
        (False, "helper.capped", "os.fork"),
        (True, "'dutch'", "os.posix_spawn"),
        (True, "lambda z, x, decay, alpha: decay * z + x / 2", "os.posix_spawn"),
        (True, "helper.capped", ""),  # a fresh import would undo the change to MOST
    ],
)
def test_a_process_with_other_threads_does_not_fork(threaded, trace, started):
    helper = "MOST = 1\ndef capped(z, x, decay, alpha): return (decay * z + x).clip(max=MOST)"
    Path("helper.py").write_text(helper)
    script = STARTING.format(threaded=threaded, trace=trace)
    done = subprocess.run([sys.executable, "-Werror", "-c", script], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (started, "")


@pytest.mark.parametrize("runs", [1000, 10_000, 100_000])
def test_a_piece_of_few_cells_does_not_grow_with_the_runs(runs):
    grid = make_sweep(None, {"lam": "0.9", "alpha": "0.4", "runs": runs})
    assert max(len(piece.runs) for piece in pieces.Partition(grid, np.zeros((1, 1)))) <= 700


@pytest.mark.parametrize("early", [False, True])
def test_curves_take_turns_only_for_one_who_watches(early):
    grid = make_sweep("traces", {"runs": 5000})
    work = pieces.Partition(grid, np.zeros((len(grid.series), len(grid.alphas))), early)
    traces = [piece.series[0].trace for piece in work]
    turns = sum(one != other for one, other in pairwise(traces))
    assert (turns >= len(set(traces))) == early
