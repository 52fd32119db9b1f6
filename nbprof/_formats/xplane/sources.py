"""The source text of a file's lines, which it does not hold, where this machine still has it."""

import os
import socket

from nbprof._formats.foreign import ForeignBuilder
from nbprof._frames import cell_label, read_source

_MAX_BYTES = 5_000_000


class LocalBuilder(ForeignBuilder):
    """Quotes only what is surely the code that ran on `host`, at `unix_ns`."""

    def __init__(self, origin: str, host: str, unix_ns: int) -> None:
        super().__init__(origin)
        self._is_here, self._unix_ns = host == socket.gethostname(), unix_ns
        self._read_source = self._quote

    def _quote(self, filename: str) -> tuple[str, list[str]]:
        # A cell's file is named after its text.
        is_known = cell_label(filename) or self._is_unchanged(filename)
        return read_source(filename) if is_known else (filename, [])

    def _is_unchanged(self, filename: str) -> bool:
        is_source = filename.endswith(".py") and os.path.isabs(filename)
        if not (self._is_here and is_source and os.path.isfile(filename)):
            return False
        status = os.stat(filename)
        return status.st_mtime_ns < self._unix_ns and status.st_size <= _MAX_BYTES
