"""What bounds a hot line's kernels, and how far from that limit they run."""

from typing import NamedTuple

from nbprof._analysis.findings.compiled import rates
from nbprof._analysis.roofline import Point, advice, point_at
from nbprof._model import Location, Trace
from nbprof._units import percent, rate

# FLOPs for each byte. Processors reach their peak of compute from somewhere between the two.
_FEW_FLOPS, _MANY_FLOPS = 2, 50
_NEAR = 0.5  # Of a limit. No rewriting of the same work then gains much.
_AMONG_THE_BEST = 0.8

_CALIBRATE = "`nbprof.calibrate()` measures its peaks for later profiles."
_LESS = {
    "compute": "fewer FLOPs: smaller shapes, or another order or algorithm",
    "memory": "fewer bytes: a narrower dtype, or fewer large intermediate arrays",
}


class Bound(NamedTuple):
    cause: str = ""
    fix: str = ""  # Empty unless the distance from a known peak tells what can help.


def of_line(trace: Trace, place: Location, platform: str) -> Bound:
    point = point_at(trace, place)
    if point is None or not point.is_counted:
        return Bound()
    flops_per_s, bytes_per_s = (x / point.counted_ns * 1e9 for x in (point.flops, point.bytes))
    does = f"The line's kernels move {rate(bytes_per_s, 'B')}"
    if point.flops > 0:
        each = point.flops / point.bytes
        does += f" and do {rate(flops_per_s, 'FLOP')}, or {each:,.{0 if each >= 10 else 2}f} FLOPs"
        does += " for each byte"
    if point.roof and point.bound:
        return Bound(f"{does}. {_against_peak(point)}", advice(trace, place) or _near_peak(point))
    return Bound(f"{does}. {_against_best(trace, platform, flops_per_s, bytes_per_s)}")


def _against_peak(point: Point) -> str:
    peak = "published peak" if point.roof and point.roof.published else "peak"
    reached = f"They are {point.bound}-bound, at {percent(point.share, 1)} of the device's {peak}"
    if point.share > 1 and point.bound == "memory":
        return f"{reached}, so some of their data stays in a cache."
    return f"{reached}."


def _near_peak(point: Point) -> str:
    if point.share < _NEAR:
        return ""
    return (
        f"It runs near the device's limit, so only less work is faster. Try {_LESS[point.bound]}."
    )


def _against_best(trace: Trace, platform: str, flops_per_s: float, bytes_per_s: float) -> str:
    compute, memory = rates.compute(trace, platform), rates.memory(trace, platform)
    shares = flops_per_s / compute.per_s, bytes_per_s / memory.per_s
    if flops_per_s < _FEW_FLOPS * bytes_per_s:
        # The counts do not show that `exp` or a gather costs more than an addition.
        bound, reference, share = "By these counts memory bounds them", memory, shares[1]
    elif flops_per_s > _MANY_FLOPS * bytes_per_s:
        bound, reference, share = "So compute bounds them", compute, shares[0]
    else:
        bound = "Compute or memory may bound them"
        reference, share = (compute if shares[0] >= shares[1] else memory), max(shares)
    speed = rate(reference.per_s, reference.unit)
    if share >= _AMONG_THE_BEST:
        beside = ""
    elif reference.is_measured:
        beside = f", and they run at {percent(share, 1)} of this profile's best rate, {speed}"
    else:
        beside = (
            f", and they run at {percent(share, 1)} of the {speed} that any such device reaches"
        )
    return f"{bound}{beside}. The device's own limit is not known: {_CALIBRATE}"
