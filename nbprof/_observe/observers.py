"""Tells observers the begin and the end of what happens, while it happens."""

import atexit
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from time import perf_counter_ns
from types import TracebackType
from typing import Any, Self

from nbprof._frames import Classifier
from nbprof._interrupts import atomic_entry, is_interrupt, run_all
from nbprof._jax import context, hooks, stacks
from nbprof._jax.calls import Call, Handler, Listener, Topic
from nbprof._jax.threads import guarded
from nbprof._model import Kind, Location

_EVENT_TOPICS = (
    *(Topic.CALL, Topic.EXECUTE, Topic.PHASE, Topic.SYNC, Topic.PUT, Topic.RESHARD),
    *(Topic.CALLBACK, Topic.SPAN, Topic.MARK),
)
_MAX_LOCATIONS = 50_000

present: list["Observer"] = []


class Section:
    """An event that has begun. Whoever was told so is also told of its end."""

    __slots__ = ("end_ns", "kind", "location", "name", "start_ns", "thread")

    def __init__(self, kind: Kind, name: str, location: Location) -> None:
        self.kind, self.name, self.location = kind, name, location
        self.thread, self.start_ns, self.end_ns = threading.get_ident(), perf_counter_ns(), 0


class Observer:
    """What `subscribe` and `atrace` return. It listens until `close`, or the end of its `with`.

    The methods that a subclass fills in run under the re-entry guard, so what they do is not
    told. `_end` is called at least once for each `_begin`, even after `close`.
    """

    closed = False

    def __init__(self) -> None:
        self._classifier = Classifier()
        self._locations: dict[stacks.Stack, Location] = {}
        self._gaps: set[str] = set()
        handlers: dict[Topic, list[Handler]] = {topic: [self._on_event] for topic in _EVENT_TOPICS}
        handlers[Topic.COUNTER] = [lambda call: self._count(*call.args)]
        self._listener = Listener(handlers, self._drop, self._on_gap)
        self._closing_steps = (self._leave, lambda: guarded(self._finish))

    def listen(self) -> Self:
        try:
            present.append(self)
            hooks.listen(self._listener)
        except BaseException:
            self.close()
            raise
        return self

    @atomic_entry
    def close(self) -> None:
        """Stop listening, and end what is still open. Closing again does nothing."""
        self.closed = True
        run_all([*self._closing_steps], self._drop)

    def __enter__(self) -> Self:
        return self

    @atomic_entry
    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()

    def _begin(self, section: Section) -> None: ...

    def _end(self, section: Section) -> None: ...

    def _count(self, name: str, value: Any) -> None: ...

    def _finish(self) -> None:
        """End the sections that are open."""

    def _drop(self, error: Exception) -> None:
        """Stop after `error`, with a warning and no further word to whoever raised it."""
        raise NotImplementedError

    def _abandon(self) -> None:
        """Go quiet in a forked child, where the open sections are the parent's."""
        raise NotImplementedError

    def _leave(self) -> None:
        self.closed = True
        present[:] = [other for other in present if other is not self]
        hooks.stop_listening(self._listener)

    def _on_event(self, call: Call) -> Iterator[None]:
        if (named := _kind_and_name(call)) is None:
            return
        section = Section(*named, self._locate(call.stack))
        try:
            self._begin(section)
            yield
        finally:
            try:
                section.end_ns = perf_counter_ns()
                self._end(section)
            except BaseException as error:
                if is_interrupt(error):  # An observer that has heard already takes no notice.
                    section.end_ns = section.end_ns or perf_counter_ns()
                    self._end(section)
                raise

    def _locate(self, stack: stacks.Stack) -> Location:
        if (location := self._locations.get(stack)) is None:
            if len(self._locations) >= _MAX_LOCATIONS:
                self._locations.clear()
            location = self._locations[stack] = self._classifier.locate(stacks.raw_frames(stack))
        return location

    def _on_gap(self, topic: Topic | None, note: str) -> None:
        if note not in self._gaps:
            self._gaps.add(note)
            warn(f"Observers will miss events. {note}")


def _kind_and_name(call: Call) -> tuple[Kind, str] | None:
    """Return what an observer is told of a call, or None if it is told nothing."""
    outer = call.outer
    if call.kind is Kind.OP:
        # Under grad and vmap a call hands over to another of its name.
        is_inner = outer is not None and (outer.kind, outer.name) == (Kind.OP, call.name)
        if is_inner or (context.is_tracing() and context.is_staging()):
            return None
    elif call.kind is Kind.COMPILE and call.detail != "compile":
        # Each jnp function inside a traced one is traced too.
        while outer is not None and outer.kind is not Kind.COMPILE:
            outer = outer.outer
        return None if outer else (Kind.OTHER, f"{call.detail} {call.name}")
    return None if call.kind is None else (call.kind, call.name)


def warn(message: str) -> None:
    """Warn at the user's line, and never raise: `-W error` must not fail the observed code."""
    frame, level, classifier = sys._getframe(), 1, Classifier()
    while frame.f_back is not None and not classifier.is_user(frame.f_code):
        frame, level = frame.f_back, level + 1
    try:
        warnings.warn(message, RuntimeWarning, stacklevel=level)
    except RuntimeWarning as warning:
        warnings.showwarning(warning, RuntimeWarning, frame.f_code.co_filename, frame.f_lineno)


def _leave_child_alone() -> None:
    while present:
        present.pop()._abandon()


def _close_all() -> None:
    for observer in present[::-1]:
        observer.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_child_alone)
atexit.register(_close_all)  # Before Python takes apart the modules that the hooks need.
