"""The table of `Profile.lines` for any thread."""

import math
from collections import Counter

import numpy as np
import pandas as pd

from nbprof._analysis import tables
from nbprof._analysis.threads.lines import Thread, pools, threads
from nbprof._errors import OptionError
from nbprof._model import CAUSES, Trace
from nbprof._options import choices

ALL = "all"


def table(trace: Trace, thread: str | None) -> pd.DataFrame:
    own = tables.lines(trace)
    if thread is None:
        return own
    others = threads(trace)
    has_own = len(trace.tracks) > 0 and not (trace.origin or trace.is_inspection)
    own_name = trace.strings[trace.tracks.name[0]] if has_own else ""
    if thread == ALL:
        chosen = others
    elif not (chosen := [one for one in others if one.name == thread]):
        members = next((pool.members for pool in pools(trace) if pool.name == thread), [])
        chosen = [one for one in others if one.name in members]
    if not (chosen or thread == ALL or (has_own and thread == own_name)):
        raise OptionError(_no_such(trace, thread, [own_name] * has_own + [t.name for t in others]))
    own = _of_profiled(trace, own, own_name, others)
    parts = [own if thread in (ALL, own_name) else own[:0], *(_of(trace, one) for one in chosen)]
    return pd.concat([part.astype(own.dtypes) for part in parts], ignore_index=True)[own.columns]


def _no_such(trace: Trace, thread: object, known: list[str]) -> str:
    why = "A thread is listed if it did any work during the profile."
    if trace.origin:
        why = "Another tool's trace has no lines by thread. `events()` has its tracks."
    return f"There is no thread {thread!r}. {choices(str(thread), [ALL, *known])} {why}"


def _of_profiled(trace: Trace, own: pd.DataFrame, name: str, others: list[Thread]) -> pd.DataFrame:
    """`lines()` counts the calls of all threads."""
    elsewhere = Counter[tuple[str, int]]()
    for line in (line for one in others for line in one.lines if line.calls):
        place = trace.location(line.frame)
        elsewhere[place.file, place.line] += round(line.calls)
    theirs = np.array([elsewhere[at] for at in zip(own.file, own.line, strict=True)], np.int64)
    own = own.assign(calls=np.maximum(own.calls - theirs, 0), idle_s=math.nan)
    own.insert(0, "thread", tables.texts([name] * len(own)))
    return own


def _of(trace: Trace, thread: Thread) -> pd.DataFrame:
    rows = []
    for line in thread.lines:
        place = trace.location(line.frame)
        times_ns = {"cost": line.work_ns, "total": line.total_ns, "idle": line.idle_ns}
        times_ns |= {cause: line.causes_ns[cause] for cause in CAUSES}
        rows.append(
            {
                "thread": thread.name,
                **{name: getattr(place, name) for name in ("file", "line", "function", "code")},
                "calls": math.ceil(line.calls - 1e-6),
                **{f"{name}_s": ns / tables.NS_PER_S for name, ns in times_ns.items()},
                "device_s": math.nan,  # Kernels are not told apart by thread.
                "estimated": line.estimated,
            }
        )
    return pd.DataFrame(rows)
