"""Turns the XSpace files of one run, one for each host, into a Trace."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nbprof._errors import TraceFormatError
from nbprof._formats.containment import nearest
from nbprof._formats.foreign import ForeignBuilder
from nbprof._formats.xplane import accelerators, cpu, launches
from nbprof._formats.xplane.host import HOST_PLANE, Host
from nbprof._formats.xplane.kernel import Kernel, Lane
from nbprof._formats.xplane.programs import Programs, key_of, work_of_each
from nbprof._formats.xplane.space import Plane, Space, decoded, number, parse
from nbprof._frames import Classifier
from nbprof._model import Frame, Kind, Trace
from nbprof._model.table import Column
from nbprof._units import counted

HOST_KINDS = {
    Kind.COMPILE: re.compile(r"^backend_compile(_and_load)?$"),
    Kind.SYNC: re.compile(r"^np\.asarray\(jax\.Array\)$|^\$api\.py:\d+ block_until_ready$"),
    Kind.TRANSFER: re.compile(r"^(Batched)?DevicePut(WithSharding)?$"),
}
_JAXS_OWN = re.compile(r"^\$|::|^PjitFunction|^(shard_args|cpp_pjit_|ExecuteRepl|trace_to_|lower_)")
_EPOCH_NS = range(10**17, 2**61)
_WORK = ("flops", "moved_bytes")


def read(files: Sequence[tuple[str, bytes]]) -> Trace:
    """`files` holds the path and the content of each. One that is unreadable leaves the others."""
    builder, errors = ForeignBuilder("an XLA profile"), []
    for process, (path, data) in enumerate(files):
        try:
            _HostFile(builder, parse(data, path), path, process, len(files) > 1).add()
        except TraceFormatError as error:
            errors.append(error)
    if len(errors) == len(files):
        raise errors[0]
    builder.notes += [f"A host is left out. {error}" for error in errors]
    if len(files) > 1:
        builder.notes.append("Each host is on its own wall clock, which may be off from the rest.")
    trace = builder.finish()
    # The labels hold the work of one run.
    totals = {name: getattr(trace.sites, name) * trace.sites.count for name in _WORK}
    return replace(trace, sites=replace(trace.sites, **totals))


class _HostFile:
    def __init__(
        self, builder: ForeignBuilder, space: Space, path: str, process: int, is_one_of_many: bool
    ) -> None:
        self._builder, self._space, self._path, self._process = builder, space, path, process
        self._host = Host(space.plane(HOST_PLANE))
        self._prefix = f"{space.host or f'host {process}'} " * is_one_of_many
        task = space.plane("Task Environment")
        began_ns = number(task.stats(task.message).get("profile_start_time"))
        lines = [line for plane in space.planes for line in plane.lines]
        is_relative = all(line.timestamp_ns < _EPOCH_NS.start for line in lines)
        self._zero_ns = began_ns if is_relative and began_ns in _EPOCH_NS else 0
        self._unread = sum(len(line.events) for p in space.planes for line in p.message.lines)

    def add(self) -> None:
        space, host = self._space, self._host
        on_cpu = launches.link(cpu.read(host.plane)[0], host)
        elsewhere = accelerators.read(space, host)
        others = [plane for plane in space.planes if plane is not host.plane]
        if not (len(host.name) or on_cpu or any(_has_events(plane) for plane in others)):
            cause = "is cut short or damaged before the names of its events"
            raise TraceFormatError(
                f"{self._path} {'holds no events' if space.is_whole else cause}"
                ". Record it again, and let `jax.profiler.trace` finish before you copy the file."
            )
        self._builder.notes += space.notes
        self._add_kernels(on_cpu + elsewhere, self._add_host())
        self._unread -= len(host.name) + host.in_kernels + len(elsewhere)
        for plane in others:
            self._add_asides(plane)
        if self._unread:
            self._builder.notes.append(
                f"{counted(self._unread, 'event')} of {self._path} had no name or no sound time, "
                "and had to be left out."
            )

    def _lane(self, name: str, device: str = "", *, aside: bool = False) -> int:
        name = self._prefix + name
        return self._builder.lane(name, device=device, process=self._process, aside=aside)

    def _add_host(self) -> Column:
        """Add the events of the host's threads, and return their numbers."""
        builder, host = self._builder, self._host
        kinds = np.full(len(host.name), Kind.OTHER, np.int64)
        for kind, pattern in HOST_KINDS.items():
            is_one = host.matching(pattern)
            kinds[is_one & (nearest(host.parent, is_one, host.parent) < 0)] = kind
        kinds[self._annotations(kinds == Kind.OTHER)] = Kind.SPAN
        keys, at = np.unique(host.name * len(Kind) + kinds, return_inverse=True)
        pairs = (divmod(key, len(Kind)) for key in keys.tolist())
        labels = np.array([builder.label(host.names[n], Kind(k)) for n, k in pairs], np.int64)[at]
        for event, function in host.calls.items():
            labels[event] = builder.label(host.names[host.name[event]], Kind.OP, operation=function)
        # The thread that made the most calls comes first, as the profiled one does in a capture.
        lines = host.plane.lines
        calls = np.bincount(host.thread[list(host.calls)], minlength=len(lines))
        tracks = np.zeros(len(lines), np.int64)
        for thread in sorted(set(host.thread.tolist()), key=lambda t: (-calls[t], t)):
            tracks[thread] = self._lane(decoded(lines[thread].name) or f"thread {thread}")
        starts, ends = host.start_ns + self._zero_ns, host.end_ns + self._zero_ns
        for event, step in host.steps.items():
            builder.add_step(step, int(starts[event]), int(ends[event]))
        if host.memory:
            events, allocators, values = map(list, zip(*host.memory, strict=True))
            names = [builder.string(f"{self._prefix}{name} bytes in use") for name in allocators]
            builder.add_samples(names, tracks[host.thread[events]], starts[events], values)
        return builder.add(labels, tracks[host.thread], starts, ends - starts)

    def _annotations(self, is_plain: Column) -> Column:
        """Tell the user's annotations, which are steps or lie around calls, from XLA's own."""
        host = self._host
        around = np.zeros(len(is_plain), bool)
        level = np.array(list(host.calls), np.int64)
        while len(level := np.unique(host.parent[level])):
            level = level[(level >= 0) & ~around[level]]
            around[level] = True
        around &= is_plain & ~host.matching(_JAXS_OWN)
        around[list(host.steps)] = True
        return around

    def _add_kernels(self, kernels: list[Kernel], host_events: Column) -> None:
        builder, programs, classifier = self._builder, Programs(self._space), Classifier()
        if not kernels:
            builder.notes.append(
                f"{self._path} holds no kernels, and so no source lines. Either none ran, or the "
                "device's tracer failed, which only XLA's log tells."
            )
            return
        samples = {key_of(kernel): kernel for kernel in kernels}
        descriptions = {key: programs.describe(kernel) for key, kernel in samples.items()}
        labels, placed = {}, set()
        for key, work in work_of_each(kernels, descriptions).items():
            known = descriptions[key]
            path = tuple(
                Frame(file, line, function, library)
                for file, line, function in known.origin.stack
                if 0 < line < 2**31 and (library := classifier.library(file, function)) is not None
            )
            columns = known.columns() | work
            columns.update(program=key[0], scope=known.origin.scope)
            labels[key] = builder.label(key[3], Kind.KERNEL, path, **columns)
            placed |= {key} if path else set()
        lanes = sorted({kernel.lane for kernel in kernels}, key=_in_order)
        tracks = {lane: self._lane(lane.name, lane.device) for lane in lanes}
        keys = list(map(key_of, kernels))
        launch = np.array([kernel.launch for kernel in kernels])
        builder.add(
            [labels[key] for key in keys],
            [tracks[kernel.lane] for kernel in kernels],
            [kernel.start_ns + self._zero_ns for kernel in kernels],
            [kernel.end_ns - kernel.start_ns for kernel in kernels],
            bytes=[descriptions[key].bytes_of(k) for key, k in zip(keys, kernels, strict=True)],
            launch=np.append(host_events, -1)[launch],
        )
        if unplaced := sum(key not in placed for key in keys):
            builder.notes.append(
                f"{unplaced:,} of the {counted(len(keys), 'kernel')} have no source line: they are "
                "copies, or the file holds no HLO with lines for them."
            )
        if unlinked := int((launch < 0).sum()):
            builder.notes.append(f"The launch of {counted(unlinked, 'kernel')} is not in the file.")
        if programs.damaged:
            builder.notes.append(f"The HLO of {', '.join(sorted(programs.damaged))} is damaged.")

    def _add_asides(self, plane: Plane) -> None:
        """Add the lines that restate a device's time, and those of planes that hold no kernels."""
        device = accelerators.device_of(plane)
        for line in plane.lines:
            if device and accelerators.holds_kernels(device, line):
                continue
            events = [
                (accelerators.short_name(name), start_ns + self._zero_ns, end_ns - start_ns)
                for _, name, start_ns, end_ns in plane.events(line)
                if not (device and accelerators.is_tpu_collective(device, line, name))
            ]
            if events:
                name = f"{device.name if device else plane.name} {decoded(line.name)}"
                track = self._lane(name, device.device if device else "", aside=True)
                names, starts, lengths = zip(*events, strict=True)
                labels = [self._builder.label(name, Kind.SPAN) for name in names]
                self._builder.add(labels, track, starts, lengths)
                self._unread -= len(events)


def _has_events(plane: Plane) -> bool:
    return any(next(plane.events(line), None) for line in plane.lines)


def _in_order(lane: Lane) -> tuple[object, ...]:
    return lane.platform, lane.ordinal, len(lane.name), lane.name
