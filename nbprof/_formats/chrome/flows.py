"""Follows the arrows of a Chrome trace from one event to another."""

import numpy as np

from nbprof._formats.chrome.dialect import Found
from nbprof._formats.containment import parents_of
from nbprof._model.table import Column


def follow_flows(
    ids: Column, phases: Column, tracks: Column, times_ns: Column, found: Found, launch: Column
) -> int:
    """Fill in `launch` where it is unknown, and return how many points led nowhere."""
    event = _events_at(tracks, times_ns, phases == "f", found)
    order = np.lexsort((np.searchsorted(["s", "t"], phases) + 3 * (phases == "f"), times_ns, ids))
    before, after = order[:-1], order[1:]
    joins = (ids[before] == ids[after]) & (phases[before] != "f") & (phases[after] != "s")
    joins &= (event[before] >= 0) & (event[after] >= 0)
    sources, targets = event[before[joins]], event[after[joins]]
    is_new = (launch[targets] < 0) & (sources != targets)
    launch[targets[is_new]] = sources[is_new]
    return len(ids) - len(np.union1d(before[joins], after[joins]))


def _events_at(tracks: Column, times_ns: Column, is_last: Column, found: Found) -> Column:
    """Return the event that each point lies in. An arrow may also end before the next event."""
    count = len(found.track)
    all_tracks, starts = np.append(found.track, tracks), np.append(found.start_ns, times_ns)
    ends = np.append(np.maximum(found.end_ns, found.start_ns + 1), times_ns)
    event = parents_of(all_tracks, starts, ends)[count:]
    if count and len(loose := np.flatnonzero(is_last & (event < 0))):
        order = np.lexsort((-ends, starts, all_tracks))
        is_event = order < count
        place = np.empty(len(order), np.int64)
        place[order] = np.cumsum(is_event)
        following = np.append(order[is_event], -1)[place[count + loose]]
        event[loose] = np.where(found.track[following] == tracks[loose], following, -1)
    return event
