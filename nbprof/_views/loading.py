"""A line that shows how far a long load has got, in a notebook or on a terminal."""

import contextlib
import os
import secrets
import sys
import time

from nbprof._frames import running_shell
from nbprof._views.markup import MUTED, tag

PATIENCE_S = 1.0  # A load that ends sooner shows nothing.
PERIOD_S = 0.2
_MAX_NAME_CHARACTERS = 40


class LoadProgress:
    """Call it with a file and the share of it that has been read. It leaves nothing behind."""

    def __init__(self) -> None:
        self._next_s = time.monotonic() + PATIENCE_S
        self._id = secrets.token_hex(8)
        self._shown = ""

    def __enter__(self) -> "LoadProgress":
        return self

    def __exit__(self, *error: object) -> None:
        if self._shown:
            self._show("")

    def __call__(self, path: str, share: float, *, is_slow: bool = False) -> None:
        """With `is_slow`, the next call is known to be far off."""
        if time.monotonic() >= self._next_s or is_slow or (share == 1 and self._shown):
            self._next_s = time.monotonic() + PERIOD_S
            name = "".join(filter(str.isprintable, os.path.basename(path)))[-_MAX_NAME_CHARACTERS:]
            state = f"{share:.0%} read" if share < 0.995 else "adding up the events"
            self._show(f"Loading {name}: {state}")

    def _show(self, line: str) -> None:
        with contextlib.suppress(Exception):  # The load can do without it.
            publisher = getattr(running_shell(), "display_pub", None)
            if publisher and hasattr(publisher, "pub_socket"):
                # Jupyter can change an output but not delete one. Empty text takes no room.
                markup = {"text/html": tag("div", line, style=f"font-size:12px;{MUTED}")}
                publisher.publish(
                    {"text/plain": line} | (markup if line else {}),
                    transient={"display_id": self._id},
                    update=bool(self._shown),
                )
            elif sys.stderr.isatty():
                sys.stderr.write(f"\r{line:{len(self._shown)}}" + "\r" * (not line))
                sys.stderr.flush()
        self._shown = line
