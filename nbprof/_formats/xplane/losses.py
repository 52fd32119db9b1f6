"""Tells when a GPU's tracer reached a limit, and dropped the rest of its events.

It says so in a warning, which a plugin does not pass on. But it records each launch twice, as a
call of the driver and as work on the device, so one of the two lists then runs on alone.
"""

import re
from typing import NamedTuple

from nbprof._formats.xplane.host import Host
from nbprof._formats.xplane.kernel import Kernel

MAX_EVENTS = 2 * 1024 * 1024  # CUPTI's limit on each list, as XLA sets it.

_LAUNCH = re.compile(r"(cu|hip)\w*Launch(?!Host)")


class Loss(NamedTuple):
    since_ns: int  # What the devices did after this is unknown.
    note: str


def find(kernels: list[Kernel], host: Host) -> Loss | None:
    """Only the end counts, since launches that are captured into a graph run nothing either."""
    kernels = [kernel for kernel in kernels if kernel.lane.platform == "gpu"]
    if not (calls := host.by_correlation):
        return None
    names = {kernel.name for kernel in kernels}  # CUPTI names a launch after its kernel.
    is_launch = [name in names or bool(_LAUNCH.match(name)) for name in host.names]
    last_run = max((kernel.correlation for kernel in kernels), default=0)
    unrun = [row for key, row in calls.items() if key > last_run and is_launch[host.name[row]]]
    last_call = max(calls)
    # XLA does not listen to all the calls that copy.
    uncalled = [k.start_ns for k in kernels if k.correlation > last_call and k.stated.bytes < 0]
    if not (unrun or uncalled or max(len(kernels), len(calls)) >= MAX_EVENTS):
        return None
    last_ns = max((kernel.end_ns for kernel in kernels), default=0)
    return Loss(
        min(uncalled, default=last_ns),
        "The GPU's tracer lost its last events, as it does past about two million. What the GPU "
        "did after that is shown as unknown. Trace a shorter stretch to see all of it.",
    )
