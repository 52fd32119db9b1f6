"""Matches the lines that wait for host callbacks with the Python that those ran."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.lines import line_frames, site_frames
from nbprof._analysis.threads.lines import weights
from nbprof._model import Kind, Trace
from nbprof._model.intervals import covering
from nbprof._model.table import Column, in_rows

# The operation of a callback's kernel, and the name under which its Python is recorded.
KINDS = {
    "pure_callback": "pure_callback",
    "io_callback": "io_callback",
    "debug_callback": "debug.callback",
    "debug_print": "debug.callback",
}
_STATEMENT_LINES = 3  # A call that is spread over lines names its function early.


def waits(trace: Trace) -> Iterator[tuple[int, int, float]]:
    """Yield a waiting line's frame, the stack of a line in its callback, and that line's work."""
    table = trace.thread_lines
    if not table.callback.any():
        return
    work_ns = (table.python_ns + table.dispatch_ns + table.wait_ns) * weights(trace, table.process)
    by_function: defaultdict[tuple[str, int, int], list[tuple[int, float]]] = defaultdict(list)
    for kind, stack, ns in in_rows(table.callback, table.stack, work_ns):
        if kind and stack >= 0:
            root = trace.user_path(stack)[0]
            key = trace.strings[kind], trace.frames.file[root], trace.frames.function[root]
            by_function[key].append((stack, ns))
    callers = {kind: _callers(trace, kind) for kind in {kind for kind, _, _ in by_function}}
    for (kind, _, _), lines in by_function.items():
        root, frames = trace.user_path(lines[0][0])[0], callers[kind]
        if len(frames) > 1:
            frames = {frame: ns for frame, ns in frames.items() if _names(trace, frame, root)}
        total_ns = sum(frames.values())
        for frame, its_ns in frames.items():
            yield from ((frame, stack, ns * its_ns / total_ns) for stack, ns in lines)


def _callers(trace: Trace, kind: str) -> dict[int, float]:
    """Return the lines that are charged with one kind of callback, and their costs."""
    sites, strings = trace.sites, trace.strings
    operations = [one for one in set(sites.operation.tolist()) if KINDS.get(strings[one]) == kind]
    chosen = np.flatnonzero(np.isin(sites.operation, operations) & (sites.kind == Kind.KERNEL))
    if not len(chosen):
        chosen = _launchers(trace, kind)
    frames = line_frames(trace)[site_frames(trace)[chosen]]
    costs: defaultdict[int, float] = defaultdict(float)
    for frame, ns in in_rows(frames, sites.cost_ns[chosen]):
        costs[frame] += max(ns, 1)
    return costs


def _launchers(trace: Trace, kind: str) -> Column:
    """Return the calls that were running, or unfinished, whenever such a callback began."""
    sites, slices, running = trace.sites, trace.slices, trace.running
    is_named = np.array([trace.strings[name] == kind for name in sites.name.tolist()], bool)
    times_ns = slices.start_ns[(is_named & (sites.kind == Kind.CALLBACK))[slices.site]]
    calls = np.flatnonzero((sites.kind == Kind.OP)[slices.site] & (slices.track == 0))
    starts = np.concatenate([running.start_ns, slices.start_ns[calls]])
    ends = np.concatenate([running.end_ns, slices.start_ns[calls] + slices.duration_ns[calls]])
    at = covering(starts, ends, times_ns)
    counts = np.bincount(np.concatenate([running.site, slices.site[calls]])[at[at >= 0]])
    return np.flatnonzero(counts > len(times_ns) / 10)


def _names(trace: Trace, caller: int, root: int) -> bool:
    """Tell whether the statement at `caller` names the function of `root`, or holds it."""
    place, called = trace.location(caller), trace.location(root)
    name = called.function.rpartition(".")[2]
    if name == "<lambda>":
        return place.file == called.file and 0 <= called.line - place.line < _STATEMENT_LINES
    source = trace.strings[trace.files.source[trace.frames.file[caller]]].split("\n")
    statement = ""
    for text in source[place.line - 1 :][:_STATEMENT_LINES] or [place.code]:
        statement += f" {text}"
        if statement.count("(") <= statement.count(")"):
            break
    return bool(re.search(rf"\b{re.escape(name)}\b", statement))
