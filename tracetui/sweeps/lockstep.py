"""Runs one piece of a sweep, with all its lanes taking each step together."""

from collections.abc import Callable

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.engine.learner import Learner
from tracetui.engine.td import step_size
from tracetui.runs import batch
from tracetui.runs.agents import Agents, value_limit
from tracetui.sweeps.cost import weights_updated
from tracetui.sweeps.partition import Piece, Tally
from tracetui.tasks.planning import evaluate
from tracetui.tasks.sampling import RandomWalks
from tracetui.tasks.walks_file import RecordedWalks

Report = Callable[[float], object]
"""Is told now and then what share of the piece is done."""
STEPS_BETWEEN_REPORTS = 512


def run_piece(piece: Piece, report: Report = lambda share: None) -> Tally:
    with np.errstate(all="ignore"):  # overflow is a result, and is counted
        return (_control if piece.series[0].control else _prediction)(piece, report)


def _prediction(piece: Piece, report: Report) -> Tally:
    """Episodes are read a tape at a time, so that memory does not grow with their number."""
    settings, runs, (rows, columns) = piece.series[0], len(piece.runs), piece.alpha.shape
    walks = (
        RecordedWalks(settings.walks, settings.episodes, piece.runs)
        if settings.walks
        else RandomWalks(settings.process, settings.seed, piece.runs)
    )
    learner_type = batch.learner_type(settings)
    parameters = batch.make_parameters(piece.series, piece.alpha, runs)
    weights = batch.initial_weights(settings, runs * rows, columns)
    scores, worst = np.zeros((2, runs, rows, columns))
    curves, cost = np.zeros((2, rows, columns, settings.episodes))
    run_at = np.arange(runs)  # which run each place in the batch holds
    at_once = min(piece.episodes_a_tape, max(2**20 // scores.size, 1))
    at_once = 1 if learner_type.ONE_EPISODE_A_TAPE else at_once
    for first in range(0, settings.episodes, at_once):
        episodes = min(at_once, settings.episodes - first)
        arrivals, length = walks.take(episodes)
        order = np.argsort(-length[run_at], kind="stable")
        run_at = run_at[order]
        if first:
            weights = weights.reshape(runs, -1)[order].reshape(weights.shape)
        tape = batch.make_tape(settings, arrivals[:, run_at], length[run_at], rows)
        ends = tape.episode_ends()
        learner = learner_type(weights, parameters, tape)
        errors = _learn(piece, learner, ends, first, report).reshape(-1, *scores.shape)
        scores[run_at] += errors.sum(0)
        worst[run_at] = np.maximum(worst[run_at], errors.max(0))
        curves[..., first : first + episodes] = errors.sum(1).transpose(1, 2, 0)
        cost[..., first : first + episodes] = weights_updated(piece.series, tape, ends)[:, None]
    diverged = ~(worst <= batch.divergence_threshold(settings))
    sums = {"curves": curves, "cost": cost, "diverged": diverged.sum(0)}
    return Tally.of(scores / settings.episodes, sums)


def _learn(piece: Piece, learner: Learner, ends: Ints, first: int, report: Report) -> Floats:
    """Read the whole tape. Returns the errors, shaped (episodes, lanes, columns)."""
    settings, tape = piece.series[0], learner.tape
    features, true_values = settings.feature_set, settings.true_values
    lanes, alpha = tape.lanes, learner.parameters.alpha
    learner.alpha[:] = step_size(alpha, first, settings.tau)
    errors = np.empty((len(ends), *alpha.shape))
    # Every episode's end, in the order of time, so that each step's share is one slice.
    end_step = ends[:, tape.run].ravel()
    episode_at, lane_at = np.divmod(np.argsort(end_step, kind="stable"), lanes[0])
    edges = [0, *np.bincount(end_step).cumsum().tolist()]
    for t in range(len(tape)):
        if lanes[t] < len(learner.w):
            learner.keep(slice(lanes[t]))
        learner.update(t)
        if t % STEPS_BETWEEN_REPORTS == 0:
            report((first + len(ends) * t / len(tape)) / settings.episodes)
        if edges[t] < edges[t + 1]:
            episode, lane = episode_at[edges[t] : edges[t + 1]], lane_at[edges[t] : edges[t + 1]]
            values = features.values(learner.finish(lane))
            errors[episode, lane] = batch.rms_error(values, true_values)
            if settings.tau:
                following = first + 1.0 + episode[:, None]
                learner.alpha[lane] = step_size(alpha[lane], following, settings.tau)
    return errors


def _control(piece: Piece, report: Report) -> Tally:
    settings, runs, shape = piece.series[0], len(piece.runs), piece.alpha.shape
    world, cells, episodes = settings.world, piece.alpha.size, settings.episodes
    lam = np.repeat([each.lam or 0.0 for each in piece.series], shape[1])
    agents = Agents(
        settings,
        np.tile(lam, runs),
        np.tile(piece.alpha.ravel(), runs),
        np.repeat(piece.runs, cells),
    )
    curves = np.zeros((cells, episodes))
    steps, reward, cuts, diverged = np.zeros((4, runs * cells))
    policies = np.zeros((runs * cells, world.states), np.int16)
    lane_at, remaining = np.arange(runs * cells), runs * cells
    while remaining:
        move = agents.act()
        agents.cut(move)
        if agents.step % STEPS_BETWEEN_REPORTS == 0:
            report(1 - float((episodes - agents.episode).clip(0).sum()) / (runs * cells * episodes))
        if not len(ended := move.ended.nonzero()[0]):
            continue
        # A lane that has finished goes on, unrecorded, until enough have to be worth dropping.
        counted = ended[agents.episode[ended] < episodes]
        lane, episode = lane_at[counted], agents.episode[counted]
        length, earned = agents.step - agents.began[counted], agents.earned[counted]
        steps[lane] += length
        reward[lane] += earned
        cuts[lane] += ~world.ends.take(move.outcome[counted])
        np.add.at(curves, (lane % cells, episode), length if world.measure == "steps" else earned)
        if len(last := counted[episode == episodes - 1]):
            q = agents.action_values(last)
            policies[lane_at[last]] = q.argmax(2)
            diverged[lane_at[last]] = ~(np.abs(q).max((1, 2)) <= value_limit(settings))
            remaining -= len(last)
        agents.restart(ended)
        if 0 < remaining < 0.9 * len(lane_at):
            unfinished = agents.episode < episodes
            agents.keep(unfinished)
            lane_at = lane_at[unfinished]

    greedy = evaluate(world, policies, settings.cap or 0)
    by_run = {
        "steps": steps / episodes,
        "return": reward / episodes,
        "cuts": cuts,
        "diverged": diverged,
        "greedy_finished": greedy.finished,
        "greedy_steps": greedy.steps,
        "greedy_return": greedy.reward,
    }
    sums = {name: each.reshape(runs, *shape).sum(0) for name, each in by_run.items()}
    sums["curves"] = curves.reshape(*shape, episodes)
    return Tally.of(by_run[world.measure].reshape(runs, *shape), sums)
