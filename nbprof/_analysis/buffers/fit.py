"""Whether an inspected program fits the GPU that it was compiled for."""

import math
import re
from typing import NamedTuple

from nbprof._analysis.buffers.peaks import Peak, peaks
from nbprof._analysis.work import device_count
from nbprof._model import Trace

MOST_FRACTION = 0.95  # CUDA itself, its libraries and the kernels' code need the rest.

# XLA names the copy of an op that it runs again, to save memory, as in `fusion.3.remat2`.
_RECOMPUTED = re.compile(r"\.remat(\d*|_(un)?compressed)(\.|$)")


class Fit(NamedTuple):
    label: str  # Such as `one H100` or `8 x H100`.
    memory_bytes: int  # Of each device.
    limit_bytes: int  # What JAX takes of that.
    peak: Peak | None  # None if XLA refused the program.
    recomputed: list[str]  # The kernels that XLA added, since the program was too large without.

    @property
    def needed_bytes(self) -> float:
        return self.peak.total_bytes if self.peak else math.nan

    @property
    def constant_bytes(self) -> float:
        """XLA's figure leaves these out, and they need not lie in what JAX takes."""
        return self.peak.plan.lifetimes.constant_bytes if self.peak and self.peak.plan else 0

    @property
    def fits_device(self) -> bool:
        """Whether it would fit if JAX took all that it can."""
        most = max(MOST_FRACTION * self.memory_bytes, self.limit_bytes)
        return self.needed_bytes + self.constant_bytes <= most

    @property
    def fits(self) -> bool:
        return self.needed_bytes <= self.limit_bytes and self.fits_device


def fit(trace: Trace) -> Fit | None:
    """Return None without a target, or if the program is damaged."""
    return trace.derived(_fit)


def _fit(trace: Trace) -> Fit | None:
    targets, peak = trace.targets, next(iter(peaks(trace)), None) if len(trace.targets) else None
    if not len(targets) or not (peak or len(trace.exhaustions)):
        return None
    label, count = trace.strings[targets.label[0]], device_count(trace)
    return Fit(
        f"one {label}" if count == 1 else f"{count} \N{MULTIPLICATION SIGN} {label}",
        int(targets.memory_bytes[0]),
        int(targets.limit_bytes[0]),
        peak,
        list(filter(_RECOMPUTED.search, peak.program.kernels)) if peak else [],
    )
