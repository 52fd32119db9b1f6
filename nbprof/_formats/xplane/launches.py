"""Links the CPU's kernels in a file to the calls that launched them."""

from bisect import bisect_right
from collections import defaultdict

import numpy as np

from nbprof._formats.xplane.host import Host
from nbprof._formats.xplane.kernel import Kernel


def link(kernels: list[Kernel], host: Host) -> list[Kernel]:
    """Return `kernels` with their launches.

    The launch of a run on several devices names it. The other runs take the calls of their
    function in order. That is exact unless several threads call one function at once.
    """
    begins: dict[tuple[str, int], int] = {}
    for kernel in sorted(kernels, key=lambda kernel: kernel.start_ns):
        begins.setdefault((kernel.program, kernel.run_id), kernel.start_ns)
    calls = {run: host.call_behind(host.by_run.get(run[1], -1)) for run in begins}
    taken, runs_of = set(calls.values()), defaultdict(list)
    for run, call in calls.items():
        if call < 0 and run[1]:
            runs_of[run[0]].append(run)
    for program, runs in runs_of.items():
        free = [call for call in host.calls_of(program) if call not in taken]
        starts, at = host.start_ns[np.array(free, np.int64)].tolist(), 0
        # Runs that outnumber the calls, or that come before theirs, were launched before the trace.
        for run in runs[max(len(runs) - len(free), 0) :]:
            if at < bisect_right(starts, begins[run]):
                calls[run] = free[at]
                taken.add(free[at])
                at += 1
    return [
        kernel._replace(
            launch=calls[kernel.program, kernel.run_id]
            if kernel.run_id
            else host.call_before(kernel.program, kernel.start_ns)  # Old releases have no ids.
        )
        for kernel in kernels
    ]
