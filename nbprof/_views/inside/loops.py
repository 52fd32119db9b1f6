"""The report's part on loops."""

import math
from collections.abc import Iterator

from nbprof._analysis.loops.runs import LoopRun, in_order, loop_runs
from nbprof._model import Trace
from nbprof._units import duration, percent
from nbprof._views.inside.loop_rows import Amount, Tree, TreeRow, loop_row, loops_and_lines
from nbprof._views.inside.page import Page
from nbprof._views.panels import Panel
from nbprof._views.panels.panel import Row

MEANINGS = {
    "time": "On the device, over all calls, with the loops inside it. ~ is estimated.",
    "share": "Of the loop around it. For an outermost loop, of the wall time.",
    "passes": "Over all calls",
    "a pass": "The time in one pass of its loop",
    "copied": "The bytes copied in one pass. Updates in place are no copies.",
}
_TIMES = ("time", "a pass")

_WORTH_TELLING = 0.1  # Of the wall time for the text, and of a loop for a part of it there.
_WORTH_OPENING = 0.01  # Of the wall time, in a notebook's copy.
_SMALLEST_PART = 0.005  # Of a loop, in a notebook's copy.
_TEXT_LOOPS, _TEXT_ROWS = 3, 10


def panel(trace: Trace) -> Panel | None:
    if trace.is_inspection:
        roots = [run for run in loop_runs(trace) if not run.made_for]
    else:
        roots = [run for run in loop_runs(trace) if _share(run) >= _WORTH_TELLING]
    if not (told := roots[:_TEXT_LOOPS]):
        return None
    meanings = _meanings(trace)
    rows = [
        Row(
            _cells(row, meanings),
            "· " * row.depth + row.text + (f" ({', '.join(row.tags)})" if row.tags else ""),
            trace.location(row.frame) if row.frame >= 0 else None,
        )
        for root in told
        for row in _largest(root, _TEXT_ROWS // len(told))
    ]
    ns = sum(run.device_ns for run in loop_runs(trace) if run.device_ns > 0)
    about = "~" * any(run.is_time_estimated for run in roots)
    headline = f"{about}{duration(ns)} on the device, {percent(ns, trace.wall_ns)} of the time"
    headline = headline if ns else "the shares of a pass are estimated from its work"
    return Panel("Loops", headline, [], False, meanings | {"what": ""}, rows, _remarks(trace, told))


def document(trace: Trace, page: Page) -> object:
    roots = loop_runs(trace)
    if not any(_is_notable(run) for run in roots):
        return None
    rows: list[TreeRow] = []
    opened: list[LoopRun] = []
    is_cut = False
    for root in roots:
        if len(rows) >= page.rows:
            is_cut = True
        elif page.is_full or not opened or not _share(root) < _WORTH_OPENING:
            opened.append(root)
            least = 0 if page.is_full else _SMALLEST_PART
            while len(more := Tree(root, least).rows()) > page.rows and least < 1:
                least, is_cut = 2 * max(least, _SMALLEST_PART), True
            rows += more[: page.rows]
        else:
            rows.append(loop_row(root, Amount(_share(root), "~" * root.is_time_estimated)))
            is_cut |= not root.made_for
    if is_cut:
        page.left_out.append("Loops has only the larger parts")
    meanings, has_several = _meanings(trace), len({run.calls.program.name for run in roots}) > 1
    return {
        "meanings": meanings,
        "isCut": is_cut,
        "remarks": _remarks(trace, opened),
        "rows": [
            {
                **{name: getattr(row, name) for name in ("what", "depth")},
                "tags": [*row.tags, row.program] if row.program and has_several else row.tags,
                **{name: page.text(getattr(row, name)) for name in ("text", "kernel", "detail")},
                "cells": _cells(row, meanings),
                "place": page.place(row.frame),
                "share": 0 if math.isnan(row.share.value) else round(row.share.value, 4),
            }
            for row in rows
        ],
    }


def _share(run: LoopRun) -> float:
    return run.device_ns / (run.calls.trace.wall_ns or math.nan)


def _is_notable(run: LoopRun) -> bool:
    """Nearly every program with random numbers has a loop of JAX's own."""
    return _share(run) >= _WORTH_TELLING or not run.made_for


def _meanings(trace: Trace) -> dict[str, str]:
    return {
        name: MEANINGS[name] for name in MEANINGS if not trace.is_inspection or name not in _TIMES
    }


def _cells(row: TreeRow, meanings: dict[str, str]) -> list[str]:
    return [cell for name, cell in zip(MEANINGS, row.cells(), strict=True) if name in meanings]


def _largest(root: LoopRun, limit: int) -> Iterator[TreeRow]:
    """Yield a loop with its costliest loops and lines. A line is named after its largest op."""
    rows = loops_and_lines(Tree(root, _SMALLEST_PART).rows())
    weights, by_depth = [], [1.0]
    for row in rows:
        share = row.share.value if row.depth else 1
        if row.depth and row.is_open_ended:
            share = max(share, 0.5)  # It may have nearly all.
        by_depth[row.depth + 1 :] = [by_depth[row.depth] * share]
        weights.append(by_depth[-1])
    ranked = sorted(range(len(rows)), key=lambda at: -weights[at])[:limit]
    return (rows[at] for at in sorted(ranked) if weights[at] >= _WORTH_TELLING)


def _remarks(trace: Trace, roots: list[LoopRun]) -> list[str]:
    if trace.is_inspection:
        return []
    runs, remarks = [run for run in in_order(roots) if not run.made_for], []
    # The first loop is open, however small it is.
    if any(run.loop.kernel and (run is runs[0] or _share(run) >= _WORTH_OPENING) for run in runs):
        remark = "Inside a loop that XLA made one kernel, the shares are estimated from the work."
        advice = " `--split` compiles it again and measures them."
        remarks.append(remark if trace.is_split else remark + advice)
    uncounted = [run for run in runs if math.isnan(run.passes.value)]
    flags = ["--split"] if any(run.loop.kernel for run in uncounted) and not trace.is_split else []
    flags += ["--kernels all"] if trace.kernels_option != "all" else []
    if uncounted and flags and not trace.origin:
        remarks.append(f"`{' '.join(flags)}` counts the passes that the data decide.")
    return remarks
