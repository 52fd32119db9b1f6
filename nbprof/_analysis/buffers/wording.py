"""How the report and the findings speak of a program's memory."""

import math

from nbprof._analysis.buffers.fit import Fit
from nbprof._analysis.buffers.peaks import Peak
from nbprof._analysis.work import device_count
from nbprof._model import Trace
from nbprof._program.memory.plan import Role
from nbprof._units import percent, size

_WORTH_NAMING = 0.02  # Of the peak.
_PARTS = {
    "of arguments": (Role.ARGUMENT,),
    "kept for the backward pass": (Role.KEPT,),
    "of temporaries": (Role.TEMPORARY,),
    "for results": (Role.RESULT, Role.RESERVED),
}


def need(trace: Trace, peak: Peak) -> str:
    """Say how much a program needs, as in `48 MB on each device`."""
    about = "" if peak.figures.total_bytes >= 0 else "about "
    return about + size(peak.total_bytes) + " on each device" * (device_count(trace) > 1)


def room(fit: Fit) -> str:
    """Say how much of a target's memory a program may use."""
    share = percent(fit.limit_bytes, fit.memory_bytes)
    text = f"JAX takes {size(fit.limit_bytes)} of a device's {size(fit.memory_bytes)} ({share})."
    if fit.constant_bytes >= _WORTH_NAMING * fit.memory_bytes:
        text += f" The program's constants take {size(fit.constant_bytes)} besides."
    return text


def parts(peak: Peak) -> str:
    """Say what the peak is made of, as in `40 MB of temporaries and 8.0 MB of arguments`."""
    if peak.plan is None:
        return f"{size(peak.figures.temp_bytes)} of it for temporaries"
    sizes = {words: peak.bytes_of(*roles) for words, roles in _PARTS.items()}
    if sizes["kept for the backward pass"] >= _WORTH_NAMING * peak.total_bytes:
        sizes["of other temporaries"] = sizes.pop("of temporaries")
    sizes["that no buffer explains"] = peak.unexplained_bytes
    named = [words for words in sizes if sizes[words] >= _WORTH_NAMING * peak.total_bytes]
    *first, last = (f"{size(sizes[x])} {x}" for x in sorted(named, key=lambda x: -sizes[x]))
    return f"{', '.join(first)} and {last}" if first else last


def caveats(peak: Peak) -> list[str]:
    """Say how far the buffers can be trusted."""
    if (plan := peak.plan) is None:
        return ["nbprof could not follow this program's schedule, so its buffers are unknown."]
    found, gap = [], peak.unexplained_bytes
    if math.isnan(gap):
        found.append("XLA gave no total to check these buffers against.")
    elif abs(gap) >= _WORTH_NAMING * peak.total_bytes:
        sums = f"The buffers add up to {size(peak.explained_bytes)}"
        sums += f", and XLA's own total is {size(peak.total_bytes)}."
        if gap > 0 and plan.is_assigned:
            found.append(f"{sums} The rest is in gaps that XLA leaves between them.")
        else:
            found.append(sums if peak.is_explained else f"{sums} Do not rely on the list.")
    if not plan.is_assigned:
        found.append("XLA did not say which buffers share memory, so that is estimated.")
    if any(math.isnan(span.bytes) for span in plan.spans):
        found.append("Buffers of a type that nbprof does not know are left out of the sums.")
    if (constants := plan.lifetimes.constant_bytes) >= _WORTH_NAMING * peak.total_bytes:
        found.append(
            f"Constants, such as arrays that the function closes over, take {size(constants)} "
            "besides, for as long as the program exists."
        )
    return found
