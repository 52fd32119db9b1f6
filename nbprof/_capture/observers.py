"""Tells observers the begin and the end of what happens, while it happens."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Hashable
from time import perf_counter_ns
from types import TracebackType
from typing import Any, Self

from nbprof._capture import jax_internals, sources
from nbprof._capture.patches import hide_frame
from nbprof._capture.sources import hearing
from nbprof._events import Hub, Subscriber, raw_frames
from nbprof._frames import Classifier
from nbprof._model import Kind, Location


class Observer:
    """What `subscribe` and `atrace` return. It listens until `close`, or the end of its `with`.

    `_end` is called at least once for each `_begin`, even after `close`.
    """

    closed = False

    def close(self) -> None:
        """Stop listening, and end what is still open. Closing again does nothing."""
        self._leave()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()

    def _begin(self, section: "Section") -> None: ...

    def _end(self, section: "Section") -> None: ...

    def _count(self, name: str, value: Any) -> None: ...

    def _drop(self, error: Exception) -> None:
        """Stop after `error`, with a warning and no further word to whoever raised it."""
        raise NotImplementedError

    def _abandon(self) -> None:
        """Go quiet in a forked child, where the open sections are the parent's."""
        raise NotImplementedError

    def _leave(self) -> None:
        global _relay
        with _lock:
            self.closed = True
            if (relay := _relay) and self in relay.observers:
                relay.observers = tuple(other for other in relay.observers if other is not self)
                if not relay.observers:
                    _relay = None
                    sources.remove_standing(relay)


class _Thread(threading.local):
    call = ""  # The name of the innermost running call.

    def __init__(self) -> None:
        self.phases: list[Section | None] = []


class Section:
    """Something that has begun. Whoever was told so is also told of its end."""

    __slots__ = ("_relay", "_told", "end_ns", "kind", "location", "name", "start_ns", "thread")

    def __init__(self, relay: "_Relay", kind: Kind, name: str) -> None:
        self._relay, self.kind, self.name, self.location = relay, kind, name, relay.locate()
        self._told: list[Observer] = []
        self.thread, self.start_ns, self.end_ns = threading.get_ident(), perf_counter_ns(), 0

    def begin(self) -> Self:
        try:
            for observer in self._relay.observers:
                self._told.append(observer)
                tell(observer, observer._begin, self)
        except BaseException:  # An interrupt, after which the work never starts.
            self.end()
            raise
        return self

    def end(self) -> None:
        try:
            self.end_ns = self.end_ns or perf_counter_ns()
            while self._told:
                tell(observer := self._told[-1], observer._end, self)
                del self._told[-1]
        except BaseException:  # An interrupt. An observer that has heard already takes no notice.
            self.end()
            raise


class _Relay(Subscriber):
    """Keeps the hooks in place while there are observers."""

    def __init__(self) -> None:
        self.observers: tuple[Observer, ...] = ()
        self.thread = _Thread()
        self._classifier = Classifier()
        self._gaps: set[str] = set()

    def join(self, hub: Hub) -> None:
        self._hub = hub
        self._locations: dict[Hashable, Location] = {}

    def locate(self) -> Location:
        hub = self._hub
        if (location := self._locations.get(stack := hub.read_stack())) is None:
            whole = hub.whole(stack)
            location = self._classifier.locate(raw_frames(whole))
            if whole is stack:
                self._locations[stack] = location
        return location

    def open(self, kind: Kind, name: str) -> Section | None:
        if hearing.is_off:
            return None
        try:
            return Section(self, kind, name).begin()
        except Exception as error:
            self._hub.fail(error)
            return None

    def around_calls(self, call: Callable[..., Any]) -> Callable[..., Any]:
        hub, thread = self._hub, self.thread
        not_tracing = jax_internals.find("trace_state_clean")
        context = jax_internals.find("trace_context")

        def observed_call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
            outer, section = thread.call, None
            try:
                # A call that is being traced launches nothing.
                if not_tracing() or not jax_internals.is_staging(context):
                    name = jax_internals.pmapped_name(function) or getattr(function, "__name__", "")
                    name = str(name or jax_internals.function_name(function))
                    # Under grad and vmap a call hands over to another of its name.
                    if name != outer:
                        section, thread.call = self.open(Kind.OP, name), name
            except Exception as error:
                hub.fail(error)
            try:
                return call(function, *args, **kwargs)
            except BaseException as error:
                hide_frame(error)
                raise
            finally:
                thread.call = outer
                if section:
                    section.end()

        return observed_call

    def on_gap(self, note: str) -> None:
        if note not in self._gaps:
            self._gaps.add(note)
            warn(f"Observers will miss events. {note}")


_lock = threading.RLock()
_relay: _Relay | None = None


def add(observer: Observer) -> None:
    global _relay
    with _lock:
        if (relay := _relay) is None:
            sources.add_standing(relay := _Relay())
        relay.observers += (observer,)
        _relay = relay


def present() -> tuple[Observer, ...]:
    return relay.observers if (relay := _relay) else ()


def begin(kind: Kind, name: str) -> Section | None:
    """Tell the observers, if there are any, that work is about to start."""
    return None if (relay := _relay) is None else relay.open(kind, name)


def begin_phase(verb: str, name: str) -> None:
    """Begin to trace, lower or compile. Only the last is a compile: the others can stand alone."""
    if relay := _relay:
        phases = relay.thread.phases
        if verb == "compile":
            phases.append(relay.open(Kind.COMPILE, name))
        else:  # Each jnp function inside a traced one is traced too.
            phases.append(None if phases else relay.open(Kind.OTHER, f"{verb} {name}"))


def end_phase() -> None:
    if (relay := _relay) and relay.thread.phases and (section := relay.thread.phases.pop()):
        section.end()


def count(name: str, value: Any) -> None:
    if not hearing.is_off:
        for observer in present():
            tell(observer, observer._count, name, value)


def tell(observer: Observer, method: Callable[..., None], *args: Any) -> None:
    """Call a method of `observer`, whose errors must not reach the observed code."""
    # `unheard`, written out for speed: what an observer itself does is not told.
    was_off, hearing.is_off = hearing.is_off, True
    try:
        method(*args)
    except Exception as error:
        observer._drop(error)
    finally:
        hearing.is_off = was_off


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
    global _lock, _relay
    for observer in present():
        observer._abandon()
    _lock, _relay = threading.RLock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_child_alone)
