"""The kernels of two profiles, side by side."""

import math
import re
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from nbprof._analysis.devices import has_accelerator
from nbprof._analysis.diff.changes import Change, Changes, Side
from nbprof._analysis.event_times import event_times
from nbprof._analysis.lines import site_frames
from nbprof._model import Kind

ACCELERATOR_DRIFT = 0.1  # Its clock varies with its temperature and its power.
SMALLEST_SHARE = 0.02  # Of all the kernels' time, for a change on an accelerator.
_NUMBERS = re.compile(r"(?:[._]\d+|\.clone)+$")


@dataclass
class _Kernel(Side):
    name: str = ""
    traced: int = 0  # How many runs are among the events.
    traced_ns: float = 0
    squares: float = 0  # Of their lengths.

    @property
    def mean_ns(self) -> float:
        return self.traced_ns / self.traced if self.traced else math.nan

    @property
    def error(self) -> float:
        """Two standard errors of the mean, as a share of it."""
        if self.traced < 2 or not self.traced_ns:
            return 0
        variance = max(self.squares / self.traced / self.mean_ns**2 - 1, 0)
        return min(2 * math.sqrt(variance / (self.traced - 1)), 0.5)


def kernels(changes: Changes) -> list[Change]:
    """The largest difference comes first. Without kernels on both sides, there are none."""
    if not changes.is_timed or not all(trace.has_kernels for trace in changes.traces):
        return []
    olds, news = _kernels(changes, 0), _kernels(changes, 1)
    total_ns = min(sum(one.ns for one in side.values()) for side in (olds, news))
    is_steady = all(map(has_accelerator, changes.traces))
    rows = []
    for key in olds | news:
        old, new = (side.get(key, _Kernel(has_run=False)) for side in (olds, news))
        times = _comparable_ns(changes, old, new)
        if is_steady:
            factor = 1 + ACCELERATOR_DRIFT + math.hypot(old.error, new.error)
            has_moved = max(times) > factor * min(times) + SMALLEST_SHARE * total_ns
        else:
            has_moved = changes.noise.moves_part(*times, has_reason=False)
        rows.append(
            Change(new.name or old.name, old, new, has_moved and changes.has_finished, False)
        )
    return sorted(rows, key=lambda row: (-abs(row.after.ns - row.before.ns), -row.after.ns))


def _comparable_ns(changes: Changes, old: _Kernel, new: _Kernel) -> tuple[float, float]:
    """Files of two kinds need not hold the same runs, nor count the same events as kernels."""
    if changes.is_one_kind:
        return old.ns, new.ns
    runs = min(old.traced, new.traced)
    return (runs * old.mean_ns, runs * new.mean_ns) if runs else (0, 0)


def _kernels(changes: Changes, side: int) -> dict[Hashable, _Kernel]:
    trace = changes.traces[side]
    sites, slices, frames = trace.sites, trace.slices, site_frames(trace).tolist()
    lengths = slices.duration_ns.astype(np.float64)
    traced = [np.bincount(slices.site, one, len(sites)) for one in (None, lengths, lengths**2)]
    # Device time is shared with what ran at once on other devices, so it moves with that too.
    is_shared = bool(trace.origin) or has_accelerator(trace)
    times_ns = np.nan_to_num(event_times(trace).total_ns if is_shared else sites.device_ns)
    found: dict[Hashable, _Kernel] = {}
    for row in np.flatnonzero((sites.kind == Kind.KERNEL) & sites.listed).tolist():
        name, frame = trace.strings[sites.name[row]], frames[row] if changes.is_one_kind else -1
        key: Hashable = name
        if frame >= 0:  # XLA numbers its kernels anew after any edit, but the line stays.
            name = _NUMBERS.sub("", name)
            key = name, changes.line_id(side, frame)
        places = (trace.location(frame),) if frame >= 0 else ()
        kernel = found.setdefault(key, _Kernel(name=name, places=places))
        ns, count = float(times_ns[row]), int(sites.count[row])
        kernel.ns += ns
        kernel.inferred_ns += ns if sites.scaled[row] else 0
        kernel.count = -1 if min(kernel.count, count) < 0 else kernel.count + count
        kernel.traced += int(traced[0][row])
        kernel.traced_ns += float(traced[1][row])
        kernel.squares += float(traced[2][row])
    return found
