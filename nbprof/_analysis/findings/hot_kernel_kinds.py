"""What the kernels of a hot line are. Whether their work is needed, no profile can tell."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings import hot_kernel_bounds
from nbprof._analysis.findings.wording import code, listed
from nbprof._analysis.instructions.naming import descriptions, instruction_of
from nbprof._model import Location, Trace
from nbprof._model.table import Column
from nbprof._program.describe import without_shapes
from nbprof._units import duration, percent, rate, size

# A tiny kernel's data fits the first cache of any processor, and it does a few FLOPs for each byte
# of that at most. These are sizes, so that a slow machine does not change what is tiny.
TINY_BYTES = 32 * 1024
TINY_FLOPS = 4 * TINY_BYTES

_COMMUNICATION, _TINY, _COPIES, _PRODUCTS = "communication", "tiny", "copies", "products"
_SHARED = "shared"
_CALLBACKS = ("debug_callback", "debug_print", "pure_callback", "io_callback")
_MOVES = (
    *("transpose", "concatenate", "pad", "broadcast", "reverse", "fusion"),
    *("slice", "dynamic-slice", "dynamic-update-slice"),
)
_NOT_KNOWN = "nbprof cannot tell whether this work is needed."
_FIXES = {
    **dict.fromkeys(
        _CALLBACKS,
        "Each callback stops the program to run Python. Return the values instead, and use them "
        "after the call.",
    ),
    "sort": "If only the largest few are needed, use `jax.lax.top_k`. Else sort less often.",
    "while": (
        "To see which op is slow, profile the loop's body as a function of its own. If its passes "
        "are independent, use ops on whole arrays."
    ),
    _COMMUNICATION: (
        "Shard so that less data crosses between the devices, or do more work for each exchange."
    ),
    _TINY: (
        "Give each kernel more to do: batch independent problems with `jax.vmap`, or compute what "
        "does not depend on the carry for all passes at once, before the loop."
    ),
}
_DEPTHWISE_ON_CPU = (
    "XLA's CPU kernel for this is slow. On a CPU, write it as a sum of shifted slices of the "
    "input, each times one weight per channel."
)


class Explanation(NamedTuple):
    lead: int  # The kernel that stands for the line.
    cause: str
    fix: str


class _Work(NamedTuple):
    """Of some kernels, on all devices. What is unknown for any of them is NaN."""

    ns: float
    runs: float
    repeats: float  # The runs of the first one, for each call and device.
    flops: float
    bytes: float


def explain(trace: Trace, place: Location, costs: Column, shares: Column, ns: float) -> Explanation:
    """Describe the kernels of a line that costs `ns`.

    By site, `costs` has what each kernel adds to that, and `shares` how much of it is the line's.
    """
    sites, families = trace.sites, defaultdict[str, list[int]](list)
    for row in np.argsort(-costs, kind="stable")[: np.count_nonzero(costs)].tolist():
        families[_family(trace, row, shares[row])].append(row)
    family, members = max(families.items(), key=lambda pair: costs[pair[1]].sum())
    main, main_ns = np.array(members), float(costs[members].sum())
    # The largest kernel may lie in a scope that holds little else.
    in_scope = np.bincount(sites.scope[main], costs[main])[sites.scope[main]]
    lead, work = int(main[in_scope.argmax()]), _work(trace, main)
    name, [does] = trace.strings[sites.name[lead]], descriptions(trace, [lead])
    launcher = int(sites.launcher[lead]) if sites.launcher[lead] >= 0 else lead
    program, scope, shape = (
        trace.strings[text] for text in (sites.name[launcher], sites.scope[lead], sites.shape[lead])
    )
    what = listed(code(_main_op(trace, row)) for row in members)
    if family == _SHARED:
        what = f"its share of kernels that fuse several lines ({what})"
    cause = f"{percent(main_ns, ns)} of that is {what}"
    cause += "" if sites.eager[launcher] else f", inside {code(program)}"
    if trace.strings[sites.operation[lead]] == "while":
        shape = ""  # That of its whole state, which tells nothing.
    if where := [f"{word} {code(text)}" for word, text in (("at", scope), ("on", shape)) if text]:
        cause += f", most of all {' '.join(where)}"
    cause = f"{cause}. {_nature(family, work)}".strip()
    if lead in instruction_of(trace):
        which = "The kernel" if len(set(sites.name[main].tolist())) == 1 else "The main kernel"
        cause += f" {which} is {code(does)} ({name})."
    if main_ns < ns / 2:  # Advice for a small part would be taken for advice for the line.
        family = ""
    bound = _bound(trace, place, family, work)
    fix = _fix(trace, family, work, program, bound.fix)
    return Explanation(lead, f"{cause} {bound.cause}".strip(), fix)


def _bound(trace: Trace, place: Location, family: str, work: _Work) -> hot_kernel_bounds.Bound:
    if family == _TINY:
        return hot_kernel_bounds.Bound("Latency bounds them, and not compute or memory.")
    if family == _COMMUNICATION or family in _CALLBACKS:
        return hot_kernel_bounds.Bound()
    bound = hot_kernel_bounds.of_line(trace, place, _platform(trace))
    if not bound.cause and math.isnan(work.flops):
        return bound._replace(cause="Its FLOPs cannot be counted, so its limit is not known.")
    return bound


def _platform(trace: Trace) -> str:
    """An accelerator's profile may also name the host's CPU."""
    names = {trace.strings[device] for device in trace.tracks.device.tolist()} - {""}
    return min({name.partition(":")[0] for name in names} - {"cpu"}, default="cpu")


def _main_op(trace: Trace, row: int) -> str:
    """XLA's word for a kernel of many small ops tells nothing, so that goes by what it does."""
    sites = trace.sites
    name: str = trace.strings[sites.collective[row] or sites.operation[row] or sites.name[row]]
    if name in ("call", "fusion") and (does := descriptions(trace, [row])[0]):
        return without_shapes(does)
    return name


