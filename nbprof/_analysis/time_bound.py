"""The least time that one call of an inspected program can take on its target.

Kernels run one after another. Each takes at least as long as its products at the peak rate, and
as its bytes at the peak bandwidth. What may take no time counts as none.
"""

from collections import defaultdict

import numpy as np

from nbprof._analysis.lines import line_frames, site_frames
from nbprof._analysis.roofline import roof_for
from nbprof._interrupts import ignoring
from nbprof._model import Trace
from nbprof._model.table import Column
from nbprof._program import least_work
from nbprof._program.graph import UNEXPECTED
from nbprof._program.saved import programs


def has_bound(trace: Trace) -> bool:
    return bool(len(trace.targets) and len(trace.peaks) and programs(trace))


def bounds_ns(trace: Trace) -> Column:
    """Return the bound of each site, for all its runs. The devices work side by side."""
    return trace.derived(_bounds_ns)


def line_bounds_ns(trace: Trace) -> dict[int, float]:
    """Return the sum for the kernels that are listed on each line."""
    found, frames = defaultdict[int, float](float), line_frames(trace)[site_frames(trace)]
    for frame, ns in zip(frames.tolist(), bounds_ns(trace).tolist(), strict=True):
        found[frame] += ns
    return dict(found)


def _bounds_ns(trace: Trace) -> Column:
    found, bytes_per_s = np.zeros(len(trace.sites)), float(trace.peaks.bytes_per_s.max())
    # A kernel may find its operands in the L2 cache, and may leave its results there.
    cached_bytes = 2 * int(trace.targets.cache_bytes[0])
    for program in programs(trace):
        module = program.module
        for name, (site, *_) in program.kernels.items():
            with ignoring(*UNEXPECTED):
                kernel, place = module.graph.instructions[name], module.loops.places[name]
                products = least_work.products(module.costs, kernel)
                compute_s = sum(one.flops / _flops_per_s(trace, one.precision) for one in products)
                uncached = least_work.moved_bytes(module.costs, kernel) - cached_bytes
                runs = 0 if place.region else place.repeats  # The data may skip a branch or a loop.
                found[site] = runs * max(compute_s, uncached / bytes_per_s) * 1e9
    return found


def _flops_per_s(trace: Trace, precision: str) -> float:
    """XLA or cuBLAS may convert a type, or put exact float32 together from narrower products."""
    own = {"f32": "tf32", "c64": "tf32", "bf16": "f16"}.get(precision, precision)
    roof = roof_for(trace, "gpu", own)
    is_known = roof is not None and (roof.precision != "f32" or own == "tf32")
    return roof.flops_per_s if roof and is_known else float(trace.peaks.flops_per_s.max())
