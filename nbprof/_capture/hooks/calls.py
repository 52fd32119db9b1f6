"""Every eager op and compiled call.

All of them are calls of a `PjitFunction`, except ahead-of-time programs with effects. Those,
and every call that misses JAX's fast path, run through `ExecuteReplicated`.
"""

import contextlib
import threading
from collections.abc import Callable, Hashable
from time import perf_counter_ns
from typing import Any, NamedTuple

import jax

from nbprof._capture import cpython, jax_internals, observers
from nbprof._capture.arguments import (
    Arrays,
    count_leaves,
    describe_shapes,
    name_arguments,
    path_of,
)
from nbprof._capture.compiles.history import history_of
from nbprof._capture.hooks import layers
from nbprof._capture.hooks.sends import Sends
from nbprof._capture.patches import Patches, hide_frame
from nbprof._events import Hub, Role, Site, ThreadState
from nbprof._model import Kind

_EAGER_MODULES = ("jax.", "nbprof.nd.", "nbprof.oplib.")
_FAILED = object()
_INTERRUPTED = object()


class Child(NamedTuple):
    """Something that finished directly inside a call. `LAUNCH` is the call's own execution."""

    role: Role
    begin_ns: int
    own_ns: int
    name: str = ""


class _NoScopes(threading.local):
    def __init__(self) -> None:
        self.context = object()


def attach(hub: Hub, patches: Patches) -> None:
    function_type = jax_internals.find("PjitFunction")
    calls = _Calls(hub)
    patches.wrap(jax_internals.find("ExecuteReplicated"), "__call__", calls.wrap_execute)
    # With the flag set, Python 3.11 bypasses `__call__`. Later ones clear it, but for good.
    had_vectorcall = cpython.has_vectorcall(function_type)
    patches.on_undo(lambda: _restore_vectorcall(function_type, had_vectorcall))
    patches.wrap(function_type, "__call__", calls.wrap_call)
    cpython.set_vectorcall(function_type, False)
    layers.attach(hub, patches, function_type)


def _restore_vectorcall(function_type: type, enabled: bool) -> None:
    with contextlib.suppress(cpython.UnknownLayout):
        cpython.set_vectorcall(function_type, enabled)


