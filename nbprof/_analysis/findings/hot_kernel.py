"""A line inside compiled code that dominates."""

from collections.abc import Iterator

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.lines import lines
from nbprof._model import Trace
from nbprof._units import percent


def find(trace: Trace) -> Iterator[Finding]:
    for line in lines(trace):
        if line.kernel_cost_ns > 0.3 * trace.wall_ns:
            yield Finding(
                kind="hot-kernel",
                location=line.location,
                related=(),
                seconds=line.kernel_cost_ns / 1e9,
                count=line.calls,
                title=f"One line takes {percent(line.kernel_cost_ns, trace.wall_ns)} of the time.",
                cause=f"The host waits for the kernels of `{line.location.code}`.",
                fix="Give it less work, or use a cheaper op.",
            )
