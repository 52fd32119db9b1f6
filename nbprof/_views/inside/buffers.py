"""The report's part on the memory inside programs."""

import heapq
import math
from collections import Counter
from itertools import pairwise

import numpy as np

from nbprof._analysis.buffers import wording
from nbprof._analysis.buffers.peaks import Held, Peak, by_line, peaks, total
from nbprof._analysis.findings.wording import code, listed
from nbprof._clipping import clip
from nbprof._model import Trace
from nbprof._model.table import Column
from nbprof._program.memory.plan import MemoryPlan, Role, Span
from nbprof._units import counted, percent, size
from nbprof._views.inside.page import Page
from nbprof._views.palette import TONES
from nbprof._views.panels.panel import MAX_BARS, Bar, Panel, Row

BANDS = {
    Role.ARGUMENT: ("arguments", TONES["span"]),
    Role.KEPT: ("kept for backward", TONES["python"]),
    Role.TEMPORARY: ("temporaries", TONES["device"]),
    Role.RESULT: ("results", TONES["transfer"]),
    Role.RESERVED: ("reserved for results", "#8FD0BE"),
}
# A program with fewer temporaries is of interest only to someone who asks about memory.
TEXT_BYTES, VIEW_BYTES = 100_000_000, 10_000_000
ASKED_BYTES, ASKED_SHARE = 1_000_000, 0.1  # The share is of the peak of the arrays.
MAX_PROGRAMS = 20
MAX_LINES, MAX_LINES_OF_INSPECTION = 4, 8
MAX_POSITIONS = 600
SMALLEST_SHARE = 0.01

_MEANINGS = {
    "at peak": "What this line had made and was alive at the program's peak",
    "share": "Of the peak",
    "kept": "The part of it that is kept for the backward pass",
    "buffers": "The largest of them, and how many more there are",
}


def panel(trace: Trace) -> Panel | None:
    if not (chosen := _chosen(trace, TEXT_BYTES)):
        return None
    peak, *others = chosen
    groups, whole = by_line(peak.buffers), peak.total_bytes
    most = MAX_LINES_OF_INSPECTION if trace.is_inspection else MAX_LINES
    shown = [group for group in groups[:most] if total(group) >= SMALLEST_SHARE * whole]
    rows = [_row(trace, group, whole) for group in shown]
    if rest := [one for group in groups[len(shown) :] for one in group]:
        rows.append(Row(_amounts(rest, whole), counted(len(rest), "other buffer"), None))
    remarks = [*_layers(peak), *wording.caveats(peak)]
    if others:
        needs = (f"{code(one.function)} {size(one.total_bytes)}" for one in others)
        remarks.append(f"Other programs: {listed(needs)}.")
    chart = _chart(peak.plan) if peak.plan else []
    return Panel("Buffers", _headline(trace, peak), chart, False, _MEANINGS, rows, remarks)


def document(trace: Trace, page: Page) -> object:
    if not (chosen := _chosen(trace, VIEW_BYTES)):
        return None
    if page.is_full:
        chosen = list(dict.fromkeys([*chosen, *_with_temporaries(trace, ASKED_BYTES)]))
    shown = chosen[: MAX_PROGRAMS if page.is_full else 1]
    if not page.is_full and (others := len(_with_temporaries(trace, ASKED_BYTES)) - 1) > 0:
        page.left_out.append(f"the buffers of {counted(others, 'smaller program')} are left out")
    return {
        "bands": [{"name": name, "colour": colour} for name, colour in BANDS.values()],
        "programs": [_program(trace, peak, page) for peak in shown],
    }


def _chosen(trace: Trace, least_bytes: float) -> list[Peak]:
    """Return the programs whose insides hold enough to be shown, the largest first."""
    if trace.is_inspection:
        return [peak for peak in peaks(trace) if peak.total_bytes]
    if trace.has_memory:
        share = ASKED_SHARE * int(trace.holders.peak_bytes.sum())
        least_bytes = min(least_bytes, max(ASKED_BYTES, share))
    return _with_temporaries(trace, least_bytes)


def _with_temporaries(trace: Trace, least_bytes: float) -> list[Peak]:
    return [peak for peak in peaks(trace) if _temp_bytes(peak) >= least_bytes]


def _temp_bytes(peak: Peak) -> float:
    stated = peak.figures.temp_bytes
    return stated if stated >= 0 else peak.bytes_of(Role.KEPT, Role.TEMPORARY)


def _headline(trace: Trace, peak: Peak) -> str:
    return f"{clip(peak.function)} needs {wording.need(trace, peak)}: {wording.parts(peak)}."


