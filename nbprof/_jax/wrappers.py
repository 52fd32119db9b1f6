"""The functions that stand in for JAX's own while someone listens.

A wrapper returns and raises what the original does, and calls it straight through while the
thread's re-entry guard is set.
"""

from collections.abc import Callable
from itertools import starmap
from typing import Any

from nbprof._interrupts import atomic_entry, postpone
from nbprof._jax import events, stacks
from nbprof._jax.calls import NO_RESULT, Call, Route, Topic, hide_own_frames
from nbprof._jax.threads import ThreadState, local

Function = Callable[..., Any]

JITTED_CALLS = Route(Topic.CALL, describe=events.jitted_call)


def wrap(original: Any, route: Route, *, despite_guard: bool = False) -> Any:
    """Return the usual wrapper of a function or of a property."""
    if isinstance(original, property):
        return original.getter(wrap(original.fget, route))

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        thread, call = local.thread, None
        try:
            if thread.busy and not despite_guard:
                return original(*args, **kwargs)
            try:
                call = new_call(route, thread, args, kwargs)
                call.begin()
                if call.stand_in is not None:
                    args = call.stand_in, *args[1:]
                call.result = original(*args, **kwargs)
                return call.result
            finally:
                if call is not None:
                    call.end()
        except BaseException as error:
            hide_own_frames(error)
            raise

    vars(wrapper)["__wrapped__"] = original
    return wrapper


def wrap_despite_guard(original: Any, route: Route) -> Any:
    """For the few targets whose listeners keep nbprof out of the user's way."""
    return wrap(original, route, despite_guard=True)


def wrap_export(original: Function, route: Route) -> Function:
    """Wrap the buffer protocol, through which NumPy reads an array on the CPU.

    NumPy drops any error from an export, an interrupt too, and then tries `__array__`
    (`_array_from_array_like` in its ctors.c). So an interrupt is put off until it has returned.
    """

    @atomic_entry
    def export(*args: Any) -> Any:
        call = interrupt = None
        result = NO_RESULT
        try:
            if not (thread := local.thread).busy:
                call = new_call(route, thread, args, {})
                call.begin()
            exports = starmap(original, [args])
        except BaseException as error:
            interrupt, exports = error, starmap(original, [args])
        try:
            (result,) = exports  # Atomic, unlike a call, so that the buffer cannot be lost.
            return result
        except BaseException as error:
            error.__traceback__ = None
            raise
        finally:
            try:
                if call is not None:
                    call.result = result
                    call.end()
            except BaseException as error:
                interrupt = error
            if interrupt is not None:
                postpone(interrupt)

    vars(export)["__wrapped__"] = original
    return export


def new_call(
    route: Route, thread: ThreadState, args: Any, kwargs: Any, stack: stacks.Stack = None
) -> Call:
    if thread.known_call is not None:
        begin_late(thread)
    return Call(route, thread, args, kwargs, stack)


def begin_late(thread: ThreadState) -> None:
    """Tell the listeners of the running known call, which has turned out to do more."""
    running, thread.known_call = thread.known_call, None
    if running is not None:
        known, begin_ns, args, kwargs = running
        call = Call(JITTED_CALLS, thread, args, kwargs, known.stack)
        call.begin_ns = begin_ns
        call.begin()
