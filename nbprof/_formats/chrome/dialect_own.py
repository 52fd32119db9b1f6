"""The Chrome traces that nbprof writes."""

from typing import Any

from nbprof._formats.chrome.dialect import Dialect, Lane, whole_number
from nbprof._formats.chrome.records import Form
from nbprof._model import EVENT_KINDS, Kind

GENERATOR = "nbprof"
STEP = "step"


def wrote(fields: dict[str, Any]) -> bool:
    return isinstance(about := fields.get("otherData"), dict) and about.get("by") == GENERATOR


class Own(Dialect):
    origin = "an exported profile"

    def keeps(self, form: Form) -> bool:
        return form.category in EVENT_KINDS or form.phase == "="

    def lane(self, form: Form) -> Lane:
        """Events that overlap were spread over several threads, which name the first of them."""
        tid = self.stated("thread_name", form, "track") or form.tid
        first = form._replace(tid=tid)
        name, device = (self.stated("thread_name", first, key) for key in ("name", "device"))
        aside = bool(self.stated("thread_name", first, "aside"))
        return Lane(form.pid, aside, whole_number(tid) or 0, tid, name, device)

    def describe(self, form: Form, lane: Lane) -> dict[str, Any]:
        texts = {key: form.details.get(key, "") for key in ("scope", "shape", "program", "phase")}
        return (
            super().describe(form, lane)
            | texts
            | {"kind": EVENT_KINDS.get(form.category, Kind.SPAN)}
        )

    def step(self, form: Form) -> int | None:
        return whole_number(form.name.removeprefix(f"{STEP} ")) if form.category == STEP else None

    def conclude(self) -> None:
        about = self.fields["otherData"]
        self.builder.cover(0, min(whole_number(about.get("end_ns")) or 0, 1 << 60))
        if isinstance(notes := about.get("notes"), list):
            self.builder.notes += map(str, notes)
