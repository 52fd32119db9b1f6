"""Saves a trace in the format that the name of its file asks for."""

import os
from collections.abc import Callable
from typing import BinaryIO

from nbprof._errors import OptionError
from nbprof._formats import atomic, native
from nbprof._model import Trace
from nbprof._options import check_choice

Writer = Callable[[Trace, BinaryIO], None]

_SUFFIXES = {
    ".nbprof": "nbprof",
    ".html": "html",
    ".json": "chrome",
    ".json.gz": "chrome",
    ".systrace": "systrace",
    ".folded": "folded",
}
_OWN_FORMATS = ("nbprof", "html")
FORMATS = tuple(dict.fromkeys(_SUFFIXES.values()))


def check_target(path: str) -> None:
    """Raise now the error that `save` would raise later."""
    atomic.check_writable(path)
    _format_of(path, None)


def save(trace: Trace, path: str, format: str | None, write_html: Writer) -> None:
    """The HTML page is a view, and so its writer comes from the layer above."""
    atomic.check_writable(path)
    format = _format_of(path, format)
    if trace.is_inspection and format not in _OWN_FORMATS:
        raise OptionError(
            f"The format {format!r} holds times, and a profile from nbprof.inspect has none. "
            "Save it as .nbprof or .html."
        )
    with atomic.replacing(path) as file:
        _writer(format, path.lower(), write_html)(trace, file)


def _writer(format: str, name: str, write_html: Writer) -> Writer:
    if format in _OWN_FORMATS:
        return native.write if format == "nbprof" else write_html
    # A capture need not wait for these imports.
    from nbprof._formats import folded
    from nbprof._formats.chrome import write as chrome
    from nbprof._formats.systrace import write as systrace

    if format == "chrome":
        return chrome.write_packed if name.endswith(".gz") else chrome.write
    if format == "systrace":
        return systrace.write_page if name.endswith((".html", ".htm")) else systrace.write
    return folded.write


def _format_of(path: str, format: str | None) -> str:
    if format is not None:
        format = "chrome" if format == "json" else format
        check_choice("format", format, FORMATS)
        return format
    for suffix, name in _SUFFIXES.items():
        if path.lower().endswith(suffix):
            return name
    *others, last = _SUFFIXES
    raise OptionError(
        f"The name {os.path.basename(path)!r} does not say which format to write. "
        f"End it with {', '.join(others)} or {last}."
    )
