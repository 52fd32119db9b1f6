"""The log of one thread. Only that thread appends to it, and any thread may read it."""

import struct
from collections import defaultdict, deque
from collections.abc import Callable
from time import perf_counter_ns
from typing import NamedTuple

import numpy as np

from nbprof._attribute.rows import COLUMNS, Chunk, Role, Rows
from nbprof._frames import OWN_DIRECTORY, RawFrames
from nbprof._jax.calls import Call
from nbprof._jax.threads import NO_SITE_HOOK_NS, Shortcuts, ThreadState
from nbprof._model import Kind
from nbprof._record.active_time import ActiveTime
from nbprof._record.sites import Site, Sites

COLLECTION = "garbage collection"

ROW = struct.Struct("<IIBqqqq")
_ROW = np.dtype(list(zip(COLUMNS, ["<i4", "<i4", "u1", "<i8", "<i8", "<i8", "<i8"], strict=True)))
_SHORT_FIELDS = 3  # A tiny op has a short row: its site, its begin and its end.


class Child(NamedTuple):
    """Something that finished directly inside a call. `LAUNCH` is the call's own execution."""

    role: Role
    begin_ns: int
    own_ns: int
    name: str = ""


class Event:
    """An event that has begun."""

    __slots__ = ("begin_ns", "children", "inside_ns", "outer", "site")

    def __init__(self, site: Site, outer: "Event | None", begin_ns: int, inside_ns: int) -> None:
        self.site, self.outer, self.begin_ns, self.inside_ns = site, outer, begin_ns, inside_ns
        self.children: list[Child] = []


