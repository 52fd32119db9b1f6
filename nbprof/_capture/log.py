"""The events of a capture, packed as they arrive."""

import struct
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from nbprof._events import Role
from nbprof._model.table import Column

MAX_EVENTS = 10_000_000
CHUNK_BYTES = 1 << 20

# Plain launches are nearly all events, so they have a record of half the size.
LAUNCH = struct.Struct("<IIqI?")
EVENT = struct.Struct("<IIBqqqq")
MAX_LAUNCH_NS = (1 << 32) - 1
_LAUNCH = np.dtype(
    [("site", "<i4"), ("thread", "<i4"), ("begin", "<i8"), ("own", "<u4"), ("queued", "u1")]
)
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

    @property
    def is_event(self) -> Column:
        return self.role <= Role.TIMELESS

    @property
    def is_launch(self) -> Column:
        return self.role <= Role.QUEUED


def _decode_launches(data: bytes) -> Rows:
    rows = np.frombuffer(data, _LAUNCH)
    own = rows["own"].astype(np.int64)
    no_bytes = np.broadcast_to(np.int64(-1), len(rows))
    begin = rows["begin"]
    return Rows(rows["site"], rows["thread"], rows["queued"], begin, begin + own, own, no_bytes)


def decode_events(data: bytes) -> Rows:
    rows = np.frombuffer(data, _EVENT)
    return Rows(**{name: rows[name] for name in _EVENT.names or ()})


class EventLog:
    """Any thread may extend the two buffers, and calls `seal` when one exceeds CHUNK_BYTES."""

    def __init__(self, fold: Callable[[Rows], None]) -> None:
        self.launches, self.events = bytearray(), bytearray()
        self.dropped = 0
        self._fold = fold
        self._buffers = (self.launches, _decode_launches), (self.events, decode_events)
        self._chunks: list[tuple[bytes, Callable[[bytes], Rows]]] = []
        self._kept = 0
        self._lock = threading.RLock()

    def seal(self) -> None:
        """Put the buffers away, or fold them into the totals if the log is full."""
        with self._lock:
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
