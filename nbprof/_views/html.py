"""The static layer of the report."""

from nbprof._analysis.call_tree import short_name
from nbprof._analysis.findings import Finding
from nbprof._analysis.lines import Line
from nbprof._analysis.unfold import Function
from nbprof._clipping import clip
from nbprof._units import counted, duration, percent
from nbprof._views.inside.threads import Beneath
from nbprof._views.manual import entry_for
from nbprof._views.markup import (
    COLOURS,
    MONO,
    MUTED,
    SMALL,
    VERMILION,
    Html,
    bar,
    box,
    cell,
    code_cell,
    heading,
    prose,
    swatch,
    table,
    tag,
)
from nbprof._views.panels import Panel, layout
from nbprof._views.summary import MEANINGS, Summary, cost_parts, include_hint, main_cause
from nbprof._views.verdict import is_waste, worth


def render(summary: Summary) -> str:
    sections = [part(summary) for part in (_headline, _findings, _split, _panels, _lines, _ops)]
    sections += map(_closed_panel if summary.is_timed else layout.as_html, summary.inside)
    sections += map(layout.as_html, filter(None, [summary.efficiency, *summary.rankings]))
    sections += map(_closed_panel, summary.device_tables)
    sections += [tag("div", prose(note), style=SMALL) for note in summary.notes]
    return box("nbprof", *sections)


def _headline(summary: Summary) -> Html:
    return tag(
        "div",
        tag("b", summary.title, style="font-size:16px;margin-right:10px"),
        tag("span", " · ".join(filter(None, [*summary.counts, summary.subject])), style=MUTED),
    )


def _findings(summary: Summary) -> Html:
    parts = [_finding(rank, each, summary.wall_ns) for rank, each in enumerate(summary.findings, 1)]
    if summary.other_findings:
        parts.append(tag("div", prose(summary.other_findings), style=SMALL))
    verdict = summary.verdict
    tick = tag("span", "✓ " if verdict.is_healthy else "", style=f"color:{COLOURS['transfer']}")
    title = tag("b", tick, verdict.title)
    parts.append(tag("div", title, " ", prose(verdict.text), style="margin-top:6px"))
    return tag("div", *parts, style="margin-bottom:10px")


def _finding(rank: int, finding: Finding, wall_ns: float) -> Html:
    place, amount = finding.location, worth(finding, wall_ns)
    related = ", ".join(clip(str(at)) for at in finding.related)
    entry = entry_for(finding)
    lines = [
        [tag("b", f"{rank}. ", prose(finding.title)), tag("span", f" {amount}", style=MUTED)],
        [
            tag("span", f"{clip(str(place))} ", style=MUTED),
            tag("span", clip(place.code), style=MONO),
        ],
        [prose(finding.cause)],
        [tag("b", "Fix: "), prose(finding.fix)] * bool(finding.fix),
        [tag("span", f"See also {related}", style=MUTED)] * bool(related),
        [tag("span", f"Manual: {entry.address}", style=MUTED)] if entry else [],
    ]
    edge = f"border-left:3px solid {VERMILION if is_waste(finding) else COLOURS['device']}"
    return tag(
        "div",
        *(tag("div", *line) for line in lines),
        style=f"margin-top:6px;padding:2px 8px;{edge};word-break:break-word",
    )


def _split(summary: Summary) -> Html:
    if not summary.wall_ns or not summary.causes_ns:
        return Html()
    causes = summary.causes_ns.items()
    parts = [(cause, ns / summary.wall_ns, f"{cause}: {duration(ns)}") for cause, ns in causes]
    legend = [
        tag(
            "span",
            swatch(cause),
            f"{cause} {duration(ns)} ",
            tag("span", percent(ns, summary.wall_ns) if ns else "", style=MUTED),
            style="display:inline-block;margin-right:16px;white-space:nowrap",
            title=MEANINGS[cause],
        )
        for cause, ns in causes
    ]
    return tag(
        "div",
        bar(parts, 12, "100%"),
        tag("div", *legend, style="margin-top:3px;font-size:12px"),
        style="margin:6px 0 10px 0",
    )


def _panels(summary: Summary) -> Html:
    return Html("".join(map(layout.as_html, summary.panels)))


