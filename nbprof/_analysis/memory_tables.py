"""The pandas tables of `Profile.memory`."""

from typing import Any

import numpy as np
import pandas as pd

from nbprof._analysis import memory
from nbprof._analysis.tables import texts
from nbprof._model import Location, Trace

_AMOUNTS = ("allocated_bytes", "live_bytes", "peak_bytes")
_REPORTED = ("allocator_bytes", "allocator_peak_bytes", "limit_bytes")


def table(trace: Trace, by: str) -> pd.DataFrame:
    memory.require_memory(trace)
    if by == "device":
        devices = memory.devices(trace)
        names = {"device": texts([device.name for device in devices])}
        reported = _numbers(devices, _REPORTED, np.float64)
        return pd.DataFrame(names | _numbers(devices, _AMOUNTS, np.int64) | reported)
    if by == "program":
        programs = memory.programs(trace)
        names = {"program": texts([program.name for program in programs])}
        places = _places([program.location for program in programs])
        return pd.DataFrame(names | places | _numbers(programs, ("temp_bytes",), np.float64))
    lines = memory.memory_lines(trace)
    places = _places([line.location for line in lines])
    return pd.DataFrame(places | _numbers(lines, _AMOUNTS, np.int64))


def _places(places: list[Location]) -> dict[str, Any]:
    return {
        "file": texts([place.file for place in places]),
        "line": np.array([place.line for place in places], np.int64),
        "code": texts([place.code for place in places]),
    }


def _numbers(rows: list[Any], names: tuple[str, ...], dtype: type) -> dict[str, Any]:
    return {name: np.array([getattr(row, name) for row in rows], dtype) for name in names}
