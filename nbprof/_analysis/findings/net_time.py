"""What each site would have taken with no profiler, which is all that a fix can save."""

from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.regions import Regions
from nbprof._model import Kind, Trace
from nbprof._model.table import Column

# A hook empties the CPU's caches, and the code after it takes about as long again to refill them.
# That makes it up to twice as slow. Both are ratios, which `benchmarks/finding_prices.py` checks.
REFILL_PER_HOOK, MAX_REFILL_SHARE = 1, 0.5
BULK_BYTES = 32_000  # A first-level cache. Moving more takes time by the byte, and not by the call.
# Where JAX's Python was not measured, as under a debugger or in an older file, it is guessed from
# the time inside the line's events. Both are Python and C++ on one machine, so the ratio carries.
GUESS_PER_EAGER_EVENT, GUESS_PER_JITTED_CALL = 6, 2


class NetTime(NamedTuple):
    """Nanoseconds by site."""

    python: Column
    compile: Column
    dispatch: Column
    transfer: Column
    handed: Column
    jax: Column  # The part of `python` that is JAX's own.


def net_time(trace: Trace, regions: Regions) -> NetTime:
    sites = trace.sites
    host = np.stack([sites.python_ns, sites.compile_ns, sites.dispatch_ns, sites.transfer_ns])
    python, compile_, dispatch, transfer = host * _kept(sites.overhead_ns, host.sum(0))
    numbers = {region: number for number, region in enumerate(dict.fromkeys(regions.of_site))}
    line = np.array([numbers[region] for region in regions.of_site], np.int64)

    def by_line(values: Column) -> Column:
        return np.bincount(line, values)[line]

    is_jitted = (sites.kind == Kind.OP) & ~sites.eager
    ratio = np.where(is_jitted, GUESS_PER_JITTED_CALL, GUESS_PER_EAGER_EVENT)
    guess = _guess(trace, regions, python, (dispatch + transfer) * ratio)
    jax = np.minimum(np.where(np.isnan(sites.jax_ns), guess, sites.jax_ns), python)

    launcher = np.where(sites.launcher >= 0, sites.launcher, np.arange(len(sites)))
    moved = np.bincount(launcher, sites.bytes * (sites.kind != Kind.KERNEL), len(sites))
    small_transfer = transfer * (moved < BULK_BYTES * sites.count)
    refilling_ns = by_line(jax + dispatch + small_transfer)
    hooks_ns = by_line(sites.overhead_ns * (sites.kind == Kind.PYTHON))
    refill = 1 - _kept(REFILL_PER_HOOK * hooks_ns, refilling_ns)
    refill = np.minimum(refill, MAX_REFILL_SHARE)

    handed = sites.handed_ns
    waited = _kept(sites.wait_overhead_ns, np.bincount(launcher, handed, len(sites)))[launcher]
    net = NetTime(
        python=python - jax * refill,
        compile=compile_,
        dispatch=dispatch * (1 - refill),
        transfer=transfer - small_transfer * refill,
        handed=handed * waited,
        jax=jax * (1 - refill),
    )
    return net._replace(handed=net.handed + _hidden_by_hooks(trace, net))


def _hidden_by_hooks(trace: Trace, net: NetTime) -> Column:
    """Return the waiting for each kernel that nbprof's own work has taken the place of.

    A hook can lose its core to the very kernel that the host would have waited for. Without the
    hook, the run would still have lasted as long as its kernels.
    """
    sites, devices = trace.sites, len(set(trace.tracks.device.tolist()) - {0}) or 1
    kernels_ns = np.nan_to_num(sites.device_ns) * (sites.kind == Kind.KERNEL) / devices
    net_ns = sum(part.sum() for part in net) - net.jax.sum()
    missing_ns = min(kernels_ns.sum() - net_ns, sites.overhead_ns.sum(), trace.wall_ns - net_ns)
    unwaited_ns = np.maximum(kernels_ns - net.handed, 0)
    return np.asarray(unwaited_ns * max(missing_ns, 0) / max(unwaited_ns.sum(), 1))


def _kept(overhead_ns: Column, whole_ns: Column) -> Column:
    return np.asarray(1 - np.minimum(overhead_ns / np.maximum(whole_ns, 1), 1))


def _guess(trace: Trace, regions: Regions, python_ns: Column, explained_ns: Column) -> Column:
    """A line's events explain some of its Python, and what is left some of its callers'."""
    guess, is_line = np.zeros(len(python_ns)), trace.sites.kind == Kind.PYTHON
    left_ns = dict.fromkeys(regions.root.walk(), 0.0)
    for region in reversed(left_ns):  # Each comes before its parent.
        rows = region.own[is_line[region.own]]
        ns, own_ns = left_ns[region] + explained_ns[region.own].sum(), python_ns[rows].sum()
        guess[rows] = python_ns[rows] * min(ns / max(own_ns, 1), 1)
        if region.parent and not region.parent.is_loop:
            left_ns[region.parent] += max(ns - own_ns, 0)
    return guess
