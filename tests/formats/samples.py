"""Small traces in the manner of each tool, whose every number is known."""

import json

import nbprof


def loaded(folder, content):
    """Load bytes, text or what JSON can hold, under a name that says nothing."""
    if not isinstance(content, bytes):
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
    (folder / "trace").write_bytes(content)
    return nbprof.load(folder / "trace")


def spans(profile):
    """Return the name, start and length of each event, in microseconds."""
    events = profile.events()
    return list(zip(events.name, events.start_ns / 1e3, events.duration_ns / 1e3, strict=True))


def noted(profile, words):
    return any(words in note for note in profile.notes)


def event(ph, name, ts, dur=None, pid=1, tid=1, **rest):
    length = {} if dur is None else {"dur": dur}
    return {"ph": ph, "name": name, "pid": pid, "tid": tid, "ts": ts, **length, **rest}


def named(what, name, pid, tid=0):
    return event("M", f"{what}_name", 0, pid=pid, tid=tid, args={"name": name})


PLAIN = [
    named("thread", "worker", 1, 1),
    event("B", "outer", 100),
    event("X", "inner é", 110, 20, args={"list": [{"ph": "X"}, {"ph": "}, {"}]}),
    event("i", "here", 135),
    event("C", "queue", 140, args={"value": 3}),
    event("E", "outer", 150),
    event("b", "request", 120, id=7, cat="net"),
    event("e", "request", 200, id=7, cat="net"),
]
PLAIN_SPANS = [("outer", 0, 50), ("inner é", 10, 20), ("request", 20, 80), ("here", 35, 0)]


def _torch(cat, name, ts, dur, pid=500, tid=500, **args):
    return event("X", name, 1_700_000_000_000_000 + ts, dur, pid, tid, cat=cat, args=args)


TORCH = {
    "schemaVersion": 1,
    "deviceProperties": [],
    "traceEvents": [
        _torch("user_annotation", "ProfilerStep#4", 0, 400),
        _torch("python_function", "train.py(7): train", 10, 300),
        _torch("python_function", "nn.Module: Linear_0", 20, 100),
        _torch("python_function", "torch/nn/modules/linear.py(116): forward", 25, 90),
        _torch("cpu_op", "aten::linear", 30, 80, **{"Input Dims": [[8, 4], [2, 4], []]}),
        _torch("cpu_op", "aten::addmm", 40, 60),
        _torch("cuda_runtime", "cudaLaunchKernel", 50, 10, correlation=11),
        _torch("user_annotation", "read", 190, 115),
        _torch("python_function", "train.py(20): fetch", 195, 108),
        _torch("user_annotation", "copy", 198, 104),
        _torch("cpu_op", "aten::zero_", 500, 1),
        _torch("cpu_op", "aten::copy_", 200, 100),
        _torch("cuda_runtime", "cudaMemcpyAsync", 210, 10, correlation=12),
        _torch("cuda_runtime", "cudaStreamSynchronize", 230, 60, correlation=13),
        _torch("kernel", "sgemm", 70, 150, 0, 7, correlation=11),
        _torch("gpu_user_annotation", "ProfilerStep#4", 70, 200, 0, 7),
        _torch("gpu_memcpy", "Memcpy DtoH", 250, 20, 0, 7, correlation=12, bytes=64),
        _torch(
            "cpu_instant_event", "[memory]", 45, None, **{"Device Type": 0, "Total Allocated": 9}
        )
        | {"ph": "i"},
        _torch("Trace", "PyTorch Profiler (0)", 0, 400, "Spans", "PyTorch Profiler"),
        named("thread", "thread 500 (python)", 500, 500),
    ],
}

_TPU_OP = {"source": "model.py:9", "tf_op": "jit(step)/jit(main)/transpose(jvp(head))/dot_general:"}
_CPU_OP = {"hlo_op": "tanh.1", "hlo_module": "jit_act", "device_ordinal": "0", "run_id": "-5"}
JAX = {
    "traceEvents": [
        named("process", "/device:TPU:0", 3),
        named("thread", "XLA Modules", 3, 2),
        named("thread", "XLA Ops", 3, 3),
        named("process", "/host:CPU", 701),
        named("thread", "python", 701, 1),
        event("X", "train", 0, 500, 701, args={"step_num": "2"}),
        *(event("X", "PjitFunction(step)", ts, 30 - ts % 10 * 2, 701) for ts in (10, 11, 50, 51)),
        event("X", "PjitFunction(act)", 90, 10, 701),
        event("X", "tanh.1", 95, 40, 701, 2, args=_CPU_OP),
        *(event("X", "jit_step(123)", ts, 100, 3, 2, args={"run_id": ts}) for ts in (200, 300)),
        *(event("X", "fusion.1", ts, 80, 3, 3, args=_TPU_OP) for ts in (210, 310)),
        {},
    ]
}

_THREAD, _OTHER_THREAD, _TASKS = 2**63 + 1, 2**63 + 2, 3060606181218273969
MXNET = {
    "traceEvents": [
        named("process", "cpu/0", 0),
        named("process", "cpu pinned/", 1),
        *(
            event(ph, "dot", ts, None, pid, tid, cat="operator", id=tid)
            for tid in (_THREAD, _OTHER_THREAD)
            for ph, ts, pid in [("B", 10, 0), ("E", 40, 0), ("b", 11, _TASKS), ("e", 39, _TASKS)]
        ),
        event("b", "MXNDArrayWaitAll", 0, None, 99, 5, cat="MXNET_C_API", id=5),
        event("e", "MXNDArrayWaitAll", 45, None, 99, 5, cat="MXNET_C_API", id=5),
        event("C", "Memory: cpu/0", 12, None, 98, _THREAD, args={"Memory: cpu/0": 4096}),
    ]
}

FTRACE = """\
# tracer: nop
#
#           TASK-PID    TGID   CPU#  ||||    TIMESTAMP  FUNCTION
          <idle>-0     (-----) [001] d..2 100.000000: sched_switch: prev_comm=swapper/1 \
prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=Render Thread-2 next_pid=21 next_prio=110
 Render Thread-2-21    (   20) [001] ...1 100.000010: tracing_mark_write: B|20|draw|frame: 1
 Render Thread-2-21    (   20) [001] ...1 100.000020: tracing_mark_write: B|20|flush
 Render Thread-2-21    (   20) [001] ...1 100.000025: tracing_mark_write: C|20|queued|3
 Render Thread-2-21    (   20) [001] ...1 100.000030: tracing_mark_write: E
           <...>-21    (-----) [001] ...1 100.000040: tracing_mark_write: S|20|input|7
           <...>-21    (-----) [001] ...1 100.000050: tracing_mark_write: E|20
 Render Thread-2-21    (   20) [001] d..2 100.000060: sched_switch: prev_comm=Render Thread-2 \
prev_pid=21 prev_prio=110 prev_state=S ==> next_comm=swapper/1 next_pid=0 next_prio=120
          <idle>-0     (-----) [001] d..2 100.000061: cpu_idle: state=4294967295 cpu_id=1
          <idle>-0     (-----) [001] d..2 100.000062: cpu_frequency: state=300000 cpu_id=1
          <idle>-0     (-----) [001] d..2 100.000063: sched_wakeup: comm=app pid=20 prio=120
             app-20    (   20) [000] ...1 100.000090: tracing_mark_write: F|20|input|7
"""
FTRACE_SPANS = [
    ("Render Thread-2", 0, 60),
    ("draw|frame: 1", 10, 40),
    ("flush", 20, 10),
    ("input", 40, 50),
]
