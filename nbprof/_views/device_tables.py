"""The report's tables of devices and of collectives."""

import math

import numpy as np

from nbprof._analysis.collectives import collectives
from nbprof._analysis.devices import Device, devices, has_accelerator
from nbprof._clipping import clip
from nbprof._model import Trace
from nbprof._units import counted, duration, percent, size
from nbprof._views.panels.panel import Panel, Row

MAX_ROWS = 16
_MAX_CHARACTERS = 100


def device_tables(trace: Trace) -> list[Panel]:
    """Return nothing for one CPU on its own, whose time the other tables tell."""
    tracks = trace.tracks
    count = len({pair for pair in zip(tracks.process, tracks.device, strict=True) if pair[1]})
    if count < 2 and not trace.sites.collective.any() and not has_accelerator(trace):
        return []
    return [table for table in (_devices(trace), _collectives(trace)) if table.rows]


def _devices(trace: Trace) -> Panel:
    parts = [(part.process, device) for part in trace.parts for device in devices(part.trace)]
    every = [device._replace(process=process) for process, device in parts] or devices(trace)
    meanings = {
        "busy": "Running kernels, copies or collectives",
        "share": "Of the time in which it was seen",
        "idle": "Seen with nothing to run",
        "unknown": "When kernels were not traced",
        "compute": "In kernels other than collectives",
        "copies": "Copying to, from or within it",
        "collectives": "In collectives, which includes waiting for the other devices",
        "device": "",
    }
    has_hosts = len({device.process for device in every}) > 1
    rows = [_device_row(device, has_hosts) for device in every if not math.isnan(device.busy_ns)]
    return ranking("Devices", meanings, rows[:MAX_ROWS], len(rows), "other device")


def _device_row(device: Device, has_hosts: bool) -> Row:
    idle = device.idle_ns, device.unknown_ns
    others = *idle, device.compute_ns, device.copy_ns, device.collective_ns
    share = percent(device.busy_ns, device.busy_ns + device.idle_ns)
    name = f"{device.name} of process {device.process}" if has_hosts else device.name
    return Row([duration(device.busy_ns), share, *map(duration, others)], name, None)


def _collectives(trace: Trace) -> Panel:
    meanings = {
        "exposed": "While no device computed. ~ is scaled up from some calls.",
        "sent": "What all the devices put into it",
        "overlap": "The share of its time in which its own device also computed",
        "collective": "",
    }
    if trace.is_inspection:
        meanings = {name: meanings[name] for name in ("sent", "collective")}
    rows = []
    found = collectives(trace)
    if trace.is_inspection:
        found.sort(key=lambda one: -np.nan_to_num(one.traffic.sent_bytes, nan=math.inf))
    for (name, sent, overlap), frame, device_ns, estimated in found:
        place, about = trace.location(frame), "~" * estimated
        cells = {
            "exposed": about + duration(device_ns),
            "sent": "unknown" if math.isnan(sent) else about + size(sent),
            "overlap": "unknown" if math.isnan(overlap) else percent(overlap, 1),
        }
        numbers = [cells[heading] for heading in meanings if heading in cells]
        rows.append(Row(numbers, name, place if place.line else None))
    return ranking("Collectives", meanings, rows[:MAX_ROWS], len(rows), "other collective")


def ranking(title: str, meanings: dict[str, str], rows: list[Row], count: int, noun: str) -> Panel:
    """Return a panel of the first `rows` of `count`, whose texts are names."""
    rows = [row._replace(text=clip(row.text, _MAX_CHARACTERS)) for row in rows]
    if more := count - len(rows):
        rows.append(Row([""] * (len(meanings) - 1), f"({counted(more, noun)})", None))
    return Panel(title, "", [], False, meanings, rows, [], is_literal=True)
