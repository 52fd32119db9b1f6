"""The pandas tables of `Profile.memory`."""

import functools
import math
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from nbprof._analysis import memory
from nbprof._analysis.buffers.peaks import peaks
from nbprof._analysis.tables import texts
from nbprof._model import Location, Trace
from nbprof._program.memory.plan import Role
from nbprof._program.saved import require_program

_AMOUNTS = ("allocated_bytes", "live_bytes", "peak_bytes")
_REPORTED = ("allocator_bytes", "allocator_peak_bytes", "limit_bytes")
_DESCRIBING = ("op", "shape", "scope", "phase")
_ROLES = {role: role.name.lower() for role in Role} | {Role.KEPT: "temporary"}


def table(trace: Trace, by: str) -> pd.DataFrame:
    if by == "buffer":
        return _buffers(trace)
    if trace.is_inspection:
        return _of_inspection(trace, by)
    memory.require_memory(trace)
    if by == "device":
        devices = memory.devices(trace)
        names = {"device": texts([device.name for device in devices])}
        amounts = _numbers(devices, _AMOUNTS, np.int64) | _numbers(devices, _REPORTED, np.float64)
        return pd.DataFrame(names | amounts | _numbers(devices, ("total_peak_bytes",), np.int64))
    if by == "program":
        return _programs(memory.programs(trace))
    lines = memory.memory_lines(trace)
    places = _places([line.location for line in lines])
    return pd.DataFrame(places | _numbers(lines, _AMOUNTS, np.int64))


def _programs(programs: list[memory.Program]) -> pd.DataFrame:
    names = {"program": texts([program.name for program in programs])}
    places = _places([program.location for program in programs])
    return pd.DataFrame(names | places | _numbers(programs, ("temp_bytes",), np.float64))


def _buffers(trace: Trace) -> pd.DataFrame:
    found = peaks(trace)
    held = [one for peak in found for one in peak.buffers]
    place_of = functools.cache(trace.location)
    table = pd.DataFrame(
        {"program": texts([peak.name for peak in found for _ in peak.buffers])}
        | _places([place_of(one.frame) for one in held])
        | {name: texts([getattr(one, name) for one in held]) for name in _DESCRIBING}
        | _numbers(held, ("bytes",), np.float64)
        | _numbers(held, ("kept_for_backward",), np.bool_)
        | {"role": texts([_ROLES[one.role] for one in held])}
    )
    return table.sort_values("bytes", ascending=False, kind="stable", ignore_index=True)


def _of_inspection(trace: Trace, by: str) -> pd.DataFrame:
    """Nothing has run, so only the peak is known."""
    require_program(trace)
    [peak] = peaks(trace)
    temp_bytes = peak.figures.temp_bytes if peak.figures.temp_bytes >= 0 else math.nan
    if by == "program":
        name = trace.strings[trace.sites.name[peak.program.launches[0].site]]
        return _programs([memory.Program(name, peak.call, trace.location(peak.call), temp_bytes)])
    unknown = dict.fromkeys(_AMOUNTS, math.nan)
    names = [trace.strings[one] for one in np.unique(trace.tracks.device).tolist() if one]
    if by == "device":
        arrays = unknown | {"peak_bytes": peak.total_bytes - temp_bytes}
        rest = dict.fromkeys(_REPORTED, math.nan) | {"total_peak_bytes": peak.total_bytes}
        return pd.DataFrame({"device": texts(names)} | arrays | rest)
    by_frame = defaultdict[int, float](float)
    for one in peak.buffers:
        by_frame[one.frame] += one.bytes * len(names)
    frames = sorted(by_frame, key=lambda frame: -by_frame[frame])
    sizes = {"peak_bytes": np.array([by_frame[frame] for frame in frames])}
    return pd.DataFrame(_places(list(map(trace.location, frames))) | unknown | sizes)


def _places(places: list[Location]) -> dict[str, Any]:
    return {
        "file": texts([place.file for place in places]),
        "line": np.array([place.line for place in places], np.int64),
        "code": texts([place.code for place in places]),
    }


def _numbers(rows: list[Any], names: tuple[str, ...], dtype: type) -> dict[str, Any]:
    return {name: np.array([getattr(row, name) for row in rows], dtype) for name in names}
