"""The report's part on what lines became: their kernels, and the ops in each."""

import math
from collections import defaultdict
from contextlib import suppress

import numpy as np

from nbprof._analysis.instructions.naming import descriptions, instruction_of
from nbprof._analysis.instructions.ranking import ranked, weights
from nbprof._analysis.instructions.rows import Kernel, instructions
from nbprof._analysis.lines import ESTIMATED_SHARE, line_frames
from nbprof._model import Trace
from nbprof._program.describe import opcode_of
from nbprof._program.graph import UNEXPECTED
from nbprof._units import amount, counted, duration, percent, size
from nbprof._views.inside.kernel_details import KernelDetails
from nbprof._views.inside.page import Page
from nbprof._views.panels.panel import Panel, Row

MAX_ROWS = 5
# Of the wall time: for the kernels to get a panel, and for a row of it.
PANEL_SHARE, ROW_SHARE = 0.2, 0.02
_GROUPED_KERNELS = 200
_MAX_OPS, _MAX_LINES = 4, 3
# For each row that the page allows: the kernels that are described, and the instructions in those
# that open. A kernel takes the room of a few itself.
_SITES, _ROOM, _FULL_ROOM, _KERNEL_ROOM = 8, 2, 40, 3
_ALWAYS_OPEN_SHARE = 0.05  # Of all kernels.


def panel(trace: Trace) -> Panel | None:
    """List the costliest kernels of compiled functions. A trace file has a list of its own."""
    known, sites, same_line = instruction_of(trace), trace.sites, line_frames(trace)
    if trace.origin or not known:
        return None
    is_shown = sites.listed & ~sites.eager
    rows = [site for site in ranked(trace).tolist() if site in known and is_shown[site]]
    groups = defaultdict[tuple[int, str], list[int]](list)
    first = rows[:_GROUPED_KERNELS]
    for site, does in zip(first, descriptions(trace, first), strict=True):
        groups[same_line[trace.line_of(int(sites.stack[site]))], does].append(site)
    shares = trace.derived(weights) if trace.is_inspection else sites.cost_ns / (trace.wall_ns or 1)
    large = [item for item in groups.items() if shares[item[1]].sum() >= ROW_SHARE]
    large = sorted(large, key=lambda item: -shares[item[1]].sum())[:MAX_ROWS]
    if not large or shares[rows].sum() < PANEL_SHARE:
        return None
    meanings = {"device": "Time in these kernels. ~ is estimated.", "runs": ""}
    if trace.is_inspection:
        meanings = {"FLOPs": "In one call", "bytes": "Read and written in one call", "runs": ""}
    return Panel(
        title="Kernels",
        headline=f"what the costliest of {len(rows):,} do" if len(rows) > 1 else "what it does",
        chart=[],
        is_on_timeline=False,
        meanings=meanings | {"kernel": ""},
        rows=[
            Row(_figures(trace, members), _named(trace, does, members), trace.location(frame))
            for (frame, does), members in large
        ],
        remarks=next(filter(None, (_inside(trace, members[0]) for _, members in large)), []),
    )


def _figures(trace: Trace, members: list[int]) -> list[str]:
    sites = trace.sites
    counts, ns = sites.count[members], sites.device_ns[members]
    runs = "unknown" if (counts < 0).any() else f"{counts.sum():,}"
    if trace.is_inspection:
        return [*_work(sites.flops[members].sum(), sites.moved_bytes[members].sum()), runs]
    is_estimated = (ns * sites.scaled[members]).sum() > ESTIMATED_SHARE * ns.sum()
    return [("~" if is_estimated else "") + duration(ns.sum()), runs]


def _work(flops: float, nbytes: float) -> list[str]:
    return [
        "unknown" if math.isnan(flops) else amount(flops, "FLOP"),
        "unknown" if math.isnan(nbytes) else size(nbytes),
    ]


def _named(trace: Trace, does: str, members: list[int]) -> str:
    name, *others = dict.fromkeys(trace.strings[name] for name in trace.sites.name[members])
    return f"{does} · {name}{f' and {len(others):,} more' if others else ''}"


def _inside(trace: Trace, site: int) -> list[str]:
    """Say which ops a kernel holds, if it has several, and which lines share it."""
    if (kernel := _kernel(trace, site)) is None or len(ops := instructions(trace).of(kernel)) < 2:
        return []
    costliest = sorted((op for op in ops if op.share > 0), key=lambda op: -op.share)
    alike = defaultdict[str, float](float)
    for op in costliest:
        alike[f"{opcode_of(op.op)} {op.op.shape}"] += op.share
    largest = sorted(alike, key=lambda what: -alike[what])[:_MAX_OPS]
    listed = ", ".join(f"{what} {percent(alike[what], 1)}" for what in largest)
    name = trace.strings[trace.sites.name[site]]
    text = f"`{name}` holds {counted(len(ops), 'op')}. Their estimated shares: {listed}"
    text += ", …" if len(alike) > _MAX_OPS else "."
    if len(frames := list(dict.fromkeys(op.frame for op in costliest))) > 1:
        lines = ", ".join(str(trace.location(frame)) for frame in frames[:_MAX_LINES])
        text += f" They come from {lines}{', …' if len(frames) > _MAX_LINES else '.'}"
    return [f"{text} `Profile.instructions()` has every op."]


def _kernel(trace: Trace, site: int) -> Kernel | None:
    program, name = instruction_of(trace).get(site, (None, ""))
    op = program and program.module.graph.instructions.get(name)
    return Kernel(program, op, site, int(trace.sites.launcher[site])) if program and op else None


def document(trace: Trace, page: Page) -> object:
    sites = ranked(trace)[: None if page.is_full else _SITES * page.rows].tolist()
    if not any(does := descriptions(trace, sites)):
        return None
    known, details = instruction_of(trace), KernelDetails(trace, page)
    room, shares = page.rows * (_FULL_ROOM if page.is_full else _ROOM), trace.derived(weights)
    for site in _each_line_first(trace, [site for site in sites if site in known]):
        is_wanted = shares[site] >= _ALWAYS_OPEN_SHARE and len(details) < page.rows
        if (room > 0 or is_wanted) and (kernel := _kernel(trace, site)):
            needed = _KERNEL_ROOM + len(kernel.op.flattened())
            if needed <= room or is_wanted:
                room -= min(needed, page.rows // 4)  # One long loop must leave room for others.
                with suppress(*UNEXPECTED):
                    details.add(kernel)
    if len(details) < len(known):
        page.left_out.append(f"{len(details):,} of the {len(known):,} kernels open to their ops")
    elif details.is_cut and not page.is_full:
        page.left_out.append("large kernels show only their costliest ops")
    described = {
        "site": np.array(sites, np.int64),
        "does": np.array(list(map(page.text, does)), np.int64),
        "hasGraph": np.array([site in known for site in sites]),
    }
    return {"described": described, **details.document()}


def _each_line_first(trace: Trace, sites: list[int]) -> list[int]:
    """Put the costliest kernel of each line first, since opening a line shows that one."""
    lines = map(trace.line_of, trace.sites.stack[sites].tolist())
    firsts: dict[int, int] = {}
    for line, site in zip(lines, sites, strict=True):
        firsts.setdefault(line, site)
    shares = trace.derived(weights)
    return list(dict.fromkeys([*(s for s in firsts.values() if shares[s] >= 0.001), *sites]))
