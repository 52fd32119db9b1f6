"""Keeps the CPU's programs alive while XLA's tracer may still read them.

Before JAX 0.8.2, the tracer reads the name of a kernel that ran on the thread pool only after the
rest of its program has run (`ThunkExecutor::TracedExecute`). If the function has been dropped by
then, as in `jax.jit(lambda x: x @ x)(x)`, that reads freed memory and can end the process.
"""

import sys
from time import perf_counter_ns
from typing import Any

from nbprof._jax import names, tracer
from nbprof._record.calls import Calls
from nbprof._record.collector import Collector
from nbprof._record.launches import Launches
from nbprof._record.sites import Site

_UNUSED = 0  # The key of an object that nothing else refers to.


class KeepAlive(Collector):
    """A program holds its constants, so a dropped one is let go at a later compile."""

    def __init__(self, calls: Calls, launches: Launches) -> None:
        self._launches = launches
        self._is_needed = False
        self._executables: dict[int, Any] = {_UNUSED: object()}  # By id.
        self._dropped_ns: dict[int, int] = {}  # When each was first seen to have no other owner.
        calls.on_new_program.append(self._before_first_run)

    def on_jax(self) -> None:
        self._is_needed = names.is_before(0, 8, 2)
        self._hold_all()

    def stop(self) -> None:
        """This has to follow the `stop` of the windows."""
        self._is_needed = False
        self._executables = {_UNUSED: object()}

    def _before_first_run(self, site: Site, executable: Any) -> None:
        if self._is_needed and executable is not None:
            self._hold_all()
            self._release_finished()

    def _hold_all(self) -> None:
        executables = self._executables  # So that a `stop` on another thread leaves none held.
        if self._is_needed:
            executables.update({id(one): one for one in tracer.cpu_executables()})

    def _release_finished(self) -> None:
        """The launches are not asked here, since the tracer's read comes just after their end."""
        executables, now_ns = self._executables.copy(), perf_counter_ns()
        references = dict(zip(executables, map(sys.getrefcount, executables.values()), strict=True))
        least, finished_ns = references.pop(_UNUSED), self._launches.finished_before_ns()
        dropped = [key for key, count in references.items() if count <= least]
        self._dropped_ns = {key: self._dropped_ns.get(key, now_ns) for key in dropped}
        for key, dropped_ns in self._dropped_ns.copy().items():
            if dropped_ns < min(finished_ns, now_ns):
                self._dropped_ns.pop(key, None)
                self._executables.pop(key, None)
