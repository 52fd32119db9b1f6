"""One in-memory session of XLA's tracer, which steps aside for the user's own."""

import threading
from collections.abc import Callable
from time import perf_counter_ns
from typing import Any, NamedTuple

from nbprof._capture import jax_internals
from nbprof._capture.patches import Patches

CLOCK_MARK = "nbprof clock"
MARKS = 3  # At each end of a window.


class Window(NamedTuple):
    open_ns: int
    close_ns: int
    marks_ns: list[tuple[int, int]]  # Our clock before and after each mark.
    xspace: bytes


class Session:
    """Callers hold `lock` around `open` and `close`."""

    def __init__(self, patches: Patches, step_aside: Callable[[], None]) -> None:
        self.lock = threading.RLock()
        self._session_type = jax_internals.find("profiler", "ProfilerSession")
        self._mark = jax_internals.find("profiler", "TraceMe")
        self._any_is_open = jax_internals.find("profiler", "TraceMe", "is_enabled")
        self._options = jax_internals.find("profiler", "ProfileOptions")()
        self._options.python_tracer_level = 0
        self._options.host_tracer_level = 1
        self._options.enable_hlo_proto = False
        jax_internals.user_trace_is_open()
        self._session: Any = None
        self._marks_ns: list[tuple[int, int]] = []

        def wrap(original: Callable[..., Any]) -> Callable[..., Any]:
            def open_users_session(*args: Any, **kwargs: Any) -> Any:
                with self.lock:
                    step_aside()
                    return original(*args, **kwargs)

            return open_users_session

        patches.wrap(jax_internals.find("profiler"), "ProfilerSession", wrap)

    @property
    def is_open(self) -> bool:
        return self._session is not None

    def open(self) -> bool:
        """Open the session and return True, unless someone else has one."""
        if self._any_is_open() or jax_internals.user_trace_is_open():
            return False
        self._session = self._session_type(self._options)
        self._marks_ns = []
        self._mark_clock()
        return True

    def close(self) -> Window:
        session, self._session = self._session, None
        self._mark_clock()
        marks_ns = self._marks_ns
        return Window(marks_ns[0][0], marks_ns[-1][1], marks_ns, session.stop())

    def _mark_clock(self) -> None:
        # Several, since this thread may lose its core around any one of them.
        for _ in range(MARKS):
            before_ns = perf_counter_ns()
            self._mark(CLOCK_MARK)
            self._marks_ns.append((before_ns, perf_counter_ns()))
