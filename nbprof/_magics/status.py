"""A line in the output of a long cell that shows how far it has got."""

import contextlib
import secrets
import sys
import time
from collections.abc import Callable
from typing import Any

from nbprof._capture import Progress
from nbprof._record.ticker import Ticker
from nbprof._units import counted
from nbprof._views.links import running_cell
from nbprof._views.markup import SMALL, tag

PERIOD_S = 1.0
# Jupyter can change an output but not delete one. This takes no room.
_NOTHING = {"text/plain": ""}


class LiveStatus:
    """Shows only in a notebook that someone is watching, not under nbclient or in a terminal."""

    def __init__(self, shell: Any, read: Callable[[], Progress | None]) -> None:
        self._read, self._publisher = read, shell.display_pub
        self._request = getattr(shell, "parent_header", None)
        self._ticker = Ticker("nbprof-status", self._tick, lambda error: None)
        self._id = secrets.token_hex(8)
        self._began_s = time.monotonic()
        self._is_shown = False

    def start(self) -> None:
        # Under %%capture the publisher is one that only collects.
        if running_cell() and hasattr(self._publisher, "pub_socket"):
            with contextlib.suppress(Exception):  # The cell can do without it.
                # Its place is taken now, since later it would cut the cell's own output in two.
                sys.stdout.flush()
                self._send("display_data", _NOTHING)
                self._ticker.start()

    def stop(self) -> None:
        self._ticker.stop()
        if self._is_shown:
            with contextlib.suppress(Exception):
                self._send("update_display_data", _NOTHING)

    def _tick(self) -> float:
        elapsed_s = time.monotonic() - self._began_s
        if elapsed_s >= PERIOD_S and (seen := self._read()) is not None:
            counts = [counted(seen.calls, "JAX call"), counted(seen.compiles, "compile")]
            line = " · ".join([f"Profiling: {_clock(elapsed_s)}", *counts])
            markup = tag("div", line, style=SMALL, class_="nbprof-status")
            self._is_shown = True
            self._send("update_display_data", {"text/plain": line, "text/html": markup})
        return PERIOD_S - elapsed_s % PERIOD_S

    def _send(self, kind: str, bundle: dict[str, str]) -> None:
        # Not `display`, which flushes the user's streams and may name another request as parent.
        publisher = self._publisher
        content = {"data": bundle, "metadata": {}, "transient": {"display_id": self._id}}
        publisher.session.send(
            publisher.pub_socket, kind, content, parent=self._request, ident=publisher.topic
        )


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    return f"{minutes:,} min {seconds} s" if minutes else f"{seconds} s"
