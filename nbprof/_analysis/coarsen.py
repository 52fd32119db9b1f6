"""Less detail with the same totals, for a report that has to stay small."""

import itertools
from dataclasses import replace

import numpy as np

from nbprof._analysis.lanes import STEP_ROLES, Band, Bars, Merge, Role
from nbprof._model import Trace
from nbprof._model.table import Column, only_value


def fit_bars(bands: list[Band], limit: int) -> list[Band]:
    """Merge short neighbours, in ever longer buckets of time, until `limit` bars are left.

    More are left if the rows hold more than that many different sites.
    """
    parts = [list(same) for _, same in itertools.groupby(bands, lambda band: band.part)]
    if len(parts) > 1 and sum(len(band.bars) for band in bands) > limit:
        return [band for same in parts for band in fit_bars(same, max(limit // len(parts), 1))]
    end_ns = max((int(band.bars.end_ns.max(initial=0)) for band in bands), default=0)
    bucket_ns = _first_bucket_ns(end_ns, limit)
    # Small bands, such as the steps, would lose their detail and save nothing.
    small = limit // (8 * max(len(bands), 1))
    while sum(len(band.bars) for band in bands) > limit and bucket_ns <= 2 * end_ns + 1:
        bands = [
            band._replace(bars=_merge(band.bars, bucket_ns)) if len(band.bars) > small else band
            for band in bands
        ]
        bucket_ns *= 2
    return bands


def first_merge(trace: Trace, limit: int) -> Merge | None:
    """Return the first round of `fit_bars`, if it is sure to come, to be done block by block."""
    if len(trace.slices) <= limit:
        return None
    bucket_ns = _first_bucket_ns(trace.wall_ns, limit)
    return lambda bars: _merge(bars, bucket_ns) if len(bars) else bars


def _first_bucket_ns(end_ns: int, limit: int) -> int:
    return 1 << (end_ns // (2 * limit)).bit_length()


def _merge(bars: Bars, bucket_ns: int) -> Bars:
    long = bars.end_ns - bars.start_ns >= bucket_ns
    breaks = long[1:] | long[:-1] | (np.diff(bars.row) != 0)
    breaks |= np.diff(bars.start_ns // bucket_ns) != 0
    # The bars of one block stay together, even where it has grown longer than a bucket.
    breaks &= ~(bars.merged[1:] & (np.diff(bars.start_ns) == 0) & (np.diff(bars.row) == 0))
    firsts = np.flatnonzero(np.append(True, breaks))
    block = np.cumsum(np.append(False, breaks), dtype=np.int32)

    key = (block * np.int64(bars.site.max() + 2) + bars.site + 1) * len(Role) + bars.role
    order = np.argsort(key, kind="stable")
    heads = np.flatnonzero(np.append(True, np.diff(key[order]) != 0))
    del key
    sample = order[heads]
    home = block[sample]
    # Bars keep their own times unless merging their block makes it smaller.
    shrinks = (np.bincount(home) < np.diff(firsts, append=len(bars)))[home]
    own_ns = np.add.reduceat(bars.own_ns[order], heads)
    kept = bars.take(sample)
    merged = replace(
        kept,
        start_ns=np.where(shrinks, bars.start_ns[firsts][home], kept.start_ns),
        end_ns=np.where(shrinks, np.maximum.reduceat(bars.end_ns, firsts)[home], kept.end_ns),
        own_ns=own_ns,
        overlap_ns=_summed(bars.overlap_ns, order, heads),
        count=np.add.reduceat(bars.count[order], heads, dtype=np.int32),
        merged=shrinks | kept.merged,
        value=np.where(shrinks, _bytes(bars, order, heads, kept), kept.value),
        launch_ns=np.where(shrinks, -1, kept.launch_ns),
    )
    return merged.take(np.lexsort((np.where(shrinks, -own_ns, sample), home)))


def _summed(values: Column, order: Column, heads: Column) -> Column:
    if only_value(values) == 0:  # It goes on taking no memory.
        return values[: len(heads)]
    return np.asarray(np.add.reduceat(values[order], heads))


def _bytes(bars: Bars, order: Column, heads: Column, kept: Bars) -> Column:
    """Return the bytes of each group, or for steps the first one's number."""
    if bars.value.max() < 0:
        return kept.value
    total = np.add.reduceat(np.maximum(bars.value[order], 0), heads)
    return np.where(np.isin(kept.role, STEP_ROLES) | (kept.value < 0), kept.value, total)


def first_rows(every: list[Band], limit: int) -> list[Band]:
    """Drop the deepest rows and, if that is not enough, the last of the other threads."""
    needed = sorted(range(len(every)), key=lambda at: _dispensability(every[at]))
    kept = [every[at] for at in sorted(needed[:limit])]
    depth = max(band.rows for band in kept) if kept else 1
    while depth > 1 and sum(min(band.rows, depth) for band in kept) > limit:
        depth -= 1
    return [
        band._replace(bars=band.bars.take(np.flatnonzero(band.bars.row < depth)))
        if band.rows > depth
        else band
        for band in kept
    ]


def _dispensability(band: Band) -> tuple[bool, bool]:
    """Each process of a merged trace keeps its profiled thread for as long as any does."""
    is_other_thread = band.kind in ("spans", "events") and band.track > 0
    return is_other_thread, band.part >= 0 and band.kind != "events"
