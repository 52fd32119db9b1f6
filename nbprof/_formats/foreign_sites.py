"""Sums the events of another tool's file into sites: one for each label in each surrounding."""

from dataclasses import dataclass, replace

import numpy as np

from nbprof._analysis.intervals import exclusive_ns
from nbprof._formats.containment import depths_of, nearest, parents_of
from nbprof._model import Frame, Kind, TraceBuilder
from nbprof._model.table import Column, Table, column
from nbprof._model.trace import Sites, Tracks

MAX_DEPTH = 256  # Events that lie deeper begin a branch of their own.
_MAX_SCOPE_CHARACTERS = 500


@dataclass(frozen=True, eq=False)
class Events(Table):
    label: Column = column(np.int32)
    track: Column = column(np.int32)
    start_ns: Column = column(np.int64)
    duration_ns: Column = column(np.int64)
    bytes: Column = column(np.int64, missing=-1)
    launch: Column = column(np.int32, missing=-1)

    @property
    def end_ns(self) -> Column:
        return np.asarray(self.start_ns + self.duration_ns)


def sum_into_sites(
    events: Events,
    labels: Sites,
    tracks: Tracks,
    asides: list[int],
    calls: dict[int, Frame],
    builder: TraceBuilder,
) -> tuple[Sites, Column, Column]:
    """Return the sites, the site of each event, and the event that launched each, or -1."""
    kinds = labels.kind[events.label]
    parents = parents_of(events.track, events.start_ns, events.end_ns)
    own_ns = _own_ns(events, parents, kinds, tracks)
    own_ns[np.isin(events.track, asides)] = 0
    launches = _launches(events, parents, kinds)
    # A kernel belongs under its launch, and not under a loop or a range on its device.
    parents = np.where(launches >= 0, launches, np.where(kinds == Kind.KERNEL, -1, parents))
    site, label, parent = _group(events.label, parents)

    def summed(values: Column) -> Column:
        return np.bincount(site, values, len(label))

    def extreme(ufunc: np.ufunc, start: int) -> Column:
        ufunc.at(result := np.full(len(label), start), site, events.duration_ns)
        return result

    columns = {name: values[label] for name, values in labels.columns().items()}
    is_kernel, cost_ns = columns["kind"] == Kind.KERNEL, summed(own_ns)
    columns |= {
        "parent": parent,
        "launcher": np.where(is_kernel, parent, -1),
        "count": np.bincount(site, minlength=len(label)),
        "bytes": columns["bytes"] + summed(np.maximum(events.bytes, 0)).clip(max=2.0**62),
        "host_ns": summed(events.duration_ns).clip(max=2.0**62) * ~is_kernel,
        "min_ns": extreme(np.minimum, np.iinfo(np.int64).max),
        "max_ns": extreme(np.maximum, 0),
        "cost_ns": cost_ns,
        "device_ns": cost_ns * is_kernel,
    }
    if (is_kernel & (parent < 0)).any():
        # Any op that has no kernels may have launched those whose launch is unknown.
        has_kernels = np.isin(np.arange(len(label)), parent[is_kernel])
        columns["device_ns"][(columns["kind"] == Kind.OP) & ~has_kernels] = np.nan
    sites = _inherit(Sites.of(len(label), **columns), label, calls, builder)
    return sites, site, launches


def _own_ns(events: Events, parents: Column, kinds: Column, tracks: Tracks) -> Column:
    """Return each event's time less that of those inside. A device's kernels share its time."""
    inside_ns = np.bincount(parents + 1, events.duration_ns, len(events) + 1)[1:]
    own_ns: Column = np.maximum(events.duration_ns - inside_ns, 0).astype(np.float64)
    on_device = tracks.device[events.track] != 0
    own_ns[on_device & (kinds != Kind.KERNEL) & (kinds != Kind.TRANSFER)] = 0
    kernels = np.flatnonzero(on_device & (kinds == Kind.KERNEL))
    devices = (tracks.process.astype(np.int64) << 32 | tracks.device)[events.track[kernels]]
    order = np.argsort(devices, kind="stable")
    for own in np.split(kernels[order], np.flatnonzero(np.diff(devices[order])) + 1):
        if len(own):
            starts = events.start_ns[own]
            own_ns[own] = exclusive_ns(starts, starts + events.duration_ns[own], inside_ns[own] > 0)
    return own_ns


def _launches(events: Events, parents: Column, kinds: Column) -> Column:
    """Return the op around each event's launch, or else the launch itself."""
    given = events.launch.astype(np.int64)
    # What was itself launched launches nothing, so that no file can make a loop of them.
    is_launched = given >= 0
    given[nearest(parents, is_launched, given) >= 0] = -1
    ops = nearest(parents, kinds == Kind.OP, given)
    return np.where(ops >= 0, ops, given)


def _group(labels: Column, parents: Column) -> tuple[Column, Column, Column]:
    """Return the site of each event, and the label and the parent of each site."""
    depths = (depths_of(parents) % MAX_DEPTH).astype(np.uint8)
    order = np.argsort(depths, kind="stable")
    site, keys, count = np.zeros(len(labels), np.int32), [], 0
    for depth, level in enumerate(np.split(order, np.cumsum(np.bincount(depths))[:-1])):
        above = site[parents[level]].astype(np.int64) if depth else np.int64(-1)
        distinct, at = np.unique(above << 32 | labels[level], return_inverse=True)
        site[level] = count + at
        count += len(distinct)
        keys.append(distinct)
    joined = np.concatenate(keys)
    return site, joined & 0xFFFF_FFFF, joined >> 32


def _inherit(sites: Sites, labels: Column, calls: dict[int, Frame], builder: TraceBuilder) -> Sites:
    """Hand stacks and scopes down. Only spans around ops name a scope, as in a capture."""
    has_ops = bool((sites.kind == Kind.OP).any())
    if not (calls or has_ops or sites.scope.any() or (sites.stack >= 0).any()):
        return sites
    strings = builder.strings()
    stacks, scopes = [*sites.stack.tolist(), -1], [*sites.scope.tolist(), 0]
    inner = [0] * len(scopes)  # The scope of what lies inside each site.
    rows = zip(*(c.tolist() for c in (sites.parent, labels, sites.kind, sites.name)), strict=True)
    for row, (parent, label, kind, name) in enumerate(rows):
        if stacks[row] < 0:
            call, around = calls.get(label), stacks[parent]
            stacks[row] = builder.called_from(around, call) if call else around
        inner[row] = scopes[row] = scopes[row] or inner[parent]
        if has_ops and kind == Kind.SPAN:
            scope = "/".join(filter(None, [strings[scopes[row]], strings[name]]))
            if len(scope) <= _MAX_SCOPE_CHARACTERS:
                inner[row] = builder.string(scope)
                strings += [scope] * (inner[row] == len(strings))
    stack, scope_column = (np.array(values[:-1], np.int32) for values in (stacks, scopes))
    return replace(sites, stack=stack, scope=scope_column)
