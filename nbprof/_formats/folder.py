"""A folder with a `.nbprof` file for each process of a run."""

import os
import re
import socket
import statistics
from collections import defaultdict

from nbprof._analysis.merging import clocks
from nbprof._analysis.merging.identity import identity, span_ns
from nbprof._analysis.merging.merge import merge
from nbprof._errors import Error, FileError, TraceFormatError
from nbprof._formats import atomic, native
from nbprof._model import Trace

_SUFFIX = ".nbprof"
_WITHOUT_RANK = re.compile(r"process-.*-pid\d+\.nbprof")
_MAX_NAMED = 4


def is_meant(path: str) -> bool:
    """Tell whether saving to `path` means a file for each process."""
    return path.endswith(os.sep)


def check_target(path: str) -> None:
    """Raise now the error that saving to the folder would raise later."""
    if not is_meant(path):
        raise FileError(
            f"Cannot write {path}: it is a folder. Give the name of a file, or end it with a "
            "slash for a file for each process."
        )
    _make(path)
    atomic.check_writable(os.path.join(path, f"process{_SUFFIX}"))


def save(trace: Trace, folder: str) -> None:
    """Write this process's file, or those of all that `trace` was merged from."""
    _make(folder)
    named = {f"{part.process:04}": part.trace for part in trace.parts}
    if not named and (own := identity(trace)).size > 1:
        named[f"{own.rank:04}"] = trace
    elif not named:  # Several of these may share a folder too, and must not replace each other.
        host = re.sub(r"[^\w.-]", "_", socket.gethostname())
        named[f"{host}-pid{os.getpid()}"] = trace
    for name, own_trace in named.items():
        with atomic.replacing(os.path.join(folder, f"process-{name}{_SUFFIX}")) as file:
            native.write(own_trace, file)


def find(folder: str) -> list[str]:
    """Return the names of the `.nbprof` files in `folder`. Hidden ones are other programs'."""
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    return sorted(name for name in names if name.lower().endswith(_SUFFIX) and name[0] != ".")


def load(folder: str) -> Trace:
    """Merge the latest run in `folder`. What is left out gets a note."""
    traces, errors = {}, []
    for name in find(folder):
        try:
            traces[name] = _read(folder, name)
        except Error as error:
            errors.append(str(error))
    if not traces:
        raise TraceFormatError(f"No profile in {folder} can be read. {' '.join(errors[:1])}")
    notes = [f"A file was left out: {error}" for error in errors[:_MAX_NAMED]]
    if errors[_MAX_NAMED:]:
        notes.append(f"In all, {len(errors):,} files could not be read.")
    merged = [name for name, trace in traces.items() if trace.parts]
    if 0 < len(merged) < len(traces):  # As after `load("run/").save("run/all.nbprof")`.
        notes.append(f"Left out as merged already: {_listed(merged)}.")
        traces = {name: trace for name, trace in traces.items() if not trace.parts}
    if stale := _stale(traces):
        notes.append(f"Left out as being from an earlier run: {_listed(stale)}.")
    return merge([trace for name, trace in traces.items() if name not in stale], notes)


def _read(folder: str, name: str) -> Trace:
    if not os.path.isfile(path := os.path.join(folder, name)):
        raise FileError(f"{name} is not a file.")
    try:
        with open(path, "rb") as file:
            return native.read(file, name)
    except OSError as error:
        raise FileError(f"{name} cannot be read: {error.strerror}.") from error


def _stale(traces: dict[str, Trace]) -> list[str]:
    """A run replaces the files of the one before, except those of processes that it lacks."""
    known = {name: identity(trace) for name, trace in traces.items()}
    runs: defaultdict[str, list[str]] = defaultdict(list)
    for name, own in known.items():
        if own.job or _WITHOUT_RANK.fullmatch(name):
            runs[own.job].append(name)
    if not runs:
        return []
    # The median, because a host's clock may be wrong.
    job = max(runs, key=lambda job: statistics.median(known[name].unix_ns for name in runs[job]))
    names = runs.pop(job)
    if job:
        old = _earlier_captures({name: traces[name] for name in names})
    else:
        born_ns = max(known[name].born_unix_ns for name in names)
        old = [name for name in names if known[name].unix_ns + span_ns(traces[name]) < born_ns]
        old = old if len(old) < len(names) else []  # The clock was set back meanwhile.
    return sorted([*old, *(name for others in runs.values() for name in others)])


def _earlier_captures(traces: dict[str, Trace]) -> list[str]:
    """One job can make many captures, as in a notebook."""
    captures = {name: identity(trace).capture for name, trace in traces.items()}
    if len(set(captures.values())) == 1:
        return []
    # The job's tickets only ever count up. Its processes need not have made equally many captures.
    drawn = {name: int(trace.tickets.number.max(initial=0)) for name, trace in traces.items()}
    latest = max(traces, key=lambda name: (captures[name], drawn[name]))
    if all(drawn.values()):
        latest = max(traces, key=drawn.__getitem__)
    return [
        name
        for name, trace in traces.items()
        if captures[name] != captures[latest] and not clocks.overlap(trace, traces[latest])
    ]


def _make(folder: str) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise FileError(f"Cannot make the folder {folder}: {reason}. Choose another.") from error


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED:,} more" * (len(names) > _MAX_NAMED)
    return ", ".join(names[:_MAX_NAMED]) + more
