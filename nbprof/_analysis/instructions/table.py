"""The pandas table."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from nbprof._analysis.instructions.naming import instruction_of, rows_named
from nbprof._analysis.instructions.rows import instructions
from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.lines import line_frames, site_frames
from nbprof._analysis.tables import NS_PER_S, texts
from nbprof._garbage import uncollected
from nbprof._model import Kind, Trace
from nbprof._model.table import Column
from nbprof._program.describe import opcode_of
from nbprof._program.saved import SavedProgram, programs

_TEXTS = ("program", "kernel", "op", "shape", "scope", "phase")
_AMOUNTS = ("flops", "bytes", "device_s")
_COLUMNS = (*_TEXTS[:4], "file", "line", "code", *_TEXTS[4:], *_AMOUNTS, "estimated")

# What tells a row from the others, its texts, its frame, its amounts, and whether it is estimated.
_Row = tuple[Any, ...]
_FIELDS = 1 + len(_TEXTS) + 1 + len(_AMOUNTS) + 1


@uncollected
def table(trace: Trace, program: str | None) -> pd.DataFrame:
    chosen = programs(trace)
    if program is not None:
        wanted = rows_named(trace, program)
        chosen = [one for one in chosen if one.row in wanted]
    rows = [row for one in chosen for row in _ops(trace, one)]
    rows += _closed_kernels(trace, None if program is None else {one.name for one in chosen})
    keys, *fields = list(zip(*rows, strict=True)) or [()] * _FIELDS
    words, frames, amounts = fields[: len(_TEXTS)], fields[len(_TEXTS)], fields[len(_TEXTS) + 1 :]
    # Several lines may call one program.
    numbers: dict[object, int] = {}
    group = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
    firsts = np.unique(group, return_index=True)[1]
    flops, sizes, estimated = (np.bincount(group, amounts[at]) for at in (0, 1, 3))
    ns = _times(group, *amounts[2:])
    order = np.lexsort([np.nan_to_num(-x, nan=math.inf) for x in (sizes, flops, ns)])
    firsts = firsts[order]
    distinct, at = np.unique(np.array(frames, np.int64)[firsts], return_inverse=True)
    places = [trace.location(frame) for frame in distinct.tolist()]
    columns = {
        **{name: texts(x).take(firsts) for name, x in zip(_TEXTS, map(list, words), strict=True)},
        "file": texts([place.file for place in places]).take(at),
        "line": np.array([place.line for place in places], np.int64)[at],
        "code": texts([place.code for place in places]).take(at),
        "flops": flops[order].astype(np.float64),
        "bytes": sizes[order].astype(np.float64),
        "device_s": ns[order] / NS_PER_S,
        "estimated": estimated[order] > 0,
    }
    return pd.DataFrame({name: columns[name] for name in _COLUMNS})


def _times(group: Column, times_ns: Sequence[float], estimated: Sequence[bool]) -> Column:
    """Sum what is known. An op that is too small to get a share of its kernel has no known time."""
    ns = np.array(times_ns, np.float64)
    is_known = (ns > 0) | ((ns == 0) & ~np.array(estimated, bool))
    return np.where(np.bincount(group, is_known) > 0, np.bincount(group, np.nan_to_num(ns)), np.nan)


def _ops(trace: Trace, program: SavedProgram) -> Iterator[_Row]:
    found = instructions(trace)
    for kernel in found.kernels(program):
        name = trace.strings[trace.sites.name[kernel.site]] if kernel.site >= 0 else kernel.op.name
        for op, _, frame, scope, phase, _, flops, size, ns, is_estimate, _ in found.of(kernel):
            key = op, name, frame, scope, phase
            words = program.name, name, opcode_of(op), str(op.shape), scope, phase
            yield key, *words, frame, flops, size, ns, is_estimate


def _closed_kernels(trace: Trace, names: set[str] | None) -> Iterator[_Row]:
    """A kernel that no graph holds, such as a GPU's copy from the host, is a single op."""
    if not programs(trace):
        return
    split, known = split_kernels(trace), np.fromiter(instruction_of(trace), np.int64)
    sites, strings = split.trace.sites, trace.strings
    is_closed = (sites.kind == Kind.KERNEL) & sites.listed & ~np.isin(split.whole, known)
    frames = line_frames(trace)[site_frames(split.trace)]
    for row in np.flatnonzero(is_closed & (split.share > 0)).tolist():
        columns = sites.program, sites.name, sites.operation, sites.shape, sites.scope, sites.phase
        program, name, op, shape, scope, phase = (strings[column[row]] for column in columns)
        if names is None or program in names:
            words = program, name, op or "unknown", shape.rpartition("-> ")[2], scope, phase
            amounts = sites.flops[row], sites.moved_bytes[row], sites.device_ns[row]
            yield (*words, frames[row]), *words, frames[row], *amounts, sites.scaled[row]
