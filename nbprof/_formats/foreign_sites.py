"""Sums the events of another tool's file into sites: one for each label in each surrounding."""

from dataclasses import dataclass, replace

import numpy as np

from nbprof._analysis.kernel_kinds import shared_ns
from nbprof._formats.containment import depths_of, innermost_ns, nearest, parents_of
from nbprof._model import Frame, Kind, TraceBuilder
from nbprof._model.sites import Sites
from nbprof._model.table import Column, Table, column
from nbprof._model.trace import Tracks

MAX_DEPTH = 256  # Events that lie deeper begin a branch of their own.
MAX_SITES = 200_000  # Likewise for the levels that would make more than this.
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
    calls: dict[int, Frame],
    builder: TraceBuilder,
    *,
    ops_nest: bool,
) -> tuple[Sites, Column, Column]:
    """Return the sites, the site of each event, and the event that launched each, or -1."""
    is_aside, on_device = tracks.aside[events.track], tracks.device[events.track] != 0
    parents = _parents(events, is_aside)
    kinds = _kinds(events, labels, parents, ops_nest)
    own_ns = _own_ns(events, parents, labels, tracks)
    if calls:  # An annotation begins inside one Python function and ends inside another.
        own = np.flatnonzero(~on_device)
        own_ns[own] = innermost_ns(events.track[own], events.start_ns[own], events.end_ns[own])
    own_ns[is_aside] = 0
    launches = _launches(events, parents, kinds, on_device)
    # A device's work belongs under its launch, and not under a loop or a range on the device.
    is_launched = (launches >= 0) & (on_device | (kinds == Kind.KERNEL))
    parents = np.where(is_launched, launches, np.where(kinds == Kind.KERNEL, -1, parents))
    site, label, parent = _group(events.label, parents, builder.notes)

    def summed(values: Column) -> Column:
        return np.bincount(site, values, len(label))

    def extreme(ufunc: np.ufunc, start: int) -> Column:
        ufunc.at(result := np.full(len(label), start), site, events.duration_ns)
        return result

    columns = {name: values[label] for name, values in labels.columns().items()}
    columns["kind"][site] = kinds
    is_kernel, cost_ns = columns["kind"] == Kind.KERNEL, summed(own_ns)
    columns |= {
        "parent": parent,
        "launcher": np.where(is_kernel | (summed(is_launched) > 0), parent, -1),
        "count": np.bincount(site, minlength=len(label)),
        "bytes": summed(np.maximum(events.bytes, 0)).clip(max=2.0**62),
        "host_ns": summed(events.duration_ns).clip(max=2.0**62) * ~is_kernel,
        "min_ns": extreme(np.minimum, np.iinfo(np.int64).max),
        "max_ns": extreme(np.maximum, 0),
        "cost_ns": cost_ns,
        "device_ns": cost_ns * is_kernel,
    }
    is_astray = (columns["program"] != 0) & (columns["kind"][parent] != Kind.OP)
    if (is_kernel & ((parent < 0) | is_astray)).any():
        # Any op that has no kernels may have launched those whose op is unknown.
        has_kernels = np.isin(np.arange(len(label)), parent[is_kernel])
        columns["device_ns"][(columns["kind"] == Kind.OP) & ~has_kernels] = np.nan
    sites = _inherit(Sites.of(len(label), **columns), label, calls, builder)
    return sites, site, launches


def _parents(events: Events, is_aside: Column) -> Column:
    """What lies aside, such as asynchronous work, overlaps by chance."""
    if not is_aside.any():
        return parents_of(events.track, events.start_ns, events.end_ns)
    own, parents = np.flatnonzero(~is_aside), np.full(len(events), -1)
    found = parents_of(events.track[own], events.start_ns[own], events.end_ns[own])
    parents[own] = np.append(own, -1)[found]
    return parents


def _kinds(events: Events, labels: Sites, parents: Column, ops_nest: bool) -> Column:
    """An op is one call, even if its tool writes it twice, one inside the other."""
    kinds: Column = labels.kind[events.label]
    ops = np.flatnonzero((is_op := kinds == Kind.OP) & (parents >= 0))
    if ops_nest:
        above = parents[ops]
        is_part = is_op[above] & (
            labels.name[events.label[ops]] == labels.name[events.label[above]]
        )
    else:
        is_part = nearest(parents, is_op, parents[ops]) >= 0
    kinds[ops[is_part]] = Kind.OTHER
    return kinds


