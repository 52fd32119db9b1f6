"""Many small calls, whose time goes to Python and dispatch instead of to their work."""

from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings import pacing
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.host_sync import element_pickers
from nbprof._analysis.findings.indexing import picking_sites
from nbprof._analysis.findings.ledger import (
    COMPILE,
    DEVICE,
    DISPATCH,
    JAX,
    MIN_REPEATS,
    MOST,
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

# A compile takes as long as some hundred calls, so for fewer the fix does not pay.
MIN_EAGER_CALLS, MIN_JITTED_CALLS = 100, 500
JITTED_SHARE = 0.65  # Of its loop. A loop of jitted steps is usual, so it must be mostly overhead.
SHARE = 0.15  # Of the wall time. Nearly all programs make some eager calls.
# A call is small if it works for no longer than a few of its own dispatches.
WORK_PER_DISPATCH = 3
INDEXING_SHARE = 0.7  # Of the eager calls, for a loop to be one that fetches data.

_INDEXING_CAUSE = (
    "They index data that is on the device, row by row or batch by batch, and each index or slice "
    "of a `jax.Array` dispatches ops of its own."
)
_INDEXING_FIX = (
    "Keep the data in NumPy, with one `np.asarray(data)` before the loop, and index and stack it "
    "there. Or pass the whole array and the indices to the `jax.jit` step, and take the batch "
    "inside it with one `data[indices]`. `jax.vmap` or `jax.lax.scan` over the rows needs no index."
)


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
        for region in element_pickers(ledger):
            self.calls[region.sites] = self._dispatches[region.sites] = 0
        self._work_ns = np.where(np.isnan(ledger.kernel_ns), ledger.busy_ns, ledger.kernel_ns)
        self._small = (self.calls > 0) & (self._work_ns <= WORK_PER_DISPATCH * sites.dispatch_ns)
        converts = np.array([ledger.text(name) in CONVERTERS for name in sites.name], bool)
        self._eager = sites.eager & ~(
            converts & np.isin(np.arange(len(sites)), ledger.trace.sends.site)
        )
        self._frames = site_frames(ledger.trace)

    def repeats(self, region: Region) -> bool:
        """Tell a loop from a line that only leads to one. A library's loop has no region."""
        if region.is_loop:
            return True
        calls = self.calls[region.sites].sum()
        if any(self.calls[child.sites].sum() >= MOST * calls for child in region.children.values()):
            return False
        sites = _outside_loops(region)
        # By line, because in a recursion each call has a stack of its own.
        same = self._frames[sites] << 32 | self._ledger.trace.sites.name[sites]
        counts = np.bincount(np.unique(same, return_inverse=True)[1], self.calls[sites])
        return bool(counts[counts >= MIN_REPEATS].sum() >= (1 - MOST) * calls)

    def judge(self, loop: Region) -> Finding | None:
        ledger = self._ledger
        # Under `map`, the line with the calls is only a part of what is repeated.
        repeating = ledger.loop_of(int(loop.sites[self.calls[loop.sites].argmax()]))
        whole = repeating if repeating in loop.lineage else loop
        sites = self._wasteful_sites(loop, whole)
        calls, is_eager = self.calls[sites], self._is_eager(sites)
        if calls.sum() < (MIN_EAGER_CALLS if is_eager else MIN_JITTED_CALLS):
            return None
        claims = self._claims(loop, sites)
        on_device_ns = ledger.price(claim for claim in claims if DEVICE in claim.pools)
        ns = min(ledger.price(claims), min(map(ledger.exposed, (loop, whole))) + on_device_ns)
        if not ledger.matters(ns, SHARE):
            return None
        inner = ledger.regions.of_site[sites[calls.argmax()]].loop or whole
        whole_ns = ledger.left(inner.sites, PYTHON, DISPATCH, TRANSFER, DEVICE)
        if not is_eager and ns < JITTED_SHARE * whole_ns:
            return None
        if not pacing.feeds_other_side(ledger, whole) and pacing.holds_back(
            ledger, whole, "its small calls"
        ):
            ledger.take(claims)
            return None
        path = self._descend(loop, claims)
        remarks = ledger.guess_note(claims) + pacing.caveat(ledger, whole)
        return self._finding(sites, path, is_eager, min(ledger.take(claims), ns), remarks)

    def _wasteful_sites(self, loop: Region, whole: Region) -> Column:
        """Return the calls that are mostly overhead, each judged alone, whatever its line holds."""
        ledger, rows = self._ledger, loop.sites[self._dispatches[loop.sites]]
        eager_calls = (self.calls * self._eager)[rows]
        python_ns = ledger.left(loop.sites, JAX) * eager_calls / max(eager_calls.sum(), 1)
        overhead_ns = ledger.left_by_site(DISPATCH)[rows] + python_ns
        rows = rows[self._small[rows] | (self._work_ns[rows] <= overhead_ns)]
        regions = [ledger.regions.of_site[row] for row in rows.tolist()]
        reads = {
            one: self._reads_each_call(one.sites) for one in {r.loop or whole for r in regions}
        }
        is_read = np.array([reads[region.loop or whole] for region in regions], bool)
        return np.asarray(rows if self._is_eager(rows) else rows[self._eager[rows] | ~is_read])

    def _is_eager(self, sites: Column) -> bool:
        calls = self.calls[sites]
        return bool(calls[self._eager[sites]].sum() >= calls.sum() / 4)

    def _reads_each_call(self, sites: Column) -> bool:
        """A loop that reads each result can't be rolled up until that read is gone."""
        table = self._ledger.trace.sites
        reads = table.count[sites][table.kind[sites] == Kind.SYNC]
        return bool(reads.max(initial=0) >= self.calls[sites].max() / 4)

    def _claims(self, loop: Region, calls: Column) -> list[Claim]:
        """The user's own Python is not claimed, since it may be work that has to go on."""
        ledger, table, rows = self._ledger, self._ledger.trace.sites, loop.sites
        launcher = np.where(table.launcher[rows] >= 0, table.launcher[rows], rows)
        small = rows[self._small[launcher] & np.isin(launcher, calls)]
        traces = rows[(table.kind[rows] == Kind.OTHER) & (table.count[rows] >= MIN_REPEATS)]
        claims = [
            Claim(calls, (DISPATCH,)),
            Claim(traces, (COMPILE,)),  # As when Flax checks the shapes of parameters.
            Claim(small, (TRANSFER,)),
            # Even a small op does some work, but most of its run is starting and ending it.
            Claim(small, (DEVICE,), ledger.left(small, DEVICE) / 2),
        ]
        chosen = np.zeros(len(table), np.int64)
        chosen[calls] = self.calls[calls]
        for line in loop.walk():
            if len(line.own) and (count := chosen[line.sites].sum()):
                share = count / self.calls[line.sites].sum()
                claims.append(Claim(line.own, (JAX,), share * ledger.left(line.own, JAX)))
        return claims

    def _descend(self, region: Region, claims: list[Claim]) -> list[Region]:
        """Return the way to the line with most overhead, from the first that has little else."""
        ledger, overhead_ns = self._ledger, np.zeros(len(self.calls))
        for pool in (DISPATCH, JAX):
            rows = np.concatenate([claim.sites for claim in claims if pool in claim.pools])
            overhead_ns[rows] += ledger.left_by_site(pool)[rows]
        path = [region]
        while region.children:
            child = max(region.children.values(), key=lambda one: overhead_ns[one.sites].sum())
            if not region.is_loop and not self.calls[child.sites].any():
                break
            path.append(region := child)
        for at, region in enumerate(path):
            in_jax_ns = ledger.left(region.sites, JAX, DISPATCH, TRANSFER, DEVICE)
            if overhead_ns[region.sites].sum() >= in_jax_ns / 2:
                return path[at:]
        return path[-1:]

    def _finding(
        self, sites: Column, path: list[Region], is_eager: bool, ns: float, remarks: str
    ) -> Finding:
        ledger, table = self._ledger, self._ledger.trace.sites
        lines = [one for one in path if not one.is_loop]
        in_loops = [one for one in lines if one.parent and one.parent.is_loop]
        calls, location = int(self.calls[sites].sum()), lines[0].location
        small = sites[self._small[sites]]
        cause = f"Each loses {duration(ns / calls)} to dispatch and JAX's own Python"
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
            picks = self.calls[picking_sites(ledger, sites[self._eager[sites]])].sum()
            if picks >= INDEXING_SHARE * self.calls[sites[self._eager[sites]]].sum():
                cause = f"{_INDEXING_CAUSE} {cause}"
                fix = _INDEXING_FIX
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
            reads = path[0].sites[table.kind[path[0].sites] == Kind.SYNC]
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
            cause=cause + remarks,
            fix=fix,
        )


def _outside_loops(region: Region) -> Column:
    inner = (_outside_loops(child) for child in region.children.values() if not child.is_loop)
    return np.concatenate([region.own, *inner])
