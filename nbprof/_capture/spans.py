"""A named stretch of time, which is also the scope of the events inside it."""

from time import perf_counter_ns
from typing import Self

from nbprof._capture import observers
from nbprof._events import Hub, Role, ThreadState
from nbprof._model import Kind


class OpenSpan:
    def __init__(self, hub: Hub, thread: ThreadState, name: str, scopes: bool) -> None:
        self._hub, self._scope = hub, name if scopes else None
        site = hub.site_here(thread, Kind.SPAN, name)
        self._section = observers.begin(Kind.SPAN, name)
        if scopes:
            thread.spans, thread.context = (*thread.spans, name), None
        hub.open_spans[self] = thread, site, perf_counter_ns()

    @classmethod
    def begin(cls, hub: Hub, name: str, *, scopes: bool = True) -> Self | None:
        """Open a span, unless a function is being traced, where time means nothing."""
        try:
            thread = hub.local.thread
            return None if is_compiling(thread) else cls(hub, thread, name, scopes)
        except Exception as error:
            hub.fail(error)
            return None

    def end(self) -> None:
        end_ns = perf_counter_ns()
        try:
            thread, site, begin_ns = self._hub.open_spans.pop(self)
            if self._scope is not None:
                # Not simply the last one: the spans of concurrent tasks end in any order.
                at = len(thread.spans) - 1 - thread.spans[::-1].index(self._scope)
                thread.spans, thread.context = thread.spans[:at] + thread.spans[at + 1 :], None
            self._hub.on_event(thread, site, Role.TIMELESS, begin_ns, end_ns, end_ns - begin_ns)
        except Exception as error:
            self._hub.fail(error)
        finally:
            if self._section:
                self._section.end()


def is_compiling(thread: ThreadState) -> bool:
    return thread.open is not None and thread.open.kind is Kind.COMPILE
