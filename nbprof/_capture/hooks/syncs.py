"""Host syncs: waiting for an array, and reading it."""

import contextlib
import ctypes
import functools
import sys
from collections.abc import Callable
from threading import get_ident
from time import perf_counter_ns
from typing import Any

from nbprof._capture import cpython, jax_internals, observers
from nbprof._capture.patches import Patches, hide_frame
from nbprof._capture.readiness import deletion_lock, is_ready
from nbprof._events import Hub, Role
from nbprof._model import Kind

# A read is named after the method that asked for it.
_READERS = {
    **{f"__{name}__": name for name in ("bool", "float", "int", "complex", "index", "format")},
    "__str__": "str",
    "__repr__": "repr",
    "__reduce__": "pickle",
    "__array__": "asarray",
    "tolist": "tolist",
    "tobytes": "tobytes",
}
_WAITS = ("block_until_ready",)
_ENCLOSING = (Kind.SYNC, Kind.TRANSFER)
_RETRY_NS = 20_000_000
_interrupted_exports: dict[int, int] = {}  # By thread, until when a retry is expected.


def attach(hub: Hub, patches: Patches) -> None:
    array_type = jax_internals.find("Array")
    wrap = _Syncs(hub).wrap
    patches.wrap(array_type, "_value", lambda value: property(wrap(value.fget, None)))
    patches.wrap(array_type, "item", lambda item: wrap(item, "item"))
    patches.wrap(array_type, "__dlpack__", lambda export: wrap(export, "dlpack"))
    patches.wrap(array_type, "block_until_ready", lambda block: wrap(block, "block_until_ready"))
    patches.wrap(
        jax_internals.find("xla_client"),
        "batched_block_until_ready",
        lambda block: wrap(block, "block_until_ready"),
    )


def guard_deletion(hub: Hub, patches: Patches) -> None:
    def wrap(original: Callable[[Any], None]) -> Callable[[Any], None]:
        def delete(array: Any) -> None:
            with deletion_lock:
                original(array)

        return delete

    patches.wrap(jax_internals.find("Array"), "delete", wrap)


def attach_buffer(hub: Hub, patches: Patches) -> None:
    """Hook the buffer protocol, which is how NumPy reads an array on the CPU."""
    array_type = jax_internals.find("Array")
    wrap = _Syncs(hub).wrap
    if sys.version_info >= (3, 12):
        patches.wrap(array_type, "__buffer__", lambda get: wrap(get, "asarray", exports=True))
        return
    slot = cpython.getbuffer_slot(array_type)
    original = slot.value
    export = wrap(cpython.GetBuffer(original or 0), "asarray", exports=True)
    failing_result = _failing_result()

    def getbuffer(array: Any, view: int, flags: int) -> object:
        try:
            return export(array, view, flags)
        except BaseException as error:
            return failing_result(error.with_traceback(None))

    _exporter.current = getbuffer
    patches.on_undo(lambda: setattr(slot, "value", original))
    slot.value = ctypes.cast(_exporter.entry, ctypes.c_void_p).value


_failing_result = functools.cache(cpython.make_failing_result)


class _Exporter:
    """A C entry point that is never freed, since a thread may still be inside it."""

    current: Callable[[Any, int, int], object]

    @functools.cached_property
    def entry(self) -> Any:
        return cpython.GetBuffer(lambda array, view, flags: self.current(array, view, flags))


_exporter = _Exporter()


class _Syncs:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._block = jax_internals.find("Array", "block_until_ready")

    def wrap(
        self, original: Callable[..., Any], name: str | None, *, exports: bool = False
    ) -> Callable[..., Any]:
        """Record calls of `original`, whose first argument is an array or a list of them."""
        hub, reads = self._hub, name not in _WAITS
        local = hub.local

        def sync(array: Any, /, *args: Any, **kwargs: Any) -> Any:
            site, section, waited_ns, nbytes = None, None, 0, -1
            try:
                thread = local.thread
                outer = thread.open
                if not thread.callbacks and (outer is None or outer.kind not in _ENCLOSING):
                    label = name or _reader_name()
                    pending = _is_pending(array)
                    site = hub.site_here(thread, Kind.SYNC, label)
                    section = observers.begin(Kind.SYNC, label)
                    entered = thread.enter(site)
            except Exception as error:
                hub.fail(error)
                site = None
            refused = False
            try:
                if name is None and _interrupted_exports.pop(get_ident(), 0) > perf_counter_ns():
                    raise KeyboardInterrupt
                if site is not None and pending and reads:
                    # Waiting first tells the wait from the copy. The read raises any error.
                    try:
                        with contextlib.suppress(Exception):
                            self._block(array)
                    finally:
                        waited_ns = perf_counter_ns() - entered[2]
                result = original(array, *args, **kwargs)
                if reads and site is not None:
                    nbytes = array.dtype.itemsize if name == "item" else _nbytes(array)
                    if name == "item" and array.aval.shape:
                        hub.on_element(site)
                return result
            except BaseException as error:
                refused = exports and isinstance(error, Exception)
                if exports and isinstance(error, KeyboardInterrupt):
                    # NumPy drops any error from an export, and asks again through `_value`.
                    _interrupted_exports[get_ident()] = perf_counter_ns() + _RETRY_NS
                    refused = True
                hide_frame(error)
                raise
            finally:
                if site is not None:
                    try:
                        begin_ns, end_ns, own_ns = thread.leave(site, entered)
                        if not reads:
                            waited_ns = own_ns if pending else 0
                        if waited_ns:
                            until_ns = begin_ns + waited_ns
                            hub.on_event(thread, site, Role.WAIT, begin_ns, until_ns, waited_ns)
                        # After a refused export NumPy asks again another way, which is the event.
                        role = Role.DISPATCH if refused else Role.READ
                        hub.on_event(
                            thread, site, role, begin_ns, end_ns, own_ns - waited_ns, nbytes
                        )
                    except Exception as error:
                        hub.fail(error)
                    finally:
                        if section:
                            section.end()

        vars(sync)["__wrapped__"] = original
        return sync


def _reader_name() -> str:
    reader = sys._getframe(2)
    if reader.f_back is not None and reader.f_back.f_code.co_name == "_device_get":
        return "device_get"
    return _READERS.get(reader.f_code.co_name, "read")


def _nbytes(array: Any) -> int:
    aval = array.aval
    return int(aval.size * aval.dtype.itemsize)


def _is_pending(arrays: Any) -> bool:
    return False in map(is_ready, arrays) if type(arrays) is list else is_ready(arrays) is False
