"""Reading users' files, and writing results whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from tracetui import limits
from tracetui.errors import Refusal, quoted

MOST_LINKS = 40
SOURCES = {".toml": "a tour", ".py": "a program", ".ipynb": "a notebook"}
"""The endings of what people write, and no result is."""


class FromPython(str):
    """The name of something that was given as an object, and is in no file."""


_inputs: set[str] = set()
"""The real paths of the files that this process has read for its user."""
_tour_folder: ContextVar[str | None] = ContextVar("tour_folder", default=None)


@contextmanager
def confined_to(folder: str) -> Iterator[None]:
    """For a tour, which may come from anyone: it reads in its own folder, and runs no code."""
    with _tour_folder.set(folder):
        yield


def may_run_code(name: str) -> None:
    """Whatever imports or runs something that an option names asks this first."""
    if _tour_folder.get() is not None:
        raise Refusal(f"{quoted(name)} would run code, which a tour may not do")


def locate(name: str) -> str:
    """The file that an option means by this name, as seen from the current folder."""
    folder = _tour_folder.get()
    if folder is None:
        return name
    path = os.path.join(folder, name)
    if "\0" in path or not Path(_real(path)).is_relative_to(_real(folder)):
        raise Refusal(f"{quoted(name)} is outside the tour's folder; put a copy of it there")
    return path


def _real(name: str) -> str:
    return os.path.realpath(os.path.expanduser(name))


def same_file(name: str, other: str | None) -> bool:
    return other is not None and _real(name) == _real(other)


def protect(name: str) -> None:
    """From now on, no result may replace this file."""
    with suppress(ValueError):  # no file has such a name
        _inputs.add(_real(name))


def read_text(name: str) -> str:
    try:
        with open(os.path.expanduser(name), encoding="utf-8-sig", errors="replace") as file:
            text = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot read {quoted(name)}: {_cause(error)}") from None
    protect(name)
    if len(text) > limits.FILE_BYTES:
        raise Refusal(f"{quoted(name)} is over the limit of {limits.FILE_BYTES // 10**6} MB")
    if "\0" in text:
        raise Refusal(f"{quoted(name)} is not UTF-8 text; save it as UTF-8")
    return text


def write_file(name: str, chunks: Iterable[str | bytes], revised: bool = False) -> None:
    """Replace the file once every chunk is written. A bad name fails before the first is drawn.

    What the user wrote is replaced only if the chunks are a `revised` version of that very file.
    """
    try:
        with _opened(os.path.expanduser(name), revised) as file:
            for chunk in chunks:
                file.write(
                    chunk.encode(errors="backslashreplace") if isinstance(chunk, str) else chunk
                )
    except Refusal:
        raise
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot write {quoted(name)}: {_cause(error)}") from None


def _opened(path: str, revised: bool) -> AbstractContextManager[BinaryIO]:
    """Only a plain file is replaced. A descriptor, a device or a pipe is written to."""
    for _ in range(MOST_LINKS):
        folder, last = os.path.split(path)
        folder = os.path.realpath(folder)
        if last in ("", ".", ".."):
            raise OSError("that is the name of a folder")
        if folder == os.path.realpath("/dev/fd") and last.isdecimal() and os.path.exists(path):
            return open(os.dup(int(last)), "wb")  # shares its place in the file with the shell
        if os.path.exists(path) and (folder.startswith("/proc/") or not os.path.isfile(path)):
            return open(path, "ab")
        if not os.path.islink(path):
            if not revised:
                _spare_what_was_written(Path(folder, last))
            return _replacing(Path(folder, last))
        path = os.path.join(folder, os.readlink(path))
    raise OSError("its symbolic links go round in a loop")


def _spare_what_was_written(path: Path) -> None:
    if kind := SOURCES.get(path.suffix.lower()):
        raise OSError(f"a name that ends in {path.suffix} is for {kind}, not for a result")
    if not path.exists():
        _inputs.discard(str(path))
    elif any(os.path.exists(name) and path.samefile(name) for name in list(_inputs)):
        raise OSError("it is an input, and would be lost")


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    with suppress(FileNotFoundError):
        # Renaming would not ask the old file's permission, and root is granted any.
        if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
            raise OSError("it is read-only")
    draft = path.with_name(f".tracetui-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
