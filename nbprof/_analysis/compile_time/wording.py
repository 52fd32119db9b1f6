"""Words for the stages of builds and for their largest parts, for findings and the report."""

from nbprof._analysis.call_tree import short_name
from nbprof._analysis.compile_time.builds import STAGE_NAMES, Build
from nbprof._analysis.compile_time.trees import (
    LARGE_SHARE,
    Large,
    largest,
    size_tree,
    tracing_tree,
)
from nbprof._analysis.findings.wording import code, times
from nbprof._model import Trace
from nbprof._units import duration

MAIN_SHARE = 0.3  # Of a build, for its tracing, or else its ops, to be explained.


def stage_times(stages_ns: dict[str, float]) -> str:
    """Return the stages that took any time, as in `tracing 2 s, lowering 1 s, XLA 5 s`."""
    known = [(STAGE_NAMES[stage], ns) for stage, ns in stages_ns.items() if ns > 0]
    return ", ".join(f"{name} {duration(ns)}" for name, ns in known)


def slowest_traced(trace: Trace, build: Build) -> list[Large]:
    return largest(trace, tracing_tree(trace, build, LARGE_SHARE))


def largest_written(trace: Trace, build: Build) -> list[Large]:
    return largest(trace, size_tree(trace, build, LARGE_SHARE))


def function_of(trace: Trace, large: Large) -> str:
    library = trace.library(frame := large.part.frame)
    name = code(short_name(trace.location(frame).function))
    return f"{library}'s {name}" if library else name


def where(trace: Trace, large: Large) -> str:
    """Name a part together with the user's line that it is at, or beneath."""
    name = function_of(trace, large)
    if large.caller < 0:
        return name
    place = trace.location(large.caller)
    return f"{name} ({'beneath ' if trace.library(large.part.frame) else ''}{place})"


def repetition(large: Large) -> str:
    """Say how often a part was written into its program, or return ""."""
    if large.part.repeats > large.copies:
        return f"about {times(large.part.repeats)}"
    return times(large.copies) if large.copies else ""


def inside(trace: Trace, build: Build) -> str:
    """Return sentences on the parts that explain most of a build's longer stages, or ""."""
    sentences, traced_share = [], build.stages_ns["trace"] / max(build.total_ns, 1)
    for large in slowest_traced(trace, build)[:1] if traced_share >= MAIN_SHARE else ():
        spent = ("about " if large.part.estimated else "") + duration(large.part.amount)
        sentences.append(f"Tracing spent {spent} in {where(trace, large)}.")
    for large in largest_written(trace, build)[:1] if traced_share <= 1 - MAIN_SHARE else ():
        repeated = f", written {text}" if (text := repetition(large)) else ""
        count = f"{large.part.amount:,.0f} of its {build.operations:,.0f} ops"
        sentences.append(f"{count} come from {where(trace, large)}{repeated}.")
    return " ".join(sentences)
