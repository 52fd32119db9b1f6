"""Events by call stack."""

import numpy as np

from nbprof._model import EVENT_KINDS, Location, Trace

KINDS = tuple(EVENT_KINDS)

Branch = tuple[Location, ...]


def branches(trace: Trace, kind: str) -> tuple[list[tuple[Branch, int]], Branch]:
    """Return the branches with their counts, and the branch of the latest event."""
    sites, slices = trace.sites, trace.slices
    chosen = (sites.kind == EVENT_KINDS[kind]) & sites.listed & (sites.count != 0)
    # Where the number of a kernel's runs is unknown, those that were seen are counted.
    counts = np.where(sites.count < 0, np.bincount(slices.site, minlength=len(sites)), sites.count)

    def branch(site: int) -> Branch:
        return tuple(map(trace.location, trace.user_path(int(sites.stack[site])) or (-1,)))

    events = np.flatnonzero(chosen[slices.site])
    last = branch(slices.site[events[slices.start_ns[events].argmax()]]) if len(events) else ()
    rows = np.flatnonzero(chosen).tolist()
    return [(branch(row), int(counts[row])) for row in rows], last
