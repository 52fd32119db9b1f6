"""A panel as static HTML, as cells of plain text, and as data for the browser."""

from collections.abc import Callable
from typing import Any

from nbprof._clipping import MAX_TEXT_CHARACTERS, clip
from nbprof._model import Location
from nbprof._views.markup import (
    MUTED,
    SMALL,
    Html,
    bar,
    cell,
    code_cell,
    heading,
    prose,
    table,
    tag,
)
from nbprof._views.palette import TONES
from nbprof._views.panels.panel import Bar, Panel, Row

CHART_PX = 40

_BLOCKS = "▁▂▃▄▅▆▇█"


def as_html(panel: Panel) -> Html:
    parts = []
    if panel.rows or panel.headline:
        parts.append(
            tag("div", tag("b", f"{panel.title} "), tag("span", panel.headline, style=MUTED))
        )
    if panel.chart:
        bars = (_bar(one, len(panel.chart)) for one in panel.chart)
        parts.append(tag("div", *bars, style=f"height:{CHART_PX}px;margin:4px 0;overflow:hidden"))
    if panel.rows:
        *numbers, text = panel.meanings.items()
        header = [heading(*each) for each in numbers]
        header += [heading("")] if panel.has_shares else []
        header += [heading(*text, left=True)]
        header += [heading("line", left=True), heading("")] if panel.has_places else []
        parts.append(table(header, [_cells(panel, row) for row in panel.rows]))
    parts += [
        tag("div", prose(clip(text, MAX_TEXT_CHARACTERS)), style=SMALL) for text in panel.remarks
    ]
    return tag("div", *parts, style="margin-bottom:10px") if parts else Html()


def _bar(drawn: Bar, count: int) -> Html:
    height = max(round(drawn.height * CHART_PX), 1)
    style = f"float:left;width:{10_000 // count / 100}%;height:{height}px;"
    style += f"margin-top:{CHART_PX - height}px;background-color:{TONES[drawn.tone]}"
    return tag("div", style=style, title=clip(drawn.label))


def _cells(panel: Panel, row: Row) -> list[Html]:
    cells, (where, source) = list(map(cell, row.numbers)), _place(row)
    if panel.has_shares:
        cells.append(
            cell("" if row.share is None else bar([("device", row.share, "")], 10, "60px"))
        )
    text = clip(row.text) if panel.is_literal else prose(clip(row.text))
    if not panel.has_places:
        return [
            *cells,
            code_cell(text) if panel.is_literal else cell(text, left=True, style="width:100%"),
        ]
    style = "" if row.place else MUTED
    return [*cells, cell(text, left=True, style=style), cell(where, left=True), code_cell(source)]


def _place(row: Row) -> tuple[str, str]:
    return (clip(str(row.place)), clip(row.place.code)) if row.place else ("", "")


def sparkline(panel: Panel) -> str:
    return "".join(_BLOCKS[round(one.height * (len(_BLOCKS) - 1))] for one in panel.chart)


def as_cells(panel: Panel) -> list[list[str]]:
    rows = [[*row.numbers, row.text, *_place(row)] for row in panel.rows]
    return [[*panel.meanings, "line" if panel.has_places else "", ""], *rows]


def as_data(panel: Panel, locate: Callable[[Location], object]) -> dict[str, Any]:
    chart = [] if panel.is_on_timeline else panel.chart
    return {
        "title": panel.title,
        "headline": panel.headline,
        "chart": [one._replace(label=clip(one.label))._asdict() for one in chart],
        "meanings": panel.meanings,
        "rows": [
            row._asdict() | {"text": clip(row.text), "place": row.place and locate(row.place)}
            for row in panel.rows
        ],
        "isLiteral": panel.is_literal,
        "remarks": [clip(text, MAX_TEXT_CHARACTERS) for text in panel.remarks],
    }
