"""The wrapper of `PjitFunction.__call__`, which every eager op and every jitted call goes through.

A tiny op takes 6 to 10 µs and leaves the CPU's caches cold, so that each further lookup costs
about 1% of it. Known calls therefore take the shortcuts that are written out here, and again in
`call_hook.c`. The C version is used where it was compiled, unless NBPROF_HOOK is `python`.
"""

import importlib
import os
from collections.abc import Callable
from time import perf_counter_ns
from types import SimpleNamespace
from typing import Any

from nbprof._interrupts import atomic_entry, ignoring, is_interrupt
from nbprof._jax import arguments, stacks
from nbprof._jax.calls import NO_RESULT, Call, Route, hide_own_frames
from nbprof._jax.names import MissingName, find
from nbprof._jax.threads import KnownCall, Shortcuts, ThreadState, local
from nbprof._jax.wrappers import JITTED_CALLS, begin_late, new_call

Function = Callable[..., Any]

_SLOTS = tuple(
    vars(owner)[name]
    for owner, names in [
        (ThreadState, "busy call known_call shortcuts"),
        (Shortcuts, "context due_ns known pending records"),
        (KnownCall, "function number operand_type result_type"),
    ]
    for name in names.split()
)


def wrap(original: Function, route: Route) -> Function:
    array_type, plain_types, clock = find("Array"), arguments.plain_types(), perf_counter_ns
    try:
        find("source_context", "context")
        source = find("source_context")
    except MissingName:
        source = SimpleNamespace(context=object())
    if os.environ.get("NBPROF_HOOK") != "python":
        with ignoring(ImportError):
            hook: Function = importlib.import_module("nbprof._jax._call_hook").Hook(
                *(original, local, stacks, source, array_type, plain_types, NO_RESULT),
                *(_call_in_full, _prepare_known, _finish_known, _end_in_full, _SLOTS),
            )
            return hook

    # The function is `args[0]`: naming it would cost a copy of the arguments.
    def jitted_call(*args: Any, **kwargs: Any) -> Any:
        thread = local.thread
        try:
            if thread.busy:
                return original(*args, **kwargs)
            stack, shortcuts = stacks.read(), thread.shortcuts
            known = shortcuts.known.get(stack)
            if (
                known is None
                or known.function() is not args[0]
                or source.context is not shortcuts.context
                or thread.call is not None
                or thread.known_call is not None
            ):
                return _call_in_full(original, thread, stack, args, kwargs)
            if shortcuts.pending:
                _prepare_known(thread, shortcuts, known)
            result, begin_ns = NO_RESULT, clock()
            thread.known_call = running = known, begin_ns, args, kwargs
            try:
                result = original(*args, **kwargs)
                end_ns = clock()
                if (
                    plain_types.issuperset(map(type, args))
                    and type(result) is array_type
                    and result.aval is known.result_type
                    and known.operand_type is (len(args) > 1 and getattr(args[1], "aval", None))
                    and end_ns < shortcuts.due_ns
                    and not (shortcuts.pending or kwargs)
                    and thread.known_call is running
                ):
                    shortcuts.records += known.number, begin_ns, end_ns
                    thread.known_call = None
                    return result
                _finish_known(thread, shortcuts, result, end_ns)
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
    """Return the type of a jitted call's first operand, None for a number, or False for none."""
    return len(args) > 1 and getattr(args[1], "aval", None)


def _call_in_full(
    original: Function, thread: ThreadState, stack: stacks.Stack, args: Any, kwargs: Any
) -> Any:
    try:
        call = new_call(JITTED_CALLS, thread, args, kwargs, stack)
        try:
            call.begin()
            if call.stand_in is not None:
                args = call.stand_in, *args[1:]
            call.result = original(*args, **kwargs)
            return call.result
        finally:
            call.end()
    except BaseException as error:
        hide_own_frames(error)
        raise


@atomic_entry
def _prepare_known(thread: ThreadState, shortcuts: Shortcuts, known: KnownCall) -> None:
    thread.busy += 1
    thread.is_preparing = True
    try:
        since_ns = perf_counter_ns()
        shortcuts.prepare(known.number)
        thread.hook_ns += (ns := perf_counter_ns() - since_ns)
        thread.site_hook_ns[0] += ns
    except Exception as error:
        _report(error)
    finally:
        thread.busy -= 1
        thread.is_preparing = False


def _finish_known(thread: ThreadState, shortcuts: Shortcuts, result: Any, end_ns: int) -> None:
    if (running := thread.known_call) is None:
        return  # It has done more than launch, and so has been begun in full.
    thread.known_call = None
    thread.busy += 1
    try:
        (known, begin_ns, args, kwargs), exempt_ns = running, thread.exempt_ns
        if not shortcuts.finish(known, args, kwargs, result, begin_ns, end_ns):
            thread.known_call = running
        thread.hook_ns += (ns := perf_counter_ns() - end_ns - (thread.exempt_ns - exempt_ns))
        thread.site_hook_ns[0] += ns
    except Exception as error:
        _report(error)
    finally:
        thread.busy -= 1


@atomic_entry
def _end_in_full(thread: ThreadState, result: Any) -> None:
    """End a known call. It began outside any event, so all that are open now belong to it."""
    end_ns = 0
    try:
        end_ns = perf_counter_ns()
        begin_late(thread)
    finally:
        call, thread.known_call = thread.call, None
        if call is not None:
            try:
                call = _outermost(call)
            finally:
                call.result, call.end_ns = result, end_ns
                call.end()


def _outermost(call: Call) -> Call:
    return call if call.outer is None else _outermost(call.outer)


def _report(error: Exception) -> None:
    if is_interrupt(error):
        raise error
    for listener, _ in JITTED_CALLS.handlers:
        listener.fail(error)
