"""Keeps what only first calls cost from passing for a fault of a cold run's steady part."""

import numpy as np

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import Ledger
from nbprof._model import Kind
from nbprof._model.compiles import MANY_CALLS

# A call that compiles also fills JAX's caches in Python, which grows with the compile on any
# machine. In the recordings of the tests it is under half of this share of the compile time.
FIRST_CALL_SHARE = 0.2
NOTICEABLE_NS = 100e6  # The shortest delay that a person notices.


def may_explain(ledger: Ledger, finding: Finding, compile_ns: float) -> bool:
    """Tell whether `finding` could be gone in a second run of a profile that compiled so long."""
    ns = (finding.seconds or 0) * 1e9
    if ns >= FIRST_CALL_SHARE * compile_ns:
        return False
    if finding.kind == "eager-loop":
        return finding.count < MANY_CALLS * _compiles_around(ledger, finding)
    return finding.kind in ("python", "hot-kernel") and ns < NOTICEABLE_NS


def _compiles_around(ledger: Ledger, finding: Finding) -> int:
    """Count the compiles in the finding's loop, or beneath its line."""
    sites, is_inside = ledger.trace.sites, np.zeros(len(ledger.trace.sites), bool)
    for region in ledger.regions.root.walk():
        if region.location == finding.location:
            is_inside[(region.loop or region).sites] = True
    return int(sites.count[is_inside & (sites.kind == Kind.COMPILE)].sum())
