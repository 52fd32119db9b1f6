"""Splits the time of each recorded event by cause.

Inside a call that split cannot be timed from Python. Where the tracer saw the call, its
events decide. Elsewhere, a call that took longer than dispatch can take was waiting.
"""

from dataclasses import dataclass, field

import numpy as np

from nbprof._attribute.rows import Role, Rows
from nbprof._model.intervals import overlap_ns
from nbprof._model.table import Column

PROFILED_THREAD = 0

# Dispatch takes 3 to 10 µs and 1 µs per array when warm, and several times that after a pause.
DISPATCH_LIMIT_NS = 60_000
DISPATCH_LIMIT_PER_LEAF_NS = 3_000
SLOWEST_SEND_NS_PER_BYTE = 4.0
_SEND_SETUP_NS = 5_000
_COLD = 5  # How many times the limit a cold dispatch can take.
_UNBLOCKED_CALLS = 8  # No queue is full before this many calls.


@dataclass
class Measured:
    """What the tracer saw inside calls."""

    # The sorted begins of calls that ran their program themselves, and how long that took.
    inline_begin_ns: Column = field(default_factory=lambda: np.zeros(0, np.int64))
    inline_ns: Column = field(default_factory=lambda: np.zeros(0))
    typical_inline_ns: dict[int, float] = field(default_factory=dict)  # By site.
    puts: Column = field(default_factory=lambda: np.zeros((0, 2), np.int64))  # Disjoint.
    windows: Column = field(default_factory=lambda: np.zeros((0, 2), np.int64))


@dataclass
class Split:
    python: Column
    compile: Column
    dispatch: Column
    transfer: Column
    wait: Column


def split(rows: Rows, limits_ns: Column, measured: Measured) -> Split:
    """`limits_ns` has the `dispatch_limit_ns` of each site."""
    own, role, launch = rows.own.astype(np.float64), rows.role, rows.is_launch
    compile_ = np.where(np.isin(role, (Role.COMPILED, Role.STAGE, Role.PHASE)), own, 0)
    is_copy = ((role == Role.READ) & (rows.bytes >= 0)) | (role == Role.PUT)
    transfer = np.where(is_copy, own, 0)
    wait = np.where((role == Role.WAIT) | ((role == Role.READ) & ~is_copy), own, 0)
    if launch.any():
        ids, site_of = np.unique(rows.site, return_inverse=True)
        limit = limits_ns[rows.site]
        if (sending := np.flatnonzero(launch & (rows.bytes > 0))).size:
            transfer[sending] = _send_ns(rows, sending, limit[sending] / 4, measured)
        left = np.where(launch, own - transfer, 0)
        quick = launch & ((left <= limit) | rows.tiny)
        count = np.bincount(site_of, quick)
        usual = (np.bincount(site_of, left * quick) / np.maximum(count, 1))[site_of]
        # Between long steps every dispatch is cold, and the fastest one is the best measure.
        fastest = np.full(len(ids), np.inf)
        np.minimum.at(fastest, site_of[queued := role == Role.QUEUED], left[queued])
        cold = np.where(fastest[site_of] <= _COLD * limit, fastest[site_of], limit / 2)
        waited = np.where(
            launch & ~quick, np.maximum(left - np.where(usual > 0, usual, cold), 0), 0
        )
        inline = np.array([measured.typical_inline_ns.get(key, 0) for key in ids.tolist()])
        waited = np.maximum(waited, inline[site_of] * (role == Role.LAUNCH))
        if len(measured.inline_ns):
            at = np.searchsorted(measured.inline_begin_ns, rows.begin)
            at = np.minimum(at, len(measured.inline_ns) - 1)
            seen = measured.inline_begin_ns[at] == rows.begin
            waited = np.where(seen, measured.inline_ns[at], waited)
        wait += np.minimum(waited, left)
    dispatch = np.where(launch | (role == Role.DISPATCH), own - transfer - wait, 0)
    return Split(np.where(role == Role.COLLECT, own, 0), compile_, dispatch, transfer, wait)


def dispatch_limit_ns(leaves: int, devices: int) -> int:
    """Return the longest that a call with so many arrays can take without waiting."""
    return DISPATCH_LIMIT_NS + DISPATCH_LIMIT_PER_LEAF_NS * leaves * max(devices, 1)


def _send_ns(rows: Rows, calls: Column, dispatch_ns: Column, measured: Measured) -> Column:
    """Return the time that each of `calls` spent sending its NumPy arguments."""
    begin, end, own, size = (c[calls] for c in (rows.begin, rows.end, rows.own, rows.bytes))

    timed = overlap_ns(measured.puts, begin, end)
    seen = (overlap_ns(measured.windows, begin, end) == end - begin) & (timed > 0)
    room = np.maximum(own - dispatch_ns, own / 4)
    result = np.minimum(timed, own).astype(np.float64)
    for site in np.unique(rows.site[calls]):
        here = rows.site[calls] == site
        if (here & seen).any():
            rate = np.median((timed / size)[here & seen])
        else:
            rate = np.median((room / size)[here][:_UNBLOCKED_CALLS])
        expected = np.minimum(rate * size, _SEND_SETUP_NS + SLOWEST_SEND_NS_PER_BYTE * size)
        # A call that took about as long as its sending explains did nothing else.
        guess = np.where(room < 2 * expected, room, expected)
        result = np.where(here & ~seen, guess, result)
    return result


_SUMS = (
    *("count", "bytes", "host", "python", "compile", "dispatch", "transfer", "wait"),
    *("sends", "sent_bytes", "sent_ns", "queued"),
)


@dataclass
class SiteTotals:
    """Sums of rows by site id. The causes count on the profiled thread alone."""

    sums: dict[str, Column] = field(default_factory=lambda: {name: np.zeros(0) for name in _SUMS})
    min_ns: Column = field(default_factory=lambda: np.zeros(0, np.int64))
    max_ns: Column = field(default_factory=lambda: np.zeros(0, np.int64))

    def grow(self, size: int) -> None:
        if (more := size - len(self.min_ns)) > 0:
            self.sums = {name: np.pad(sums, (0, more)) for name, sums in self.sums.items()}
            self.min_ns = np.pad(self.min_ns, (0, more), constant_values=np.iinfo(np.int64).max)
            self.max_ns = np.pad(self.max_ns, (0, more))

    def add(self, rows: Rows, parts: Split) -> None:
        self.grow(int(rows.site.max(initial=0)) + 1)
        event, ours = rows.is_event, rows.thread == PROFILED_THREAD
        sends = rows.is_launch & (rows.bytes > 0)
        size = np.maximum(rows.bytes, 0)
        values = {"count": event, "bytes": size * ~sends, "host": rows.own}
        values |= {name: part * ours for name, part in vars(parts).items()}
        values |= {"sends": sends, "sent_bytes": size * sends, "sent_ns": parts.transfer * sends}
        values["queued"] = rows.role == Role.QUEUED
        for name, weights in values.items():
            self.sums[name] += np.bincount(rows.site, weights, len(self.min_ns))
        np.minimum.at(self.min_ns, rows.site[event], rows.own[event])
        np.maximum.at(self.max_ns, rows.site[event], rows.own[event])
