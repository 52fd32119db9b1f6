"""Chooses the format for a file."""

import os
from collections.abc import Callable
from typing import BinaryIO

from nbprof._errors import FileError, OptionError
from nbprof._formats import atomic, native
from nbprof._model import Trace
from nbprof._options import check_choice

Writer = Callable[[Trace, BinaryIO], None]

_SUFFIXES = {".nbprof": "nbprof", ".html": "html"}


def check_target(path: str) -> None:
    """Raise now the error that `save` would raise later."""
    atomic.check_writable(path)
    _format_of(path, None)


def save(trace: Trace, path: str, format: str | None, write_html: Writer) -> None:
    """The HTML page is a view, and so its writer comes from the layer above."""
    writers: dict[str, Writer] = {"nbprof": native.write, "html": write_html}
    with atomic.replacing(path) as file:
        writers[_format_of(path, format)](trace, file)


def load(path: str) -> Trace:
    if os.path.exists(path) and not os.path.isfile(path):
        raise FileError(f"{path} is not a file. Give the name of a .nbprof file.")
    try:
        with open(path, "rb") as file:
            return native.read(file, path)
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the name.") from error


def _format_of(path: str, format: str | None) -> str:
    if format is not None:
        check_choice("format", format, _SUFFIXES.values())
        return format
    for suffix, name in _SUFFIXES.items():
        if path.lower().endswith(suffix):
            return name
    raise OptionError(
        f"The name {os.path.basename(path)!r} does not say which format to write. "
        f"End it with {' or '.join(_SUFFIXES)}."
    )
