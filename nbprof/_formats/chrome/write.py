"""Writes a Chrome trace, for Perfetto, speedscope and chrome://tracing."""

import gzip
import itertools
import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from nbprof._analysis.merging.identity import span_ns
from nbprof._formats.chrome.dialect_own import GENERATOR, STEP
from nbprof._formats.layout import Layout, lay_out
from nbprof._formats.line_text import encoded
from nbprof._model import Kind, Trace
from nbprof._model.table import Column, in_rows

_MAX_SHOWN_FRAMES = 16
_BATCH = 10_000


def write(trace: Trace, file: BinaryIO | gzip.GzipFile) -> None:
    layout = lay_out(trace)
    end_ns = span_ns(trace)
    about = {"by": GENERATOR, "end_ns": end_ns, "notes": trace.notes}
    file.write(encoded(f'{{"displayTimeUnit":"ns","otherData":{_json(about)},"traceEvents":[\n'))
    events = itertools.chain(
        _names(trace, layout),
        _extent(trace, layout, end_ns),
        _slices(trace, layout),
        _flows(trace, layout),
        _counters(trace, layout),
    )
    comma = ""
    while batch := list(itertools.islice(events, _BATCH)):
        file.write(encoded(comma + ",\n".join(batch)))
        comma = ",\n"
    file.write(encoded(f'\n],"stackFrames":{_json(_stack_frames(trace))}}}\n'))


def write_packed(trace: Trace, file: BinaryIO) -> None:
    with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
        write(trace, packed)


def _names(trace: Trace, layout: Layout) -> Iterator[str]:
    def metadata(what: str, pid: int, tid: int, **args: Any) -> str:
        return _json({"ph": "M", "name": what, "pid": pid, "tid": tid, "ts": 0, "args": args})

    for pid, name in layout.processes.items():
        yield metadata("process_name", pid, 0, name=name)
    for tid, pid, track, name in layout.threads:
        about = {
            "track": layout.threads[track].tid,
            "device": trace.strings[trace.tracks.device[track]],
            "aside": bool(trace.tracks.aside[track]),
        }
        yield metadata("thread_name", pid, tid, name=name, **{k: v for k, v in about.items() if v})
        yield metadata("thread_sort_index", pid, tid, sort_index=track)


def _extent(trace: Trace, layout: Layout, end_ns: int) -> Iterator[str]:
    """Yield the steps. Where there is no event at all, viewers need one to open the file."""
    steps = trace.steps
    order = np.argsort(steps.start_ns, kind="stable")
    starts = steps.start_ns[order]
    # Those of a foreign trace can overlap, as each covers its work on all devices.
    ends = np.minimum(steps.end_ns[order], np.append(starts[1:], np.iinfo(np.int64).max))
    numbered = in_rows(steps.number[order], starts, ends)
    rows = [(f"{STEP} {number}", STEP, start, end) for number, start, end in numbered]
    if not rows and not trace.slices.duration_ns.any():
        rows = [("profile", "profile", 0, max(end_ns, 1))]
    last = layout.threads[-1].tid if layout.threads else 1
    where = {"pid": min(layout.processes, default=1), "tid": last + 1}
    if rows:
        lane = {"name": "steps" if len(steps) else "profile"}
        yield _json({"ph": "M", "name": "thread_name", **where, "ts": 0, "args": lane})
    for name, category, start, end in rows:
        times = {"ts": start / 1000, "dur": _length(start, end - start, rows[0][2])}
        yield _json({"ph": "X", "name": name, "cat": category, **where, **times})


def _slices(trace: Trace, layout: Layout) -> Iterator[str]:
    slices, where = trace.slices, _places(layout)
    described = {site: _described(trace, site) for site in np.unique(slices.site).tolist()}
    firsts: dict[int, int] = {}
    columns = slices.site, layout.tids, slices.start_ns, slices.duration_ns, slices.bytes
    for site, tid, start_ns, duration_ns, size in in_rows(*(c[layout.order] for c in columns)):
        is_mark, head, args = described[site]
        if size >= 0:
            args = f'"bytes":{size}{"," * bool(args)}{args}'
        tail = f',"args":{{{args}}}}}' if args else "}"
        if is_mark and not duration_ns:
            yield f'{{"ph":"i","s":"t",{head},{where[tid]},"ts":{start_ns / 1000:.3f}{tail}'
        else:
            length = _length(start_ns, max(duration_ns, 0), firsts.setdefault(tid, start_ns))
            times = f'"ts":{start_ns / 1000:.3f},"dur":{length}'
            yield f'{{"ph":"X",{head},{where[tid]},{times}{tail}'


