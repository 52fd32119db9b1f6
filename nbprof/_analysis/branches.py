"""Events by call stack."""

import numpy as np

from nbprof._model import EVENT_KINDS, Location, Trace
from nbprof._model.table import Column

KINDS = (*EVENT_KINDS, "scalar", "mixed-order")

Branch = tuple[Location, ...]


def branches(trace: Trace, kind: str) -> tuple[list[tuple[Branch, int]], Branch]:
    """Return the branches with their counts, and the branch of the latest event."""

    def branch(stack: int) -> Branch:
        return tuple(map(trace.location, trace.user_path(stack) or (-1,)))

    stacks, counts, latest = by_stack(trace, kind)
    found = list(zip(map(branch, stacks.tolist()), counts.tolist(), strict=True))
    return found, () if latest is None else branch(latest)


def by_stack(trace: Trace, kind: str) -> tuple[Column, Column, int | None]:
    """Return stacks, which may repeat, with their counts, and the stack of the latest event."""
    return _elements(trace) if kind == "scalar" else _events(trace, kind)


def _events(trace: Trace, kind: str) -> tuple[Column, Column, int | None]:
    sites, slices = trace.sites, trace.slices
    of_kind = sites.mixed_order if kind == "mixed-order" else sites.kind == EVENT_KINDS[kind]
    chosen = of_kind & sites.listed & (sites.count != 0)
    # Where the number of a kernel's runs is unknown, those that were seen are counted.
    counts = np.where(sites.count < 0, np.bincount(slices.site, minlength=len(sites)), sites.count)
    latest = None
    if len(events := np.flatnonzero(chosen[slices.site])):
        latest = int(sites.stack[slices.site[events[slices.start_ns[events].argmax()]]])
    return sites.stack[chosen], counts[chosen], latest


def _elements(trace: Trace) -> tuple[Column, Column, int | None]:
    table = trace.elements
    latest = int(table.stack[table.last_ns.argmax()]) if len(table) else None
    return table.stack, table.count, latest
