"""XLA's tracer, of which a process has one, and the compiled programs that it names."""

from collections.abc import Iterator
from time import perf_counter_ns
from typing import Any

from nbprof._jax.context import started_backends
from nbprof._jax.names import find


class Tracer:
    """Opens and closes in-memory sessions. Not thread-safe."""

    def __init__(self) -> None:
        session_type = find("profiler", "ProfilerSession")
        self._session_type = getattr(session_type, "__wrapped__", session_type)
        self._annotation = find("profiler", "TraceMe")
        self._users_state = find("profile_state")
        self._options = find("profiler", "ProfileOptions")()
        self._options.python_tracer_level = 0
        self._options.host_tracer_level = 1
        self._options.enable_hlo_proto = False
        self._sessions: list[Any] = []

    @property
    def is_open(self) -> bool:
        return bool(self._sessions)

    def open(self) -> bool:
        """Open a session and return True, unless someone else has one."""
        state = self._users_state  # JAX 0.10 calls its session `profile_session`.
        theirs = getattr(state, "session", None) or getattr(state, "profile_session", None)
        if theirs or any_is_open():
            return False
        self._sessions += map(self._session_type, [self._options])  # Atomic.
        return True

    def close(self) -> bytes:
        """Close the session, and return its serialised XSpace."""
        data: bytes = self._sessions.pop().stop()
        return data

    def mark(self, name: str) -> tuple[int, int]:
        """Write an event into the trace, and return our clock from before and after it."""
        before_ns = perf_counter_ns()
        self._annotation(name)
        return before_ns, perf_counter_ns()


def any_is_open() -> bool:
    return bool(find("profiler", "TraceMe", "is_enabled")())


def module_of(executable: Any) -> Any:
    """Return the optimised HLO module of an executable, or None. It holds the constants too."""
    return next(iter(executable.hlo_modules()), None)


def live_programs() -> Iterator[tuple[Any, Any]]:
    """Yield each executable that JAX still has, with its module."""
    for client in started_backends():
        for executable in client.live_executables():
            if (module := module_of(executable)) is not None:
                yield executable, module
