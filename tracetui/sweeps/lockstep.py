"""Runs one piece of a sweep, and measures its learners."""

from collections.abc import Callable
from time import monotonic

import numpy as np

from tracetui.arrays import Floats
from tracetui.engine.agents import Agents
from tracetui.engine.prediction import initial_weights, learn_episodes, rms_error
from tracetui.sweeps.cost import weights_updated
from tracetui.sweeps.partition import Piece
from tracetui.sweeps.tally import Tally
from tracetui.tasks.planning import evaluate, greedy_actions
from tracetui.tasks.sampling import RandomWalks
from tracetui.tasks.walks_file import RecordedWalks
from tracetui.tasks.world import World

type Report = Callable[[float], object]
"""Is told now and then what share of the piece is done."""
SECONDS_BETWEEN_REPORTS = 0.1


def run_piece(piece: Piece, report: Report = lambda share: None) -> Tally:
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


def _prediction(piece: Piece, report: Report) -> Tally:
    """Episodes are read a tape at a time, so that memory does not grow with their number."""
    settings, runs, (rows, columns) = piece.series[0], len(piece.runs), piece.alpha.shape
    source = (
        RecordedWalks(settings.walks, settings.episodes, piece.runs)
        if settings.walks
        else RandomWalks(settings.process, settings.seed, piece.runs)
    )
    assert piece.truth is not None
    (true_values, limit), features = piece.truth, settings.feature_set
    weights = initial_weights(settings, runs * rows, columns)
    scores, worst = np.zeros((2, runs, rows, columns))
    curves, squares, cost = np.zeros((3, rows, columns, settings.episodes))
    at_once = min(piece.episodes_a_tape, max(2**19 // scores.size, 1))
    if settings.learning.redoes or not settings.learning.has_alpha:
        at_once = 1 if settings.learning.redoes else settings.episodes  # batch recalls them all
    for first in range(0, settings.episodes, at_once):
        count = min(at_once, settings.episodes - first)
        walks, now = source.take(count), np.s_[..., first : first + count]
        errors = np.empty((count, runs * rows, columns))
        ends = learn_episodes(piece.series, weights, piece.alpha, walks, first)
        for share, episodes, lanes, learned in ends:
            if len(lanes):
                errors[episodes, lanes] = rms_error(features.values(learned), true_values)
            report((first + count * share) / settings.episodes)
        errors = errors.reshape(count, *scores.shape)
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


def _control(piece: Piece, report: Report) -> Tally:
    settings, runs, shape = piece.series[0], len(piece.runs), piece.alpha.shape
    task, cells, episodes = settings.arena, piece.alpha.size, settings.episodes
    lam = np.tile(np.repeat([each.lam or 0.0 for each in piece.series], shape[1]), runs)
    agents = Agents(settings, lam, np.tile(piece.alpha.ravel(), runs), np.repeat(piece.runs, cells))
    # By lane and episode: the steps, the reward, and 1 if it was cut.
    log = np.zeros((3, len(lam), episodes))
    diverged = np.zeros(len(lam))
    table = isinstance(task, World)
    greedy = np.zeros((len(lam), settings.world.states if table else 0, task.actions), bool)
    cap = settings.cap or 0
    lane_at, remaining = np.arange(len(lam)), len(lam)
    while remaining:
        move = agents.act()
        ended = move.ended.nonzero()[0]
        if agents.step % 128 == 0:
            report(1 - float((episodes - agents.episode).clip(0).sum()) / (len(lam) * episodes))
        if len(ended):
            # A lane that has finished goes on, unrecorded, until enough have to be worth dropping.
            counted = ended[agents.episode[ended] < episodes]
            lane, episode = lane_at[counted], agents.episode[counted]
            length, cut = agents.step - agents.began[counted], ~move.terminal[counted]
            log[:, lane, episode] = length, agents.earned[counted], cut
            if len(last := counted[episode == episodes - 1]):
                remaining -= len(last)
                if table:
                    q = agents.table(agents.memory.weights(last))
                    diverged[lane_at[last]] = settings.diverged(q).any((1, 2))
                    greedy[lane_at[last]] = greedy_actions(q)
        agents.wind_up(move, ended)
        if not table and agents.step % 16 == 0:
            # It would spend its episodes at the cap, and keep all the other lanes waiting.
            lost = settings.diverged(move.value[:, 0]) & (agents.episode < episodes)
            for place in np.flatnonzero(lost):
                log[:, lane_at[place], agents.episode[place] :] = [[cap], [-cap], [1]]
                diverged[lane_at[place]], agents.episode[place] = 1, episodes
                remaining -= 1
        if 0 < remaining < 0.95 * len(lane_at):
            agents.keep(unfinished := np.flatnonzero(agents.episode < episodes))
            lane_at = lane_at[unfinished]

    steps, reward, _ = log[..., -1] if piece.by_last else log.mean(2)
    by_run = {"steps": steps, "return": reward, "cuts": log[2].sum(1)}
    if table:
        outcome = evaluate(settings.world, greedy, cap)
        by_run |= zip(("greedy_finished", "greedy_steps", "greedy_return"), outcome, strict=True)
    curves: Floats = log[int(task.measure == "return")]
    by_run |= {"diverged": diverged, "curves": curves, "squares": curves**2}
    sums = {
        name: each.reshape(runs, *shape, *each.shape[1:]).sum(0) for name, each in by_run.items()
    }
    return Tally.of(by_run[task.measure].reshape(runs, *shape), sums)
