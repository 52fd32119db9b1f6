"""Observers that are the user's own functions."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from threading import get_ident
from time import perf_counter_ns

from nbprof._errors import OptionError
from nbprof._frames import Classifier, walk_traceback
from nbprof._model import Kind, Location
from nbprof._observe import observers
from nbprof._observe.observers import Observer, Section

_KIND_NAMES = {kind: kind.name.lower() for kind in Kind}


@dataclass(frozen=True, slots=True)
class Event:
    """What an observer is told of a begin or an end. The two differ in `duration_ns` alone.

    Attributes:
        kind: One of op, span, compile, sync, transfer, callback, mark and other.
        thread: The `threading.get_ident()` of the thread that it began on.
        start_ns: On the clock of `time.perf_counter_ns`.
        duration_ns: Its time on the host, or None at the begin.
        location: The innermost line of the user's own code.
    """

    name: str
    kind: str
    thread: int
    start_ns: int
    duration_ns: int | None
    location: Location


Callback = Callable[[Event], object]


def subscribe(begin: Callback | None = None, end: Callback | None = None) -> Observer:
    """Call `begin` before each op, span, compile, sync and transfer, and `end` after it.

    Each gets an `Event`, on the thread that does the work, with or without a running profile.
    An observer that raises is removed with a warning. Returns a handle with `close()`, which
    is also a context manager.
    """
    for name, function in [("begin", begin), ("end", end)]:
        if function is not None and not callable(function):
            raise OptionError(f"{name} must be a function that takes an Event, not {function!r}.")
        if inspect.iscoroutinefunction(function):
            raise OptionError(f"{name} is async, but nothing would await it. Give a plain def.")
    return Subscription(begin, end).listen()


class Subscription(Observer):
    """Whoever takes a section out of `_open` tells its end, so that is told once."""

    def __init__(self, begin: Callback | None, end: Callback | None) -> None:
        super().__init__()
        self._on_begin, self._on_end = begin, end
        self._open: dict[Section, None] = {}
        self._busy: set[int] = set()  # The threads that are inside one of the functions.

    def __repr__(self) -> str:
        return f"<nbprof observer{', closed' if self.closed else ''}>"

    def _begin(self, section: Section) -> None:
        try:
            self._busy.add(section.thread)
            if not self.closed:
                # The event is made first, so that no interrupt comes between the next two steps.
                event = self._on_begin and _event(section, None)
                self._open[section] = None
                if event and (function := self._on_begin):
                    function(event)
        finally:
            self._busy.discard(section.thread)
        if self.closed:
            self._finish()

    def _end(self, section: Section) -> None:
        thread = get_ident()
        try:
            self._busy.add(thread)
            self._tell_end(section)
        finally:
            self._busy.discard(thread)
        if self.closed:
            self._finish()

    def _finish(self) -> None:
        """A thread that is inside one of the functions ends its own sections, after that."""
        for section in reversed(list(self._open)):
            if section.thread not in self._busy:
                self._tell_end(section)

    def _tell_end(self, section: Section) -> None:
        duration_ns = (section.end_ns or perf_counter_ns()) - section.start_ns
        event = self._on_end and _event(section, duration_ns)
        if section in self._open:
            del self._open[section]  # Atomic with the test.
            if event and (function := self._on_end):
                function(event)

    def _drop(self, error: Exception) -> None:
        function = self._on_begin or self._on_end
        self._abandon()
        self._leave()
        if function is not None:  # Or another thread has just said so.
            observers.warn(f"An observer was removed, because it raised {error!r}{_place(error)}.")

    def _abandon(self) -> None:
        self.closed, self._on_begin, self._on_end = True, None, None


def _event(section: Section, duration_ns: int | None) -> Event:
    kind = _KIND_NAMES[section.kind]
    return Event(
        section.name, kind, section.thread, section.start_ns, duration_ns, section.location
    )


def _place(error: Exception) -> str:
    place = Classifier().locate(walk_traceback(error))
    return f" in {place.function} ({place})" if place.line else ""
