"""Where events come from, and how they nest on a thread."""

import threading
from collections.abc import Callable, Hashable, Iterable
from enum import IntEnum
from time import perf_counter_ns
from types import CodeType
from typing import Any

from nbprof._frames import RawFrames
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
        "devices", "eager", "fresh", "function", "id", "inline_in", "inline_out",
        "kind", "leaves", "name", "scalars", "scope", "shape", "stack",
    )  # fmt: skip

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
        "callbacks", "children", "context", "ended_ns", "ident", "index", "inside_ns", "name",
        "native_id", "open", "phases", "sites", "spans", "wake", "wake_at_ns",
    )  # fmt: skip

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
