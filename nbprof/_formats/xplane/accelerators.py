"""The kernels of GPUs and TPUs, each of which has a plane of its own."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from nbprof._analysis.kernel_kinds import collective_of
from nbprof._formats.xplane.host import Host, flow_into
from nbprof._formats.xplane.kernel import IN_FLIGHT, Kernel, Lane, Stated, sanitized
from nbprof._formats.xplane.metadata import split_program
from nbprof._formats.xplane.space import Plane, Space, Stats, decoded, identifier, number
from nbprof._program.stacks import SourceStack

DEVICE = re.compile(r"/device:(GPU|TPU):(\d{1,6})")
STREAM = re.compile(r"Stream #?(\d+)")
TPU_OPS, _TPU_ASYNC, TPU_PROGRAMS = "XLA Ops", "Async XLA Ops", "XLA Modules"
# Up to JAX 0.7 a graph is a call in the program.
_GRAPH = re.compile(r"command_buffer.*|call(\.\d+)*|")
_COPIED = re.compile(r"\b(?:size|num_bytes):(\d{1,15})\b")
_PLACE = re.compile(r"(.+?):(\d{1,9})(?::\d+)?")
_OPCODE = re.compile(r"[\]})] ([a-z][\w-]*)\(")
_ARRAY = re.compile(r"\b(pred|[a-z]{1,2}(\d{1,3})\w{0,12})\[([\d,]{0,200})\]")
_MAX_BYTES = 2**50


def device_of(plane: Plane) -> Lane | None:
    if match := DEVICE.fullmatch(plane.name):
        device = f"{match[1].lower()}:{int(match[2])}"
        return Lane(device, device, int(match[2]))
    return None


def holds_kernels(device: Lane, line: Any) -> bool:
    """The other lines restate this time, as programs, steps or scopes."""
    name = decoded(line.name)
    return name == TPU_OPS if device.platform == "tpu" else name.startswith("Stream")


def short_name(name: str) -> str:
    """A TPU names an op with all of its HLO text."""
    return name.removeprefix("%").partition(" = ")[0]


def read(space: Space, host: Host) -> list[Kernel]:
    kernels: list[Kernel] = []
    for plane in space.planes:
        if device := device_of(plane):
            reader = _tpu_kernels if device.platform == "tpu" else _gpu_kernels
            kernels += reader(plane, device, host)
    return kernels


def _gpu_kernels(plane: Plane, device: Lane, host: Host) -> Iterator[Kernel]:
    for line in plane.lines:
        if not holds_kernels(device, line):
            continue
        stream = STREAM.match(decoded(line.name))
        lane = device._replace(name=f"{device.name} stream {stream[1] if stream else ''}".strip())
        before = None
        for event, name, start_ns, end_ns in sorted(plane.events(line), key=lambda row: row[2]):
            stats = plane.stats(event)
            program, op = plane.text(stats.get("hlo_module")), plane.text(stats.get("hlo_op"))
            in_graph = bool(program and _GRAPH.fullmatch(op))
            if in_graph or not op:
                op = name.removesuffix(".kd")
            correlation = number(stats.get("correlation_id"))
            call = launch = host.by_correlation.get(correlation, -1)
            # ROCm numbers threads in its own way, so that its calls lie in nothing of JAX's.
            if launch >= 0 and (call := host.call_behind(launch)) < 0:
                call = host.call_before(program, int(host.start_ns[launch]))
            details = plane.text(stats.get("memcpy_details") or stats.get("memset_details"))
            copied = _COPIED.search(details)
            stated = Stated(
                op_name=plane.text(stats.get("name")) if program else "",
                opcode="copy" if "memcpy_details" in stats else "",
                bytes=(copied and int(copied[1])) or -1,
            )
            run = program, identifier(stats.get("program_id")), call
            launch = call if call >= 0 else launch
            # A library may launch several kernels for one op. A fusion that comes again is a loop.
            continues = before == (op, run) and sanitized(op) != name.removesuffix(".kd")
            before = op, run
            kernel = Kernel(
                name, op, *run, lane, start_ns, end_ns, False, launch, stated, continues
            )
            yield kernel._replace(in_graph=in_graph, correlation=correlation)


class _ProgramRun(NamedTuple):
    start_ns: int
    end_ns: int
    program: str
    program_id: int
    run_id: int
    call: int


_NO_RUN = _ProgramRun(0, 0, "", 0, -1, -1)


def _tpu_kernels(plane: Plane, device: Lane, host: Host) -> Iterator[Kernel]:
    lines = [(decoded(line.name), line) for line in plane.lines]
    runs = []
    for line in (line for name, line in lines if name == TPU_PROGRAMS):
        for event, name, start_ns, end_ns in plane.events(line):
            stats = plane.stats(event)
            call = host.call_behind(host.by_flow.get(flow_into(stats) or (-1, -1), -1))
            # A TPU counts its runs by itself, so the call is what the devices have in common.
            run_id = call if call >= 0 else -2 - number(stats.get("run_id"))
            runs.append(_ProgramRun(start_ns, end_ns, *split_program(name), run_id, call))
    runs = _by_order(sorted(runs), host)
    starts, known = [run.start_ns for run in runs], dict[int, tuple[str, Stated]]()
    for line_name, line in lines:
        if line_name not in (TPU_OPS, _TPU_ASYNC):
            continue
        is_async = line_name == _TPU_ASYNC
        lane = device._replace(name=f"{device.name} collectives") if is_async else device
        for event, text, start_ns, end_ns in plane.events(line):
            if (key := event.metadata_id) not in known:
                known[key] = (
                    short_name(text),
                    _stated(plane, text, plane.stats(plane.metadata[key])),
                )
            name, stated = known[key]
            if is_async and not is_tpu_collective(device, line, text):
                continue
            name += IN_FLIGHT * is_async
            at = bisect_right(starts, start_ns) - 1
            run = runs[at] if at >= 0 and start_ns <= runs[at].end_ns else _NO_RUN
            yield Kernel(name, name, *run[2:5], lane, start_ns, end_ns, False, run.call, stated)


def _by_order(runs: list[_ProgramRun], host: Host) -> list[_ProgramRun]:
    """Where no events lead to the calls of a program, pair them in order if they are as many.

    Their times can't do that: a TPU's clock may be so far behind that a run precedes its call.
    """
    rows_of = defaultdict(list)
    for row, run in enumerate(runs):
        rows_of[run.program].append(row)
    for program, rows in rows_of.items():
        calls = host.calls_of(program)
        if len(calls) == len(rows) and all(runs[row].call < 0 for row in rows):
            for row, call in zip(rows, calls, strict=True):
                runs[row] = runs[row]._replace(run_id=call, call=call)
    return runs


def is_tpu_collective(device: Lane, line: Any, text: str) -> bool:
    """Tell whether an event is a collective that runs beside the ops. Those count as kernels."""
    is_async = device.platform == "tpu" and decoded(line.name) == _TPU_ASYNC
    return is_async and bool(collective_of(short_name(text)))


def _stated(plane: Plane, text: str, stats: Stats) -> Stated:
    opcode = _OPCODE.search(text)
    operands = text[opcode.end() :].partition("), ")[0] if opcode else ""
    result = text[: opcode.end()].partition(" = ")[2] if opcode else ""
    takes, gives = (", ".join(m[0] for m in _ARRAY.finditer(part)) for part in (operands, result))
    return Stated(
        op_name=plane.text(stats.get("tf_op")).rpartition(":")[0],
        stack=source_stack(plane.text(stats.get("source_stack")), plane.text(stats.get("source"))),
        opcode=opcode[1] if opcode else "",
        shape=f"{takes} -> {gives}".strip()[:200] if opcode else "",
        bytes=min(sum(map(_array_bytes, _ARRAY.finditer(operands))), _MAX_BYTES) or -1,
        flops=number(stats["flops"]) if "flops" in stats else -1,
        accessed_bytes=number(stats["bytes_accessed"]) if "bytes_accessed" in stats else -1,
    )


def _array_bytes(array: re.Match[str]) -> int:
    elements = math.prod(int(length) for length in array[3].split(",") if length)
    return elements * int(array[2] or 8) // 8


def source_stack(text: str, innermost: str) -> SourceStack:
    places = (_PLACE.fullmatch(place) for place in (text or innermost).splitlines())
    frames = [(place[1], int(place[2]), "") for place in places if place]
    # Some releases write the innermost frame first.
    if frames and "{}:{}".format(*frames[0]) == innermost != "{}:{}".format(*frames[-1]):
        frames.reverse()
    return tuple(frames)
