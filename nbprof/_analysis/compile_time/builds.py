"""Each compile of a trace, with its stages, from whatever the trace holds of them."""

import math
from typing import NamedTuple

import numpy as np

from nbprof._analysis.compile_time import foreign
from nbprof._analysis.compiles import wall_ns
from nbprof._model import Trace
from nbprof._model.compiles import STAGES
from nbprof._model.table import in_rows

STAGE_NAMES = dict(zip(STAGES, ("tracing", "lowering", "XLA"), strict=True))
UNLISTED = "(unfinished or not listed)"

_UNKNOWN = dict.fromkeys(STAGES, math.nan)
_COPIED = ("stack", "start_ns", "end_ns", "compile", "eager", "failed")
_NOTICEABLE = 0.001  # Of the compile time.


class Build(NamedTuple):
    """See `Builds` in the model. What is unknown is NaN."""

    name: str
    stack: int
    start_ns: int
    end_ns: int
    total_ns: float
    stages_ns: dict[str, float] = _UNKNOWN
    row: int = -1  # In the trace's builds.
    compile: int = -1
    thread: str = ""
    eager: bool = False
    times: int = 1
    reached: str = "compile"
    failed: bool = False
    cache: str = ""
    saved_ns: float = math.nan  # The least that the persistent cache has saved.
    operations: float = math.nan


def builds(trace: Trace) -> list[Build]:
    """Return them in order. A merged trace has those of one process."""
    return trace.derived(_builds)


def sum_stages(chosen: list[Build]) -> dict[str, float]:
    """Return the time of each stage, as far as it is known."""
    return {stage: float(np.nansum([one.stages_ns[stage] for one in chosen])) for stage in STAGES}


def _builds(trace: Trace) -> list[Build]:
    if trace.origin:
        return [Build(*row) for row in foreign.compiles(trace)]
    found = _recorded(trace) if len(trace.builds) else _of_older_file(trace)
    if trace.parts or trace.is_inspection:
        return found
    # A snapshot can be taken inside a compile, and there is a limit to the rows.
    whole_ns = float(trace.sites.compile_ns.sum())
    rest_ns = whole_ns - sum(one.total_ns for one in found if not one.thread)
    if rest_ns > _NOTICEABLE * whole_ns:
        found.append(Build(UNLISTED, -1, 0, trace.wall_ns, rest_ns, times=0))
    return found


def _recorded(trace: Trace) -> list[Build]:
    table, strings, found = trace.builds, trace.strings, []
    times_ns = np.stack([getattr(table, f"{stage}_ns") for stage in STAGES], 1).astype(np.float64)
    is_ours = table.thread == 0
    if not (trace.parts or trace.is_inspection):  # Attribution fits the events into the wall time.
        times_ns[is_ours] *= min(trace.sites.compile_ns.sum() / max(times_ns[is_ours].sum(), 1), 1)
    columns = table.columns()
    for row, values in enumerate(in_rows(*columns.values())):
        own = dict(zip(columns, values, strict=True))
        stages_ns = dict(zip(STAGES, times_ns[row].tolist(), strict=True))
        reached = strings[own["reached"]]
        cache = strings[own["cache"]] if reached == "compile" else "off"
        saved_ns = own["first_ns"] - own["compile_ns"] if cache == "hit" else 0
        found.append(
            Build(
                name=strings[own["name"]],
                total_ns=sum(stages_ns.values()),
                stages_ns=stages_ns,
                row=row,
                thread=strings[own["thread"]],
                times=own["count"],
                reached=reached,
                cache=cache,
                **{name: own[name] for name in _COPIED},
                saved_ns=saved_ns if cache and saved_ns >= 0 else math.nan,
                operations=own["operations"] if own["operations"] >= 0 else math.nan,
            )
        )
    return found


def _of_older_file(trace: Trace) -> list[Build]:
    table = trace.compiles
    columns = table.name, table.stack, table.start_ns, table.duration_ns, wall_ns(trace)
    return [
        Build(trace.strings[name], stack, start_ns, start_ns + ns, total_ns, compile=row)._replace(
            eager=bool(table.eager[row]), operations=int(table.operations[row]) or math.nan
        )
        for row, (name, stack, start_ns, ns, total_ns) in enumerate(in_rows(*columns))
    ]
