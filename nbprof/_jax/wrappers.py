"""The functions that stand in for JAX's own while someone listens.

A wrapper returns and raises what the original does, and calls it straight through while the
thread's re-entry guard is set.
"""

from collections.abc import Callable
from itertools import starmap
from time import perf_counter_ns
from types import SimpleNamespace
from typing import Any

from nbprof._interrupts import atomic_entry, is_interrupt, postpone
from nbprof._jax import arguments, events, stacks
from nbprof._jax.calls import NO_RESULT, Call, Route, Topic, hide_own_frames
from nbprof._jax.names import MissingName, find
from nbprof._jax.threads import KnownCall, Shortcuts, ThreadState, local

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


def wrap_jitted_call(original: Function, route: Route) -> Function:
    """Wrap `PjitFunction.__call__`, which every eager op and every jitted call goes through.

    A tiny op takes 6 to 10 µs and leaves the CPU's caches cold, so that each further lookup
    costs about 1% of it. Known calls therefore take the shortcuts that are written out here.
    """
    array_type, plain_types, clock = find("Array"), arguments.plain_types(), perf_counter_ns
    try:
        source = find("source_context")
    except MissingName:
        source = SimpleNamespace(context=object())

    # The function is `args[0]`: naming it would cost a copy of the arguments.
    def jitted_call(*args: Any, **kwargs: Any) -> Any:
        thread = local.thread
        try:
            if thread.busy:
                return original(*args, **kwargs)
            stack, shortcuts, call = stacks.read(), thread.shortcuts, None
            known = shortcuts.known.get(stack)
            if (
                known is None
                or known.function() is not args[0]
                or source.context is not shortcuts.context
                or thread.call is not None
                or thread.known_call is not None
            ):
                try:
                    call = new_call(route, thread, args, kwargs, stack)
                    call.begin()
                    call.result = original(*args, **kwargs)
                    return call.result
                finally:
                    if call is not None:
                        call.end()
            if shortcuts.pending:
                _prepare_known(thread, shortcuts)
            result, begin_ns = NO_RESULT, clock()
            thread.known_call = running = known, begin_ns, args, kwargs
            try:
                result = original(*args, **kwargs)
                end_ns = clock()
                if thread.known_call is running:
                    if (
                        type(result) is array_type
                        and result.aval is known.result_type
                        and end_ns < shortcuts.due_ns
                        and not shortcuts.pending
                        and not kwargs
                        and plain_types.issuperset(map(type, args))
                        and (known.operand_type is None or known.operand_type is operand_type(args))
                    ):
                        shortcuts.records += known.number, begin_ns, end_ns
                        thread.known_call = None
                    else:
                        _finish_known(thread, shortcuts, known, result, end_ns)
                return result
            finally:
                if thread.known_call is not None or thread.call is not None:
                    _end_in_full(thread, result)
        except BaseException as error:
            hide_own_frames(error)
            raise

    vars(jitted_call)["__wrapped__"] = original
    return jitted_call


def operand_type(args: tuple[Any, ...]) -> object:
    """Return the type of the first operand of a jitted call."""
    return getattr(args[1], "aval", None) if len(args) > 1 else None


def new_call(
    route: Route, thread: ThreadState, args: Any, kwargs: Any, stack: stacks.Stack = None
) -> Call:
    if thread.known_call is not None:
        _begin_late(thread)
    return Call(route, thread, args, kwargs, stack)


def _begin_late(thread: ThreadState) -> None:
    """Tell the listeners of the running known call, which has turned out to do more."""
    assert thread.known_call is not None
    (known, begin_ns, args, kwargs), thread.known_call = thread.known_call, None
    call = Call(JITTED_CALLS, thread, args, kwargs, known.stack)
    call.begin_ns = begin_ns
    call.begin()


@atomic_entry
def _end_in_full(thread: ThreadState, result: Any) -> None:
    """End a known call. It began outside any event, so all that are open now belong to it."""
    try:
        if thread.known_call is not None:
            end_ns = perf_counter_ns()
            _begin_late(thread)
            if thread.call is not None:
                thread.call.end_ns = end_ns
    finally:
        call, thread.known_call = thread.call, None
        if call is not None:
            try:
                while call.outer is not None:
                    call = call.outer
            finally:
                call.result = result
                call.end()


def _prepare_known(thread: ThreadState, shortcuts: Shortcuts) -> None:
    thread.busy += 1
    try:
        shortcuts.prepare()
    except Exception as error:
        _report(error)
    finally:
        thread.busy -= 1


def _finish_known(
    thread: ThreadState, shortcuts: Shortcuts, known: KnownCall, result: Any, end_ns: int
) -> None:
    running = thread.known_call
    if running is None:
        return  # A signal handler has called JAX just now, and so begun this call in full.
    thread.known_call = None
    thread.busy += 1
    try:
        _, begin_ns, args, kwargs = running
        if not shortcuts.finish(known, args, kwargs, result, begin_ns, end_ns):
            thread.known_call = running
    except Exception as error:
        _report(error)
    finally:
        thread.busy -= 1


def _report(error: Exception) -> None:
    if is_interrupt(error):
        raise error
    for listener, _ in JITTED_CALLS.handlers:
        listener.fail(error)
