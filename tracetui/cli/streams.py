"""The standard streams: which encoding they speak, and what stands in for a closed one."""

import codecs
import locale
import os
import sys
from io import TextIOWrapper
from typing import TextIO


def terminal_encoding() -> str:
    """Python's streams are UTF-8 whatever the locale, so they do not tell."""
    chosen = os.environ.get("PYTHONIOENCODING") or os.name != "posix"
    return codecs.lookup(sys.stderr.encoding if chosen else locale.getencoding()).name


def prepare_streams() -> None:
    _stand_in_for_closed_streams()
    encoding = terminal_encoding()
    for stream in (sys.stdout, sys.stderr):
        # The C locale says nothing of the user, so data that is piped on loses no name to it.
        unknown = encoding == "ascii" and not stream.isatty()
        set_encoding(stream, stream.encoding if unknown else encoding)


def set_encoding(stream: TextIO, encoding: str) -> None:
    if isinstance(stream, TextIOWrapper):
        stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _stand_in_for_closed_streams() -> None:
    """As after `>&-`. Messages may go nowhere, but a result that is lost must be an error."""
    for name, mode, access in (
        ("stdin", "r", os.O_RDONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, encoding="utf-8"))
