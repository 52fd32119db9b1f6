"""What the host knows of the launches of each site, against which kernels are estimated."""

from typing import NamedTuple

import numpy as np

from nbprof._attribute.recording import Certainty, Recording, Site
from nbprof._model import Kind
from nbprof._model.intervals import covering
from nbprof._model.table import Column

_CLOCK_SLACK_NS = 10_000_000


class HostView(NamedTuple):
    launches: int
    devices: int
    limit_ns: float  # Their kernels cannot have taken longer.
    busy: Column  # Begin and end of each stretch in which one is known to have run.
    maybe_busy_ns: float  # The further time in which one may have.
    callbacks: Column  # Begin and end of each host callback that ran meanwhile.
    explained_ns: float = 0  # Of `busy`, what has been given to other kernels already.


class HostViews:
    def __init__(self, recording: Recording, sums: dict[str, Column], busy: Column) -> None:
        """`busy` has a row of site, begin and end for each stretch in which a launch ran."""
        self._recording, self._sums = recording, sums
        self._busy = busy[np.argsort(busy[:, 0], kind="stable")]
        site, begin, end, certainty = recording.running.T
        self._most_running_ns = np.bincount(site, end - begin, len(recording.sites))
        unsure_ns = (end - begin) * (certainty != Certainty.SEEN)
        self._maybe_running_ns = np.bincount(site, unsure_ns, len(recording.sites))
        self._callbacks = _callbacks(recording, [busy, recording.running[:, :3]])

    def of(self, site: Site, handed_ns: float) -> HostView:
        """`handed_ns` is how long the host waited for the work of `site`."""
        sums, local = self._sums, {key for key, *_ in self._recording.devices}
        limit_ns, devices = sums["host"][site.id], len(local.intersection(site.devices)) or 1
        if sums["queued"][site.id]:
            # Traced runs can be slower than the others. The host has seen them all.
            seen_ns = max(limit_ns + self._most_running_ns[site.id], handed_ns) + _CLOCK_SLACK_NS
            limit_ns = min(seen_ns * devices, self._recording.wall_ns)
        busy, launches = _rows_of(site, self._busy), round(sums["count"][site.id])
        maybe_ns = max(self._maybe_running_ns[site.id], handed_ns - np.diff(busy).sum())
        callbacks = _rows_of(site, self._callbacks)
        return HostView(launches, devices, limit_ns, busy, maybe_ns, callbacks)


def _rows_of(site: Site, rows: Column) -> Column:
    first, last = np.searchsorted(rows[:, 0], [site.id, site.id + 1])
    return rows[first:last, 1:]


def _callbacks(recording: Recording, evidence: list[Column]) -> Column:
    """Return the launching site, the begin and the end of each host callback, by site."""
    is_callback = np.array([site.kind is Kind.CALLBACK for site in recording.sites], bool)
    parts = [np.zeros((0, 3), np.int64)]
    for rows in recording.rows() if is_callback.any() else ():
        ours = rows.take(np.flatnonzero(is_callback[rows.site]))
        parts.append(np.stack([np.full(len(ours.site), -1), ours.begin, ours.end], axis=1))
    found = np.concatenate(parts)
    for stretches in reversed(evidence):  # The first is trusted most.
        at = covering(stretches[:, 1], stretches[:, 2], found[:, 1])
        found[at >= 0, 0] = stretches[at[at >= 0], 0]
    return found[np.argsort(found[:, 0], kind="stable")]