def _row(trace: Trace, group: list[Held], whole: float) -> Row:
    lead, more = group[0], f" +{len(group) - 1:,}" if len(group) > 1 else ""
    text = f"{code(lead.shape)} {lead.op}{more}"
    if lead.role is Role.ARGUMENT:
        text = counted(len(group), "argument") if more else f"{code(lead.shape)} argument {lead.op}"
    return Row(_amounts(group, whole), text, trace.location(lead.frame))


def _amounts(group: list[Held], whole: float) -> list[str]:
    kept = total(one for one in group if one.kept_for_backward)
    return [size(total(group)), percent(total(group), whole), size(kept) if kept else ""]


def _layers(peak: Peak) -> list[str]:
    """Name the layers that keep most, at the first depth that tells any of them apart."""
    kept = [one for one in peak.buffers if one.kept_for_backward and one.scope and one.bytes > 0]
    for depth in range(1, max((one.scope.count("/") + 2 for one in kept), default=0)):
        layers = Counter[str]()
        for one in kept:
            layers["/".join(one.scope.split("/")[:depth])] += round(one.bytes)
        large = [x for x in layers.most_common() if x[1] >= SMALLEST_SHARE * peak.total_bytes]
        if len(large) > 1:
            return [f"Kept by layer: {listed((f'{code(x)} {size(n)}' for x, n in large), 4)}."]
    return []


def _highest(plan: MemoryPlan, count: int) -> Column:
    """Return the fullest position in each of `count` stretches of the schedule, the peak too."""
    totals = plan.levels.sum(axis=0)
    totals[plan.peak] = math.inf
    edges = np.linspace(0, len(totals), min(count, len(totals)) + 1).astype(np.int64).tolist()
    return np.array([first + totals[first:end].argmax() for first, end in pairwise(edges)])


def _chart(plan: MemoryPlan) -> list[Bar]:
    totals, count = plan.levels.sum(axis=0), len(plan.schedule)
    if count < MAX_BARS / 10:
        return []
    top = max(totals.max(), 1)
    return [
        Bar(totals[at] / top, "transfer", f"{size(totals[at])} at op {at + 1:,} of {count:,}", 0, 0)
        for at in _highest(plan, MAX_BARS).tolist()
    ]


def _program(trace: Trace, peak: Peak, page: Page) -> dict[str, object]:
    about = {
        "name": clip(peak.function),
        "total": peak.total_bytes,
        "headline": _headline(trace, peak),
    }
    about["remarks"] = wording.caveats(peak)
    if (plan := peak.plan) is None:
        return about | {"plan": None}
    positions = _highest(plan, min(MAX_POSITIONS, 2 * page.rows))
    spans = _spans(plan, positions, page)
    held = list(map(peak.held, spans))
    return about | {
        "plan": {
            "count": len(plan.schedule),
            "positions": positions,
            "peak": int(np.searchsorted(positions, plan.peak)),
            "levels": list(plan.levels[:, positions].astype(np.int64)),
            "turn": int(np.searchsorted(positions, plan.turn)),
            "first": _column([span.first for span in spans]),
            "last": _column([span.last for span in spans]),
            "bytes": np.array([one.bytes for one in held], np.float64),
            "band": _column([one.role for one in held]),
            "place": _column([page.place(one.frame) for one in held]),
            "inferred": _column([one.is_inferred for one in held]),
            "op": _column([page.text(one.op) for one in held]),
            "shape": _column([page.text(one.shape) for one in held]),
            "scope": _column([page.text(one.scope) for one in held]),
            "phase": _column([page.text(one.phase) for one in held]),
        }
    }


def _spans(plan: MemoryPlan, positions: Column, page: Page) -> list[Span]:
    """Return the largest buffers of the peak, and the largest of the other positions shown."""
    firsts = _column([span.first for span in plan.spans])
    lasts = _column([span.last for span in plan.spans])
    is_seen = np.searchsorted(positions, firsts) < np.searchsorted(positions, lasts, "right")
    is_at_peak = (firsts <= plan.peak) & (lasts >= plan.peak)
    groups = [np.flatnonzero(one).tolist() for one in (is_at_peak, is_seen & ~is_at_peak)]
    most = page.rows if page.is_full else page.rows // 2
    if not page.is_full and max(map(len, groups)) > most:
        page.left_out.append("the smaller buffers are summed")
    sizes = np.nan_to_num([span.bytes for span in plan.spans], nan=math.inf).tolist()
    rows = (row for group in groups for row in heapq.nlargest(most, group, sizes.__getitem__))
    return [plan.spans[row] for row in rows]


def _column(values: list[int]) -> Column:
    return np.array(values, np.int64)
