"""Results as rows of plain values, ready for CSV, JSON or a table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tracetui.runs.control import GridFrame
from tracetui.runs.forward_view import agreements, look_ahead
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.run import Frame
from tracetui.settings.options import Values, command_line, write_option
from tracetui.settings.settings import Settings
from tracetui.sweeps.results import SweepResult

Row = dict[str, Any]
MAIN_SCORES = ("rms", "steps", "return")


@dataclass(frozen=True)
class Records:
    kind: str
    """What a row is, in the plural."""
    rows: Iterable[Row]
    about: Row = field(default_factory=dict)


def describe(values: Values) -> Row:
    """Settings under the names of their options."""
    written = ("task", "walks", "steer")
    return {
        "lambda" if name == "lam" else name: write_option(name, value) if name in written else value
        for name, value in values.items()
    }


def run_command(words: list[str], settings: Settings, defaults: Values | None = None) -> str:
    return command_line(words, settings.departures(defaults))


def sweep_records(result: SweepResult, vectors: bool) -> Records:
    def rows() -> Iterator[Row]:
        scores = result.extras or {"rms": result.score}
        for cell in np.ndindex(result.score.shape):
            series = result.series[cell[0]]
            row: Row = {
                "method": series.method,
                "trace": series.trace,
                "lambda": series.lam,
                "n": series.n,
                "alpha": result.alpha.item(cell),
                **{name: scores[name].item(cell) for name in scores if name in MAIN_SCORES},
                "stderr": result.stderr.item(cell),
                "diverged": result.diverged.item(cell),
                "runs": result.runs.item(cell),
                **{name: scores[name].item(cell) for name in scores if name not in MAIN_SCORES},
            }
            if result.cost is not None:
                row |= {"features": series.features, "weights_updated": result.cost[cell].item(-1)}
            if vectors:
                row["curve"] = result.curves[cell]
                if result.cost is not None:
                    row["cost"] = result.cost[cell]
            yield row

    sweep = result.sweep
    about = {"command": sweep.command(), "settings": describe(sweep.values())}
    return Records("cells", rows(), about | {"preset": sweep.preset, "measure": result.measure})


def step_row(frame: Frame, vectors: bool = False) -> Row:
    row: Row = {
        "episode": frame.episode,
        "step": frame.step,
        "state": frame.state,
        "action": frame.action,
        "reward": frame.reward,
        "next_state": frame.next_state,
        "next_action": frame.next_action,
        "delta": frame.delta,
        "end": frame.end,
    }
    if isinstance(frame, GridFrame):
        row["traces_cut"] = int(frame.traces_cut)
    else:
        row["rms"] = frame.rms
    return row | {"values": frame.values, "traces": frame.traces} if vectors else row


def step_records(settings: Settings, every: Iterable[Frame], vectors: bool) -> Records:
    rows = (step_row(frame, vectors) for frame in every)
    about: Row = {"command": run_command(["steps"], settings)}
    about["settings"] = describe(settings.values())
    if not settings.control:
        about["true_values"] = settings.true_values
    return Records("steps", rows, about)


def return_records(frame: WalkFrame) -> Records:
    view = look_ahead(frame)
    columns = view.n_step_returns.tolist(), view.weights.tolist(), view.weights.cumsum().tolist()
    rows = (
        {"n": n, "return": each, "weight": weight, "weight_so_far": so_far}
        for n, (each, weight, so_far) in enumerate(zip(*columns, strict=True), 1)
    )
    about = {
        "command": run_command(
            ["returns", "--step", str(frame.step)],
            frame.settings,
            {"episodes": frame.settings.episodes},
        ),
        "settings": describe(frame.settings.values()),
        "episode": frame.episode,
        "step": frame.step,
        "state": view.state,
        "value": view.value,
        "lambda_return": view.lambda_return,
        "time_constant": view.time_constant,
        "agreement": {
            name: {"gap": each.gap, "forward": each.forward, "backward": each.backward}
            for name, each in agreements(frame).items()
        },
    }
    return Records("returns", rows, about)
