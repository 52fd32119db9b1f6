"""Line events on the user's code, from whichever mechanism this Python has.

Python calls these callbacks at places where it would never run a signal handler, such as between
the end of a `with` block and its `__exit__`, and inside finalizers. So each of them puts off an
interrupt until the next place where it would have struck without them.
"""

import inspect
import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, Protocol

from nbprof._frames import Classifier, foreign_frames
from nbprof._interrupts import atomic_entry, postpone

_SUSPENDS = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_MAX_WATCHED = 20_000
_MAX_ENTRIES = 1000
_WAIT, _NOTIFY = threading.Condition.wait.__code__, threading.Condition.notify.__code__


class Listener(Protocol):
    """The first two return whether to silence the event until the next `rearm`."""

    def on_line(self, returning: bool) -> bool: ...

    def on_overhead(self) -> bool: ...

    def on_fault(self, error: Exception) -> None:
        """Raises `error` again if it is an interrupt."""


class EntryListener(Protocol):
    """Hears of the functions by which the user's code goes into JAX's."""

    is_measuring: bool

    def is_called_by_user(self, frame: FrameType) -> bool:
        """Tell whether a function that has not run before is such an entry."""

    def on_entry(self, frame: FrameType, *, is_leaving: bool) -> None:
        """An entry begins or ends, though JAX itself may have called it this time."""

    def on_traced_call(self, frame: FrameType) -> bool:
        """Any function that is not the user's begins. Return whether it is an entry."""


class OtherThreads(Protocol):
    """Hears of the threads that are not profiled, and of host callbacks on any thread.

    Those that return a bool tell whether to silence the event, as for `Listener`.
    """

    is_in_callback: bool  # The profiled thread is running one, inside a program.

    def use(self, events: "LineEvents") -> None: ...

    def visit(self, is_prompt: bool) -> None:
        """The line sampler is awake, with or without having waited for the GIL."""

    def on_line(self, code: CodeType, returning: bool) -> bool: ...

    def on_overhead(self) -> bool: ...

    def on_silenced(self, code: CodeType) -> None:
        """The profiled thread has silenced a line of `code`, and so for all threads."""

    def on_condition(self, condition: int, *, is_waiting: bool) -> bool:
        """Any thread waits for the `threading.Condition` with this id, or notifies it."""


class LineEvents:
    """No events at all, for when a debugger or a coverage tool holds the mechanism."""

    is_exact = False
    silences_each_line = False  # So that the other lines still have their events.

    def start(self) -> None: ...

    def rearm(self) -> bool:
        """Bring back the silenced events, on the profiled thread. Return whether they will come."""
        return False

    def rearm_from_any_thread(self) -> None:
        """Do the same if that needs nothing of the profiled thread."""

    def watch(self, code: CodeType) -> None:
        """Have events for a function of the user's that another thread is in the middle of."""

    def is_silenced(self, code: CodeType) -> bool:
        return False

    def follow_this_thread(self) -> Callable[[], None] | None:
        """Have events for the functions that the caller calls next. Return what ends that."""
        return None

    def watch_entry(self, code: CodeType) -> bool:
        """Have events for an entry into JAX, and return whether it had none so far."""
        return False

    def rearm_entries(self, is_entry: Callable[[FrameType], bool]) -> None:
        """Bring back the events of entries, which are silenced while nothing is measured."""

    def stop(self) -> bool:
        """Stop the events, and return whether nobody has taken them over meanwhile."""
        return True


def choose_events(
    listener: Listener, entries: EntryListener, others: OtherThreads, classifier: Classifier
) -> LineEvents:
    if sys.version_info >= (3, 12):
        for tool in (4, 3):  # The ids that Python reserves for nobody.
            if sys.monitoring.get_tool(tool) is None:
                return _Monitoring(listener, entries, others, classifier, tool)
    elif sys.gettrace() is None:
        return _Tracing(listener, entries, others, classifier)
    return LineEvents()


@atomic_entry
def _handle(error: BaseException, listener: Listener) -> None:
    try:
        if not isinstance(error, Exception):
            raise error
        listener.on_fault(error)
    except BaseException as interrupt:
        postpone(interrupt)