def _closed_panel(panel: Panel) -> Html:
    title = tag("summary", panel.title, style="cursor:pointer;font-size:12px")
    return tag("details", title, layout.as_html(panel), style="margin-bottom:6px")


def _lines(summary: Summary) -> Html:
    if not summary.lines:
        return Html()
    largest_ns = summary.lines[0][0].cost_ns or 1
    rows = []
    for line, functions in summary.lines:
        rows.append(_line_row(line, summary.wall_ns, largest_ns))
        rows += [_function_row(function, line) for function in functions]
        rows += map(_awaited_row, summary.awaited.get(line.frame, []))
    if summary.other_lines:
        share = percent(summary.other_ns, summary.wall_ns)
        others = counted(summary.other_lines, "other line")
        texts = [duration(summary.other_ns), share, "", "", "", "", ""]
        rows.append([*(cell(t, style=MUTED) for t in texts), cell(others, left=True, style=MUTED)])
    header = [
        heading("cost", "The line's own share of the wall time. ~ is estimated."),
        heading(""),
        heading("", left=True),
        heading("mostly", "The largest cause of the cost", left=True),
        heading("total", "With all that the line called or launched"),
        heading("calls", "JAX calls made on this line"),
        heading("line", left=True),
        heading(""),
    ]
    hint = include_hint(summary)
    hint = hint and tag("div", prose(hint), style=SMALL)
    return tag("div", table(header, rows), hint, style="margin-bottom:8px")


def _line_row(line: Line, wall_ns: float, largest_ns: float) -> list[Html]:
    about, place = "~" * line.estimated, line.location
    parts = [(c, ns / largest_ns, f"{c}: {duration(ns)}") for c, ns in cost_parts(line).items()]
    inside = [] if place.function in ("<module>", "") else [f"  {clip(short_name(place.function))}"]
    where = clip(str(place)), tag("span", *inside, style=MUTED)
    return [
        cell(tag("b", about + duration(line.cost_ns)), title="Estimated" * line.estimated),
        cell(percent(line.cost_ns, wall_ns), style=MUTED),
        cell(bar(parts, 10, "90px"), left=True),
        cell(main_cause(line), left=True),
        cell("~" * line.total_estimated + duration(line.total_ns)),
        cell(f"{line.calls:,}" if line.calls else ""),
        cell(*where, left=True, title=clip(place.file)),
        code_cell(clip(place.code)),
    ]


def _function_row(function: Function, line: Line) -> list[Html]:
    place = function.location
    name = tag(
        "div",
        f"└ {clip(short_name(place.function))}",
        tag("span", f"  {clip(place.code)}", style=MUTED),
        style=f"margin-left:{12 * function.depth}px",
    )
    return [
        *[cell()] * 4,
        cell("~" * line.total_estimated + duration(function.total_ns), style=MUTED),
        cell(),
        cell(clip(f"{function.library} {place}"), left=True, style=MUTED, title=clip(place.file)),
        code_cell(name),
    ]


def _awaited_row(awaited: Beneath) -> list[Html]:
    ns, what, place = awaited
    code = f": {clip(place.code)}" if place else ""
    return [
        *[cell()] * 4,
        cell(f"~{duration(ns)}", style=MUTED),
        cell(),
        cell(clip(str(place or "")), left=True, style=MUTED),
        code_cell(tag("span", f"└ {what}", style=MUTED), code),
    ]


def _ops(summary: Summary) -> Html:
    if not summary.ops:
        return Html()
    rows = [
        [
            cell(clip(op.name), left=True, style=MONO),
            cell(f"{op.calls:,}"),
            cell(duration(op.host_ns)),
            cell("~" * op.estimated + duration(op.device_ns)),
        ]
        for op in summary.ops
    ]
    header = [
        heading("op", left=True),
        heading("calls"),
        heading("host", "Time inside the calls, without compiling"),
        heading("device", "Time in their kernels"),
    ]
    more = f" (the top {len(rows)} of {len(rows) + summary.other_ops})" * bool(summary.other_ops)
    return tag(
        "details",
        tag("summary", f"Ops{more}", style="cursor:pointer;font-size:12px"),
        table(header, rows, "auto"),
        style="margin-bottom:6px",
    )
