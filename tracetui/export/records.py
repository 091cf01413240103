"""Results as rows of plain values, ready for CSV, JSON or a table."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from tracetui.drawing.tabs import sweep_wording
from tracetui.export.captions import describe_moment
from tracetui.export.vectors import state_name, state_names, vector_heads, vectors_of
from tracetui.learning.sarsa import Sarsa
from tracetui.runs.control import CarFrame
from tracetui.runs.forward_view import agreements, look_ahead
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.run import Frame
from tracetui.settings.options import Values, can_be_typed, command_line, write_option
from tracetui.settings.settings import Settings
from tracetui.sweeps.results import SweepResult

type Row = dict[str, Any]
MAIN_SCORES = ("rms", "steps", "return")


@dataclass(frozen=True)
class Records:
    kind: str
    """What a row is, in the plural."""
    rows: Iterable[Row]
    about: Row = field(default_factory=dict)
    """For JSON. A value that takes work is a function, so that no other format pays for it."""
    caption: Callable[[], str] | None = None
    """For the tables that people read, as are the next two."""
    implied: Collection[str] = ()
    """Columns that are empty, or that the caption or other columns give."""
    digits: int = 6


def describe(values: Values) -> Row:
    """Settings under the names of their options."""
    written = ("task", "walks", "steer")
    return {
        "lambda" if name == "lam" else name: write_option(name, value) if name in written else value
        for name, value in values.items()
    }


def _about(command: Callable[[], str], values: Values) -> Row:
    return {"command": command if can_be_typed(values) else None, "settings": describe(values)}


def run_command(words: list[str], settings: Settings, defaults: Values | None = None) -> str:
    return command_line(words, settings.non_default_options(defaults))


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
                "alpha": result.alpha.item(cell) if series.applies("alpha") else None,
                **{name: scores[name].item(cell) for name in scores if name in MAIN_SCORES},
                "stderr": result.stderr.item(cell),
                "diverged": result.diverged.item(cell),
                "runs": result.runs.item(cell),
                **{name: scores[name].item(cell) for name in scores if name not in MAIN_SCORES},
            }
            if series.features:
                row["features"] = series.features
            if result.cost is not None:
                row["weights_updated"] = result.cost[cell].item(-1)
            if vectors:
                row["curve"] = result.curves[cell]
                if result.cost is not None:
                    row["cost"] = result.cost[cell]
            yield row

    def caption() -> str:
        words = sweep_wording
        return (
            f"{words.describe_sweep(sweep)}; {words.protocol(result)}. "
            f"Scores: {words.score_name(result)}. {words.findings(result)} "
            f"{words.preset_note(sweep)}"
        ).strip()

    sweep, values = result.sweep, result.sweep.values()
    about: Row = _about(sweep.command, values)
    about |= {"preset": sweep.preset, "measure": result.measure}
    kinds = (*sweep_wording.KINDS, "lam", "n")
    alike = [
        name for name in kinds if len({getattr(learner, name) for learner in sweep.series}) == 1
    ]
    implied = [*describe(dict.fromkeys(alike)), "runs", "weights_updated"]
    if "alpha" not in values:
        implied.append("alpha")
    return Records("cells", rows(), about, caption, implied, digits=4)


def step_row(frame: Frame, vectors: bool = False) -> Row:
    row: Row = {
        "episode": frame.episode,
        "step": frame.step,
        "state": state_name(frame.settings, frame.state),
        "action": frame.action,
        "reward": frame.reward,
        "next_state": state_name(frame.settings, frame.next_state),
        "next_action": frame.next_action,
        "delta": frame.delta,
        "end": frame.end,
    }
    if isinstance(frame, WalkFrame):
        row["rms"] = frame.rms
    else:
        row["traces_cut"] = int(frame.traces_cut)
    return row | {"values": frame.values, "traces": frame.traces} if vectors else row


def step_rows(every: Iterable[Frame], vectors: bool, by_name: bool) -> Iterator[Row]:
    """`vectors` adds the values and traces whole, and `by_name` a column for each entry."""
    heads: list[str] = []
    for frame in every:
        row = step_row(frame, vectors)
        if isinstance(frame, CarFrame):
            row = dict(_split_states(row))
        if by_name:
            heads = heads or vector_heads(frame)
            entries = np.concatenate([vector.ravel() for vector in vectors_of(frame).values()])
            row.update(zip(heads, entries.tolist(), strict=True))
        yield row


def _split_states(row: Row) -> Iterator[tuple[str, Any]]:
    """The car's state takes two columns."""
    for name, value in row.items():
        if name.endswith("state"):
            names = (name.replace("state", part) for part in ("position", "velocity"))
            yield from zip(names, value, strict=True)
        else:
            yield name, value


def implied_in_steps(settings: Settings) -> tuple[str, ...]:
    if settings.control:
        method = settings.algorithm
        may_cut = issubclass(method, Sarsa) and method.trace_factor is not Sarsa.trace_factor
        return () if may_cut else ("traces_cut",)
    return "action", "next_action", "end"


def step_records(
    settings: Settings, every: Iterable[Frame], vectors: bool, by_name: bool = False
) -> Records:
    words = ["steps", "--vectors"] if by_name else ["steps"]
    about: Row = _about(partial(run_command, words, settings), settings.values())
    if not settings.control:
        about |= {"true_values": lambda: settings.true_values, "states": state_names(settings)}
    return Records(
        "steps",
        step_rows(every, vectors, by_name),
        about,
        lambda: sweep_wording.describe_learners([settings]) + ".",
        implied_in_steps(settings),
    )


def return_records(*frames: WalkFrame) -> Records:
    """A row for each n-step return; or, for one moment at several λ, a row for each λ."""
    frame, settings = frames[0], frames[0].settings
    lams = {"lam": tuple(frame.settings.lam for frame in frames)} if len(frames) > 1 else {}

    def command() -> str:
        options = settings.non_default_options({"episodes": settings.episodes}) | lams
        return command_line(["returns", "--step", str(frame.step)], options)

    about: Row = _about(command, settings.values() | lams)
    about |= {"episode": frame.episode, "step": frame.step}
    about["state"] = state_name(settings, frame.state)
    if lams:
        blends = (
            {"lambda": lam, "lambda_return": view.lambda_return, "value": view.value}
            for lam, view in zip(lams["lam"], map(look_ahead, frames), strict=True)
        )
        return Records("lambda_returns", blends, about, lambda: describe_moment(frames))

    view = look_ahead(frame)
    columns = view.n_step_returns.tolist(), view.weights.tolist(), view.weights.cumsum().tolist()
    rows = (
        {"n": n, "return": value, "weight": weight, "weight_so_far": so_far}
        for n, (value, weight, so_far) in enumerate(zip(*columns, strict=True), 1)
    )
    about |= {
        "value": view.value,
        "lambda_return": view.lambda_return,
        "time_constant": view.time_constant,
        "agreement": lambda: {
            name: {"gap": found.gap, "forward": found.forward, "backward": found.backward}
            for name, found in agreements(frame).items()
        },
    }
    blend = f"The {'λ-return' if view.blended else 'target'} is {view.lambda_return:z.6g}."
    return Records("returns", rows, about, lambda: f"{describe_moment(frames)} {blend}")
