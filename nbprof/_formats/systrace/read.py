"""Reads the text of ftrace: sections, counters, and what each CPU ran."""

from array import array
from collections import Counter
from collections.abc import Iterator

import numpy as np

from nbprof._formats import pairing
from nbprof._formats.foreign import ForeignBuilder
from nbprof._formats.systrace import spelling
from nbprof._formats.systrace.lines import BEGIN, INSTANT, Lines
from nbprof._model import Kind
from nbprof._model.table import Column
from nbprof._units import counted

ORIGIN = "a system trace"
_MOST_NAMED = 5


def read_into(builder: ForeignBuilder, text: Iterator[str]) -> int:
    """Add the events to `builder`, and return how many lines held one."""
    lines = Lines(text)
    _Reading(lines, builder).add_all()
    if lines.is_own:
        builder.origin = "an exported system trace"
    return lines.count


class _Reading:
    def __init__(self, lines: Lines, builder: ForeignBuilder) -> None:
        self._lines, self._builder = lines, builder
        self._names = [self._spelt(name) for name in lines.names]
        self._tracks: dict[int, int] = {}
        self._unfinished = self._strays = 0

    def add_all(self) -> None:
        lines, builder = self._lines, self._builder
        thread, time_ns, role, name = _columns(lines.sections, 4)
        self._add_sections(self._thread_tracks(thread), thread, time_ns, role, name)
        process, time_ns, role, name, shared = _columns(lines.tasks, 5)
        processes, at = np.unique(process, return_inverse=True)
        tracks = [builder.lane("async", process=each, aside=True) for each in processes.tolist()]
        self._add_sections(np.array(tracks, np.int32)[at], shared, time_ns, role, name)
        self._add_switches()
        self._add_counters()
        builder.notes += pairing.notes(self._unfinished, self._strays) + self._notes()

    def _add_sections(
        self, track: Column, group: Column, time_ns: Column, role: Column, name: Column
    ) -> None:
        def add(rows: Column, end_ns: Column | int, kind: Kind, suffix: str = "") -> None:
            distinct, at = np.unique(name[rows], return_inverse=True)
            names = ((self._names[each] or "(unnamed)") + suffix for each in distinct.tolist())
            labels = np.array([self._builder.label(each, kind) for each in names], np.int32)
            self._builder.add(labels[at], track[rows], time_ns[rows], end_ns - time_ns[rows])

        edges, instants = np.flatnonzero(role != INSTANT), np.flatnonzero(role == INSTANT)
        pairs = pairing.pair(group[edges], time_ns[edges], role[edges] == BEGIN, name[edges])
        begins, is_open = edges[pairs.begins], pairs.ends < 0
        add(begins[is_open], self._lines.last_ns, Kind.SPAN, pairing.UNFINISHED)
        add(begins[~is_open], time_ns[edges[pairs.ends[~is_open]]], Kind.SPAN)
        add(instants, time_ns[instants], Kind.MARK)
        self._unfinished += int(is_open.sum())
        self._strays += pairs.strays

    def _add_switches(self) -> None:
        """A thread runs until the CPU's next switch. Thread 0 is the idle one."""
        lines, builder = self._lines, self._builder
        columns = _columns(lines.switches, 3)
        cpu, time_ns, thread = columns[:, np.lexsort(columns[1::-1])]
        end_ns = np.append(time_ns[1:], lines.last_ns)[: len(cpu)]
        end_ns[:-1][cpu[1:] != cpu[:-1]] = lines.last_ns
        cpu, time_ns, end_ns, thread = (c[thread != 0] for c in (cpu, time_ns, end_ns, thread))
        cpus, cpu_at = np.unique(cpu, return_inverse=True)
        threads, thread_at = np.unique(thread, return_inverse=True)
        aside = bool(lines.sections)  # The sections hold this time already.
        tracks = [builder.lane(f"CPU {each}", aside=aside) for each in cpus.tolist()]
        labels = [builder.label(self._thread_name(each), Kind.OTHER) for each in threads.tolist()]
        builder.add(np.take(labels, thread_at), np.take(tracks, cpu_at), time_ns, end_ns - time_ns)
        builder.name_process(0, "system")

    def _add_counters(self) -> None:
        values = np.array(self._lines.values)
        self._lines.malformed += int((~(is_number := np.isfinite(values))).sum())
        thread, time_ns, name = _columns(self._lines.samples, 3)[:, is_number]
        track = self._thread_tracks(thread)
        distinct, at = np.unique((thread + 1) << 32 | name, return_inverse=True)
        series = [
            (self._names[name], self._process(owner - 1))
            for owner, name in (divmod(key, 1 << 32) for key in distinct.tolist())
        ]
        owners = Counter(name for name, _ in set(series))
        texts = (name + f" (process {process})" * (owners[name] > 1) for name, process in series)
        names = np.array(list(map(self._builder.string, texts)), np.int32)
        self._builder.add_samples(names[at], track, time_ns, values[is_number])

    def _thread_tracks(self, thread: Column) -> Column:
        distinct, at = np.unique(thread, return_inverse=True)
        for each in sorted(distinct.tolist(), key=self._process):
            if each not in self._tracks:
                process = self._process(each)
                self._tracks[each] = self._builder.lane(self._thread_name(each), process=process)
                self._builder.name_process(process, self._lines.threads.get(process, ""))
        return np.array([self._tracks[each] for each in distinct.tolist()], np.int32)[at]

    def _process(self, thread: int) -> int:
        return self._lines.processes.get(thread, max(thread, 0))

    def _thread_name(self, thread: int) -> str:
        name = self._spelt(self._lines.threads.get(thread, ""))
        return name or ("system" if thread < 0 else f"thread {thread}")

    def _spelt(self, name: str) -> str:
        return spelling.original(name) if self._lines.is_own else name

    def _notes(self) -> list[str]:
        lines, notes = self._lines, []
        if lines.lost:
            notes.append(
                f"The kernel's buffer overflowed and lost {counted(lines.lost, 'event')}. "
                "Record with a larger one, as with `atrace -b`."
            )
        if lines.is_cut:
            notes.append("The last line has no end, so the file may be cut short.")
        if lines.malformed:
            notes.append(f"Left out {counted(lines.malformed, 'line')} that could not be read.")
        if lines.unread:
            kinds = [f"{count:,} {name}" for name, count in lines.unread.most_common(_MOST_NAMED)]
            if others := len(lines.unread) - len(kinds):
                kinds.append(f"and {counted(others, 'other kind')}")
            notes.append(
                f"Left out the kernel's events that nbprof does not show: {', '.join(kinds)}."
            )
        return notes


def _columns(rows: "array[int]", width: int) -> Column:
    return np.array(rows, np.int64).reshape(-1, width).T
