"""The pandas tables of a Profile. Reports do not import this, since pandas is slow to load."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from nbprof._analysis import devices as by_device
from nbprof._analysis import lines as by_line
from nbprof._analysis import ops as by_op
from nbprof._analysis import step_series
from nbprof._analysis.collectives import traffic
from nbprof._analysis.instructions.naming import descriptions
from nbprof._analysis.instructions.ranking import weights
from nbprof._analysis.merging.per_process import per_process as per_process
from nbprof._analysis.step_times import step_times
from nbprof._analysis.time_bound import bounds_ns, has_bound, line_bounds_ns
from nbprof._analysis.work import Count, Work, inspected_lines, work_of
from nbprof._model import CAUSES, Kind, Trace
from nbprof._model.intervals import covering
from nbprof._model.table import Column

NS_PER_S = 1e9


def breakdown(trace: Trace) -> "pd.Series[float]":
    ns = dict.fromkeys(CAUSES, np.nan) if trace.is_inspection else by_line.breakdown_ns(trace)
    return pd.Series(ns, name="seconds") / NS_PER_S


def _table(trace: Trace, columns: dict[str, Any]) -> pd.DataFrame:
    """The times of a program that never ran are unknown."""
    unknown = {name: np.nan for name in columns if trace.is_inspection and name.endswith("_s")}
    return pd.DataFrame(columns | unknown)


def lines(trace: Trace) -> pd.DataFrame:
    rows = _inspected_lines(trace) if trace.is_inspection else by_line.lines(trace)
    table = _table(
        trace,
        {
            "file": texts([row.location.file for row in rows]),
            "line": np.array([row.location.line for row in rows], np.int64),
            "function": texts([row.location.function for row in rows]),
            "code": texts([row.location.code for row in rows]),
            "calls": np.array([row.calls for row in rows], np.int64),
            "cost_s": _seconds([row.cost_ns for row in rows]),
            "total_s": _seconds([row.total_ns for row in rows]),
            **{f"{cause}_s": _seconds([row.causes_ns[cause] for row in rows]) for cause in CAUSES},
            "device_s": _seconds([row.device_ns for row in rows]),
            "estimated": np.array([row.estimated for row in rows], bool),
            **(_work_columns(trace, rows) if trace.is_inspection else {}),
        },
    )
    if has_bound(trace):
        bounds = line_bounds_ns(trace)
        table["lower_bound_s"] = _seconds([bounds.get(row.frame, 0) for row in rows])
    return table


def _inspected_lines(trace: Trace) -> list[by_line.Line]:
    """Return the lines with work or memory, the largest share first, and then their callers."""
    known = {line.frame: line for line in by_line.lines(trace)}
    idle = by_line.Line(-1, trace.location(-1), 0, 0, 0, dict.fromkeys(CAUSES, 0), 0, 0, False)
    return [
        known.get(frame) or idle._replace(frame=frame, location=trace.location(frame))
        for frame in dict.fromkeys([*inspected_lines(trace), *known])
    ]


def _work_columns(trace: Trace, rows: list[by_line.Line]) -> dict[str, Column]:
    known = inspected_lines(trace)
    unknown = Work(Count(is_partial=True), Count(is_partial=True), np.nan, np.nan)
    work = [known.get(row.frame, Work() if work_of(trace) else unknown) for row in rows]
    return {
        "flops": np.array([one.flops.value for one in work], np.float64),
        "bytes": np.array([one.moved.value for one in work], np.float64),
        "peak_bytes": np.array([one.peak_bytes for one in work], np.float64),
        "kept_bytes": np.array([one.kept_bytes for one in work], np.float64),
    }


def ops(trace: Trace, by: str) -> pd.DataFrame:
    rows = by_op.ops(trace, by)
    group = {} if by == "name" else {by: texts([op.group for op in rows])}
    return _table(
        trace,
        {
            "name": texts([op.name for op in rows]),
            **group,
            "calls": np.array([op.calls for op in rows], np.int64),
            "host_s": _seconds([op.host_ns for op in rows]),
            "device_s": _seconds([op.device_ns for op in rows]),
            "min_s": _seconds([op.min_ns for op in rows]),
            "mean_s": _seconds([op.mean_ns for op in rows]),
            "max_s": _seconds([op.max_ns for op in rows]),
            "estimated": np.array([op.estimated for op in rows], bool),
        },
    )


def kernels(trace: Trace) -> pd.DataFrame:
    rows = by_op.kernels(trace)
    if trace.is_inspection:
        shares = trace.derived(weights)
        rows.sort(key=lambda kernel: -shares[kernel.sites].sum())
    between = traffic(trace, [kernel.sites for kernel in rows])
    table = pd.DataFrame(
        {
            "name": texts([kernel.name for kernel in rows]),
            "program": texts([kernel.program for kernel in rows]),
            "scope": texts([kernel.scope for kernel in rows]),
            "phase": texts([kernel.phase for kernel in rows]),
            "file": texts([kernel.location.file for kernel in rows]),
            "line": np.array([kernel.location.line for kernel in rows], np.int64),
            "calls": np.array([kernel.calls for kernel in rows], np.float64),
            "device_s": _seconds([kernel.device_ns for kernel in rows]),
            "flops": np.array([kernel.flops for kernel in rows], np.float64),
            "bytes": np.array([kernel.bytes for kernel in rows], np.float64),
            "estimated": np.array([kernel.estimated for kernel in rows], bool),
            "collective": texts([each.name or None for each in between]),
            "sent_bytes": np.array([each.sent_bytes for each in between], np.float64),
            "overlap": np.array([each.overlap for each in between], np.float64),
            "line_inferred": np.array([kernel.line_inferred for kernel in rows], bool),
            "description": texts(descriptions(trace, [kernel.sites[0] for kernel in rows])),
        }
    )
    if has_bound(trace):
        table["lower_bound_s"] = _seconds([bounds_ns(trace)[one.sites].sum() for one in rows])
    return table


def devices(trace: Trace) -> pd.DataFrame:
    rows = by_device.devices(trace)
    times = ("busy", "idle", "unknown", "compute", "collective", "overlap")
    return _table(
        trace,
        {
            "device": texts([row.name for row in rows]),
            "process": np.array([row.process for row in rows], np.int64),
            **{f"{t}_s": _seconds([getattr(row, f"{t}_ns") for row in rows]) for t in times},
            "sent_bytes": np.array([row.sent_bytes for row in rows], np.float64),
            "copy_s": _seconds([row.copy_ns for row in rows]),
        },
    )


def events(trace: Trace) -> pd.DataFrame:
    slices, sites, tracks = trace.slices, trace.sites, trace.tracks
    order = np.lexsort((-slices.duration_ns, slices.start_ns))
    site, track, start_ns = slices.site[order], slices.track[order], slices.start_ns[order]
    strings = np.array(trace.strings, object)
    kinds = np.array([kind.name.lower() for kind in Kind], object)
    file, line = _places(trace, by_line.site_frames(trace))
    launch_ns, size = slices.launch_ns[order], slices.bytes[order]
    return pd.DataFrame(
        {
            "name": texts(strings[sites.name]).take(site),
            "kind": texts(kinds[sites.kind]).take(site),
            "process": tracks.process[track],
            "track": texts(strings[tracks.name]).take(track),
            "device": texts([strings[key] or None for key in tracks.device]).take(track),
            "step": _steps_at(trace, np.where(launch_ns >= 0, launch_ns, start_ns)),
            "scope": texts(strings[sites.scope]).take(site),
            "start_ns": start_ns,
            "duration_ns": slices.duration_ns[order],
            "bytes": np.where(size >= 0, size, np.nan),
            "file": file.take(site),
            "line": line[site],
        }
    )


def counters(trace: Trace) -> pd.DataFrame:
    samples = trace.counters
    frames = np.array([trace.line_of(stack) for stack in samples.stack.tolist()], np.int64)
    file, line = _places(trace, frames)
    return pd.DataFrame(
        {
            "name": texts([trace.strings[name] for name in samples.name.tolist()]),
            "value": samples.value.copy(),
            "time_ns": samples.time_ns.copy(),
            "step": _steps_at(trace, samples.time_ns),
            "file": file,
            "line": line,
        }
    )


def threads(trace: Trace) -> pd.DataFrame:
    table = trace.threads
    columns = {
        "name": texts([trace.strings[name] for name in table.name.tolist()]),
        "process": table.process.copy(),
        "running_s": _seconds(table.running_ns),
        "run_queue_s": _seconds(table.run_queue_ns),
    }
    return pd.DataFrame(columns).sort_values("running_s", ascending=False, ignore_index=True)


def steps(trace: Trace) -> pd.DataFrame:
    table, times = trace.steps, step_times(trace)
    return pd.DataFrame(
        {
            "step": table.number.copy(),
            "start_ns": table.start_ns.copy(),
            "wall_s": _seconds(times.wall_ns),
            "calls": table.calls.copy(),
            **{f"{cause}_s": _seconds(times.causes_ns[cause]) for cause in CAUSES},
            **_outliers(trace),
            "host_s": _seconds(table.wall_ns),
            "done_ns": table.end_ns + np.rint(times.lag_ns),
            "estimated": times.estimated.copy(),
        }
    )


def _outliers(trace: Trace) -> dict[str, Any]:
    series = step_series.series(trace)
    plain = [step_series.plain_cause(kind) for kind in range(-1, len(CAUSES))]
    explained = [one.text for one in series.explained]
    which = np.zeros(len(trace.steps), np.int32)
    which[series.outliers] = 2 + series.kinds
    which[[one.row for one in series.explained]] = 1 + len(plain) + np.arange(len(explained))
    frames = [-1] * (1 + len(plain)) + [one.frame for one in series.explained]
    places = [trace.location(frame) for frame in frames]
    return {
        "outlier": which > 0,
        "cause": texts(["", *plain, *explained]).take(which),
        "file": texts([place.file * bool(place.line) for place in places]).take(which),
        "line": np.array([place.line for place in places], np.int64)[which],
    }


def _seconds(ns: Sequence[float] | Column) -> Column:
    return np.asarray(ns, np.float64) / NS_PER_S


def texts(values: Any) -> Any:
    """Return pandas' own kind of string array, also when there are no values."""
    return pd.Series(values, dtype=pd.Series([""]).dtype).array


def _places(trace: Trace, frames: Column) -> tuple[Any, Column]:
    distinct, at = np.unique(frames, return_inverse=True)
    places = [trace.location(frame) for frame in distinct.tolist()]
    line = np.array([place.line for place in places], np.int64)
    return texts([place.file for place in places]).take(at), line[at]


def _steps_at(trace: Trace, times_ns: Column) -> Column:
    """Return the step that was under way at each time, or NaN if steps were not used."""
    table = trace.steps
    if not len(table):
        return np.full(len(times_ns), np.nan)
    if trace.origin:  # Its steps may have gaps between them.
        rows = covering(table.start_ns, table.end_ns, times_ns)
        return np.asarray(np.append(table.number, np.nan)[rows])
    numbers = np.append(table.number, np.nan if trace.unlisted_steps else table.number[-1] + 1)
    return np.asarray(numbers[np.searchsorted(table.end_ns, times_ns, side="right")])
