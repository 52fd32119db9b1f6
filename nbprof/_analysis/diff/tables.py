"""The pandas tables of a Diff."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from nbprof._analysis.diff.changes import Change, LineId
from nbprof._analysis.diff.programs import WorkChange
from nbprof._analysis.tables import NS_PER_S, texts
from nbprof._analysis.work import Work
from nbprof._model.location import UNKNOWN_LOCATION, Location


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


def with_work(
    table: pd.DataFrame, keys: list[LineId], work: dict[LineId, WorkChange]
) -> pd.DataFrame:
    """Add the memory and FLOPs of a program to the `lines` with these keys, and sort by them."""
    rows = [work.get(key, WorkChange("", Work(), Work())) for key in keys]
    return table.assign(**_work(rows)).iloc[_order(rows)].reset_index(drop=True)


def memory(rows: list[WorkChange], by: str) -> pd.DataFrame:
    rows = [rows[at] for at in _order(rows)]
    columns = {"program": texts([row.program for row in rows])}
    if by == "line":
        columns |= _located([row.place or UNKNOWN_LOCATION for row in rows])
    elif by == "scope":
        depths = np.array([row.scope.count("/") for row in rows], np.int64)
        columns |= {"scope": texts([row.scope for row in rows]), "depth": depths}
    return pd.DataFrame(columns | _work(rows))


def _order(rows: list[WorkChange]) -> list[int]:
    return sorted(range(len(rows)), key=lambda at: rows[at].size, reverse=True)


def _work(rows: list[WorkChange]) -> dict[str, Any]:
    sizes = _both(rows, "bytes", "peak_bytes", 1)
    return {
        **sizes,
        "delta_bytes": sizes["after_bytes"] - sizes["before_bytes"],
        **_both(rows, "kept_bytes", "kept_bytes", 1),
        **_both(rows, "flops", "flops.value", 1),
    }


def ops(rows: list[Change]) -> pd.DataFrame:
    names = texts([row.name for row in rows])
    return pd.DataFrame(
        {"name": names, **_times(rows), **_both(rows, "calls", "count")} | _estimated(rows)
    )


def kernels(rows: list[Change]) -> pd.DataFrame:
    names = texts([row.name for row in rows])
    calls = _both(rows, "calls", "count", 1)
    return pd.DataFrame(
        {"name": names, **_place(rows), **_times(rows)}
        | {title: np.where(counts < 0, np.nan, counts) for title, counts in calls.items()}
        | _estimated(rows)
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
    return _located([row.places[-1] if row.places else UNKNOWN_LOCATION for row in rows])


def _located(places: list[Location]) -> dict[str, Any]:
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


def _both(
    rows: Sequence[Change | WorkChange], title: str, field: str, unit: float | None = None
) -> dict[str, Any]:
    columns = {}
    for side in ("before", "after"):
        values = [attrgetter(f"{side}.{field}")(row) for row in rows]
        columns[f"{side}_{title}"] = (
            np.array(values, float) / unit if unit else np.array(values, int)
        )
    return columns
