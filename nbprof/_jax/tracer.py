"""XLA's tracer, of which a process has one, and the compiled programs that it names."""

import builtins
import sys
from collections.abc import Iterator
from itertools import starmap
from time import perf_counter_ns
from types import FunctionType, ModuleType
from typing import Any

from nbprof._jax.context import started_backends
from nbprof._jax.names import find, jax

_TENSORFLOW = "tensorflow.python.profiler.trace"


class Tracer:
    """Opens and closes in-memory sessions. Not thread-safe."""

    def __init__(self) -> None:
        session_type = find("profiler", "ProfilerSession")
        self._session_type = getattr(session_type, "__wrapped__", session_type)
        self._annotation = find("profiler", "TraceMe")
        self._users_state = find("profile_state")
        self._options = find("profiler", "ProfileOptions")()
        self._options.python_tracer_level = 0
        # JAX 0.7 writes the CPU's kernels only at level 2, and imports TensorFlow.
        is_old = jax.version.__version_info__ < (0, 10)
        self._extend = _extend_without_tensorflow if is_old else _extend
        self._options.host_tracer_level = 2 if is_old else 1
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
        self._extend(self._sessions, map(self._session_type, [self._options]))
        return True

    def close(self) -> bytes:
        """Close the session, and return its serialised XSpace."""
        data: list[bytes] = []
        self._extend(data, map(self._session_type.stop, starmap(self._sessions.pop, [()])))
        return data[0]

    def mark(self, name: str) -> tuple[int, int]:
        """Write an event into the trace, and return our clock from before and after it."""
        before_ns = perf_counter_ns()
        self._annotation(name)
        return before_ns, perf_counter_ns()


def _extend(items: list[Any], more: Iterator[Any]) -> None:
    items += more  # Atomic.


def _import(name: str, *args: Any) -> Any:
    return None if name == _TENSORFLOW else builtins.__import__(name, *args)


# C code imports through the `__import__` of the frame that called it.
_extend_with_own_import = FunctionType(_extend.__code__, {"__builtins__": {"__import__": _import}})


def _extend_without_tensorflow(items: list[Any], more: Iterator[Any]) -> None:
    """A session of JAX 0.7 imports TensorFlow as it starts and stops, only to set a flag.

    That takes seconds where it is installed, as in Colab, and elsewhere logs an error each time.
    """
    placeholder = ModuleType(_TENSORFLOW)
    try:
        sys.modules.setdefault(_TENSORFLOW, placeholder)
        _extend_with_own_import(items, more)
    finally:
        if _TENSORFLOW in sys.modules and sys.modules[_TENSORFLOW] is placeholder:  # Atomic.
            del sys.modules[_TENSORFLOW]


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
