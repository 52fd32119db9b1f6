"""Turns a program that was compiled and never run into a Trace."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from nbprof._attribute.kernels.programs import shown_frames
from nbprof._attribute.recording import Program, Recording
from nbprof._attribute.tables import add_table
from nbprof._formats.xplane.descriptions import describe
from nbprof._formats.xplane.kernel import Kernel, Lane
from nbprof._frames import Classifier
from nbprof._garbage import uncollected
from nbprof._model import Kind, Path, Trace, TraceBuilder
from nbprof._model.compiles import CHANGE_COLUMNS
from nbprof._model.kernel_lines import KernelLines
from nbprof._model.programs import KernelOps, Launches
from nbprof._program.callers import frames_inside
from nbprof._program.graph import UNEXPECTED
from nbprof._program.module import Module
from nbprof._program.saved import ProgramWriter
from nbprof._program.stacks import SourceStack

# Releases that know no inspections show this beside their times of 0.
NOT_RUN = "This program was compiled and never run, so its times are unknown."
_OF_COMPILING = ("compiles", "unrolled", "builds", "tracing_times", "written_ops")
_OF_TARGETS = ("targets", "peaks", "exhaustions", "traced_values")
# These compare a compile with the user's own, which one of an inspection is no repeat of.
_OF_HISTORY = (*CHANGE_COLUMNS, "earlier", "discarded")


@uncollected
def inspection(recording: Recording, name: str, caller: Path, devices: list[Lane]) -> Trace:
    """Return the profile of one call of the function `name`, had it been made from `caller`.

    `recording` is that of its compile. It has the program, unless that was too large to compile.
    """
    builder = TraceBuilder(recording.source)
    builder.notes += [NOT_RUN, *recording.notes]
    builder.has_gaps = True  # Or those releases would say that they found no waste.
    builder.track(recording.threads[0])
    for lane in devices:
        builder.track(lane.name, device=lane.device)
    call = builder.site(caller, kind=Kind.OP, name=name, count=1, device_ns=math.nan)
    shown = functools.partial(shown_frames, Classifier(recording.roots))
    for program in recording.programs:
        _add_program(builder, program, shown, name, caller, call, devices)
    for table in _OF_TARGETS:
        if columns := recording.tables.get(table):
            add_table(builder, table, columns)
    _add_compiling(builder, recording, name, caller, call)
    return replace(builder.build(0, has_kernels=True), is_inspection=True)


def _add_program(
    builder: TraceBuilder,
    program: Program,
    shown: Callable[[SourceStack], Path],
    name: str,
    caller: Path,
    call: int,
    devices: list[Lane],
) -> None:
    """Give each kernel a site, with its work on all the devices."""

    @functools.cache
    def path_of(stack: SourceStack, has_callers: bool) -> Path:
        inside = frames_inside(shown(stack), caller, name, eager=False, has_callers=has_callers)
        return caller + inside

    module, writer = Module(program.module), ProgramWriter(builder, shown)
    row = writer.add(program.name, module, program.text, **program.memory._asdict())
    kernels: list[dict[str, Any]] = []
    lines: list[dict[str, Any]] = []
    unread = 0
    for op, place in module.loops.places.items():
        if place.holds_kernels or place.is_skipped:
            continue
        try:
            known = describe(Kernel(op, op, program.name, module.id, 0, devices[0], 0, 0), module)
        except UNEXPECTED:
            known = describe(Kernel(op, op, program.name, module.id, 0, devices[0], 0, 0), None)
            unread += 1
        origin, calls = known.origin, math.nan if place.region else place.repeats * len(devices)
        site = builder.site(
            path_of(origin.stack, origin.has_callers),
            kind=Kind.KERNEL,
            name=op,
            program=program.name,
            scope=origin.scope,
            launcher=call,
            count=-1 if math.isnan(calls) else round(calls),
            bytes=0 if math.isnan(calls) else round(calls * max(known.bytes, 0)),
            device_ns=math.nan,
            **known.columns(),
            **known.work(calls),
        )
        kernels.append(builder.row(site=site, program=row, instruction=op))
        lines += [
            {"site": site, "stack": builder.stack(path_of(stack, origin.has_callers))}
            | {"share": share, "inferred": is_inferred}
            for stack, share, is_inferred in origin.shares
        ]
    if unread:
        builder.notes.append(f"nbprof could not read {unread:,} of the kernels.")
    writer.finish()
    builder.set_table(Launches.from_rows([{"site": call, "program": row, "runs": 1}]))
    builder.set_table(KernelOps.from_rows(kernels))
    builder.set_table(KernelLines.from_rows(lines))


def _add_compiling(
    builder: TraceBuilder, recording: Recording, name: str, caller: Path, call: int
) -> None:
    for table in _OF_COMPILING:
        if columns := recording.tables.get(table):
            kept = {k: v for k, v in columns.items() if k not in _OF_HISTORY}
            add_table(builder, table, kept, {"sites": lambda ids: 0 * ids + call})
    if len(lengths_ns := recording.tables.get("compiles", {}).get("duration_ns", ())):
        totals = {"count": len(lengths_ns), "host_ns": sum(lengths_ns)}
        builder.site(caller, kind=Kind.COMPILE, name=name, **totals)
