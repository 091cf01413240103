"""The files in a folder of submissions, and a verdict for each student."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tracetui.checker.checking import NO_LEARNER
from tracetui.checker.verdict import Verdict
from tracetui.errors import Refusal, quoted

SUFFIXES = (".py", ".ipynb")
NOT_SUBMISSIONS = ("__pycache__", "__MACOSX", "site-packages", "venv", "node_modules")
WORST_FIRST = ("wrong", "differs", "unusable", "right")


def expand(target: str) -> list[str]:
    """A folder stands for its files and notebooks, and for each subfolder that has neither."""
    folder = os.path.expanduser(target)
    if not os.path.isdir(folder):
        return [target]
    found = []
    for entry in _entries(Path(folder)):
        files = list(map(str, _code_in(entry)))
        found += [str(entry)] if entry.is_dir() and not files else files
    if all(map(os.path.isdir, found)):
        raise Refusal(f"{quoted(target)} has no .py file and no notebook")
    return found


def _entries(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        return []
    kept = (path for path in entries if path.name[0] != "." and path.name not in NOT_SUBMISSIONS)
    return [path for path in kept if not os.path.exists(path / "pyvenv.cfg")]


def _code_in(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if not os.path.isdir(path):
        if path.suffix.lower() in SUFFIXES:
            yield path
        return
    real = path.resolve()
    if real not in above and real not in path.parent.resolve().parents:
        for entry in _entries(path) if real != path.parent.resolve() else ():
            yield from _code_in(entry, above | {real})


def split(target: str) -> tuple[str, str]:
    """FILE:name as its two parts. The name is empty if there is none."""
    file, _, name = target.rpartition(":")
    named = file and name.isidentifier() and not os.path.exists(target)
    return (file, name) if named else (target, "")


def by_student(verdicts: list[Verdict], named: list[str]) -> dict[str, Verdict]:
    """Each student's worst verdict, with the rest as notes.

    A student is a file or a subfolder directly in one of the folders that were `named`.
    """
    students = defaultdict(list)
    for verdict in verdicts:
        students[_student(verdict.file, named)].append(verdict)
    return {student: _worst(theirs) for student, theirs in students.items()}


def _student(file: str, named: list[str]) -> str:
    for folder in map(os.path.expanduser, named):
        if os.path.isdir(folder) and Path(file).is_relative_to(folder):
            return str(Path(folder, Path(file).relative_to(folder).parts[0]))
    return file


def _worst(verdicts: list[Verdict]) -> Verdict:
    """A file with no learner in it, such as one of helpers, counts only if it is the only kind."""
    learners = [verdict for verdict in verdicts if not verdict.summary.startswith(NO_LEARNER)]
    worst = min(learners or verdicts, key=lambda verdict: WORST_FIRST.index(verdict.status))
    others = [f"Also {verdict.headline}." for verdict in verdicts if verdict is not worst]
    return replace(worst, notes=(*worst.notes, *others))
