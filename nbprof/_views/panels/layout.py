"""A panel as static HTML, as cells of plain text, and as data for the browser."""

from collections.abc import Callable
from typing import Any

from nbprof._model import Location
from nbprof._views.clipping import MAX_TEXT_CHARACTERS, clip
from nbprof._views.markup import MONO, MUTED, Html, cell, heading, prose, table, tag
from nbprof._views.palette import TONES
from nbprof._views.panels.panel import Bar, Panel, Row

CHART_PX = 40

_BLOCKS = "▁▂▃▄▅▆▇█"


def as_html(panel: Panel) -> Html:
    parts = [tag("div", tag("b", f"{panel.title} "), tag("span", panel.headline, style=MUTED))]
    if panel.chart:
        bars = (_bar(bar, len(panel.chart)) for bar in panel.chart)
        parts.append(tag("div", *bars, style=f"height:{CHART_PX}px;margin:4px 0;overflow:hidden"))
    if panel.rows:
        *numbers, text = panel.meanings.items()
        header = [*(heading(*each) for each in numbers), heading(*text, left=True)]
        parts.append(
            table([*header, heading("line", left=True), heading("")], list(map(_cells, panel.rows)))
        )
    parts += [
        tag("div", prose(clip(text, MAX_TEXT_CHARACTERS)), style=f"font-size:12px;{MUTED}")
        for text in panel.remarks
    ]
    return tag("div", *parts, style="margin-bottom:10px;overflow-x:auto")


def _bar(bar: Bar, count: int) -> Html:
    height = max(round(bar.height * CHART_PX), 1)
    style = f"float:left;width:{10_000 // count / 100}%;height:{height}px;"
    style += f"margin-top:{CHART_PX - height}px;background-color:{TONES[bar.tone]}"
    return tag("div", style=style, title=clip(bar.label))


def _cells(row: Row) -> list[Html]:
    where, source = _place(row)
    return [
        *map(cell, row.numbers),
        cell(prose(clip(row.text)), left=True, style="" if row.place else MUTED),
        cell(where, left=True),
        cell(
            source, left=True, style=f"{MONO};white-space:normal;word-break:break-word;width:100%"
        ),
    ]


def _place(row: Row) -> tuple[str, str]:
    return (clip(str(row.place)), clip(row.place.code)) if row.place else ("", "")


def sparkline(panel: Panel) -> str:
    return "".join(_BLOCKS[round(bar.height * (len(_BLOCKS) - 1))] for bar in panel.chart)


def as_cells(panel: Panel) -> list[list[str]]:
    rows = [[*row.numbers, row.text, *_place(row)] for row in panel.rows]
    return [[*panel.meanings, "line", ""], *rows]


def as_data(panel: Panel, locate: Callable[[Location], object]) -> dict[str, Any]:
    chart = [] if panel.is_on_timeline else panel.chart
    return {
        "title": panel.title,
        "headline": panel.headline,
        "chart": [bar._replace(label=clip(bar.label))._asdict() for bar in chart],
        "meanings": panel.meanings,
        "rows": [
            {"numbers": numbers, "text": clip(text), "place": place and locate(place)}
            for numbers, text, place in panel.rows
        ],
        "remarks": [clip(text, MAX_TEXT_CHARACTERS) for text in panel.remarks],
    }
