"""The collectives between devices: their bytes, and how much of them compute hid."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nbprof._analysis.devices import activities, times_of
from nbprof._analysis.lines import line_frames, site_frames
from nbprof._model import Trace
from nbprof._model.intervals import overlap_ns, united


class Traffic(NamedTuple):
    """Some kernel sites together. For those that compute, the name is empty and the rest NaN."""

    name: str = ""
    sent_bytes: float = math.nan  # By all the devices.
    overlap: float = math.nan  # The share of its time in which its own device also computed.


class Collective(NamedTuple):
    traffic: Traffic
    frame: int
    device_ns: float  # While no device computed.
    estimated: bool


def traffic(trace: Trace, groups: list[list[int]]) -> list[Traffic]:
    """Return the traffic of each group of sites."""
    sites, slices = trace.sites, trace.slices
    if not sites.collective.any():
        return [Traffic()] * len(groups)
    group_of = np.full(len(sites), -1)
    for group, rows in enumerate(groups):
        group_of[rows] = group
    total_ns, hidden_ns, lacks_bytes = np.zeros((3, len(groups) + 1))
    for device in activities(trace):
        own = device.slices[device.communicates]
        own = own[np.argsort(group_of[slices.site[own]], kind="stable")]
        present, firsts = np.unique(group_of[slices.site[own]], return_index=True)
        for group, part in zip(present.tolist(), np.split(own, firsts)[1:], strict=True):
            starts, ends = united(*times_of(trace, part)).T
            total_ns[group] += (ends - starts).sum()
            hidden_ns[group] += overlap_ns(device.computing, starts, ends).sum()
            lacks_bytes[group] += (slices.bytes[part] < 0).any()
    found = []
    for group, rows in enumerate(groups):
        is_known = not lacks_bytes[group] and (sites.count[rows] >= 0).all()
        sent = float(sites.bytes[rows].sum()) if is_known else math.nan
        overlap = hidden_ns[group] / total_ns[group] if total_ns[group] else math.nan
        name = trace.strings[int(sites.collective[rows[0]])]
        found.append(Traffic(name, sent, overlap) if name else Traffic())
    return found


def collectives(trace: Trace) -> list[Collective]:
    """Return the collectives by kind and line, the costliest first."""
    sites, groups = trace.sites, defaultdict(list)
    if len(rows := np.flatnonzero((sites.collective != 0) & sites.listed)):
        frames = line_frames(trace)[site_frames(trace)]
        for row in rows.tolist():
            groups[int(sites.collective[row]), int(frames[row])].append(row)
    found = [
        Collective(each, frame, float(sites.device_ns[own].sum()), bool(sites.scaled[own].any()))
        for ((_, frame), own), each in zip(
            groups.items(), traffic(trace, list(groups.values())), strict=True
        )
    ]
    return sorted(found, key=lambda collective: -collective.device_ns)
