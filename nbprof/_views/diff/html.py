"""A comparison as static HTML, which survives an untrusted notebook."""

from nbprof._views.diff.rows import Row, Table
from nbprof._views.diff.summary import Outcome, Summary
from nbprof._views.markup import (
    INKS,
    MONO,
    MUTED,
    SMALL,
    Html,
    box,
    cell,
    code_cell,
    heading,
    prose,
    table,
    tag,
    title,
)

_FOLDED = {"op": "Ops", "branch": "Branches"}


def render(summary: Summary) -> str:
    return box(
        "nbprof-diff",
        title(summary.title, summary.direction),
        *(tag("div", prose(text)) for text in summary.times),
        tag("div", " · ".join(summary.counts), style=MUTED),
        *(tag("div", text) for text in summary.programs),
        *map(_outcome, summary.findings),
        *map(_section, summary.tables),
        *(tag("div", prose(note), style=f"margin-top:4px;{SMALL}") for note in summary.notes),
    )


def _outcome(outcome: Outcome) -> Html:
    ink = INKS[outcome.direction]
    word = tag("b", f"{outcome.word}: ", style=f"color:{ink}")
    return tag(
        "div",
        tag("div", word, prose(outcome.title), tag("span", f" {outcome.remark}", style=MUTED)),
        tag(
            "div",
            tag("span", f"{outcome.place} ", style=MUTED),
            tag("span", outcome.code, style=MONO),
        ),
        style=f"margin-top:6px;padding:2px 8px;border-left:3px solid {ink};word-break:break-word",
    )


def _section(shown: Table) -> Html:
    name, rows = shown.name, shown.rows
    largest = max((value for row in rows for value in row[:2] if value > 0), default=1)
    is_noisy = any(row.change == "≈" for row in rows)
    header = [
        *(heading(side, shown.meaning) for side in ("before", "after")),
        heading(""),
        heading(shown.change, "≈ is within the noise" if is_noisy else "", left=True),
        *map(heading, shown.details),
        heading(name, left=True),
        heading(""),
    ]
    body = table(header, [_row(row, largest) for row in rows])
    if name not in _FOLDED:
        return tag("div", body, style="margin:8px 0")
    label = tag("summary", _FOLDED[name], style="cursor:pointer;font-size:12px")
    return tag("details", label, body)


def _row(row: Row, largest: float) -> list[Html]:
    ink = INKS[row.direction]
    bars = [
        tag("div", style=f"height:5px;margin:1px 0;width:{px:.0f}px;background-color:{colour}")
        for value, colour in [(row.before, "rgba(128,128,128,0.4)"), (row.after, ink)]
        for px in [max(90 * value / largest, 1) if value > 0 else 0]
    ]
    remark = [tag("div", row.remark, style=MUTED)] * bool(row.remark)
    return [
        *(cell(tag("div", time, style="min-width:52px")) for time in row.texts),
        cell(tag("div", *bars, style="width:90px"), left=True),
        cell(tag("div", row.change, style=f"min-width:76px;color:{ink}"), left=True),
        *(cell(tag("div", text, style="min-width:84px")) for text in row.details),
        cell(row.name, left=True),
        code_cell(row.code, *remark) if row.code or remark else cell(style="width:100%"),
    ]
