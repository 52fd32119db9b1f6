"""Turns the XSpace files of one run, one for each host, into a Trace."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nbprof._analysis.merging.merge import merge
from nbprof._errors import TraceFormatError
from nbprof._formats.foreign import ForeignBuilder, library_of
from nbprof._formats.xplane import accelerators, cpu, graphs, launches, losses
from nbprof._formats.xplane.host import HOST_PLANE, Host
from nbprof._formats.xplane.kernel import Kernel, Lane
from nbprof._formats.xplane.program_rows import ProgramRows
from nbprof._formats.xplane.programs import Programs, key_of, work_of_each
from nbprof._formats.xplane.sources import LocalBuilder
from nbprof._formats.xplane.space import Plane, Space, decoded, number, parse
from nbprof._formats.xplane.threads import add_threads
from nbprof._frames import Classifier
from nbprof._garbage import uncollected
from nbprof._model import Frame, Kind, Path, Trace
from nbprof._model.kernel_lines import KernelLines
from nbprof._model.processes import Processes
from nbprof._model.table import Column
from nbprof._model.trace import Peaks, Windows
from nbprof._program.stacks import SourceStack
from nbprof._units import counted

_EPOCH_NS = range(10**17, 2**61)
_WORK = ("flops", "moved_bytes")
_PEAKS = {"peak_teraflops_per_second": 1e12, "peak_hbm_bw_gigabytes_per_second": 1e9}

# The events of one label, and the stack, the share and `is_inferred` of each of its lines.
_Shared = tuple[Column, list[tuple[int, float, bool]]]


@uncollected
def read(files: Sequence[tuple[str, bytes]]) -> Trace:
    """`files` holds the path and the content of each. One that is unreadable leaves the others."""
    traces, errors = [], []
    for rank, (path, data) in enumerate(files):
        try:
            traces.append(_read(parse(data, path), path, rank, len(files)))
        except TraceFormatError as error:
            errors.append(error)
    if not traces:
        raise errors[0]
    return merge(traces, [f"A host is left out. {error}" for error in errors])


def _read(space: Space, path: str, rank: int, size: int) -> Trace:
    lines = [(plane, line) for plane in space.planes for line in plane.lines]
    firsts = [first[2] for plane, line in lines if (first := next(plane.events(line), None))]
    if not firsts:
        cause = "holds no events" if space.is_whole else "is cut short before its events are named"
        raise TraceFormatError(
            f"{path} {cause}. Record it again, and let `jax.profiler.trace` finish before you "
            "copy the file."
        )
    host = Host(space.plane(HOST_PLANE))
    unix_ns = _unix_ns(space, min([*firsts, *np.sort(host.start_ns)[:1].tolist()]))
    builder = LocalBuilder("an XLA profile", space.host, unix_ns)
    builder.notes += space.notes
    programs = Programs(space)
    elsewhere = graphs.resolved(accelerators.read(space, host), programs.module_of)
    loss = losses.find(elsewhere, host) if elsewhere else None
    builder.notes += graphs.note(elsewhere) + ([loss.note] if loss else [])
    kernels = launches.link(cpu.read(host.plane)[0], host) + elsewhere
    events = add_threads(builder, host)
    shares: list[_Shared] = []
    saved = ProgramRows(builder)
    if kernels:
        shares = _add_kernels(builder, kernels, programs, events, saved)
    else:
        builder.notes.append(
            "The file holds no kernels, and so no source lines. Either none ran, or the device's "
            "tracer did not start, which only XLA's log tells."
        )
    read = len(events) + host.in_kernels + len(elsewhere)
    read += sum(_add_asides(builder, plane) for plane in space.planes if plane is not host.plane)
    if lost := sum(len(line.events) for p in space.planes for line in p.message.lines) - read:
        builder.notes.append(f"Left out for want of a name or a time: {counted(lost, 'event')}.")
    builder.set_table(_peaks(builder, space))
    process = builder.row(rank=rank, size=size, host=space.host, finished=True, unix_ns=unix_ns)
    trace = builder.finish()
    if loss:
        # The trace counts from its first event, so one kernel tells where that is.
        first_ns = trace.slices.start_ns[trace.sites.kind[trace.slices.site] == Kind.KERNEL].min()
        end_ns = loss.since_ns - min(kernel.start_ns for kernel in kernels) + int(first_ns)
        trace = replace(trace, windows=Windows.of(1, end_ns=end_ns))
    # The labels hold the work of one run.
    totals = {name: getattr(trace.sites, name) * trace.sites.count for name in _WORK}
    sites = replace(trace.sites, **totals)
    shared, processes = _kernel_lines(trace, shares), Processes.from_rows([process])
    return saved.tied_to(replace(trace, sites=sites, kernel_lines=shared, processes=processes))


def _kernel_lines(trace: Trace, shares: list[_Shared]) -> KernelLines:
    rows = [
        # Work with no stack has that of the launch, as a whole kernel does.
        {"site": site, "stack": stack if stack >= 0 else trace.sites.stack[site]}
        | {"share": share, "inferred": is_inferred}
        for events, lines in shares
        for site in np.unique(trace.slices.site[events]).tolist()
        for stack, share, is_inferred in lines
    ]
    return KernelLines.from_rows(rows)


def _unix_ns(space: Space, time_ns: int) -> int:
    """Return a time of the file on its host's system clock, or 0. Old files count from 1970."""
    task = space.plane("Task Environment")
    began_ns = number(task.stats(task.message).get("profile_start_time"))
    return next((ns for ns in (time_ns, began_ns + time_ns) if ns in _EPOCH_NS), 0)


