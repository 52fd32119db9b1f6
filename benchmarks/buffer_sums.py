"""Checks the memory inside programs against XLA's figures and against the process's own.

    MALLOC_MMAP_THRESHOLD_=131072 python -m benchmarks.buffer_sums

It needs Linux, which can reset a process's peak of resident memory. The variable makes glibc give
freed buffers back at once, or a second call would reuse the pages of the first.
"""

import gc
import re
import time
from pathlib import Path

import jax
import jax.numpy as jnp

import nbprof
from nbprof._program import proto
from nbprof._program.memory.plan import MemoryPlan
from nbprof._program.module import Module
from nbprof._record.kernels.programs import copy_program
from tests.memory.models import cnn, recurrent, train_step, transformer

COPIES = (45, 450)  # Of a program of 1,100 instructions.


def resident_bytes(field):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def share_explained(data, total_bytes):
    plan = MemoryPlan(Module(data))
    return sum(span.bytes for span in plan.at(plan.peak)) / total_bytes


def rise_of_peaks(step, shapes):
    """Return how far the report's peak and the resident memory rise in one warm call."""
    params, batch = jax.tree.map(lambda x: jnp.full(x.shape, 0.01, x.dtype), shapes)
    params, _ = jax.block_until_ready(step(params, batch))
    gc.collect()
    before = sum(array.nbytes for array in jax.live_arrays())
    with nbprof.profile(memory=True, kernels="off") as p:
        Path("/proc/self/clear_refs").write_text("5")
        resident = resident_bytes("VmRSS")
        jax.block_until_ready(step(params, batch))
        rise = resident_bytes("VmHWM") - resident
    return p.memory(by="device").total_peak_bytes.sum() - before, rise


def repeated(data, copies):
    """Return a module whose entry runs that of `data` so many times, with all results kept."""
    module, whole = proto.parse(data), proto.parse(data)
    del whole.computations[:], whole.schedule.sequences[:]
    entry, calls = Module(data).graph.entry, []
    stride = max(one.id for one in module.computations) + 1
    for copy in range(1, copies + 1):
        for computation in module.computations:
            (made := whole.computations.add()).CopyFrom(computation)
            made.id += copy * stride
            for op in made.instructions:
                op.name += f".{copy}"
                op.called_ids[:] = [key + copy * stride for key in op.called_ids]
        for sequence in module.schedule.sequences:
            (made := whole.schedule.sequences.add()).CopyFrom(sequence)
            made.computation_id += copy * stride
        calls.append(entry.id + copy * stride)
    [original] = [one for one in module.computations if one.id == entry.id]
    parameters = [op for op in original.instructions if op.opcode == "parameter"]
    parameters.sort(key=lambda op: op.parameter_number)
    main, first = whole.computations.add(name="main", id=0), len(original.instructions) * 100
    main.instructions.extend(parameters)
    for number, called in enumerate(calls, first):
        call = main.instructions.add(name=f"call.{number}", opcode="call", id=number)
        call.called_ids.append(called)
        call.operand_ids.extend(op.id for op in parameters)
    main.root_id = first + copies
    root = main.instructions.add(name="all", opcode="tuple", id=main.root_id)
    root.operand_ids.extend(range(first, first + copies))
    return whole.SerializeToString()


def main():
    print(f"{'':22} XLA MB  assigned  estimated  reported rise MB  resident rise MB")
    programs = {}
    for model in (transformer, cnn, recurrent):
        for option in ("", "remat", "donate"):
            step, shapes = train_step(model, **{option: True} if option else {})
            program = copy_program(step.lower(*shapes).compile().runtime_executable())
            total, programs[model, option] = program.memory.total_bytes, program.module
            shares = [
                share_explained(x, total) for x in (program.module, proto.reduced(program.module))
            ]
            reported, resident = rise_of_peaks(step, shapes)
            print(
                f"{model.__name__ + ' ' + option:22} {total / 1e6:6.1f} {shares[0]:9.3f}"
                f" {shares[1]:10.3f} {reported / 1e6:17.1f} {resident / 1e6:17.1f}"
            )
    for copies in COPIES:
        data = repeated(proto.reduced(programs[transformer, ""]), copies)
        began = time.process_time()
        module = Module(data)
        read = time.process_time()
        plan = MemoryPlan(module)
        named = [plan.makers.of(span.buffer) for span in plan.at(plan.peak)]
        print(
            f"{len(module.graph.instructions):,} instructions: graph {read - began:.2f} s,"
            f" {len(named):,} buffers at the peak {time.process_time() - read:.2f} s"
        )


if __name__ == "__main__":
    main()
