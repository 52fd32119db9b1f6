"""The time that no finding has claimed yet, so that no second is claimed twice."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.net_time import net_time
from nbprof._analysis.findings.regions import Region, Regions
from nbprof._analysis.wrappers import called_library
from nbprof._model import CAUSES, Kind, Trace
from nbprof._model.table import Column

PYTHON, COMPILE, DISPATCH, TRANSFER, DEVICE = range(5)
HOST = (PYTHON, COMPILE, DISPATCH, TRANSFER)
JAX = 5  # The part of `PYTHON` that is JAX's own. A claim names one of the two, and never both.

# These three say what is worth a reader's attention, on any machine.
SMALLEST_NS = 5e6
USUAL_SHARE = 0.1
LONG_NS = 1e9  # A saving this long is worth a fifth of the usual share.
MIN_REPEATS = 5  # From here on, something is done in a loop, and not a few times by hand.
MOST = 0.9  # Of a whole, which leaves room for its first pass and its set-up.
# Waking a thread and being woken by it are the same kind of work as a dispatch, only colder.
LATENCY_PER_DISPATCH = 20


class Claim(NamedTuple):
    """Time in some pools of some sites, but no more than `limit_ns`."""

    sites: Column
    pools: tuple[int, ...]
    limit_ns: float = np.inf


class Ledger:
    """Each site's cost less nbprof's own, in five pools. `DEVICE` holds the waits handed to it."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.regions = trace, Regions(trace)
        sites = trace.sites
        self._pools = np.stack(net_time(trace, self.regions))
        overhead_ns = 0 if trace.origin else sites.cost_ns.sum() - self._pools[:JAX].sum()
        # What shares are taken of. The review lowers it by imports, and then by compiling.
        self.judged_ns: float = trace.wall_ns - max(overhead_ns, 0)
        # By the line that sets a loop's pace, the costs in that loop which no fix would recover.
        self.held_back: dict[Region, list[str]] = {}
        self._dispatch_ns = self._pools[DISPATCH].copy()
        self._loops: dict[int, Region] = {}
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
        self.waited_ns = with_kernels(sites.handed_ns) * self.is_op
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
            pools[[PYTHON, JAX]] *= 1 - moved_ns / pools[PYTHON].sum()

    def is_latency(self) -> Column:
        """Tell for each site whether the waiting that its kernels leave over is only latency."""
        is_short = self._pools[DEVICE] <= LATENCY_PER_DISPATCH * self._dispatch_ns
        return np.asarray(self.is_op & ~np.isnan(self.kernel_ns) & is_short)

    def outlasts_dispatch(self, kernels: Column) -> Column:
        """Tell which kernels take longer than their calls do, and so are more than overhead."""
        sites = self.trace.sites
        return np.asarray(sites.device_ns[kernels] >= self._dispatch_ns[sites.launcher[kernels]])

    def steady_ns(self, kernel: int) -> float:
        """Return the time of a kernel that only moves memory, at the speed of its quicker runs.

        Its size is fixed, and under the tracer many of its runs have to fault in fresh pages.
        """
        sites, (starts, ends) = self.trace.sites, self.times_of(kernel)
        if len(starts) < 4 or sites.count[kernel] <= 0:  # Too few for a quartile.
            return np.inf
        return float(np.quantile(ends - starts, 0.25) * sites.count[kernel])

    def times_of(self, site: int) -> tuple[Column, Column]:
        """Return the starts and the ends of a site's events in order, as far as they were kept."""
        slices, (order, edges) = self.trace.slices, self._slices_by_site
        rows = order[edges[site] : edges[site + 1]]
        rows = rows[np.argsort(slices.start_ns[rows], kind="stable")]
        return slices.start_ns[rows], slices.start_ns[rows] + slices.duration_ns[rows]

    @cached_property
    def _slices_by_site(self) -> tuple[Column, Column]:
        # NumPy sorts 16 bits in linear time.
        site = self.trace.slices.site.astype(np.min_scalar_type(len(self.trace.sites)))
        counts = np.bincount(site, minlength=len(self.trace.sites))
        return np.argsort(site, kind="stable"), np.concatenate([[0], np.cumsum(counts)])

    def elapsed_ns(self, region: Region) -> float:
        """Return how long the profiled thread stood in `region`, as it was measured."""
        return float(self._elapsed_ns[region.sites].sum())

    @cached_property
    def _elapsed_ns(self) -> Column:
        return np.asarray(sum(getattr(self.trace.sites, f"{cause}_ns") for cause in CAUSES))

    def loop_of(self, site: int) -> Region:
        """Return the outermost loop that repeats an event, or its line if nothing does.

        The loop may also be `map`, a library's, or a recursion, which the source does not show.
        Then it is the innermost line that lasts from about the first event to the last.
        """
        sites, region = self.trace.sites, self.regions.of_site[site]
        site = int(sites.launcher[site]) if sites.launcher[site] >= 0 else site
        if region.outer_loop or sites.count[site] < 2:
            return region.outer_loop or region
        if site not in self._loops:
            (starts, ends), pauses = self.times_of(site), self.trace.pauses
            first_ns, last_ns = (starts[0], ends[-1]) if len(starts) else (0, 0)
            span_ns = (
                last_ns
                - first_ns
                - (
                    np.clip(pauses.end_ns, first_ns, last_ns)
                    - np.clip(pauses.start_ns, first_ns, last_ns)
                ).sum()
            )
            launching = [one for one in region.lineage if self.is_op[one.sites].any()] or [region]
            lasting = [one for one in launching if self.elapsed_ns(one) >= MOST * span_ns]
            self._loops[site] = lasting[-1] if lasting else launching[-1]
        return self._loops[site]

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
        return float(sum(min(self.left(c.sites, *c.pools), c.limit_ns) for c in claims))

    def take(self, claims: Iterable[Claim]) -> float:
        taken_ns = 0.0
        for sites, pools, limit_ns in claims:
            if (left_ns := self.left(sites, *pools)) > 0:
                ns = min(left_ns, limit_ns)
                if JAX in pools:
                    self._pools[PYTHON, sites] -= self._pools[JAX, sites] * ns / left_ns
                lowered = (*pools, JAX) if PYTHON in pools else pools
                self._pools[np.ix_(lowered, sites)] *= 1 - ns / left_ns
                taken_ns += ns
        return float(taken_ns)

    def python_around(self, events: Column) -> Claim:
        """Return a claim on the part of JAX's Python that some events of one line bring along."""
        sites, own = self.trace.sites, self.regions.of_site[events[0]].own
        # A jitted function is called from C++, so the Python on its line is that of the others.
        has_python = np.isin(sites.kind[own], (Kind.SYNC, Kind.TRANSFER)) | sites.eager[own]
        counts = sites.count[own] * (has_python & (sites.launcher[own] < 0))
        share = counts[np.isin(own, events)].sum() / counts.sum() if counts.any() else 1
        return Claim(own, (JAX,), share * self.left(own, JAX))

    def guess_note(self, claims: Iterable[Claim]) -> str:
        """Return a sentence for a finding whose price rests on Python that was not measured."""
        claims, is_guessed = list(claims), np.isnan(self.trace.sites.jax_ns)
        guesses = [
            Claim(sites[is_guessed[sites]], (PYTHON if PYTHON in pools else JAX,), limit_ns)
            for sites, pools, limit_ns in claims
            if PYTHON in pools or JAX in pools
        ]
        if self.price(guesses) <= self.price(claims) / 4:
            return ""
        return " How much of the Python time is JAX's own could not be measured, so it is a guess."

    def matters(self, ns: float, share: float = USUAL_SHARE) -> bool:
        """Tell whether `ns` is worth a finding, which usually takes `share` of the wall time."""
        usual_ns = share * self.judged_ns
        return ns >= max(SMALLEST_NS, min(usual_ns, max(LONG_NS, usual_ns / 5)))

    def text(self, index: int | np.integer) -> str:
        return self.trace.strings[index]

    def library(self, stack: int) -> str:
        """Return the library that the user's innermost line called to get to `stack`, if any."""
        return called_library(self.trace, stack)

    def main_library(self, sites: Column, weights: Column) -> str:
        """Return the library behind most of `sites`, or "" if the user wrote most of them."""
        votes: Counter[str] = Counter()
        for stack, weight in zip(self.trace.sites.stack[sites].tolist(), weights, strict=True):
            votes[self.library(stack)] += weight
        return max(votes, key=votes.__getitem__, default="")