def _length(start_ns: int, duration_ns: int, first_ns: int) -> float:
    """Return microseconds that end, as floats, exactly where an event that follows begins.

    speedscope counts from a thread's first event, and takes a hair too much for an overlap.
    """
    first, length = first_ns / 1000, duration_ns / 1000
    start, end = start_ns / 1000 - first, (start_ns + duration_ns) / 1000 - first
    return length if start + length == end else end - start


def _described(trace: Trace, site: int) -> tuple[bool, str, str]:
    """Return whether a site is a mark, and the JSON of its fields and of its arguments."""
    sites, strings = trace.sites, trace.strings
    kind, stack = Kind(sites.kind[site]), int(sites.stack[site])
    head: dict[str, Any] = {"name": strings[sites.name[site]], "cat": kind.name.lower()}
    head |= {"sf": stack} if stack >= 0 else {}
    # Perfetto shows the arguments, but not `sf`.
    shown = map(trace.location, trace.user_path(stack)[-_MAX_SHOWN_FRAMES:])
    args = {"stack": " > ".join(map(str, shown))}
    args |= {
        key: strings[getattr(sites, key)[site]] for key in ("scope", "shape", "program", "phase")
    }
    return kind is Kind.MARK, _json(head)[1:-1], _json({k: v for k, v in args.items() if v})[1:-1]


def _flows(trace: Trace, layout: Layout) -> Iterator[str]:
    slices, where = trace.slices, _places(layout)
    launched = layout.order[(slices.launch_ns >= 0)[layout.order]]
    calls = _launching(trace, launched)
    # An arrow is tied to whatever lasts through the time of each of its ends.
    lasts = np.append(slices.duration_ns > 0, False)
    kept = lasts[calls] & lasts[launched] & (slices.start_ns[calls] <= slices.start_ns[launched])
    ends = (
        column[end[kept]] for end in (calls, launched) for column in (layout.tids, slices.start_ns)
    )
    for number, (source, source_ns, target, target_ns) in enumerate(in_rows(*ends), 1):
        flow = f'"name":"launch","cat":"launch","id":{number}'
        yield f'{{"ph":"s",{flow},{where[source]},"ts":{source_ns / 1000:.3f}}}'
        yield f'{{"ph":"f","bp":"e",{flow},{where[target]},"ts":{target_ns / 1000:.3f}}}'


def _launching(trace: Trace, launched: Column) -> Column:
    """Return the slice that launched each, or -1: one that began then, best of the right site."""
    slices = trace.slices
    calls = np.flatnonzero(
        (trace.tracks.device[slices.track] == 0)
        & np.isin(slices.start_ns, slices.launch_ns[launched])
    )
    by_site, by_time = {}, {}
    for call, site, start_ns in in_rows(calls, slices.site[calls], slices.start_ns[calls]):
        by_site[site, start_ns] = by_time[start_ns] = call
    wanted = in_rows(trace.sites.launcher[slices.site[launched]], slices.launch_ns[launched])
    return np.array([by_site.get(key, by_time.get(key[1], -1)) for key in wanted], np.int64)


def _counters(trace: Trace, layout: Layout) -> Iterator[str]:
    samples, where = trace.counters, _places(layout)
    names = {name: _json(trace.strings[name]) for name in np.unique(samples.name).tolist()}
    kept = np.isfinite(samples.value)  # JSON has no others.
    columns = samples.name, samples.track, samples.time_ns, samples.value
    for name, track, time_ns, value in in_rows(*(column[kept] for column in columns)):
        place = f'{where[layout.threads[track].tid]},"ts":{time_ns / 1000:.3f}'
        yield f'{{"ph":"C","name":{names[name]},{place},"args":{{"value":{value!r}}}}}'


def _stack_frames(trace: Trace) -> dict[int, dict[str, Any]]:
    frames: dict[int, dict[str, Any]] = {}
    for stack, (parent, frame) in enumerate(in_rows(trace.stacks.parent, trace.stacks.frame)):
        at = trace.location(frame)
        frames[stack] = {"name": f"{at.function} ({at})", "category": at.file}
        frames[stack] |= {"function": at.function, "line": at.line, "library": trace.library(frame)}
        frames[stack] |= {"code": at.code} | ({"parent": parent} if parent >= 0 else {})
    return frames


def _places(layout: Layout) -> dict[int, str]:
    return {thread.tid: f'"pid":{thread.pid},"tid":{thread.tid}' for thread in layout.threads}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
