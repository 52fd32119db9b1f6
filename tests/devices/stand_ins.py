"""Makes the CPU look like a GPU or a TPU to a capture, as hard as XLA's source says that they are.

Programs really run, and XLA really traces them. Each window is then rewritten in the other tracer's
form. As behind a plugin, each copy of a module has a fresh id, which is not that of the trace.
"""

import itertools
import json
import re
import threading
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nbprof._analysis.kernel_kinds import is_container
from nbprof._formats.xplane import cpu, launches
from nbprof._formats.xplane.host import Host
from nbprof._formats.xplane.space import XSpace, parse
from nbprof._jax import context, tracer
from nbprof._program import proto
from nbprof._record.kernels import program_ids
from tests.devices.h100 import model
from tests.formats import xspaces

_H100 = Path(model.__file__).parent
_ID_OFFSET = 10**6
_LIBRARY_KERNELS = {
    "Copy": ["MemcpyD2D"],
    "CublasLtMatmul": ["Memset", "nvjet_sss_64x32_64x16_2x1_v_bz_NNT"],
    "Convolution": [
        "cudnn::engines_precompiled::nchwToNhwcKernel",
        "sm90_xmma_fprop_implicit_gemm",
    ],
}


class Launch(NamedTuple):
    """One call of the driver: a kernel or a graph."""

    annotation: str  # The trace's `hlo_op`.
    kernels: list[tuple[str, str]]  # The name and the true op of each.


def h100_module():
    module = proto.parse((_H100 / "model.pb").read_bytes())
    files = [model.__file__ if name == "model.py" else name for name in module.index.files]
    module.index.files[:] = files
    return module.SerializeToString()


def h100_launches(*, graphs=True, split_k=()):
    """Return one run of `model`, by XLA's plan. The products in `split_k` take a second kernel."""

    def launches_of(thunks):
        for thunk in thunks:
            kind, op, inside = thunk["kind"], thunk["op"], thunk["inside"]
            if kind == "While":  # It knows its count, so it skips the test.
                yield from [*launches_of(inside[1:])] * 3
            elif kind == "CommandBuffer" and graphs:
                yield Launch(op, [k for one in launches_of(inside) for k in one.kernels])
            elif kind == "CommandBuffer":
                yield from launches_of(inside)
            else:
                more = ["cublasLt::splitKreduce_kernel"] if op in split_k else []
                for name in _LIBRARY_KERNELS.get(kind, [thunk["kernel"]]) + more:
                    yield Launch(op, [(name, op)])

    return list(launches_of(json.loads((_H100 / "thunks.json").read_text())))


def write_gpu_run(space, thread, plan, times, correlations, **program):
    """Write `plan`, launched at one time and run between two others, in equal shares."""
    launch_us, start_us, end_us = times
    host, device = xspaces.plane(space, "/host:CPU"), xspaces.plane(space, "/device:GPU:0")
    stream = device.message.lines[0] if device.message.lines else device.line("Stream #13(Compute)")
    each_us = (end_us - start_us) / sum(len(one.kernels) for one in plan)
    starts = itertools.count(start_us, each_us)
    for launch, correlation in zip(plan, correlations, strict=False):
        name = "cuGraphLaunch (CudaGraph:3)" if len(launch.kernels) > 1 else launch.kernels[0][0]
        at = launch_us - thread.timestamp_ns / 1000
        host.event(thread, name, at, at, correlation_id=correlation)
        stats = {"hlo_op": launch.annotation, "correlation_id": correlation, **program}
        for (name, _), start in zip(launch.kernels, starts, strict=False):
            device.event(stream, name, start, start + each_us, **stats)


class Close(NamedTuple):
    thread: threading.Thread
    unfinished: int  # Calls and kernels, by the trace itself.


