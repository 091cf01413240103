"""A whole run as arrays with a row a step, in little more memory than those arrays."""

from math import ceil
from typing import Any

import numpy as np

from tracetui.errors import Refusal
from tracetui.export.records import step_row
from tracetui.runs.run import Frame, frames
from tracetui.settings.settings import Settings

LOG_BYTES = 2 * 10**9
GROWTH = 1.1
TYPES: dict[str, Any] = {"end": "U8", "next_action": object}
"""Of the columns whose first entry does not tell."""


def log_of(settings: Settings) -> tuple[dict[str, Any], Frame]:
    """The columns of `step_row`, and the last frame."""
    columns: dict[str, np.ndarray[Any, Any]] = {}
    size = room = most = 0
    steered = len(settings.steer or ())  # such a run may well end before chance takes over
    for frame in frames(settings):
        row = step_row(frame, vectors=True)
        if not size:
            columns = _empty_columns(row)
            row_bytes = sum(column[:1].nbytes for column in columns.values())
            most = LOG_BYTES // row_bytes
        if size == steered and settings.expected_steps > most:
            raise _too_large(f"about {settings.expected_steps * row_bytes / 1e9:,.1f} GB")
        if size == most:
            raise _too_large(f"more than {most:,} steps")
        if size == room:
            room = min(ceil(GROWTH * room) + 16, most)
            _resize(columns, room)
        for name, column in columns.items():
            column[size] = row[name]
        size += 1
    _resize(columns, size)
    return {"traces": None, **columns}, frame


def _empty_columns(row: dict[str, Any]) -> dict[str, np.ndarray[Any, Any]]:
    columns = {}
    for name, value in row.items():
        if value is not None or name != "traces":
            named = isinstance(value, str) and name.endswith("state")
            kind = TYPES.get(name, object if named else np.asarray(value).dtype)
            columns[name] = np.empty((1, *np.shape(value)), kind)
    return columns


def _resize(columns: dict[str, np.ndarray[Any, Any]], rows: int) -> None:
    """In place, which for a large array moves no memory."""
    for column in columns.values():
        column.resize((rows, *column.shape[1:]), refcheck=False)


def _too_large(size: str) -> Refusal:
    return Refusal(
        f"the log would take {size}, and the limit is {LOG_BYTES / 1e9:g} GB; "
        "use fewer episodes, or Run, which keeps no log"
    )
