"""The arrays that are sent to devices: where they come from, and whether they were sent before."""

import weakref
from collections.abc import Hashable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from nbprof._attribute.recording import Recording
from nbprof._jax import arguments, functions
from nbprof._jax.calls import Call
from nbprof._jax.events import Move
from nbprof._jax.names import jax
from nbprof._model.sites import CONVERTERS
from nbprof._record.collector import Collector
from nbprof._record.session import Session
from nbprof._record.sites import Site

_SAMPLES = 24
_SMALL_BYTES = 2048
_MAX_REMEMBERED = 4096
_MAX_ROWS = 100_000


@dataclass
class _Row:
    """One argument of one site. See `Sends` in the model."""

    site: int
    argument: str
    type: str
    origin: str
    route: str = ""
    count: int = 0
    repeats: int = 0
    bytes: int = 0


class Sends(Collector):
    def __init__(self, session: Session) -> None:
        self._active = session.active
        self._rows: dict[Hashable, _Row] = {}
        # By the id of an array and its goal: a weak reference to it, and some of its values.
        self._seen: dict[Hashable, tuple[weakref.ref[Any], bytes]] = {}

    def add_arguments(self, site: Site, values: list[Any], call: Call | None) -> None:
        """Note the NumPy arrays among `values`. `call` is the jitted call that was given them."""
        for position, sent in enumerate(values):
            if not isinstance(sent, np.ndarray) or not sent.ndim:
                continue
            value = sent
            if site.eager and site.name in CONVERTERS and sent.nbytes > _SMALL_BYTES:
                value = arguments.given_to_constructor(sent)
            is_array = isinstance(value, np.ndarray)
            if (row := self._rows.get(key := (site, position))) is None:
                typed = value if is_array else sent
                described = arguments.short_type(typed.dtype, typed.shape)
                row = _Row(site.id, _argument(sent, call), described, _origin(value, sent))
            again = is_array and self._was_sent(*_identity(value), None)
            self._count(key, row, max(sent.nbytes, getattr(value, "nbytes", 0)), again)

    def add_moves(self, site: Site, moves: list[Move], call: Call | None) -> None:
        """Note arrays that moved from one device or sharding to another."""
        for position, (array, now, goal) in enumerate(moves):
            if (row := self._rows.get(key := (site, position, "moved"))) is None:
                typed = arguments.short_type(array.dtype, array.shape)
                route = f"from {_place(now)} to {_place(goal)}"
                row = _Row(site.id, _argument(array, call), typed, "device", route)
            self._count(key, row, array.nbytes, self._was_sent(array, b"", goal))

    def reset(self) -> None:
        self._rows = {}

    def read(self, recording: Recording, *, in_background: bool) -> None:
        recording.add_rows("sends", map(asdict, list(self._rows.values())))

    def _count(self, key: Hashable, row: _Row, nbytes: int, again: bool) -> None:
        if self._active.counts():
            if len(self._rows) < _MAX_ROWS:
                row = self._rows.setdefault(key, row)
            row.count += 1
            row.repeats += again
            row.bytes += nbytes

    def _was_sent(self, array: Any, values: bytes, goal: Hashable) -> bool:
        """Tell whether this very array was sent there before, and looks unchanged."""
        before = self._seen.get((id(array), goal))
        if before is not None and before[0]() is array and before[1] == values:
            return True
        if len(self._seen) >= _MAX_REMEMBERED:
            self._seen.clear()
        self._seen[id(array), goal] = weakref.ref(array), values
        return False


def _identity(array: Any) -> tuple[Any, bytes]:
    """Return the NumPy array that stands for `array`, and some of its values."""
    # Each `w.T` is a new view, so a view of a whole array stands for that array.
    base = array.base
    if isinstance(base, np.ndarray) and base.nbytes == array.nbytes:
        array = base
    if array.nbytes <= _SMALL_BYTES:
        return array, array.tobytes()
    return array, array.flat[:: array.size // _SAMPLES | 1].tobytes()


def _argument(leaf: object, call: Call | None) -> str:
    if call is None:
        return ""
    parameters, _, _ = functions.jit_parameters(call.args[0])
    return arguments.path_of(leaf, arguments.name_arguments(parameters, call.args[1:], call.kwargs))


def _origin(value: Any, sent: Any) -> str:
    if not isinstance(value, np.ndarray):
        return "list"
    if value.dtype != sent.dtype or value.dtype != jax.dtypes.canonicalize_dtype(value.dtype):
        return "cast"
    return "array"


def _place(sharding: Any) -> str:
    devices = sharding.device_set
    if len(devices) == 1:
        (device,) = devices
        return f"{device.platform}:{device.id}"
    if sharding.is_fully_replicated:
        return f"all {len(devices)} devices"
    if isinstance(sharding, jax.sharding.NamedSharding):
        return f"`P({', '.join(map(repr, sharding.spec))})`"
    return f"shards on {len(devices)} devices"
