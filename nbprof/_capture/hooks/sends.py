"""Where the host arrays that calls send come from, and whether they were sent before."""

import sys
import weakref
from collections.abc import Callable
from types import FrameType
from typing import Any

import jax
import numpy as np

from nbprof._capture.arguments import short_type
from nbprof._capture.evidence import Sent
from nbprof._events import Hub, Site
from nbprof._model.trace import CONVERTERS

_SAMPLES = 24
_SMALL_BYTES = 2048
_MAX_REMEMBERED = 4096
_CONSTRUCTOR_DEPTH = 24


class Sends:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._records: dict[tuple[Site, int], Sent] = {}
        # By the id of an array: a weak reference to it, and some of its values.
        self._seen: dict[int, tuple[weakref.ref[Any], bytes]] = {}

    def note(self, site: Site, values: list[Any], name_of: Callable[[Any], str]) -> None:
        """Note that `site` sent `values`. `name_of` gives the argument that holds one."""
        for position, sent in enumerate(values):
            if not isinstance(sent, np.ndarray) or not sent.ndim:
                continue
            value = sent
            if site.eager and site.name in CONVERTERS and sent.nbytes > _SMALL_BYTES:
                value = _constructor_input(sent)
            if (record := self._records.get((site, position))) is None:
                typed = value if isinstance(value, np.ndarray) else sent
                described = short_type(typed.dtype, typed.shape)
                record = Sent(site, name_of(sent), described, _origin(value, sent))
                self._records[site, position] = record
            again = isinstance(value, np.ndarray) and self._was_sent(value)
            self._hub.on_send(record, max(sent.nbytes, getattr(value, "nbytes", 0)), again)

    def _was_sent(self, array: Any) -> bool:
        """Tell whether this very array was sent before, and looks unchanged."""
        # Each `w.T` is a new view, so a view of a whole array stands for that array.
        base = array.base
        if isinstance(base, np.ndarray) and base.nbytes == array.nbytes:
            array = base
        if array.nbytes <= _SMALL_BYTES:
            values = array.tobytes()
        else:
            values = array.flat[:: array.size // _SAMPLES | 1].tobytes()
        before = self._seen.get(id(array))
        if before is not None and before[0]() is array and before[1] == values:
            return True
        if len(self._seen) >= _MAX_REMEMBERED:
            self._seen.clear()
        self._seen[id(array)] = weakref.ref(array), values
        return False


def _constructor_input(sent: Any) -> Any:
    """Return what `jnp.array` was given, if it made `sent`."""
    frame: FrameType | None = sys._getframe()
    for _ in range(_CONSTRUCTOR_DEPTH):
        if frame is None:
            break
        if frame.f_code is getattr(jax.numpy.array, "__code__", None):
            given = frame.f_locals.get("object")
            return given if isinstance(given, np.ndarray | list | tuple) else sent
        frame = frame.f_back
    return sent


def _origin(value: Any, sent: Any) -> str:
    if not isinstance(value, np.ndarray):
        return "list"
    if value.dtype != sent.dtype or value.dtype != jax.dtypes.canonicalize_dtype(value.dtype):
        return "cast"
    return "array"
