"""Writes what the memory tracker has gathered into the tables of a recording."""

from collections.abc import Sequence

import numpy as np

from nbprof._attribute.recording import Recording
from nbprof._jax.buffers import Place
from nbprof._model.table import Column
from nbprof._record.memory.programs import workspaces
from nbprof._record.memory.totals import Level
from nbprof._record.memory.usage import Usage
from nbprof._record.sites import Sites
from nbprof._units import size

# Allocators round sizes up, and programs and the runtime have buffers of their own.
_SLACK_SHARE, _SLACK_BYTES = 0.05, 16_000_000
_HOLDER_COLUMNS = (
    *("origin", "type", "allocated_bytes", "live_bytes"),
    *("peak_bytes", "peak_arrays", "read_bytes"),
)


def add_memory(recording: Recording, usage: Usage, sites: Sites, *, in_background: bool) -> None:
    recording.has_memory = True
    _add_holders(recording, usage, sites, _add_devices(recording, usage))
    recording.workspaces = list(workspaces(usage.calls, may_search=not in_background))


def _add_devices(recording: Recording, usage: Usage) -> dict[Place, int]:
    levels = {level.place: level for level in usage.levels}
    for holder in usage.holders:
        if holder.live_bytes:  # Made when nothing was being recorded.
            levels.setdefault(holder.place, Level(holder.place, 0, np.zeros((0, 2), np.int64)))
    places = sorted(levels, key=lambda at: (at.device.platform, at.device.id, at.kind))
    rows = []
    for place in places:
        stats = {} if place.kind else usage.allocators.get(place.device, {})
        rows.append(
            {
                "name": str(place),
                "peak_bytes": levels[place].peak_bytes,
                "peak_ns": max(usage.peak_ns - recording.origin_ns, 0),
                "allocator_bytes": stats.get("bytes_in_use", -1),
                "allocator_peak_bytes": stats.get("peak_bytes_in_use", -1),
                "limit_bytes": stats.get("bytes_limit", -1),
            }
        )
        live = sum(holder.live_bytes for holder in usage.holders if holder.place == place)
        recording.notes += disagreement(str(place), live, stats.get("bytes_in_use", live))
    recording.add_rows("memory_devices", rows)
    series = [levels[place].rows for place in places]
    _add_series(recording, "memory_levels", series, ("device", "time_ns", "bytes"))
    return {place: row for row, place in enumerate(places)}


def disagreement(device: str, live_bytes: int, allocator_bytes: int) -> list[str]:
    """Return a note if the allocator's figure is not that of the arrays."""
    if abs(allocator_bytes - live_bytes) <= max(_SLACK_SHARE * live_bytes, _SLACK_BYTES):
        return []
    return [
        f"On {device} the allocator has {size(allocator_bytes)} in use, and the arrays take "
        f"{size(live_bytes)}. Padding, the constants of compiled programs and unfinished work "
        "have no line."
    ]


def _add_holders(
    recording: Recording, usage: Usage, sites: Sites, devices: dict[Place, int]
) -> None:
    holders = [h for h in usage.holders if h.allocated_bytes or h.live_bytes or h.peak_bytes]
    recording.add_rows(
        "holders",
        (
            {
                "device": devices[holder.place],
                "stack": sites.path(holder.site) if holder.site else (),
                "name": holder.site.name if holder.site else "",
                "most_arrays": holder.most_sizeable or holder.most_arrays,
            }
            | holder.repetition._asdict()
            | {name: getattr(holder, name) for name in _HOLDER_COLUMNS}
            for holder in holders
        ),
    )
    series = [holder.series.rows for holder in holders]
    _add_series(
        recording, "holdings", series, ("holder", "time_ns", "live_bytes", "allocated_bytes")
    )


def _add_series(
    recording: Recording, table: str, series: list[Column], names: Sequence[str]
) -> None:
    """Each series has rows that begin with a time. The table's first column is their number."""
    if series:
        number = np.repeat(np.arange(len(series)), list(map(len, series)))
        time_ns, *values = np.concatenate(series).T
        columns = number, np.maximum(time_ns - recording.origin_ns, 0), *values
        recording.tables[table] = dict(zip(names, columns, strict=True))
