"""Why a step of a merged trace was slow. Most processes only wait in it; one has the cause."""

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

from nbprof._analysis.merging.identity import named
from nbprof._model import Trace
from nbprof._model.trace import Part

if TYPE_CHECKING:
    from nbprof._analysis.step_series import Outlier, Series


def trace_back(
    trace: Trace, outliers: list["Outlier"], series: Callable[[Trace], "Series"]
) -> list["Outlier"]:
    """Return the outliers of `trace`, each with the cause that its processes give for that step."""
    by_step: defaultdict[int, list[tuple[Part, Outlier]]] = defaultdict(list)
    for part in trace.parts if outliers else ():
        for own in series(part.trace).explained:
            by_step[int(part.trace.steps.number[own.row])].append((part, own))
    return [_blamed(trace, one, by_step[int(trace.steps.number[one.row])]) for one in outliers]


def _blamed(trace: Trace, outlier: "Outlier", own: list[tuple[Part, "Outlier"]]) -> "Outlier":
    working = [pair for pair in own if pair[1].kind != "wait"]
    if not working:
        return outlier
    part, worst = max(working, key=lambda pair: pair[1].excess_ns)
    alike = [other.process for other, one in working if one.cause == worst.cause]
    where = f" in {named(alike)}" * (len(alike) < len(trace.parts))
    return outlier._replace(
        kind=worst.kind,
        cause=worst.cause + where,
        detail=worst.detail,
        frame=int(part.frames[worst.frame]),
    )
