"""Repeated reads. They cost their own time and the overlap that they lose, not their waiting."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nbprof._analysis.findings import pacing
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.indexing import picking_sites
from nbprof._analysis.findings.ledger import (
    DEVICE,
    DISPATCH,
    JAX,
    MIN_REPEATS,
    PYTHON,
    TRANSFER,
    Claim,
    Ledger,
)
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code, related, times
from nbprof._model import Kind
from nbprof._model.table import Column
from nbprof._units import duration

SHARE = 0.15  # Of the wall time. Nearly all loops read something.

_OVERLAPPABLE = (PYTHON, DISPATCH, TRANSFER)
_READS = {
    "bool": "a Python condition",
    "index": "its use as a Python index",
    "str": "printing",
    "repr": "printing",
    "format": "formatting",
    "asarray": "conversion to NumPy",
    "read": "a read",
    "pickle": "pickling",
    "device_get": "`jax.device_get`",
}


def element_pickers(ledger: Ledger) -> dict[Region, list[int]]:
    """Return the regions whose ops only pick the elements that they read, and their reads."""
    pickers = defaultdict(list)
    for site in _repeated_reads(ledger):
        lineage = ledger.regions.of_site[site].lineage
        in_loop = reversed(lineage[max(len(ledger.loop_of(site).lineage) - 1, 0) :])
        if region := next((one for one in in_loop if ledger.is_op[one.sites].any()), None):
            ops = region.sites[ledger.is_op[region.sites]]
            if len(picking_sites(ledger, ops)) == len(ops):
                pickers[region].append(site)
    return pickers


def find(ledger: Ledger) -> Iterator[Finding]:
    by_loop: defaultdict[Region, list[int]] = defaultdict(list)
    for site in _repeated_reads(ledger):
        by_loop[ledger.loop_of(site)].append(site)
    pickers = element_pickers(ledger)
    for loop, rows in by_loop.items():
        picking = {region: its for region, its in pickers.items() if set(its) <= set(rows)}
        if finding := _judge(ledger, loop, np.array(rows), picking):
            yield finding


def _repeated_reads(ledger: Ledger) -> list[int]:
    sites = ledger.trace.sites
    return list(np.flatnonzero((sites.kind == Kind.SYNC) & (sites.count >= MIN_REPEATS)).tolist())


def _judge(
    ledger: Ledger, loop: Region, reads: Column, pickers: dict[Region, list[int]]
) -> Finding | None:
    sites, rows = ledger.trace.sites, loop.sites
    # Reads of results that are all there already are what the fix would leave.
    if sites.count[rows][ledger.is_op[rows]].sum() < MIN_REPEATS:
        return None
    claims, waited_ns = _own_cost(ledger, reads, pickers), float(sites.wait_ns[reads].sum())
    exposed_ns, own_ns = ledger.exposed(loop), ledger.price(claims)
    # Without the reads, the host's other work runs while the device does.
    host_ns = max(min(exposed_ns, ledger.left(rows, *_OVERLAPPABLE)) - own_ns, 0)
    # Calls in a queue follow each other at once, but one that is waited for has to wake twice.
    late = rows[ledger.is_latency()[rows]]
    late = late[~np.isin(late, np.concatenate([claim.sites for claim in claims]))]
    delays = [Claim(late, (DEVICE,), waited_ns)]
    delay_ns = ledger.price(delays)
    overlap_ns = max(min(host_ns, waited_ns - delay_ns, ledger.left(rows, DEVICE) - delay_ns), 0)
    ns = min(own_ns, exposed_ns) + delay_ns + overlap_ns
    prepares_ns = ledger.left(rows, PYTHON, TRANSFER) - ledger.left(rows, JAX)
    prepares_ns -= ledger.left(reads, TRANSFER)
    if waited_ns > 2 * ns and not ledger.matters(prepares_ns, SHARE):
        return None  # The loop is bound by its compute, after which any launch and read are slow.
    if not ledger.matters(ns, SHARE):
        return None
    lead = int(reads[sites.host_ns[reads].argmax()])
    at = ledger.regions.of_site[lead].location
    if pacing.holds_back(ledger, loop, f"its reads at {at}"):
        return None
    remarks = ledger.guess_note([*claims, Claim(rows, (DEVICE,), overlap_ns)])
    if overlap_ns > own_ns and host_ns > 2 * overlap_ns:
        slowest = ledger.regions.of_site[rows[ledger.left_by_site(*_OVERLAPPABLE)[rows].argmax()]]
        remarks += f" The host's own work takes longer still, most of all at {slowest.location}, "
        remarks += "and will then be the limit."
    own_ns = min(ledger.take(claims), exposed_ns) + ledger.take(delays)
    ledger.take([Claim(rows, _OVERLAPPABLE, overlap_ns)])
    picker = next((region for region, its in pickers.items() if lead in its), None)
    finding = _finding(ledger, loop, reads, (own_ns, overlap_ns), picker)
    return replace(finding, cause=finding.cause + remarks)


def _own_cost(ledger: Ledger, reads: Column, pickers: dict[Region, list[int]]) -> list[Claim]:
    picking = np.unique(np.concatenate([reads[:0], *(region.sites for region in pickers)]))
    claims = [Claim(picking, (DISPATCH, TRANSFER, DEVICE)), Claim(picking, (JAX,))]
    by_line: defaultdict[Region, list[int]] = defaultdict(list)
    for site in np.setdiff1d(reads, picking).tolist():
        by_line[ledger.regions.of_site[site]].append(site)
    for here in map(np.array, by_line.values()):
        claims += [Claim(here, (DISPATCH, TRANSFER, DEVICE)), ledger.python_around(here)]
    return claims


def _finding(
    ledger: Ledger,
    loop: Region,
    reads: Column,
    costs_ns: tuple[float, float],
    picker: Region | None,
) -> Finding:
    own_ns, lost_ns = costs_ns
    sites = ledger.trace.sites
    reads = reads[np.argsort(-sites.host_ns[reads])]
    region, count = ledger.regions.of_site[reads[0]], int(sites.count[reads].sum())
    name = ledger.text(sites.name[reads[0]])
    title = f"The host stopped for a result {times(count)}, at {_READS.get(name, code(name))}."
    idle = f"The device stands idle for {duration(lost_ns)} while the host prepares the next step."
    costs = [(lost_ns, idle), (own_ns, f"The reads and their round trips add {duration(own_ns)}.")]
    smallest_ns = (own_ns + lost_ns) / 10
    cause = " ".join(text for ns, text in sorted(costs, reverse=True) if ns > smallest_ns)
    if picker:
        ops = picker.sites[ledger.is_op[picker.sites]]
        region = ledger.regions.of_site[ops[sites.count[ops].argmax()]]
        title = f"{count:,} elements or rows were read from the device one by one."
        cause = f"Each index of a `jax.Array` dispatches an op, whose result is then read. {cause}"
        fix = (
            "Keep the data in NumPy, or fetch the whole array once with `np.asarray(x)`, and index "
            "that. Or take many rows in one op, with an array of indices: `x[indices]`."
        )
    elif name == "bool" or region.location.code.lstrip().startswith("while "):
        fix = "Test it only every so many steps, or move the loop into `jax.lax.while_loop`."
    elif name == "block_until_ready":
        fix = "Wait once, after the loop."
    else:
        fix = (
            "Keep the values on the device: add them up inside the jitted step, or read them "
            "only every so many steps."
        )
        if lost_ns > own_ns:
            fix = "Keep the values as JAX arrays in a list, and read them after the loop."
    # NumPy reads only the arrays that it is handed, as in `np.stack`.
    if (library := ledger.library(int(sites.stack[reads[0]]))) not in ("", "numpy"):
        cause += f" The reads are made inside {library}."
        fix = f"Call {library} less often here, or turn off its progress bar or logging."
    others = (ledger.regions.of_site[site] for site in reads.tolist())
    return Finding(
        kind="host-sync",
        location=region.location,
        related=related(region.location, *others, region.caller, region.loop or loop),
        seconds=(own_ns + lost_ns) / 1e9,
        count=count,
        title=title,
        cause=cause,
        fix=fix,
    )
