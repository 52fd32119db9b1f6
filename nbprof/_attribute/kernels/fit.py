"""Makes estimates of kernels' times agree with the time that the host saw."""

import enum
import math

import numpy as np

from nbprof._model.table import Column


class Basis(enum.IntEnum):
    """What an estimate rests on. Each number past these stands for a program of its own."""

    COUNTED = 0  # Its calls are known, and it was timed often.
    CORRECTED = 1  # Likewise, but much of its time was the tracer's.
    SAMPLED = 2  # Its share of the looks that found it running.
    GUESSED = 3  # It was hardly seen.


# How far off each basis tends to be, as a share of the estimate. See benchmarks/oracle.py.
_SPREADS = np.array([0.1, 0.3, 0.3, 1.0])
_WINDOW_SPREAD = 0.3  # How much faster or slower than usual the machine is during one window.
_MOST_STRETCH = 2  # What an estimate cannot explain within this stays with the call.
_STEPS, _LONGEST_STEP = 100, 0.2


def fitted(
    ns: Column,
    bases: Column,
    wanted_ns: float,
    windows: int,
    rest_ns: float = 0,
    rest_spread_ns: float = 0,
) -> tuple[Column, float]:
    """Make the estimates `ns` and `rest_ns` add up to `wanted_ns`, as far as they can.

    Each basis gives way by its covariance with the sum, as in a weighted least-squares fit. Errors
    are factors, so the fit goes in small steps, and no estimate is driven to nothing. `rest_ns` was
    seen to pass, so it can only grow.
    """
    totals = np.bincount(bases, ns)
    spreads = _SPREADS[np.minimum(np.arange(len(totals)), Basis.GUESSED)]
    rest_variance = max(rest_spread_ns, _SPREADS[Basis.SAMPLED] * rest_ns) ** 2
    values, most = totals.copy(), _MOST_STRETCH * totals
    for _ in range(_STEPS):
        missing_ns = wanted_ns - values.sum() - rest_ns
        free = spreads**2 * values**2 + _WINDOW_SPREAD**2 / windows * values * values.sum()
        free *= missing_ns < 0 or values < most
        rest_free = rest_variance * (missing_ns > 0)
        if abs(missing_ns) < 1 or not (whole := free.sum() + rest_free):
            break
        steepest = (free / np.maximum(values, 1e-9)).max(initial=1e-9)
        step = math.copysign(min(abs(missing_ns) / whole, _LONGEST_STEP / steepest), missing_ns)
        values = np.minimum(values + step * free, most)
        rest_ns += step * rest_free
    return ns * (values / np.maximum(totals, 1e-9))[bases], float(rest_ns)
