"""Each traced kernel's part of the time, when every instant counts once in its process."""

from typing import NamedTuple

import numpy as np

from nbprof._analysis.kernel_kinds import holds_others, is_container, shared_ns
from nbprof._model import Kind, Trace
from nbprof._model.table import Column


class KernelShares(NamedTuple):
    slices: Column  # The rows of those that ran on a device.
    ns: Column
    holds: Column  # It is a loop around others.


def kernel_shares(trace: Trace) -> KernelShares:
    return trace.derived(_kernel_shares)


def may_hold(trace: Trace) -> Column:
    """Tell for each site whether its name is that of a kernel which runs others."""
    names = trace.sites.name.tolist()
    return np.array([is_container(trace.strings[name]) for name in names], bool)


def holding_sites(trace: Trace) -> Column:
    """Tell for each site whether it was seen around other kernels."""
    holds = np.zeros(len(trace.sites), bool)
    for part in trace.parts:
        holds[part.sites[:-1][holding_sites(part.trace)]] = True
    if not trace.parts and (trace.origin or may_hold(trace).any()):
        shares = kernel_shares(trace)
        holds[trace.slices.site[shares.slices[shares.holds]]] = True
    return holds


def _kernel_shares(trace: Trace) -> KernelShares:
    slices, sites, tracks = trace.slices, trace.sites, trace.tracks
    on_device = ((tracks.device != 0) & ~tracks.aside)[slices.track]
    rows = np.flatnonzero(on_device & (sites.kind == Kind.KERNEL)[slices.site])
    site, track, starts = slices.site[rows], slices.track[rows], slices.start_ns[rows]
    ends = starts + np.maximum(slices.duration_ns[rows], 0)
    # Another tool may call its loops anything, and puts events that take no time inside kernels.
    is_loop, lasts = (may_hold(trace) | bool(trace.origin))[site], ends > starts
    holds = np.zeros(len(rows), bool)
    holds[lasts] = holds_others(starts[lasts], ends[lasts], track[lasts], is_loop[lasts])
    ns, process = np.zeros(len(rows)), tracks.process[track]
    for number in np.unique(process).tolist():
        own = process == number
        ns[own] = shared_ns(starts[own], ends[own], holds[own], sites.collective[site[own]] != 0)
    return KernelShares(rows, ns, holds)
