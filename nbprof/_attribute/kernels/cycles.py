"""Improves the shares of nested loops from windows that saw a whole pass of the outer one."""

import numpy as np

from nbprof._attribute.kernels.sightings import Sightings
from nbprof._model.table import Column

# A whole pass has no error of sampling, but the next may differ. It counts as so many looks.
_LOOKS_PER_PASS, _MOST_LOOKS = 50, 150


def blended(shares: Column, seen: Sightings, region: Column) -> Column:
    """Return better `shares` of the regions. `region` has that of each kernel."""
    by_regions: dict[tuple[int, ...], list[tuple[Column, int]]] = {}
    pieces = np.split(np.arange(len(seen.piece)), np.flatnonzero(np.diff(seen.piece)) + 1)
    for rows in pieces:
        counts = np.bincount(seen.kernel[rows])
        if (repeated := np.flatnonzero(counts > 1)).size:
            # The rarest kernel that comes again belongs to the outermost loop.
            marks = rows[seen.kernel[rows] == repeated[counts[repeated].argmin()]]
            whole = slice(marks[0], marks[-1])
            ns = np.bincount(region[seen.kernel[whole]], seen.work_ns[whole], len(shares))
            by_regions.setdefault(tuple(np.flatnonzero(ns)), []).append((ns, len(marks) - 1))
    regions = max(by_regions, key=len, default=())
    if len(regions) < 2:
        return shares
    times, passes = zip(*by_regions[regions], strict=True)
    ns, looks = np.sum(times, axis=0), min(_LOOKS_PER_PASS * sum(passes), _MOST_LOOKS)
    in_passes = np.where(ns > 0, ns / ns.sum() * shares[ns > 0].sum(), shares)
    return np.asarray((len(pieces) * shares + looks * in_passes) / (len(pieces) + looks))
