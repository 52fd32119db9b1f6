"""The compiles in a trace file, with the stages that JAX's own events show."""

import math
import re
from collections.abc import Iterator

import numpy as np

from nbprof._model import Kind, Trace
from nbprof._model.table import Column

# Only JAX's Python tracer shows the first, which has the second of its names in JAX 0.7.
_EVENTS = {
    "trace": re.compile(r"^\$pjit\.py:\d+ (_trace_for_jit|_infer_params_impl)$"),
    "lower": re.compile(r"^lower_sharding_computation$"),
    "compile": re.compile(r"^backend_compile"),
}


def compiles(trace: Trace) -> Iterator[tuple[str, int, int, int, float, dict[str, float]]]:
    """Yield the name, the stack, the start, the end, the known time and the stages of each."""
    sites, slices = trace.sites, trace.slices
    if not (is_compile := sites.kind == Kind.COMPILE).any():
        return
    rows = np.flatnonzero(is_compile[slices.site])
    earlier = {stage: _Events(trace, _EVENTS[stage]) for stage in ("trace", "lower")}
    ended_ns: dict[int, int] = {}  # By track, the end of its latest compile.
    for row in rows[np.argsort(slices.start_ns[rows], kind="stable")].tolist():
        site, track, ns = (
            int(slices.site[row]),
            int(slices.track[row]),
            int(slices.duration_ns[row]),
        )
        start_ns, name = int(slices.start_ns[row]), trace.strings[sites.name[site]]
        stages_ns, end_ns = dict.fromkeys(_EVENTS, math.nan), start_ns + ns
        if _EVENTS["compile"].search(name):  # In an export of nbprof's, it spans all three.
            stages_ns["compile"], name = ns, _function(trace, site) or name
            for stage in ("lower", "trace"):
                if found := earlier[stage].last(track, ended_ns.get(track, -1), start_ns):
                    start_ns, stages_ns[stage] = found
                    ns += found[1]
        ended_ns[track] = end_ns
        yield name, int(sites.stack[site]), start_ns, end_ns, ns, stages_ns


class _Events:
    """The events with one name, by their ends."""

    def __init__(self, trace: Trace, pattern: re.Pattern[str]) -> None:
        slices, names = trace.slices, np.unique(trace.sites.name).tolist()
        matching = [name for name in names if pattern.search(trace.strings[name])]
        rows = np.flatnonzero(np.isin(trace.sites.name, matching)[slices.site])
        ends_ns = slices.start_ns[rows] + slices.duration_ns[rows]
        order = np.argsort(ends_ns, kind="stable")
        self._slices, self._rows = slices, rows[order]
        self._ends_ns: Column = ends_ns[order]

    def last(self, track: int, after_ns: int, before_ns: int) -> tuple[int, int] | None:
        """Return the start and the length of the last on `track` that ends between two times."""
        first, last = np.searchsorted(self._ends_ns, [after_ns, before_ns], side="right")
        rows = self._rows[first:last]
        if not len(rows := rows[self._slices.track[rows] == track]):
            return None
        return int(self._slices.start_ns[rows[-1]]), int(self._slices.duration_ns[rows[-1]])


def _function(trace: Trace, site: int) -> str:
    """Return the name of the jitted call around a site. One compiled ahead of time has none."""
    sites = trace.sites
    while 0 <= (parent := int(sites.parent[site])) < site:
        if sites.kind[site := parent] == Kind.OP:
            return trace.strings[int(sites.operation[site] or sites.name[site])]
    return ""
