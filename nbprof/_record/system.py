"""What Python and Linux tell about any thread. Nothing here takes a lock or keeps an object."""

import ctypes
import functools
import operator
import os
import sys
import time
from importlib import import_module
from typing import Any, NamedTuple

from nbprof._interrupts import is_interrupt, results_of, without_collector
from nbprof._jax.cpython import api
from nbprof._jax.threads import ACTIVE, FOREIGN, listed_name

IS_LINUX = sys.platform == "linux"
UNKNOWN = -1
# Parts of the names of the functions in which Linux has a thread wait.
LOCK_CHANNEL = b"futex"  # Also for the GIL.
_PROCESS_CHANNELS = (b"pipe", b"unix_stream", b"do_wait")

_FACTS = operator.attrgetter("_native_id", "_ident", "_name")
_resource = import_module("resource") if IS_LINUX else None


def python_threads() -> dict[int, tuple[int, str]]:
    """Return the ident and the name of each thread that `threading` runs, by the system's id."""
    # Atomic, so that the last reference to a `Thread` is never dropped here.
    listings = map(list, map(map, [_FACTS], results_of(ACTIVE.values)))
    rows = next(without_collector(listings) if sys.version_info < (3, 12) else listings)
    return {
        task: (ident, listed_name(name, task))
        for task, ident, name in rows
        if not name.startswith(FOREIGN)
    }


def cpu_ns(task: int) -> int:
    """Return how long a thread has run, or UNKNOWN.

    `time.pthread_getcpuclockid` can crash once its thread has ended. The id of the clock is
    therefore made as by `make_thread_cpuclock` in Linux's posix-timers.h.
    """
    try:
        return time.clock_gettime_ns(~task << 3 | 6) if IS_LINUX else UNKNOWN
    except OSError as error:
        if is_interrupt(error):
            raise
        return UNKNOWN


def wait_channel(task: int) -> bytes:
    """Return the name of the function of Linux in which a thread sleeps, or nothing."""
    return _read(task, "wchan").removeprefix(b"0")


def waits_for_process(channel: bytes) -> bool:
    """Newer kernels wait for a lock in `futex_do_wait`, and all wait for a child in `do_wait`."""
    return LOCK_CHANNEL not in channel and any(name in channel for name in _PROCESS_CHANNELS)


def outlasts_gil_wait(ns: int) -> bool:
    """A thread that waits for the GIL looks as if it waited for a lock, but wakes within `ns`."""
    return ns > 2e9 * sys.getswitchinterval()


class Schedule(NamedTuple):
    queued_ns: int = 0  # Ready to run, but with no core.
    turns: int = 0  # On a core.

    def since(self, before: "Schedule") -> "Schedule":
        return Schedule(self.queued_ns - before.queued_ns, self.turns - before.turns)


def schedule(task: int) -> Schedule:
    return Schedule(*map(int, _read(task, "schedstat").split()[1:3]))


def _read(task: int, name: str) -> bytes:
    """`os.read` would let go of the GIL, and change the very thing that is being looked at."""
    if not IS_LINUX:
        return b""
    open_, read, close = _file_functions()
    buffer, path = ctypes.create_string_buffer(100), f"/proc/self/task/{task}/{name}".encode()
    descriptors: list[int] = []
    try:
        descriptors += map(open_, [path], [os.O_RDONLY | os.O_CLOEXEC])  # Atomic, unlike a call.
        return buffer.value if read(descriptors[0], buffer, len(buffer) - 1) > 0 else b""
    finally:
        descriptors[:] = map(close, descriptors)


@functools.cache
def _file_functions() -> tuple[Any, Any, Any]:
    return (
        api("open", ctypes.c_int, ctypes.c_char_p, ctypes.c_int),
        api("read", ctypes.c_ssize_t, ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t),
        api("close", ctypes.c_int, ctypes.c_int),
    )


def own_sleeps() -> int:
    """Return how often the calling thread has gone to sleep, or UNKNOWN."""
    return int(_resource.getrusage(_resource.RUSAGE_THREAD).ru_nvcsw) if _resource else UNKNOWN
