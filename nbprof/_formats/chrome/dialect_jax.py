"""The `.trace.json.gz` that JAX's profiler writes beside its `.xplane.pb`."""

from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from nbprof._analysis.kernel_kinds import collective_of
from nbprof._formats.chrome.borrowed_lines import Op, lenders, op_of
from nbprof._formats.chrome.dialect import INSTANTS, Dialect, Found, Lane, whole_number
from nbprof._formats.chrome.records import Form, Records
from nbprof._formats.containment import nearest, parents_of
from nbprof._formats.foreign import library_of
from nbprof._formats.xplane import accelerators, host, threads
from nbprof._formats.xplane.accelerators import DEVICE, STREAM, TPU_OPS, TPU_PROGRAMS
from nbprof._formats.xplane.kernel import function_of, function_of_program
from nbprof._formats.xplane.metadata import split_program
from nbprof._model import Frame, Kind
from nbprof._model.intervals import covering
from nbprof._model.table import Column
from nbprof._program.names import phase_of, scope_of

_MOST_EVENTS = 1_000_000  # That JAX writes into this file.


def wrote(records: Records) -> bool:
    names = (str(args.get("name")) for args in records.metadata.values())
    return any("/host:CPU" in name or DEVICE.search(name) for name in names)


class Jax(Dialect):
    origin = "a JAX trace"
    ops_nest = False

    def lane(self, form: Form) -> Lane:
        lane = super().lane(form)._replace(pid="0")
        if found := DEVICE.search(self.stated("process_name", form)):
            device = f"{found[1].lower()}:{found[2]}"
            if stream := STREAM.match(lane.name):
                return lane._replace(name=f"{device} stream {stream[1]}", device=device)
            name = device if lane.name == TPU_OPS else f"{device} {lane.name}"
            return lane._replace(name=name, device=device, aside=lane.name != TPU_OPS)
        if "hlo_op" in form.details and "device_ordinal" in form.details:
            device = f"cpu:{form.details['device_ordinal']}"
            return lane._replace(name=f"{device} {lane.name.partition('/')[0]}", device=device)
        return lane

    def describe(self, form: Form, lane: Lane) -> dict[str, Any]:
        details = form.details
        if form.phase in INSTANTS:
            return {"kind": Kind.MARK}
        if not lane.device:
            return _on_host(form)
        if lane.aside:
            return {"kind": Kind.SPAN}
        if form.name.startswith(("Memcpy", "MEMCPY")):
            return {"kind": Kind.TRANSFER}
        op_name = details.get("tf_op", "").rpartition(":")[0]
        op_name = next((text for text in (op_name, details.get("name", "")) if "/" in text), "")
        lender = self._lenders.get(op_of(form))
        source = (lender or form).details
        stack = accelerators.source_stack(source.get("source_stack", ""), source.get("source", ""))
        return {
            "kind": Kind.KERNEL,
            "path": tuple(Frame(*frame, library_of(frame[0])) for frame in stack),
            "is_line_inferred": lender is not None,
            "program": details.get("hlo_module", ""),
            "scope": scope_of(op_name),
            "phase": phase_of(op_name),
            "collective": collective_of(details.get("hlo_op", "")) or collective_of(form.name),
        }

    def step(self, form: Form) -> int | None:
        return whole_number(form.details.get("step_num"))

    def forms_of(self, found: Found) -> Column:
        """Give each op of a TPU the name of the program that runs around it."""
        forms, numbers = self.records.forms, found.form.copy()
        for runs, ops in self._tpu_lines(found):
            around = covering(found.start_ns[runs], found.end_ns[runs], found.start_ns[ops])
            ops, around = ops[around >= 0], runs[around[around >= 0]]
            found.link[ops] = found.link[around]
            pairs = numbers[ops].astype(np.int64) << 32 | numbers[around]
            distinct, at = np.unique(pairs, return_inverse=True)
            numbers[ops] = len(forms) + at
            for op, run in (divmod(pair, 1 << 32) for pair in distinct.tolist()):
                program, _ = split_program(forms[run].name)
                details = forms[op].details | {"hlo_module": program}
                forms.append(forms[op]._replace(details=details))
        vars(self).pop("_lenders", None)  # The ops now have their programs.
        return numbers

    def launches(self, found: Found) -> Column:
        """Kernels name no call, so runs go to calls in order, if there are as many of each."""
        launches, forms = super().launches(found), self.records.forms
        parents = parents_of(found.track, found.start_ns, found.end_ns)
        calls = np.flatnonzero(is_call := found.kind == Kind.OP)
        calls = calls[nearest(parents, is_call, parents[calls]) < 0]
        by_function = defaultdict(list)
        for call in calls[np.argsort(found.start_ns[calls])].tolist():
            by_function[function_of(_called(forms[found.form[call]].name))].append(call)
        kernels = np.flatnonzero(found.kind == Kind.KERNEL)
        kernels = kernels[np.argsort(found.start_ns[kernels], kind="stable")]
        keys: dict[tuple[str, str], int] = {}
        group_of = np.zeros(len(forms), np.int64)
        for number in np.unique(found.form[kernels]).tolist():
            form = forms[number]
            key = function_of_program(form.details.get("hlo_module", "")), self.lane(form).device
            group_of[number] = keys.setdefault(key, len(keys))
        groups = group_of[found.form[kernels]]
        for (function, device), group in keys.items():
            own, theirs = kernels[groups == group], np.array(by_function[function], np.int64)
            if len(theirs) and device.startswith("gpu"):
                # Its launches are known, and a thread of the runtime's makes them during the call.
                own = own[launches[own] >= 0]
                starts = found.start_ns
                at = covering(starts[theirs], found.end_ns[theirs], starts[launches[own]])
                launches[own[at >= 0]] = theirs[at[at >= 0]]
            elif len(theirs):
                _, firsts, run = np.unique(found.link[own], return_index=True, return_inverse=True)
                if len(firsts) == len(theirs):
                    launches[own] = theirs[np.argsort(np.argsort(firsts))[run]]
        return launches

    def conclude(self) -> None:
        self.builder.notes.append(
            "JAX's JSON lacks the programs' HLO. The .xplane.pb beside it tells more about lines "
            "and launches: load that, or the folder."
        )
        if self.records.count >= _MOST_EVENTS:
            self.builder.notes.append(
                "JAX stops at a million events in this file, so some are lost."
            )

    @cached_property
    def _lenders(self) -> dict[Op, Form]:
        return lenders(self.records.forms)

    def _tpu_lines(self, found: Found) -> list[tuple[Column, Column]]:
        lines: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for number, form in enumerate(self.records.forms):
            lines[form.pid, self.stated("thread_name", form)].append(number)

        def events(pid: str, line: str) -> Column:
            return np.flatnonzero(np.isin(found.form, lines.get((pid, line), [])))

        pids = [pid for pid, line in lines if line == TPU_PROGRAMS]
        return [(events(pid, TPU_PROGRAMS), events(pid, TPU_OPS)) for pid in pids]


def _called(name: str) -> str:
    found = host.CALL.fullmatch(name)
    return (found[1] or found[2] or "") if found else ""


def _on_host(form: Form) -> dict[str, Any]:
    if function := _called(form.name):
        return {"kind": Kind.OP, "operation": function}
    kinds = (kind for kind, pattern in threads.HOST_KINDS.items() if pattern.search(form.name))
    return {"kind": next(kinds, Kind.SPAN if "step_num" in form.details else Kind.OTHER)}
