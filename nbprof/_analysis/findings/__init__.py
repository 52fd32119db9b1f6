"""What is worth fixing in a profile. Each kind of finding has a file of its own."""

from nbprof._analysis.findings import hot_kernel
from nbprof._analysis.findings.finding import Finding
from nbprof._model import Trace

__all__ = ["Finding", "findings"]


def findings(trace: Trace) -> list[Finding]:
    """Return the findings, the most valuable first."""
    return list(hot_kernel.find(trace))
