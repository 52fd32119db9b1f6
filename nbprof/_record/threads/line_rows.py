"""Turns the sampler's sums, and the JAX events of other threads, into the table of their lines."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from nbprof._attribute.host_time import PROFILED_THREAD, Measured, dispatch_limit_ns, split
from nbprof._attribute.recording import Recording
from nbprof._model import CAUSES, Path
from nbprof._record.lines.paths import Paths
from nbprof._record.session import Session
from nbprof._record.threads.followed import Names, Who
from nbprof._record.threads.positions import State
from nbprof._record.threads.totals import Totals

# Of the wall time. A thread that runs none of the user's code is left out with less work.
LIBRARY_SHARE = 0.01
UNKNOWN_CODE_SHARE = 0.25  # The threads that serve a pool of processes run only Python's own code.

_IN_JAX = CAUSES[1:]
_HAS_RUN_NS = 1000
_FAIR_SAMPLE = 0.05  # Of a thread's time, which was timed.

InJax = dict[tuple[str, Path], Counter[str]]


class Spent(NamedTuple):
    """A thread's time at one path, while the profiled one was blocked at another or at none."""

    who: Who
    path: int
    waiting_at: int
    working_ns: float
    idle_ns: float
    on_process_ns: float


def spent(totals: Totals, paths: Paths, *, is_evented: bool) -> list[Spent]:
    lacking = _undercounted(totals) | (_lacking(totals) if is_evented else {})
    found = []
    for (who, function, waiting_at), ns in totals.unplaced.items():
        is_users = any(not frame.library for frame in paths[function])
        known = (is_users and lacking.get(who.pool)) or {}
        rest = 1 - sum(known.values())
        for path, share in [*known.items(), *[(function, rest)] * (rest > 1e-6)]:
            found.append(Spent(who, path, waiting_at, ns * share, 0, 0))
    for (who, path, waiting_at), ns in totals.elapsed.items():
        seen = [totals.states.get((who, path, state), 0) for state in State]
        shares = [part / sum(seen) for part in seen] if sum(seen) else [1, 0, 0]
        found.append(Spent(who, path, waiting_at, *(ns * share for share in shares)))
    return found


def _undercounted(totals: Totals) -> dict[str, dict[int, float]]:
    """Return the shares of a pool's unplaced time that samples speak for.

    A sample stands for all the time since the last one, but gets only that of the latest callback.
    """
    lacks: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    unplaced: defaultdict[str, float] = defaultdict(float)
    for (who, path, state), ns in totals.states.items():
        if who.callback and path and not state and (who, path) not in totals.timed:
            lacks[who.pool][path] += ns
    for (who, path, _), ns in totals.elapsed.items():
        if path in lacks.get(who.pool, ()):
            lacks[who.pool][path] = max(lacks[who.pool][path] - ns, 0)
    for (who, _, _), ns in totals.unplaced.items():
        unplaced[who.pool] += ns
    wholes = {pool: max(unplaced[pool], sum(lines.values()), 1) for pool, lines in lacks.items()}
    return {pool: {path: ns / wholes[pool] for path, ns in lacks[pool].items()} for pool in lacks}


def _lacking(totals: Totals) -> dict[str, dict[int, float]]:
    """Return how to share a pool's time without events: among the lines that had more with them."""
    known: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    booked: defaultdict[tuple[str, int], float] = defaultdict(float)
    whole: defaultdict[str, float] = defaultdict(float)
    idling = {(who.pool, path) for who, path, state in totals.states if state}
    for (who, path), ns in [*totals.timed.items(), *totals.in_hot_loops.items()]:
        if (who.pool, path) not in idling:
            known[who.pool][path] += ns
    for (who, path, _), ns in totals.elapsed.items():
        booked[who.pool, path] += ns
        whole[who.pool] += ns * (path in known[who.pool])
    for (who, _, _), ns in totals.unplaced.items():
        whole[who.pool] += ns
    shares = {}
    for pool, lines in known.items():
        if (known_ns := sum(lines.values())) > _FAIR_SAMPLE * whole[pool]:
            due = {path: ns * whole[pool] / known_ns for path, ns in lines.items()}
            lacks = {path: ns - booked[pool, path] for path, ns in due.items()}
            total_ns = sum(ns for ns in lacks.values() if ns > 0)
            shares[pool] = {path: ns / total_ns for path, ns in lacks.items() if ns > 0}
    return shares


