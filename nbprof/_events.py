"""The hub: sources emit events, and whoever subscribes hears them. Nothing here knows JAX."""

import contextlib
import sys
import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import IntEnum
from time import perf_counter_ns
from types import CodeType
from typing import Any

from nbprof import _crowding
from nbprof._frames import RawFrames, walk, walk_here
from nbprof._model import Kind

NEVER = 1 << 62
MIXED_ORDER = " in mixed order"  # Ends the shape of a site whose operands differ in layout.


class Role(IntEnum):
    """What a stretch of host time was spent on."""

    LAUNCH = 0  # A call whose work had finished when it returned.
    QUEUED = 1  # A call that returned with its work still to do.
    READ = 2  # A sync; its own time is the copy to the host.
    PUT = 3
    COMPILED = 4  # Ends a compile, and spans all of its phases.
    STAGE = 5  # Tracing or lowering that stands alone, as in `f.lower(x)`.
    COLLECT = 6  # A long run of Python's garbage collector.
    TIMELESS = 7  # Spans, marks and callbacks, whose time belongs to what is inside or around.
    # The rest are parts of events, not events.
    DISPATCH = 8
    PHASE = 9
    WAIT = 10


class Site:
    """One thing done from one call stack. Sources make each site once and reuse it."""

    __slots__ = (
        *(
            "devices",
            "eager",
            "fresh",
            "function",
            "id",
            "inline_in",
            "inline_out",
            "kind",
            "leaves",
        ),
        *("name", "scalars", "scope", "shape", "stack"),
    )

    def __init__(self, id: int, kind: Kind, name: str, stack: Hashable, scope: str, shape: str):
        self.id, self.kind, self.name, self.stack = id, kind, name, stack
        self.scope, self.shape = scope, shape
        self.fresh = True  # No subscriber has seen a launch from here yet.
        self.eager = False
        self.function: object = None  # The eager op that it last ran.
        # The types of the output, and of the first operand if it differs, when it ran inline.
        self.inline_in: object = None
        self.inline_out: object = None
        self.leaves = 0  # Arrays in and out, which is what dispatch time grows with.
        self.scalars = 0  # Python numbers among the arguments.
        self.devices: frozenset[int] = frozenset()


class ThreadState:
    """How events nest on one thread."""

    __slots__ = (
        *(
            "callbacks",
            "children",
            "context",
            "ended_ns",
            "ident",
            "index",
            "inside_ns",
            "name",
            "native_id",
            "open",
        ),
        *("phases", "sites", "spans", "wake", "wake_at_ns"),
    )

    def __init__(self) -> None:
        self.index = 0
        self.ident, self.native_id = threading.get_ident(), threading.get_native_id()
        self.name = threading.current_thread().name
        self.open: Site | None = None  # The innermost running event.
        self.inside_ns = 0  # The sum of the own times of finished events; the rest is Python.
        self.ended_ns = 0  # When the last event ended.
        self.children: list[Any] = []  # What finished inside the running call.
        self.phases: list[Any] = []  # The running phases of compiles.
        self.callbacks = 0  # How many host callbacks are running.
        self.spans: tuple[str, ...] = ()
        # The sites of calls by name and then stack, and those of eager ops by stack alone too.
        # They hold for as long as `context` is current.
        self.sites: dict[Hashable, Any] = {}
        self.context: object = None
        self.wake_at_ns = NEVER  # The first event to end after this calls `wake`.
        self.wake: Callable[[Site], None] = lambda site: None

    def enter(self, site: Site) -> tuple[Site | None, int, int]:
        """Begin an event. Pass the result to `leave`."""
        outer, self.open = self.open, site
        return outer, self.inside_ns, perf_counter_ns()

    def leave(self, site: Site, entered: tuple[Site | None, int, int]) -> tuple[int, int, int]:
        """End an event; return its begin, its end and its time less that of the events inside."""
        self.ended_ns = end_ns = perf_counter_ns()
        outer, inside_ns, begin_ns = entered
        own_ns = end_ns - begin_ns - (self.inside_ns - inside_ns)
        self.inside_ns += own_ns
        self.open = outer
        if end_ns > self.wake_at_ns:
            self.wake(site)
        return begin_ns, end_ns, own_ns


