"""Turns the events of a Chrome trace into columns, so that their dicts need not be kept."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nbprof._formats import limits
from nbprof._model import EVENT_KINDS
from nbprof._model.table import Column, Table, column

# The arguments that say what an event is, that tie it to its launch, and that give its size.
_DETAILS = ("hlo_module", "hlo_op", "tf_op", "step_num", "device_ordinal", "Input Dims")
# Other tools use these plain words for values that differ each time, which would be slow to keep.
_OF_XLA = ("name", "long_name", "source", "source_stack")
_OF_NBPROF = ("scope", "shape", "program", "phase")
_LINKS = ("correlation", "correlation_id", "run_id")
_SIZES = ("bytes", "size")
ASYNC, FLOWS = frozenset("benSTpF"), frozenset("stf")
# By whether one comes in and one goes out.
_PHASE_OF_FLOW = {(False, True): "s", (True, True): "t", (True, False): "f"}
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
    family: tuple[str, str, str] | None  # The category, name and process in which its id counts.
    is_special: bool  # Metadata or a counter.
    is_bound: bool  # A flow begins or ends in the event itself.


class Records:
    def __init__(self, batches: Iterable[list[Any]]) -> None:
        self.forms: list[Form] = []
        self.metadata: dict[tuple[str, str, str], dict[str, Any]] = {}  # By name, pid and tid.
        self._numbers: dict[Any, int] = {}
        self._plans: dict[int, _Plan] = {}
        self._samples: list[tuple[int, float, float]] = []
        self._flow_points: list[tuple[int, float, int]] = []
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
        ts, dur = (_floats([event.get(field) for event in batch]) for field in ("ts", "dur"))
        if self._plans.keys().isdisjoint(forms):
            return [Rows.of(len(batch), form=forms, ts=ts, dur=dur)]
        links, values = [NO_LINK] * len(batch), [math.nan] * len(batch)
        for row, plan in enumerate(list(map(self._plans.get, forms))):
            if plan is None:
                continue
            event, (details, link, size, family, is_special, is_bound) = batch[row], plan
            if family:
                links[row] = _id(event, family)
            if type(args := event.get("args")) is not dict:
                args = _NO_ARGS
            if link and (given := args.get(link)) is not None:
                links[row] = hash(str(given))
            if size:
                values[row] = args.get(size, math.nan)
            if is_special:
                self._read_special(forms[row], event, args, ts[row])
            if is_bound:
                self._read_flow(forms[row], event, ts[row])
            if details:
                found = (event.get("sf"), *map(args.get, details))
                forms[row] = self._detailed(forms[row], details, found)
        counted, times, amounts = zip(*self._samples, strict=True) if self._samples else [()] * 3
        points, instants, ids = (
            zip(*self._flow_points, strict=True) if self._flow_points else [()] * 3
        )
        self._samples.clear()
        self._flow_points.clear()
        return [
            Rows.of(len(batch), form=forms, ts=ts, dur=dur, link=links, value=_floats(values)),
            Rows.of(len(counted), form=counted, ts=times, value=amounts),
            Rows.of(len(points), form=points, ts=instants, link=ids),
        ]

    def _forms(self, batch: list[Any]) -> list[int]:
        keys = [
            (
                e.get("ph"),
                e.get("name"),
                e.get("cat"),
                e.get("pid"),
                e.get("tid"),
                len(e.get("args", _NO_ARGS)),
                "sf" in e,
                "bind_id" in e,
            )
            for e in batch
        ]
        forms: list[Any] = list(map(self._numbers.get, keys))
        if None in forms:
            for row, key in enumerate(keys):
                if forms[row] is None:
                    known = self._numbers.get(key)
                    forms[row] = self._new_form(key, batch[row]) if known is None else known
        return forms

    def _new_form(self, key: tuple[Any, ...], event: dict[str, Any]) -> int:
        phase, name, category, pid, tid = ("" if part is None else str(part) for part in key[:5])
        number = self._add(key, Form(phase, name, category, pid, tid, _NO_ARGS))
        args = args if isinstance(args := event.get("args"), dict) else _NO_ARGS
        has_id = phase in ASYNC or phase in FLOWS
        if not (args or has_id or "sf" in event or "bind_id" in event):
            return number
        known = _DETAILS + _OF_XLA * ("hlo_op" in args or "hlo_category" in args or "tf_op" in args)
        known += _OF_NBPROF * (category in EVENT_KINDS)
        details = tuple(name for name in known if name in args and phase not in ("M", "C"))
        family = category, name * (phase not in ("b", "e", "n")), pid * (phase in ASYNC)
        plan = _Plan(
            details=details or ("sf",) * ("sf" in event),
            link=next((name for name in _LINKS if name in args and not has_id), ""),
            size=next((name for name in _SIZES if name in args and phase != "C"), ""),
            family=family if has_id else None,
            is_special=phase in ("M", "C") or name == "[memory]",
            is_bound="bind_id" in event and not has_id,
        )
        if any(plan):
            self._plans[number] = plan
        return number

    def _detailed(self, number: int, names: tuple[str, ...], found: tuple[Any, ...]) -> int:
        key: tuple[int, Any] = (number, found)
        try:
            known = self._numbers.get(key)
        except TypeError:
            known = self._numbers.get(key := (number, repr(found)))
        if known is not None:
            return known
        pairs = zip(("sf", *names), found, strict=True)
        details = {name: str(value) for name, value in pairs if value is not None}
        return self._add(key, self.forms[number]._replace(details=details))

    def _read_special(
        self, number: int, event: dict[str, Any], args: dict[str, Any], ts: float
    ) -> None:
        """Keep metadata, and give each series of a counter a form with the phase "="."""
        form, which = self.forms[number], str(event.get("id", ""))
        if form.phase == "M":
            self.metadata[form.name, form.pid, form.tid * form.name.startswith("thread")] = args
            return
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

    def _read_flow(self, number: int, event: dict[str, Any], ts: float) -> None:
        """Restate a flow that is bound to an event as the flow event that it stands for."""
        goes = bool(event.get("flow_in")), bool(event.get("flow_out"))
        if not (phase := _PHASE_OF_FLOW.get(goes)):
            return
        if (known := self._numbers.get(key := (number, phase))) is None:
            known = self._add(key, self.forms[number]._replace(phase=phase))
        self._flow_points.append((known, ts, hash(("bind_id", str(event["bind_id"])))))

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
        return np.fromiter(values, np.float64, len(values))  # None is NaN.
    except (TypeError, ValueError, OverflowError):
        return np.array([math.nan if value is None else _float(value) for value in values])


def _float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _id(event: dict[str, Any], family: tuple[str, str, str]) -> int:
    """Return a number that the events of one asynchronous section, or of one flow, share."""
    given = event.get("id")
    if given is None and isinstance(scoped := event.get("id2"), dict):
        given = scoped.get("global", scoped.get("local"))
        family = *family[:2], "" if "global" in scoped else str(event.get("pid"))
    return hash((str(given), str(event.get("scope")), family))
