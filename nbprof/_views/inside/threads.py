"""The report's part on other threads, and on the waits for them."""

from collections import defaultdict
from typing import NamedTuple

from nbprof._analysis.call_tree import short_name
from nbprof._analysis.threads.lines import Thread, ThreadLine, pools
from nbprof._analysis.threads.waits import CALLBACK, GIL, PROCESS, THREAD, Target, waits
from nbprof._clipping import clip
from nbprof._model import Location, Trace
from nbprof._units import counted, duration
from nbprof._views.inside.page import Page
from nbprof._views.panels import Panel
from nbprof._views.panels.panel import Row

VIEW_SHARE = 0.01  # Of the wall time. If no thread has worked for so long, there is no view.
TEXT_SHARE = 0.1
MAX_THREADS = 3
MAX_LINES = 3
MAX_NAME = 36
OUTSIDE = "(outside your code)"

_MEANINGS = {
    "work": "Time on this line, sleeps and I/O too. ~ is estimated.",
    "idle": "Blocked on a queue, a lock or another thread. It is estimated.",
    "thread": "Its time is not part of the wall time",
}


class Beneath(NamedTuple):
    """A row beneath a line that waits."""

    ns: float
    what: str
    place: Location | None


def beneath(trace: Trace) -> dict[int, list[Beneath]]:
    """Return the rows by the frame of the waiting line."""
    return {
        frame: [
            Beneath(one.ns, _what(one), one.location if one.frame >= 0 else None)
            for one in wait.main_targets
        ]
        for frame, wait in waits(trace).items()
    }


def _what(target: Target) -> str:
    thread = _thread(target)
    return {
        THREAD: f"waits for {thread}",
        CALLBACK: "waits for its callback",
        PROCESS: "waits for another process" + (f", through {thread}" if target.thread else ""),
        GIL: f"waits for the GIL, held by {thread}",
    }[target.reason]


def _where(target: Target) -> str:
    """Return what follows the awaited line, in a view that may have no room for more."""
    thread = _thread(target)
    return {
        THREAD: f"in {thread}",
        CALLBACK: "in a callback",
        PROCESS: f"where {thread} waits for another process",
        GIL: f"where {thread} holds the GIL",
    }[target.reason]


def _thread(target: Target) -> str:
    return f"thread {clip(target.thread, MAX_NAME)}{' (inferred)' if target.is_inferred else ''}"


def panel(trace: Trace) -> Panel | None:
    every, told_ns = trace.derived(pools), defaultdict[str, float](float)
    for target in (one for wait in waits(trace).values() for one in wait.main_targets):
        told_ns[target.thread] += target.ns
    # Most of an awaited thread's work is in the table of lines already.
    untold = [one for one in every if told_ns[one.name] < one.work_ns / len(one.members) / 2]
    if not (shown := [one for one in untold if one.work_ns >= TEXT_SHARE * trace.wall_ns]):
        return None
    rows = []
    for thread in shown[:MAX_THREADS]:
        idlest = max(thread.lines, key=lambda line: line.idle_ns)
        smallest_ns = (thread.work_ns + thread.idle_ns) / 20
        lines = [line for line in thread.lines[:MAX_LINES] if line.work_ns >= smallest_ns]
        lines = lines or thread.lines[:1]
        lines += [idlest] if idlest not in lines and idlest.idle_ns >= smallest_ns else []
        rows += [_row(trace, thread, line) for line in lines]
    count = counted(sum(len(one.members) for one in every), "other thread")
    about = "about " if any(one.estimated for one in every) else ""
    work = duration(sum(one.work_ns for one in every))
    headline = f"{count} worked for {about}{work}, which is not part of the wall time."
    return Panel("Threads", headline, [], False, _MEANINGS, rows, [])


def _row(trace: Trace, thread: Thread, line: ThreadLine) -> Row:
    work = ("~" if line.estimated else "") + duration(line.work_ns) if line.work_ns else ""
    idle = f"~{duration(line.idle_ns)}" if line.idle_ns else ""
    if line.frame < 0:
        return Row([work, idle], f"{_label(thread)} {OUTSIDE}", None)
    return Row([work, idle], _label(thread), trace.location(line.frame))


def _label(thread: Thread) -> str:
    count = len(thread.members)
    return clip(thread.name, MAX_NAME) + (f" ({count:,} threads)" if count > 1 else "")


def document(trace: Trace, page: Page) -> object:
    every, awaited = trace.derived(pools), waits(trace)
    if not (awaited or any(one.work_ns >= VIEW_SHARE * trace.wall_ns for one in every)):
        return None
    shown = every[: max(page.rows // 10, 1)]
    most = max(page.rows // max(len(shown), 1), 1)
    if is_partial := len(shown) < len(every) or any(len(one.lines) > most for one in shown):
        page.left_out.append("Threads has only the busiest lines")
    return {
        "isPartial": is_partial,
        "threads": [
            {
                "name": _label(thread),
                "work": thread.work_ns,
                "idle": thread.idle_ns,
                "isEstimate": thread.estimated,
                "lines": [_line(trace, page, line) for line in _busiest(thread, most)],
            }
            for thread in shown
        ],
        "waits": [
            {
                "place": page.place(frame),
                "time": wait.ns,
                "targets": [
                    {
                        "time": one.ns,
                        "text": (_what if one.frame < 0 else _where)(one),
                        "place": page.place(one.frame),
                    }
                    for one in wait.main_targets
                ],
            }
            for frame, wait in list(awaited.items())[: page.rows]
        ],
    }


def _busiest(thread: Thread, most: int) -> list[ThreadLine]:
    kept = sorted(thread.lines, key=lambda line: -line.total_ns - line.idle_ns)[:most]
    frames = {line.frame for line in kept}
    return [line for line in thread.lines if line.frame in frames]


def _line(trace: Trace, page: Page, line: ThreadLine) -> dict[str, object]:
    return {
        "place": page.place(line.frame),
        "function": page.text(
            short_name(trace.location(line.frame).function) if line.frame >= 0 else ""
        ),
        "parts": {cause: round(ns) for cause, ns in line.causes_ns.items() if ns},
        "total": round(line.total_ns),
        "idle": round(line.idle_ns),
        "calls": round(line.calls),
        "isEstimate": line.estimated,
    }