class _Monitoring(LineEvents):
    """Python 3.12 and later."""

    is_exact = silences_each_line = True

    def __init__(
        self,
        listener: Listener,
        entries: EntryListener,
        others: OtherThreads,
        classifier: Classifier,
        tool: int,
    ) -> None:
        self._monitoring: Any = getattr(sys, "monitoring")  # noqa: B009
        self._listener, self._classifier, self._tool = listener, classifier, tool
        # By id, because code objects from different files can be equal.
        self._watched: dict[int, CodeType] = {}
        self._silenced: dict[int, CodeType] = {}
        self._entries, self._others = entries, others
        # An entry's own start event is disabled for good, so that of its first line stands in.
        self._first_lines: dict[int, int] = {}
        self._silenced_entries: dict[int, CodeType] = {}
        self._callbacks: dict[int, Any] = {}
        self._is_running = False

    def start(self) -> None:
        monitoring, listener, silenced = self._monitoring, self._listener, self._silenced
        events, disable = monitoring.events, monitoring.DISABLE
        profiled, get_ident = threading.get_ident(), threading.get_ident
        entries, others, first_lines = self._entries, self._others, self._first_lines

        @atomic_entry
        def on_entry(code: CodeType, offset: int) -> object:
            try:
                if not self._watch(code) and entries.is_called_by_user(sys._getframe(1)):
                    self.watch_entry(code)
            except BaseException as error:
                _handle(error, listener)
                return None
            return disable

        @atomic_entry
        def on_event(code: CodeType, place: int, *returned: object) -> object:
            try:
                if id(code) in first_lines:
                    if not returned and place != first_lines[id(code)]:
                        return disable
                    if code is _WAIT or code is _NOTIFY:
                        condition = id(sys._getframe(1).f_locals["self"])
                        if not others.on_condition(condition, is_waiting=code is _WAIT):
                            return None
                        silenced[id(code)] = code
                        return disable
                    if not entries.is_measuring:
                        self._silenced_entries[id(code)] = code
                        return disable
                    entries.on_entry(sys._getframe(1), is_leaving=bool(returned))
                    return None
                is_ours, returns = (
                    get_ident() == profiled and not others.is_in_callback,
                    bool(returned),
                )
                if listener.on_line(returns) if is_ours else others.on_line(code, returns):
                    silenced[id(code)] = code
                    if is_ours:
                        others.on_silenced(code)
                    return disable
            except BaseException as error:
                _handle(error, listener)
            return None

        self._callbacks = dict.fromkeys([events.PY_START, events.PY_RESUME], on_entry)
        self._callbacks |= dict.fromkeys([events.LINE, events.PY_RETURN, events.PY_YIELD], on_event)
        self._is_running = True
        monitoring.use_tool_id(self._tool, "nbprof")
        for event, callback in self._callbacks.items():
            monitoring.register_callback(self._tool, event, callback)
        monitoring.restart_events()  # Or the entries that an earlier session disabled stay so.
        monitoring.set_events(self._tool, events.PY_START | events.PY_RESUME)
        for frame in foreign_frames():
            self._watch(frame.f_code)
        self.watch_entry(_WAIT)
        self.watch_entry(_NOTIFY)

    def rearm(self) -> bool:
        self._rearm(self._silenced)
        return True

    def rearm_from_any_thread(self) -> None:
        self.rearm()

    def watch(self, code: CodeType) -> None:
        if id(code) not in self._watched:
            self._watch(code)

    def is_silenced(self, code: CodeType) -> bool:
        return id(code) in self._silenced

    def follow_this_thread(self) -> Callable[[], None]:
        self.rearm()
        return lambda: None

    def watch_entry(self, code: CodeType) -> bool:
        if id(code) in self._watched or len(self._first_lines) >= _MAX_ENTRIES:
            return False
        header = code.co_firstlineno
        lines = (line for *_, line in code.co_lines() if line and line != header)
        self._first_lines[id(code)], self._watched[id(code)] = next(lines, header), code
        self._set_events(code, self._events_of(code))
        return True

    def rearm_entries(self, is_entry: Callable[[FrameType], bool]) -> None:
        self._rearm(self._silenced_entries)

    def stop(self) -> bool:
        self._is_running = False
        if self._callbacks and self._monitoring.get_tool(self._tool) == "nbprof":
            self._monitoring.set_events(self._tool, 0)
            for event in self._callbacks:
                self._monitoring.register_callback(self._tool, event, None)
            for code in list(self._watched.values()):
                self._monitoring.set_local_events(self._tool, code, 0)
            self._watched, self._callbacks = {}, {}  # Atomic with the next.
            self._monitoring.free_tool_id(self._tool)
        return True

    def _watch(self, code: CodeType) -> bool:
        """Return whether the code is the user's."""
        if (is_users := self._classifier.is_user(code)) and len(self._watched) < _MAX_WATCHED:
            self._watched[id(code)] = code
            self._set_events(code, self._events_of(code))
        return is_users

    def _rearm(self, silenced: dict[int, CodeType]) -> None:
        for key, code in silenced.copy().items():
            self._set_events(code, 0)
            self._set_events(code, self._events_of(code))
            silenced.pop(key, None)

    def _set_events(self, code: CodeType, events: int) -> None:
        if self._is_running:  # Atomic with the next, since another thread may stop the events.
            self._monitoring.set_local_events(self._tool, code, events)

    def _events_of(self, code: CodeType) -> int:
        events = self._monitoring.events
        if code is _WAIT or code is _NOTIFY:
            return int(events.LINE)
        # The time that a coroutine is suspended belongs to its `await`.
        yields = 0 if code.co_flags & _SUSPENDS else events.PY_YIELD
        return int(events.LINE | events.PY_RETURN | yields)


