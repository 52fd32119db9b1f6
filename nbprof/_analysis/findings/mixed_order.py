"""Ops on row-major and column-major arrays together, which transpose as they go."""

from collections.abc import Iterator

import numpy as np

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import DEVICE, Claim, Ledger
from nbprof._analysis.findings.wording import code, listed, related, times
from nbprof._model.table import Column
from nbprof._units import duration

# Transposing uses a part of each cache line that it loads, and takes about three times as long.
TRANSPOSING_SHARE = 2 / 3

_MOVES = ("copy", "transpose")
_ARITHMETIC = ("dot", "convolution", "sort", "while")  # Their time does not go to memory.


def find(ledger: Ledger) -> Iterator[Finding]:
    sites = ledger.trace.sites
    kernels = np.flatnonzero(sites.transposes & (sites.launcher >= 0))
    launchers = sites.launcher[kernels]
    is_long = ledger.outlasts_dispatch(kernels)  # In a cache, the order hardly matters.
    moves = np.array([ledger.text(op) not in _ARITHMETIC for op in sites.operation[kernels]], bool)
    kernels = kernels[sites.mixed_order[launchers] & is_long & moves]
    claims = [_claim(ledger, kernel) for kernel in kernels.tolist()]
    if ledger.matters(ledger.price(claims)):
        order = np.argsort([-ledger.price([claim]) for claim in claims])
        yield _finding(ledger, kernels[order], ledger.take(claims))
        ledger.take([Claim(kernels, (DEVICE,))])  # The rest of them is no second finding.


def _claim(ledger: Ledger, kernel: int) -> Claim:
    sites, rows = ledger.trace.sites, np.array([kernel])
    others = (sites.launcher == sites.launcher[kernel]) & ~sites.transposes
    # A copy ahead of another kernel, as before a matmul, would not run at all.
    only_prepares = ledger.text(sites.operation[kernel]) in _MOVES and others.any()
    share = 1 if only_prepares else TRANSPOSING_SHARE
    return Claim(rows, (DEVICE,), share * min(ledger.left(rows, DEVICE), ledger.steady_ns(kernel)))


def _finding(ledger: Ledger, kernels: Column, ns: float) -> Finding:
    sites = ledger.trace.sites
    launchers = sites.launcher[kernels]
    count = int(sites.count[np.unique(launchers)].sum())
    names = listed(code(ledger.text(name)) for name in sites.name[launchers])
    region, *others = (ledger.regions.of_site[kernel] for kernel in kernels.tolist())
    shape = ledger.text(sites.shape[kernels[0]]).partition(" -> ")[0]
    spent = duration(float(sites.device_ns[kernels].sum()))
    return Finding(
        kind="mixed-order",
        location=region.location,
        related=related(region.location, *others, region.caller, region.loop),
        seconds=ns / 1e9,
        count=count,
        title=f"Row-major and column-major arrays were mixed {times(count)} ({spent}).",
        cause=(
            f"The data is transposed on every call of {names}, most of all on {code(shape)}. "
            "The `.T` of a row-major NDArray is column-major too."
        ),
        fix=(
            'Make them all row-major, which XLA is fastest with: create them with `order="C"`, '
            "or convert each once, before any loop, with `x = x.copy()`."
        ),
    )
