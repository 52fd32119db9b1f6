"""Turns the events of a Chrome trace into columns, so that their dicts need not be kept."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nbprof._formats import limits
from nbprof._model.table import Column, Table, column

# The arguments that say what an event is, that tie it to its launch, and that give its size.
_DETAILS = (
    *("hlo_module", "hlo_op", "hlo_category", "tf_op", "source", "source_stack", "step_num"),
    *("device_ordinal", "_src", "Input Dims", "name", "scope", "shape", "program", "phase"),
)
_LINKS = ("correlation", "correlation_id", "run_id")
_SIZES = ("bytes", "size")
ASYNC, FLOWS = frozenset("benSTpF"), frozenset("stf")
NO_LINK = -(1 << 63)
_NO_ARGS: dict[str, Any] = {}


class Form(NamedTuple):
    """What the events of one sort on one thread have in common."""

    phase: str
    name: str
    category: str
    pid: str
    tid: str
    details: dict[str, str]  # With "sf", the key of its stack.


@dataclass(frozen=True, eq=False)
class Rows(Table):
    form: Column = column(np.int32)
    ts: Column = column(np.float64)  # In microseconds, like `dur`. NaN where it is missing.
    dur: Column = column(np.float64)
    link: Column = column(np.int64, missing=NO_LINK)  # An id, or a correlation.
    value: Column = column(np.float64, missing=math.nan)  # A size, or the value of a counter.


class _Plan(NamedTuple):
    """Which arguments to read from each event of a form."""

    details: tuple[str, ...]
    link: str
    size: str


class Records:
    def __init__(self, batches: Iterable[list[Any]]) -> None:
        self.forms: list[Form] = []
        self.metadata: dict[tuple[str, str, str], dict[str, Any]] = {}  # By name, pid and tid.
        self._numbers: dict[Any, int] = {}
        self._plans: dict[int, _Plan] = {}
        self._samples: list[tuple[int, float, float]] = []
        parts, self.count = [], 0
        for batch in batches:
            limits.check_events(self.count + len(batch))
            self.count += len(batch)
            parts += self._rows(batch)
        self.rows = Rows.concatenate(parts)

    def _rows(self, batch: list[Any]) -> list[Rows]:
        try:
            forms = self._forms(batch)
        except (AttributeError, TypeError):
            forms = self._forms(batch := list(map(_tidied, batch)))
        ts = _floats([event.get("ts") for event in batch])
        dur = _floats([event.get("dur") for event in batch])
        plans, links, values = self._plans, [NO_LINK] * len(batch), [math.nan] * len(batch)
        if plans.keys().isdisjoint(forms):
            return [Rows.of(len(batch), form=forms, ts=ts, dur=dur)]
        for row, number in enumerate(forms):
            if (plan := plans.get(number)) is None:
                continue
            event, form = batch[row], self.forms[number]
            if type(args := event.get("args")) is not dict:
                args = _NO_ARGS
            if form.phase == "M":
                tid = form.tid if form.name.startswith("thread") else ""
                self.metadata[form.name, form.pid, tid] = args
            elif form.phase == "C" or form.name == "[memory]":
                self._count(number, event, args, ts[row])
            if plan.details:
                found = (event.get("sf"), *map(args.get, plan.details))
                forms[row] = self._detailed(number, plan, found)
            if plan.link == "id":
                links[row] = _id(event, form)
            elif plan.link:
                links[row] = _link(args.get(plan.link))
            if plan.size:
                values[row] = args.get(plan.size, math.nan)
        counted, times, amounts = zip(*self._samples, strict=True) if self._samples else [()] * 3
        self._samples.clear()
        return [
            Rows.of(len(batch), form=forms, ts=ts, dur=dur, link=links, value=_floats(values)),
            Rows.of(len(counted), form=counted, ts=times, value=amounts),
        ]

    def _forms(self, batch: list[Any]) -> list[int]:
        number = self._numbers.get
        keys = [
            (
                e.get("ph"),
                e.get("name"),
                e.get("cat"),
                e.get("pid"),
                e.get("tid"),
                len(e.get("args", _NO_ARGS)),
                "sf" in e,
            )
            for e in batch
        ]
        forms: list[Any] = list(map(number, keys))
        if None in forms:
            for row, key in enumerate(keys):
                if forms[row] is None:
                    known = number(key)
                    forms[row] = self._new_form(key, batch[row]) if known is None else known
        return forms

    def _new_form(self, key: tuple[Any, ...], event: dict[str, Any]) -> int:
        phase, name, category, pid, tid = ("" if part is None else str(part) for part in key[:5])
        number = self._add(key, Form(phase, name, category, pid, tid, _NO_ARGS))
        args = args if isinstance(args := event.get("args"), dict) else _NO_ARGS
        if not (args or "sf" in event or phase in ASYNC or phase in FLOWS):
            return number
        details = tuple(name for name in _DETAILS if name in args and phase not in "MC")
        links = ["id"] if phase in ASYNC or phase in FLOWS else [n for n in _LINKS if n in args]
        plan = _Plan(
            details or ("sf",) * ("sf" in event),
            next(iter(links), ""),
            next((name for name in _SIZES if name in args and phase != "C"), ""),
        )
        if any(plan) or phase in ("M", "C") or name == "[memory]":
            self._plans[number] = plan
        return number

    def _detailed(self, number: int, plan: _Plan, found: tuple[Any, ...]) -> int:
        key: tuple[int, Any] = (number, found)
        try:
            known = self._numbers.get(key)
        except TypeError:
            known = self._numbers.get(key := (number, repr(found)))
        if known is not None:
            return known
        pairs = zip(("sf", *plan.details), found, strict=True)
        details = {name: str(value) for name, value in pairs if value is not None}
        return self._add(key, self.forms[number]._replace(details=details))

    def _count(self, number: int, event: dict[str, Any], args: dict[str, Any], ts: float) -> None:
        """Give each series of a counter a form of its own, with the phase "="."""
        form, which = self.forms[number], str(event.get("id", ""))
        if form.phase != "C":  # PyTorch notes each allocation as an instant.
            device = "cpu" if args.get("Device Type") == 0 else f"gpu:{args.get('Device Id')}"
            args = {f"{device} allocated bytes": args.get("Total Allocated")}
        for series, value in args.items():
            if (known := self._numbers.get(key := (number, series, which))) is None:
                name = form.name + f"[{which}]" * bool(which)
                if series not in ("value", form.name):
                    name = f"{name} {series}".lstrip()
                known = self._add(key, form._replace(phase="=", name=name))
            self._samples.append((known, ts, _float(value)))

    def _add(self, key: Any, form: Form) -> int:
        self._numbers[key] = len(self.forms)
        self.forms.append(form)
        return len(self.forms) - 1


def _tidied(event: Any) -> dict[str, Any]:
    if not isinstance(event, dict):
        return {"ph": "?"}
    odd = {k: str(v) for k, v in event.items() if isinstance(v, list | dict) and k != "id2"}
    return event | odd | {"args": args if isinstance(args := event.get("args"), dict) else {}}


def _floats(values: list[Any]) -> Column:
    try:
        return np.fromiter(values, np.float64, len(values))
    except (TypeError, ValueError, OverflowError):
        return np.array([math.nan if value is None else _float(value) for value in values])


def _float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _link(value: Any) -> int:
    return NO_LINK if value is None else hash(str(value))


def _id(event: dict[str, Any], form: Form) -> int:
    """Return a number that the events of one asynchronous section, or of one flow, share."""
    given, is_global = event.get("id"), form.phase in FLOWS
    if isinstance(scoped := event.get("id2"), dict):
        given, is_global = scoped.get("global", scoped.get("local")), "global" in scoped
    name = "" if form.phase in "ben" else form.name
    pid = "" if is_global else form.pid
    return hash(f"{given}|{event.get('scope')}|{form.category}|{name}|{pid}")
