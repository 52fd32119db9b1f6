"""Keeps the Ctrl-C that lands in a garbage collection.

Python reports an error in a finalizer or in a callback of the collector, such as JAX's own, and
then goes on. A profile makes that likelier, since its records start collections.
"""

import gc
import operator
import sys
import threading
from itertools import starmap
from typing import Any

from nbprof._interrupts import atomic_entry, atomic_property, ignoring, postpone, results_of
from nbprof._jax.patches import Patch
from nbprof._jax.threads import ThreadState, local


class DroppedInterrupts(Patch):
    """Takes Python's report of the interrupt, and raises it again once the collection is over.

    Any sooner, it would strike each of the remaining finalizers in turn.
    """

    _calls: list[tuple[Any, Any]] = []  # noqa: RUF012
    _made_call = atomic_property(starmap(operator.call, results_of(_calls.pop)))

    def __init__(self) -> None:
        self._main_thread: int | None = None
        self._hook, self._usual_hook = self._on_dropped, sys.unraisablehook
        self._collecting: ThreadState | None = None
        self._interrupt: BaseException | None = None

    def apply(self) -> None:
        self._main_thread = threading.main_thread().ident
        if self._last_callback not in gc.callbacks:
            gc.callbacks.append(self._last_callback)
        if self._first_callback not in gc.callbacks:
            gc.callbacks.insert(0, self._first_callback)

    def remove(self) -> None:
        for callback in self._first_callback, self._last_callback:
            with ignoring(ValueError):
                gc.callbacks.remove(callback)
        self._end_collection()  # One that is under way will not reach the last callback.

    @atomic_entry
    def _first_callback(self, phase: str, details: object) -> None:
        """This is atomic throughout, and so is the last one unless it has an interrupt to raise."""
        if phase == "start" and sys.unraisablehook is not self._hook:
            self._usual_hook, sys.unraisablehook = sys.unraisablehook, self._hook
            self._collecting = local.thread

    @atomic_entry
    def _last_callback(self, phase: str, details: object) -> None:
        if phase == "stop" and (interrupt := self._end_collection()) is not None:
            postpone(interrupt)

    @atomic_entry
    def _end_collection(self) -> BaseException | None:
        if sys.unraisablehook is self._hook:
            sys.unraisablehook = self._usual_hook
        interrupt, self._interrupt, self._collecting = self._interrupt, None, None
        return interrupt

    @atomic_entry
    def _on_dropped(self, report: Any) -> None:
        """This is atomic too, since Python would drop what strikes it, and the report with that."""
        is_ours = local.thread is self._collecting and local.thread.ident == self._main_thread
        if is_ours and report.exc_type is KeyboardInterrupt:
            self._interrupt = report.exc_value
            report.exc_value.__traceback__ = None  # It would revive the garbage.
        else:
            self._calls += [(self._usual_hook, report)]
            _ = self._made_call
