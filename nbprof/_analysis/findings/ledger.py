"""The wall time that no finding has claimed yet, so that no second is claimed twice."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.regions import Region, Regions
from nbprof._model import Kind, Trace
from nbprof._model.table import Column

PYTHON, COMPILE, DISPATCH, TRANSFER, DEVICE = range(5)
HOST = (PYTHON, COMPILE, DISPATCH, TRANSFER)

SMALLEST_NS = 5e6
LATENCY_NS = 500_000  # The longest that handing a call to the device and back can take.
LONG_NS = 1e9  # A saving this long is worth a fifth of the usual share.


class Claim(NamedTuple):
    """Time in some pools of some sites, but no more than `limit_ns`."""

    sites: Column
    pools: tuple[int, ...]
    limit_ns: float = np.inf


class Ledger:
    """Each site's cost, in five pools. `DEVICE` holds the waits that were handed to it."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.regions = trace, Regions(trace)
        # What shares are taken of. The review lowers it by imports, and then by compiling.
        self.judged_ns: float = trace.wall_ns
        sites = trace.sites
        host = [sites.python_ns, sites.compile_ns, sites.dispatch_ns, sites.transfer_ns]
        self._pools = np.stack([*host, sites.handed_ns])
        self._charge_other_threads_compiles()
        self.is_op: Column = (sites.kind == Kind.OP) & (sites.count > 0)
        kernels = np.flatnonzero((sites.kind == Kind.KERNEL) & (sites.launcher >= 0))

        def with_kernels(values: Column) -> Column:
            return values + np.bincount(sites.launcher[kernels], values[kernels], len(sites))

        running = trace.running
        seen_ns = (running.end_ns - running.start_ns) * running.seen
        unfinished_ns = np.bincount(running.site, seen_ns, len(sites))
        # By launching site: how long it kept the device busy, and how much of that was waited for.
        # Work is also unfinished while its kernels wait for a core, which the host may be using.
        self.kernel_ns = with_kernels(sites.device_ns) * self.is_op
        self.waited_ns = with_kernels(self._pools[DEVICE]) * self.is_op
        self.busy_ns = np.fmax(
            self.kernel_ns, np.maximum(unfinished_ns * self.is_op, self.waited_ns)
        )

    def _charge_other_threads_compiles(self) -> None:
        """A thread that waits for another one's compiles shows as being in Python meanwhile."""
        sites, pools = self.trace.sites, self._pools
        elsewhere = np.maximum(sites.host_ns - sites.compile_ns - 1, 0) * (
            sites.kind == Kind.COMPILE
        )
        if (moved_ns := min(elsewhere.sum(), pools[PYTHON].sum())) > 0:
            pools[COMPILE] += elsewhere * moved_ns / elsewhere.sum()
            pools[PYTHON] *= 1 - moved_ns / pools[PYTHON].sum()

    def is_latency(self) -> Column:
        """Tell for each site whether the waiting that its kernels leave over is only latency."""
        sites = self.trace.sites
        is_short = self._pools[DEVICE] <= LATENCY_NS * sites.count
        return np.asarray(self.is_op & ~np.isnan(self.kernel_ns) & is_short)

    def left(self, sites: Column, *pools: int) -> float:
        return float(self._pools[np.ix_(pools, sites)].sum())

    def left_by_site(self, *pools: int) -> Column:
        return np.asarray(self._pools[list(pools)].sum(0))

    def exposed(self, region: Region) -> float:
        """Return the unclaimed host time of `region` in which the device had nothing to do."""
        loops = (one for one in region.lineage if one.is_loop)
        return min(self._exposed_ns(one.sites) for one in {region, *loops})

    def _exposed_ns(self, sites: Column) -> float:
        hidden_ns = float((self.busy_ns[sites] - self.waited_ns[sites]).sum())
        return max(self.left(sites, *HOST) - hidden_ns, 0)

    def price(self, claims: Iterable[Claim]) -> float:
        """Return what `claims`, which must not overlap, would take."""
        return sum(min(self.left(claim.sites, *claim.pools), claim.limit_ns) for claim in claims)

    def take(self, claims: Iterable[Claim]) -> float:
        taken_ns = 0.0
        for sites, pools, limit_ns in claims:
            if (left_ns := self.left(sites, *pools)) > 0:
                ns = min(left_ns, limit_ns)
                self._pools[np.ix_(pools, sites)] *= 1 - ns / left_ns
                taken_ns += ns
        return taken_ns

    def matters(self, ns: float, share: float = 0.1) -> bool:
        """Tell whether `ns` is worth a finding, which usually takes `share` of the wall time."""
        usual_ns = share * self.judged_ns
        return ns >= max(SMALLEST_NS, min(usual_ns, max(LONG_NS, usual_ns / 5)))

    def text(self, index: int | np.integer) -> str:
        return self.trace.strings[index]

    def library(self, stack: int) -> str:
        """Return the library that the user's innermost line called to get to `stack`, if any."""
        called = ""
        for frame in reversed(self.trace.path(stack)):
            if not (library := self.trace.library(frame)):
                break
            called = library
        return called

    def main_library(self, sites: Column, weights: Column) -> str:
        """Return the library behind most of `sites`, or "" if the user wrote most of them."""
        votes: Counter[str] = Counter()
        for stack, weight in zip(self.trace.sites.stack[sites].tolist(), weights, strict=True):
            votes[self.library(stack)] += weight
        return max(votes, key=votes.__getitem__, default="")
