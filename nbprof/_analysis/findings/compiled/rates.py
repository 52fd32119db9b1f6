"""The rates against which a kernel is judged, since they differ by device and by version."""

from typing import NamedTuple

import numpy as np

from nbprof._model import Kind, Trace
from nbprof._model.table import Column
from nbprof._units import rate

PEAK, BEST, FLOOR = "peak", "best", "floor"

# What the least processor of today reaches, in FLOP/s of a float32 product and in bytes/s. For a
# CPU that is one core. These are low on purpose, and were not measured.
_CPU_FLOORS, _ACCELERATOR_FLOORS = (2e10, 2e9), (1e12, 5e10)
# The time of a smaller kernel is mostly that of starting it, and its data may lie in a cache.
_MIN_FLOPS, _MIN_BYTES = 4e6, 4e6
_MAX_FLUKES = 4
_LIKE_F32 = ("f32", "f64", "c64", "c128")  # Narrower types can be many times as fast.


class Reference(NamedTuple):
    """A rate that the device is known to reach."""

    per_s: float
    unit: str
    origin: str  # PEAK if it was calibrated, BEST of the profile's kernels, or else FLOOR.

    @property
    def is_measured(self) -> bool:
        """Whether a saving may be promised from it. A busy machine can fall under a floor."""
        return self.origin != FLOOR

    def ns(self, work: float) -> float:
        """Return the time that this many FLOPs or bytes take."""
        return work / self.per_s * 1e9

    def __str__(self) -> str:
        """Return a clause, such as "this device's peak is 90 GFLOP/s"."""
        subject = {
            PEAK: "this device's peak is",
            BEST: "another kernel of this profile reaches",
            FLOOR: "any such processor can reach",
        }
        return f"{subject[self.origin]} {rate(self.per_s, self.unit)}"


def compute(trace: Trace, platform: str) -> Reference:
    """Return the FLOP/s of a good float32 product on one device."""
    sites = trace.sites
    is_wide = _is_among(trace, sites.precision, _LIKE_F32)
    best = _best(trace, np.where(is_wide, sites.flops, 0), _MIN_FLOPS)
    peak = _peak(trace, platform, trace.peaks.flops_per_s)
    return _reference("FLOP", peak, best, _floors(platform)[0])


def memory(trace: Trace, platform: str) -> Reference:
    """Return the bytes that a good kernel reads and writes in a second, on one device."""
    best = _best(trace, trace.sites.moved_bytes, _MIN_BYTES)
    peak = _peak(trace, platform, trace.peaks.bytes_per_s)
    return _reference("B", peak, best, _floors(platform)[1])


def floor(platform: str, unit: str) -> Reference:
    """Return the floor for "FLOP" or for "B"."""
    return Reference(_floors(platform)[unit != "FLOP"], unit, FLOOR)


def _reference(unit: str, peak: float, best: float, floor: float) -> Reference:
    if peak:
        return Reference(peak, unit, PEAK)
    return Reference(best, unit, BEST) if best > floor else Reference(floor, unit, FLOOR)


def _floors(platform: str) -> tuple[float, float]:
    return _CPU_FLOORS if platform in ("cpu", "") else _ACCELERATOR_FLOORS


def _peak(trace: Trace, platform: str, rates: Column) -> float:
    """Return 0 if none was measured: no kernel reaches a published peak, so it prices no fix.

    Of merged hosts, the fastest counts.
    """
    peaks = trace.peaks
    applies = _is_among(trace, peaks.platform, (platform,)) & np.isfinite(rates) & ~peaks.published
    return float(rates[applies & _is_among(trace, peaks.precision, ("f32", ""))].max(initial=0))


def _best(trace: Trace, work: Column, least: float) -> float:
    """Return the best rate among the kernels that do at least `least` in each run, or 0.

    Among many kernels the very fastest are flukes of the timing, so a few are passed over.
    """
    sites = trace.sites
    is_timed = (sites.kind == Kind.KERNEL) & (sites.collective == 0) & (sites.device_ns > 0)
    counts = is_timed & (sites.count > 0) & (work >= least * sites.count)
    best = np.sort(work[counts] / sites.device_ns[counts])[::-1] * 1e9
    if not len(best):
        return 0
    return float(max(best[min(len(best) // 10, _MAX_FLUKES)], best[0] / 2))


def _is_among(trace: Trace, texts: Column, wanted: tuple[str, ...]) -> Column:
    return np.isin(texts, [at for at in set(texts.tolist()) if trace.strings[at] in wanted])
