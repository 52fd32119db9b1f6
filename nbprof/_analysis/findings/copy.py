"""Large buffers that are copied to change a little of them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import DEVICE, JAX, Claim, Ledger
from nbprof._analysis.findings.wording import code, listed, related, times
from nbprof._model.table import Column
from nbprof._units import duration

MIN_CALLS = 3  # Fewer are a set-up, in which the old array is often still wanted.
MOSTLY = 0.7  # Of a call's kernels. Beyond that, the rest of its time goes to the copy's memory.

_DONATION = {
    "equinox": 'Donate it, with `eqx.filter_jit(donate="all")`',
    "flax": "Donate it, with `donate_argnums` on the jit",
}
_UPDATES = ("scatter", "dynamic_update_slice")


def find(ledger: Ledger) -> Iterator[Finding]:
    sites = ledger.trace.sites
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for kernel in np.flatnonzero((sites.copied != 0) & (sites.launcher >= 0)).tolist():
        launcher, region = sites.launcher[kernel], ledger.regions.of_site[kernel]
        if ledger.outlasts_dispatch(np.array(kernel)) and _can_be_donated(ledger, kernel):
            is_eager, name = sites.eager[launcher], int(sites.name[launcher])
            groups[region.loop or ledger.loop_of(kernel) if is_eager else name].append(kernel)
    for kernels in map(np.array, groups.values()):
        launchers = np.unique(sites.launcher[kernels])
        if sites.count[launchers].sum() < MIN_CALLS:
            continue
        claims = [Claim(kernels, (DEVICE,), sum(map(ledger.steady_ns, kernels.tolist())))]
        kernels_ns = sites.device_ns[np.isin(sites.launcher, launchers)].sum()
        if sites.device_ns[kernels].sum() >= MOSTLY * kernels_ns:
            claims.append(Claim(launchers, (DEVICE,)))  # Allocating and freeing the copies.
        if ledger.matters(ledger.price(claims)):
            claims += _eager_overhead(ledger, launchers[sites.eager[launchers]])
            kernels = kernels[np.argsort(-sites.device_ns[kernels])]
            yield finding(ledger, kernels, _title(ledger, kernels), ledger.take(claims) / 1e9)
            ledger.take([Claim(kernels, (DEVICE,))])  # The rest of them is no second finding.


def _eager_overhead(ledger: Ledger, launchers: Column) -> Iterator[Claim]:
    """Donating an eager update takes a `jit`, which also spares JAX's Python on its line."""
    for line in dict.fromkeys(ledger.regions.of_site[site] for site in launchers.tolist()):
        yield Claim(line.own, (JAX,), ledger.exposed(line))


def _can_be_donated(ledger: Ledger, kernel: int) -> bool:
    """A NumPy argument can't be, and an eager op that only copies was asked to."""
    sites, sends = ledger.trace.sites, ledger.trace.sends
    launcher = sites.launcher[kernel]
    if sites.eager[launcher]:
        return ledger.text(sites.name[launcher]).lstrip("_").startswith(_UPDATES)
    return not ((sends.site == launcher) & (sends.argument == sites.copied[kernel])).any()


def _calls(ledger: Ledger, kernels: Column) -> int:
    sites = ledger.trace.sites
    return int(sites.count[np.unique(sites.launcher[kernels])].sum())


def _title(ledger: Ledger, kernels: Column) -> str:
    sites, count = ledger.trace.sites, _calls(ledger, kernels)
    shape = code(ledger.text(sites.shape[kernels[0]]).rpartition("-> ")[2])
    copied_ns = float(sites.device_ns[kernels].sum())
    return f"An array of {shape} was copied {times(count)} ({duration(copied_ns)})."


def finding(ledger: Ledger, kernels: Column, title: str, seconds: float | None) -> Finding:
    """The first of `kernels` stands for the rest."""
    trace, sites = ledger.trace, ledger.trace.sites
    lead = int(kernels[0])
    launcher, region = sites.launcher[lead], ledger.regions.of_site[lead]
    paths = [ledger.text(path) for path in sites.copied[kernels]]
    if sites.eager[launcher]:
        cause = "Outside `jit`, an update such as `.at[].set()` copies the whole array."
        fix = (
            "Update it in a function with `jax.jit(..., donate_argnums=0)`, and use only the "
            "array that it returns. Or make all the updates at once."
        )
    else:
        name = code(ledger.text(sites.name[launcher]))
        argument = paths[0].replace("[", ".").partition(".")[0]
        cause = (
            f"{name} changes little or none of {listed(map(code, paths))}. But that argument is "
            "not donated, so each call copies all of it."
        )
        fix = f"Jit it with {code(f'donate_argnames={argument!r}')}, and use only what it returns."
    if library := ledger.library(int(sites.stack[launcher])):
        cause = (
            f"A call through {library} changes little or none of it. But it is not donated, so "
            "each call copies all of it."
        )
        donate = _DONATION.get(library, "Make this call under a jit with `donate_argnums`")
        fix = f"{donate}, and use only what it returns."
    others = (ledger.regions.of_site[kernel] for kernel in kernels.tolist())
    inside = trace.location(trace.line_of(int(sites.stack[lead])))
    return Finding(
        kind="copy",
        location=region.location,
        related=related(region.location, inside, *others, region.caller, region.loop),
        seconds=seconds,
        count=_calls(ledger, kernels),
        title=title,
        cause=cause,
        fix=fix,
    )
