"""The traces of PyTorch's profiler, which Kineto writes."""

import re
from collections import Counter
from functools import cached_property
from typing import Any

from nbprof._analysis.kernel_kinds import collective_of
from nbprof._formats.chrome.dialect import INSTANTS, Dialect, Lane, whole_number
from nbprof._formats.chrome.records import Form
from nbprof._formats.foreign import library_of
from nbprof._model import Frame, Kind

# By category. Those with a capital are PyTorch 1's.
_KINDS = {
    **dict.fromkeys(("cpu_op", "Operator"), Kind.OP),
    **dict.fromkeys(("kernel", "Kernel"), Kind.KERNEL),
    **dict.fromkeys(("gpu_memcpy", "Memcpy"), Kind.TRANSFER),
    **dict.fromkeys(("user_annotation", "gpu_user_annotation", "Trace"), Kind.SPAN),
}
_ON_DEVICE = frozenset(
    ("kernel", "Kernel", "gpu_memcpy", "Memcpy", "gpu_memset", "Memset", "gpu_user_annotation")
) | {"cuda_sync"}
_TELLING = frozenset(("cpu_op", "Operator", "python_function", "cuda_runtime", "user_annotation"))
_FUNCTION = re.compile(r"(.{1,1000}?)\((\d{1,9})\): (.*)")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+>$")
_SYNC = re.compile(r"(cuda|cu|hip)(Device|Stream|Event|Ctx)Synchronize")
_STEP = "ProfilerStep#"


def wrote(forms: list[Form], fields: dict[str, Any]) -> bool:
    is_kineto = "schemaVersion" in fields and "deviceProperties" in fields
    return is_kineto or any(form.category in _TELLING for form in forms)


class Torch(Dialect):
    origin = "a PyTorch trace"
    follows_flows = False  # They restate the correlations, or tie backward ops to forward ones.

    def keeps(self, form: Form) -> bool:
        return form.name != "[memory]"  # These are read as counters.

    def lane(self, form: Form) -> Lane:
        lane = super().lane(form)._replace(pid=self._host)
        if form.pid in self._devices:
            device, stream = f"gpu:{form.pid}", form.tid.removeprefix("stream ")
            name = device if stream.startswith("-") else f"{device} stream {stream}"
            return lane._replace(name=name, device=device)
        # Around the ops, a step would give each of them a scope and a branch of its own.
        if whole_number(form.pid) is None or form.name.startswith(_STEP):
            return Lane(self._host, True, 0, "", "profiler")
        return lane._replace(pid=form.pid)

    def describe(self, form: Form, lane: Lane) -> dict[str, Any]:
        name, kind = form.name, _KINDS.get(form.category, Kind.OTHER)
        if form.phase in INSTANTS:
            return {"kind": Kind.MARK}
        if kind is Kind.OP:
            phase = "backward" * name.startswith("autograd::engine::evaluate_function")
            return {"kind": kind, "phase": phase, "shape": _shapes(form.details.get("Input Dims"))}
        if kind is Kind.KERNEL:
            return {"kind": kind, "collective": collective_of(name)}
        if form.category != "python_function":
            return {"kind": Kind.SYNC if _SYNC.match(name) else kind}
        if name.startswith("nn.Module: "):
            return {"kind": Kind.SPAN}
        if found := _FUNCTION.fullmatch(name):
            file, line, function = found.groups()
            return {"kind": kind, "call": Frame(file, int(line), function, library_of(file))}
        return {"kind": kind, "name": _ADDRESS.sub(">", name)}

    def step(self, form: Form) -> int | None:
        is_step = form.name.startswith(_STEP) and form.pid not in self._devices
        return whole_number(form.name.removeprefix(_STEP)) if is_step else None

    def conclude(self) -> None:
        has_stacks = any(form.category == "python_function" for form in self.records.forms)
        self.builder.notes.append(
            "PyTorch names a Python function by one of its lines, so each line here stands for a "
            "whole function."
            if has_stacks
            else "For source lines, record with `torch.profiler.profile(with_stack=True)`."
        )

    @cached_property
    def _devices(self) -> set[str]:
        return {form.pid for form in self.records.forms if form.category in _ON_DEVICE}

    @cached_property
    def _host(self) -> str:
        pids = Counter(form.pid for form in self.records.forms if form.category in _TELLING)
        return max(pids, key=pids.__getitem__, default="0")


def _shapes(dims: str | None) -> str:
    """Write `[[2, 3], []]` as `[2,3]`. Arguments that are not tensors have no dimensions."""
    return ", ".join(re.findall(r"\[\d[\d,]*\]", (dims or "").replace(" ", "")))
