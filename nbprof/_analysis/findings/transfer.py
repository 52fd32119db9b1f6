"""Data that crosses between host and device again and again, or by a slow road."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings import pacing
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import (
    DEVICE,
    DISPATCH,
    JAX,
    MIN_REPEATS,
    PYTHON,
    TRANSFER,
    USUAL_SHARE,
    Claim,
    Ledger,
)
from nbprof._analysis.findings.net_time import BULK_BYTES
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code, related, times
from nbprof._model import Kind
from nbprof._model.sites import CONVERTERS
from nbprof._model.table import Column
from nbprof._units import counted, size

FRESH_SHARE = 0.3  # Of the wall time. New data has to be sent, so it takes more to be a finding.
LARGE_READ_BYTES = 256_000  # A result this large is data. Smaller ones may be metrics to log.
MANY_SCALARS = 100  # Nobody writes so many arguments by hand.


class _Cause(NamedTuple):
    region: Region
    claims: list[Claim]
    share: float
    events: int
    title: str
    cause: str
    fix: str
    site: int
    other: Region | None = None


def find(ledger: Ledger) -> Iterator[Finding]:
    causes = _with_round_trips(ledger, list(_sends(ledger)), list(_reads(ledger)))
    for cause in (*causes, *_scalars(ledger)):
        region = cause.region
        ns, loop = ledger.price(cause.claims), ledger.loop_of(cause.site)
        if loop.is_loop or ledger.trace.sites.count[cause.site] > 1:
            on_device = (
                Claim(c.sites, (DEVICE,), c.limit_ns) for c in cause.claims if DEVICE in c.pools
            )
            ns = min(ns, ledger.exposed(loop) + ledger.price(on_device))
        if not ledger.matters(ns, cause.share):
            continue
        if not pacing.feeds_other_side(ledger, loop) and pacing.holds_back(
            ledger, loop, f"its transfers at {region.location}"
        ):
            ledger.take(cause.claims)
            continue
        library = ledger.library(int(ledger.trace.sites.stack[cause.site]))
        remarks = f" It happens inside {library}." if library else ""
        remarks += ledger.guess_note(cause.claims) + pacing.caveat(ledger, loop)
        yield Finding(
            kind="transfer",
            location=region.location,
            related=related(region.location, cause.other, region.caller, region.loop),
            seconds=min(ledger.take(cause.claims), ns) / 1e9,
            count=cause.events,
            title=cause.title,
            cause=cause.cause + remarks,
            fix=cause.fix,
        )


def _with_round_trips(ledger: Ledger, sends: list[_Cause], reads: list[_Cause]) -> Iterator[_Cause]:
    """Join the large reads of a loop with its sends of new arrays."""
    for read in reads:
        loop = ledger.loop_of(read.site)
        back = [
            send
            for send in sends
            if send.share == read.share == FRESH_SHARE and ledger.loop_of(send.site) is loop
        ]
        if back:
            sends = [send for send in sends if send is not back[0]]
            read = read._replace(
                claims=read.claims + back[0].claims,
                cause=f"{back[0].title} Each trip copies all of the data.",
                fix="Do the step between them with `jax.numpy`, inside the jitted function.",
                other=back[0].region,
            )
        yield read
    yield from sends


def _sends(ledger: Ledger) -> Iterator[_Cause]:
    sends = ledger.trace.sends
    groups: defaultdict[tuple[str, Hashable], list[int]] = defaultdict(list)
    for row, site in enumerate(sends.site.tolist()):
        if (origin := ledger.text(sends.origin[row])) == "device":
            continue
        if sends.repeats[row] >= max(2, sends.count[row] / 3):  # Once more may be a warm-up.
            origin = "again"
        groups[origin, ledger.loop_of(site)].append(row)
    site_bytes = np.bincount(sends.site, sends.bytes, len(ledger.trace.sites))
    for (origin, _), rows in groups.items():
        if origin in ("again", "list") or sends.count[rows].max() >= MIN_REPEATS:
            yield _send_cause(ledger, origin, np.array(rows), site_bytes)


def _send_cause(ledger: Ledger, origin: str, rows: Column, site_bytes: Column) -> _Cause:
    sends, sites = ledger.trace.sends, ledger.trace.sites
    # Of the same array's sends, the first one stays.
    needless = sends.repeats[rows] / sends.count[rows] if origin == "again" else np.ones(len(rows))
    by_region: defaultdict[Region, list[int]] = defaultdict(list)
    claims, ns_by_site = [], {}
    for site in np.unique(sends.site[rows]).tolist():
        here = sends.site[rows] == site
        nbytes = float((sends.bytes[rows] * needless)[here].sum())
        share, region = nbytes / max(site_bytes[site], 1), ledger.regions.of_site[site]
        own, pools = np.array([site]), (TRANSFER,)
        if sites.kind[site] != Kind.OP or ledger.text(sites.name[site]) in CONVERTERS:
            # This call does nothing but send, and JAX's Python before it is part of that.
            own = np.append(own, region.own[sites.launcher[region.own] == site])
            claims += [Claim(own, (p,), share * ledger.left(own, p)) for p in (DISPATCH, DEVICE)]
            by_region[region].append(site)
        claims.append(Claim(own, pools, share * ledger.left(own, *pools)))
        ns_by_site[site] = share * sites.cost_ns[own].sum() if len(own) > 1 else claims[-1].limit_ns
    for region, senders in by_region.items():
        if origin == "list":
            claims.append(_conversion(ledger, region))
        else:
            claim, sent = ledger.python_around(np.array(senders)), site_bytes[senders].sum()
            nbytes = (sends.bytes[rows] * needless)[np.isin(sends.site[rows], senders)].sum()
            claims.append(claim._replace(limit_ns=claim.limit_ns * nbytes / max(sent, 1)))
    site = max(ns_by_site, key=ns_by_site.__getitem__)
    lead = max(rows[sends.site[rows] == site].tolist(), key=lambda row: int(sends.bytes[row]))
    share = USUAL_SHARE if origin in ("again", "list") else FRESH_SHARE
    words = _send_words(ledger, origin, lead, rows)
    count = int(sends.count[rows].sum())
    return _Cause(ledger.regions.of_site[site], claims, share, count, *words, site)


def _conversion(ledger: Ledger, line: Region) -> Claim:
    """Going through a Python list dwarfs whatever else JAX does on its line."""
    sites = ledger.trace.sites
    is_measured = not np.isnan(sites.jax_ns[line.own[sites.kind[line.own] == Kind.PYTHON]]).any()
    return Claim(line.own, (JAX if is_measured else PYTHON,))


def _copy_ns_per_byte(ledger: Ledger) -> float:
    """Return how quickly this machine copies, by its own sends or else by its calibration."""
    sites, peaks = ledger.trace.sites, ledger.trace.peaks
    sent = (sites.kind == Kind.TRANSFER) & (sites.bytes >= LARGE_READ_BYTES * sites.count)
    if nbytes := sites.bytes[sent].sum():
        return float(sites.host_ns[sent].sum() / nbytes)
    on_cpu = np.array([ledger.text(name) == "cpu" for name in peaks.platform], bool)
    return float(2e9 / peaks.bytes_per_s[on_cpu].max()) if on_cpu.any() else 0  # In, and out.


def _send_words(ledger: Ledger, origin: str, lead: int, rows: Column) -> tuple[str, str, str]:
    sends, sites = ledger.trace.sends, ledger.trace.sites
    site, count = sends.site[lead], int(sends.count[lead])
    total, typed = size(sends.bytes[rows].sum()), code(ledger.text(sends.type[lead]))
    argument = ledger.text(sends.argument[lead])
    what = f"A NumPy array of {typed}"
    if argument and not sites.eager[site]:
        name = ledger.text(sites.name[site])
        what = f"The argument {code(argument)} of {code(name)}, a NumPy array of {typed},"
    if origin == "again":
        arrays = f"{len(rows):,} host arrays were" if len(rows) > 1 else "host array was"
        cast = ledger.text(sends.origin[lead]) == "cast"
        return (
            f"The same {arrays} sent to the device {times(count)} ({total}).",
            f"{what} is {'converted and ' if cast else ''}sent anew each time.",
            "Send it once before the loop, with `jnp.asarray` or `jax.device_put`, and use that.",
        )
    if origin == "list":
        return (
            f"A Python list was converted to {typed} {times(count)}.",
            "`jnp.array` looks at each element of a list in Python.",
            "Convert it with NumPy first: `jnp.asarray(np.asarray(values))`.",
        )
    title = f"{counted(int(sends.count[rows].sum()), 'host array')} went to the device ({total})."
    once = "Put the data on the device once, and take batches of it inside the jitted function."
    if sends.bytes[lead] < BULK_BYTES * count:
        return title, f"{what} is so small that each send is mostly overhead.", once
    if origin == "cast":
        fix = f"Keep the data in JAX's dtype, such as `np.float32`. Or p{once[1:]}"
        return title, f"{what} is converted to another dtype and copied each time.", fix
    return title, f"{what} is copied each time, and the device waits for it.", once


def _scalars(ledger: Ledger) -> Iterator[_Cause]:
    sites = ledger.trace.sites
    for site in np.flatnonzero(sites.scalars >= MANY_SCALARS).tolist():
        name, scalars = code(ledger.text(sites.name[site])), int(sites.scalars[site])
        yield _Cause(
            ledger.regions.of_site[site],
            [Claim(np.array([site]), (DISPATCH, TRANSFER, DEVICE))],
            USUAL_SHARE,
            scalars * int(sites.count[site]),
            f"{name} is given {scalars:,} Python numbers on each call.",
            "Each number in a list or a tuple is an argument of its own, and is sent on its own.",
            "Pass them as one array, made once with `np.asarray(values)`.",
            site,
        )


def _reads(ledger: Ledger) -> Iterator[_Cause]:
    sites = ledger.trace.sites
    large = (sites.kind == Kind.SYNC) & (
        sites.bytes >= LARGE_READ_BYTES * np.maximum(sites.count, 1)
    )
    for site in np.flatnonzero(large).tolist():
        region, count = ledger.regions.of_site[site], int(sites.count[site])
        claims, total = [Claim(np.array([site]), (TRANSFER,))], size(sites.bytes[site])
        if ledger.text(sites.name[site]) == "tolist":
            claims.append(_conversion(ledger, region))
            words = (
                f"{total} of an array were turned into Python lists.",
                "`tolist` makes a Python object for each element.",
                "Use `np.asarray(x)`, and work on that.",
            )
            yield _Cause(region, claims, USUAL_SHARE, count, *words, site)
        elif count >= MIN_REPEATS:
            # On the CPU a read only lends the buffer, and NumPy makes the copy.
            copy_ns = _copy_ns_per_byte(ledger) * sites.bytes[site]
            claims.append(Claim(ledger.loop_of(site).sites, (PYTHON,), copy_ns))
            words = (
                f"{counted(count, 'array')} came back to the host ({total}).",
                "Each one is copied whole.",
                "Reduce or slice it on the device, and read only that.",
            )
            yield _Cause(region, claims, FRESH_SHARE, count, *words, site)
