"""Who this process is in its job. The profiled code may still join one, or leave it."""

import functools
import hashlib
import itertools
import os
import socket
import time
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter_ns
from typing import Any

import numpy as np

from nbprof._capture import jax_internals, sources
from nbprof._capture.cluster.meetings import Meetings
from nbprof._capture.patches import Patches, hide_frame
from nbprof._events import Hub, ThreadState
from nbprof._model import Trace
from nbprof._model.processes import Processes, Tickets

_BORN_UNIX_NS = time.time_ns() - time.process_time_ns()
_captures = itertools.count(1)


class Member:
    def __init__(self, hub: Hub) -> None:
        self.on_join: Callable[[ThreadState], None] = lambda profiled: None
        self._note, self._thread = hub.note, hub.local.thread
        self._capture = next(_captures)
        self._rank, self._size = 0, 1
        self._meetings: Meetings | None = None
        self._patches = Patches()
        self._finished = False

    def start(self) -> None:
        sources.when_jax_is_imported(self._attach, self._patches, self._fail)

    def stop(self) -> None:
        self._finished = True
        self._patches.undo()
        self._leave()

    def abandon(self) -> None:
        self._meetings = None
        self._patches.undo()

    def stamp(self, trace: Trace, origin_ns: int) -> Trace:
        """Return `trace`, which begins at `origin_ns`, with what a merge needs to know."""
        meetings, in_job = self._meetings, self._size > 1
        texts = {
            "job": meetings.job if meetings else "",
            "host": socket.gethostname() if in_job else "",
            "machine": _machine(),
        }
        strings = [*trace.strings, *(t for t in texts.values() if t not in trace.strings)]
        process = Processes.of(
            1,
            rank=self._rank,
            size=self._size,
            capture=self._capture,
            finished=self._finished,
            monotonic_ns=origin_ns,
            unix_ns=time.time_ns() - perf_counter_ns() + origin_ns,
            born_unix_ns=_BORN_UNIX_NS,
            **{name: strings.index(text) for name, text in texts.items()},
        )
        drawn = np.array(meetings.tickets[:] if meetings else [], np.int64).reshape(-1, 3)
        start_ns, end_ns = drawn.T[1:] - origin_ns
        return replace(
            trace,
            strings=strings,
            processes=process,
            tickets=Tickets.of(len(drawn), number=drawn[:, 0], start_ns=start_ns, end_ns=end_ns),
            tracks=replace(trace.tracks, process=np.full(len(trace.tracks), self._rank, np.int32)),
        )

    def _attach(self) -> None:
        state = jax_internals.find("distributed_state")
        join = functools.partial(self._join, state)
        self._patches.wrap(state, "initialize", lambda call: _between(lambda: None, call, join))
        self._patches.wrap(
            state, "shutdown", lambda call: _between(self._leave, call, lambda: None)
        )
        join()

    def _join(self, state: Any) -> None:
        try:
            if state.client is not None and state.num_processes > 1:
                self._rank, self._size = state.process_id, state.num_processes
                self._meetings = Meetings(state.client, self._size)
                self._meetings.start()
                self.on_join(self._thread)
        except Exception as error:
            self._fail(error)

    def _leave(self) -> None:
        try:
            if self._meetings is not None:
                self._meetings.leave()
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._note(f"nbprof cannot follow jax.distributed here: {error!r}.")


def _between(
    before: Callable[[], None], call: Callable[..., Any], after: Callable[[], None]
) -> Callable[..., Any]:
    @functools.wraps(call)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        before()
        try:
            result = call(*args, **kwargs)
        except BaseException as error:
            hide_frame(error)
            raise
        after()
        return result

    return wrapper


@functools.cache
def _machine() -> str:
    """Return a name for the monotonic clock, which is new with each boot and time namespace."""
    try:
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            name = file.read()
        if os.path.islink(namespace := b"/proc/self/ns/time"):
            name += os.readlink(namespace)
    except OSError:
        return ""
    return hashlib.sha256(name).hexdigest()[:16]
