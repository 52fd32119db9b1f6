"""Shows counted call stacks as a branch tree."""

import itertools
from collections import defaultdict
from collections.abc import Iterable

from nbprof._analysis.branches import Branch
from nbprof._model import Frame, Kind, Location, Trace, TraceBuilder
from nbprof._units import counted
from nbprof._views.interactive import embed
from nbprof._views.markup import MONO, MUTED, cell, heading, table, tag
from nbprof._views.payload import inline_payload
from nbprof._views.summary import summarise

MAX_STATIC_ROWS = 40


def render(branches: list[tuple[Branch, int]], rows: Iterable[tuple[int, Location, int]]) -> str:
    """`rows` is the same tree written out: each line's depth, location and count."""
    if not branches:
        return tag("div", "No events have been counted.", style=MUTED)
    events = counted(sum(count for _, count in branches), "event")
    first = list(itertools.islice(rows, MAX_STATIC_ROWS + 1))
    body = [
        [cell(f"{count:,}"), cell(_line(depth, at), left=True, style=MONO)]
        for depth, at, count in first[:MAX_STATIC_ROWS]
    ]
    more = "render() has the whole tree." * (len(first) > MAX_STATIC_ROWS)
    static = tag(
        "div",
        table([heading(events), heading("")], body, "auto"),
        tag("div", more, style=MUTED),
        class_="nbprof tex2jax_ignore mathjax_ignore",
    )
    trace = _as_trace(branches)
    return embed(static, inline_payload(trace, summarise(trace)).data, view="counts")


def _line(depth: int, at: Location) -> str:
    text = f"{at} in {at.function}  {at.code}"[:200]
    return tag("div", text, style=f"margin-left:{12 * depth}px")


def _as_trace(branches: list[tuple[Branch, int]]) -> Trace:
    known: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for branch, _ in branches:
        for at in branch:
            known[at.file][at.line] = at.code

    def read_source(file: str) -> tuple[str, list[str]]:
        return file, [f"{known[file].get(line + 1, '')}\n" for line in range(max(known[file]))]

    builder = TraceBuilder(read_source)
    for branch, count in branches:
        path = tuple(Frame(at.file, at.line, at.function, "") for at in branch)
        # Like Python time, these counts end at a line and not at an event beneath it.
        builder.site(path, kind=Kind.PYTHON, count=count)
    return builder.build(0)
