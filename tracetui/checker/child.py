"""Runs the probe on a user's file, in a process that cannot outlast its time limit."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from tracetui.checker.cases import cases
from tracetui.checker.record import Case

GRACE = 2.0
"""Seconds for the probe to report its own time-out, with the user's line, before it is killed."""
_running: set[int] = set()


def probe(path: Path, functions: dict[str, str], timeout: float) -> dict[str, Any]:
    """`functions` gives each name's method. Each one found gets its results, or a message.

    A message under the empty name is about the file as a whole.
    """
    job = {
        "path": str(path),
        "functions": functions,
        "timeout": timeout,
        "cases": {
            method: list(map(_plain, cases(method == "sarsa"))) for method in functions.values()
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        job_file, result_file = Path(folder, "job.json"), Path(folder, "result.json")
        job_file.write_text(json.dumps(job), "utf-8")
        script = Path(__file__).with_name("probe.py")
        child = subprocess.Popen(
            [sys.executable, "-P", "-B", script, job_file, result_file],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"MPLBACKEND": "Agg"},  # a plot window would wait to be closed
            start_new_session=True,
        )
        _running.add(child.pid)
        try:
            status = child.wait(timeout + GRACE)
        except subprocess.TimeoutExpired:
            return {"": f"no result in {timeout:g} s (an endless loop?)"}
        finally:
            _stop(child.pid)
            child.wait()
        if not result_file.exists():
            return {"": f"the process ended with status {status} before giving a result"}
        return dict(json.loads(result_file.read_text("utf-8")))


def stop_all() -> None:
    for group in list(_running):
        _stop(group)


def _stop(group: int) -> None:
    _running.discard(group)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _plain(case: Case) -> dict[str, Any]:
    return {
        "states": case.states,
        "actions": case.actions,
        "episodes": [[step[:5] for step in episode] for episode in case.episodes],
        "parameters": [case.alpha, case.gamma, case.lam],
    }
