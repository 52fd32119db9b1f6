"""Step times as a series, and the outliers by cause."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from nbprof._analysis.step_series import MIN_STEPS, Outlier, Series, series
from nbprof._analysis.step_times import StepTimes, step_times, stretches
from nbprof._model import CAUSES, Trace
from nbprof._units import counted, duration, percent
from nbprof._views.panels.panel import MAX_BARS, Bar, Panel, Row

MAX_CAUSES = 5
SMALLEST_SHARE = 0.02  # Of the longest delay, for another cause to be worth a row.
CHART_RANGE = 4  # Times the usual step. Longer ones are cut, or the usual would not show.

_NOTICEABLE_SHARE = 0.1  # Of the steps.
_MEANINGS = {
    "step": "The longest step that had this cause",
    "took": "That step's time, until its work was done. ~ is estimated.",
    "steps": "How many outliers had this cause",
    "extra": "Their time beyond the usual, together",
    "cause": "",
}


def steps_panel(trace: Trace) -> Panel | None:
    if len(trace.steps) < MIN_STEPS:
        return None
    times, found = step_times(trace), series(trace)
    is_known = ~np.isnan(times.wall_ns)
    if is_known.sum() < max(MIN_STEPS, len(is_known) / 2):
        headline = f"Their times are unknown. {_unknown(times)}"
        return Panel("Steps", headline, [], False, _MEANINGS, _rows(trace, found), [])
    about = _about(times.estimated[is_known].mean() > _NOTICEABLE_SHARE)
    low, median, high = (
        about + duration(ns) for ns in np.percentile(times.wall_ns[is_known], [5, 50, 95])
    )
    headline = f"The median is {median}, and 90% took {low} to {high}."
    if count := len(found.outliers):
        extra_ns = float((times.wall_ns - found.usual_ns)[found.outliers].sum())
        extra = _about(times.estimated[found.outliers].any()) + duration(extra_ns)
        share = percent(extra_ns, np.nansum(times.wall_ns))
        headline += f" {counted(count, 'outlier')} added {extra} ({share})."
    elif not len(found.suspects):
        headline += " None is known to stand out." if about else " None stands out."
    chart, remarks = _chart(trace, found), list(_remarks(trace, times, found))
    return Panel("Steps", headline, chart, False, _MEANINGS, _rows(trace, found), remarks)


def _about(is_estimated: object) -> str:
    return "~" if is_estimated else ""


def _unknown(times: StepTimes) -> str:
    count = counted(int(np.isnan(times.wall_ns).sum()), "step")
    return (
        f"The host ran ahead, and nothing saw when the work of {count} was done. Wait for the "
        "result right after the loop to see that."
    )


def _remarks(trace: Trace, times: StepTimes, found: Series) -> Iterator[str]:
    steps = trace.steps
    if np.nanmedian(times.lag_ns) > np.nanmedian(times.wall_ns):
        yield "The host runs ahead of the device, so each step counts until its work was done."
    if trace.origin and not (trace.slices.launch_ns >= 0).any():
        yield "These are the times that the file gives. It does not tell when their work was done."
    if np.isnan(times.wall_ns).any():
        yield _unknown(times)
    if len(rows := found.suspects):
        extra = duration(float((times.wall_ns - found.usual_ns)[rows].sum()))
        first, last = steps.number[rows[[0, -1]]]
        where = f"Near step {first}" if first == last else f"Between steps {first} and {last}"
        yield f"{where} the work took ~{extra} more than usual. It is not known in which step."
    if (count := int(times.estimated.sum())) > _NOTICEABLE_SHARE * len(steps) or (
        times.estimated[found.outliers].any()
    ):
        yield f"~ is estimated. The work of {counted(count, 'step')} began or ended unseen."


def _rows(trace: Trace, found: Series) -> list[Row]:
    groups: defaultdict[tuple[str, int], list[Outlier]] = defaultdict(list)
    for outlier in found.explained:
        groups[outlier.cause, outlier.frame].append(outlier)
    ranked = sorted(groups.values(), key=lambda group: -_extra_ns(group))
    # A compile dwarfs the rest, and every run has one.
    others = [group for group in ranked if group[0].kind != "compile"]
    least_ns = SMALLEST_SHARE * _extra_ns(others[0]) if others else 0
    shown = [group for group in ranked if _extra_ns(group) >= least_ns][:MAX_CAUSES]
    rows = [_row(trace, group) for group in shown]
    if rest := len(found.outliers) - sum(map(len, shown)):
        rows.append(Row(["", "", f"{rest:,}", ""], "others, which `Profile.steps()` lists", None))
    return rows


def _extra_ns(group: list[Outlier]) -> float:
    return sum(outlier.excess_ns for outlier in group)


def _row(trace: Trace, group: list[Outlier]) -> Row:
    worst, times = group[0], step_times(trace)
    took = _about(times.estimated[worst.row]) + duration(times.wall_ns[worst.row])
    extra = _about(any(times.estimated[one.row] for one in group)) + duration(_extra_ns(group))
    numbers = [str(trace.steps.number[worst.row]), took, f"{len(group):,}", extra]
    return Row(numbers, worst.text, trace.location(worst.frame) if worst.frame >= 0 else None)


def _chart(trace: Trace, found: Series) -> list[Bar]:
    """Each bar stands for some steps: for the longest outlier among them, or else their median."""
    numbers, times, bars = trace.steps.number, step_times(trace), []
    wall_ns, (starts, ends) = times.wall_ns, stretches(trace)
    top_ns = max(min(np.nanmax(wall_ns), CHART_RANGE * found.usual_ns.max()), 1)
    texts = {outlier.row: f": {outlier.text}" for outlier in found.explained}
    edges = np.unique(np.linspace(0, len(numbers), MAX_BARS + 1).astype(np.int64)).tolist()
    for first, last in pairwise(edges):
        among, tone = np.arange(*np.searchsorted(found.outliers, [first, last])), "span"
        if len(among):
            worst = among[wall_ns[found.outliers[among]].argmax()]
            first, kind = int(found.outliers[worst]), found.kinds[worst]
            last, tone = first + 1, CAUSES[kind] if kind >= 0 else "sync"
        known_ns = wall_ns[first:last][~np.isnan(wall_ns[first:last])]
        ns = float(np.median(known_ns)) if len(known_ns) else 0.0
        about = _about(times.estimated[first:last].mean() > _NOTICEABLE_SHARE)
        took = about + duration(ns) if len(known_ns) else "an unknown time"
        label = f"Step {numbers[first]} took {took}{texts.get(first, '')}"
        if last - first > 1:
            label = f"Steps {numbers[first]} to {numbers[last - 1]}: median {took}"
        stretch = int(starts[first]), int(ends[last - 1])
        bars.append(Bar(min(float(ns / top_ns), 1), tone, label.replace("`", ""), *stretch))
    return bars
