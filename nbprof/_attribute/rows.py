"""The rows of a thread's log, and the compact form in which they are kept."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from nbprof._attribute.packed import Packed
from nbprof._model.table import Column, ColumnEnum

COLUMNS = ("site", "thread", "role", "begin", "end", "own", "bytes")


class Role(ColumnEnum):
    """What a stretch of host time was spent on."""

    LAUNCH = 0  # A call whose work had finished when it returned.
    QUEUED = 1  # A call that returned with its work still to do.
    READ = 2  # A sync; its own time is the copy to the host.
    PUT = 3
    COMPILED = 4  # Ends a compile, and spans all of its phases.
    STAGE = 5  # Tracing or lowering that stands alone, as in `f.lower(x)`.
    COLLECT = 6  # A long run of Python's garbage collector.
    TIMELESS = 7  # Spans, marks and callbacks, whose time belongs to what is inside or around.
    # The rest are parts of events, not events.
    DISPATCH = 8
    PHASE = 9
    WAIT = 10


@dataclass(frozen=True)
class Rows:
    site: Column
    thread: Column
    role: Column
    begin: Column
    end: Column
    own: Column  # Its time, less that of the events inside it.
    bytes: Column
    tiny: bool = False  # All are ops that are known to run inline in microseconds.

    @property
    def is_event(self) -> Column:
        return self.role <= Role.TIMELESS

    @property
    def is_launch(self) -> Column:
        return self.role <= Role.QUEUED

    def take(self, chosen: Column) -> Self:
        return type(self)(**{name: getattr(self, name)[chosen] for name in COLUMNS})


class Chunk(NamedTuple):
    """Rows in a third of their space. Events arrive as they end, so those times are close."""

    first_ns: int
    tiny: bool
    columns: list[Packed]

    @classmethod
    def of(cls, rows: Rows) -> Self:
        first_ns = int(rows.end[0])
        times = np.diff(rows.end, prepend=first_ns), rows.own, rows.end - rows.begin - rows.own
        columns = rows.site, rows.thread, rows.role, rows.bytes, *times
        return cls(first_ns, rows.tiny, list(map(Packed.of, columns)))

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns)

    def rows(self) -> Rows:
        site, thread, role, nbytes, gaps, own, inside = (c.unpack() for c in self.columns)
        end = self.first_ns + np.cumsum(gaps)
        return Rows(site, thread, role, end - own - inside, end, own, nbytes, self.tiny)
