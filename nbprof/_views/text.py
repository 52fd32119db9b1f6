"""The report as plain text."""

import textwrap
from collections.abc import Iterator

from nbprof._analysis.lines import Line
from nbprof._clipping import clip
from nbprof._units import counted, duration, percent
from nbprof._views.manual import entry_for
from nbprof._views.panels import Panel, layout
from nbprof._views.summary import Summary, include_hint, main_cause
from nbprof._views.verdict import worth

WIDTH = 100


def render(summary: Summary) -> str:
    wall_ns = summary.wall_ns
    split = [
        f"{cause} {duration(ns)} ({percent(ns, wall_ns)})"
        for cause, ns in summary.causes_ns.items()
        if ns
    ]
    blocks = [
        printable(f"nbprof: {', '.join([summary.title, *summary.counts])}"),
        *_findings(summary),
        "   ".join(split),
        *map(_panel, summary.panels),
        _lines(summary),
        *map(_panel, summary.inside),
        _panel(summary.efficiency) if summary.efficiency else "",
        _ops(summary),
        *map(_panel, [*summary.rankings, *summary.device_tables]),
        "\n".join(wrap(f"Note: {note}", "  ") for note in summary.notes),
    ]
    return "\n\n".join(filter(None, blocks))


def _findings(summary: Summary) -> Iterator[str]:
    for rank, finding in enumerate(summary.findings, 1):
        place, number = finding.location, f"{rank}. "
        amount, indent = worth(finding, summary.wall_ns), " " * len(number)
        paragraphs = [
            f"{clip(str(place))}  {clip(place.code, WIDTH - 30)}",
            finding.cause,
            finding.fix and f"Fix: {finding.fix}",
            amount and f"{amount}.",
            finding.related and f"See also {', '.join(clip(str(at)) for at in finding.related)}.",
            (entry := entry_for(finding)) and f"Manual: {entry.address}",
        ]
        body = [wrap(indent + text, indent) for text in paragraphs if text]
        yield "\n".join([wrap(number + finding.title, indent), *body])
    yield summary.other_findings
    yield wrap(f"{summary.verdict.title} {summary.verdict.text}", "")


def _panel(panel: Panel) -> str:
    rows = table(layout.as_cells(panel), len(panel.meanings) - 1) if panel.rows else ""
    title = wrap(f"{panel.title}: {panel.headline}", "") if panel.headline else ""
    parts = [title, layout.sparkline(panel), rows]
    return "\n".join(
        filter(None, [*parts, *(wrap(clip(text, 1000), "") for text in panel.remarks)])
    )


def _lines(summary: Summary) -> str:
    rows = [["cost", "share", "total", "calls", "mostly", "line", ""]]
    for line, functions in summary.lines:
        about, about_total = ("~" if is_so else "" for is_so in _estimated(line))
        rows.append(
            [
                about + duration(line.cost_ns),
                percent(line.cost_ns, summary.wall_ns),
                about_total + duration(line.total_ns),
                f"{line.calls:,}" if line.calls else "",
                main_cause(line),
                str(line.location),
                line.location.code or line.location.function,
            ]
        )
        for function in functions:
            place = function.location
            name = f"{'  ' * function.depth}> {function.library}: {place.function} ({place})"
            rows.append(["", "", about_total + duration(function.total_ns), "", "", "", name])
        for ns, what, at in summary.awaited.get(line.frame, []):
            name = f"> {what}: {at.code}" if at else f"> {what}"
            rows.append(["", "", f"~{duration(ns)}", "", "", str(at or ""), name])
    if summary.other_lines:
        share = percent(summary.other_ns, summary.wall_ns)
        others = counted(summary.other_lines, "other line")
        rows.append([duration(summary.other_ns), share, "", "", "", "", f"({others})"])
    legend = "\n~ is estimated." if any(any(_estimated(line)) for line, _ in summary.lines) else ""
    if hint := include_hint(summary):
        legend += "\n" + wrap(f"> is inside a library. {hint}", "")
    return table(rows, numbers=4) + legend if summary.lines else ""


def _estimated(line: Line) -> tuple[bool, bool]:
    return line.estimated, line.total_estimated


def _ops(summary: Summary) -> str:
    rows = [["calls", "host", "device", "op"]]
    for op in summary.ops:
        device = "~" * op.estimated + duration(op.device_ns)
        rows.append([f"{op.calls:,}", duration(op.host_ns), device, op.name])
    if summary.other_ops:
        rows.append(["", "", "", f"({counted(summary.other_ops, 'other op')})"])
    return table(rows, numbers=3) if summary.ops else ""


def table(rows: list[list[str]], numbers: int) -> str:
    rows = [list(map(clip, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [
            cell.rjust(width) if index < numbers else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        line = printable("  ".join(cells).rstrip())
        lines.append(line if len(line) <= WIDTH + 30 else line[: WIDTH + 27] + "...")
    return "\n".join(lines)


def wrap(text: str, indent: str) -> str:
    return textwrap.fill(printable(text), WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def printable(text: str) -> str:
    """Keep names and source from steering the terminal, or from breaking a plot's label."""
    return "".join(char if char.isprintable() else " " for char in text)