class _Calls:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._arrays = Arrays()
        self._history, self._sends = history_of(hub), Sends(hub)
        self._not_tracing = jax_internals.find("trace_state_clean")
        self._sites_by_scope: dict[str, dict[Hashable, Any]] = {}
        try:
            self._source = jax_internals.find("source_info", "_source_info_context")
        except jax_internals.MissingName:
            self._source = _NoScopes()

    def wrap_call(self, original: Callable[..., Any]) -> Callable[..., Any]:
        hub, source, not_tracing = self._hub, self._source, self._not_tracing
        local, read_stack, clock = hub.local, hub.read_stack, perf_counter_ns
        array_type, readers = self._arrays.array_type, hub.result_readers
        plain = self._arrays.plain | {jax_internals.find("PjitFunction")}

        latest = [local.thread]

        # This runs for every op, whose bare cost is 6 µs, so the usual case is written inline.
        # JAX's dispatch leaves the CPU's caches cold, so each kind of lookup costs 3% of that.
        # The function is `args[0]`: naming it would cost a copy of the arguments.
        def call(*args: Any, **kwargs: Any) -> Any:
            site: Any
            unusual: object
            try:
                # Each thread has contexts of its own, so one look tells both thread and scope.
                thread = latest[0]
                if not (is_current := source.context is thread.context):
                    thread = latest[0] = local.thread
                    is_current = source.context is thread.context
                outer = thread.open
                if outer is not None and outer.kind is Kind.COMPILE and not not_tracing():
                    site = None  # Being traced: it launches nothing.
                else:
                    stack = read_stack()
                    site = thread.sites.get(stack) if is_current else None
                    if site is None or site.function is not args[0]:
                        site = self._site_by_name(thread, stack, args[0]) if is_current else None
                        site = site or self._find_site(thread, stack, args, kwargs)
                    sent = self._arrays.on_host(args[1:], kwargs) if kwargs else None
                    for arg in args:
                        if type(arg) not in plain:
                            sent = self._arrays.on_host(args[1:], kwargs)
                            break
                    unusual = sent or outer
                    if site.fresh:
                        unusual = True
                        self._announce(thread, site)
                    inside_ns = thread.inside_ns
                    thread.open = site
                    begin_ns = clock()
            except Exception as error:
                hub.fail(error)
                site = None
            out = _FAILED
            try:
                out = original(*args, **kwargs)
                return out
            except BaseException as error:
                if not isinstance(error, Exception):
                    out = _INTERRUPTED
                hide_frame(error)
                raise
            finally:
                if site is not None:
                    thread.open = outer
                    thread.ended_ns = end_ns = clock()
                    try:
                        if readers:
                            result = None if out is _FAILED or out is _INTERRUPTED else out
                            for read in readers:
                                read(site, args, kwargs, result, end_ns)
                        output = out if type(out) is array_type else self._arrays.last(out)
                        if (
                            unusual
                            or type(output) is not array_type
                            or thread.children
                            or thread.inside_ns is not inside_ns
                        ):
                            entered, arguments = (outer, inside_ns, begin_ns), (args, kwargs)
                            self._finish(thread, site, entered, arguments, sent, out, output)
                        else:
                            own_ns = end_ns - begin_ns
                            thread.inside_ns = inside_ns + own_ns
                            hub.on_launch(thread, site, begin_ns, own_ns, args, output)
                            if end_ns > thread.wake_at_ns:
                                thread.wake(site)
                    except Exception as error:
                        hub.fail(error)

        return call

    def wrap_execute(self, original: Callable[..., Any]) -> Callable[..., Any]:
        hub = self._hub

        def execute(program: Any, /, *args: Any) -> Any:
            site = entered = section = None
            try:
                thread = hub.local.thread
                site = thread.open
                if site is None or site.kind is not Kind.OP:
                    name = jax_internals.bare_program_name(program.name)
                    shape = describe_shapes(args, {}) if hub.wants_shapes else ""
                    stack = hub.whole(hub.read_stack())
                    site = hub.site(Kind.OP, name, stack, hub.read_scope(thread), shape)
                    self._announce(thread, site, program.xla_executable)
                    section = observers.begin(Kind.OP, name)
                    entered = thread.enter(site)
                else:
                    hub.on_new_program(thread, site, program.xla_executable)
                inside_ns, begin_ns = thread.inside_ns, perf_counter_ns()
            except Exception as error:
                hub.fail(error)
                site = None
            out = _FAILED
            try:
                out = original(program, *args)
                return out
            except BaseException as error:
                hide_frame(error)
                raise
            finally:
                try:
                    if site is not None:
                        own_ns = perf_counter_ns() - begin_ns - (thread.inside_ns - inside_ns)
                        thread.children.append(Child(Role.LAUNCH, begin_ns, own_ns))
                        if entered is not None:
                            sent, output = self._arrays.on_host(args, {}), self._arrays.last(out)
                            arguments: tuple[Any, Any] = (None, *args), {}
                            self._finish(thread, site, entered, arguments, sent, out, output)
                except Exception as error:
                    hub.fail(error)
                finally:
                    if section:
                        section.end()

        return execute

    def _site_by_name(self, thread: ThreadState, stack: Hashable, function: Any) -> Site | None:
        by_stack = thread.sites.get(getattr(function, "__name__", None))
        site: Site | None = by_stack and by_stack.get(stack)
        if site and site.eager:  # JAX keeps its own functions alive anyway.
            site.function, thread.sites[stack] = function, site
        return site or None

    def _find_site(self, thread: ThreadState, stack: Hashable, call: Any, kwargs: Any) -> Site:
        function, *args = call
        hub = self._hub
        own_name = getattr(function, "__name__", None)
        pmapped = jax_internals.pmapped_name(function)
        name = pmapped or str(own_name or jax_internals.function_name(function))
        scope = hub.read_scope(thread)
        shape = ""
        if hub.wants_shapes:
            # nd passes the base of a view, so it tells by itself when orders are mixed.
            is_nd = str(getattr(function, "__module__", "")).startswith("nbprof.nd.")
            shape = describe_shapes(tuple(args), kwargs, layouts=not is_nd)
        site = hub.site(Kind.OP, name, whole := hub.whole(stack), scope, shape)
        if site.fresh:
            site.eager = not pmapped and _is_eager(function, name, thread.open)
        counted = self._history.counts(name, call, kwargs)
        if whole is stack and not hub.wants_shapes and not counted:
            thread.sites = self._sites_by_scope.setdefault(site.scope, {})
            thread.sites.setdefault(name, {})[stack] = site
            thread.context = self._source.context
        return site

    def _announce(self, thread: ThreadState, site: Site, executable: Any = None) -> None:
        if self._not_tracing():
            self._hub.on_new_program(thread, site, executable)

    def _finish(
        self,
        thread: ThreadState,
        site: Site,
        entered: tuple[Site | None, int, int],
        arguments: tuple[Any, Any],
        sent: list[Any] | None,
        out: Any,
        output: Any,
    ) -> None:
        """Emit a call that did more, or less, than launch a known program."""
        outer, _, begin_ns = entered
        call, kwargs = arguments
        children = []
        while thread.children and thread.children[-1].begin_ns >= begin_ns:
            children.append(thread.children.pop())
        executed = next((child for child in children if child.role is Role.LAUNCH), None)
        if not executed and jax.config.jax_disable_jit:
            return  # The function ran as plain Python.
        _, end_ns, own_ns = thread.leave(site, entered)
        if outer is not None and outer.kind is Kind.OP:
            thread.children.append(Child(Role.DISPATCH, begin_ns, own_ns, site.name))

        # Under grad and vmap a call hands over to another one, which is the one that launches.
        # Other calls inside it, such as those that shard its arguments, are extra.
        concrete = type(output) is self._arrays.array_type
        if self._not_tracing():
            launched = all(child.name != site.name for child in children)
        else:
            launched = concrete and not children
        launch_ns = 0
        if (executed or launched) and out is not _FAILED:
            launch_ns = executed.own_ns if executed else own_ns
        if own_ns > launch_ns:
            compiled = any(child.role in (Role.PHASE, Role.COMPILED) for child in children)
            if compiled:
                # The gaps between the phases of a compile are spent on it too.
                rest = self._hub.site(Kind.COMPILE, site.name, site.stack, site.scope)
                self._hub.on_event(thread, rest, Role.PHASE, begin_ns, end_ns, own_ns - launch_ns)
                begin_ns = executed.begin_ns if executed else begin_ns
            else:
                self._hub.on_event(
                    thread, site, Role.DISPATCH, begin_ns, end_ns, own_ns - launch_ns
                )
        if launch_ns:
            output = output if concrete else None
            if site.fresh:
                site.fresh = self._hub.has_capture  # A capture says when it has seen enough.
                site.leaves = 1 + count_leaves((call[1:], kwargs, out))
                site.scalars = _count_scalars(call, kwargs)
                if concrete:
                    site.devices = frozenset(device.id for device in output.sharding.device_set)
            nbytes = sum(array.nbytes for array in sent) if sent else -1
            self._hub.on_event(
                thread, site, Role.LAUNCH, begin_ns, end_ns, launch_ns, nbytes, output
            )
            if sent and "on_send" in self._hub.heard:
                self._sends.note(site, sent, lambda leaf: _path_in_call(leaf, call, kwargs))
        if self._history.has_news(thread) and (outer is None or outer.kind is not Kind.OP):
            times = entered[2], (executed.begin_ns if executed else end_ns) - entered[2]
            self._history.on_call(thread, site, times, call, kwargs)
            if not site.eager:
                for sites in self._sites_by_scope.values():
                    sites.pop(site.name, None)  # Its next calls are to be counted.


def _count_scalars(call: Any, kwargs: Any) -> int:
    _, static_numbers, static_names = jax_internals.jit_parameters(call[0])
    arguments = [value for at, value in enumerate(call[1:]) if at not in static_numbers]
    arguments += [value for name, value in kwargs.items() if name not in static_names]
    return sum(type(leaf) in (int, float) for leaf in jax.tree_util.tree_leaves(arguments))


def _path_in_call(leaf: object, call: Any, kwargs: Any) -> str:
    parameters, _, _ = jax_internals.jit_parameters(call[0])
    return path_of(leaf, name_arguments(parameters, call[1:], kwargs))


def _is_eager(function: Any, name: str, outer: Site | None) -> bool:
    """Tell JAX's and the array layer's own ops from functions that someone else jitted."""
    if hasattr(function, "_fun"):
        return str(getattr(function, "__module__", "")).startswith(_EAGER_MODULES)
    if outer is not None and outer.kind is Kind.OP:
        return outer.eager
    # The backward pass of an eager grad calls its pieces by name alone.
    return name.startswith("_") or any(hasattr(api, name) for api in (jax.numpy, jax.lax, jax.nn))
