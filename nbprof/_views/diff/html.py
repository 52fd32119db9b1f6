"""A comparison as static HTML, which survives an untrusted notebook."""

from collections.abc import Sequence

from nbprof._views.diff.rows import Row, Table
from nbprof._views.diff.summary import Outcome, Summary
from nbprof._views.markup import INKS, MONO, MUTED, SMALL, Html, box, prose, tag, title

_FOLDED = {"op": "Ops", "branch": "Branches"}
_LABEL_PX = 220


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
    name_px = min(8 * max((len(row.name) for row in rows), default=0), _LABEL_PX)
    noise = "≈ is within the noise" if any(row.change == "≈" for row in rows) else ""
    header = _columns(
        [tag("span", side, title=shown.meaning) for side in ("before", "after")],
        [],
        tag("span", shown.change, title=noise),
        shown.details,
        [name],
    )
    body = tag(
        "div",
        tag("div", header, style=MUTED),
        *(_row(row, largest, name_px) for row in rows),
        style="font-size:12px",
    )
    if name not in _FOLDED:
        return tag("div", body, style="margin:8px 0")
    label = tag("summary", _FOLDED[name], style="cursor:pointer;font-size:12px")
    return tag("details", label, body)


def _row(row: Row, largest: float, name_px: int) -> Html:
    ink = INKS[row.direction]
    bars = [
        tag("div", style=f"height:5px;margin:2px 0;width:{share:.0f}%;background-color:{colour}")
        for value, colour in [(row.before, "rgba(128,128,128,0.4)"), (row.after, ink)]
        for share in [max(100 * value / largest, 2) if value > 0 else 0]
    ]
    label = [
        tag("span", f"{row.name} ", style=f"display:inline-block;min-width:{name_px}px"),
        tag("span", row.code, style=MONO),
        tag("div", row.remark, style=MUTED),
    ]
    change = tag("span", row.change, style=f"color:{ink}")
    return _columns(row.texts, bars, change, row.details, label)


def _columns(
    sides: Sequence[str], bars: list[Html], change: Html, details: list[str], label: Sequence[str]
) -> Html:
    """Lay a row out with floats, so that in a narrow pane its label moves beneath its figures.

    A table would push the label out of sight, and an untrusted notebook allows no style sheet.
    """

    def column(*children: str, width: str, side: str = "right") -> Html:
        style = f"float:left;min-height:1px;margin-right:7px;text-align:{side};{width}"
        return tag("div", *children, style=style)

    return tag(
        "div",
        *(column(text, width="min-width:60px") for text in sides),
        column(*bars, width="width:9%"),
        column(change, width="min-width:78px", side="left"),
        *(column(text, width="min-width:84px;padding-right:6px") for text in details),
        tag("div", *label, style=f"overflow:hidden;min-width:{_LABEL_PX}px;word-break:break-word"),
        style="overflow:hidden;padding:3px 0;border-bottom:1px solid rgba(128,128,128,0.15)",
    )
