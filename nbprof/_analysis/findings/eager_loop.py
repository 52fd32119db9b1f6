"""Many small calls, whose time goes to Python and dispatch instead of to their work."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.host_sync import reads_elements
from nbprof._analysis.findings.ledger import (
    COMPILE,
    DEVICE,
    DISPATCH,
    PYTHON,
    TRANSFER,
    Claim,
    Ledger,
)
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code, related, times
from nbprof._analysis.lines import site_frames
from nbprof._model import Kind
from nbprof._model.sites import CONVERTERS
from nbprof._model.table import Column
from nbprof._units import counted, duration

MIN_EAGER_CALLS, MIN_JITTED_CALLS = 100, 500
# How much of a loop's time must be overhead. A loop of jitted steps is usual, so it takes more.
EAGER_SHARE, JITTED_SHARE = 0.5, 0.65
SHARE = 0.15  # Of the wall time.
SMALL_NS = 50_000  # The device time of a small call.
MIN_REPEATS = 5
# The most Python time that one call explains. Eager `grad` and Flax take a third of theirs.
JITTED_PYTHON_NS, EAGER_PYTHON_NS, LIBRARY_PYTHON_NS = 25_000, 800_000, 2_500_000
PYTHON_PER_DISPATCH = 6  # On a slow machine, or under several transforms, both grow.


def find(ledger: Ledger) -> Iterator[Finding]:
    search = _Search(ledger)
    todo = list(ledger.regions.root.children.values())
    while todo:
        region = todo.pop()
        if search.calls[region.sites].sum() < MIN_EAGER_CALLS:
            continue
        if not search.repeats(region):
            todo += region.children.values()
        elif finding := search.judge(region):
            yield finding


class _Search:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, sites = ledger, ledger.trace.sites
        self.calls: Column = sites.count * ledger.is_op
        # Under `grad` and `vmap`, the call that dispatches is not the one that launches.
        self._dispatches: Column = sites.kind == Kind.OP
        for region in dict.fromkeys(ledger.regions.of_site):
            if reads_elements(ledger, region):
                self.calls[region.own] = self._dispatches[region.own] = 0
        self._work_ns = np.where(np.isnan(ledger.kernel_ns), ledger.busy_ns, ledger.kernel_ns)
        self._small = (self.calls > 0) & (self._work_ns <= SMALL_NS * self.calls)
        converts = np.array([ledger.text(name) in CONVERTERS for name in sites.name], bool)
        self._eager = sites.eager & ~(
            converts & np.isin(np.arange(len(sites)), ledger.trace.sends.site)
        )
        in_library = np.array([bool(ledger.library(stack)) for stack in sites.stack.tolist()], bool)
        each_ns = np.where(in_library, LIBRARY_PYTHON_NS, EAGER_PYTHON_NS)
        self._python_ns = self._dispatches * np.where(
            self._eager,
            np.maximum(each_ns * self.calls, PYTHON_PER_DISPATCH * sites.dispatch_ns),
            JITTED_PYTHON_NS * self.calls,
        )
        self._frames = site_frames(ledger.trace)
        self._overhead = cache(self._overhead_ns)

    def repeats(self, region: Region) -> bool:
        """Tell a loop from a line that only leads to one. A library's loop has no region."""
        if region.is_loop:
            return True
        calls = self.calls[region.sites].sum()
        if any(self.calls[child.sites].sum() >= 0.9 * calls for child in region.children.values()):
            return False
        sites = _outside_loops(region)
        # By line, because in a recursion each call has a stack of its own.
        same = self._frames[sites] << 32 | self._ledger.trace.sites.name[sites]
        counts = np.bincount(np.unique(same, return_inverse=True)[1], self.calls[sites])
        return bool(counts[counts >= MIN_REPEATS].sum() >= 0.1 * calls)

    def judge(self, loop: Region) -> Finding | None:
        ledger, parts = self._ledger, list(self._wasteful_parts(loop))
        if not parts:
            return None
        sites = np.concatenate([part.sites for part in parts])
        calls, is_eager = self.calls[sites], self._is_eager(sites)
        if calls.sum() < (MIN_EAGER_CALLS if is_eager else MIN_JITTED_CALLS):
            return None
        claims = [claim for part in parts for claim in self._claims(part)]
        on_device_ns = ledger.price(claim for claim in claims if DEVICE in claim.pools)
        ns = min(ledger.price(claims), ledger.exposed(loop) + on_device_ns)
        whole_ns = ledger.left(loop.sites, PYTHON, DISPATCH, TRANSFER, DEVICE)
        if not ledger.matters(ns, SHARE) or (not is_eager and ns < JITTED_SHARE * whole_ns):
            return None
        path = self._descend(max(parts, key=self._overhead))
        return self._finding(sites, path, is_eager, min(ledger.take(claims), ns))

    def _wasteful_parts(self, region: Region) -> Iterator[Region]:
        """Yield the largest regions that are mostly overhead."""
        sites = region.sites
        if not self.calls[sites].any():
            return
        is_eager = self._is_eager(sites)
        if not is_eager and self._reads_each_call((region.loop or region).sites):
            return
        whole_ns = self._ledger.left(sites, PYTHON, DISPATCH, TRANSFER, DEVICE)
        if self._ledger.price(self._claims(region)) >= EAGER_SHARE * whole_ns:
            yield region
        else:
            for child in region.children.values():
                yield from self._wasteful_parts(child)

    def _is_eager(self, sites: Column) -> bool:
        calls = self.calls[sites]
        return bool(calls[self._eager[sites]].sum() >= calls.sum() / 4)

    def _reads_each_call(self, sites: Column) -> bool:
        """A loop that reads each result can't be rolled up until that read is gone."""
        table = self._ledger.trace.sites
        reads = table.count[sites][table.kind[sites] == Kind.SYNC]
        return bool(reads.max(initial=0) >= self.calls[sites].max() / 4)

    def _claims(self, region: Region) -> list[Claim]:
        sites, table = region.sites, self._ledger.trace.sites
        launcher = table.launcher[sites]
        small = sites[self._small[np.where(launcher >= 0, launcher, sites)]]
        traces = sites[(table.kind[sites] == Kind.OTHER) & (table.count[sites] >= MIN_REPEATS)]
        claims = [
            Claim(sites[self._dispatches[sites]], (DISPATCH,)),
            Claim(traces, (COMPILE,)),  # As when Flax checks the shapes of parameters.
            Claim(small, (TRANSFER,)),
            # Even a small op does some work, but most of its run is starting and ending it.
            Claim(small, (DEVICE,), self._ledger.left(small, DEVICE) / 2),
        ]
        for line in region.walk():
            if len(line.own) and (limit_ns := self._python_ns[line.sites].sum()):
                below_ns = self._ledger.left(line.sites[len(line.own) :], PYTHON)
                own_limit_ns = max(limit_ns - below_ns, self._python_ns[line.own].sum())
                claims.append(Claim(line.own, (PYTHON,), own_limit_ns))
        return claims

    def _overhead_ns(self, region: Region) -> float:
        sites = region.sites
        limit_ns = self._python_ns[sites].sum()
        return self._ledger.left(sites, DISPATCH) + min(self._ledger.left(sites, PYTHON), limit_ns)

    def _descend(self, region: Region) -> list[Region]:
        """Return the regions on the way from `region` to the line with the most overhead."""
        path = [region]
        while region.children:
            child = max(region.children.values(), key=self._overhead)
            if not region.is_loop and not self.calls[child.sites].any():
                break
            path.append(region := child)
        return path

    def _finding(self, sites: Column, path: list[Region], is_eager: bool, ns: float) -> Finding:
        ledger, table = self._ledger, self._ledger.trace.sites
        lines = [one for one in path if not one.is_loop]
        in_loops = [one for one in lines if one.parent and one.parent.is_loop]
        calls, location = int(self.calls[sites].sum()), lines[0].location
        small = sites[self._small[sites]]
        cause = f"Each spends {duration(ns / calls)} in Python and dispatch"
        if len(small) and not np.isnan(ledger.kernel_ns[small]).all():
            work_ns = np.nanmedian(ledger.kernel_ns[small] / self.calls[small])
            cause += f", and a typical one works for {duration(work_ns)}"
        cause += "."
        if is_eager:
            title = f"{counted(calls, 'small op')} ran one by one, outside `jit`."
            fix = (
                "Put this code in a function with `jax.jit`. Better still, replace the loop: with "
                "ops on whole arrays or `jax.vmap` if its passes are independent, and else with "
                "`jax.lax.scan`."
            )
        else:
            name = ledger.text(table.name[sites[self.calls[sites].argmax()]])
            title = f"{counted(calls, 'small call')} of {code(name)} are bound by dispatch."
            fix = (
                "Make one call of many: with `jax.vmap` if they are independent, and else with "
                "`jax.lax.scan` under `jax.jit`."
            )
        if library := ledger.main_library(sites, self.calls[sites]):
            cause += f" The calls are made inside {library}."
            fix = "Move this call into a function with `jax.jit`, defined outside the loop."
            reads = sites[table.kind[sites] == Kind.SYNC]
            if (count := int(table.count[reads].sum())) >= calls / 4 and (
                ledger.main_library(reads, table.count[reads]) == library
            ):
                cause += f" It reads results {times(count)} in between, which `jit` would refuse."
                fix = (
                    f"Look for an option of {library} that keeps its loop on the device, such as "
                    "turning off a progress bar or logging."
                )
        return Finding(
            kind="eager-loop",
            location=location,
            related=related(location, lines[0].loop, *in_loops[-1:], lines[-1], lines[0].caller),
            seconds=ns / 1e9,
            count=calls,
            title=title,
            cause=cause,
            fix=fix,
        )


def _outside_loops(region: Region) -> Column:
    inner = (_outside_loops(child) for child in region.children.values() if not child.is_loop)
    return np.concatenate([region.own, *inner])
