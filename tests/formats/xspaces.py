"""Writes XSpaces in the forms that XLA's tracers give them. Times are in µs."""

import jax

from nbprof._formats.xplane.space import XSpace


class PlaneWriter:
    def __init__(self, message):
        self.message = message
        self._events = {entry.value.name: entry.key for entry in message.event_metadata}
        self._stats = {entry.value.name: entry.key for entry in message.stat_metadata}

    def line(self, name, timestamp_ns=0):
        return self.message.lines.add(name=name.encode(), timestamp_ns=timestamp_ns)

    def describe(self, name, **stats):
        """Return the id of an event's name. `stats` hold for all events of that name."""
        if name.encode() not in self._events:
            key = self._events[name.encode()] = max(self._events.values(), default=0) + 1
            metadata = self.message.event_metadata.add(key=key).value
            metadata.name = name.encode()
            self.add_stats(metadata, stats)
        return self._events[name.encode()]

    def event(self, line, event_name, start, end, /, **stats):
        times = {"offset_ps": round(start * 10**6), "duration_ps": round((end - start) * 10**6)}
        self.add_stats(line.events.add(metadata_id=self.describe(event_name), **times), stats)

    def add_stats(self, holder, stats):
        for name, value in stats.items():
            if name.encode() not in self._stats:
                key = self._stats[name.encode()] = max(self._stats.values(), default=0) + 1
                self.message.stat_metadata.add(key=key).value.name = name.encode()
            field = {str: "str", bytes: "bytes", float: "double", int: "int64"}[type(value)]
            value = value.encode() if field == "str" else value
            holder.stats.add(metadata_id=self._stats[name.encode()], **{f"{field}_value": value})


def plane(space, name):
    known = next((plane for plane in space.planes if plane.name == name.encode()), None)
    return PlaneWriter(known or space.planes.add(name=name.encode()))


def call(host, line, function, start, end, **stats):
    """Write a call as JAX does: twice, around its launch."""
    host.event(line, f"PjitFunction({function})", start, end)
    host.event(line, f"PjitFunction({function})", start + 1, end - 1)
    host.event(line, "PjRtLoadedExecutable::Execute", start + 2, end - 2, **stats)


def hlo_proto(function, *args):
    """Return the text of a compiled function, and the HloProto that a file holds for it."""
    module = jax.jit(function).lower(*args).compile().runtime_executable().hlo_modules()[0]
    data = module.as_serialized_hlo_module_proto()
    wrapper = XSpace(errors=[data]).SerializeToString()  # Field 2 of any message; HloProto's is 1.
    return module.to_string(), b"\x0a" + wrapper[1:]


def gpu(hlo=b"", op="sort.1", *, driver_on_own_thread=False, began_ns=0, hostname="node"):
    """Two calls of `step` on two GPUs. Each sorts for 400 µs, with 200 µs of all-reduce beside
    the last half of that and 100 µs after it. The second call's kernels run long after it."""
    space = XSpace(hostnames=[hostname.encode()])
    plane(space, "/host:metadata").describe("jit_step(7)", **{"Hlo Proto": hlo})
    devices = [plane(space, f"/device:GPU:{number}") for number in range(2)]
    streams = [
        [device.line(f"Stream #{n}({use})") for n, use in [(13, "Compute"), (14, "MemcpyH2D")]]
        for device in devices
    ]
    host = plane(space, "/host:CPU")
    python = host.line("python")
    driver = host.line("Host Threads/5") if driver_on_own_thread else python
    host.event(python, "train", 0, 2000, step_num=3, _r=1)
    host.event(python, "PjitFunction(only_traced)", 5, 8)
    for run, (begin, start) in enumerate([(100, 200), (300, 1000)]):
        call(host, python, "step", begin, begin + 90)
        for number, (device, (compute, other)) in enumerate(zip(devices, streams, strict=True)):
            kernels = [
                (compute, "cub::Count", op, 0, 100),
                (compute, "cub::Sort", op, 100, 400),
                (other, "ncclDevKernel_AllReduce_Sum_f32(Args)", "all-reduce-start", 200, 500),
            ]
            for at, (line, name, hlo_op, first, last) in enumerate(kernels):
                stats = {"correlation_id": 100 * run + 10 * number + at + 1, "hlo_op": hlo_op}
                stats |= {"hlo_module": "jit_step", "program_id": 7}
                launch = begin + 10 + 10 * number + at
                host.event(driver, "cuLaunchKernel", launch, launch + 0.5, **stats)
                device.event(line, name, start + first, start + last, **stats)
    details = "kind_src:pinned kind_dst:device size:4096 dest:0 async:1"
    devices[0].event(streams[0][1], "MemcpyH2D", 20, 30, correlation_id=999, memcpy_details=details)
    devices[0].event(devices[0].line("XLA Ops"), op, 200, 600)
    host.event(python, "MemoryAllocation", 50, 50, allocator_name="GPU_0_bfc", bytes_allocated=512)
    task = plane(space, "Task Environment")
    task.add_stats(task.message, {"profile_start_time": began_ns})
    return space


def tpu():
    """One call of `f` on two TPUs: a loop of two fusions inside an asynchronous all-gather."""
    space = XSpace()
    array, whole = "bf16[8,128]{1,0:T(8,128)(2,1)}", "bf16[16,128]{1,0:T(8,128)(2,1)}"
    start = f"%all-gather-start = ({array}, {whole}) all-gather-start({array} %x), channel_id=1"
    done = f"%all-gather-done = {whole} all-gather-done(({array}, {whole}) %all-gather-start)"
    fusion = f"%fusion.3 = {array} fusion({array} %p), kind=kLoop"
    loop = f"%while.2 = ({array}) while(({array}) %tuple), body=%body"
    for number in range(2):
        device = plane(space, f"/device:TPU:{number}")
        peaks = {"peak_teraflops_per_second": 900.0, "peak_hbm_bw_gigabytes_per_second": 1600.0}
        device.add_stats(device.message, peaks)
        stack = "model.py:30:4\n/env/site-packages/flax/module.py:9:1\nmodel.py:12:8\n"
        stated = {"source": "model.py:12", "flops": 1000, "bytes_accessed": 4096}
        device.describe(
            fusion, source_stack=stack, tf_op="jit(f)/transpose(jvp(mlp))/mul:", **stated
        )
        for text in (start, done):
            device.describe(text, source="model.py:20", tf_op="jit(f)/all_gather:")
        run = {"run_id": 5 + number, "_ct": 12, "_c": -77 - number}
        device.event(device.line("XLA Modules"), "jit_f(18446744073709551610)", 500, 1100, **run)
        ops = device.line("XLA Ops")
        for event in [(start, 500, 501), (loop, 501, 901), (fusion, 501, 700), (fusion, 701, 900)]:
            device.event(ops, *event)
        device.event(ops, done, 901, 1100)
        beside = device.line("Async XLA Ops")
        device.event(beside, start, 500, 1100)
        device.event(beside, f"%copy-start = ({array}) copy-start({array} %y)", 500, 1500)
    host = plane(space, "/host:CPU")
    worker, python = host.line("py_xla_execute"), host.line("main")
    call(host, python, "f", 0, 100, _pt=5, _p=1)
    call(host, python, "f", 150, 190, _pt=5, _p=2)  # Its run came after the trace had ended.
    host.event(worker, "Scheduled TpuLoadedExecutable::Execute", 200, 300, _ct=5, _c=1)
    for number in range(2):
        host.event(worker, "DoEnqueueProgram", 210 + number, 211 + number, _pt=12, _p=-77 - number)
    return space
