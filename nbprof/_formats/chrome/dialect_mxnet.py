"""The traces of MXNet's profiler, whose processes are devices and domains."""

from functools import cached_property
from typing import Any

from nbprof._formats.chrome.dialect import INSTANTS, Dialect, Lane
from nbprof._formats.chrome.records import Form, Records
from nbprof._model import Kind

_OPERATORS = ("operator", "Custom Operator")


def wrote(records: Records) -> bool:
    names = [args.get("name") for args in records.metadata.values()]
    is_api = (form.category == "MXNET_C_API" for form in records.forms)
    return "cpu pinned/" in names or any(is_api)


class MXNet(Dialect):
    origin = "an MXNet trace"

    def keeps(self, form: Form) -> bool:
        """Each operator is written twice: on its device, and again as an asynchronous task."""
        return form.phase != "b" or form.category not in _OPERATORS or form.name not in self._ops

    def lane(self, form: Form) -> Lane:
        thread = self._threads[form.tid]
        on = self.stated("process_name", form).rstrip("/") if form.phase == "B" else ""
        return Lane("0", False, thread, form.tid, f"thread {thread}" + f" ({on})" * bool(on))

    def describe(self, form: Form, lane: Lane) -> dict[str, Any]:
        if form.phase in INSTANTS:
            return {"kind": Kind.MARK}
        if form.phase == "B" or form.category in _OPERATORS:
            return {"kind": Kind.OP}
        is_api = form.category == "MXNET_C_API"
        if is_api and form.name.startswith(("MXNDArrayWait", "MXNDArraySyncCopyToCPU")):
            return {"kind": Kind.SYNC}
        return {"kind": Kind.OTHER if is_api else Kind.SPAN}

    def conclude(self) -> None:
        if self._ops:
            self.builder.notes.append(
                "MXNet writes each operator twice, and it counts once here. Its time is that on "
                "the engine's thread, also where it ran on a GPU."
            )

    @cached_property
    def _ops(self) -> set[str]:
        return {form.name for form in self.records.forms if form.phase == "B"}

    @cached_property
    def _threads(self) -> dict[str, int]:
        """The ids are hashes of 19 digits."""
        tids = dict.fromkeys(form.tid for form in self.records.forms if form.phase != "M")
        return {tid: number for number, tid in enumerate(tids, 1)}
