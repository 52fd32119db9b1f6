"""Puts back the arrays that a call has donated, so that it can be made again."""

import contextlib
import weakref
from collections.abc import Iterator
from typing import Any

from nbprof._interrupts import ignoring
from nbprof._jax import arrays, buffers, functions, hooks
from nbprof._jax.calls import Call, Topic
from nbprof._jax.names import MissingName, find, jax


class Donations:
    """If an array cannot be put back, its next use raises JAX's own error."""

    def __init__(self) -> None:
        self._copies: dict[int, tuple[weakref.ref[Any], Any]] = {}
        self._earlier: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    @property
    def nbytes(self) -> int:
        return sum(arrays.size_in_bytes(copy) for _, copy in self._copies.values())

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Copy each array that exists already, just before a function that may donate takes it."""
        self._earlier.update({id(array): array for array in arrays.live_arrays()})
        try:
            with hooks.listening(Topic.CALL, self._on_call):
                yield
        finally:
            self._earlier.clear()

    def restore(self) -> None:
        for reference, copy in self._copies.values():
            if (array := reference()) is not None and array.is_deleted():
                with ignoring(MissingName, RuntimeError):
                    find("Array", "_replace_with")(array, _copy_of(copy))

    def drop_needless_copies(self) -> None:
        """Keep those of the arrays that are donated just now, and that someone still holds."""
        self._copies = {
            key: (reference, copy)
            for key, (reference, copy) in self._copies.items()
            if (array := reference()) is not None and array.is_deleted()
        }

    def _on_call(self, call: Call) -> None:
        if functions.may_donate(call.args[0]):
            for array in buffers.among((call.args[1:], call.kwargs)):
                if self._earlier.pop(id(array), None) is array and not array.is_deleted():
                    self._copies[id(array)] = weakref.ref(array), _copy_of(array)


def _copy_of(array: Any) -> Any:
    with jax.ensure_compile_time_eval():
        return jax.device_put(array, may_alias=False).block_until_ready()
