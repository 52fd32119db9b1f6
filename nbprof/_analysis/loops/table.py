"""The pandas table."""

import numpy as np
import pandas as pd

from nbprof._analysis.loops.runs import in_order, loop_runs
from nbprof._analysis.tables import NS_PER_S, texts
from nbprof._model import Trace


def table(trace: Trace) -> pd.DataFrame:
    runs = list(in_order(loop_runs(trace)))
    places = [trace.location(run.line) for run in runs]
    return pd.DataFrame(
        {
            "program": texts([run.calls.program.name for run in runs]),
            "file": texts([place.file for place in places]),
            "line": np.array([place.line for place in places], np.int64),
            "code": texts([place.code for place in places]),
            "passes": np.array([run.passes.value for run in runs], np.float64),
            "pass_s": np.array([run.pass_ns for run in runs], np.float64) / NS_PER_S,
            "device_s": np.array([run.device_ns for run in runs], np.float64) / NS_PER_S,
            "copied_bytes": np.array([run.copied[0].value for run in runs], np.float64),
            "estimated": np.array([run.is_estimated for run in runs], bool),
            "depth": np.array([run.depth for run in runs], np.int64),
            "kind": texts([run.kind for run in runs]),
            "function": texts([run.made_for or trace.location(run.frame).function for run in runs]),
            "phase": texts([run.phase for run in runs]),
            "calls": np.array([run.entries.value for run in runs], np.float64),
            "one_kernel": np.array([run.loop.kernel is not None for run in runs], bool),
        }
    )
