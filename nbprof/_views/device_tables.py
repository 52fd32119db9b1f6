"""The report's tables of devices and of collectives, as text that each of its layers lays out."""

import math
from typing import NamedTuple

import numpy as np

from nbprof._analysis.collectives import collectives
from nbprof._analysis.devices import Device, devices
from nbprof._model import Location, Trace
from nbprof._units import counted, duration, percent, size

MAX_ROWS = 16
_MAX_CHARACTERS = 120


class TextTable(NamedTuple):
    """All columns but the last hold numbers."""

    title: str
    meanings: dict[str, str]  # By heading.
    rows: list[list[str]]
    places: list[Location | None]


def device_tables(trace: Trace) -> list[TextTable]:
    """Return nothing for one device on its own, whose time the other tables tell."""
    tracks = trace.tracks
    count = len({pair for pair in zip(tracks.process, tracks.device, strict=True) if pair[1]})
    if count < 2 and not trace.sites.collective.any():
        return []
    return [table for table in (_devices(trace), _collectives(trace)) if table.rows]


def _devices(trace: Trace) -> TextTable:
    parts = [(part.process, device) for part in trace.parts for device in devices(part.trace)]
    every = [device._replace(process=process) for process, device in parts] or devices(trace)
    meanings = {
        "busy": "Running kernels or collectives",
        "share": "Of the time in which it was seen",
        "idle": "Seen with nothing to run",
        "unknown": "When kernels were not traced",
        "compute": "In kernels other than collectives",
        "collectives": "In collectives, which includes waiting for the other devices",
        "device": "",
    }
    has_hosts = len({device.process for device in every}) > 1
    rows = [_device_row(device, has_hosts) for device in every if not math.isnan(device.busy_ns)]
    return _cut(TextTable("Devices", meanings, rows, [None] * len(rows)), "other device")


def _device_row(device: Device, has_hosts: bool) -> list[str]:
    others = device.idle_ns, device.unknown_ns, device.compute_ns, device.collective_ns
    return [
        duration(device.busy_ns),
        percent(device.busy_ns, device.busy_ns + device.idle_ns),
        *map(duration, others),
        f"{device.name} of process {device.process}" if has_hosts else device.name,
    ]


def _collectives(trace: Trace) -> TextTable:
    meanings = {
        "exposed": "While no device computed. ~ is scaled up from some calls.",
        "sent": "What all the devices put into it",
        "overlap": "The share of its time in which its own device also computed",
        "collective": "",
    }
    if trace.is_inspection:
        meanings = {name: meanings[name] for name in ("sent", "collective")}
    rows, places = [], []
    found = collectives(trace)
    if trace.is_inspection:
        found.sort(key=lambda one: -np.nan_to_num(one.traffic.sent_bytes, nan=math.inf))
    for (name, sent, overlap), frame, device_ns, estimated in found:
        place, about = trace.location(frame), "~" * estimated
        cells = {
            "exposed": about + duration(device_ns),
            "sent": "unknown" if math.isnan(sent) else about + size(sent),
            "overlap": "unknown" if math.isnan(overlap) else percent(overlap, 1),
            "collective": f"{name}  {place}  {place.code}".strip() if place.line else name,
        }
        rows.append([cells[heading] for heading in meanings])
        places.append(place if place.line else None)
    return _cut(TextTable("Collectives", meanings, rows, places), "other collective")


def _cut(table: TextTable, noun: str) -> TextTable:
    rows = [[text[:_MAX_CHARACTERS] for text in row] for row in table.rows[:MAX_ROWS]]
    places = table.places[:MAX_ROWS]
    if more := len(table.rows) - len(rows):
        rows.append([""] * (len(table.meanings) - 1) + [f"({counted(more, noun)})"])
        places.append(None)
    return table._replace(rows=rows, places=places)
