"""Keeps a running capture on disk, because one process that dies takes its whole job along.

The others then fail in their next collective, or hang in it. JAX aborts them when the heartbeat is
missed, and at once if the dead one was the coordinator. Or the launcher kills them.
"""

import ctypes
import signal
import sys
import time
from collections.abc import Callable

from nbprof._formats import folder
from nbprof._model import Trace
from nbprof._record.log import ThreadLog
from nbprof._record.ticker import Ticker

PERIOD_S = 5.0  # The shortest.
MAX_SHARE = 0.02  # Of the time, which saving takes from the profiled code through the GIL.
MAX_SHARE_WHEN_WAITING = 0.2  # Inside JAX, the profiled thread does not need the GIL.
_LOOK_S = 1.0
_PATIENCE_S = 30.0


class Checkpoints:
    def __init__(self, target: str | None, snapshot: Callable[[], Trace]) -> None:
        """Only a folder is written early: a file's name may be the same in every process."""
        self._folder = target if target and folder.is_meant(target) else ""
        self._snapshot = snapshot
        self._log: ThreadLog | None = None
        self._ticker = Ticker("nbprof-checkpoints", self._tick, lambda error: None)
        self._is_stopped = False
        self._seen: int | None = None
        self._saved: int | None = None
        self._saved_s = self._cost_s = 0.0

    def start(self, profiled: ThreadLog) -> None:
        if self._folder and self._log is None:
            self._log, self._saved_s = profiled, time.monotonic()
            _delay_aborts(True)
            self._ticker.start()

    def stop(self) -> None:
        """Write no more. Aborts are delayed until `close`, which follows the last save."""
        self._is_stopped = True
        self._ticker.stop(_PATIENCE_S)

    def close(self) -> None:
        self.stop()
        if self._log is not None:
            _delay_aborts(False)

    def _tick(self) -> float:
        assert self._log is not None
        progress, age_s = self._log.progress, time.monotonic() - self._saved_s
        # No event has ended since the last look, and some have since the last save.
        is_stuck, self._seen = self._seen == progress != self._saved, progress
        share = MAX_SHARE_WHEN_WAITING if is_stuck and self._log.thread.is_in_event else MAX_SHARE
        if age_s >= self._cost_s / share and (is_stuck or age_s >= PERIOD_S):
            began_s = time.thread_time()
            try:
                trace = self._snapshot()
                if not self._is_stopped:  # Or it could replace the whole profile.
                    folder.save(trace, self._folder)
                self._saved = progress
            except Exception:
                self._saved = None  # The last save reports the error, if it is still there.
            self._saved_s, self._cost_s = time.monotonic(), time.thread_time() - began_s
        return _LOOK_S


def _delay_aborts(is_wanted: bool) -> None:
    """Have a thread that calls `abort` sleep first, while the other threads save the profile.

    The handler is C's `sleep`, which gets the signal's number, 6, as its seconds. It takes no
    lock, so the process still dies in the same way. Python's own handlers would run too late.
    """
    if sys.platform != "linux":
        return
    libc = ctypes.CDLL(None)
    libc.signal.argtypes = [ctypes.c_int, ctypes.c_void_p]
    sleep = ctypes.cast(libc.sleep, ctypes.c_void_p).value

    expected, handler = (None, sleep) if is_wanted else (sleep, None)
    action = (ctypes.c_void_p * 64)()  # Room for any `struct sigaction`; its handler is first.
    # Someone else's handler, such as faulthandler's, stays.
    if libc.sigaction(signal.SIGABRT, None, action) == 0 and action[0] == expected:
        libc.signal(signal.SIGABRT, handler)
