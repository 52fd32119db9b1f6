"""A line in the output of a long cell that shows how far it has got."""

import contextlib
import secrets
import sys
import time
from collections.abc import Callable
from typing import Any

from IPython.display import display

from nbprof._capture.progress import Progress
from nbprof._capture.ticker import Ticker
from nbprof._units import counted
from nbprof._views.links import running_cell
from nbprof._views.markup import MUTED, tag

FIRST_AFTER_S = 1.0
PERIOD_S = 1.0
MAX_SHARE = 0.005  # Of the time, which counting takes from the cell through the GIL.


class LiveStatus:
    """Shows only in a notebook that someone is watching, not under nbclient or in a terminal."""

    def __init__(self, shell: Any, read: Callable[[], Progress | None]) -> None:
        self._read, self._shell = read, shell
        self._ticker = Ticker("nbprof-status", self._tick, lambda error: None)
        self._id = secrets.token_hex(8)
        self._began_s = time.monotonic()
        self._seen: Progress | None = None
        self._next_read_s = 0.0
        # How many messages the kernel will have sent if nothing else follows the status.
        self._sent: int | None = None
        self._request = getattr(shell, "parent_header", None)

    def start(self) -> None:
        # Under %%capture the publisher is one that only collects.
        if running_cell() and hasattr(self._shell.display_pub, "pub_socket"):
            with contextlib.suppress(RuntimeError):  # No more threads can start.
                self._ticker.start()

    def stop(self) -> None:
        self._ticker.stop()

    def replace_with(self, bundle: dict[str, str]) -> None:
        """Show `bundle` as the cell's last output, and take the status away.

        Jupyter can change an output but not delete one, so the status turns into the bundle
        where it is still the last, and is emptied where it is not.
        """
        if self._sent is not None:
            sys.stdout.flush()
            sys.stderr.flush()
            if self._sent == self._shell.display_pub.session.message_count:
                self._send(bundle)
                self._sent = None
                return
        self.remove()
        display(bundle, raw=True)

    def remove(self) -> None:
        if self._sent is not None:
            with contextlib.suppress(Exception):
                self._send({})
            self._sent = None

    def _tick(self) -> float:
        elapsed_s = time.monotonic() - self._began_s
        if elapsed_s < FIRST_AFTER_S:
            return FIRST_AFTER_S - elapsed_s
        if elapsed_s >= self._next_read_s:  # Counting takes longer as the log grows.
            began_s = time.thread_time()
            self._seen = self._read()
            self._next_read_s = elapsed_s + (time.thread_time() - began_s) / MAX_SHARE
        if (seen := self._seen) is not None:
            over = "" if seen.is_complete else "over "
            counts = [counted(seen.calls, "JAX call"), counted(seen.compiles, "compile")]
            line = " · ".join([f"Profiling: {_clock(elapsed_s)}", *(over + c for c in counts)])
            markup = tag("div", line, style=f"font-size:12px;{MUTED}", class_="nbprof-status")
            self._send({"text/plain": line, "text/html": markup})
        return PERIOD_S - elapsed_s % PERIOD_S

    def _send(self, bundle: dict[str, str]) -> None:
        # Not `display`, which flushes the user's streams and may name another request as parent.
        publisher = self._shell.display_pub
        kind = "display_data" if self._sent is None else "update_display_data"
        self._sent = (publisher.session.message_count if self._sent is None else self._sent) + 1
        content = {"data": bundle, "metadata": {}, "transient": {"display_id": self._id}}
        publisher.session.send(
            publisher.pub_socket, kind, content, parent=self._request, ident=publisher.topic
        )


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    return f"{minutes:,} min {seconds} s" if minutes else f"{seconds} s"
