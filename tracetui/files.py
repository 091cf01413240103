"""Reading users' files, and writing results whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tracetui import limits
from tracetui.errors import Refusal, quoted

MOST_LINKS = 40


class FromPython(str):
    """The name of something that was given as an object, and is in no file."""


def read_text(name: str) -> str:
    try:
        with open(os.path.expanduser(name), encoding="utf-8-sig", errors="replace") as file:
            text = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot read {quoted(name)}: {_cause(error)}") from None
    if len(text) > limits.FILE_BYTES:
        raise Refusal(f"{quoted(name)} is over the limit of {limits.FILE_BYTES // 10**6} MB")
    if "\0" in text:
        raise Refusal(f"{quoted(name)} is not UTF-8 text; save it as UTF-8")
    return text


def write_file(name: str, chunks: Iterable[str | bytes]) -> None:
    """Replace the file once every chunk is written. A bad name fails before the first is drawn."""
    try:
        with _opened(os.path.expanduser(name)) as file:
            for chunk in chunks:
                file.write(
                    chunk.encode(errors="backslashreplace") if isinstance(chunk, str) else chunk
                )
    except Refusal:
        raise
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot write {quoted(name)}: {_cause(error)}") from None


def _opened(path: str) -> AbstractContextManager[BinaryIO]:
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
            return _replacing(Path(folder, last))
        path = os.path.join(folder, os.readlink(path))
    raise OSError("its symbolic links go round in a loop")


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
