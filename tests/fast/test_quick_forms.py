"""Every quick way of sweeping gives the numbers of the methods' own classes."""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tracetui
from tests.learning.test_control import every_learner
from tests.learning.test_methods import every_feature
from tests.learning.test_methods import every_learner as every_prediction_learner
from tests.learning.test_rewards_on_the_way import ROWS
from tracetui.fast import prediction
from tracetui.fast.control import Learners
from tracetui.fast.lazy import LazyTD
from tracetui.fast.strides import StridedTD
from tracetui.fast.whole import WholeTD
from tracetui.learning.catalog import METHODS
from tracetui.learning.sarsa import Sarsa
from tracetui.learning.td import TD
from tracetui.sweeps import notices, runner
from tracetui.sweeps.grid import make_sweep
from tracetui.sweeps.measuring import run_piece
from tracetui.sweeps.partition import Partition
from tracetui.sweeps.plain import PlainControl

needs_numba = pytest.mark.skipif(find_spec("numba") is None, reason="the extra `fast` is missing")
TASKS = [{"task": ROWS}, {"states": 15, "gamma": 0.9, "tau": 2}]


def curves_on_the_own_class(monkeypatch, **options):
    for method in list(prediction.QUICK_FORMS):
        monkeypatch.delitem(prediction.QUICK_FORMS, method)
    return tracetui.sweep(jobs=1, **options).curves


@every_prediction_learner
@every_feature
def test_a_prediction_sweep_equals_the_method_s_own_class(learner, features, monkeypatch):
    reach = {"n": [1, 3, 50]} if learner["method"] == "n-step" else {"lam": [0, 0.8, 1]}
    options = {"states": 7, "gamma": 0.9, "tau": 2, "features": features, **learner, **reach}
    options |= {"alpha": [0.01, 0.05], "runs": 3, "episodes": 4}
    quick = tracetui.sweep(**options).curves
    assert_allclose(quick, curves_on_the_own_class(monkeypatch, **options), rtol=1e-9)


@every_feature
def test_a_batch_sweep_equals_the_method_s_own_class(features, monkeypatch):
    options = {"task": ROWS, "method": "batch", "features": features, "lam": [0, 0.8], "runs": 3}
    quick = tracetui.sweep(**options).curves
    assert_allclose(quick, curves_on_the_own_class(monkeypatch, **options), rtol=1e-7)


@pytest.mark.parametrize(
    ("form", "options"),
    [
        *((StridedTD, {"trace": trace}) for trace in ("replacing", "accumulating")),
        *((LazyTD, {"trace": trace}) for trace in ("replacing", "accumulating", "dutch")),
        *((WholeTD, {"trace": trace}) for trace in ("replacing", "accumulating", "dutch")),
        *((form, {"method": "offline-td"}) for form in (StridedTD, LazyTD, WholeTD)),
    ],
)
@pytest.mark.parametrize("task", TASKS, ids=len)
def test_each_form_of_td_equals_the_method_s_own_class(form, options, task, monkeypatch):
    monkeypatch.setattr(prediction, "quickest_form", lambda *_: form)
    grid = {"lam": [0, 1e-9, 0.1, 0.9, 1], "alpha": [0.01, 0.03], "runs": 4, "episodes": 4}
    quick = tracetui.sweep(**grid, **options, **task).curves
    plain = curves_on_the_own_class(monkeypatch, **grid, **options, **task)
    assert_allclose(quick, plain, rtol=1e-10)


def outcomes(way, options, *more):
    """Of run 1, for λ from 0 to 1."""
    learner = tracetui.Run(episodes=4, tau=9, **options).settings
    series = [learner.change(lam=lam) for lam in (0, 1e-6, 0.5, 0.9, 1)]
    return way(series, np.full((len(series), 1), 0.0137), *more).run(1, lambda share: None)


WORLDS = [
    {"task": "cliff", "cap": 150, "gamma": 0.9, "initial": 0.1},
    {"task": "gym:FrozenLake-v1", "initial": 0.3, "steer": "DDRR"},
    {"task": "car", "start": "anywhere", "cap": 300, "features": "scattered:3"},
]


@every_learner
@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world["task"])
def test_the_control_loop_equals_the_method_s_own_class(method, trace, world, monkeypatch):
    """Uneven first weights leave no ties for rounding to part."""
    uneven = property(lambda settings: np.random.default_rng(0).random(settings.tiles.size))
    monkeypatch.setattr("tracetui.settings.settings.Settings.initial_weights", uneven)
    options = {"method": method, "trace": trace, "epsilon": 0.2, **world}
    pairs = zip(outcomes(Learners, options, False), outcomes(PlainControl, options), strict=True)
    for quick, plain in pairs:
        assert np.array_equal(quick.episodes, plain.episodes)
        assert_allclose(quick.w, plain.w, atol=1e-9)