class _Tracing(LineEvents):
    """Python 3.11, where a trace function slows all code, and so is taken off as a whole.

    Only the profiled thread can put it back, which it does at the end of a JAX event, or when
    the sampler asks for that.
    """

    is_exact = True

    def __init__(
        self,
        listener: Listener,
        entries: EntryListener,
        others: OtherThreads,
        classifier: Classifier,
    ) -> None:
        self._listener, self._entries, self._classifier = listener, entries, classifier
        self._others, self._ident = others, threading.get_ident()
        self._is_running = self._is_silenced = self._was_taken = False
        # Python borrows this, and then makes a frame. That can run a finalizer, whose events
        # can take the function off (`call_trace` in ceval.c). It must not be freed by that.
        self._trace_function, self._trace_of_callback = self._on_call, self._on_event_in_callback

    def start(self) -> None:
        self._is_running = self._is_silenced = True
        self.rearm()

    def rearm(self) -> bool:
        if (present := sys.gettrace()) is self._trace_function:
            return True
        self._was_taken |= present is not None or not self._is_silenced
        if present is not None or not self._is_running:
            return False
        for frame in foreign_frames():  # Those that began meanwhile have no trace function.
            if frame.f_trace is None and self._classifier.is_user(frame.f_code):
                frame.f_trace = self._on_event
        self._is_silenced = False
        sys.settrace(self._trace_function)
        return True

    def rearm_entries(self, is_entry: Callable[[FrameType], bool]) -> None:
        if sys.gettrace() is self._trace_function:
            for frame in foreign_frames():
                if frame.f_trace is None and is_entry(frame):
                    frame.f_trace = self._on_entry_event

    def stop(self) -> bool:
        was_running, self._is_running = self._is_running, False
        if threading.get_ident() == self._ident:
            if sys.gettrace() is self._trace_function:
                self._silence()
            self._was_taken |= was_running and not self._is_silenced
            for frame in foreign_frames():
                if frame.f_trace in (self._on_event, self._on_entry_event):
                    frame.f_trace = None
        return not self._was_taken

    def follow_this_thread(self) -> Callable[[], None] | None:
        if (before := sys.gettrace()) not in (None, self._trace_function):
            return None

        def restore() -> None:
            if sys.gettrace() in (None, self._trace_of_callback):
                sys.settrace(before)

        sys.settrace(self._trace_of_callback)
        return restore

    def _silence(self) -> None:
        if sys.gettrace() is self._trace_function:
            self._is_silenced = True
            sys.settrace(None)

    @atomic_entry
    def _on_call(self, frame: FrameType, event: str, arg: object) -> Any:
        try:
            if self._is_running and self._classifier.is_user(frame.f_code):
                return self._on_event
            if not self._is_running or self._listener.on_overhead():
                self._silence()
            elif self._entries.is_measuring and self._entries.on_traced_call(frame):
                return self._on_entry_event
        except BaseException as error:
            _handle(error, self._listener)
        return None

    @atomic_entry
    def _on_event_in_callback(self, frame: FrameType, event: str, arg: object) -> Any:
        try:
            if event == "call" and self._is_running and self._classifier.is_user(frame.f_code):
                return self._trace_of_callback
            is_over = not self._is_running or (
                self._others.on_overhead()
                if event == "call"
                else self._others.on_line(frame.f_code, event == "return")
            )
            if is_over and sys.gettrace() is self._trace_of_callback:
                sys.settrace(None)
        except BaseException as error:
            _handle(error, self._listener)
        return None

    @atomic_entry
    def _on_entry_event(self, frame: FrameType, event: str, arg: object) -> None:
        try:
            if event == "return" and self._is_running and self._entries.is_measuring:
                self._entries.on_entry(frame, is_leaving=True)
        except BaseException as error:
            _handle(error, self._listener)

    @atomic_entry
    def _on_event(self, frame: FrameType, event: str, arg: object) -> None:
        try:
            returning = event == "return" and not frame.f_code.co_flags & _SUSPENDS
            is_ours = self._is_running and threading.get_ident() == self._ident
            if is_ours and (returning or event == "line") and self._listener.on_line(returning):
                self._silence()
        except BaseException as error:
            _handle(error, self._listener)
