"""Long garbage collections, which would otherwise pass for a slow call or a wait."""

import gc
from time import perf_counter_ns

from nbprof._interrupts import atomic_entry, atomic_property, ignoring, results_of
from nbprof._jax import stacks
from nbprof._jax.threads import local
from nbprof._record.collector import Collector
from nbprof._record.session import Session

SHORTEST_NS = 2_000_000


class Garbage(Collector):
    _now_ns = atomic_property(results_of(perf_counter_ns))
    _stack = atomic_property(stacks.own_stacks())

    def __init__(self, session: Session) -> None:
        self._log = session.logs.profiled
        self._begin_ns = 0

    def start(self) -> None:
        gc.callbacks.append(self._on_collection)

    def stop(self) -> None:
        with ignoring(ValueError):
            gc.callbacks.remove(self._on_collection)

    abandon = stop

    @atomic_entry
    def _on_collection(self, phase: str, details: object) -> None:
        """This is atomic throughout, since Python would drop an interrupt that was raised in it."""
        if phase == "start":
            self._begin_ns = self._now_ns
            return
        begin_ns, end_ns = self._begin_ns, self._now_ns
        if begin_ns and end_ns - begin_ns >= SHORTEST_NS and local.thread is self._log.thread:
            self._log.collections += [(begin_ns, end_ns, self._stack)]
            self._log.collected_ns = end_ns
            self._log.thread.exempt_ns += end_ns - begin_ns
            self._log.shortcuts.due_ns = 0  # A known call that holds it needs a closer look.
