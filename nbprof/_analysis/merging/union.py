"""The tables of several traces as those of one. The schema says what becomes of each table.

Strings, code and sites that the traces have in common become one row. A table that tells processes
or tracks apart holds the rows of every trace. Any other holds those of one, which stands for all.
"""

import dataclasses
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from nbprof._model import Trace
from nbprof._model.table import Column, Table
from nbprof._model.trace import TABLES

# Any other time is a length.
INSTANTS = ("start_ns", "end_ns", "time_ns", "launch_ns", "last_ns", "peak_ns")

_COMMON = ("files", "frames", "stacks", "programs", "program_frames", "peaks", "sites")
_OWN = ("processes", "tickets")  # They make sense only in the trace of one process.

Columns = dict[str, Column]


def _refers(table: str) -> dict[str, str]:
    return {field.name: field.metadata["refers"] for field in dataclasses.fields(TABLES[table])}


def _everyones() -> set[str]:
    found = {t for t in TABLES if "process" in _refers(t) or "tracks" in _refers(t).values()}
    while more := {to for t in found for to in _refers(t).values() if to in TABLES} - found:
        found |= more
    return found - set(_COMMON)


class Union:
    def __init__(
        self,
        traces: Sequence[Trace],
        processes: Sequence[int],
        offsets_ns: Sequence[int],
        counted: Sequence[bool],
    ) -> None:
        """Totals are the means of the traces that are `counted`."""
        self._traces, self._offsets_ns, self._counted = traces, offsets_ns, np.array(counted)
        self._processes = processes
        self.strings = {"": 0}
        # For each trace and table, the new row of each old one, and then -1 for none.
        self.rows: list[Columns] = [
            {"strings": np.array([*map(self.string, trace.strings), -1], np.int32)}
            for trace in traces
        ]
        self._everyones = _everyones()
        for table in self._everyones:
            first = 0
            for trace, rows in zip(traces, self.rows, strict=True):
                last = first + len(getattr(trace, table))
                if any(table in _refers(other).values() for other in TABLES):
                    rows[table] = np.array([*range(first, last), -1], np.int32)
                first = last
        for table in _COMMON:
            self._match(table)

    def string(self, value: str) -> int:
        return self.strings.setdefault(value, len(self.strings))

    def table(self, table: str) -> Table:
        kind = TABLES[table]
        if table in _OWN:
            return kind.of(0)
        if table not in (*self._everyones, *_COMMON, "steps"):
            return kind(**self._moved(int(self._counted.argmax()), table))
        joined = {
            name: np.concatenate([self._column(at, table, name) for at in range(len(self.rows))])
            for name in _refers(table)
        }
        if table in self._everyones:
            return kind(**joined)
        counted = np.repeat(self._counted, [len(getattr(trace, table)) for trace in self._traces])
        if table == "steps":
            steps = {name: values[counted] for name, values in joined.items()}
            _, row, shared_by = np.unique(steps["number"], return_inverse=True, return_counts=True)
            return _means(table, steps, row, 1 / shared_by[row])
        row = np.concatenate([rows[table][:-1] for rows in self.rows])
        if table == "sites":
            return _means(table, joined, row, counted / self._counted.sum())
        firsts = np.unique(row, return_index=True)[1]
        return kind(**{name: values[firsts] for name, values in joined.items()})

    def _moved(self, at: int, table: str) -> Columns:
        return {name: self._column(at, table, name) for name in _refers(table)}

    def _column(self, at: int, table: str, name: str) -> Column:
        values: Column = getattr(getattr(self._traces[at], table), name)
        field = TABLES[table].__dataclass_fields__[name]
        if (rows := self.rows[at].get(field.metadata["refers"])) is not None:
            return np.asarray(rows[values])
        if name == "process":
            return np.full(len(values), self._processes[at], values.dtype)
        if name in INSTANTS:
            is_none = (values == -1) & (field.metadata["missing"] == -1)
            return np.where(is_none, values, values + self._offsets_ns[at])
        return values

    def _match(self, table: str) -> None:
        """Give the same new row to the rows that say the same."""
        refers, known = _refers(table), dict[Hashable, int]()
        links = [name for name, target in refers.items() if target == table]
        names = [
            name for name in refers if name not in links and (refers[name] or table != "sites")
        ]
        for at, trace in enumerate(self._traces):
            columns = {name: self._column(at, table, name) for name in names}
            if table == "files":  # Hosts keep one file in different places, or number cells apart.
                columns["label"] = columns["label"] * (columns["source"] == 0)
            targets = [getattr(getattr(trace, table), name).tolist() for name in links]
            new: list[int] = []
            seen = Counter[Hashable]()  # What one trace keeps apart stays apart.
            for row, own in enumerate(zip(*(c.tolist() for c in columns.values()), strict=True)):
                key = own, *(new[to[row]] if 0 <= to[row] < row else -1 for to in targets)
                seen[key] += 1
                new.append(known.setdefault((key, seen[key]), len(known)))
            self.rows[at][table] = np.array([*new, -1], np.int32)


def _means(table: str, columns: Columns, row: Column, weights: Column) -> Table:
    """Join the rows that have the same number in `row`."""
    firsts = np.unique(row, return_index=True)[1]
    used = weights > 0
    joined: dict[str, Any] = {}
    for name, target in _refers(table).items():
        values = columns[name]
        if target:
            joined[name] = values[firsts]
        elif values.dtype == np.bool_:
            joined[name] = np.bincount(row, values) > 0
        elif name in ("min_ns", "max_ns"):
            joined[name] = values[firsts]
            (np.minimum if name == "min_ns" else np.maximum).at(joined[name], row, values)
        else:
            mean = np.bincount(row[used], (values * weights)[used], len(firsts))
            if values.dtype.kind == "i":
                # What happened at all happened once, and an unknown count stays unknown.
                mean = np.maximum(np.rint(mean), mean > 0)
                mean[row[values < 0]] = -1
            joined[name] = mean
    return TABLES[table].of(len(firsts), **joined)
