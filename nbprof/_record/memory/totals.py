"""Adds up the buffers that come and go: levels over time, the peak, and who held it."""

import copy
import itertools
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from nbprof._jax.buffers import Place
from nbprof._jax.repetition import Repetition
from nbprof._model.series import outline
from nbprof._model.table import Column
from nbprof._record.sites import Site

MAX_LEVELS = 6000  # Points kept for each device.
MAX_HOLDINGS = 150  # And for each holder.
SIZEABLE_BYTES = 1024


class Series:
    """Rows of a time, a level and anything else. Thinning keeps the peaks, the dips and the end."""

    def __init__(self, limit: int, width: int) -> None:
        self._limit = limit
        self.rows: Column = np.zeros((0, width), np.int64)

    def extend(self, *columns: Column) -> None:
        kept = _extremes(columns[1], max(self._limit // 12, 25))
        rows = np.concatenate([self.rows, np.stack([values[kept] for values in columns], axis=1)])
        if len(rows) > self._limit:
            rows = rows[np.union1d(0, outline(rows[:, 0], rows[:, 1], self._limit // 2))]
        self.rows = rows


def _extremes(levels: Column, blocks: int) -> Column:
    """Return the indices of the first and last level, and the least and greatest of each block."""
    if (width := len(levels) // blocks) < 4:
        return np.arange(len(levels))
    starts = np.arange(0, len(levels) - width + 1, width)
    table, rest = levels[: starts[-1] + width].reshape(-1, width), starts[-1] + width - 1
    found = [starts + table.argmin(1), starts + table.argmax(1), np.arange(rest, len(levels))]
    return np.union1d(0, np.concatenate(found))


@dataclass(eq=False)
class Holder:
    """The buffers that one site made in one place."""

    site: Site | None
    place: Place
    origin: str  # See `Holders` in the model.
    repetition: Repetition
    type: str = ""  # Of its largest array.
    largest_bytes: int = -1
    allocated_bytes: int = 0
    read_bytes: int = 0
    most_arrays: int = 0
    most_sizeable: int = 0  # Of them, less the likes of scalars.
    # Rows of time, live bytes and allocated bytes.
    series: Series = field(default_factory=lambda: Series(MAX_HOLDINGS, 3))
    # These are filled in when the totals are read.
    live_bytes: int = 0
    peak_bytes: int = 0
    peak_arrays: int = 0


class Level(NamedTuple):
    place: Place
    peak_bytes: int
    rows: Column  # Time and live bytes.


class Totals:
    """Takes changes as flat runs of holder, signed bytes, newly allocated bytes and time."""

    FIELDS = 4

    def __init__(self) -> None:
        self.holders: list[Holder] = []
        self.changes: list[int] = []
        self.counting = False  # When not, only what is alive is kept up to date.
        self.peak_bytes = self.peak_ns = self.start_bytes = -1
        self._places: dict[Place, int] = {}
        self._next_place = itertools.count()
        self._levels: dict[int, Series] = {}
        self._live = self._at_peak = np.zeros((3, 0), np.int64)  # See `_amounts`.
        self._now_ns = 0

    def holder(self, site: Site | None, place: Place, origin: str, repetition: Repetition) -> int:
        """Add a holder, and return its number. Unlike the rest, any thread may do this."""
        if place not in self._places:
            self._places.setdefault(place, next(self._next_place))
        count, holder = len(self.holders), Holder(site, place, origin, repetition)
        self.holders.append(holder)
        return self.holders.index(holder, count)

    def count(self, counting: bool, now_ns: int) -> None:
        self.fold()
        self.counting = counting
        if counting:
            if is_first := self.start_bytes < 0:
                self.start_bytes = int(self._live[0].sum())
                self.peak_bytes, self.peak_ns = self.start_bytes, now_ns
                self._at_peak = self._live.copy()
            # A change of nothing puts what happened meanwhile on the record.
            for holder in np.flatnonzero(self._live[0]).tolist():
                self.changes += holder, 0, int(self._live[0, holder]) * is_first, now_ns

    def restart(self) -> None:
        """Forget the past, but not what is alive. Counting has to be off."""
        self.fold()
        for at, old in enumerate(self.holders):
            self.holders[at] = Holder(
                old.site, old.place, old.origin, old.repetition, old.type, old.largest_bytes
            )
        self._levels, self._at_peak = {}, self._live.copy()
        self.peak_bytes = self.peak_ns = self.start_bytes = -1

    def fold(self) -> None:
        changes = np.fromiter(self.changes, np.int64, len(self.changes))
        holder, nbytes, allocated, time_ns = changes.reshape(-1, self.FIELDS).T
        more = (0, 0), (0, len(self.holders) - self._live.shape[1])
        if more[1][1]:
            self._live, self._at_peak = np.pad(self._live, more), np.pad(self._at_peak, more)
        if not len(holder):
            return
        time_ns = np.maximum.accumulate(np.maximum(time_ns, self._now_ns))
        self._now_ns = int(time_ns[-1])
        if self.counting:
            total = np.cumsum(nbytes) + self._live[0].sum()
            if total[top := int(total.argmax())] > self.peak_bytes:
                self.peak_bytes, self.peak_ns = int(total[top]), int(time_ns[top])
                self._at_peak = self._after(holder[: top + 1], nbytes[: top + 1])
            self._add_levels(holder, nbytes, time_ns)
            self._add_holdings(holder, nbytes, allocated, time_ns)
        self._live, self.changes[:] = self._after(holder, nbytes), []  # Atomic.

    def read(self) -> tuple[list[Holder], list[Level]]:
        self.fold()
        numbers = zip(self._live[0].tolist(), *self._at_peak[:2].tolist(), strict=True)
        holders = [
            replace(
                one, live_bytes=live, peak_bytes=peak, peak_arrays=n, series=copy.copy(one.series)
            )
            for one, (live, peak, n) in zip(self.holders, numbers, strict=False)
        ]
        places = {number: place for place, number in self._places.copy().items()}
        levels = [(places[key], series.rows) for key, series in self._levels.items()]
        return holders, [Level(place, int(rows[:, 1].max()), rows) for place, rows in levels]

    def _after(self, holder: Column, nbytes: Column) -> Column:
        size = self._live.shape[1]
        sums = [np.bincount(holder, weights, size) for weights in _amounts(nbytes)]
        return np.asarray(self._live + np.array(sums, np.int64))

    def _add_levels(self, holder: Column, nbytes: Column, time_ns: Column) -> None:
        place_of = np.array([self._places[h.place] for h in self.holders[: self._live.shape[1]]])
        before = np.bincount(place_of, self._live[0]).astype(np.int64)
        for place, own in _groups(place_of[holder]):
            series = self._levels.setdefault(place, Series(MAX_LEVELS, 2))
            series.extend(time_ns[own], before[place] + np.cumsum(nbytes[own]))

    def _add_holdings(self, holder: Column, nbytes: Column, new: Column, time_ns: Column) -> None:
        for key, own in _groups(holder):
            one, sums = self.holders[key], np.cumsum(_amounts(nbytes[own]), axis=1)
            live, arrays, sizeable = self._live[:, key, None] + sums
            allocated = one.allocated_bytes + np.cumsum(new[own])
            one.allocated_bytes = int(allocated[-1])
            one.most_arrays = max(one.most_arrays, int(arrays.max()))
            one.most_sizeable = max(one.most_sizeable, int(sizeable.max()))
            one.series.extend(time_ns[own], live, allocated)


def _amounts(nbytes: Column) -> tuple[Column, Column, Column]:
    """Return what each change adds to the bytes, the buffers and the sizeable buffers."""
    buffers = np.sign(nbytes)
    return nbytes, buffers, buffers * (np.abs(nbytes) >= SIZEABLE_BYTES)


def _groups(keys: Column) -> list[tuple[int, Column]]:
    """Return each key with its indices, in order."""
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    return [(int(keys[part[0]]), part) for part in parts]
