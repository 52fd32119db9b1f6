"""The report's part on compiles: their stages, the traced lines, and who wrote the ops."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from nbprof._analysis.call_tree import short_name
from nbprof._analysis.compile_time import wording
from nbprof._analysis.compile_time.builds import Build, builds, sum_stages
from nbprof._analysis.compile_time.trees import Large, Part, size_tree, tracing_tree
from nbprof._clipping import clip
from nbprof._model import Trace
from nbprof._model.compiles import STAGES
from nbprof._units import counted, duration
from nbprof._views.inside.page import Page
from nbprof._views.panels.panel import Panel, Row

VIEW_SHARE = 0.02  # Of the wall time, for the compiles to have a view,
TEXT_SHARE, TEXT_NS = 0.2, 300e6  # and a place in the text.
LISTED_SHARE = 0.05  # Of the compile time, for a build to have a row in the text,
OPENED_SHARE = 0.2  # and its parts as well.
MAX_LISTED, MAX_PARTS = 3, 3
MAX_NAME = 44  # Longer ones would push the line's code off the page.
INLINE_TREES = 8  # In a notebook's copy.
SMALLEST_SHARE = 0.01  # Of a build, for a part to be in its trees.

MEANINGS = {
    "total": "All three stages",
    "tracing": "Running the function's Python, to note its ops. ~ is estimated.",
    "lowering": "Writing the ops out for XLA",
    "XLA": "Optimising and making machine code, or loading it from the persistent cache",
    "ops": "Before XLA, with each call of an inner function written out",
    "function": "",
}
_INDENT = "\N{NO-BREAK SPACE}" * 2


def panel(trace: Trace) -> Panel | None:
    every = sorted(builds(trace), key=lambda one: -one.total_ns)
    total_ns = sum(one.total_ns for one in every)
    if total_ns < max(TEXT_SHARE * trace.wall_ns, TEXT_NS) or not any(sum_stages(every).values()):
        return None
    listed = [one for one in every[:MAX_LISTED] if one.total_ns >= LISTED_SHARE * total_ns]
    rows = []
    for build in listed:
        name = " ".join([clip(build.name, MAX_NAME), *(f"({tag})" for tag in _tags(build))])
        rows.append(Row(_numbers([build]), name, trace.location(trace.line_of(build.stack))))
        if build.total_ns >= OPENED_SHARE * total_ns:
            rows += _parts(trace, build)
    if (rest := every[len(listed) :]) and listed:
        eager = sum(one.eager for one in rest)
        text = counted(len(rest), "other") + (f", {eager:,} of them eager ops" if eager else "")
        rows.append(Row(_numbers(rest), f"({text})", None))
    headline = wording.stage_times(sum_stages(every)) + "."
    return Panel("Compiles", headline, [], False, MEANINGS, rows, _remarks(trace, every))


def _numbers(chosen: list[Build]) -> list[str]:
    times_ns = [sum(one.stages_ns[stage] for one in chosen) for stage in STAGES]
    operations = np.nansum([one.operations for one in chosen])
    return [
        duration(sum(one.total_ns for one in chosen)),
        *(duration(ns) if ns else "" for ns in times_ns),
        f"{operations:,.0f}" if operations else "",
    ]


def _parts(trace: Trace, build: Build) -> Iterator[Row]:
    def section(heading: str, rows: list[Row]) -> list[Row]:
        return [Row([""] * 5, _INDENT + heading, None), *rows] if rows else []

    def row(large: Large, tracing: str, operations: str) -> Row:
        copies = f" ({repeated})" if (repeated := wording.repetition(large)) else ""
        name = wording.function_of(trace, large).replace("`", "")
        text = f"{_INDENT}> {clip(name, MAX_NAME - len(copies))}{copies}"
        frame = large.caller if large.caller >= 0 else large.part.frame
        return Row(["", tracing, "", "", operations], text, trace.location(frame))

    if build.stages_ns["trace"] >= OPENED_SHARE * build.total_ns:
        slowest = wording.slowest_traced(trace, build)[:MAX_PARTS]
        rows = [row(x, "~" * x.part.estimated + duration(x.part.amount), "") for x in slowest]
        yield from section("slowest to trace:", rows)
    if build.stages_ns["trace"] <= (1 - OPENED_SHARE) * build.total_ns:
        largest = wording.largest_written(trace, build)[:MAX_PARTS]
        yield from section("most ops:", [row(x, "", f"{x.part.amount:,.0f}") for x in largest])


def _tags(build: Build) -> list[str]:
    tags = {
        "failed": build.failed,
        "traced only": build.reached == "trace" and not build.failed,
        "lowered only": build.reached == "lower" and not build.failed,
        "cached": build.cache == "hit",
        f"{build.times:,} times": build.times > 1,
        f"on {build.thread}": build.thread,
    }
    return [tag for tag, is_so in tags.items() if is_so]


def _remarks(trace: Trace, every: list[Build]) -> list[str]:
    remarks = []
    if asked := [one for one in every if one.cache in ("hit", "miss")]:
        hits = [one for one in asked if one.cache == "hit"]
        saved_ns = np.nansum([one.saved_ns for one in hits])
        saved = f", which saved at least {duration(saved_ns)}" if saved_ns else ""
        programs = counted(len(asked), "program")
        remarks.append(f"The persistent cache had {len(hits):,} of {programs}{saved}.")
    if any(one.thread for one in every):
        remarks.append("Compiles on other threads are not part of the wall time.")
    if trace.parts:
        remarks.append("These are of one process. `Profile.compiles()` has those of all.")
    if not trace.origin and not len(trace.builds):
        remarks.append("This file is from a release that did not record the stages.")
    return remarks


def document(trace: Trace, page: Page) -> object:
    every = sorted(builds(trace), key=lambda one: -one.total_ns)
    if not every or sum(one.total_ns for one in every) < VIEW_SHARE * trace.wall_ns:
        return None
    listed, rest = every[: page.rows], every[page.rows :]
    has_trees = {*trace.tracing_times.build.tolist(), *trace.written_ops.build.tolist()}
    opened = [one.row for one in listed if one.row in has_trees]
    most = max(min(INLINE_TREES, page.rows // 40), 1) if not page.is_full else page.rows // 10
    if is_cut := bool(rest) or len(opened) > most:
        page.left_out.append(
            f"Compiles lists {len(listed):,} of {len(every):,} and opens {len(opened[:most]):,}"
        )
    chosen = set(opened[:most])
    return {
        "meanings": MEANINGS,
        "isCut": is_cut,
        "remarks": _remarks(trace, every),
        "builds": [_build(trace, page, one, is_open=one.row in chosen) for one in listed],
        "rest": {
            "count": len(rest),
            "total": round(sum(one.total_ns for one in rest)),
            "stages": list(map(round, sum_stages(rest).values())),
        },
    }


def _build(trace: Trace, page: Page, build: Build, *, is_open: bool) -> dict[str, Any]:
    def parts(tree: list[Part]) -> list[dict[str, Any]]:
        return [
            {
                "name": page.text(short_name(trace.location(part.frame).function)),
                "library": page.text(trace.library(part.frame)),
                "place": page.place(part.frame),
                "isLine": part.is_line,
                "isFunction": part.is_function,
                "amount": round(part.amount),
                "copies": part.copies,
                "repeats": part.repeats,
                "isEstimate": part.estimated,
                "children": parts(part.children),
            }
            for part in tree
        ]

    return {
        "name": page.text(build.name),
        "callers": list(map(page.place, trace.user_path(build.stack))),
        "start": build.start_ns,
        "end": build.end_ns,
        "total": round(build.total_ns),
        "stages": list(map(_known, build.stages_ns.values())),
        "ops": _known(build.operations),
        "saved": _known(build.saved_ns),
        "isEager": build.eager,
        "isCached": build.cache == "hit",
        "tags": list(map(page.text, _tags(build))),
        "tracing": parts(tracing_tree(trace, build, SMALLEST_SHARE)) if is_open else [],
        "size": parts(size_tree(trace, build, SMALLEST_SHARE)) if is_open else [],
    }


def _known(value: float) -> int:
    return -1 if math.isnan(value) else round(value)
