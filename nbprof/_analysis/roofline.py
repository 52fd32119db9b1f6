"""Sets each line's kernels against the peaks of their device."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nbprof._analysis.kernel_lines import Split, split_kernels
from nbprof._analysis.lines import ESTIMATED_SHARE, line_frames, site_frames
from nbprof._model import Kind, Location, Trace
from nbprof._model.table import Column
from nbprof._units import percent

_FAR_BELOW = 0.1
_MAX_HOT_LINES = 10
# A type with no peak of its own runs as the next one does, and at last as f32.
_RUNS_AS = {
    **dict.fromkeys(("i1", "u1", "i2", "u2", "u4"), "i4"),
    **dict.fromkeys(("i4", "u8"), "i8"),
    **dict.fromkeys(("f4", "f6"), "f8"),
    **dict.fromkeys(("f8", "i8"), "f16"),
    "f16": "bf16",
    "c128": "f64",
}


class Roof(NamedTuple):
    platform: str
    precision: str
    flops_per_s: float
    bytes_per_s: float
    published: bool = False  # By the device's maker, and not measured.


class Point(NamedTuple):
    """A line. Its FLOPs and bytes are those of the kernels that have both counts, per device."""

    location: Location
    device_ns: float
    counted_ns: float
    flops: float
    bytes: float
    kernel_runs: float  # NaN when unknown.
    estimated: bool
    uncounted: str  # The costliest operation that lacks a count.
    roof: Roof | None  # That of most of its FLOPs.
    compute_ns: float  # The least time that the FLOPs need, or NaN with no roof.
    memory_ns: float  # The same for the bytes.

    @property
    def is_counted(self) -> bool:
        return self.counted_ns > self.device_ns / 2 and self.bytes > 0

    @property
    def bound(self) -> str:
        """The peak that it would meet first: "compute", "memory", or "" if that is unknown."""
        if not self.is_counted or math.isnan(self.compute_ns):
            return ""
        return "compute" if self.compute_ns >= self.memory_ns else "memory"

    @property
    def share(self) -> float:
        """How much of that peak it reaches."""
        return max(self.compute_ns, self.memory_ns) / self.counted_ns if self.bound else math.nan


def points(trace: Trace, limit: int) -> list[Point]:
    """Return the lines with the most device time. Kernels with no line go by their name."""
    split = split_kernels(trace)
    trace, sites = split.trace, split.trace.sites
    computes = (sites.kind == Kind.KERNEL) & (sites.collective == 0)
    rows = np.flatnonzero(computes & sites.listed & (sites.device_ns > 0))
    if not len(rows):
        return []
    frames = line_frames(trace)[site_frames(trace)][rows]
    _, group = np.unique(np.where(frames < 0, -1 - sites.name[rows], frames), return_inverse=True)
    ranked = np.argsort(-np.bincount(group, sites.device_ns[rows]), kind="stable")[:limit]
    roofs = _Roofs(trace, split.whole)
    return [_point(split, int(frames[group == at][0]), rows[group == at], roofs) for at in ranked]


def point_at(trace: Trace, place: Location) -> Point | None:
    """Return the point of a line, if that is among the hottest."""
    hot, line = trace.derived(_hot_points), (place.file, place.line)
    return next((one for one in hot if (one.location.file, one.location.line) == line), None)


def _hot_points(trace: Trace) -> list[Point]:
    return points(trace, _MAX_HOT_LINES)


def advice(trace: Trace, place: Location) -> str:
    """Return what its distance from the roof says about a hot line, or "" if nothing."""
    point = point_at(trace, place)
    if point is None or not point.share < _FAR_BELOW:
        return ""
    peak = "bandwidth" if point.bound == "memory" else point.bound
    return (
        f"Its kernels reach only {percent(point.share, 1)} of the device's peak {peak}, so "
        "the same work could be faster: try one of JAX's own ops for it, another layout, or "
        "larger batches."
    )


def _point(split: Split, frame: int, rows: Column, roofs: "_Roofs") -> Point:
    trace, sites = split.trace, split.trace.sites
    rows = rows[np.argsort(-sites.device_ns[rows], kind="stable")]
    known = np.isfinite(sites.flops[rows] + sites.moved_bytes[rows])
    counted, others = rows[known], rows[~known]
    own = [roofs.of(row) for row in counted.tolist()]
    peaks = np.array([roof[2:4] if roof else (math.nan,) * 2 for roof in own]).reshape(-1, 2)
    devices = np.array([roofs.sharing(row) for row in counted.tolist()])
    flops, size = sites.flops[counted] / devices, sites.moved_bytes[counted] / devices
    runs = sites.count[split.whole[counted]] * split.share[counted] / devices
    device_ns = sites.device_ns[rows]
    location = trace.location(frame)
    if frame < 0:
        location = Location(trace.strings[sites.name[rows[0]]], 0, "", "")
    uncounted = (sites.operation[others[0]] or sites.name[others[0]]) if len(others) else 0
    return Point(
        location=location,
        device_ns=float(device_ns.sum()),
        counted_ns=float(sites.device_ns[counted].sum()),
        flops=float(flops.sum()),
        bytes=float(size.sum()),
        kernel_runs=float(runs.sum()) if np.all(runs > 0) else math.nan,
        estimated=bool(device_ns[sites.scaled[rows]].sum() > ESTIMATED_SHARE * device_ns.sum()),
        uncounted=trace.strings[uncounted],
        roof=own[int(flops.argmax())] if own else None,
        compute_ns=float((flops / peaks[:, 0]).sum() * 1e9),
        memory_ns=float((size / peaks[:, 1]).sum() * 1e9),
    )


class _Roofs:
    def __init__(self, trace: Trace, whole: Column) -> None:
        """`whole` has for each site the one that has its slices."""
        self._whole = whole.tolist()
        self._trace, strings = trace, trace.strings
        self._devices = [strings[name] for name in trace.tracks.device.tolist()]
        self._of_site: defaultdict[int, set[str]] = defaultdict(set)
        present = set(self._devices) - {""}
        if len(present) > 1 and not all(map(_is_cpu, present)):
            slices, tracks = trace.slices, len(trace.tracks)
            for pair in np.unique(slices.site.astype(np.int64) * tracks + slices.track).tolist():
                self._of_site[pair // tracks].add(self._devices[pair % tracks])
        self._default = {min(present, default="")}

    def sharing(self, row: int) -> int:
        """Count the devices that ran a kernel side by side. Those of a CPU are one processor."""
        devices = self._of_site.get(self._whole[row], self._default)
        return 1 if _is_cpu(min(devices)) else len(devices)

    def of(self, row: int) -> Roof | None:
        platform = min(self._of_site.get(self._whole[row], self._default)).partition(":")[0]
        precision = self._trace.strings[self._trace.sites.precision[row]]
        return roof_for(self._trace, platform, precision)


def roof_for(trace: Trace, platform: str, precision: str) -> Roof | None:
    """Return the peaks that a kernel which works in `precision` is held to."""
    roofs, choices = trace.derived(_roofs), [precision]
    while choices[-1] in _RUNS_AS:
        choices.append(_RUNS_AS[choices[-1]])
    found = (roofs.get((platform, each)) for each in (*choices, "f32", ""))
    return next(filter(None, found), None)


def _roofs(trace: Trace) -> dict[tuple[str, str], Roof]:
    strings, peaks, roofs = trace.strings, trace.peaks, {}
    # Of merged hosts, the fastest one sets the roof.
    for row in np.argsort(peaks.flops_per_s).tolist():
        key = strings[peaks.platform[row]], strings[peaks.precision[row]]
        rates = float(peaks.flops_per_s[row]), float(peaks.bytes_per_s[row])
        if all(0 < rate < math.inf for rate in rates):
            roofs[key] = Roof(*key, *rates, bool(peaks.published[row]))
    return roofs


def _is_cpu(device: str) -> bool:
    return device.startswith("cpu")
