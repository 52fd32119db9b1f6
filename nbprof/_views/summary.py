"""What the report says, whether as text or as HTML."""

import math
import os
from collections import Counter
from collections.abc import Sized
from dataclasses import replace
from typing import NamedTuple

from nbprof import _units
from nbprof._analysis.findings import Finding, review
from nbprof._analysis.lines import Line, breakdown_ns, lines
from nbprof._analysis.notes import notes as notes_of
from nbprof._analysis.ops import Op, ops
from nbprof._analysis.unfold import Function, include_call, libraries_of, unfold
from nbprof._clipping import MAX_TEXT_CHARACTERS, clip
from nbprof._model import Kind, Trace
from nbprof._model.table import in_rows
from nbprof._views import foreign, inside
from nbprof._views.device_tables import device_tables
from nbprof._views.efficiency import efficiency
from nbprof._views.inside import threads
from nbprof._views.panels import Panel, panels
from nbprof._views.verdict import Verdict, ended_by, verdict

MAX_FINDINGS = 10
MAX_LINES = 12
MAX_OPS = 8
MAX_NOTES = 20
SMALLEST_SHARE = 0.005
MEANINGS = {
    "python": "Python, NumPy and I/O",
    "compile": "Tracing, lowering and compiling",
    "dispatch": "Handing calls to the device",
    "transfer": "Copying between host and device",
    "wait": "Waiting for the device's work",
}


class Summary(NamedTuple):
    wall_ns: int
    title: str  # The wall time, or the memory and the FLOPs of a program that never ran.
    subject: str  # The cell, script or file that it is of. It may be empty.
    is_timed: bool
    counts: list[str]
    findings: list[Finding]
    other_findings: str
    verdict: Verdict
    causes_ns: dict[str, float]
    lines: list[tuple[Line, list[Function]]]
    awaited: dict[int, list[threads.Beneath]]  # By the frame of a line that waits.
    other_lines: int
    other_ns: float
    ops: list[Op]
    other_ops: int
    efficiency: Panel | None
    panels: list[Panel]
    inside: list[Panel]  # Where scripts run, each has a view in its place.
    device_tables: list[Panel]
    notes: list[str]
    rankings: list[Panel]


def summarise(trace: Trace) -> Summary:
    is_timed = not trace.is_inspection
    every_line = lines(trace) if is_timed else []
    every_op = ops(trace) if is_timed and not trace.origin else []
    smallest_ns = SMALLEST_SHARE * trace.wall_ns
    if trace.origin:  # Its lines may hold any part of its time.
        every_line = _lines_of_foreign(every_line)
        smallest_ns = SMALLEST_SHARE * sum(line.cost_ns for line in every_line)
    shown = [line for line in every_line[:MAX_LINES] if line.cost_ns >= smallest_ns]
    rest = every_line[len(shown) :]
    every_note = notes_of(trace)
    notes = [clip(note, MAX_TEXT_CHARACTERS) for note in every_note[:MAX_NOTES]]
    notes += _more(every_note[MAX_NOTES:], "note", "notes")
    reviewed = review(trace)
    found = reviewed.findings
    title, counts = _headline(trace) if is_timed else inside.headline(trace, notes)
    return Summary(
        wall_ns=trace.wall_ns,
        title=title,
        subject=clip(_subject(trace)),
        is_timed=is_timed,
        counts=counts,
        findings=list(map(_clipped, found[:MAX_FINDINGS])),
        other_findings="".join(_more(found[MAX_FINDINGS:], "smaller finding", "findings")),
        verdict=verdict(trace, reviewed),
        causes_ns=breakdown_ns(trace) if is_timed and not trace.origin else {},
        lines=[(line, unfold(trace, line)) for line in shown],
        awaited=threads.beneath(trace),
        other_lines=len(rest),
        other_ns=sum(line.cost_ns for line in rest),
        ops=every_op[:MAX_OPS],
        other_ops=len(every_op[MAX_OPS:]),
        efficiency=efficiency(trace) if is_timed else None,
        panels=panels(trace),
        inside=inside.panels(trace, notes),
        device_tables=device_tables(trace),
        notes=notes,
        rankings=foreign.rankings(trace) if trace.origin else [],
    )


