"""The events of a capture, packed as they arrive."""

import functools
import struct
import threading
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from nbprof._events import Role
from nbprof._model.table import Column

MAX_EVENTS = 10_000_000
CHUNK_BYTES = 1 << 19

# Tiny eager ops on the profiled thread are nearly all events, so they have a short record.
_LAUNCH_FIELDS = 3  # Site, begin and own time.
EVENT = struct.Struct("<IIBqqqq")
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


_Chunk = tuple[bytes, Callable[[bytes], Rows]]


def _decode_launches(thread: int, data: bytes) -> Rows:
    site, begin, own = np.frombuffer(data, np.int64).reshape(-1, _LAUNCH_FIELDS).T
    threads, roles, sizes = (np.broadcast_to(v, len(site)) for v in (thread, Role.LAUNCH, -1))
    return Rows(site, threads, roles, begin, begin + own, own, sizes, tiny=True)


def decode_events(data: bytes) -> Rows:
    rows = np.frombuffer(data, _EVENT)
    return Rows(*(rows[name] for name in _EVENT.names or ()))  # type: ignore[arg-type]


class EventLog:
    """Any thread may extend the two buffers. Someone has to call `seal` now and then."""

    def __init__(self, profiled_thread: int, fold: Callable[[Rows], None]) -> None:
        # Packing these numbers later and together costs a fifth of packing each launch.
        self.launches: list[int] = []
        self.events = bytearray()
        self.dropped = 0
        self._fold = fold
        self._decode_launches = functools.partial(_decode_launches, profiled_thread)
        self._chunks: list[_Chunk] = []
        self._kept = self._sealed_launches = 0
        self._lock = threading.RLock()

    @property
    def short_records(self) -> int:
        return self._sealed_launches + len(self.launches) // _LAUNCH_FIELDS

    def seal(self) -> None:
        """Put large buffers away, or fold them into the totals if the log is full."""
        if 8 * len(self.launches) + len(self.events) < CHUNK_BYTES:
            return
        with self._lock:
            launches, events = chunks = self._open_chunks()
            del self.launches[: len(launches[0]) // 8], self.events[: len(events[0])]
            self._sealed_launches += len(launches[0]) // 8 // _LAUNCH_FIELDS
            for data, decode in chunks:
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
            chunks = [*self._chunks, *self._open_chunks()]
        return lambda: (decode(data) for data, decode in chunks if data)

    def _open_chunks(self) -> tuple[_Chunk, _Chunk]:
        launches = array("q", self.launches).tobytes()
        return (launches, self._decode_launches), (bytes(self.events), decode_events)
