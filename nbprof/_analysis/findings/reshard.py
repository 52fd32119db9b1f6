"""Arrays that are moved between shardings or devices again and again."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import DEVICE, DISPATCH, TRANSFER, Claim, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code, related, times
from nbprof._analysis.kernel_kinds import RESHARD
from nbprof._analysis.lines import site_frames
from nbprof._model.table import Column
from nbprof._units import counted, size

MIN_MOVES = 3  # Fewer are a set-up, which has to put arrays in their places.

_HELPERS = ("_multi_slice", "_identity_fn")  # The programs that JAX runs to move an array.


def find(ledger: Ledger) -> Iterator[Finding]:
    yield from _between_calls(ledger)
    yield from _inside_programs(ledger)


def _between_calls(ledger: Ledger) -> Iterator[Finding]:
    sends, sites = ledger.trace.sends, ledger.trace.sites
    groups: defaultdict[Region, list[int]] = defaultdict(list)
    for row in np.flatnonzero(sends.route).tolist():
        groups[ledger.loop_of(int(sends.site[row]))].append(row)
    for around, rows in groups.items():
        movers = np.unique(sends.site[rows])
        movers = movers[sites.count[movers] >= MIN_MOVES]
        claims = []
        for region in dict.fromkeys(ledger.regions.of_site[site] for site in movers):
            own = region.own
            calls = np.where(sites.launcher[own] >= 0, sites.launcher[own], own)
            helps = np.array([ledger.text(name) in _HELPERS for name in sites.name[calls]], bool)
            here = own[np.isin(own, movers)]
            claims.append(Claim(np.union1d(here, own[helps]), (DISPATCH, TRANSFER, DEVICE)))
            claims.append(ledger.python_around(here))
        # Moving a sharded array waits for the work that makes it, which no fix would spare.
        on_device = (Claim(claim.sites, (DEVICE,)) for claim in claims if DEVICE in claim.pools)
        ns = min(ledger.price(claims), ledger.exposed(around) + ledger.price(on_device))
        if ledger.matters(ns):
            moved = np.array(rows)[np.isin(sends.site[rows], movers)]
            yield _moved(ledger, moved, min(ledger.take(claims), ns))


def _moved(ledger: Ledger, rows: Column, ns: float) -> Finding:
    sends, sites = ledger.trace.sends, ledger.trace.sites
    rows = rows[np.lexsort((-sends.bytes[rows], -sites.cost_ns[sends.site[rows]]))]
    lead, regions = int(rows[0]), [ledger.regions.of_site[site] for site in sends.site[rows]]
    count, argument = int(sends.count[rows].sum()), ledger.text(sends.argument[lead])
    typed, route = code(ledger.text(sends.type[lead])), ledger.text(sends.route[lead])
    is_same = sends.repeats[lead] >= sends.count[lead] / 2
    what = f"{'The same' if is_same else 'An'} array of {typed}"
    if ledger.text(sites.name[sends.site[lead]]) == "device_put":
        cause = f"{what} is copied {route} {times(int(sends.count[lead]))}."
        fix = "Keep it in one sharding, or have it made in the one it needs, with `out_shardings`."
    else:
        named = f", the argument {code(argument)}," * bool(argument)
        cause = f"{what}{named} is not where the call needs it, so JAX copies it {route} each time."
        fix = (
            "Put it there with `jax.device_put` once, or have it made there, with `out_shardings`."
        )
    if is_same:
        fix = "Move it once before the loop, with `jax.device_put(x, sharding)`, and use that."
    if library := ledger.library(int(sites.stack[sends.site[lead]])):
        cause += f" It happens inside {library}."
    region = regions[0]
    return Finding(
        kind="reshard",
        location=region.location,
        related=related(region.location, *regions, region.caller, region.loop),
        seconds=ns / 1e9,
        count=count,
        title=(
            f"Arrays were moved between devices or shardings {times(count)} "
            f"({size(sends.bytes[rows].sum())})."
        ),
        cause=cause,
        fix=fix,
    )


def _inside_programs(ledger: Ledger) -> Iterator[Finding]:
    sites = ledger.trace.sites
    groups: defaultdict[object, list[int]] = defaultdict(list)
    for row in np.flatnonzero((sites.collective != 0) & (sites.launcher >= 0)).tolist():
        launcher = sites.launcher[row]
        if ledger.text(sites.operation[row]) == RESHARD and sites.count[launcher] >= MIN_MOVES:
            groups[ledger.loop_of(row)].append(row)
    for rows in map(np.array, groups.values()):
        if not ledger.matters(ledger.left(rows, DEVICE)):
            continue
        rows = rows[np.argsort(-sites.cost_ns[rows])]
        calls = int(sites.count[np.unique(sites.launcher[rows])].sum())
        total = f" ({size(sites.bytes[rows].sum())})" * bool(sites.bytes[rows].any())
        title = f"Arrays changed their sharding in {counted(calls, 'call')}{total}."
        seconds = ledger.take([Claim(rows, (DEVICE,))]) / 1e9
        yield inside_program(ledger, rows, title, seconds, calls)


def inside_program(
    ledger: Ledger, kernels: Column, title: str, seconds: float | None, calls: int = 1
) -> Finding:
    """The first of `kernels` stands for the rest."""
    trace, sites = ledger.trace, ledger.trace.sites
    lead, launcher = int(kernels[0]), int(sites.launcher[kernels[0]])
    location, *others = map(trace.location, site_frames(trace)[kernels].tolist())
    name = code(ledger.text(sites.operation[launcher] or sites.name[launcher]))
    return Finding(
        kind="reshard",
        location=location,
        related=related(location, *others, ledger.regions.of_site[lead]),
        seconds=seconds,
        count=calls,
        title=title,
        cause=(
            f"Inside {name}, XLA added {code(ledger.text(sites.collective[lead]))} to give an "
            "array another sharding than the one it has."
        ),
        fix=(
            "Use one sharding throughout: see that the arguments, `out_shardings` and each "
            "`with_sharding_constraint` agree."
        ),
    )
