"""Writes what the memory tracker has gathered into a Trace."""

import numpy as np

from nbprof._capture.kernels.join import Joined
from nbprof._capture.memory.programs import temporary_bytes
from nbprof._capture.memory.totals import Level, Place
from nbprof._capture.memory.usage import Usage
from nbprof._capture.recording import Recording
from nbprof._model import TraceBuilder
from nbprof._model.memory import (
    Exhaustions,
    Holders,
    Holdings,
    MemoryDevices,
    MemoryLevels,
    Workspaces,
)
from nbprof._units import size

# Allocators round sizes up, and programs and the runtime have buffers of their own.
_SLACK_SHARE, _SLACK_BYTES = 0.05, 16_000_000


def add_memory(recording: Recording, joined: Joined, builder: TraceBuilder) -> None:
    if failure := recording.failure:
        stack = builder.stack(recording.classifier.path(failure.frames))
        builder.exhaustions = Exhaustions.from_rows(
            [builder.row(message=failure.message, stack=stack)]
        )
    if (usage := recording.memory) is None:
        if failure:
            builder.notes.append(
                "Memory ran out. To see which lines hold it, profile with memory=True or --memory."
            )
        return
    builder.has_memory = True
    rows = _add_devices(recording, usage, builder)
    _add_holders(recording, usage, builder, rows)
    try:
        builder.workspaces = Workspaces.from_rows(
            builder.row(
                program=call.site.name, stack=builder.stack(recording.path(call.site)), bytes=n
            )
            for call, n in temporary_bytes(usage.calls, joined)
        )
    except Exception as error:
        builder.notes.append(f"Temporary memory is unknown: nbprof failed with {error!r}.")


def _add_devices(recording: Recording, usage: Usage, builder: TraceBuilder) -> dict[Place, int]:
    levels = {level.place: level for level in usage.levels}
    for holder in usage.holders:
        if holder.live_bytes:  # Made when nothing was being recorded.
            levels.setdefault(holder.place, Level(holder.place, 0, np.zeros((0, 2), np.int64)))
    places = sorted(levels, key=lambda at: (at.device.platform, at.device.id, at.kind))
    rows, parts = [], []
    for row, place in enumerate(places):
        stats = {} if place.kind else usage.allocators.get(place.device, {})
        rows.append(
            builder.row(
                name=str(place),
                peak_bytes=levels[place].peak_bytes,
                peak_ns=max(usage.peak_ns - recording.origin_ns, 0),
                allocator_bytes=stats.get("bytes_in_use", -1),
                allocator_peak_bytes=stats.get("peak_bytes_in_use", -1),
                limit_bytes=stats.get("bytes_limit", -1),
            )
        )
        live = sum(holder.live_bytes for holder in usage.holders if holder.place == place)
        builder.notes += disagreement(str(place), live, stats.get("bytes_in_use", live))
        time_ns, nbytes = levels[place].rows.T
        time_ns = np.maximum(time_ns - recording.origin_ns, 0)
        parts.append(MemoryLevels.of(len(nbytes), device=row, time_ns=time_ns, bytes=nbytes))
    builder.memory_devices = MemoryDevices.from_rows(rows)
    builder.memory_levels = MemoryLevels.concatenate(parts)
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
    recording: Recording, usage: Usage, builder: TraceBuilder, devices: dict[Place, int]
) -> None:
    rows: list[dict[str, int]] = []
    parts = []
    for holder in usage.holders:
        if holder.holdings is None or not (
            holder.allocated_bytes or holder.live_bytes or holder.peak_bytes
        ):
            continue
        time_ns, live, allocated = holder.holdings.T
        parts.append(
            Holdings.of(
                len(live),
                holder=len(rows),
                time_ns=np.maximum(time_ns - recording.origin_ns, 0),
                live_bytes=live,
                allocated_bytes=allocated,
            )
        )
        site = holder.site
        rows.append(
            builder.row(
                device=devices[holder.place],
                stack=builder.stack(recording.path(site)) if site else -1,
                name=site.name if site else "",
                origin=holder.origin,
                type=holder.type,
                allocated_bytes=holder.allocated_bytes,
                live_bytes=holder.live_bytes,
                peak_bytes=holder.peak_bytes,
                peak_arrays=holder.peak_arrays,
                most_arrays=holder.most_sizeable or holder.most_arrays,
                read_bytes=holder.read_bytes,
            )
        )
    builder.holders, builder.holdings = Holders.from_rows(rows), Holdings.concatenate(parts)
