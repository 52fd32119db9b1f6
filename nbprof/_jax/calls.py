"""One call of a wrapped target, and how its listeners are told of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from time import perf_counter_ns
from typing import Any

from nbprof._frames import OWN_DIRECTORY
from nbprof._interrupts import atomic_entry, ignoring, is_interrupt
from nbprof._jax import stacks
from nbprof._jax.threads import NO_SITE_HOOK_NS, ThreadState, local
from nbprof._model import Kind

NO_RESULT: Any = object()


class Topic(StrEnum):
    """What can be listened to. `targets.py` says which of JAX's functions stand for each."""

    CALL = auto()  # Of a jitted function. Each eager op is one too.
    EXECUTE = auto()  # A run of a program outside JAX's fast path.
    COMPILED_CALL = auto()  # Of a function that was compiled ahead of time.
    PHASE = auto()  # Tracing, lowering or compiling.
    LOWER = auto()
    LOWER_SHARDED = auto()
    BACKEND_COMPILE = auto()  # A lowered program goes to XLA, or to the persistent cache.
    BACKWARD_PASS = auto()
    CLEAR_CACHE = auto()
    SYNC = auto()
    SHOW = auto()  # Python takes the value of an array, which may be cached already.
    PUT = auto()
    RESHARD = auto()
    CALLBACK = auto()
    INDEX = auto()
    VIEW = auto()  # Makes an array of another one's buffers, or deletes one.
    MOVE = auto()  # Makes an array that may or may not share them.
    LIVE_ARRAYS = auto()
    OPEN_TRACER = auto()
    JOIN_JOB = auto()
    LEAVE_JOB = auto()
    # nbprof's own annotations are told in the same way.
    SPAN = auto()
    STEP = auto()
    MARK = auto()
    COUNTER = auto()
    ELEMENT = auto()


Handler = Callable[["Call"], Iterator[None] | None]
"""Runs before a call. If it is a generator, what follows its one `yield` runs after the call.

It runs under the re-entry guard, and must take no lock.
"""


@dataclass(eq=False)
class Listener:
    handlers: Mapping[Topic, Sequence[Handler]]
    on_fault: Callable[[Exception], None]  # Gets what a handler has raised.
    on_gap: Callable[[Topic | None, str], None]  # Gets a note on what this JAX does not allow.
    on_jax: Callable[[], None] = lambda: None  # Called once, as soon as JAX is imported.
    is_timing: bool = False  # It is told last and hears the end first, to time no other listener.
    raises: tuple[type[Exception], ...] = ()  # These errors are meant for the user.
    has_jax: bool = field(default=False, init=False)

    def fail(self, error: Exception) -> None:
        if isinstance(error, self.raises) or is_interrupt(error):
            raise error
        self.on_fault(error)


class Route:
    """The way from one target to its present listeners."""

    __slots__ = ("describe", "handlers", "label", "topic")

    def __init__(
        self, topic: Topic, label: str = "", describe: Callable[["Call"], bool] | None = None
    ) -> None:
        """`describe` gives a call its kind and name, and returns whether anyone should hear it."""
        self.topic, self.label, self.describe = topic, label, describe
        self.handlers: tuple[tuple[Listener, Handler], ...] = ()