def _family(trace: Trace, row: int, share: float) -> str:
    sites = trace.sites
    operation: str = trace.strings[sites.operation[row]]
    if sites.collective[row]:
        return _COMMUNICATION
    # A fusion is named after its heaviest op, and a loop after the line that holds the others.
    if share < (1 - 1e-6 if operation == "while" else 0.5):
        return _SHARED
    if operation in _FIXES:
        return operation
    runs, flops = int(sites.count[row]), sites.flops[row]
    is_tiny = sites.moved_bytes[row] <= TINY_BYTES * runs and flops <= TINY_FLOPS * runs
    if is_tiny and _repeats(trace, row) > 1:
        return _TINY
    # A fusion is named after one of its ops, and the others may compute.
    if operation == "copy" or (operation in _MOVES and flops == 0):
        return _COPIES
    return _PRODUCTS if operation in ("dot", "convolution") else operation


def _repeats(trace: Trace, row: int) -> float:
    """Return how often a kernel ran for each call, at the least: all devices may have run it."""
    sites, launcher = trace.sites, trace.sites.launcher[row]
    if launcher < 0 or sites.count[row] < 0 or sites.count[launcher] <= 0:
        return math.nan
    devices = len(set(trace.tracks.device.tolist()) - {0}) or 1
    return float(sites.count[row] / sites.count[launcher] / devices)


def _work(trace: Trace, rows: Column) -> _Work:
    sites = trace.sites
    return _Work(
        ns=float(sites.device_ns[rows].sum()),
        runs=float(np.where(sites.count[rows] > 0, sites.count[rows], np.nan).sum()),
        repeats=_repeats(trace, int(rows[0])),
        flops=float(sites.flops[rows].sum()),
        bytes=float(sites.moved_bytes[rows].sum()),
    )


def _nature(family: str, work: _Work) -> str:
    """Say what kind of kernels these are, with the figures that are known."""
    in_loop = " in a compiled loop" if work.repeats > 1 else ""
    runs = f"{work.runs:,.0f} runs of {duration(work.ns / work.runs)}" if work.runs > 1 else ""
    if family == _COMMUNICATION:
        return "This is communication between devices."
    if family == "while":
        return "This is a compiled loop as a whole, and not one of the ops in its body."
    if family == _TINY:
        each = size(work.bytes / work.runs)
        return f"These are tiny kernels{in_loop}: {runs}, each on about {each}."
    if family == _COPIES:
        moved = f"{size(work.bytes)} read and written" if work.bytes > 0 else ""
        return _with_figures(f"These only move data{in_loop}, and compute nothing", runs, moved)
    if family == _PRODUCTS:
        speed = rate(work.flops / work.ns * 1e9, "FLOP") if work.flops > 0 < work.ns else ""
        return _with_figures(f"These are products{in_loop}", runs, speed and f"at {speed}")
    return _with_figures(f"It is{in_loop}", runs) if in_loop and family != _SHARED else ""


def _with_figures(statement: str, *figures: str) -> str:
    known = ", ".join(filter(None, figures))
    return f"{statement}: {known}." if known else f"{statement}."


def _fix(trace: Trace, family: str, work: _Work, program: str, from_roofline: str) -> str:
    if family == "depthwise-convolution" and _platform(trace) == "cpu":
        return _DEPTHWISE_ON_CPU
    if family in _FIXES:
        return _FIXES[family]
    if family == _COPIES:
        listing = code(f"Profile.hlo({program!r})")
        hint = "Why the data has to move is not known. To see what uses it, open the line in "
        hint += f"Source, or read {listing}."
        if work.repeats > 1:
            hint += (
                " Look for a large array in the loop's carry that is read after it is updated, "
                "or that the gradient needs from every pass."
            )
        return hint
    if from_roofline:
        return from_roofline
    if family == _PRODUCTS:
        return (
            f"{_NOT_KNOWN} Check that the shapes are what you expect, and that no other order or "
            "algorithm needs fewer FLOPs."
        )
    return f"{_NOT_KNOWN} Check the shapes, and try smaller inputs, fewer calls or a cheaper op."
