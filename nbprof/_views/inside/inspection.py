"""The report's part on a program that never ran: its memory and work, in all and by line."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from nbprof._analysis.buffers.fit import Fit, fit
from nbprof._analysis.compile_time.builds import builds
from nbprof._analysis.instructions.ranking import ranked
from nbprof._analysis.time_bound import bounds_ns, has_bound, line_bounds_ns
from nbprof._analysis.work import Count, Work, device_count, inspected_lines, work_of
from nbprof._clipping import clip
from nbprof._model import Kind, Trace
from nbprof._program.saved import require_program
from nbprof._units import amount, counted, duration, percent, size
from nbprof._views.inside.page import Page
from nbprof._views.panels.panel import Panel, Row

MAX_LINES = 10
SMALLEST_SHARE = 0.005
_KERNELS = 8  # For each row that the page allows.
_MEANINGS = {
    "FLOPs": "In one call",
    "moved": "The bytes that its kernels read and write in one call",
    "at peak": "What it had made and is alive when the program holds most",
    "share": "Its largest share of the program's FLOPs, moved bytes or peak",
    "of": "",
}
_BOUND_MEANING = {"time bound": "A lower bound: the kernels listed on this line take longer"}
_BOUND = (
    "The lower bound is no estimate. It counts products and memory traffic at the GPU's published "
    "peaks, and nothing for launches, collectives, the L2 cache's share of the bytes, or loops and "
    "branches that the data decide."
)


def headline(trace: Trace, notes: list[str]) -> tuple[str, list[str]]:
    """Return what stands in place of the wall time, and of the counts beside it.

    The marks on them are explained in `notes`.
    """
    sites, known = trace.sites, fit(trace)
    name = clip(trace.strings[sites.name[sites.kind == Kind.OP][0]])
    if known and known.peak is None:
        return f"Too large for {known.label}", [f"XLA could not compile {name}"]
    whole, devices = _whole(trace), device_count(trace)
    memory = "unknown" if math.isnan(whole.peak_bytes) else f"{size(whole.peak_bytes)} of"
    flops = shown(whole.flops, "FLOP") or "no FLOPs"
    memory, flops = f"{memory} memory", "unknown FLOPs" if flops == "unknown" else flops
    notes += legend([whole.flops, whole.moved])
    if devices > 1:
        memory, flops = f"{memory} on each of {devices:,} devices", f"{flops} in all"
    title = f"{memory}, {flops}"
    counts = [f"one call of {name}, not run", counted(len(ranked(trace)), "kernel")]
    if known:
        title, counts = _fitting(known, devices), [flops, *counts]
    if has_bound(trace):
        notes.append(_BOUND)
        if ns := bounds_ns(trace).sum():
            counts.insert(1, f"at least {duration(ns)} (a lower bound)")
    if ns := sum(build.total_ns for build in builds(trace)):
        counts.append(f"compiled in {duration(ns)}")
    return title, counts


def _fitting(known: Fit, devices: int) -> str:
    answer = "Fits" if known.fits else "Does not fit"
    need = f"{size(known.needed_bytes)} of {size(known.limit_bytes)}"
    each = " on each" if devices > 1 else ""
    return f"{answer} {known.label}: it needs {need}{each}"


def shown(count: Count, unit: str) -> str:
    """Return a count with the marks that `legend` explains, or "" if it is nothing."""
    if not count.known:
        return "unknown" if count.is_partial else ""
    text = size(count.known) if unit == "B" else amount(count.known, unit)
    return ("≥" if count.is_partial else "") + text + ("*" if count.is_open else "")


def legend(counts: Iterable[Count]) -> Iterator[str]:
    counts = list(counts)
    if any(count.is_partial for count in counts):
        yield "≥ leaves out work that has no count, such as that of a callback or a collective."
    if any(count.is_open for count in counts):
        yield "* counts one pass of each loop whose length the data decide, and each branch once."


def panel(trace: Trace) -> Panel | None:
    if not trace.is_inspection or not (lines := inspected_lines(trace)):
        return None
    whole, rest, rows = _whole(trace), Work(), list[Row]()
    bounds = _bounds(trace)
    for frame, work in lines.items():
        share, of = _largest_share(work, whole)
        if len(rows) < MAX_LINES and share >= SMALLEST_SHARE:
            rows.append(
                Row([*_amounts(work), *bounds(frame), percent(share, 1)], of, trace.location(frame))
            )
        else:
            rest.add(work)
    if others := len(lines) - len(rows):
        rows.append(Row([*_amounts(rest), *bounds(None), ""], counted(others, "other line"), None))
    moved = shown(whole.moved, "B")
    text = f"one call moves {moved} from and to memory." if whole.moved.known else "in one call."
    return Panel("Lines", text, [], False, _meanings(trace), rows, [])


def document(trace: Trace, page: Page) -> object:
    if not trace.is_inspection:
        return None
    is_refused = (known := fit(trace)) and known.peak is None
    whole, sites, bounds = Work() if is_refused else _whole(trace), trace.sites, _bounds(trace)
    kernels = ranked(trace)[: _KERNELS * page.rows if not page.is_full else None]
    if len(kernels) < len(ranked(trace)):
        page.left_out.append(f"the work of {len(kernels):,} kernels is listed")
    lines = [
        {"place": page.place(frame), "amounts": [*_amounts(work), *bounds(frame)]}
        | {"share": share, "of": of}
        for frame, work in list(inspected_lines(trace).items())[: page.rows]
        for share, of in [_largest_share(work, whole)]
    ]
    return {
        "meanings": _meanings(trace),
        "lines": lines,
        "kernels": {
            "site": kernels,
            "flops": sites.flops[kernels],
            "moved": sites.moved_bytes[kernels],
            "runs": np.asarray(sites.count[kernels]),
            "bound": bounds_ns(trace)[kernels] if has_bound(trace) else np.zeros(len(kernels)),
        },
    }


def line_shares(trace: Trace) -> dict[int, float]:
    lines = inspected_lines(trace) if trace.is_inspection else {}
    return {frame: _largest_share(work, _whole(trace))[0] for frame, work in lines.items()}


def _whole(trace: Trace) -> Work:
    require_program(trace)
    return work_of(trace)[0].whole.on(device_count(trace))


def _meanings(trace: Trace) -> dict[str, str]:
    items = list(_MEANINGS.items())
    return dict(items[:3]) | (_BOUND_MEANING if has_bound(trace) else {}) | dict(items[3:])


def _bounds(trace: Trace) -> Callable[[int | None], list[str]]:
    """Return what gives a line's cell for its bound, or no cell if there is no target."""
    if not has_bound(trace):
        return lambda frame: []
    texts: dict[int | None, str] = {
        frame: f"≥{duration(ns)}" for frame, ns in line_bounds_ns(trace).items() if ns >= 1
    }
    return lambda frame: [texts.get(frame, "")]


def _amounts(work: Work) -> list[str]:
    held = size(work.peak_bytes) if work.peak_bytes else ""
    return [shown(work.flops, "FLOP"), shown(work.moved, "B"), held]


def _largest_share(work: Work, whole: Work) -> tuple[float, str]:
    return max((share, name) for name, share in work.shares_of(whole).items())