@needs_numba
@every_learner
@pytest.mark.parametrize("world", [WORLDS[0], WORLDS[2]], ids=lambda world: world["task"])
def test_compiled_or_not_the_loop_gives_the_same_bits(method, trace, world):
    options = {"method": method, "trace": trace, "epsilon": 0.1, **world}
    python, numba = outcomes(Learners, options, False), outcomes(Learners, options, True)
    for one, other in zip(python, numba, strict=True):
        assert np.array_equal(one.episodes, other.episodes) and np.array_equal(one.w, other.w)


def test_the_random_numbers_may_come_in_blocks_of_any_size(monkeypatch):
    options = {"task": "maze", "runs": 2, "episodes": 8, "alpha": 0.5}
    usual = tracetui.sweep(**options).curves
    monkeypatch.setattr("tracetui.fast.control.MOST_STEPS_DRAWN", 16)
    assert np.array_equal(tracetui.sweep(**options).curves, usual)


def test_the_first_run_of_a_sweep_has_the_live_run_s_random_numbers():
    options = {"task": "maze", "episodes": 12, "lam": 0.9, "alpha": 0.3, "epsilon": 1}
    live = tracetui.Run(**options).seek().episodes[:, 0]
    assert tracetui.sweep(runs=1, **options).curves[0, 0].tolist() == live.tolist()


def test_a_diverged_car_is_given_up_in_the_same_episode_either_way():
    wild = tracetui.Run(task="car", trace="accumulating", lam=0.99, episodes=3).settings
    alpha = np.array([[2.0]])
    [quick] = Learners([wild], alpha, False).run(0, lambda share: None)
    [plain] = PlainControl([wild], alpha).run(0, lambda share: None)
    assert quick.gave_up and plain.gave_up and np.array_equal(quick.episodes, plain.episodes)


class Stop(Exception):
    pass


def notices_of(sweep):
    """Those that come before its first progress."""
    said = []

    def stop(*_):
        raise Stop

    with pytest.raises(Stop):
        runner.run_sweep(sweep, jobs=1, progress=stop, say=said.append)
    return said


def test_without_numba_only_a_long_sweep_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(runner, "can_compile", lambda: False)
    assert notices_of(make_sweep("fig12.10", {})) == [notices.SLOW_WITHOUT_NUMBA]
    assert notices_of(make_sweep("control", {"runs": 2})) == []
    assert notices_of(make_sweep("classic", {"runs": 10_000})) == []


COMPILE = """
import sys
from tracetui.sweeps.grid import make_sweep
from tracetui.sweeps.runner import run_sweep
print(run_sweep(make_sweep("control", {"runs": 3}), say=print).score.sum())
"""


def printed(**environment):
    command = [sys.executable, "-c", COMPILE]
    return subprocess.check_output(command, env=os.environ | environment, text=True).splitlines()


@needs_numba
def test_it_compiles_once_and_needs_no_cache(tmp_path):
    [notice, score] = printed(NUMBA_CACHE_DIR=str(tmp_path))
    assert notice == notices.COMPILING
    assert printed(NUMBA_CACHE_DIR=str(tmp_path)) == [score]

    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    assert printed(**nowhere) == [notice, score]


class Averaged(TD):
    """A method with a second vector, and no quick form."""

    mean = 0.0

    def learn(self, step):
        before = self.w
        super().learn(step)
        self.mean = (self.mean + self.w - before) / 2
        self.w = before + self.mean


class Expected(Sarsa):
    @staticmethod
    def target(q, action, epsilon):
        return (1 - epsilon) * max(q) + epsilon * sum(q) / len(q)


def test_a_new_prediction_method_is_swept_and_sought_with_one_line_in_a_table(monkeypatch):
    usual = tracetui.Run().seek().errors
    monkeypatch.setitem(METHODS, "td", Averaged)
    run = tracetui.Run()
    errors = run.seek().errors
    assert np.abs(errors - usual).max() > 1e-3
    assert_allclose(tracetui.sweep(runs=1, lam=0.9, alpha=[0.2, 0.4]).curves[0, 1], errors[1:])
    assert np.array_equal(run.seek(600).values, tracetui.Run().seek(600).values)


def test_a_new_control_method_gets_the_quick_loop(monkeypatch):
    options = {"epsilon": 1, **WORLDS[0]}
    usual = outcomes(Learners, options, False)[-1].w
    monkeypatch.setitem(METHODS, "sarsa", Expected)
    quick, plain = outcomes(Learners, options, False)[-1], outcomes(PlainControl, options)[-1]
    assert np.abs(quick.w - usual).max() > 0.01
    assert_allclose(quick.w, plain.w, atol=1e-9)


def test_a_worker_without_numba_runs_a_piece_that_was_to_be_compiled(monkeypatch):
    sweep = make_sweep("control", {"runs": 1, "episodes": 2})
    alpha = np.full((len(sweep.series), 1), 0.5)
    [plain], [compiled] = Partition(sweep, alpha), Partition(sweep, alpha, compiled=True)
    monkeypatch.setitem(sys.modules, "numba", None)
    monkeypatch.setattr("tracetui.fast.control.compile_for", lambda *_: __import__("numba"))
    assert np.array_equal(run_piece(compiled).scores, run_piece(plain).scores)
