"""Lets the work of earlier cells finish, so that a profile is not blamed for it."""

import time

from nbprof._interrupts import ignoring
from nbprof._jax import arrays, context, tracer

STILL_RUNNING = "Work from before the profile was still running, and has held up its first calls."

_PATIENCE_S = 10  # For work with no result to wait on. It may itself be waiting for the cell.
_POLL_S = 0.0002


def wait() -> bool:
    """Return False if some is known to go on."""
    for one in arrays.live_arrays():
        if arrays.is_ready(one) is False:
            arrays.wait_for(one)
    # Only a marker tells of work whose result was dropped.
    with ignoring(Exception):
        until_s = time.monotonic() + _PATIENCE_S
        for client in context.started_backends():
            arrays.barrier(device := client.local_devices()[0])  # It compiles before the profile.
            if tracer.any_is_open():
                continue  # The marker would show in the user's own trace.
            marker = arrays.marker(device)
            while arrays.is_ready(marker) is False:
                if time.monotonic() > until_s:
                    return False
                time.sleep(_POLL_S)
    return True
