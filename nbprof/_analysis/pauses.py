"""A trace's timeline goes on through its pauses, and its wall time does not."""

import numpy as np

from nbprof._model import Trace
from nbprof._model.intervals import overlap_ns
from nbprof._model.table import Column


def recorded_ns(trace: Trace, instants_ns: Column) -> Column:
    """Return how much of the wall time had passed at each instant of the timeline."""
    pauses = np.stack([trace.pauses.start_ns, trace.pauses.end_ns], axis=1)
    paused_ns = overlap_ns(pauses, np.zeros_like(instants_ns), instants_ns)
    return np.asarray(np.clip(instants_ns - paused_ns, 0, trace.wall_ns))
