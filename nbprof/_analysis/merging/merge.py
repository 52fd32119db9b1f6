"""The merged trace: its totals are those of the mean process, and its timeline that of all."""

import dataclasses
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nbprof._analysis.merging import clocks
from nbprof._analysis.merging.identity import Identity, identity, named, span_ns
from nbprof._analysis.merging.union import Union
from nbprof._analysis.notes import notes as notes_of
from nbprof._errors import OptionError
from nbprof._model import Trace
from nbprof._model.trace import TABLES, Counters, Part, Tracks
from nbprof._units import duration

_IN_ANY = ("has_gaps", "has_kernels")  # The other flags must hold for all.
_FIGURES = re.compile(r"\d[\d,.]*( [nµm]?s\b)?")


def merge(given: Iterable[Trace], notes: Sequence[str] = ()) -> Trace:
    """`notes` go before those of the merge itself. A merged trace counts as its processes."""
    traces = [own for trace in given for own in [part.trace for part in trace.parts] or [trace]]
    if len({bool(trace.origin) for trace in traces}) > 1:
        raise OptionError(
            "Another tool's trace cannot be merged with nbprof's own profiles, since it has no "
            "split of the time. Merge each kind by itself."
        )
    if len(traces) > 1 and any(trace.is_inspection for trace in traces):
        raise OptionError(
            "A profile from nbprof.inspect cannot be merged, since no process ran it. "
            "To compare it with another, use nbprof.diff."
        )
    numbers = _numbers(list(map(identity, traces)))
    traces = [trace for _, trace in sorted(zip(numbers, traces, strict=True), key=lambda p: p[0])]
    numbers.sort()
    known = list(map(identity, traces))
    notes = [*notes, *_absences(traces, numbers, known)]
    if len(traces) == 1:
        return replace(traces[0], notes=[*notes, *traces[0].notes])

    placements = clocks.align(traces)
    counted = _counted(traces, known)
    union = Union(traces, numbers, [placed.offset_ns for placed in placements], counted)
    tables: dict[str, Any] = {table: union.table(table) for table in TABLES}
    parts = tuple(
        Part(trace, number, own.host, placed.offset_ns, rows["sites"], rows["frames"], is_counted)
        for trace, number, own, placed, rows, is_counted in zip(
            traces, numbers, known, placements, union.rows, counted, strict=True
        )
    )
    tables["counters"] = _series_by_process(tables["counters"], tables["tracks"], union)
    notes += [_meaning(parts), *clocks.notes(traces, numbers, placements), *_own_notes(parts)]
    flags: dict[str, Any] = {
        field.name: (any if field.name in _IN_ANY else all)(getattr(t, field.name) for t in traces)
        for field in dataclasses.fields(Trace)
        if field.type is bool
    }
    return replace(
        traces[counted.index(True)],
        wall_ns=round(np.mean([part.trace.wall_ns for part in parts if part.is_counted])),
        notes=notes,
        strings=list(union.strings),
        parts=parts,
        **flags | tables,
    )


def _numbers(known: Sequence[Identity]) -> list[int]:
    """A process keeps its rank. One that has none, or whose rank is taken, gets a free number."""
    holders: dict[int, int] = {}
    for at, own in enumerate(known):
        if own.size > 1:
            holders.setdefault(own.rank, at)
    ranks = {at: rank for rank, at in holders.items()}
    free = itertools.count(max((own.size for own in known if own.size > 1), default=0))
    free_numbers = (number for number in free if number not in holders)
    return [ranks[at] if at in ranks else next(free_numbers) for at in range(len(known))]


def _counted(traces: Sequence[Trace], known: Sequence[Identity]) -> list[bool]:
    """A part of a run would pull the means down, so it counts only if there is nothing better."""
    worth = [(t.wall_ns > 0, own.finished) for t, own in zip(traces, known, strict=True)]
    best = max(worth)
    return [one == best for one in worth]


def _series_by_process(counters: Counters, tracks: Tracks, union: Union) -> Counters:
    """A counter is drawn as one series for each name."""
    keys = [counters.name, tracks.process[counters.track]]
    pairs, at = np.unique(keys, axis=1, return_inverse=True)
    strings = list(union.strings)
    names = [union.string(f"{strings[name]} [{number}]") for name, number in pairs.T.tolist()]
    return replace(counters, name=np.array(names, np.int32)[at.ravel()])


def _absences(
    traces: Sequence[Trace], numbers: Sequence[int], known: Sequence[Identity]
) -> list[str]:
    notes, size = [], max(own.size for own in known)
    if size > 1 and (missing := set(range(size)) - set(numbers)):
        notes.append(f"Of the job's {size:,} processes, this profile is missing {named(missing)}.")
    if cut := [at for at, own in enumerate(known) if not own.finished]:
        longest = duration(max(span_ns(traces[at]) for at in cut))
        notes.append(
            f"The capture had not ended in {named(numbers[at] for at in cut)}: this is what had "
            f"been saved after {longest}. The rest is lost if the job was killed."
        )
    if len(runs := {own.job for own in known if own.job}) > 1:
        notes.append(f"These profiles come from {len(runs)} different runs of jax.distributed.")
    moved = [n for n, own in zip(numbers, known, strict=True) if own.size > 1 and n != own.rank]
    if moved:
        notes.append(f"Some ranks were given more than once, and are shown as {named(moved)}.")
    return notes


def _meaning(parts: Sequence[Part]) -> str:
    counted = [part for part in parts if part.is_counted]
    walls = [part.trace.wall_ns for part in counted]
    least, most = duration(min(walls)), duration(max(walls))
    took = least if least == most else f"{least} to {most}"
    return (
        f"Times and counts are the means of {named(p.process for p in counted)}, which took {took}."
    )


def _own_notes(parts: Sequence[Part]) -> list[str]:
    """Return each note once. Those that differ only in their figures are the same."""
    alike: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for part in parts:
        for note in notes_of(part.trace):
            alike[_FIGURES.sub("", note)].append((part.process, note))
    notes = []
    for same in alike.values():
        holders, (first, note) = {process for process, _ in same}, same[0]
        if len(texts := {text for _, text in same}) > 1 and len(holders) > 1:
            notes.append(f"In process {first}, and likewise in {named(holders - {first})}: {note}")
        else:
            where = f"In {named(holders)}: " * (len(holders) < len(parts))
            notes += [where + text for text in sorted(texts)]
    return notes
