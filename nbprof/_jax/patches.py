"""The changes that nbprof makes to JAX and to Python, each with its undoing.

`apply` and `remove` are safe to repeat, to interrupt, and to call from several threads at once.
"""

import ctypes
import gc
import sys
from collections.abc import Callable
from types import WrapperDescriptorType
from typing import Any

from nbprof._frames import OWN_DIRECTORY
from nbprof._interrupts import atomic_entry, ignoring
from nbprof._jax import cpython, stacks, threads
from nbprof._jax.calls import Route, Topic
from nbprof._jax.names import find
from nbprof._jax.wrappers import new_call, wrap_export

Wrap = Callable[[Any, Route], Any]

_ABSENT = object()
_PHASES = {
    "/jax/core/compile/jaxpr_trace_duration": "trace",
    "/jax/core/compile/jaxpr_to_mlir_module_duration": "lower",
    "/jax/core/compile/backend_compile_duration": "compile",
}


class Patch:
    route: Route | None = None

    def apply(self) -> None:
        raise NotImplementedError

    def remove(self) -> None:
        raise NotImplementedError


class Attribute(Patch):
    """Puts a wrapper in the place of an attribute of one of JAX's classes or modules."""

    def __init__(self, owner: str, attribute: str, route: Route, wrap: Wrap) -> None:
        self.route: Route = route
        self._owner_name, self._attribute, self._wrap = owner, attribute, wrap
        self._owner: Any = None
        # Each thing that has been there, by its id, with the one wrapper that was made for it.
        self._pairs: dict[int, tuple[Any, Any]] = {}
        self._is_applied = False

    def apply(self) -> None:
        self._owner = find(self._owner_name)
        original, present = self._find(), self._get()
        # While it is applied, anything unknown is a wrapper that the profiled code put around ours.
        is_known = id(present) in self._pairs
        if self._replaced_by(present) is not None or (self._is_applied and not is_known):
            self._is_applied = True
            return
        if not is_known:
            self._pairs.setdefault(id(present), (present, self._wrap(original, self.route)))
        self._is_applied = True
        self._set(self._pairs[id(present)][1])

    def remove(self) -> None:
        # If the profiled code has put something else there, that is not ours to remove.
        if self._pairs and (pair := self._replaced_by(self._get())) is not None:
            self._set(pair[0])
        self._is_applied = False

    def _replaced_by(self, present: object) -> tuple[Any, Any] | None:
        return next((pair for pair in list(self._pairs.values()) if pair[1] is present), None)

    def _find(self) -> Any:
        return find(self._owner_name, self._attribute)

    def _get(self) -> Any:
        return vars(self._owner).get(self._attribute, _ABSENT)

    def _set(self, value: Any) -> None:
        if value is not _ABSENT:
            setattr(self._owner, self._attribute, value)
        else:
            with ignoring(AttributeError):
                delattr(self._owner, self._attribute)


class ArrayHandler(Attribute):
    """Wraps the entry for arrays in one of JAX's tables of handlers by type."""

    def _find(self) -> Any:
        return self._get()

    def _get(self) -> Any:
        return self._owner[find("Array")]

    def _set(self, value: Any) -> None:
        self._owner[find("Array")] = value


class CallSlot(Attribute):
    """Wraps `__call__` of a class whose instances Python would otherwise call by vectorcall.

    With that flag set, Python 3.11 bypasses `__call__`. Later versions clear it when `__call__`
    is assigned, but never set it again (https://github.com/python/cpython/issues/93274).
    """

    _had_vectorcall: bool | None = None

    def apply(self) -> None:
        if self._had_vectorcall is None:
            self._had_vectorcall = cpython.has_vectorcall(find(self._owner_name))
        super().apply()
        cpython.set_vectorcall(self._owner, False)

    def remove(self) -> None:
        super().remove()
        if self._had_vectorcall and self._owner and type(self._get()) is WrapperDescriptorType:
            with ignoring(cpython.UnknownLayout):
                cpython.set_vectorcall(self._owner, True)


