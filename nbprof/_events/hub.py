"""Passes events on, and holds what their sources share."""

import contextlib
import sys
import threading
import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from nbprof._events import crowding
from nbprof._events.sites import Site, ThreadState, raw_frames
from nbprof._events.subscriber import Subscriber
from nbprof._frames import walk, walk_here
from nbprof._model import Kind

_TOPICS = [name for name in vars(Subscriber) if name.startswith("on_")]


class _Local(threading.local):
    def __init__(self, threads: list[ThreadState], lock: Any, hub: "weakref.ref[Hub]") -> None:
        self.thread = ThreadState()
        self.farewell = _Farewell(self.thread, hub)
        with lock:
            self.thread.index = len(threads)
            threads.append(self.thread)


class _Farewell:
    """Python frees a thread's own variables on that thread, just before it ends."""

    def __init__(self, thread: ThreadState, hub: "weakref.ref[Hub]") -> None:
        self._thread, self._hub = thread, hub

    def __del__(self) -> None:
        if (hub := self._hub()) is not None and hub.subscribers:
            with hub.guard():
                hub.on_thread_end(self._thread)


class Hub(Subscriber):
    """Passes each `on_...` call to the subscribers, and holds what all sources share."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._site_of: dict[Hashable, Site] = {}
        self._is_whole: dict[Hashable, bool] = {}
        self.subscribers: list[Subscriber] = []
        self.sites: list[Site] = []
        self.threads: list[ThreadState] = []
        self.local = _Local(self.threads, self._lock, weakref.ref(self))
        self.open_spans: dict[object, tuple[ThreadState, Site, int]] = {}
        self.notes: list[str] = []
        self.gaps: list[str] = []  # The notes that tell of missing events.
        self.has_capture = False
        self.heard: set[str] = set()  # The topics that someone listens to.
        self.layer_calls: Callable[[], None] = lambda: None  # Applies each `around_calls`.
        # Each gets a call's site, arguments, keywords, result (None if it raised) and end.
        self.result_readers: list[Callable[[Site, Any, Any, Any, int], None]] = []
        self.shared: dict[type, object] = {}  # State that several sources need.
        self.wants_shapes = False
        # JAX's hooks swap in faster or richer ones once JAX is imported.
        self.read_stack: Callable[[], Hashable] = walk_here
        self.read_scope: Callable[[ThreadState], str] = lambda thread: "/".join(thread.spans)

    @property
    def has_gaps(self) -> bool:
        return bool(self.gaps)

    def subscribe(self, subscriber: Subscriber) -> None:
        subscriber.join(self)
        with self._lock:
            self.subscribers.append(subscriber)
            self._route()

    def unsubscribe(self, subscriber: Subscriber) -> None:
        with self._lock:
            self.subscribers.remove(subscriber)
            self._route()

    def site(
        self, kind: Kind, name: str, stack: Hashable, scope: str = "", shape: str = ""
    ) -> Site:
        if (site := self._site_of.get(key := (kind, name, stack, scope, shape))) is None:
            if len(self.sites) >= crowding.MAX_SITES:
                given, key = key, crowding.generalised(key, len(self.sites))
                if key != given:
                    self.note(crowding.NOTE)
            with self._lock:
                if (site := self._site_of.get(key)) is None:
                    # A garbage collection can strike in the middle of this, and add its own site.
                    site = Site(len(self.sites), *key)
                    self.sites.append(site)
                    site.id = self.sites.index(site, site.id)
                    self._site_of[key] = site
        return site

    def site_here(self, thread: ThreadState, kind: Kind, name: str) -> Site:
        return self.site(kind, name, self.whole(self.read_stack()), self.read_scope(thread))

    def count_element(self) -> None:
        thread = self.local.thread
        if not thread.callbacks:
            self.on_element(self.site(Kind.OTHER, "element", self.whole(self.read_stack())))

    def whole(self, stack: Hashable) -> Hashable:
        """Return `stack`, which the caller has just read, or a whole one if it was cut short.

        JAX's tracebacks end at 512 frames, and at the function that is being traced.
        """
        if (is_whole := self._is_whole.get(stack)) is None:
            outermost = raw_frames(stack)[-1][0] if stack else None
            is_whole = self._is_whole[stack] = outermost is walk_here()[-1][0]
        return stack if is_whole else walk(sys._getframe(1))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def lack(self, text: str) -> None:
        """Note that something which findings rely on was not recorded."""
        self.note(text)
        if text not in self.gaps:
            self.gaps.append(text)
            self.on_gap(text)

    def fail(self, error: Exception) -> None:
        """Report a fault of nbprof's own, which must not reach the profiled code."""
        if len(self.notes) < 20:
            self.lack(f"Some events are missing because nbprof itself failed: {error!r}.")

    @contextlib.contextmanager
    def guard(self) -> Iterator[None]:
        """Pass any error to `fail`. Hot hooks write this out, to save its microsecond."""
        try:
            yield
        except Exception as error:
            self.fail(error)

    def _route(self) -> None:
        # A lone listener is called directly: a loop would cost each op another 100 ns.
        for topic in _TOPICS:
            handlers = self.handlers(topic)
            setattr(self, topic, handlers[0] if len(handlers) == 1 else _fan_out(handlers))
        self.heard = set(filter(self.handlers, _TOPICS))
        self.layer_calls()

    def handlers(self, name: str) -> list[Callable[..., Any]]:
        """Return the method `name` of each subscriber that has one of its own."""
        methods = [getattr(subscriber, name) for subscriber in self.subscribers]
        unheard = getattr(Subscriber, name)
        return [method for method in methods if getattr(method, "__func__", None) is not unheard]


def _fan_out(handlers: list[Callable[..., None]]) -> Callable[..., None]:
    def emit(*args: Any) -> None:
        for handler in handlers:
            handler(*args)

    return emit
