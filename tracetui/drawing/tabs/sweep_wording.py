"""What can truthfully be said about a sweep."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import isfinite

import numpy as np

from tracetui.drawing.wording import (
    MEASURES,
    alpha_name,
    count,
    learner_names,
    number,
    task_name,
    term,
)
from tracetui.settings.settings import Settings
from tracetui.sweeps.grid import Sweep, make_sweep
from tracetui.sweeps.presets import PRESETS
from tracetui.sweeps.results import Cell, SweepResult

KINDS = ("method", "features", "trace")
"""What sets rows apart, other than how far their credit reaches."""


def horizon(series: Settings) -> str:
    """The setting that says how far credit reaches."""
    return "lam" if series.n is None else "n"


def describe_learners(learners: Sequence[Settings], alpha: bool = True) -> str:
    """A phrase that names the methods, the task and the settings that the learners share."""
    first = learners[0]
    names = ["trace", "features", "lam", "n", "alpha", "tau", "gamma", "epsilon"]
    if not alpha:
        names.remove("alpha")
    shared = []
    for name in names:
        having = [learner for learner in learners if learner.applies(name)]
        values = {getattr(learner, name) for learner in having}
        if len(values) == 1 and not values & {None, "table"}:
            shared.append(term(having[0], name))
    if first.start:
        shared.append(f"from {first.start}")
    initials = {learner.initial for learner in learners}
    if len(initials) == 1 and initials != {getattr(first.task, "initial", 0)}:
        shared.append(term(first, "initial"))
    *others, last = dict.fromkeys(term(learner, "method") for learner in learners)
    methods = f"{', '.join(others)} and {last}" if others else last
    source = "recorded episodes" if first.walks else f"seed {first.seed}"
    steered = ["steered"] if first.steer else []
    return ", ".join([f"{methods} on {task_name(first)}", *shared, source, *steered])


def describe_sweep(sweep: Sweep) -> str:
    return describe_learners(sweep.series, alpha=False)


def preset_note(sweep: Sweep) -> str:
    """The preset's own caption, which holds only while its options stand."""
    note = PRESETS[sweep.preset].note
    return note if note and sweep == make_sweep(sweep.preset, {}) else ""


@lru_cache(maxsize=4)
def _names(sweep: Sweep) -> list[str]:
    return learner_names(sweep.series, (*KINDS, "lam", "n"), alike=("lam", "n"))


def series_labels(result: SweepResult, rows: Iterable[int]) -> list[str]:
    """Each row by what sets it apart from the sweep's other rows."""
    names = _names(result.sweep)
    return [names[row] for row in rows]


def alpha_text(result: SweepResult, cell: Cell) -> str:
    """Such as " at α 0.4", to follow a name or a score. Batch updating has none."""
    if not result.series[cell[0]].applies("alpha"):
        return ""
    return f" at {alpha_name(result.sweep.base)} {result.alpha[cell]:.4g}"


def cell_label(result: SweepResult, cell: Cell) -> str:
    return series_labels(result, [cell[0]])[0] + alpha_text(result, cell)


def short_measure(result: SweepResult) -> str:
    return MEASURES[result.measure].split()[0]


def averaging(result: SweepResult) -> str:
    """Which episodes a score is of."""
    episodes = result.sweep.base.episodes
    if result.sweep.score == "mean" and episodes > 1:
        return f"mean over {episodes:,} episodes"
    return f"{'in' if result.sweep.base.control else 'after'} episode {episodes:,}"


def measure_name(settings: Settings) -> str:
    implied = not settings.control and settings.process.implied
    return MEASURES[settings.task.measure] + (" from the implied values" if implied else "")


def score_name(result: SweepResult) -> str:
    return f"{measure_name(result.sweep.base)}, {averaging(result)}"


def score_text(result: SweepResult, cell: Cell) -> str:
    decimals = 3 if result.measure == "rms" or abs(result.score[cell]) < 2 else 1
    score, error = result.score[cell], result.stderr[cell]
    if 0 < error < 0.5 * 10.0**-decimals:
        decimals += 1
    plain = isfinite(error) and abs(score) < 1e5
    return number(score, decimals) + (f" ± {number(error, decimals)}" if plain else "")


def percent(share: float) -> str:
    """The share as a percentage. Only none is 0%, and only all is 100%."""
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 1e-12 < share < 1 - 1e-9 else text


def _doubt(lead: float, runs: int) -> str:
    """A sure lead is two standard errors, and more with few runs: Student's t at 95%, within 3%."""
    if lead < 2:
        return ": too close to call"
    sure = round(2 + 2.4 / (runs - 1) + 8.0 / (runs - 1.0) ** 3, 1)
    return f", but {runs} runs are too few to tell" if lead < sure else ""


def findings(result: SweepResult) -> str:
    """Which cell is best and how surely, and what diverged."""
    best, *rest = result.ranking()
    measure = short_measure(result)
    said = "Best" if result.complete else "Best so far"
    said += f": {cell_label(result, best)}, {measure} {score_text(result, best)}."
    if not isfinite(result.score[best]) or (result.diverged == result.runs).all():
        said = "No cell learned."
    elif rest:
        [runner_up] = series_labels(result, [rest[0][0]])
        if np.isclose(result.score[rest[0]], result.score[best], rtol=1e-9, atol=0):
            said += f" It ties with {runner_up}."
        else:
            lead = result.lead
            if isfinite(lead):
                doubt = _doubt(round(lead, 1), result.runs[best])
                said += f" It leads {runner_up} by {number(lead, 1)} standard errors{doubt}."
    if cells := int(np.count_nonzero(result.diverged)):
        said += f" Runs diverged in {count(cells, 'cell')}"
        if result.measure == "rms":
            badness = np.where(result.diverged > 0, result.badness, -np.inf)
            row, column = map(int, np.unravel_index(badness.argmax(), badness.shape))
            score = result.score[row, column]
            size = f"reaches RMS {number(score, 3)}" if isfinite(score) else "overflows"
            said += f": {cell_label(result, (row, column))} {size}"
        said += "."
    return said


def runs_text(result: SweepResult) -> str:
    runs = count(result.sweep.runs, "run")
    return runs if result.complete else f"{result.runs.min():,} of {runs}"


def protocol(result: SweepResult) -> str:
    return f"{runs_text(result)} of {count(result.sweep.base.episodes, 'episode')}"