class BufferSlot(Patch):
    """Wraps the buffer protocol on Python 3.11, which has no `__buffer__` (PEP 688)."""

    def __init__(self, route: Route) -> None:
        self.route: Route = route
        self._slot: Any = None
        self._original = self._address = 0

    def apply(self) -> None:
        if self._slot is None:
            slot = cpython.getbuffer_slot(find("Array"))
            original = slot.value or 0
            # It is never freed, since a thread may be inside it at any time.
            entry = _never_freed(self._entry(wrap_export(cpython.GetBuffer(original), self.route)))
            address = ctypes.cast(entry, ctypes.c_void_p).value or 0
            if self._slot is None:
                self._slot, self._original, self._address = slot, original, address
        self._slot.value = self._address

    def remove(self) -> None:
        if self._slot is not None:
            self._slot.value = self._original

    @staticmethod
    def _entry(export: Callable[..., int]) -> Any:
        failing_result = cpython.make_failing_result()

        @atomic_entry
        def getbuffer(array: Any, view: int, flags: int) -> object:
            try:
                return export(array, view, flags)
            except BaseException as error:
                return failing_result(error)

        return cpython.GetBuffer(getbuffer)


def _never_freed(value: Any) -> Any:
    cpython.api("Py_IncRef", None, ctypes.py_object)(value)
    return value


class CompileListeners(Patch):
    """Turns JAX's monitoring events, one at each end of a phase of a compile, into calls."""

    def __init__(self, route: Route) -> None:
        self.route: Route = route
        self._is_applied = False

    def apply(self) -> None:
        register_end = find("monitoring", "register_event_time_span_listener")
        register_begin = find("monitoring", "register_scalar_listener")
        if not self._is_applied:
            self._unregister()
            for thread in threads.living():
                _drop_phases(thread)
            register_end(self._end)
            register_begin(self._begin)
            self._is_applied = True

    def remove(self) -> None:
        self._is_applied = False
        self._unregister()

    def _unregister(self) -> None:
        # The profiled code may have cleared all listeners.
        with ignoring(AssertionError, ValueError):
            find("unregister_scalar_listener")(self._begin)
        with ignoring(AssertionError, ValueError):
            find("unregister_span_listener")(self._end)

    def _begin(self, event: str, value: float, **details: Any) -> None:
        if event in _PHASES and not (thread := threads.local.thread).busy:
            named = _PHASES[event], str(details.get("fun_name", ""))
            call = new_call(self.route, thread, named, {})
            try:
                call.begin()
            except BaseException:
                call.end()
                raise

    @atomic_entry
    def _end(self, event: str, start_time: float, end_time: float, **details: Any) -> None:
        if event in _PHASES and not (thread := threads.local.thread).busy:
            call = thread.call
            if call is not None and call.route is self.route and call.detail == _PHASES[event]:
                call.result = None
                call.end()


def _drop_phases(thread: threads.ThreadState) -> None:
    """Forget the phases whose end went unheard, because the last listener left inside them."""
    while (call := thread.call) is not None and call.route.topic is Topic.PHASE:
        thread.call, thread.compiling = call.outer, False


class Tracebacks(Patch):
    def apply(self) -> None:
        stacks.use_tracebacks()

    def remove(self) -> None:
        stacks.forget()


class SourceExclusion(Patch):
    """Keeps the wrappers' frames out of the source lines of traced ops."""

    def apply(self) -> None:
        self._cache_clears()  # Without them, it could not be undone.
        if OWN_DIRECTORY not in find("source_info", "_exclude_paths"):
            find("source_info", "register_exclusion")(OWN_DIRECTORY)

    def remove(self) -> None:
        paths = find("source_info", "_exclude_paths")
        paths[:] = [path for path in paths if path != OWN_DIRECTORY]
        for clear in self._cache_clears():
            clear()

    @staticmethod
    def _cache_clears() -> list[Callable[[], None]]:
        return [
            find("source_info", "_exclude_path_regex", "cache_clear"),
            find("source_info", "is_user_filename", "cache_clear"),
        ]


class Nothing(Patch):
    """For a feature that changes nothing in JAX, and only needs its names."""

    def apply(self) -> None:
        pass

    def remove(self) -> None:
        pass


class CollectorGuard(Patch):
    """Sets the re-entry guard of a thread while it collects garbage."""

    def apply(self) -> None:
        if threads.guard_collections not in gc.callbacks:
            gc.callbacks.append(threads.guard_collections)
        if threads.guard_collections_early not in gc.callbacks:
            gc.callbacks.insert(0, threads.guard_collections_early)

    def remove(self) -> None:
        for callback in threads.guard_collections_early, threads.guard_collections:
            with ignoring(ValueError):
                gc.callbacks.remove(callback)
        for thread in threads.living():  # One that is collecting just now will not hear the end.
            threads.set_collecting(thread, False)


def buffer_export(route: Route) -> Patch:
    if sys.version_info < (3, 12):
        return BufferSlot(route)
    return Attribute("Array", "__buffer__", route, wrap_export)
