"""Reads a Chrome trace."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from nbprof._formats import limits, pairing
from nbprof._formats.chrome import dialect_jax, dialect_mxnet, dialect_own, dialect_torch
from nbprof._formats.chrome.dialect import INSTANTS, Dialect, Found, Lane, whole_number
from nbprof._formats.chrome.flows import follow_flows
from nbprof._formats.chrome.records import FLOWS, NO_LINK, Records
from nbprof._formats.chrome.scanner import Scanner
from nbprof._formats.foreign import ForeignBuilder
from nbprof._formats.limits import Refusal
from nbprof._model import Kind
from nbprof._model.table import Column
from nbprof._units import counted

_READ = frozenset("XBEbeSFCMc=") | INSTANTS | FLOWS | {""}  # JAX ends with an empty event.
_UNREAD = {
    **dict.fromkeys("NOD", "object event"),
    **dict.fromkeys("vV", "memory dump"),
    **dict.fromkeys("()", "context event"),
    "P": "sample",
}
_FIRST_FREE_PID = 10_000_000  # For those that are names or hashes. Linux stops at 2**22.
_LATEST_US = 4e15  # Later times overflow as nanoseconds.


def read_into(builder: ForeignBuilder, text: Iterator[str]) -> str:
    """Add the events to `builder`, and return the system trace that came with them, if any."""
    scanner = Scanner(text)
    records = Records(scanner.batches())
    faults, fields = " and ".join(scanner.faults()), scanner.fields
    system = system if isinstance(system := fields.get("systemTraceEvents"), str) else ""
    if not system and not any(form.phase not in ("", "?") for form in records.forms):
        raise Refusal(_why_empty(scanner, faults))
    if faults:
        builder.notes.append(f"The file {faults}. These are the events that could be read.")
    if isinstance(samples := fields.get("samples"), list) and samples:
        builder.notes.append(f"Left out {counted(len(samples), 'sample')} of stacks.")
    dialect = _dialect(records, fields)(records, fields, builder)
    builder.origin, builder.ops_nest = builder.origin or dialect.origin, dialect.ops_nest
    _Reading(records, dialect, builder).add_all()
    dialect.conclude()
    return system


def _why_empty(scanner: Scanner, faults: str) -> str:
    if faults:
        return f"{faults}, before any whole event. Let its writer finish, or copy it again."
    if "cells" in scanner.fields:
        return "is a notebook, not a trace. Write its profile to a file with `p.save`."
    if scanner.has_event_list:
        return 'holds no trace events: none has a phase, "ph". Check that the trace recorded any.'
    return 'is JSON, but not a Chrome trace: it has no list of "traceEvents". Give another file.'


def _dialect(records: Records, fields: dict[str, Any]) -> type[Dialect]:
    if dialect_own.wrote(fields):
        return dialect_own.Own
    if dialect_torch.wrote(records.forms, fields):
        return dialect_torch.Torch
    if dialect_mxnet.wrote(records):
        return dialect_mxnet.MXNet
    return dialect_jax.Jax if dialect_jax.wrote(records) else Dialect


class _Reading:
    def __init__(self, records: Records, dialect: Dialect, builder: ForeignBuilder) -> None:
        self._forms, self._rows = records.forms, records.rows
        self._dialect, self._builder = dialect, builder
        self._phases = np.array([form.phase[:2] for form in records.forms], "U2")
        self._lanes: dict[Lane, int] = {}
        self._processes: dict[str, int] = {}
        self._is_valid = np.ones(len(self._rows), bool)
        self._start_ns, self._end_ns = self._times()

    def add_all(self) -> None:
        builder, forms, dialect = self._builder, self._forms, self._dialect
        self._note_unread()
        rows, form, end_ns = self._events()
        self._add_steps(form, self._start_ns[rows], end_ns)
        used = np.flatnonzero(np.bincount(form)).tolist()
        lanes = {n: dialect.lane(forms[n]) for n in used if dialect.keeps(forms[n])}
        if len(lanes) < len(used):
            kept = np.isin(form, list(lanes))
            rows, form, end_ns = rows[kept], form[kept], end_ns[kept]
        label, kind = self._labels(lanes)
        busy = {lane for number, lane in lanes.items() if kind[number] == Kind.OP}
        for lane in sorted(set(lanes.values()), key=lambda lane: _order(lane, lane in busy)):
            self._track(lane)
        track, on_device = np.full(len(forms), -1, np.int32), np.zeros(len(forms), bool)
        track[list(lanes)] = [self._lanes[lane] for lane in lanes.values()]
        on_device[list(lanes)] = [bool(lane.device) and not lane.aside for lane in lanes.values()]
        is_own = np.isin(self._phases, ["X", "B"])[self._rows.form[rows]]  # And not an async id.
        link = np.where(is_own, self._rows.link[rows], NO_LINK)
        found = Found(
            form, track[form], kind[form], self._start_ns[rows], end_ns, link, on_device[form]
        )
        found = found._replace(form=dialect.forms_of(found))
        if new := {n: dialect.lane(forms[n]) for n in range(len(label), len(forms))}:
            label = np.append(label, self._labels(new)[0][len(label) :])
        launch = dialect.launches(found)
        if dialect.follows_flows and len(points := self._of_phase(*FLOWS)):
            self._follow_flows(points, found, launch)
        size = self._rows.value[rows]
        builder.add(
            label[found.form],
            found.track,
            found.start_ns,
            found.end_ns - found.start_ns,
            bytes=np.where((size >= 0) & (size < 2**53), size, -1),
            launch=np.where(launch >= 0, launch + builder.count, -1),
        )
        self._add_counters()

    def _times(self) -> tuple[Column, Column]:
        """Return each row's times in nanoseconds, and note those that have none."""
        ts, dur = self._rows.ts, self._rows.dur
        is_timed = ~np.isin(self._phases, ["M", "c", "", "?", *_UNREAD])[self._rows.form]
        known = ts[is_timed & np.isfinite(ts)]
        # From a time near them, since a float cannot hold nanoseconds since 1970.
        base = float(np.floor(known[len(known) // 2])) if len(known) else 0.0
        with np.errstate(over="ignore", invalid="ignore"):
            start = (ts - base) * 1000
            end = start + np.where(np.isnan(dur), 0, dur) * 1000
        is_complete = (self._phases == "X")[self._rows.form]
        end = np.where(is_complete, end, start)
        self._is_valid = (start > -limits.LONGEST_NS) & (start <= end) & (end < limits.LONGEST_NS)
        if invalid := int((is_timed & ~self._is_valid).sum()):
            self._builder.notes.append(
                f"Left out {counted(invalid, 'event')} with no valid time, or a negative length."
            )
        self._is_valid &= is_timed
        base_ns = int(base) * 1000 if abs(base) < _LATEST_US else 0

        def in_ns(times: Column) -> Column:
            return np.asarray(np.rint(np.where(self._is_valid, times, 0)), np.int64) + base_ns

        return in_ns(start), in_ns(end)

    def _of_phase(self, *phases: str) -> Column:
        return np.flatnonzero(np.isin(self._phases, phases)[self._rows.form] & self._is_valid)

    def _events(self) -> tuple[Column, Column, Column]:
        """Return for each event the row that begins it, its form and its end."""
        forms, form = self._forms, self._rows.form
        whole = self._of_phase("X", *INSTANTS)
        is_open = np.isnan(self._rows.dur[whole]) & (self._phases == "X")[form[whole]]
        begins, ends, strays = [whole], [np.where(is_open, -1, whole)], 0
        for opening, closing in (("B", "E"), ("bS", "eF")):
            if len(rows := self._of_phase(*opening, *closing)):
                groups = self._rows.link[rows]
                if opening == "B":
                    groups = _numbered((each.pid, each.tid) for each in forms)[form[rows]]
                names = _numbered(each.name for each in forms)[form[rows]]
                is_begin = np.isin(self._phases, list(opening))[form[rows]]
                pairs = pairing.pair(groups, self._start_ns[rows], is_begin, names)
                begins.append(rows[pairs.begins])
                ends.append(np.append(rows, -1)[pairs.ends])
                strays += pairs.strays
        begin, end = np.concatenate(begins), np.concatenate(ends)
        number, end_ns = form[begin], self._end_ns[end]
        if len(unfinished := np.flatnonzero(end < 0)):
            end_ns[unfinished] = self._end_ns[self._is_valid].max()
            distinct, at = np.unique(number[unfinished], return_inverse=True)
            number[unfinished] = len(forms) + at
            for each in (forms[n] for n in distinct.tolist()):
                forms.append(each._replace(name=each.name + pairing.UNFINISHED))
        self._builder.notes += pairing.notes(len(unfinished), strays)
        return begin, number, end_ns

    def _labels(self, lanes: dict[int, Lane]) -> tuple[Column, Column]:
        label, kind = np.zeros(len(self._forms), np.int32), np.zeros(len(self._forms), np.int8)
        for number, lane in lanes.items():
            form = self._forms[number]
            described = self._dialect.describe(form, lane)
            described.setdefault("name", form.name or "(unnamed)")
            label[number], kind[number] = self._builder.label(**described), described["kind"]
        return label, kind

    def _track(self, lane: Lane) -> int:
        if lane not in self._lanes:
            if (process := whole_number(lane.pid)) is None or process >= _FIRST_FREE_PID:
                process = self._processes.setdefault(
                    lane.pid, _FIRST_FREE_PID + len(self._processes)
                )
                process *= lane.pid != ""
            self._lanes[lane] = self._builder.lane(
                lane.name, device=lane.device, process=process, aside=lane.aside
            )
            named = self._dialect.process_name(lane.pid)
            self._builder.name_process(process, named)
        return self._lanes[lane]

    def _add_steps(self, form: Column, start_ns: Column, end_ns: Column) -> None:
        steps = dict(enumerate(map(self._dialect.step, self._forms)))
        rows = np.flatnonzero(np.isin(form, [n for n, step in steps.items() if step is not None]))
        for row in rows.tolist():
            self._builder.add_step(steps[form[row]] or 0, int(start_ns[row]), int(end_ns[row]))

    def _follow_flows(self, points: Column, found: Found, launch: Column) -> None:
        form = self._rows.form[points]
        track = np.full(len(self._forms), -1)
        for number in np.unique(form).tolist():
            track[number] = self._lanes.get(self._dialect.lane(self._forms[number]), -1)
        ids, times = self._rows.link[points], self._start_ns[points]
        if lost := follow_flows(ids, self._phases[form], track[form], times, found, launch):
            self._builder.notes.append(f"Left out {counted(lost, 'flow event')} that join nothing.")

    def _add_counters(self) -> None:
        builder, forms, rows = self._builder, self._forms, self._of_phase("=")
        if invalid := int((~(is_number := np.isfinite(self._rows.value[rows]))).sum()):
            builder.notes.append(f"Left out {counted(invalid, 'counter value')}: not numbers.")
        form = self._rows.form[rows := rows[is_number]]
        lanes = {n: self._dialect.lane(forms[n]) for n in np.unique(form).tolist()}
        owners = Counter(name for name, _ in {(forms[n].name, at.pid) for n, at in lanes.items()})
        name, track = np.zeros((2, len(forms)), np.int32)
        for number, lane in lanes.items():
            text = forms[number].name
            name[number] = builder.string(text + f" (process {lane.pid})" * (owners[text] > 1))
            track[number] = self._track(lane)
        builder.add_samples(name[form], track[form], self._start_ns[rows], self._rows.value[rows])

    def _note_unread(self) -> None:
        unread: Counter[str] = Counter()
        for form, count in zip(self._forms, np.bincount(self._rows.form).tolist(), strict=False):
            if count and (form.phase not in _READ or (not form.phase and form.name)):
                unread[_UNREAD.get(form.phase, "unknown event")] += count
        if unread:
            kinds = ", ".join(counted(count, noun) for noun, count in unread.most_common())
            self._builder.notes.append(f"Left out what nbprof does not show: {kinds}.")


def _numbered(keys: Iterator[Any]) -> Column:
    numbers: dict[Any, int] = {"": 0}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


def _order(lane: Lane, makes_calls: bool) -> tuple[Any, ...]:
    pid, tid = ((len(text), text) for text in (lane.pid, lane.tid))
    return bool(lane.device), pid, not makes_calls, lane.aside, lane.rank, tid, lane.name
