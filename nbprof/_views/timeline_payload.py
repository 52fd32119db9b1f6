"""The timeline's part of the document that the browser draws."""

from dataclasses import replace
from typing import Any

import numpy as np

from nbprof._analysis.coarsen import first_merge, first_rows, fit_bars
from nbprof._analysis.lanes import (
    Band,
    Bars,
    Role,
    bands,
    extent_ns,
    unknown_in_part,
    unknown_stretches,
)
from nbprof._analysis.memory import total_levels
from nbprof._model import Trace
from nbprof._model.series import outline
from nbprof._model.table import Column
from nbprof._units import duration
from nbprof._views.palette import bar_tones

_MAX_NAME_CHARACTERS = 120


def timeline(
    trace: Trace, row_of: Column, tones: Column, max_bars: int, max_rows: int
) -> tuple[dict[str, Any], list[str]]:
    """Return the timeline, and phrases that say what it leaves out.

    `row_of` gives the site that stands for each of the trace's, and `tones` their colours.
    """
    shown = bands(trace, first_merge(trace, max_bars))
    end_ns, all_rows = extent_ns(trace, shown), sum(band.rows for band in shown)
    shown, left_out = first_rows(shown, max_rows), []
    if (rows := sum(band.rows for band in shown)) < all_rows:
        left_out.append(f"the timeline has {rows:,} of its {all_rows:,} rows")
    row_of = np.append(row_of, [-1]).astype(np.int32)
    shown = [band._replace(bars=replace(band.bars, site=row_of[band.bars.site])) for band in shown]
    shown = fit_bars(shown, max_bars)
    bars = Bars.concatenate([band.bars for band in shown])
    if merged := int(bars.count[bars.merged & (bars.role == Role.EVENT)].sum()):
        left_out.append(f"{merged:,} of {len(trace.slices):,} events are merged with neighbours")
    elif bars.merged.any():
        left_out.append("short bars are merged with their neighbours")
    counters, thinned = _counters(trace, max_bars // 4, max_rows // 4 + 1)
    unknown = unknown_stretches(trace, end_ns, max_bars // 8 + 1).astype(np.int64)
    document = {
        "end": end_ns,
        "bands": [
            {
                "lane": band.lane[:_MAX_NAME_CHARACTERS],
                "kind": band.kind,
                "track": band.track,
                "host": band.part,
                "process": _process(trace, band),
                "sizes": np.bincount(band.bars.row, minlength=1).tolist(),
            }
            for band in shown
        ],
        "bars": {
            "start": bars.start_ns,
            "length": bars.end_ns - bars.start_ns,
            "shared": bars.end_ns - bars.start_ns - bars.own_ns,  # Mostly 0, which packs well.
            "overlap": bars.overlap_ns,
            "tone": bar_tones(tones, bars),
            "launcher": _launchers(bars),
            **{name: getattr(bars, name) for name in ("site", "role", "count", "merged", "value")},
        },
        "unknown": {"start": unknown[:, 0], "end": unknown[:, 1]},
        "hosts": [_host(trace, at, end_ns, max_bars // 8) for at in range(len(trace.parts))],
        "counters": _memory(trace, max_bars // 4, max_rows // 4 + 1) + counters,
    }
    return document, left_out + thinned


def _process(trace: Trace, band: Band) -> int:
    """Return a number that the bands have in common whose kernels share their time, or -1."""
    tracks = (trace.parts[band.part].trace if trace.parts else trace).tracks
    if band.kind != "kernels" or band.track < 0 or tracks.aside[band.track]:
        return -1
    first = int(np.argmax(tracks.process == tracks.process[band.track]))
    return first * max(len(trace.parts), 1) + max(band.part, 0)


def _host(trace: Trace, at: int, end_ns: int, max_stretches: int) -> dict[str, Any]:
    part, limit = trace.parts[at], max_stretches // len(trace.parts) + 1
    unknown = unknown_in_part(trace, at, end_ns, limit).astype(np.int64)
    detail = [part.host[:_MAX_NAME_CHARACTERS], duration(part.trace.wall_ns)]
    return {
        "name": f"process {part.process}",
        "detail": " · ".join(filter(None, detail)),
        "weight": part.is_counted / sum(other.is_counted for other in trace.parts),
        "unknown": {"start": unknown[:, 0], "end": unknown[:, 1]},
    }


def _launchers(bars: Bars) -> Column:
    """Return for each kernel the bar of the call that launched it, or -1."""
    launcher = np.full(len(bars), -1, np.int32)
    kernels = np.flatnonzero(bars.launch_ns >= 0)
    if len(kernels):
        calls = np.flatnonzero((bars.role == Role.EVENT) & (bars.launch_ns < 0) & ~bars.merged)
        # Of the bars that start together, the call comes before what lies inside it.
        calls = calls[np.argsort(bars.start_ns[calls], kind="stable")]
        if len(calls):
            times = bars.launch_ns[kernels]
            found = calls[np.minimum(np.searchsorted(bars.start_ns[calls], times), len(calls) - 1)]
            launcher[kernels] = np.where(bars.start_ns[found] == times, found, -1)
    return launcher


def _memory(trace: Trace, max_samples: int, max_series: int) -> list[dict[str, Any]]:
    series = []
    for name, time_ns, nbytes in (shown := total_levels(trace)[:max_series]):
        kept = outline(time_ns, nbytes, max(max_samples // len(shown), 3))
        label = f"{name[:_MAX_NAME_CHARACTERS]} memory"
        series.append(
            {"name": label, "time": time_ns[kept], "value": nbytes[kept], "isBytes": True}
        )
    return series


def _counters(
    trace: Trace, max_samples: int, max_series: int
) -> tuple[list[dict[str, Any]], list[str]]:
    samples, series = trace.counters, []
    names = np.unique(samples.name).tolist()
    share, total = max(max_samples // max(len(names[:max_series]), 1), 3), 0
    for name in names[:max_series]:
        own = np.flatnonzero(samples.name == name)
        own = own[np.argsort(samples.time_ns[own], kind="stable")]
        own = own[outline(samples.time_ns[own], samples.value[own], share)]
        total += len(own)
        label = trace.strings[name][:_MAX_NAME_CHARACTERS]
        series.append({"name": label, "time": samples.time_ns[own], "value": samples.value[own]})
    thinned = f"counters have {total:,} of their {len(samples):,} values"
    return series, [thinned] * (total < len(samples))
