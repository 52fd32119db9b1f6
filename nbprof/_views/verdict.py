"""How the report words the findings, and what it says when there are none."""

from typing import NamedTuple

from nbprof._analysis.findings import AT_STAKE, Finding, Review, nan
from nbprof._model import Kind, Trace
from nbprof._units import duration, percent

_JAX_KINDS = (Kind.OP, Kind.KERNEL, Kind.COMPILE, Kind.SYNC, Kind.TRANSFER)


class Verdict(NamedTuple):
    title: str
    text: str
    is_healthy: bool


def is_waste(finding: Finding) -> bool:
    return finding.kind not in AT_STAKE


def worth(finding: Finding, wall_ns: float) -> str:
    """Return what a finding's seconds mean, or "" if it has none."""
    if finding.seconds is None:
        return ""
    ns = finding.seconds * 1e9
    amount = f"{duration(ns)} ({percent(ns, wall_ns)})"
    return f"A fix saves about {amount}" if is_waste(finding) else f"{amount} at stake"


def verdict(trace: Trace, review: Review) -> Verdict | None:
    """Return what to say besides the findings. Only a full check may call the code healthy."""
    sites = trace.sites
    kinds = set(sites.kind[sites.count != 0].tolist())
    if not review.is_complete:
        text = "nbprof could not check everything, so there may be waste that is not listed."
        return Verdict("Incomplete:", f"{text} The notes say why.", is_healthy=False)
    if kinds.isdisjoint(_JAX_KINDS):
        return Verdict(
            "No JAX calls were recorded.",
            "To profile a function, call it here: defining or jitting it runs nothing. With "
            "`steps` or `pause()`, check that the work lies in the part that is recorded.",
            is_healthy=False,
        )
    if trace.check and Kind.OP in kinds:
        text = "Those that an op makes and a later one drops, as with a mask, do not count."
        clean = Verdict(f"No {nan.SOUGHT[trace.check]} reached a result.", text, is_healthy=True)
        return None if any(finding.kind == "nan" for finding in review.findings) else clean
    if Kind.OP not in kinds or any(map(is_waste, review.findings)):
        return None
    rest = (
        "host syncs, transfers or copies worth fixing."
        if Kind.KERNEL in kinds
        else "host syncs or transfers worth fixing. Copies cannot be checked without kernels."
    )
    text = f"no recompiles, slow compiles, eager loops, {rest}"
    return Verdict("No waste found:", text, is_healthy=True)
