"""The pandas tables of a Diff."""

from typing import Any

import numpy as np
import pandas as pd

from nbprof._analysis.diff.changes import Change
from nbprof._analysis.tables import NS_PER_S, texts


def breakdown(rows: list[Change]) -> pd.DataFrame:
    return pd.DataFrame(_times(rows), index=[row.name for row in rows])


def lines(rows: list[Change]) -> pd.DataFrame:
    olds = [row.before.places[0] if row.before.places else None for row in rows]
    return pd.DataFrame(
        {
            **_place(rows),
            **_times(rows),
            **_both(rows, "compile_s", "compile_ns", NS_PER_S),
            **_both(rows, "calls", "count"),
            "status": texts([row.status for row in rows]),
            "before_file": texts([old.file if old else None for old in olds]),
            "before_line": np.array([old.line if old else np.nan for old in olds], np.float64),
            "before_code": texts([old.code if old else None for old in olds]),
            **_estimated(rows),
        }
    )


def ops(rows: list[Change]) -> pd.DataFrame:
    names = texts([row.name for row in rows])
    return pd.DataFrame(
        {"name": names, **_times(rows), **_both(rows, "calls", "count")} | _estimated(rows)
    )


def branches(rows: list[Change]) -> pd.DataFrame:
    paths = texts([" > ".join(map(str, row.places)) for row in rows])
    return pd.DataFrame(
        {"branch": paths, **_place(rows), **_times(rows), **_both(rows, "count", "count")}
        | _estimated(rows)
    )


def _estimated(rows: list[Change]) -> dict[str, Any]:
    return {"estimated": np.array([row.estimated for row in rows], bool)}


def _place(rows: list[Change]) -> dict[str, Any]:
    places = [row.places[-1] for row in rows]
    return {
        "file": texts([place.file for place in places]),
        "line": np.array([place.line for place in places], np.int64),
        "function": texts([place.function for place in places]),
        "code": texts([place.code for place in places]),
    }


def _times(rows: list[Change]) -> dict[str, Any]:
    times = _both(rows, "s", "ns", NS_PER_S)
    changed = np.array([row.changed for row in rows], bool)
    return times | {"delta_s": times["after_s"] - times["before_s"], "changed": changed}


def _both(rows: list[Change], title: str, field: str, unit: float | None = None) -> dict[str, Any]:
    columns = {}
    for side in ("before", "after"):
        values = [getattr(getattr(row, side), field) for row in rows]
        columns[f"{side}_{title}"] = (
            np.array(values, float) / unit if unit else np.array(values, int)
        )
    return columns
