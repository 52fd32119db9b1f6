"""The events of a capture, packed as they arrive."""

import functools
import struct
import threading
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from nbprof._capture.packed import Packed
from nbprof._events import Role
from nbprof._model.table import Column

MAX_EVENTS = 10_000_000
MAX_BYTES = 250_000_000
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
_COLUMNS = _EVENT.names or ()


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

    def take(self, chosen: Column) -> Self:
        return type(self)(**{name: getattr(self, name)[chosen] for name in _COLUMNS})


def _decode_launches(thread: int, data: bytes) -> Rows:
    site, begin, own = np.frombuffer(data, np.int64).reshape(-1, _LAUNCH_FIELDS).T
    threads, roles, sizes = (np.broadcast_to(v, len(site)) for v in (thread, Role.LAUNCH, -1))
    return Rows(site, threads, roles, begin, begin + own, own, sizes, tiny=True)


def decode_events(data: bytes) -> Rows:
    rows = np.frombuffer(data, _EVENT)
    return Rows(**{name: rows[name] for name in _COLUMNS})  # type: ignore[arg-type]


class _Chunk:
    """Rows in a third of their space. Events arrive as they end, so those times are close."""

    def __init__(self, rows: Rows) -> None:
        self._first_ns, self._tiny = int(rows.end[0]), rows.tiny
        times = (
            np.diff(rows.end, prepend=self._first_ns),
            rows.own,
            rows.end - rows.begin - rows.own,
        )
        self._columns = list(
            map(Packed.of, (rows.site, rows.thread, rows.role, rows.bytes, *times))
        )
        self.nbytes = sum(column.nbytes for column in self._columns)

    def rows(self) -> Rows:
        site, thread, role, nbytes, gaps, own, inside = (c.unpack() for c in self._columns)
        end = self._first_ns + np.cumsum(gaps)
        return Rows(site, thread, role, end - own - inside, end, own, nbytes, self._tiny)


class EventLog:
    """Any thread may extend the two buffers. Someone has to call `seal` now and then."""

    def __init__(self, profiled_thread: int, fold: Callable[[Rows], None]) -> None:
        # Packing these numbers later and together costs a fifth of packing each launch.
        self.launches: list[int] = []
        self.events = bytearray()
        self.dropped = 0
        self.lock = threading.RLock()  # While it is held, nothing is folded.
        self._fold = fold
        self._decode_launches = functools.partial(_decode_launches, profiled_thread)
        self._chunks: list[_Chunk] = []
        self._kept = self._kept_bytes = self._sealed_launches = 0
        self._roles = np.zeros(len(Role), np.int64)  # How many sealed rows have each.

    @property
    def short_records(self) -> int:
        return self._sealed_launches + len(self.launches) // _LAUNCH_FIELDS

    def seal(self) -> None:
        """Put large buffers away, or fold them into the totals if the log is full."""
        if 8 * len(self.launches) + len(self.events) < CHUNK_BYTES:
            return
        with self.lock:
            launches, events = parts = self._open_rows()
            del self.launches[: _LAUNCH_FIELDS * len(launches.site)]
            del self.events[: EVENT.size * len(events.site)]
            self._sealed_launches += len(launches.site)
            for rows in (part for part in parts if len(part.site)):
                self._roles += np.bincount(rows.role, minlength=len(Role))
                count = int(np.count_nonzero(rows.is_event))
                if self._kept >= MAX_EVENTS or self._kept_bytes >= MAX_BYTES:
                    self.dropped += count
                    self._fold(rows)
                else:
                    self._chunks.append(chunk := _Chunk(rows))
                    self._kept += count
                    self._kept_bytes += chunk.nbytes

    def clear(self) -> None:
        with self.lock:
            self.launches.clear()
            self.events.clear()
            self._chunks, self._kept, self._kept_bytes, self.dropped = [], 0, 0, 0
            self._roles[:] = 0

    def counts(self) -> Column:
        """Return how many rows have had each role, the dropped ones included."""
        with self.lock:
            roles = np.concatenate([rows.role for rows in self._open_rows()])
            return self._roles + np.bincount(roles, minlength=len(Role))

    def reader(self) -> Callable[[], Iterator[Rows]]:
        """Return a function that reads the log as it is now, any number of times."""
        with self.lock:
            chunks, latest = list(self._chunks), self._open_rows()

        def read() -> Iterator[Rows]:
            yield from (chunk.rows() for chunk in chunks)
            yield from (rows for rows in latest if len(rows.site))

        return read

    def _open_rows(self) -> tuple[Rows, Rows]:
        launches = array("q", self.launches).tobytes()
        return self._decode_launches(launches), decode_events(bytes(self.events))