def _peaks(builder: ForeignBuilder, space: Space) -> Peaks:
    for plane in space.planes:
        stats = plane.stats(plane.message)
        if (device := accelerators.device_of(plane)) and stats.keys() >= _PEAKS.keys():
            flops, speed = (stats[name].double_value * unit for name, unit in _PEAKS.items())
            if 0 < flops < math.inf and 0 < speed < math.inf:
                row = builder.row(platform=device.platform, flops_per_s=flops, bytes_per_s=speed)
                return Peaks.from_rows([row])
    return Peaks.of(0)


def _add_kernels(
    builder: ForeignBuilder,
    kernels: list[Kernel],
    programs: Programs,
    host_events: Column,
    saved: ProgramRows,
) -> list[_Shared]:
    keys, classifier = list(map(key_of, kernels)), Classifier()

    @functools.cache
    def path_of(stack: SourceStack) -> Path:
        return tuple(
            Frame(file, line, function, library_of(file))
            for file, line, function in stack
            if 0 < line < 2**31 and classifier.library(file, function) is not None
        )

    samples = dict(zip(keys, kernels, strict=True))
    descriptions = {key: programs.describe(kernel) for key, kernel in samples.items()}
    labels, paths, lines = {}, {}, {}
    for key, work in work_of_each(kernels, descriptions).items():
        origin, columns = descriptions[key].origin, descriptions[key].columns() | work
        paths[key] = path_of(origin.stack)
        columns.update(program=key.program, scope=origin.scope)
        labels[key] = builder.label(key.name, Kind.KERNEL, paths[key], **columns)
        if origin.shares and paths[key]:
            lines[labels[key]] = [
                (builder.stack(path_of(x.stack)), x.share, x.is_inferred) for x in origin.shares
            ]
    lanes = sorted({kernel.lane for kernel in kernels}, key=_in_order)
    tracks = {lane: builder.lane(lane.name, device=lane.device) for lane in lanes}
    launch = np.array([kernel.launch for kernel in kernels])
    label = np.array([labels[key] for key in keys])
    events = builder.add(
        label,
        [tracks[kernel.lane] for kernel in kernels],
        [kernel.start_ns for kernel in kernels],
        [kernel.end_ns - kernel.start_ns for kernel in kernels],
        bytes=[descriptions[key].bytes_of(k) for key, k in zip(keys, kernels, strict=True)],
        launch=np.append(host_events, -1)[launch],
    )
    whole = {key: one for key, one in descriptions.items() if key.program not in programs.damaged}
    saved.add(whole, path_of, keys, kernels, events)
    if unplaced := sum(not paths[key] for key in keys):
        builder.notes.append(
            f"The file gives no source line for {unplaced:,} of its "
            f"{counted(len(keys), 'kernel')}: they are copies or JAX's own, or it lacks their HLO."
        )
    if unlinked := int((launch < 0).sum()):
        builder.notes.append(f"The launch of {counted(unlinked, 'kernel')} is not in the file.")
    if programs.damaged:
        builder.notes.append(f"The HLO of {', '.join(sorted(programs.damaged))} is damaged.")
    order = np.argsort(label)
    bounds = np.searchsorted(label[order], [[one, one + 1] for one in lines]).reshape(-1, 2)
    return [
        (events[order[start:end]], its_lines)
        for (start, end), its_lines in zip(bounds, lines.values(), strict=True)
    ]


def _add_asides(builder: ForeignBuilder, plane: Plane) -> int:
    """Add the lines that hold no kernels, and return how many events they had."""
    device, count = accelerators.device_of(plane), 0
    for line in plane.lines:
        if device and accelerators.holds_kernels(device, line):
            continue
        events = [
            (builder.label(accelerators.short_name(name), Kind.SPAN), start_ns, end_ns - start_ns)
            for _, name, start_ns, end_ns in plane.events(line)
            if not (device and accelerators.is_tpu_collective(device, line, name))
        ]
        if events:
            name = f"{device.name if device else plane.name} {decoded(line.name)}"
            track = builder.lane(name, device=device.device if device else "", aside=True)
            labels, starts, lengths = zip(*events, strict=True)
            count += len(builder.add(labels, track, starts, lengths))
    return count


def _in_order(lane: Lane) -> tuple[object, ...]:
    return lane.platform, lane.ordinal, len(lane.name), lane.name
