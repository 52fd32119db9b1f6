"""What the wrappers know about each thread, its re-entry guard above all."""

import threading
import weakref
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from nbprof._interrupts import atomic_entry
from nbprof._jax.stacks import Stack
from nbprof._model.threads import CALLBACKS

if TYPE_CHECKING:
    from nbprof._jax.calls import Call

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

ACTIVE: dict[int, threading.Thread] = vars(threading)["_active"]
FOREIGN = "Dummy-"  # Python's name for a thread that it did not start. It never learns of the end.


class KnownCall:
    """A jitted function, called from one stack, that needs no closer look the next time."""

    __slots__ = ("function", "number", "operand_type", "result_type", "stack", "streak")

    def __init__(self, function: Any, stack: Stack, number: int) -> None:
        self.function: Callable[[], object] = weakref.ref(function)
        self.stack, self.number = stack, number
        # The types of the result and the first operand with which it finished before it returned.
        self.result_type: object = None
        self.operand_type: object = None
        self.streak: list[tuple[object, object]] = []  # Those of its latest such calls in a row.


class Shortcuts:
    """The offer of the only listener to hear repeated calls on one thread with less work.

    A known call that has finished when it returns just adds three numbers to `records`: its
    own, its begin and its end. That needs `pending` to be empty and `due_ns` not to be reached.
    Other known calls go to `finish`. If one compiles or fails, it is heard in full after all.
    """

    __slots__ = ("context", "due_ns", "finish", "known", "pending", "prepare", "records")

    # Takes the number of a known call that is about to be made while `pending` is not empty.
    prepare: Callable[[int], None]
    # Takes the call, its arguments and keywords, its result, its begin and its end.
    # Returns False to hear it in full.
    finish: Callable[[KnownCall, Any, Any, Any, int, int], bool]

    def __init__(self) -> None:
        self.context: object = None  # The source info for which `known` holds.
        self.known: dict[Stack, KnownCall] = {}
        self.records: list[int] = []
        self.pending: deque[Any] = deque()
        self.due_ns = 0


NO_SHORTCUTS = Shortcuts()
# A site sums the hooks' time around its events, and inside them. These sums are never read.
NO_SITE_HOOK_NS = [0, 0]


class ThreadState:
    __slots__ = (
        "busy", "call", "callbacks", "compiling", "exempt_ns", "has_ended", "hook_ns", "ident",
        "is_collecting", "is_preparing", "known_call", "native_id", "on_end", "shortcuts",
        "site_hook_ns",
    )  # fmt: skip

    def __init__(self) -> None:
        self.ident, self.native_id = threading.get_ident(), threading.get_native_id()
        self.busy = 0  # The re-entry guard. Above 0, every wrapper calls straight through.
        self.is_collecting = False
        self.is_preparing = False  # For a known call, which no listener can hold back any more.
        self.call: Call | None = None  # The innermost running event.
        # Or else the running known call, with its begin, its arguments and its keywords.
        self.known_call: tuple[KnownCall, int, Any, Any] | None = None
        self.callbacks = 0  # How many host callbacks are running.
        self.compiling = False
        self.shortcuts = NO_SHORTCUTS
        self.on_end: dict[object, Callable[[ThreadState], None]] = {}
        self.has_ended = False
        # The hooks time themselves, so that their cost can be taken out of prices.
        self.hook_ns = 0  # Outside events.
        self.exempt_ns = 0  # What may pass inside a hook and is not its cost, such as waiting.
        self.site_hook_ns = NO_SITE_HOOK_NS  # Of the latest event's site.

    @property
    def is_in_event(self) -> bool:
        """Any thread may ask, since this holds on to nothing."""
        return self.call is not None or self.known_call is not None


class _ThreadEnd:
    """Python frees a thread's local variables on that thread, just before it ends."""

    def __init__(self, thread: ThreadState) -> None:
        self._thread, self._living = thread, _living

    def __del__(self) -> None:
        thread = self._thread
        thread.has_ended = True
        self._living.pop(id(thread), None)
        while thread.on_end:
            if thread.on_end:  # Atomic up to the pop. Another thread may end a session.
                thread.on_end.popitem()[1](thread)


class _Local(threading.local):
    # A collection can strike while a thread's own state is being made. It then finds this one.
    thread = ThreadState()
    thread.busy = 1

    def __init__(self) -> None:
        thread = self.thread = ThreadState()
        self.end = _ThreadEnd(thread)
        _living[id(thread)] = thread


_living: dict[int, ThreadState] = {}
local = _Local()


def own_name(thread: ThreadState) -> str:
    """Return the name of the calling thread. `threading.current_thread` may take a lock."""
    known = ACTIVE.get(thread.ident)
    if known is not None and not known.name.startswith(FOREIGN):
        return listed_name(known.name, thread.native_id)
    return CALLBACKS if thread.callbacks else listed_name("", thread.native_id)


def listed_name(name: str, native_id: int) -> str:
    """In the tables, an empty name stands for the profiled thread."""
    return name or f"thread {native_id}"


def living() -> list[ThreadState]:
    return list(_living.values())


@atomic_entry
def guarded(
    function: Callable[Parameters, Result], /, *args: Parameters.args, **kwargs: Parameters.kwargs
) -> Result:
    """Call `function` under the re-entry guard, so that no listener hears what it does."""
    thread = local.thread
    thread.busy += 1
    try:
        return function(*args, **kwargs)
    finally:
        thread.busy -= 1


@atomic_entry
def guard_collections(phase: str, details: object) -> None:
    """A callback of the garbage collector, whose finalizers can run in the middle of anything.

    It is atomic throughout, since Python would drop an interrupt that was raised in it.
    """
    set_collecting(local.thread, phase == "start")


@atomic_entry
def guard_collections_early(phase: str, details: object) -> None:
    """The first callback, since the others, such as JAX's own, can run signal handlers."""
    if phase == "start":
        set_collecting(local.thread, True)


@atomic_entry
def set_collecting(thread: ThreadState, is_collecting: bool) -> None:
    thread.busy += is_collecting - thread.is_collecting
    thread.is_collecting = is_collecting
