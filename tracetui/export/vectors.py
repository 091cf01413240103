"""A frame's traces and values as named columns, such as z(A) and V(A)."""

from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.run import Frame
from tracetui.settings.settings import Settings
from tracetui.tasks.chain import Chain
from tracetui.tasks.process import Process


def state_name(settings: Settings, state: Any) -> Any:
    """A state as the user knows it: by its name, or else by its number."""
    named = isinstance(settings.task, Process) and not isinstance(settings.task, Chain)
    return settings.process.names[state] if named else state


def state_names(settings: Settings) -> list[str]:
    """The names of a prediction task's non-terminal states."""
    return [str(state_name(settings, k + 1)) for k in range(settings.process.states)]


def vectors_of(frame: Frame) -> dict[str, Floats]:
    """The traces and the values, by symbol. With features, the weights stand in for the values."""
    vectors = {} if frame.traces is None else {"z": frame.traces}
    if not isinstance(frame, WalkFrame):
        return vectors | {"w" if frame.settings.features else "Q": frame.values}
    if frame.settings.features == "table":
        return vectors | {"V": frame.values}
    return vectors | {"w": frame.weights}


def vector_heads(frame: Frame) -> list[str]:
    """A column head for each entry of `vectors_of`, in order."""
    heads = []
    for symbol, vector in vectors_of(frame).items():
        if frame.settings.control:
            entries = [",".join(map(str, index)) for index in np.ndindex(vector.shape)]
        elif frame.settings.features == "table":
            entries = state_names(frame.settings)
        else:
            entries = [str(k + 1) for k in range(len(vector))]
        heads += [f"{symbol}({entry})" for entry in entries]
    return heads
