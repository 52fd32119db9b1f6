"""Where the NaN or the infinity that reached a result was born."""

from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.nan_birth import Birth
from nbprof._analysis.findings.nan_causes import explain
from nbprof._analysis.findings.nan_functions import is_in_derivative
from nbprof._analysis.findings.wording import code, related
from nbprof._model import Location, Trace

MAX_FINDINGS = 5
# The check waits for every call and reads its outputs, which is time of just these kinds.
DISTORTED = ("eager-loop", "host-sync", "python", "transfer")
NOTE = (
    "Times are distorted: the check waits for each call and reads its outputs. Profile without "
    "it for true times, and for findings about eager loops, syncs, transfers and Python."
)
SOUGHT = {"nan": "NaN", "inf": "infinity", "any": "NaN or infinity"}


def findings(trace: Trace) -> list[Finding]:
    """Return a finding for each line, the earliest first. Masks come last."""
    births = [_birth(trace, row) for row in range(len(trace.origins))]
    by_line: dict[tuple[str, int, str], Finding] = {}
    reached = [birth for birth in births if birth.results]
    for birth in sorted(reached, key=lambda birth: birth.is_mask or birth.source == "unknown"):
        finding = _finding(birth, trace.check)
        place = finding.location
        by_line.setdefault((place.file, place.line, birth.argument), finding)
    return list(by_line.values())[:MAX_FINDINGS]


def message(finding: Finding) -> str:
    """Return a finding as the text of an error."""
    place = finding.location
    others = "".join(f"\nSee also {at}: {at.code}" for at in finding.related)
    return f"{finding.title}\n{place}: {place.code}\n{finding.cause}\nFix: {finding.fix}{others}"


def _finding(birth: Birth, check: str) -> Finding:
    # An infinity that turned into NaN is to blame if the check is about infinities too, and in a
    # gradient, where the NaN is only the chain rule's product of it.
    parent = birth.parent
    in_gradient = birth.backward or (parent and (parent.is_slope or is_in_derivative(parent)))
    blames_parent = parent and not parent.is_mask and (check == "any" or in_gradient)
    guilty = parent if parent and blames_parent else birth
    title, cause, fix = explain(birth, guilty)
    return Finding(
        kind="nan",
        location=guilty.location,
        related=related(
            guilty.location,
            birth.location,
            parent.location if parent else None,
            birth.discarded_at,
            *guilty.callers,
            birth.result,
        ),
        seconds=None,
        count=birth.results,
        title=title,
        cause=" ".join(filter(None, [cause, _when(guilty)])),
        fix=fix,
    )


def _when(birth: Birth) -> str:
    passes = [f"at index {at:,} of the loop" for at in birth.iterations[-1:]]
    passes += [f"at index {at:,} of the loop around it" for at in birth.iterations[-2::-1]]
    if birth.call_number > 1:
        what = "this op" if birth.eager else f"{code(birth.call)} from {birth.called_at}"
        passes.append(f"in call {birth.call_number:,} of {what}")
    return f"It happened {', '.join(passes)}." if passes else ""


def _birth(trace: Trace, row: int, *, feeds_gradient: bool = False) -> Birth:
    origins = trace.origins

    def text(name: str) -> str:
        return trace.strings[int(getattr(origins, name)[row])]

    def line(name: str) -> Location:
        return trace.location(trace.line_of(int(getattr(origins, name)[row])))

    stack, parent = int(origins.stack[row]), int(origins.parent[row])
    path, users = trace.path(stack), trace.user_path(stack)
    inside = path[len(path) - path[::-1].index(users[-1]) :] if path else ()
    backward = bool(origins.backward[row])
    return Birth(
        source=text("source"),
        value=text("value"),
        location=line("stack"),
        callers=tuple(map(trace.location, users[-2::-1])),
        library=trace.location(path[-1]) if path and path[-1] != users[-1] else None,
        package=trace.library(inside[0]) if inside else "",
        entered=_public_name(trace, inside),
        feeds_gradient=feeds_gradient,
        operation=text("operation"),
        function=text("function"),
        backward=backward,
        operands=tuple(text("operands").split()),
        detail=text("detail"),
        dtype=text("dtype"),
        shape=text("shape"),
        index=text("index"),
        count=int(origins.count[row]),
        size=int(origins.size[row]),
        iterations=tuple(map(int, text("iterations").split())),
        call=text("call"),
        eager=bool(origins.eager[row]),
        call_number=int(origins.call_number[row]),
        called_at=line("call_stack"),
        parent=_birth(trace, parent, feeds_gradient=backward) if 0 <= parent < row else None,
        discarded=bool(origins.discarded[row]),
        discarded_at=line("discarded_at"),
        results=int(origins.results[row]),
        result=line("result"),
    )


def _public_name(trace: Trace, frames: tuple[int, ...]) -> str:
    """Name the outermost of a library's functions that a user would know: no wrapper or helper."""
    for frame in frames:
        name = trace.location(frame).function.partition(".<locals>")[0].removesuffix(".__call__")
        is_wrapper = name.startswith("_") or "wrap" in name or name == "chain"
        if name.replace(".", "").isidentifier() and not is_wrapper:
            return name
    return ""