class Subscriber:
    """Hears events, on the thread that caused them. Times are from `perf_counter_ns`."""

    def join(self, hub: "Hub") -> None:
        """It is about to hear `hub`. One that outlasts a capture hears several in turn."""

    def leave(self) -> None:
        """The hub that it has outlasted is closing: undo what lies on top of its hooks."""

    def around_calls(self, call: Callable[..., Any]) -> Callable[..., Any]:
        """Return what runs in place of `call(function, *args, **kwargs)`, JAX's every call.

        It runs outside the call's event, under tracing too, and has to catch its own faults.
        """
        return call

    def on_new_program(self, thread: ThreadState, site: Site, executable: Any) -> None:
        """A launch is about to be made from a fresh site, or of a new `executable`."""

    def on_launch(
        self, thread: ThreadState, site: Site, begin_ns: int, own_ns: int, call: Any, output: Any
    ) -> None:
        """A plain call has returned, with `output` among its arrays.

        `call` holds the function and its positional arguments.
        """

    def on_event(
        self,
        thread: ThreadState,
        site: Site,
        role: Role,
        begin_ns: int,
        end_ns: int,
        own_ns: int,
        nbytes: int = -1,
        output: Any = None,
    ) -> None:
        """Anything else has ended."""

    def on_counter(self, thread: ThreadState, site: Site, value: float) -> None:
        """A counter has a new value."""

    def on_compile(self, record: Any) -> None:
        """A call has compiled, and `record` tells why. Its events have been emitted."""

    def on_send(self, record: Any, nbytes: int, again: bool) -> None:
        """The host array that `record` describes was sent, perhaps unchanged once more."""

    def on_element(self, site: Site) -> None:
        """A single element of an array was read or written. Its events have been emitted."""

    def on_overhead(self, thread: ThreadState, begin_ns: int) -> None:
        """The time since `begin_ns` was nbprof's own."""

    def on_step(self) -> None:
        """A step has ended."""

    def on_thread_end(self, thread: ThreadState) -> None:
        """A thread that caused events is ending. It can cause no more, nor use `hub.local`."""

    def on_gap(self, note: str) -> None:
        """Some events will be missing, for the reason in `note`."""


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
        self.subscribers.append(subscriber)
        self._route()

    def unsubscribe(self, subscriber: Subscriber) -> None:
        self.subscribers.remove(subscriber)
        self._route()

    def site(
        self, kind: Kind, name: str, stack: Hashable, scope: str = "", shape: str = ""
    ) -> Site:
        if (site := self._site_of.get(key := (kind, name, stack, scope, shape))) is None:
            if len(self.sites) >= _crowding.MAX_SITES:
                given, key = key, _crowding.generalised(key, len(self.sites))
                if key != given:
                    self.note(_crowding.NOTE)
            with self._lock:
                if (site := self._site_of.get(key)) is None:
                    site = self._site_of[key] = Site(len(self.sites), *key)
                    self.sites.append(site)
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


def in_mixed_order(function: Callable[..., Any], *args: Any) -> Any:
    """Call `function`. This frame on the stack of an op says that its operands differ in layout."""
    return function(*args)


def mixes_orders(site: Site) -> bool:
    return site.kind is Kind.OP and (
        site.shape.endswith(MIXED_ORDER)
        or any(code is in_mixed_order.__code__ for code, _ in raw_frames(site.stack))
    )


def raw_frames(stack: Any) -> RawFrames:
    """Return the frames of anything that a hub's `read_stack` gave."""
    if isinstance(stack, tuple):
        return stack
    columns: tuple[Iterable[CodeType], Iterable[int]] = stack.raw_frames()
    return tuple(zip(*columns, strict=True))
