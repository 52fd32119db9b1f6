"""Charges each wait of the profiled thread to the launches that it waited for."""

from typing import NamedTuple

import numpy as np

from nbprof._attribute.host_time import PROFILED_THREAD
from nbprof._attribute.rows import Role, Rows
from nbprof._model.intervals import covering
from nbprof._model.table import Column

_SHORT_NS = 50_000
_ENOUGH_EVIDENCE = 0.2  # The share of a site's waits that must be explained to go by it.


class Shares(NamedTuple):
    """Nanoseconds of waiting, by the site id of the launch."""

    handed: Column
    guessed: Column  # The part of `handed` for which nothing was seen running.


class WaitAttribution:
    def __init__(self, sites: int) -> None:
        self._size = sites
        self._own = np.zeros(sites)
        self._waits: list[Column] = []  # Site, begin, end, and whether the call ran its own work.
        self._queued: list[Column] = []  # Site and begin.

    def add(self, rows: Rows, wait_ns: Column) -> None:
        wait_ns = wait_ns * (rows.thread == PROFILED_THREAD)
        inline = rows.role == Role.LAUNCH
        # Neither a quick inline run nor a sync on a finished array waited for anything else.
        own = (inline & (wait_ns < _SHORT_NS)) | (rows.role == Role.READ)
        self._own += np.bincount(rows.site, wait_ns * own, self._size)
        if (open_ := ~own & (wait_ns >= 1)).any():
            end = rows.end[open_]
            begin = end - wait_ns[open_].astype(np.int64)
            self._waits.append(np.stack([rows.site[open_], begin, end, inline[open_]], axis=1))
        if (queued := rows.role == Role.QUEUED).any():
            self._queued.append(np.stack([rows.site[queued], rows.begin[queued]], axis=1))

    def resolve(self, evidence: list[Column], hints: Column, unplaced_ns: Column) -> Shares:
        """Return who is charged.

        Each array of `evidence` has a row of site, begin and end for each stretch in which a
        launch was seen running; earlier arrays are trusted more. `hints` are such rows for
        launches that may have been running. `unplaced_ns` are the waits, by site, whose times
        were dropped.
        """
        handed, guessed = self._own.copy(), np.zeros(self._size)
        waits = np.concatenate([np.zeros((0, 4), np.int64), *self._waits])
        site, begin, end, inline = waits.T
        wait, running, starts, ends, source = _overlaps(begin, end, [*evidence, hints])
        ns, is_hint = ends - starts, source == len(evidence)
        handed += np.bincount(running, ns * ~is_hint, self._size)
        guessed += np.bincount(running, ns * is_hint, self._size)
        rest = end - begin - np.bincount(wait, ns, len(waits))
        handed += np.bincount(site, rest * inline, self._size)
        rest = rest * (1 - inline)

        # The rest of a site's waits is shared like the part that was explained.
        unexplained = np.bincount(site, rest, self._size) + unplaced_ns
        explained = np.bincount(site[wait], ns, self._size)
        trusted = explained > _ENOUGH_EVIDENCE * (unexplained - unplaced_ns + explained)
        factor = np.where(trusted, unexplained / np.maximum(explained, 1), 0)
        guessed += np.bincount(running, ns * factor[site[wait]], self._size)
        guessed += np.bincount(self._last_queued(site, end), rest * ~trusted[site], self._size)
        guessed += unplaced_ns * ~trusted
        return Shares(handed + guessed, guessed)

    def busy(self, evidence: list[Column]) -> Column:
        """Return a row of site, begin and end for each stretch in which a launch is known to run.

        No two overlap. A call that ran its own work was busy where no other is known to be.
        """
        waits = np.concatenate([np.zeros((0, 4), np.int64), *self._waits])
        evidence = [*evidence, waits[waits[:, 3] > 0, :3]]
        always = np.array([0]), np.array([np.iinfo(np.int64).max])
        return np.stack(_overlaps(*always, evidence)[1:4], axis=1)

    def _last_queued(self, site: Column, times: Column) -> Column:
        """Return the site of the last launch before each time, or else `site`."""
        if not self._queued:
            return site
        queued = np.concatenate(self._queued)
        queued = queued[np.argsort(queued[:, 1], kind="stable")]
        at = np.searchsorted(queued[:, 1], times) - 1
        return np.where(at >= 0, queued[at, 0], site)


def _overlaps(begin: Column, end: Column, evidence: list[Column]) -> tuple[Column, ...]:
    """Cut the waits where the evidence changes.

    Return each piece's wait, running site, begin and end, and which evidence told.
    """
    edges = np.unique(np.concatenate([begin, end, *(rows[:, 1:].ravel() for rows in evidence)]))
    wait = covering(begin, end, edges[:-1])
    running, source = np.full((2, len(wait)), -1)
    for number, rows in enumerate(evidence):
        at = covering(rows[:, 1], rows[:, 2], edges[:-1])
        is_new = (running < 0) & (at >= 0)
        running[is_new], source[is_new] = rows[at[is_new], 0], number
    known = (wait >= 0) & (running >= 0)
    return tuple(column[known] for column in (wait, running, edges[:-1], edges[1:], source))
