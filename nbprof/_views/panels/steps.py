"""Step times as a series, and the outliers by cause."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from nbprof._analysis.step_series import MIN_STEPS, Outlier, Series, series
from nbprof._model import CAUSES, Trace
from nbprof._units import counted, duration, percent
from nbprof._views.panels.panel import MAX_BARS, Bar, Panel, Row

MAX_CAUSES = 5
SMALLEST_SHARE = 0.02  # Of the longest delay, for another cause to be worth a row.
CHART_RANGE = 4  # Times the usual step. Longer ones are cut, or the usual would not show.

_MEANINGS = {
    "step": "The longest step that had this cause",
    "took": "That step's time",
    "steps": "How many outliers had this cause",
    "extra": "Their time beyond the usual, together",
    "cause": "",
}


def steps_panel(trace: Trace) -> Panel | None:
    steps = trace.steps
    if len(steps) < MIN_STEPS:
        return None
    found = series(trace)
    low, median, high = np.percentile(steps.wall_ns, [5, 50, 95])
    headline = (
        f"The median is {duration(median)}, and 90% took {duration(low)} to {duration(high)}."
    )
    if count := len(found.outliers):
        extra_ns = float((steps.wall_ns - found.usual_ns)[found.outliers].sum())
        share = percent(extra_ns, steps.wall_ns.sum())
        headline += f" {counted(count, 'outlier')} added {duration(extra_ns)} ({share})."
    else:
        headline += " None stands out."
    return Panel("Steps", headline, _chart(trace, found), False, _MEANINGS, _rows(trace, found), [])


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
    worst, steps = group[0], trace.steps
    numbers = [str(steps.number[worst.row]), duration(steps.wall_ns[worst.row])]
    numbers += [f"{len(group):,}", duration(_extra_ns(group))]
    return Row(numbers, worst.text, trace.location(worst.frame) if worst.frame >= 0 else None)


def _chart(trace: Trace, found: Series) -> list[Bar]:
    """Each bar stands for some steps: for the longest outlier among them, or else their median."""
    steps, bars = trace.steps, []
    top_ns = max(min(steps.wall_ns.max(), CHART_RANGE * found.usual_ns.max()), 1)
    texts = {outlier.row: f": {outlier.text}" for outlier in found.explained}
    edges = np.unique(np.linspace(0, len(steps), MAX_BARS + 1).astype(np.int64)).tolist()
    for first, last in pairwise(edges):
        among = np.arange(*np.searchsorted(found.outliers, [first, last]))
        if len(among):
            worst = among[steps.wall_ns[found.outliers[among]].argmax()]
            first, kind = int(found.outliers[worst]), found.kinds[worst]
            last, ns, tone = first + 1, steps.wall_ns[first], CAUSES[kind] if kind >= 0 else "sync"
        else:
            ns, tone = np.median(steps.wall_ns[first:last]), "span"
        label = f"Step {steps.number[first]} took {duration(ns)}{texts.get(first, '')}"
        if last - first > 1:
            label = (
                f"Steps {steps.number[first]} to {steps.number[last - 1]}: median {duration(ns)}"
            )
        times = int(steps.start_ns[first]), int(steps.end_ns[last - 1])
        bars.append(Bar(min(float(ns / top_ns), 1), tone, label.replace("`", ""), *times))
    return bars
