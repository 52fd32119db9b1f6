"""The pandas table of compiles."""

import numpy as np
import pandas as pd

from nbprof._analysis.compile_time.builds import builds
from nbprof._analysis.tables import NS_PER_S, per_process, texts
from nbprof._model import Trace
from nbprof._model.compiles import STAGES


def table(trace: Trace) -> pd.DataFrame:
    """Return the compiles, the longest first. A merged profile has those of each process."""
    rows = per_process(trace, _table)
    return rows.sort_values("total_s", ascending=False, kind="stable", ignore_index=True)


def _table(trace: Trace) -> pd.DataFrame:
    rows = builds(trace)
    places = [trace.location(trace.line_of(row.stack)) for row in rows]
    return pd.DataFrame(
        {
            "name": texts([row.name for row in rows]),
            "file": texts([place.file for place in places]),
            "line": np.array([place.line for place in places], np.int64),
            **{
                f"{stage}_s": np.array([row.stages_ns[stage] for row in rows], float) / NS_PER_S
                for stage in STAGES
            },
            "cached": pd.array([r.cache == "hit" if r.cache else None for r in rows], "boolean"),
            "ops": np.array([row.operations for row in rows], float),
            "total_s": np.array([row.total_ns for row in rows], float) / NS_PER_S,
            "saved_s": np.array([row.saved_ns for row in rows], float) / NS_PER_S,
            "thread": texts([row.thread or None for row in rows]),
        }
    )
