"""What the report says about how near each costly line is to its device's peaks."""

import math
from typing import NamedTuple

from nbprof._analysis.roofline import Point, points
from nbprof._model import Location, Trace
from nbprof._units import duration, percent, rate

MAX_ROWS = 8
HEADINGS = ("device", "compute", "memory", "bound", "line", "")
CALIBRATE = "Run `nbprof.calibrate()` once, and profile again"
_PUBLISHED = (
    "The peaks are the maker's, which even good kernels stay under. "
    "`nbprof.calibrate()` on the device measures what it reaches."
)
_SMALLEST_SHARE = 0.005  # Of the wall time.
_WORTH_A_HINT = 0.2
_SHORT_KERNEL_NS = 5_000
_ABOVE = 1.1  # Less than this above a peak is noise.


class Row(NamedTuple):
    location: Location
    device: str
    compute: str
    memory: str
    bound: str
    share: float  # NaN when unknown.
    verdict: str


class Efficiency(NamedTuple):
    peaks: str
    rows: list[Row]
    remarks: list[str]


def efficiency(trace: Trace) -> Efficiency:
    costly = [p for p in points(trace, MAX_ROWS) if p.device_ns >= _SMALLEST_SHARE * trace.wall_ns]
    if not any(point.bound for point in costly):
        counted_ns = sum(point.device_ns for point in costly if point.is_counted)
        hint = f"{CALIBRATE}, to see how near these kernels are to the device's peaks."
        is_due = counted_ns > _WORTH_A_HINT * trace.wall_ns and not trace.origin
        return Efficiency("", [], [hint] * is_due)
    roofs = dict.fromkeys(point.roof for point in costly if point.roof and point.bound)
    compute = [f"{rate(r.flops_per_s, 'FLOP')} {r.precision}".strip() for r in roofs]
    memory = dict.fromkeys(rate(roof.bytes_per_s, "B") for roof in roofs)
    above = {point.bound for point in costly if point.share > _ABOVE}
    is_published = any(roof.published for roof in roofs)
    remarks = {
        "memory": "A line beats the peak of memory when its data stays in a cache.",
        "compute": "A line beats the peak of compute, so the machine may have been busy when that "
        "was measured. `nbprof.calibrate(force=True)` measures it again.",
    }
    said = [text for bound, text in remarks.items() if bound in above]
    if is_published:
        said = [remarks["memory"]] * ("memory" in above) + [_PUBLISHED]
    return Efficiency(
        peaks=f"{'published ' * is_published}peak compute {', '.join(compute)}; "
        f"peak memory {', '.join(memory)}",
        rows=list(map(_row, costly)),
        remarks=said,
    )


def verdict(point: Point) -> str:
    """Say which peak bounds a line, and how near it comes."""
    if not point.is_counted:
        return f"unknown: {point.uncounted or 'its work'} has no FLOP count"
    if not point.bound:
        return "its device's peaks are unknown"
    text = f"{point.bound}-bound, {'~' * point.estimated}{percent(point.share, 1)} of peak"
    if point.counted_ns < 0.9 * point.device_ns:
        return f"{text}, without {point.uncounted}"
    if point.share < 0.5 and point.counted_ns < _SHORT_KERNEL_NS * point.kernel_runs:
        return f"{text}, in tiny kernels"
    return text


def _row(point: Point) -> Row:
    about, seconds = "~" * point.estimated, point.counted_ns / 1e9 if point.is_counted else math.nan
    compute, memory = (
        about + rate(amount / seconds, unit) if point.is_counted and amount else ""
        for amount, unit in [(point.flops, "FLOP"), (point.bytes, "B")]
    )
    device = about + duration(point.device_ns)
    return Row(point.location, device, compute, memory, point.bound, point.share, verdict(point))
