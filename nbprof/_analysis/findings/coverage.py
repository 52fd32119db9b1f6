"""How much of a profile's time the rules can judge, and what the rest is."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from nbprof._analysis.findings.ledger import COMPILE, DEVICE, DISPATCH, PYTHON, TRANSFER, Ledger
from nbprof._model import Kind, Trace

POOLS = (PYTHON, COMPILE, DISPATCH, TRANSFER, DEVICE)


class Coverage(NamedTuple):
    """Parts of the wall time, but for the last two."""

    checked_ns: float = 0  # Dispatch and transfers, and all that a finding of waste has claimed.
    kernels_ns: float = 0  # Waiting for kernels that were timed.
    unseen_ns: float = 0  # Waiting that no kernel explains.
    compile_ns: float = 0
    python_ns: float = 0
    imports_ns: float = 0
    own_ns: float = 0  # nbprof's.
    other_threads_ns: float = 0  # In their JAX calls.
    steady_ns: float = 0  # The wall time less imports and compiling.

    @classmethod
    def mean(cls, parts: Sequence[Self]) -> Self:
        return cls(*np.mean(parts, axis=0).tolist())


def unclaimed_ns(ledger: Ledger) -> float:
    return float(ledger.left_by_site(*POOLS).sum())


def measure(ledger: Ledger, *, claimed_ns: float, imports_ns: float) -> Coverage:
    """Sort the time that the rules for waste have left in `ledger`."""
    kind, waited_ns = ledger.trace.sites.kind, ledger.left_by_site(DEVICE)
    is_latency = ledger.is_latency()
    is_unseen = np.isin(kind, (Kind.OP, Kind.SYNC, Kind.TRANSFER)) & ~is_latency
    calls_ns = ledger.left_by_site(DISPATCH, TRANSFER).sum() + waited_ns[is_latency].sum()
    parts = Coverage(
        checked_ns=claimed_ns + float(calls_ns),
        kernels_ns=float(waited_ns[kind == Kind.KERNEL].sum()),
        unseen_ns=float(waited_ns[is_unseen].sum()),
        compile_ns=float(ledger.left_by_site(COMPILE).sum()),
        python_ns=float(ledger.left_by_site(PYTHON).sum()),
        imports_ns=imports_ns,
    )
    return parts._replace(
        own_ns=max(ledger.trace.wall_ns - sum(parts), 0),
        other_threads_ns=_other_threads_ns(ledger.trace),
        steady_ns=ledger.judged_ns,
    )


def _other_threads_ns(trace: Trace) -> float:
    if np.count_nonzero(trace.tracks.device == 0) < 2:
        return 0
    slices = trace.slices
    is_call = np.isin(trace.sites.kind, (Kind.OP, Kind.SYNC, Kind.TRANSFER))[slices.site]
    elsewhere = (slices.track > 0) & (trace.tracks.device == 0)[slices.track]
    return float(slices.duration_ns[is_call & elsewhere].sum())
