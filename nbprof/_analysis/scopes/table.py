"""The pandas table."""

import math

import numpy as np
import pandas as pd

from nbprof._analysis.scopes.tree import PHASES, Amounts, tree
from nbprof._analysis.tables import NS_PER_S, texts
from nbprof._model import Trace


def table(trace: Trace) -> pd.DataFrame:
    whole = tree(trace)
    scopes = list(whole.root.walk()) if whole.has_scopes else []
    rows = [scope.amounts for scope in scopes]

    def seconds(ns: list[float]) -> object:
        return np.array(ns, np.float64) * (math.nan if trace.is_inspection else 1 / NS_PER_S)

    return pd.DataFrame(
        {
            "scope": texts([scope.path for scope in scopes]),
            "depth": np.array([scope.depth for scope in scopes], np.int64),
            "calls": np.array([_calls(trace, row) for row in rows], np.float64),
            "device_s": seconds([row.total_ns for row in rows]),
            "flops": np.array([row.total_flops for row in rows], np.float64),
            **{f"{x}_s": seconds([row.phase_ns(x) for row in rows]) for x in PHASES},
            "host_s": seconds([row.host_ns for row in rows]),
            "repeats": np.array([scope.repeats for scope in scopes], np.float64),
            "estimated": np.array([row.is_estimated for row in rows], bool),
        }
    )


def _calls(trace: Trace, amounts: Amounts) -> float:
    if -1 in amounts.calls or not amounts.calls:
        return math.nan
    return float(trace.sites.count[list(amounts.calls)].sum())
