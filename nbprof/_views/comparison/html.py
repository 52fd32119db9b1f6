"""A comparison of variants as static HTML, which survives an untrusted notebook."""

import numpy as np

from nbprof._views.comparison.summary import Row, Summary
from nbprof._views.markup import (
    COLOURS,
    INKS,
    MUTED,
    RULE,
    SMALL,
    VERMILION,
    Html,
    box,
    prose,
    tag,
    title,
)

_BINS = 80
_HEIGHT_PX = 30


def render(summary: Summary) -> str:
    edge = f"margin-top:6px;padding:2px 8px;border-left:3px solid {VERMILION}"
    return box(
        "nbprof-comparison",
        title(summary.title, summary.direction),
        tag("div", summary.method, style=SMALL),
        *(tag("div", prose(failure), style=edge) for failure in summary.failures),
        *(_variant(row, summary.axis) for row in summary.rows),
        *(tag("div", prose(note), style=f"margin-top:6px;{SMALL}") for note in summary.notes),
    )


def _variant(row: Row, axis: list[str]) -> Html:
    ink = INKS[row.direction]
    words = [
        tag("b", row.name),
        tag("span", row.verdict, style=f"color:{ink}"),
        tag("span", row.interval, style=MUTED),
    ]
    figures = [
        tag("span", tag("span", f"{name} ", style=MUTED), value)
        for name, value in row.figures.items()
        if value != "unknown" or row.positions
    ]
    result = prose(row.result)
    return tag(
        "div",
        tag("div", *map(_unbroken, words)),
        tag("div", *map(_unbroken, figures), style="font-size:12px"),
        tag("div", result, style=f"font-size:12px;color:{VERMILION}" if row.differs else SMALL),
        _histogram(row, ink if row.direction else COLOURS["dispatch"]) if row.positions else "",
        _axis(axis) if row.positions else "",
        style="margin-top:10px",
    )


def _unbroken(part: Html) -> Html:
    return tag("span", part, style="display:inline-block;margin-right:14px")


def _histogram(row: Row, ink: str) -> Html:
    counts, _ = np.histogram(row.positions, _BINS, (0, 1))
    bars, width, last = [], 100 / _BINS, -1
    for at in np.flatnonzero(counts).tolist():
        px = max(round(_HEIGHT_PX * counts[at] / counts.max()), 1)
        place = f"margin-left:{(at - last - 1) * width}%;margin-top:{_HEIGHT_PX - px}px"
        style = f"float:left;width:{width}%;height:{px}px;{place};background-color:{ink}"
        bars.append(tag("div", style=style))
        last = at
    style = f"height:{_HEIGHT_PX}px;margin-top:2px;overflow:hidden;border-bottom:{RULE}"
    return tag("div", *bars, style=style, title="How many rounds took each time, on a log scale")


def _axis(labels: list[str]) -> Html:
    cells = (
        tag("div", label, style=f"float:left;width:33.3%;text-align:{side}")
        for label, side in zip(labels, ("left", "center", "right"), strict=True)
    )
    return tag("div", *cells, style=f"overflow:hidden;font-size:11px;{MUTED}")