class ThreadLog:
    def __init__(self, thread: ThreadState, index: int, sites: Sites, active: ActiveTime) -> None:
        self.thread, self.index, self.name = thread, index, ""
        self._sites, self._active = sites, active
        self.shortcuts = Shortcuts()
        self.spans: tuple[str, ...] = ()
        self.open: Event | None = None  # The innermost. It is stale if `thread.call` is None.
        self.collections: deque[tuple[int, int, RawFrames]] = deque(maxlen=1000)  # Not yet rows.
        self.collected_ns = 0  # When the last of them ended.
        self.inside_ns = 0  # The sum of the own times of events, by which they nest.
        self.recorded_ns = 0  # The same of those in the log. The rest of the time is Python's.
        self.ended_ns = 0  # When the last event ended.
        self.due_ns = 0  # When the next tick is.
        self.rows = self.short_rows = 0
        self.own_by_site: defaultdict[int, int] = defaultdict(int)  # Since someone last took it.
        self.sums_short_rows = False  # Into `own_by_site`, which costs each op 1%.
        self.times_hooks = False
        # While a function is traced, the line clock passes its events on to this, which takes and
        # returns what its `on_line` does. That needs a way to bring back the silenced ones.
        self.on_traced_line: Callable[[bool], bool] | None = None
        self.rearm_lines: Callable[[], None] | None = None
        self.clear()

    def clear(self) -> None:
        empty = bytearray(), bytearray()
        self.chunks: list[Chunk] = []
        self.short, self.full = empty
        self.shortcuts.records[:] = []
        self.calls = self.compiles = 0

    @property
    def progress(self) -> int:
        """A number that changes whenever the thread records an event."""
        return self.rows + len(self.shortcuts.records) // _SHORT_FIELDS

    def event_of(self, call: Call | None) -> Event | None:
        return None if call is None else call.state.get(self)

    def begin(self, call: Call, site: Site) -> Event:
        event = self.new_event(site, call.outer, call.begin_ns or perf_counter_ns())
        self.open = call.state[self] = event
        if self.times_hooks:
            sums = site.hook_ns if self._active.is_recording else NO_SITE_HOOK_NS
            call.site_hook_ns = self.thread.site_hook_ns = sums
        return event

    def new_event(self, site: Site, outer: Call | None, begin_ns: int) -> Event:
        if self.collections:  # Those from before it must not count as inside it.
            self._add_collections(begin_ns)
        return Event(site, self.event_of(outer), begin_ns, self.inside_ns)

    def end(self, event: Event, end_ns: int) -> int:
        """Return the event's own time, which is its length less the events inside it."""
        if self.collections:
            self._add_collections(end_ns)
        # A signal handler can add events between the reading of `end_ns` and this.
        own_ns = max(end_ns - event.begin_ns - (self.inside_ns - event.inside_ns), 0)
        self.inside_ns += own_ns
        self.open, self.ended_ns = event.outer, end_ns
        if self.times_hooks and self._active.is_recording:
            self.thread.site_hook_ns = event.site.hook_ns
        return own_ns

    def write(
        self, site: Site, role: Role, begin_ns: int, end_ns: int, own_ns: int, nbytes: int = -1
    ) -> None:
        if self._active.counts():
            row = ROW.pack(site.id, self.index, role, begin_ns, end_ns, own_ns, nbytes)
            self.full += row
            self.rows += 1
            self.recorded_ns += own_ns
            self.own_by_site[site.id] += own_ns
            if role <= Role.QUEUED:
                self.calls += 1
            elif role is Role.COMPILED:
                self.compiles += 1

    def write_timeless(self, site: Site, track: int, begin_ns: int, end_ns: int) -> None:
        """Write a span, a mark or a callback. A span may have begun on another thread."""
        if self._active.counts():
            row = ROW.pack(site.id, track, Role.TIMELESS, begin_ns, end_ns, end_ns - begin_ns, -1)
            self.full += row
            self.own_by_site[site.id] += end_ns - begin_ns

    def catch_up(self) -> None:
        """Turn what the shortcuts and the garbage collector have left into rows."""
        if records := self.shortcuts.records[:]:
            data, taken = struct.pack(f"{len(records)}q", *records), slice(len(records))
            count, own_ns = len(records) // _SHORT_FIELDS, sum(records[2::3]) - sum(records[1::3])
            self.short += data  # Atomic with the next, so that a reader sees each row once.
            del self.shortcuts.records[taken]
            self.recorded_ns += own_ns
            self.calls += count
            self.rows += count
            self.short_rows += count
            self.ended_ns = max(self.ended_ns, records[-1])
            if self.sums_short_rows:
                for at in range(0, len(records), _SHORT_FIELDS):
                    self.own_by_site[records[at]] += records[at + 2] - records[at + 1]
        if self.collections:
            self._add_collections(perf_counter_ns())

    def python_ns(self, now_ns: int) -> int:
        """Return a clock that stands still during events and pauses. Catch up first."""
        return self._active.until(now_ns) - self.recorded_ns

    def read(self) -> list[Chunk]:
        chunks, short, full, records = (  # Atomic.
            self.chunks[:], self.short[:], self.full[:], self.shortcuts.records[:]
        )  # fmt: skip
        short += struct.pack(f"{len(records)}q", *records)
        return chunks + list(map(Chunk.of, self.decode(short, full)))

    def decode(self, short: bytearray, full: bytearray) -> list[Rows]:
        """Return the rows of two buffers. A row that was cut short is dropped."""
        count = len(short) // (8 * _SHORT_FIELDS)
        numbers = np.frombuffer(short, np.int64, count * _SHORT_FIELDS)
        site, begin, end = numbers.reshape(-1, _SHORT_FIELDS).T
        thread, role, nbytes = (np.broadcast_to(v, count) for v in (self.index, Role.LAUNCH, -1))
        tiny = Rows(site, thread, role, begin, end, end - begin, nbytes, tiny=True)
        return [rows for rows in (tiny, decode_rows(full)) if len(rows.site)]

    def _add_collections(self, until_ns: int) -> None:
        while self.collections and self.collections[0][0] < until_ns:
            begin_ns, end_ns, stack = self.collections.popleft()
            self.inside_ns += end_ns - begin_ns
            if begin_ns >= self._active.latest_edge_ns:
                site = self._sites.get(Kind.OTHER, COLLECTION, stack)
                self.write(site, Role.COLLECT, begin_ns, end_ns, end_ns - begin_ns)
                # The first frame is the collector's callback, and the next has set it off.
                if stack[1:] and stack[1][0].co_filename.startswith(OWN_DIRECTORY):
                    site.hook_ns[1] += end_ns - begin_ns


def decode_rows(data: bytes | bytearray) -> Rows:
    rows = np.frombuffer(data, _ROW, len(data) // ROW.size)
    site, thread, role, begin, end, own, nbytes = (rows[name] for name in COLUMNS)
    return Rows(site, thread, role, begin, end, own, nbytes)
