"""HTML that survives an untrusted notebook: tables and literal inline styles alone.

Text takes the page's colour, and lines are translucent grey, so both themes work.
"""

import re
from html import escape

from nbprof._model.builder import readable

RULE = "1px solid rgba(128,128,128,0.3)"
MUTED = "color:#858585"
MONO = "font-family:Menlo,Consolas,monospace;font-size:12px"
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = {
    "python": "#E69F00",
    "compile": "#CC79A7",
    "dispatch": "#56B4E9",
    "transfer": "#009E73",
    "wait": "#0072B2",
    "device": "#0072B2",
    "host": "#B5A27E",  # A thread's time in a foreign trace, whose cause is unknown.
}
VERMILION = "#D55E00"
INKS = {-1: COLOURS["transfer"], 0: "#858585", 1: VERMILION}  # For better, the same and worse.
SMALL = f"font-size:12px;{MUTED}"
_BOX = (
    f"max-width:1000px;padding:10px 12px;border:{RULE};font-size:13px;line-height:1.5;"
    "overflow-wrap:break-word"
)


class Html(str):
    """Markup. Any other string that reaches `tag` is text, and is escaped."""


def tag(name: str, *children: str, style: str = "", **attributes: str) -> Html:
    pairs = {"style": style, **attributes}.items()
    opening = name + "".join(
        f' {key.rstrip("_")}="{_as_text(value)}"' for key, value in pairs if value
    )
    inner = "".join(child if isinstance(child, Html) else _as_text(child) for child in children)
    return Html(f"<{opening}>{inner}</{name}>")


def _as_text(text: str) -> str:
    return escape(readable(text))


def box(name: str, *children: str) -> str:
    """Return the frame of an output. It keeps MathJax from reading dollar signs as formulas."""
    return str(tag("div", *children, style=_BOX, class_=f"{name} tex2jax_ignore mathjax_ignore"))


def title(text: str, direction: int) -> Html:
    ink = f";color:{INKS[direction]}" if direction else ""
    return tag("div", tag("b", text, style=f"font-size:16px{ink}"))


def prose(text: str) -> Html:
    """Return `text` with its backticked parts as code."""
    parts = re.split("`([^`]+)`", text)
    style = f"{MONO};background-color:rgba(128,128,128,0.12)"
    marked = [tag("code", part, style=style) if at % 2 else part for at, part in enumerate(parts)]
    return tag("span", *marked)


def table(header: list[Html], rows: list[list[Html]], width: str = "100%") -> Html:
    plain = "background:transparent"
    whole = tag(
        "table",
        tag("thead", tag("tr", *header, style=plain), style=f"border-bottom:{RULE}"),
        tag("tbody", *(tag("tr", *row, style=plain) for row in rows)),
        style=f"border-collapse:collapse;table-layout:auto;width:{width};margin:0;font-size:12px",
    )
    return tag("div", whole, style="overflow-x:auto")


def cell(*children: str, left: bool = False, style: str = "", title: str = "") -> Html:
    return tag("td", *children, style=_cell_style(left) + style, title=title)


def code_cell(*children: str) -> Html:
    """In a narrow pane the table scrolls, rather than break the code at every letter."""
    inner = tag("div", *children, style="min-width:230px")
    return cell(
        inner, left=True, style=f"{MONO};white-space:normal;word-break:break-word;width:100%"
    )


def heading(name: str, meaning: str = "", *, left: bool = False) -> Html:
    return tag("th", name, style=f"{_cell_style(left)}font-weight:normal;{MUTED}", title=meaning)


def _cell_style(left: bool) -> str:
    side = "left" if left else "right"
    return f"padding:3px 6px;text-align:{side};vertical-align:middle;white-space:nowrap;"


def bar(parts: list[tuple[str, float, str]], height_px: int, width: str) -> Html:
    """Draw parts, each a cause, a share of the width and a tooltip, side by side."""
    segments = [
        tag(
            "div",
            style=f"float:left;height:{height_px}px;width:{int(share * 1e4) / 100}%;"
            f"background-color:{COLOURS[cause]}",
            title=title,
        )
        for cause, share, title in parts
        if share >= 0.001
    ]
    style = f"height:{height_px}px;width:{width};overflow:hidden;"
    return tag("div", *segments, style=style + "background-color:rgba(128,128,128,0.12)")


def swatch(cause: str) -> Html:
    return tag("span", "■ ", style=f"color:{COLOURS[cause]}")