def in_jax(session: Session, recording: Recording, names: Names) -> InJax:
    """Return the calls, and the time by cause, of the JAX events at each line of each thread."""
    found: InJax = defaultdict(Counter)
    logs, sites = session.logs.all[:], session.sites.all[:]
    if len(logs) < 2:
        return found
    limits_ns = np.array([dispatch_limit_ns(site.leaves, len(site.devices)) for site in sites])
    for every in recording.rows():
        if not len(chosen := np.flatnonzero(every.thread != PROFILED_THREAD)):
            continue
        parts = split(rows := every.take(chosen), limits_ns, Measured())
        keys, at = np.unique(rows.thread * np.int64(len(sites)) + rows.site, return_inverse=True)
        sums = {cause: np.bincount(at, getattr(parts, cause)) for cause in _IN_JAX}
        sums["calls"] = np.bincount(at, rows.is_launch)
        for row, key in enumerate(keys.tolist()):
            if values := {name: column[row] for name, column in sums.items() if column[row]}:
                thread, site = divmod(key, len(sites))
                path = session.sites.path(sites[site])
                while path and path[-1].library and not path[0].library:
                    path = path[:-1]
                found[names.get(logs[thread].name), path].update(values)
    return found


def rows(
    totals: Totals,
    spent: list[Spent],
    in_jax: InJax,
    paths: Paths,
    awaited: Collection[str],
    wall_ns: int,
) -> list[dict[str, Any]]:
    by_line: defaultdict[tuple[Who, Path], list[float]] = defaultdict(lambda: [0, 0])
    timed_ns = {(who, paths[path]): ns for (who, path), ns in totals.timed.items()}
    for one in spent:
        sums = by_line[one.who, path := paths[one.path]]
        # On a line of the user's, to wait for a process is I/O like any other.
        is_users = bool(path) and not path[0].library
        sums[0] += one.working_ns + one.on_process_ns * is_users
        sums[1] += one.idle_ns + one.on_process_ns * (not is_users)
    owners = {(who.name, path): who for who, path in by_line}
    for name, path in in_jax.keys() - owners.keys():
        by_line[owners.setdefault((name, path), Who(name)), path] = [0, 0]
    made = []
    for (who, path), (working_ns, idle_ns) in by_line.items():
        events = in_jax.get((who.name, path)) if owners[who.name, path] == who else None
        causes = {f"{cause}_ns": float((events or Counter())[cause]) for cause in _IN_JAX}
        python_ns = max(working_ns - sum(causes.values()), 0)
        timed_share = min(timed_ns.get((who, path), 0) / max(working_ns + idle_ns, 1), 1)
        made.append(
            {
                "thread": who.name,
                "callback": who.callback,
                "stack": path,
                "calls": round((events or Counter())["calls"]),
                "python_ns": python_ns,
                **causes,
                "idle_ns": idle_ns,
                # Samples tell work from idling, even where the line was timed.
                "inferred_ns": python_ns * (1 if idle_ns else 1 - timed_share),
            }
        )
    shown = _worth_showing(totals, made, wall_ns) | {*awaited} | {name for name, _ in in_jax}
    return [row for row in made if row["thread"] in shown and (row["idle_ns"] or _has_work(row))]


def _has_work(row: dict[str, Any]) -> bool:
    return any(row[f"{cause}_ns"] for cause in CAUSES)


def _worth_showing(totals: Totals, made: list[dict[str, Any]], wall_ns: int) -> set[str]:
    """A thread that has slept or idled all along has no part in the profile."""
    has_run = {who.name for who, ns in totals.ran.items() if ns >= _HAS_RUN_NS}
    has_run |= {who.name for who, _ in totals.timed}
    scores: defaultdict[str, float] = defaultdict(float)
    for row in made:
        share, path = row["python_ns"] / max(wall_ns, 1), row["stack"]
        is_users = path and not path[0].library
        scores[row["thread"]] += (
            share > 0 if is_users else share / (LIBRARY_SHARE if path else UNKNOWN_CODE_SHARE)
        )
    return {name for name in has_run if scores[name] >= 1}