class Call:
    """A running call. It holds the user's arrays, so nothing may keep it after its end."""

    __slots__ = (
        "_before", "_hook_ns", "_steps", "args", "begin_ns", "detail", "end_ns", "kind", "kwargs",
        "name", "outer", "result", "route", "site_hook_ns", "stack", "stand_in", "state", "thread",
    )  # fmt: skip

    def __init__(
        self, route: Route, thread: ThreadState, args: Any, kwargs: Any, stack: stacks.Stack = None
    ) -> None:
        self.route, self.thread, self.args, self.kwargs = route, thread, args, kwargs
        self.outer = thread.call  # The event that it runs inside.
        self.kind: Kind | None = None  # None unless it is an event of a profile.
        self.name = route.label
        self.stack = stack  # Only events have one.
        self.detail: Any = None  # What `describe` has found out on the way.
        self.begin_ns = 0  # Set if it began as a known call, before anyone was told.
        self.end_ns = 0
        self.result = NO_RESULT  # It stays so if the call raises.
        self.stand_in: Any = None  # A listener can have this called in the place of `args[0]`.
        self.state: dict[object, Any] = {}  # Each listener's own.
        self.site_hook_ns = NO_SITE_HOOK_NS
        self._hook_ns = 0
        self._steps: list[tuple[Listener, Any]] = []
        self._before: tuple[int, bool] | None = None

    @atomic_entry
    def begin(self) -> None:
        """Tell the listeners. `end` has to follow, even if this raises."""
        thread, route = self.thread, self.route
        since_ns = perf_counter_ns() - thread.exempt_ns
        thread.busy += 1
        try:
            if self.stack is None:
                stacks.prepare_for_jaxlib()
            if route.describe is not None:
                try:
                    if not route.describe(self):
                        return
                    if self.kind is not None:
                        self._become_event()
                except Exception as error:
                    for listener, _ in route.handlers:
                        listener.fail(error)
                    return
            # Read only now, so that a new listener either hears the call or sees it under way.
            for listener, handler in route.handlers:
                try:
                    if (step := handler(self)) is not None:
                        self._steps.append((listener, step))
                        next(step, None)
                except Exception as error:
                    listener.fail(error)
        finally:
            thread.busy -= 1
            self._hook_ns = perf_counter_ns() - thread.exempt_ns - since_ns
            if self.outer is None:
                thread.hook_ns += self._hook_ns

    @atomic_entry
    def end(self) -> None:
        thread = self.thread
        if self._before is not None:
            thread.call, (thread.callbacks, thread.compiling) = self.outer, self._before
        thread = local.thread  # A span can end on another one.
        thread.busy += 1
        try:
            now_ns, exempt_ns = perf_counter_ns(), thread.exempt_ns
            self.end_ns = self.end_ns or now_ns
            self._tell_the_end()
            ns = perf_counter_ns() - now_ns - (thread.exempt_ns - exempt_ns)
            if self.outer is None:
                thread.hook_ns += ns
                thread.site_hook_ns[0] += self._hook_ns + ns
            else:
                self.outer.site_hook_ns[1] += self._hook_ns + ns
        except BaseException:
            self.end()  # The other listeners still hear it. The step that raised is used up.
            raise
        finally:
            thread.busy -= 1

    def _tell_the_end(self) -> None:
        while steps := self._steps:
            listener, step = steps[-1]
            try:
                next(step, None)
            except Exception as error:
                listener.fail(error)
            del steps[-1:]

    def leave_out(self, listener: Listener) -> bool:
        """Tell `listener` nothing more, and return whether anyone else is still to hear the end."""
        for entry in self._steps[:]:
            if entry[0] is listener:
                with ignoring(ValueError):  # Another thread may be ending the call just now.
                    self._steps.remove(entry)
                    entry[1].close()
        return bool(self._steps)

    def _become_event(self) -> None:
        thread, kind = self.thread, self.kind
        self.stack = stacks.whole(self.stack or stacks.read())
        # Spans end in any order, and the time of a callback stays with the call around it.
        if kind is not Kind.SPAN:
            self._before = thread.callbacks, thread.compiling
            if kind is Kind.CALLBACK:
                thread.callbacks += 1
            else:
                thread.call, thread.compiling = self, thread.compiling or kind is Kind.COMPILE


def hide_own_frames(error: BaseException) -> None:
    """Drop nbprof's frames from the start of a traceback. A bare `raise` adds none back."""
    entry = error.__traceback__
    while entry is not None and entry.tb_frame.f_code.co_filename.startswith(_HOOK_DIRECTORIES):
        entry = entry.tb_next
    error.__traceback__ = entry


_HOOK_DIRECTORIES = tuple(OWN_DIRECTORY + name for name in ("_jax", "_nans", "_record", "_observe"))