class Accelerator:
    platform = ""

    def __init__(self, monkeypatch):
        self.closes = []
        self.fetched = Counter()  # How often the module of each name was asked for.
        self.edit = lambda space: None  # Gets each window last.
        self.while_stopping = lambda: None
        close, module_of = tracer.Tracer.close, tracer.module_of

        def close_and_rewrite(one):
            one.mark("stopping")
            self.while_stopping()
            xspace = close(one)
            self.closes.append(Close(threading.current_thread(), _unfinished(xspace)))
            return self._rewritten(xspace)

        def rebuilt(executable):
            module = module_of(executable)
            self.fetched[module.name] += 1
            data = module.as_serialized_hlo_module_proto()
            data = h100_module() if module.name == "jit_model" else data
            return type(module).from_serialized_hlo_module_proto(data)

        monkeypatch.setattr(tracer.Tracer, "close", close_and_rewrite)
        monkeypatch.setattr(tracer, "module_of", rebuilt)
        monkeypatch.setattr(tracer, "platform_of", lambda client: self.platform)
        monkeypatch.setattr(context, "default_devices", lambda: [(0, self.platform, 0)])
        monkeypatch.setattr(tracer, "_outlines", {})
        monkeypatch.setattr(program_ids, "_asked", set())
        monkeypatch.setattr(program_ids, "_hashes", {})

    def _rewritten(self, xspace):
        host = Host(plane := parse(xspace).plane("/host:CPU"))
        runs = defaultdict(list)
        kernels = sorted(launches.link(cpu.read(plane)[0], host), key=lambda k: k.start_ns)
        for kernel, following in itertools.zip_longest(kernels, kernels[1:]):
            if following and not is_container(kernel.name):  # A stream runs one at a time.
                kernel = kernel._replace(end_ns=min(kernel.end_ns, following.start_ns))
            if kernel.launch >= 0:  # What was queued before the window is not traced.
                runs[kernel.launch].append(kernel)
        space = XSpace.FromString(xspace)
        writer = xspaces.plane(space, "/host:CPU")
        for entry in writer.message.stat_metadata:
            entry.value.name = entry.value.name.replace(b"hlo_op", b"gone")
        for entry in xspaces.plane(space, "/host:metadata").message.event_metadata:
            moved = re.sub(rb"\((\d+)\)$", _moved_id, entry.value.name)
            entry.value.name = moved
        xspaces.plane(space, f"/device:{self.platform.upper()}:0")
        self._correlations = itertools.count(1)
        compiles = np.flatnonzero(host.matching(re.compile("^backend_compile"))).tolist()
        compiles_us = {host.call_behind(one): host.start_ns[one] / 1000 for one in compiles}
        for call, kernels in sorted(runs.items(), key=lambda run: host.start_ns[run[0]]):
            # The driver is called as the program starts, long after a call that compiles began.
            launch_ns = min(kernels[0].start_ns, host.end_ns[call] - 2000)
            times = compiles_us.get(call), launch_ns / 1000
            self._write(space, writer.message.lines[host.thread[call]], kernels, *times)
        self.edit(space)
        return space.SerializeToString()


def _moved_id(match):
    return b"(%d)" % (int(match[1]) + _ID_OFFSET)


def _unfinished(xspace):
    """Count the calls that had not run, and all that went on, when the window began to close."""
    host = Host(plane := parse(xspace).plane("/host:CPU"))
    closing_ns = host.start_ns[host.matching(re.compile("^stopping$"))].max()
    kernels = launches.link(cpu.read(plane)[0], host)
    calls = {call for call, name in host.calls.items() if name}
    late = [k for k in kernels if k.start_ns > closing_ns]
    late += [call for call in calls if host.end_ns[call] > closing_ns]
    return len(late) + len(calls - {kernel.launch for kernel in kernels})


class Gpu(Accelerator):
    """A function named `model` runs as the program that was compiled for an H100."""

    platform = "gpu"
    plan = h100_launches()

    def _write(self, space, thread, kernels, compile_us, launch_us):
        program = {"hlo_module": kernels[0].program}
        program["program_id"] = kernels[0].program_id + _ID_OFFSET
        if compile_us:  # The compiler tries out a kernel.
            tuning = [Launch("gemm_fusion", [("gemm_fusion", "")])]
            times = compile_us, compile_us, compile_us + 500
            write_gpu_run(space, thread, tuning, times, self._correlations, **program)
        if kernels[0].program == "jit_model":
            times = launch_us, kernels[0].start_ns / 1000, max(k.end_ns for k in kernels) / 1000
            write_gpu_run(space, thread, self.plan, times, self._correlations, **program)
            return
        for k in kernels:
            plan = [Launch(k.op, [(name, k.op)]) for name in ("first_half", "second")]
            times = launch_us, k.start_ns / 1000, k.end_ns / 1000
            write_gpu_run(space, thread, plan, times, self._correlations, **program)


class Tpu(Accelerator):
    platform = "tpu"
    has_flows = True
    lag_us = 2000  # Its clock can be so far behind that a run seems to come before its call.

    def _write(self, space, thread, kernels, compile_us, launch_us):
        host, device = xspaces.plane(space, "/host:CPU"), xspaces.plane(space, "/device:TPU:0")
        programs, ops = device.message.lines or map(device.line, ("XLA Modules", "XLA Ops"))
        flow, at = next(self._correlations), launch_us - thread.timestamp_ns / 1000
        if self.has_flows:
            host.event(thread, "DoEnqueueProgram", at, at, _pt=12, _p=flow)
        times = [(k.start_ns / 1000 - self.lag_us, k.end_ns / 1000 - self.lag_us) for k in kernels]
        name = f"{kernels[0].program}({9646411105960254074 + kernels[0].program_id})"
        end_us = max(end for _, end in times)
        device.event(programs, name, times[0][0], end_us, run_id=flow, _ct=12, _c=flow)
        for k, time in zip(kernels, times, strict=True):
            device.event(ops, f"%{k.op} = f32[] fusion(f32[] %x)", *time)
