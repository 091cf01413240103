"""Records as CSV and JSON text, a row at a time."""

import csv
import io
import json
import re
from collections.abc import Iterator
from math import isfinite, isnan
from typing import Any

import numpy as np

from tracetui import __version__
from tracetui.errors import inert
from tracetui.export.records import Records
from tracetui.export.tables import as_latex, as_markdown

FORMAT_VERSION = 1
FORMULA_START = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-=+@－＝＋＠])""")
"""Where an apostrophe keeps a spreadsheet from running a user's text, even if it splits on ;."""


def as_csv(records: Records) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="\n")
    for index, row in enumerate(records.rows):
        if index == 0:
            writer.writerow(map(_csv_cell, row))
        writer.writerow(map(_csv_cell, row.values()))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _csv_cell(value: object) -> object:
    if isinstance(value, float) and isnan(value):
        return ""
    if isinstance(value, str):
        return FORMULA_START.sub("'", inert(value))
    return value


def as_json(records: Records) -> Iterator[str]:
    head = {"format_version": FORMAT_VERSION, "tracetui": __version__, **records.about}
    head = {name: value() if callable(value) else value for name, value in head.items()}
    yield "{\n" + "".join(f'"{name}": {_json(value)},\n' for name, value in head.items())
    yield f'"{records.kind}": ['
    for index, row in enumerate(records.rows):
        yield (",\n" if index > 0 else "\n") + _json(row)
    yield "\n]\n}\n"


def _json(value: object) -> str:
    return json.dumps(_strict(value), allow_nan=False)


def _strict(value: Any) -> Any:
    """JSON has no inf or NaN, so both become null."""
    if isinstance(value, np.ndarray):
        return (
            np.ma.masked_invalid(value).tolist() if not np.isfinite(value).all() else value.tolist()
        )
    if isinstance(value, dict):
        return {name: _strict(entry) for name, entry in value.items()}
    return None if isinstance(value, float) and not isfinite(value) else value


WRITERS = {"csv": as_csv, "json": as_json, "markdown": as_markdown, "latex": as_latex}
