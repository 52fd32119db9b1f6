"""Shares the time between events among the lines, and tells whose Python it was."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nbprof._attribute.overhead import Overhead
from nbprof._attribute.recording import LineTime, Recording
from nbprof._model import Path
from nbprof._model.table import Column

PER_CALL_SLACK = 2  # The measured part of a pass may hold its cheaper calls.


def python_sites(
    recording: Recording, python_ns: float, overhead: Overhead
) -> Iterator[tuple[Path, dict[str, float]]]:
    """Yield the stack and the columns of each line. Their times add up to `python_ns`."""
    lines = list(recording.python)
    # The line clock starts and stops microseconds apart from the wall clock.
    seen_ns = sum(map(_ns, lines))
    if seen_ns < python_ns / 2:
        lines, seen_ns = [*lines, LineTime((), python_ns - seen_ns, 0)], python_ns
    lines = [line for line in lines if _ns(line) > (0 if line.path else seen_ns / 100)]
    scale = python_ns / max(sum(map(_ns, lines)), 1)
    if scale <= 0:
        return
    times_ns = np.array([_ns(line) * scale for line in lines])
    hooks_ns = _by_line(recording, lines, overhead.around_ns)
    calls = _by_line(recording, lines, overhead.launches)
    beneath = _with_callees(lines, calls)
    overheads_ns = _fitted(hooks_ns, overhead.around_ns.sum(), times_ns)
    for at, (line, ns, overhead_ns) in enumerate(zip(lines, times_ns, overheads_ns, strict=True)):
        blocked_ns = min(ns * line.blocked_share, ns - overhead_ns)
        jax_ns = np.minimum((ns - overhead_ns) * line.jax_share, ns - overhead_ns - blocked_ns)
        if calls[at] and np.isinf(line.jax_per_call_ns) and not line.jax_share:
            jax_ns = np.nan  # No measured pass got as far as JAX.
        elif calls[at]:
            # The user's own work may come only now and then, and so miss the measured passes.
            jax_ns = np.minimum(jax_ns, PER_CALL_SLACK * line.jax_per_call_ns * beneath[at])
        yield (
            line.path,
            {
                "python_ns": ns,
                "cost_ns": ns,
                "inferred_ns": line.inferred_ns * scale,
                "jax_ns": jax_ns,
                "blocked_ns": blocked_ns,
                "overhead_ns": overhead_ns,
            },
        )


def _ns(line: LineTime) -> float:
    return line.timed_ns + line.inferred_ns


def _by_line(recording: Recording, lines: list[LineTime], by_site: Column) -> Column:
    """Add up a value of the sites by the user's stack that led to them."""
    sums: defaultdict[Path, float] = defaultdict(float)
    for site in np.flatnonzero(by_site).tolist():
        path = recording.sites[site].path
        while path and path[-1].library:
            path = path[:-1]
        sums[path] += by_site[site]
    return np.array([sums.get(line.path, 0.0) for line in lines])


def _with_callees(lines: list[LineTime], values: Column) -> list[float]:
    """Add to the value of each line those of the lines that it called."""
    sums: defaultdict[Path, float] = defaultdict(float)
    for at in np.flatnonzero(values).tolist():
        for depth in range(len(path := lines[at].path) + 1):
            sums[path[:depth]] += values[at]
    return [sums.get(line.path, 0.0) for line in lines]


def _fitted(parts_ns: Column, total_ns: float, wholes_ns: Column) -> Column:
    """Keep each part within its whole.

    The time of hot lines is sampled, so one can come out shorter than its hooks. The other lines
    with hooks then have that time.
    """
    fitted_ns = np.minimum(parts_ns, wholes_ns)
    room_ns = np.minimum(wholes_ns - fitted_ns, parts_ns)
    share = min(max(total_ns - fitted_ns.sum(), 0) / max(room_ns.sum(), 1), 1)
    return np.asarray(fitted_ns + share * room_ns)
