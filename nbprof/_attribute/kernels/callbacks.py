"""The kernels that call back into Python. Every call of theirs is timed, in a window or not.

Short windows would miss them: one opens only when it gets the GIL, so mostly after a callback.
"""

import math
from collections.abc import Mapping

import numpy as np

from nbprof._attribute.kernels.join import Joined
from nbprof._attribute.kernels.runs import KernelKey
from nbprof._attribute.kernels.sightings import Sightings
from nbprof._model.intervals import overlap_ns, united
from nbprof._model.table import Column


def kernels_of(
    seen: Sightings, joined: Joined, runs: Mapping[tuple[str, int], float], timed: Column
) -> dict[KernelKey, tuple[float, float]]:
    """Return the time and the calls of each. `timed` has the begin and end of all callbacks."""
    places = {
        (*program, name): place
        for program in runs
        if len(timed) and program in joined.modules
        for name, place in joined.modules[program].loops.places.items()
        if place.calls_back
    }
    if not places:
        return {}
    number = {key: at for at, key in enumerate(seen.keys) if key in places}
    stretches, rows = united(*timed.T), np.isin(seen.kernel, list(number.values()))
    # Around the Python, XLA waits for the GIL and converts the arrays.
    starts, ends = seen.start_ns[rows], seen.end_ns[rows]
    around_ns = np.median(ends - starts - overlap_ns(stretches, starts, ends)) if rows.any() else 0
    total_ns = np.diff(stretches).sum() + around_ns * len(timed)

    # Those with a known count leave the other calls to the rest.
    counts = {key: p.repeats * runs[key[:2]] for key, p in places.items() if not p.region}
    left, others = max(len(timed) - sum(counts.values()), 0), len(places) - len(counts)
    calls = np.array([counts.get(key, left / max(others, 1)) for key in places])
    usual_ns = seen.usual_ns(rows)
    each_ns = [usual_ns[number[key]] if key in number else total_ns / len(timed) for key in places]
    shares = calls * each_ns / max(calls @ each_ns, 1)
    return {
        key: (float(total_ns * share), float(count) if key in counts or others == 1 else math.nan)
        for key, share, count in zip(places, shares, calls, strict=True)
        if count
    }
