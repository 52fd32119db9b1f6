"""Writes a trace as atrace's markers in the text of ftrace, alone or inside a page."""

import itertools
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from nbprof._formats.layout import Layout, Thread, lay_out
from nbprof._formats.line_text import encoded
from nbprof._formats.systrace import spelling
from nbprof._model import Kind, Trace
from nbprof._model.table import Column, in_rows

# Perfetto knows the text by its first line, and finds it in a page by the one with TASK-PID.
_HEADER = f"""\
# tracer: nop
#
{spelling.SIGNATURE}
#
#           TASK-PID    TGID   CPU#  ||||    TIMESTAMP  FUNCTION
#              | |        |      |   ||||       |         |
"""
_BEFORE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>System trace</title>
</head>
<body>
<p>This page holds a system trace. Open the file in Perfetto, or with <code>nbprof.load</code>.</p>
<!-- BEGIN TRACE -->
  <script class="trace-data" type="application/text">
"""
_AFTER = """\
  </script>
<!-- END TRACE -->
</body>
</html>
"""
_MAX_TASK_CHARACTERS = 64
_BATCH = 10_000


def write(trace: Trace, file: BinaryIO) -> None:
    file.write(_HEADER.encode())
    lines = _lines(trace, lay_out(trace))
    while batch := list(itertools.islice(lines, _BATCH)):
        file.write(encoded("".join(batch)))


def write_page(trace: Trace, file: BinaryIO) -> None:
    file.write(_BEFORE.encode())
    write(trace, file)
    file.write(_AFTER.encode())


def _lines(trace: Trace, layout: Layout) -> Iterator[str]:
    slices, samples, strings = trace.slices, trace.counters, trace.strings
    site, tid, start_ns = (c[layout.order] for c in (slices.site, layout.tids, slices.start_ns))
    end_ns = start_ns + np.maximum(slices.duration_ns[layout.order], 0)
    is_instant = (trace.sites.kind[site] == Kind.MARK) & (end_ns == start_ns)
    closed, kept = np.flatnonzero(~is_instant), np.flatnonzero(np.isfinite(samples.value))

    # A line's text is an index: names of begins, then of instants, then the end, then counters.
    names, name = np.unique(trace.sites.name[site], return_inverse=True)
    texts = [
        (phase, "|" + spelling.written(strings[each], is_last_field=phase == "B"))
        for phase in "BI"
        for each in names.tolist()
    ]
    texts += [("E", ""), *(("C", text) for text in _counters(trace, kept))]
    end, tid_of = 2 * len(names), np.array([thread.tid for thread in layout.threads], np.int64)
    text = np.concatenate(
        [name + is_instant * len(names), np.full(len(closed), end), end + 1 + np.arange(len(kept))]
    )
    tid = np.concatenate([tid, tid[closed], tid_of[samples.track[kept]]])
    time_ns = np.concatenate([start_ns, end_ns[closed], samples.time_ns[kept]])
    # At one time the ends come first, from the inside out, but that of an instant after its begin.
    ends = np.where(end_ns[closed] > start_ns[closed], -1 - closed, 2 * closed + 1)
    order = np.lexsort((np.concatenate([2 * np.arange(len(site)), ends, kept]), time_ns))

    tasks = {thread.tid: (_task(thread), thread.pid) for thread in layout.threads}
    for thread, ns, at in in_rows(tid[order], time_ns[order].clip(0), text[order]):
        (task, pid), (phase, rest) = tasks[thread], texts[at]
        yield f"{task} {_seconds(ns)}: tracing_mark_write: {phase}|{pid}{rest}\n"
    if not len(order):
        for ns, marker in ((0, "B|1|profile"), (trace.wall_ns, "E|1")):
            task = _task(Thread(2, 1, 0, "profile"))
            yield f"{task} {_seconds(ns)}: tracing_mark_write: {marker}\n"


def _counters(trace: Trace, kept: Column) -> list[str]:
    """A counter's values must be whole numbers, so its name says what they count."""
    names, values = trace.counters.name[kept], trace.counters.value[kept]
    texts, order = np.empty(len(kept), object), np.argsort(names, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(names[order])) + 1) if len(kept) else []:
        name = spelling.written(trace.strings[names[own[0]]], is_last_field=False)
        name, whole = spelling.scaled(name, values[own])
        texts[own] = [f"|{name}|{value}" for value in whole.tolist()]
    return list(texts)


def _seconds(ns: int) -> str:
    """The last digit keeps a reader that cuts a float short from losing a nanosecond."""
    return f"{ns // 10**9}.{ns % 10**9:09}2"


def _task(thread: Thread) -> str:
    """A name must not look like the fields that follow it, or like a comment."""
    name = spelling.written(thread.name[:_MAX_TASK_CHARACTERS]).strip() or "thread"
    name = re.sub(r"(?<=\d)[ \t]+(?=[(\[])", "_", name)
    return f" {name:>15}-{thread.tid:<5} ({thread.pid:>5}) [000] ...1"
