"""Line events on the user's code, from whichever mechanism this Python has."""

import ctypes
import inspect
import sys
import threading
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any, Protocol

from nbprof._capture import cpython
from nbprof._capture.lines.other_thread import trace_frames
from nbprof._frames import Classifier

_SUSPENDS = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Listener(Protocol):
    """Each method returns whether to silence the event until the next `rearm`."""

    def on_line(self, returning: bool) -> bool:
        """The caller's caller has reached a line, or is leaving its frame."""

    def on_overhead(self) -> bool:
        """An event has cost time without telling anything."""


class LineEvents:
    """No events at all, for when a debugger or a coverage tool holds the mechanism."""

    exact = False
    sees_new_lines = False  # While the hot ones are silenced.

    def start(self) -> None: ...

    def rearm(self) -> None:
        """Bring back the silenced events. Any thread may call this."""

    def stop(self) -> bool:
        """Stop the events, and return whether they had kept coming until now."""
        return True


def choose_events(listener: Listener, classifier: Classifier) -> LineEvents:
    if sys.version_info >= (3, 12):
        for tool in (4, 3):  # The ids that Python reserves for nobody.
            if sys.monitoring.get_tool(tool) is None:
                return _Monitoring(listener, classifier, tool)
    elif sys.gettrace() is None:
        return _Tracing(listener, classifier)
    return LineEvents()


def _running_frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        yield frame
        frame = frame.f_back


class _Monitoring(LineEvents):
    """Python 3.12 and later, where each hot line is silenced on its own."""

    exact = sees_new_lines = True

    def __init__(self, listener: Listener, classifier: Classifier, tool: int) -> None:
        self._monitoring: Any = getattr(sys, "monitoring")  # noqa: B009
        self._listener, self._classifier, self._tool = listener, classifier, tool
        # By id, because code objects from different files can be equal.
        self._watched: dict[int, CodeType] = {}
        self._silenced: dict[int, CodeType] = {}
        self._callbacks: dict[int, Any] = {}
        self._running = False

    def start(self) -> None:
        monitoring, listener, silenced = self._monitoring, self._listener, self._silenced
        events, disable = monitoring.events, monitoring.DISABLE
        profiled, get_ident = threading.get_ident(), threading.get_ident

        def on_entry(code: CodeType, offset: int) -> object:
            self._watch(code)
            return disable

        def on_line(code: CodeType, line: int) -> object:
            if listener.on_line(False) if get_ident() == profiled else listener.on_overhead():
                silenced[id(code)] = code
                return disable
            return None

        def on_return(code: CodeType, offset: int, value: object) -> object:
            if listener.on_line(True) if get_ident() == profiled else listener.on_overhead():
                silenced[id(code)] = code
                return disable
            return None

        self._callbacks = {
            events.PY_START: on_entry,
            events.PY_RESUME: on_entry,
            events.LINE: on_line,
            events.PY_RETURN: on_return,
            events.PY_YIELD: on_return,
        }
        monitoring.use_tool_id(self._tool, "nbprof")
        self._running = True
        for event, callback in self._callbacks.items():
            monitoring.register_callback(self._tool, event, callback)
        monitoring.restart_events()  # Or the entries that an earlier capture disabled stay so.
        monitoring.set_events(self._tool, events.PY_START | events.PY_RESUME)
        for frame in _running_frames():
            self._watch(frame.f_code)

    def rearm(self) -> None:
        while self._silenced and self._running:
            _, code = self._silenced.popitem()
            self._set_events(code, 0)
            self._set_events(code, self._events_of(code))

    def stop(self) -> bool:
        if self._running:
            self._running = False
            self._monitoring.set_events(self._tool, 0)
            for event in self._callbacks:
                self._monitoring.register_callback(self._tool, event, None)
            for code in list(self._watched.values()):
                self._monitoring.set_local_events(self._tool, code, 0)
            self._monitoring.free_tool_id(self._tool)
        return True

    def _watch(self, code: CodeType) -> None:
        if self._running and id(code) not in self._watched and self._classifier.is_user(code):
            self._watched[id(code)] = code
            self._set_events(code, self._events_of(code))

    def _set_events(self, code: CodeType, events: int) -> None:
        # Another thread may have stopped us since the caller looked. None runs between these lines.
        if self._running:
            self._monitoring.set_local_events(self._tool, code, events)

    def _events_of(self, code: CodeType) -> int:
        events = self._monitoring.events
        # The time that a coroutine is suspended belongs to its `await`.
        yields = 0 if code.co_flags & _SUSPENDS else events.PY_YIELD
        return int(events.LINE | events.PY_RETURN | yields)


class _Tracing(LineEvents):
    """Python 3.11, where a trace function slows all code, and so is suspended as a whole."""

    exact = True

    def __init__(self, listener: Listener, classifier: Classifier) -> None:
        self._listener, self._classifier = listener, classifier
        self._suspend = cpython.api("PyThreadState_EnterTracing", None, ctypes.c_void_p)
        self._resume = cpython.api("PyThreadState_LeaveTracing", None, ctypes.c_void_p)
        self._ident = threading.get_ident()
        self._suspended: list[int] = []  # The thread's C state, while it is suspended.
        self._running = False
        self._tracers: tuple[Any, ...] = ()
        self._local = threading.local()

    def start(self) -> None:
        listener, is_user, suspended = self._listener, self._classifier.is_user, self._suspended
        state = cpython.api("PyThreadState_Get", ctypes.c_void_p)()
        self._local.guard = _OnThreadExit(suspended)

        def suspend() -> None:
            # Suspending would stop a cProfile run as well.
            if self._running and not suspended and sys.getprofile() is None:
                self._suspend(state)
                suspended.append(state)

        def on_frame_event(frame: FrameType, event: str, arg: object) -> Any:
            if event == "line":
                silence = listener.on_line(False)
            elif event == "return" and not frame.f_code.co_flags & _SUSPENDS:
                silence = listener.on_line(True)
            else:
                silence = False
            if silence:
                suspend()
            return on_frame_event

        def on_call(frame: FrameType, event: str, arg: object) -> Any:
            if not self._running:
                sys.settrace(None)  # Stopped from another thread, which could not do this.
                return None
            if is_user(frame.f_code):
                return on_frame_event
            if listener.on_overhead():
                suspend()
            return None

        self._running, self._tracers = True, (on_call, on_frame_event)
        self._trace_running_frames()
        sys.settrace(on_call)

    def rearm(self) -> None:
        if not self._suspended:
            return
        # The GIL is not released from the test above to this call, so the state is still alive.
        state = self._suspended[0]
        del self._suspended[0]
        self._resume(state)
        self._trace_running_frames()  # Those that began while suspended have no trace function.

    def _trace_running_frames(self) -> None:
        trace_frames(self._ident, self._tracers[1], self._classifier.is_user)

    def stop(self) -> bool:
        if not self._running:
            return True
        intact = sys.gettrace() is self._tracers[0]
        self._running = False
        self.rearm()
        if threading.get_ident() != self._ident:
            return True
        if intact:
            sys.settrace(None)
        for frame in _running_frames():
            if frame.f_trace is self._tracers[1]:
                frame.f_trace = None
        return intact


class _OnThreadExit:
    """Forgets a thread's C state just before Python frees it."""

    def __init__(self, suspended: list[int]) -> None:
        self._suspended = suspended

    def __del__(self) -> None:
        self._suspended.clear()
