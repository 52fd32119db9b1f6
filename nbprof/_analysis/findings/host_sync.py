"""Repeated reads. They cost their own time and the overlap that they lose, not their waiting."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import DEVICE, DISPATCH, PYTHON, TRANSFER, Claim, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code, related, times
from nbprof._model import Kind
from nbprof._model.table import Column
from nbprof._units import duration

MIN_READS = 5
SHARE = 0.15  # Of the wall time.
READ_PYTHON_NS = 60_000  # The most Python time on its line that one read explains.
INDEX_PYTHON_NS = 300_000
ROUND_TRIP_NS = 100_000
COLD_PASS_NS = 1_500_000  # What a launch and a read alone can take after a long step.

_OVERLAPPABLE = (PYTHON, DISPATCH, TRANSFER)
_INDEXING = {
    "getitem",
    "dynamic_slice",
    "slice",
    "squeeze",
    "gather",
    "unstack",
    "_unstack",
    "_multi_slice",
}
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


def reads_elements(ledger: Ledger, region: Region) -> bool:
    """Tell whether the ops of a line only pick the elements that it reads."""
    sites, own = ledger.trace.sites, region.own
    if sites.count[own][sites.kind[own] == Kind.SYNC].sum() < MIN_READS:
        return False
    names = {ledger.text(name) for name in sites.name[own[ledger.is_op[own]]]}
    return bool(names) and names <= _INDEXING


def find(ledger: Ledger) -> Iterator[Finding]:
    sites = ledger.trace.sites
    by_loop: defaultdict[Region, list[int]] = defaultdict(list)
    for site in np.flatnonzero((sites.kind == Kind.SYNC) & (sites.count >= MIN_READS)).tolist():
        region = ledger.regions.of_site[site]
        by_loop[region.outer_loop or _repeating(ledger, region)].append(site)
    for loop, rows in by_loop.items():
        reads = np.array(rows)
        passes, waited_ns = sites.count[reads].max(), sites.wait_ns[reads].sum()
        lines = dict.fromkeys(ledger.regions.of_site[site] for site in rows)
        claims = [claim for line in lines for claim in _own_cost(ledger, line, reads)]
        exposed_ns, own_ns = ledger.exposed(loop), ledger.price(claims)
        # Without the reads, the host's other work runs while the device does.
        host_ns = max(min(exposed_ns, ledger.left(loop.sites, *_OVERLAPPABLE)) - own_ns, 0)
        overlap_ns = min(host_ns, waited_ns, ledger.left(loop.sites, DEVICE))
        # Calls in a queue follow each other at once, but one that is waited for has to wake twice.
        late = loop.sites[ledger.is_latency()[loop.sites]]
        longest_ns = min(ROUND_TRIP_NS * passes, waited_ns)
        delays = [
            Claim(
                late[~np.isin(late, np.concatenate([c.sites for c in claims]))],
                (DEVICE,),
                longest_ns,
            )
        ]
        # Reads of results that are all there already are what the fix would leave.
        launches = sites.count[loop.sites][ledger.is_op[loop.sites]].sum()
        ns = min(own_ns, exposed_ns) + ledger.price(delays) + overlap_ns
        if ns < COLD_PASS_NS * passes and waited_ns > 2 * ns:
            continue  # The loop is bound by its compute.
        if launches >= MIN_READS and ledger.matters(ns, SHARE):
            own_ns = min(ledger.take(claims), exposed_ns) + ledger.take(delays)
            ledger.take([Claim(loop.sites, _OVERLAPPABLE, overlap_ns)])
            yield _finding(ledger, loop, reads, own_ns, overlap_ns)


def _repeating(ledger: Ledger, region: Region) -> Region:
    """Return the nearest line with launches. The loop is in a library, or is a recursion."""
    launching = (one for one in reversed(region.lineage) if ledger.is_op[one.sites].any())
    return next(launching, region)


def _own_cost(ledger: Ledger, line: Region, reads: Column) -> list[Claim]:
    sites, own = ledger.trace.sites, line.own
    here = own[np.isin(own, reads)]
    count = int(sites.count[here].sum())
    if reads_elements(ledger, line):
        return [
            Claim(own, (DISPATCH, TRANSFER, DEVICE)),
            Claim(own, (PYTHON,), INDEX_PYTHON_NS * count),
        ]
    return [
        Claim(here, (DISPATCH, TRANSFER, DEVICE)),
        Claim(own, (PYTHON,), READ_PYTHON_NS * count),
    ]


def _finding(ledger: Ledger, loop: Region, reads: Column, own_ns: float, lost_ns: float) -> Finding:
    sites = ledger.trace.sites
    reads = reads[np.argsort(-sites.host_ns[reads])]
    region, count = ledger.regions.of_site[reads[0]], int(sites.count[reads].sum())
    name = ledger.text(sites.name[reads[0]])
    title = f"The host stopped for a result {times(count)}, at {_READS.get(name, code(name))}."
    idle = f"The device stands idle for {duration(lost_ns)} while the host prepares the next step."
    costs = [(lost_ns, idle), (own_ns, f"The reads themselves take {duration(own_ns)}.")]
    smallest_ns = (own_ns + lost_ns) / 10
    cause = " ".join(text for ns, text in sorted(costs, reverse=True) if ns > smallest_ns)
    if reads_elements(ledger, region):
        title = f"{count:,} elements were read from the device one by one."
        fix = "Fetch the whole array once with `np.asarray(x)`, and index that."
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
    if library := ledger.library(int(sites.stack[reads[0]])):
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
