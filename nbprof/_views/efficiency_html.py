"""The static table of how near each costly line is to its device's peaks."""

from nbprof._views.clipping import clip
from nbprof._views.efficiency import HEADINGS, Efficiency, Row
from nbprof._views.markup import MONO, MUTED, Html, bar, cell, heading, prose, table, tag


def render(efficiency: Efficiency) -> Html:
    small = f"font-size:12px;{MUTED}"
    parts = [tag("div", prose(remark), style=small) for remark in efficiency.remarks]
    if efficiency.rows:
        header = [heading(name, left=at > 2) for at, name in enumerate(HEADINGS)]
        header.insert(3, heading(""))
        title = tag("div", tag("b", "Roofline "), tag("span", efficiency.peaks, style=small))
        parts[:0] = title, table(header, list(map(_row, efficiency.rows)))
    return tag("div", *parts, style="margin-bottom:8px;overflow-x:auto") if parts else Html()


def _row(row: Row) -> list[Html]:
    code = f"{MONO};white-space:normal;word-break:break-word;width:100%"
    return [
        *map(cell, (row.device, row.compute, row.memory)),
        cell(bar([("device", min(row.share, 1), "")], 10, "60px") if row.bound else ""),
        cell(clip(row.verdict), left=True),
        cell(clip(str(row.location)), left=True, title=clip(row.location.file)),
        cell(clip(row.location.code), left=True, style=code),
    ]
