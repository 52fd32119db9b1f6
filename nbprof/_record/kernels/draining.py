"""Finds a moment at which an accelerator runs nothing, so that its tracer can be stopped.

Stopping CUPTI under running kernels can kill the CUDA context
(https://github.com/jax-ml/jax/issues/40260). No wait here is without a limit: a tracer that
cannot be stopped stays on.
"""

import time
from collections.abc import Callable
from typing import Any

from nbprof._interrupts import Claim, atomic_entry, ignoring, run_all
from nbprof._jax import arrays, hooks, threads, tracer
from nbprof._jax.calls import Call, Listener, Topic
from nbprof._jax.threads import local

GATE_PATIENCE_S = 30.0  # For which another thread's call is held back.
MARKER_PATIENCE_S = 0.05  # Enough for a device that is idle already.
USERS_TRACE_PATIENCE_S = 120.0

_SHORTEST_POLL_S, _LONGEST_POLL_S, _POLL_SHARE = 0.00002, 0.002, 0.03


class Patience:
    """Sleeps between the looks of a wait. Its time starts anew whenever `progress` changes."""

    def __init__(self, seconds: float, progress: Callable[[], int] = int) -> None:
        self.seconds, self._progress, self._latest = seconds, progress, progress()
        self._since_s = time.monotonic()

    def sleep(self) -> bool:
        """Return False if the time is up."""
        if (latest := self._progress()) != self._latest:
            self._latest, self._since_s = latest, time.monotonic()
        if (waited_s := time.monotonic() - self._since_s) >= self.seconds:
            return False
        time.sleep(min(max(waited_s * _POLL_SHARE, _SHORTEST_POLL_S), _LONGEST_POLL_S))
        return True

    def wait_for(self, condition: Callable[[], bool]) -> bool:
        while not condition():
            if not self.sleep():
                return False
        return True


class Drain:
    """Holds back the calls of other threads, and tells when the devices have run dry."""

    def __init__(self) -> None:
        self._claim = Claim()
        self._gate = _listener(
            dict.fromkeys((Topic.CALL, Topic.EXECUTE, Topic.PUT, Topic.SYNC), (self._hold_back,))
        )
        self._owner: threads.ThreadState | None = None
        self._held: set[threads.ThreadState] = set()
        self._markers: list[Any] = []
        self._are_last = False  # Nothing has been launched after the markers.
        self._devices = tracer.accelerator_devices()
        for device in self._devices:
            with ignoring(Exception):
                arrays.barrier(device)  # It compiles now, and not in the middle of a wait.

    @property
    def is_behind(self) -> bool:
        """Whether the work that the latest attempt waited for is still unfinished."""
        return any(arrays.is_ready(marker) is False for marker in self._markers)

    def alone(self, work: Callable[[], object], patience_s: float = 0) -> None:
        """Do `work` while no other thread can begin a call. Only `work` may ask `is_idle`."""
        if not local.thread.callbacks:  # Else the device is waiting for this very thread.
            self._claim.run(lambda: self._with_gate(work), patience_s=patience_s)

    def is_idle(self) -> bool:
        others = set(threads.living()) - self._held - {self._owner}
        if any(thread.is_preparing or thread.is_in_event for thread in others):
            self._are_last = False
            return False
        if not self._are_last and not self.is_behind:
            self._markers, self._are_last = [], True
            for device in self._devices:
                with ignoring(Exception):
                    self._markers.append(arrays.marker(device))
        return self._are_last and not self.is_behind

    @atomic_entry
    def _with_gate(self, work: Callable[[], object]) -> None:
        steps: list[Callable[[], object]] = [lambda: hooks.stop_listening(self._gate)]
        try:
            self._owner, self._are_last = local.thread, False
            hooks.listen(self._gate)
            work()
        finally:
            self._owner = None
            run_all(steps, _ignore)

    def _hold_back(self, call: Call) -> None:
        if call.outer is None and call.thread is not self._owner and not call.thread.callbacks:
            patience = Patience(GATE_PATIENCE_S)
            # It looks while it does not count as held, since the next close may have begun.
            while self._owner is not None and self._wait_as_held(call.thread, patience):
                pass
            self._are_last = False

    def _wait_as_held(self, thread: threads.ThreadState, patience: Patience) -> bool:
        try:
            self._held.add(thread)
            return patience.wait_for(lambda: self._owner is None)
        finally:
            self._held.discard(thread)


class LeftOpen:
    """A window that has outlived its profile. It closes at a later call, and is thrown away."""

    def __init__(self, window: tracer.Tracer, drain: Drain) -> None:
        self._window, self._drain = window, drain
        self._listener = _listener(
            {Topic.CALL: (self._on_call,), Topic.OPEN_TRACER: (self._on_users_trace,)}
        )

    def start(self) -> None:
        left_open.add(self)
        hooks.listen(self._listener)

    def _on_call(self, call: Call) -> None:
        if call.outer is None and not self._drain.is_behind:
            self._drain.alone(lambda: self._close(MARKER_PATIENCE_S))

    def _on_users_trace(self, call: Call) -> None:
        self._drain.alone(lambda: self._close(USERS_TRACE_PATIENCE_S), USERS_TRACE_PATIENCE_S)

    def _close(self, patience_s: float) -> None:
        if self._window.is_open and Patience(patience_s).wait_for(self._drain.is_idle):
            with ignoring(Exception):
                self._window.close()
        if not self._window.is_open:
            left_open.discard(self)
            hooks.stop_listening(self._listener)


left_open: set[LeftOpen] = set()  # A forked child keeps them too, and so runs no destructor.


def _listener(handlers: Any) -> Listener:
    return Listener(handlers, on_fault=_ignore, on_gap=_ignore)


def _ignore(*_: object) -> None:
    pass
