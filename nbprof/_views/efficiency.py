"""What the report says about how near each costly line is to its device's peaks."""

import math

from nbprof._analysis.roofline import Point, points
from nbprof._model import Trace
from nbprof._units import duration, percent, rate
from nbprof._views.panels.panel import Panel, Row

MAX_ROWS = 8
_MEANINGS = {
    "device": "The time of this line's kernels",
    "compute": "Arithmetic for each second of that",
    "bandwidth": "Bytes from and to memory for each second of that",
    "bound": "The peak that limits it, and how near it comes",
}
CALIBRATE = "Run `nbprof.calibrate()` once, and profile again"
_PUBLISHED = (
    "The peaks are the maker's, which even good kernels stay under. "
    "`nbprof.calibrate()` on the device measures what it reaches."
)
_SMALLEST_SHARE = 0.005  # Of the wall time.
_WORTH_A_HINT = 0.2
_SHORT_KERNEL_NS = 5_000
_ABOVE = 1.1  # Less than this above a peak is noise.


def efficiency(trace: Trace) -> Panel:
    costly = [p for p in points(trace, MAX_ROWS) if p.device_ns >= _SMALLEST_SHARE * trace.wall_ns]
    if not any(point.bound for point in costly):
        counted_ns = sum(point.device_ns for point in costly if point.is_counted)
        hint = f"{CALIBRATE}, to see how near these kernels are to the device's peaks."
        is_due = counted_ns > _WORTH_A_HINT * trace.wall_ns and not trace.origin
        return Panel("Roofline", "", [], False, _MEANINGS, [], [hint] if is_due else [])
    roofs = dict.fromkeys(point.roof for point in costly if point.roof and point.bound)
    compute = [f"{rate(r.flops_per_s, 'FLOP')} {r.precision}".strip() for r in roofs]
    memory = dict.fromkeys(rate(roof.bytes_per_s, "B") for roof in roofs)
    above = {point.bound for point in costly if point.share > _ABOVE}
    is_published = any(roof.published for roof in roofs)
    remarks = {
        "memory": "A line beats the bandwidth of memory when its data stays in a cache.",
        "compute": "A line beats the peak of compute, so the machine may have been busy when that "
        "was measured. `nbprof.calibrate(force=True)` measures it again.",
    }
    said = [text for bound, text in remarks.items() if bound in above]
    if is_published:
        said = [remarks["memory"]] * ("memory" in above) + [_PUBLISHED]
    peaks = f"peak compute {', '.join(compute)}; peak bandwidth {', '.join(memory)}"
    headline = f"published {peaks}" if is_published else peaks
    return Panel("Roofline", headline, [], False, _MEANINGS, list(map(_row, costly)), said)


def verdict(point: Point) -> str:
    """Say which peak bounds a line, and how near it comes."""
    if not point.is_counted:
        return f"unknown: {point.uncounted or 'its work'} has no FLOP count"
    if not point.bound:
        return "its device's peaks are unknown"
    text = f"{point.bound}-bound, {'~' * point.estimated}{percent(point.share, 1)} of peak"
    if point.share > 1:  # A peak is itself a measurement, and data may come from a cache.
        text = f"{point.bound}-bound, {'above the' if point.share > _ABOVE else 'at the'} peak"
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
    share = min(point.share, 1) if point.bound else None
    return Row([device, compute, memory], verdict(point), point.location, share)
