"""The pandas table of a Comparison."""

import math

import pandas as pd

from nbprof._analysis.comparison.timings import Timing, Timings
from nbprof._analysis.memory_peak import rise_bytes
from nbprof._analysis.tables import NS_PER_S


def table(timings: Timings) -> pd.DataFrame:
    rows = pd.DataFrame(map(_row, timings.variants))
    # Not the nullable type, whose unknown value raises an error in an `if`.
    same = pd.Series([one.agreement.is_same for one in timings.variants], dtype=object)
    return rows.assign(same_result=same)


def _row(one: Timing) -> dict[str, object]:
    return {
        "name": one.name,
        "median_s": one.median_ns / NS_PER_S,
        "ratio": one.ratio.median,
        "ratio_low": one.ratio.low,
        "ratio_high": one.ratio.high,
        "verdict": one.verdict,
        "rounds": len(one.rounds_ns),
        "first_call_s": one.first_call_ns / NS_PER_S,
        "peak_bytes": rise_bytes(one.trace) if one.trace else math.nan,
        "same_result": None,
        "max_difference": float(one.agreement.difference),
        "difference_at": one.agreement.place,
        "compiling_rounds": one.compiling_rounds,
        "estimated": one.ratio.estimated,
        "error": one.failure,
    }
