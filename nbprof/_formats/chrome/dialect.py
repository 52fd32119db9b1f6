"""What the events of a Chrome trace mean when nothing is known of the tool that wrote them."""

from typing import Any, NamedTuple

import numpy as np

from nbprof._formats.chrome.records import ASYNC, NO_LINK, Form, Records
from nbprof._formats.foreign import ForeignBuilder, library_of
from nbprof._model import Frame, Kind, Path
from nbprof._model.table import Column

INSTANTS = frozenset("iIRnTp")
_MAX_FRAMES = 500


class Lane(NamedTuple):
    """Lanes sort in the order in which they are shown."""

    pid: str
    aside: bool
    rank: float
    tid: str
    name: str
    device: str = ""


class Found(NamedTuple):
    """The events that have a place in the trace, as columns."""

    form: Column
    track: Column
    kind: Column
    start_ns: Column
    end_ns: Column
    link: Column
    on_device: Column


class Dialect:
    origin = "a Chrome trace"
    ops_nest = True
    follows_flows = True

    def __init__(self, records: Records, fields: dict[str, Any], builder: ForeignBuilder) -> None:
        self.records, self.fields, self.builder = records, fields, builder
        self._paths: dict[str, Path] = {}

    def keeps(self, form: Form) -> bool:
        return True

    def lane(self, form: Form) -> Lane:
        if form.phase in ASYNC:
            return Lane(form.pid, True, 0, "", f"async {form.category}".strip())
        name = self.stated("thread_name", form) or f"thread {form.tid}".strip()
        rank = self.records.metadata.get(("thread_sort_index", form.pid, form.tid), {})
        index = rank.get("sort_index")
        return Lane(form.pid, False, index if isinstance(index, int) else 0, form.tid, name)

    def describe(self, form: Form, lane: Lane) -> dict[str, Any]:
        """Return the arguments of `ForeignBuilder.label`, apart from the name."""
        kind = Kind.MARK if form.phase in INSTANTS else Kind.SPAN
        return {"kind": kind, "path": self.path(form.details.get("sf", ""))}

    def step(self, form: Form) -> int | None:
        return None

    def launches(self, found: Found) -> Column:
        """Return the event that launched each, or -1: the thread's that has the same link."""
        linked = found.link != NO_LINK
        calls = np.flatnonzero(linked & ~found.on_device)
        calls = calls[np.lexsort((found.start_ns[calls], found.link[calls]))]
        launches = np.full(len(linked), -1, np.int32)
        if len(calls):
            launched = np.flatnonzero(linked & found.on_device)
            at = np.searchsorted(found.link[calls], found.link[launched])
            call = calls[np.minimum(at, len(calls) - 1)]
            launches[launched] = np.where(found.link[call] == found.link[launched], call, -1)
        return launches

    def forms_of(self, found: Found) -> Column:
        """Return the form of each event, which may be a new one that says more."""
        return found.form

    def conclude(self) -> None:
        """Add what the file holds besides its events."""

    def process_name(self, pid: str) -> str:
        named = self.records.metadata.get(("process_name", pid, ""), {}).get("name")
        return str(named or (pid if whole_number(pid) is None else ""))

    def stated(self, what: str, form: Form, argument: str = "name") -> str:
        """Return what the metadata says about the thread or the process of `form`."""
        tid = form.tid if what.startswith("thread") else ""
        return str(self.records.metadata.get((what, form.pid, tid), {}).get(argument, "")).strip()

    def path(self, key: str) -> Path:
        """Return the stack that `key` names among the file's `stackFrames`."""
        if key not in self._paths:
            known, at, frames = self.fields.get("stackFrames"), key, list[Frame]()
            while isinstance(known, dict) and isinstance(frame := known.get(at), dict):
                if len(frames) == _MAX_FRAMES:
                    break
                frames.append(_frame(frame))
                self.builder.quote(frames[-1], str(frame.get("code", "")))
                at = str(frame.get("parent"))
            self._paths[key] = tuple(reversed(frames))
        return self._paths[key]


def whole_number(text: object) -> int | None:
    digits = str(text)
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def _frame(frame: dict[str, Any]) -> Frame:
    file = str(frame.get("file") or frame.get("category") or "<unknown>")
    line = (whole_number(frame.get("line")) or 0) % 2**31
    library = str(frame.get("library", library_of(file)))
    return Frame(file, line, str(frame.get("function", frame.get("name", ""))), library)
