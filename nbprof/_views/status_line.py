"""A line that shows how far a long job has got, in a notebook or on a terminal."""

import contextlib
import secrets
import shutil
import sys
import time
from typing import Self

from nbprof._frames import running_shell
from nbprof._views.markup import SMALL, tag

PERIOD_S = 0.2


class StatusLine:
    """It leaves nothing behind, and a job that ends within `patience_s` shows nothing."""

    def __init__(self, patience_s: float = 0) -> None:
        self._next_s = time.monotonic() + patience_s
        self._id = secrets.token_hex(8)
        self._shown = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._shown:
            self._draw("")

    def show(self, line: str, *, at_once: bool = False) -> None:
        if at_once or time.monotonic() >= self._next_s:
            self._next_s = time.monotonic() + PERIOD_S
            self._draw("".join(filter(str.isprintable, line)))

    def _draw(self, line: str) -> None:
        with contextlib.suppress(Exception):  # The job can do without it.
            publisher = getattr(running_shell(), "display_pub", None)
            if publisher and hasattr(publisher, "pub_socket"):
                # Jupyter can change an output but not delete one. Empty text takes no room.
                markup = {"text/html": tag("div", line, style=SMALL)}
                publisher.publish(
                    {"text/plain": line} | (markup if line else {}),
                    transient={"display_id": self._id},
                    update=bool(self._shown),
                )
            elif sys.stderr.isatty():
                line = line[: shutil.get_terminal_size().columns - 1]
                # The cursor goes back to the start, so that what is printed meanwhile covers it.
                sys.stderr.write(f"\r{line:{len(self._shown)}}\r")
                sys.stderr.flush()
        self._shown = line