def _lines_of_foreign(every_line: list[Line]) -> list[Line]:
    """Of what has no line, only kernels count. The rest is mostly the runtime's own threads."""
    found = []
    for line in every_line:
        if line.frame < 0:
            line = line._replace(cost_ns=line.kernel_cost_ns, total_ns=line.kernel_cost_ns, calls=0)
        found += [line] if line.total_ns else []
    return sorted(found, key=lambda line: -line.cost_ns)


def cost_parts(line: Line) -> dict[str, float]:
    """Split a line's cost by cause. Its waits are replaced by the device work charged to it."""
    if math.isnan(line.causes_ns["wait"]):
        return {"host": line.cost_ns - line.kernel_cost_ns, "device": line.kernel_cost_ns}
    own = {cause: ns for cause, ns in line.causes_ns.items() if cause != "wait"}
    return own | {"device": line.kernel_cost_ns}


def include_hint(summary: Summary) -> str:
    """Say how to see the lines of the library that is unfolded beneath the costliest line."""
    functions = next((functions for _, functions in summary.lines if functions), [])
    if not (libraries := [clip(library) for library in libraries_of(functions)]):
        return ""
    whose = "those libraries'" if libraries[1:] else "that library's"
    return f"`{include_call(libraries)}` shows {whose} lines."


def main_cause(line: Line) -> str:
    parts = cost_parts(line)
    return max(parts, key=parts.__getitem__)


def _clipped(finding: Finding) -> Finding:
    title, cause, fix = (
        clip(text, MAX_TEXT_CHARACTERS) for text in (finding.title, finding.cause, finding.fix)
    )
    return replace(finding, title=title, cause=cause, fix=fix)


def _more(rest: Sized, noun: str, attribute: str) -> list[str]:
    text = f"`Profile.{attribute}` has {_units.counted(len(rest), noun)} besides these."
    return [text] * bool(rest)


def _subject(trace: Trace) -> str:
    """Return the file that it was read from, or the one in which most of its time began."""
    if trace.read_from:
        return trace.read_from
    weights = Counter[int]()
    for stack, cost_ns in in_rows(trace.sites.stack, trace.sites.cost_ns):
        if (path := trace.user_path(stack)) and not trace.library(path[0]):
            weights[int(trace.frames.file[path[0]])] += cost_ns + 1
    labels = (trace.strings[trace.files.label[file]] for file, _ in weights.most_common(1))
    return os.path.basename(next(labels, ""))


def _headline(trace: Trace) -> tuple[str, list[str]]:
    return _units.duration(trace.wall_ns), (foreign.counts if trace.origin else _counts)(trace)


def _counts(trace: Trace) -> list[str]:
    sites, counts = trace.sites, []
    for kind, noun in [
        *[(Kind.OP, "JAX call"), (Kind.COMPILE, "compile")],
        *[(Kind.SYNC, "sync"), (Kind.TRANSFER, "transfer")],
    ]:
        chosen = sites.kind == kind
        if (count := int(sites.count[chosen].sum())) or kind is Kind.OP:
            moved = f" ({_units.size(sites.bytes[chosen].sum())})" * (kind is Kind.TRANSFER)
            counts.append(_units.counted(count, noun) + moved)
    if len(trace.steps):
        counts.append(_units.counted(len(trace.steps) + trace.unlisted_steps, "step"))
    if (processes := sum(part.is_counted for part in trace.parts)) > 1:
        counts.append(f"mean of {processes:,} processes")
    if error := ended_by(trace):
        counts.append(f"cut short by {clip(error)}")
    return counts
