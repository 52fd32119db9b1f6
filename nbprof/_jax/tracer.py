"""XLA's tracer, of which a process has one, and the compiled programs that it names."""

import sys
from collections.abc import Iterator
from functools import cached_property
from itertools import starmap
from time import perf_counter_ns
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from nbprof._interrupts import ignoring, is_interrupt
from nbprof._jax.context import started_backends
from nbprof._jax.names import find, jax

_TENSORFLOW = "tensorflow.python.profiler.trace"


class StartFailure(Exception):
    """A device's tracer did not start. XLA tells that only when the session stops."""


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
        platforms = {platform_of(client) for client in started_backends()}
        # The events that lead from a TPU's runs to their calls are known only from level 2.
        self._options.host_tracer_level = 2 if is_old or "tpu" in platforms else 1
        # A plugin that has no device may fail to start, which must not cost the CPU its kernels.
        self._options.raise_error_on_start_failure = bool(platforms - {"cpu"})
        self._sessions: list[Any] = []

    @property
    def is_open(self) -> bool:
        return bool(self._sessions)

    def open(self, *, with_programs: bool = False) -> bool:
        """Open a session and return True, unless someone else has one."""
        state = self._users_state  # JAX 0.10 calls its session `profile_session`.
        theirs = getattr(state, "session", None) or getattr(state, "profile_session", None)
        if theirs or any_is_open():
            return False
        self._options.enable_hlo_proto = with_programs
        self._extend(self._sessions, map(self._session_type, [self._options]))
        return True

    def close(self) -> bytes:
        """Close the session, and return its serialised XSpace."""
        data: list[bytes] = []
        try:
            self._extend(data, map(self._session_type.stop, starmap(self._sessions.pop, [()])))
        except RuntimeError as error:
            if is_interrupt(error) or not self._options.raise_error_on_start_failure:
                raise
            raise StartFailure(str(error)) from error
        return data[0]

    def mark(self, name: str) -> tuple[int, int]:
        """Write an event into the trace, and return our clock from before and after it."""
        before_ns = perf_counter_ns()
        self._annotation(name)
        return before_ns, perf_counter_ns()


def _extend(items: list[Any], more: Iterator[Any]) -> None:
    items += more  # Atomic.


# C code calls the `__import__` of its caller's frame, and then takes the module from `sys.modules`.
# This one ignores its arguments. It is not written in Python, where a signal handler could run:
# XLA drops any error of that import, Ctrl-C too.
_extend_without_imports = FunctionType(
    _extend.__code__, {"__builtins__": {"__import__": "".format}}
)


def _extend_without_tensorflow(items: list[Any], more: Iterator[Any]) -> None:
    """A session of JAX 0.7 imports TensorFlow as it starts and stops, only to set a flag.

    That takes seconds where it is installed, as in Colab, and elsewhere logs an error each time.
    """
    placeholder = ModuleType(_TENSORFLOW)
    try:
        sys.modules.setdefault(_TENSORFLOW, placeholder)
        _extend_without_imports(items, more)
    finally:
        if _TENSORFLOW in sys.modules and sys.modules[_TENSORFLOW] is placeholder:  # Atomic.
            del sys.modules[_TENSORFLOW]


def any_is_open() -> bool:
    return bool(find("profiler", "TraceMe", "is_enabled")())


def module_of(executable: Any) -> Any:
    """Return the optimised HLO module of an executable, or None. It holds the constants too."""
    return next(iter(executable.hlo_modules()), None)


def platform_of(client: Any) -> str:
    return str(client.platform)


def accelerator_devices() -> list[Any]:
    return [device for client in _accelerators() for device in client.local_devices()]


def _accelerators() -> list[Any]:
    return [client for client in started_backends() if platform_of(client) != "cpu"]


class Outline(NamedTuple):
    name: str
    nbytes: int  # Of its module, with the constants.


# A plugin serialises a module twice and builds it anew each time that it is asked for. So each
# executable is asked for its name only once. It takes no weak reference, so the key is its `id`
# with its fingerprint.
_outlines: dict[tuple[int, Any], Outline] = {}


def accelerator_programs() -> dict[object, Outline]:
    """Return the programs that JAX still has on accelerators, each under a key that lasts."""
    return {key: outline for key, _, outline in _outlined()}


def _outlined() -> list[tuple[tuple[int, Any], Any, Outline]]:
    found = []
    for executable in (one for client in _accelerators() for one in client.live_executables()):
        outline = _outlines.get(key := (id(executable), executable.fingerprint))
        with ignoring(RuntimeError):  # Protobuf refuses a module of over 2 GB.
            if outline is None and (module := module_of(executable)) is not None:
                outline = Outline(module.name, len(module.as_serialized_hlo_module_proto()))
        if outline is not None:
            found.append((key, executable, outline))
    _outlines.clear()
    _outlines.update((key, outline) for key, _, outline in found if key[1])
    return found


class _LazyModule:
    """A module that is fetched once more than its name is wanted."""

    def __init__(self, executable: Any, name: str) -> None:
        self._executable, self.name = executable, name

    @cached_property
    def _module(self) -> Any:
        return module_of(self._executable)

    def as_serialized_hlo_module_proto(self) -> bytes:
        return bytes(self._module.as_serialized_hlo_module_proto())

    def to_string(self) -> str:
        return str(self._module.to_string())


def live_programs() -> Iterator[tuple[Any, Any]]:
    """Yield each executable that JAX still has, with its module."""
    for _, executable, outline in _outlined():
        yield executable, _LazyModule(executable, outline.name)
    for executable in cpu_executables():
        if (module := module_of(executable)) is not None:
            yield executable, module


def cpu_executables() -> list[Any]:
    clients = [client for client in started_backends() if platform_of(client) == "cpu"]
    return [executable for client in clients for executable in client.live_executables()]
