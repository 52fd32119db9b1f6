"""The events of a capture, packed as they arrive."""

import functools
import struct
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from nbprof._events import Role
from nbprof._model.table import Column

MAX_EVENTS = 10_000_000
CHUNK_BYTES = 1 << 19

# Tiny eager ops on the profiled thread are nearly all events, so they have a short record.
LAUNCH = struct.Struct("<IqI")
EVENT = struct.Struct("<IIBqqqq")
_LAUNCH = np.dtype([("site", "<i4"), ("begin", "<i8"), ("own", "<u4")])
_EVENT = np.dtype(
    [
        *[("site", "<i4"), ("thread", "<i4"), ("role", "u1")],
        *[("begin", "<i8"), ("end", "<i8"), ("own", "<i8"), ("bytes", "<i8")],
    ]
)


@dataclass(frozen=True)
class Rows:
    site: Column
    thread: Column
    role: Column
    begin: Column
    end: Column
    own: Column
    bytes: Column
    tiny: bool = False  # All are ops that are known to run inline in microseconds.

    @property
    def is_event(self) -> Column:
        return self.role <= Role.TIMELESS

    @property
    def is_launch(self) -> Column:
        return self.role <= Role.QUEUED


def _decode_launches(thread: int, data: bytes) -> Rows:
    rows = np.frombuffer(data, _LAUNCH)
    begin, own = rows["begin"], rows["own"].astype(np.int64)
    threads, roles, sizes = (np.broadcast_to(v, len(rows)) for v in (thread, Role.LAUNCH, -1))
    return Rows(rows["site"], threads, roles, begin, begin + own, own, sizes, tiny=True)


def decode_events(data: bytes) -> Rows:
    rows = np.frombuffer(data, _EVENT)
    return Rows(*(rows[name] for name in _EVENT.names or ()))  # type: ignore[arg-type]


class EventLog:
    """Any thread may extend the two buffers. Someone has to call `seal` now and then."""

    def __init__(self, profiled_thread: int, fold: Callable[[Rows], None]) -> None:
        self.launches, self.events = bytearray(), bytearray()
        self.dropped = 0
        self._fold = fold
        decode_launches = functools.partial(_decode_launches, profiled_thread)
        self._buffers = (self.launches, decode_launches), (self.events, decode_events)
        self._chunks: list[tuple[bytes, Callable[[bytes], Rows]]] = []
        self._kept = self._sealed_launch_bytes = 0
        self._lock = threading.RLock()

    @property
    def short_records(self) -> int:
        return (self._sealed_launch_bytes + len(self.launches)) // LAUNCH.size

    def seal(self) -> None:
        """Put large buffers away, or fold them into the totals if the log is full."""
        if len(self.launches) + len(self.events) < CHUNK_BYTES:
            return
        with self._lock:
            self._sealed_launch_bytes += len(self.launches)
            for buffer, decode in self._buffers:
                data = bytes(buffer)
                del buffer[: len(data)]
                rows = decode(data)
                count = int(np.count_nonzero(rows.is_event))
                if self._kept >= MAX_EVENTS:
                    self.dropped += count
                    self._fold(rows)
                elif data:
                    self._kept += count
                    self._chunks.append((data, decode))

    def clear(self) -> None:
        with self._lock:
            self.launches.clear()
            self.events.clear()
            self._chunks, self._kept, self.dropped = [], 0, 0

    def reader(self) -> Callable[[], Iterator[Rows]]:
        """Return a function that reads the log as it is now, any number of times."""
        with self._lock:
            chunks = self._chunks + [(bytes(buffer), decode) for buffer, decode in self._buffers]
        return lambda: (decode(data) for data, decode in chunks if data)
