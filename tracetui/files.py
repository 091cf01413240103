"""Reading users' files, and writing results whole or not at all."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from tracetui import limits
from tracetui.errors import Refusal, quoted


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


def write_text(name: str, chunks: Iterable[str]) -> None:
    """Replace the file once every chunk is written. A bad name fails before the first is drawn."""
    try:
        path = Path(os.path.expanduser(name))
        if path.exists() and not path.is_file():
            # A device or a pipe must be written to, never replaced.
            _write(path, chunks)
            return
        path = path.resolve()
        draft = path.with_name(f".tracetui-{os.urandom(6).hex()}.part")
        try:
            _write(draft, chunks)
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except Refusal:
        raise
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot write {quoted(name)}: {_cause(error)}") from None


def _write(path: Path, chunks: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(chunks)


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