def _own_ns(events: Events, parents: Column, labels: Sites, tracks: Tracks) -> Column:
    """Return each event's time less that of those inside. Kernels share each instant."""
    kinds = labels.kind[events.label]
    inside_ns = np.bincount(parents + 1, events.duration_ns, len(events) + 1)[1:]
    own_ns: Column = np.maximum(events.duration_ns - inside_ns, 0).astype(np.float64)
    on_device = tracks.device[events.track] != 0
    own_ns[on_device & (kinds != Kind.KERNEL) & (kinds != Kind.TRANSFER)] = 0
    kernels = np.flatnonzero(on_device & (kinds == Kind.KERNEL))
    processes = tracks.process[events.track[kernels]]
    order = np.argsort(processes, kind="stable")
    for own in np.split(kernels[order], np.flatnonzero(np.diff(processes[order])) + 1):
        if len(own):
            starts, communicates = events.start_ns[own], labels.collective[events.label[own]] != 0
            ends = starts + events.duration_ns[own]
            own_ns[own] = shared_ns(starts, ends, inside_ns[own] > 0, communicates)
    return own_ns


def _launches(events: Events, parents: Column, kinds: Column, on_device: Column) -> Column:
    """Return the op around each event's launch, or else the launch itself."""
    given = events.launch.astype(np.int64)
    # Only threads launch, so that no file can make a loop of launches.
    is_work = on_device | (kinds == Kind.KERNEL)
    given[nearest(parents, is_work, given) >= 0] = -1
    ops = nearest(parents, kinds == Kind.OP, given)
    return np.where(ops >= 0, ops, given)


def _group(labels: Column, parents: Column, notes: list[str]) -> tuple[Column, Column, Column]:
    """Return the site of each event, and the label and the parent of each site."""
    depths = depths_of(parents)
    is_cut = depths.max(initial=0) >= MAX_DEPTH
    depths = (depths % MAX_DEPTH).astype(np.uint8)
    order = np.argsort(depths, kind="stable")
    site, keys, count = np.zeros(len(labels), np.int32), [], 0
    for depth, level in enumerate(np.split(order, np.cumsum(np.bincount(depths))[:-1])):
        alone = np.int64(-1 << 32) | labels[level]
        placed = site[parents[level]].astype(np.int64) << 32 | labels[level] if depth else alone
        distinct, at = np.unique(placed, return_inverse=True)
        if depth and count + len(distinct) > MAX_SITES:
            (distinct, at), is_cut = np.unique(alone, return_inverse=True), True
        site[level] = count + at
        count += len(distinct)
        keys.append(distinct)
    if is_cut:
        notes.append(
            "Events nest too deeply, or in too many ways, for one tree. Deep ones begin branches "
            "of their own, and lack the lines and scopes of what is around them."
        )
    joined = np.concatenate(keys)
    return site, joined & 0xFFFF_FFFF, joined >> 32


def _inherit(sites: Sites, labels: Column, calls: dict[int, Frame], builder: TraceBuilder) -> Sites:
    """Hand stacks, scopes and phases down. Only spans around ops name a scope."""
    has_ops = bool((sites.kind == Kind.OP).any())
    if not (calls or has_ops or sites.scope.any() or (sites.stack >= 0).any()):
        return sites
    strings = dict(enumerate(builder.strings()))
    stacks, scopes = [*sites.stack.tolist(), -1], [*sites.scope.tolist(), 0]
    phases = [*sites.phase.tolist(), 0]
    inner = [0] * len(scopes)  # The scope of what lies inside each site.
    rows = zip(*(c.tolist() for c in (sites.parent, labels, sites.kind, sites.name)), strict=True)
    for row, (parent, label, kind, name) in enumerate(rows):
        if stacks[row] < 0:
            call, around = calls.get(label), stacks[parent]
            stacks[row] = builder.called_from(around, call) if call else around
        inner[row] = scopes[row] = scopes[row] or inner[parent]
        phases[row] = phases[row] or phases[parent]
        if has_ops and kind == Kind.SPAN:
            scope = "/".join(filter(None, [strings[scopes[row]], strings[name]]))
            if len(scope) <= _MAX_SCOPE_CHARACTERS:
                inner[row] = builder.string(scope)
                strings[inner[row]] = scope
    handed = {"stack": stacks, "scope": scopes, "phase": phases}
    return replace(sites, **{name: np.array(rows[:-1], np.int32) for name, rows in handed.items()})
