"""Slow code with its fix, and healthy code. Tests check the findings; a benchmark, their prices.

A case sets up, and returns its slow cell and its fixed one. `# here` marks the lines at which the
first finding may point. Each fix is the one that the finding suggests. All are model-labelled.
"""

from tests.findings.cases import (
    algorithms,
    around,
    arrays,
    batching,
    compiles,
    copies,
    device,
    healthy,
    host,
    latency,
    loaders,
    loops,
    sampling,
    transfers,
    waste,
)
from tests.findings.cases.registry import CASES, HEALTHY, WASTE

__all__ = [
    "CASES",
    "HEALTHY",
    "WASTE",
    "algorithms",
    "around",
    "arrays",
    "batching",
    "compiles",
    "copies",
    "device",
    "healthy",
    "host",
    "latency",
    "loaders",
    "loops",
    "sampling",
    "transfers",
    "waste",
]
