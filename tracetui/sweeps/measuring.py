"""Runs one piece of a sweep, and measures its learners."""

from collections.abc import Callable
from time import monotonic

import numpy as np

from tracetui.arrays import Floats
from tracetui.fast.control import Learners, can_compile, has_loop
from tracetui.fast.prediction import QUICK_FORMS, QuickPrediction
from tracetui.sweeps.cost import weights_updated
from tracetui.sweeps.partition import Piece
from tracetui.sweeps.plain import PlainControl, PlainPrediction
from tracetui.sweeps.tally import Tally
from tracetui.tasks.planning import evaluate, greedy_actions
from tracetui.tasks.sampling import RandomWalks
from tracetui.tasks.walks_file import RecordedWalks
from tracetui.tasks.world import World

type Reporter = Callable[[float], object]
"""Is told now and then what share of the piece is done."""
SECONDS_BETWEEN_REPORTS = 0.1


def run_piece(piece: Piece, report: Reporter = lambda share: None) -> Tally:
    # Having freed one large block, glibc keeps smaller ones, and stops paging them in at each step.
    np.empty(2**16 + 50 * piece.alpha.size * len(piece.runs))
    due = monotonic() + SECONDS_BETWEEN_REPORTS

    def now_and_then(share: float) -> None:
        nonlocal due
        if monotonic() >= due:
            report(share)
            due = monotonic() + SECONDS_BETWEEN_REPORTS

    with np.errstate(all="ignore"):  # overflow is a result, and is counted
        return (_control if piece.series[0].control else _prediction)(piece, now_and_then)


def _prediction(piece: Piece, report: Reporter) -> Tally:
    """Episodes are drawn a few at a time, so that memory does not grow with their number."""
    settings, runs = piece.series[0], len(piece.runs)
    source: RecordedWalks | RandomWalks
    if settings.walks:
        source = RecordedWalks(settings.walks, settings.episodes, piece.runs)
    else:
        source = RandomWalks(settings.process, settings.seed, piece.runs)
    way = QuickPrediction if settings.algorithm in QUICK_FORMS else PlainPrediction
    learners = way(piece.series, piece.alpha, runs)
    assert piece.truth is not None
    true_values, limit = piece.truth

    scores, worst = np.zeros((2, runs, *piece.alpha.shape))
    curves, squares, cost = np.zeros((3, *piece.alpha.shape, settings.episodes))
    at_once = min(piece.episodes_at_once, max(2**19 // scores.size, 1))
    if settings.algorithm.redoes:
        at_once = 1
    elif not settings.applies("alpha"):  # batch updating recalls them all
        at_once = settings.episodes
    for first in range(0, settings.episodes, at_once):
        count = min(at_once, settings.episodes - first)
        walks, now = source.take(count), np.s_[..., first : first + count]
        errors = learners.errors(
            walks, first, true_values, _part(report, first, count, settings.episodes)
        )
        scores = errors[-1] * settings.episodes if piece.by_last else scores + errors.sum(0)
        worst = np.maximum(worst, errors.max(0))
        curves[now] = errors.sum(1).transpose(1, 2, 0)
        squares[now] = np.einsum("ersc,ersc->sce", errors, errors)
        cost[now] = weights_updated(piece.series, walks)[:, None]
    sums = {
        "curves": curves,
        "squares": squares,
        "cost": cost,
        "diverged": (~(worst <= limit)).sum(0),
    }
    return Tally.of(scores / settings.episodes, sums)


def _control(piece: Piece, report: Reporter) -> Tally:
    settings, runs = piece.series[0], len(piece.runs)
    learners: Learners | PlainControl
    if has_loop(settings):
        compiled = piece.compiled and can_compile()  # an executor's worker may lack Numba
        learners = Learners(piece.series, piece.alpha, compiled)
    else:
        learners = PlainControl(piece.series, piece.alpha)
    episodes, diverged, policies = [], [], []
    for done, run in enumerate(piece.runs):
        outcomes = learners.run(run, _part(report, done, 1, runs))
        episodes += [outcome.episodes for outcome in outcomes]
        if isinstance(settings.env, World):
            q = np.array([outcome.w for outcome in outcomes])
            diverged.append(settings.diverged(q).any(1))
            policies.append(greedy_actions(q.reshape(len(q), -1, settings.env.actions)))
        else:
            diverged.append(np.array([outcome.gave_up for outcome in outcomes]))

    # From here, every array has a row for each run's each cell.
    steps, returns, cuts = np.array(episodes).swapaxes(0, 1)
    curves = returns if settings.env.measure == "return" else steps
    measured = {
        "steps": steps[:, -1] if piece.by_last else steps.mean(1),
        "return": returns[:, -1] if piece.by_last else returns.mean(1),
        "cuts": cuts.sum(1),
    }
    if policies:
        greedy = evaluate(settings.world, np.concatenate(policies), settings.cap or 0)
        measured |= zip(("greedy_finished", "greedy_steps", "greedy_return"), greedy, strict=True)
    measured |= {"diverged": np.concatenate(diverged), "curves": curves, "squares": curves**2}

    def by_run(rows: Floats) -> Floats:
        return rows.reshape(runs, *piece.alpha.shape, *rows.shape[1:])

    sums = {name: by_run(rows).sum(0) for name, rows in measured.items()}
    return Tally.of(by_run(measured[settings.env.measure]), sums)


def _part(report: Reporter, first: int, count: int, whole: int) -> Reporter:
    """For reporting on `count` of so many things, from number `first` on."""
    return lambda share: report((first + count * share) / whole)
