"""A background thread that works, sleeps and can be woken."""

import _thread
import threading
import time
from collections.abc import Callable

from nbprof._interrupts import ignoring
from nbprof._jax.threads import local


class Ticker:
    """Calls `tick` again and again. Each call returns the seconds to sleep before the next.

    `threading.Thread` is not used: its `start` and `join` take locks, which a signal handler
    that starts a thread can deadlock on (https://github.com/python/cpython/issues/90622).
    """

    def __init__(
        self, name: str, tick: Callable[[], float], on_error: Callable[[Exception], None]
    ) -> None:
        self.name, self._tick, self._on_error = name, tick, on_error
        # Only the thread itself ever waits for this. Waking it never blocks.
        self._alarm = threading.Lock()
        self._alarm.acquire()
        self._is_started = self._is_stopped = False
        self._ident = 0

    def start(self) -> None:
        if not (self._is_started or self._is_stopped):
            self._is_started = True
            _thread.start_new_thread(self._run, ())

    def wake(self) -> None:
        with ignoring(RuntimeError):  # It has been woken already.
            self._alarm.release()

    def stop(self, patience_s: float = 2) -> None:
        """Have the thread end, and wait for that, but no longer than `patience_s`."""
        self._is_stopped = True
        self.wake()
        until_s = time.monotonic() + patience_s
        while self._is_started and self._ident != threading.get_ident():
            if time.monotonic() > until_s:
                break
            time.sleep(0.00005)

    def _run(self) -> None:
        local.thread.busy += 1  # No hook is to hear this thread, even in a user's finalizer.
        self._ident, native_id = threading.get_ident(), threading.get_native_id()
        running[native_id] = self
        try:
            self._tick_until_stopped()
        except Exception as error:
            self._on_error(error)
        finally:
            del running[native_id]
            self._is_started = False

    def _tick_until_stopped(self) -> None:
        while not self._is_stopped:
            self._alarm.acquire(timeout=max(self._tick(), 0))


running: dict[int, Ticker] = {}  # By the system's id of the thread.
