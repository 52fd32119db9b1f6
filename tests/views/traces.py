"""Traces whose every number is known, so that what a view shows can be checked exactly."""

import numpy as np

import nbprof
from nbprof._model import Frame, Kind, TraceBuilder
from nbprof._model.steps import Steps
from nbprof._model.trace import Counters, Slices, Waits, Windows

MS = 1_000_000
NASTY = "</script><img src=x onerror=alert(1)>"
SOURCES = {
    "In[1]": ["@jax.jit\n", "def step(x):\n", "    y = jnp.sort(x)\n", "    return net(y)\n"],
    "In[2]": [
        "# %%opprof\n",
        "for i in range(10):\n",
        "    x = jnp.sin(load(i))\n",
        "    loss = step(x)\n",
        "    print(float(loss))  # $5 or $6\n",
    ],
}


def cell(line):
    return Frame("In[2]", line, "<module>", "")


def training(name="step"):
    """Return ten steps of 100 ms, of which the first five have their kernels traced.

    ms 0-10 Python, 10-20 sin, 20-30 the launch of `name`, 30-100 a sync that waits for
    the kernels sort (30-90) and dot (90-100).
    """
    builder = TraceBuilder(lambda file: (file, SOURCES.get(file, [])))
    thread, device = builder.track("MainThread"), builder.track("cpu:0", device="cpu:0")

    def site(path, kind, name, each_ms, cause, **columns):
        times = {"min_ns": each_ms * MS, "max_ns": each_ms * MS, cause: 10 * each_ms * MS}
        if kind != Kind.KERNEL:
            times["host_ns"] = times[cause]
        times["cost_ns"] = 0 if kind == Kind.SYNC else times[cause]
        return builder.site(path, kind=kind, name=name, count=10, **times, **columns)

    builder.site((cell(3),), kind=Kind.PYTHON, python_ns=100 * MS, cost_ns=100 * MS)
    sin = site((cell(3),), Kind.OP, "sin", 10, "dispatch_ns", eager=True, device_ns=np.nan)
    step = site((cell(4),), Kind.OP, name, 10, "dispatch_ns")
    sync = site((cell(5),), Kind.SYNC, "float", 70, "wait_ns")
    library = [Frame("flax/module.py", at, f"wrapper{at}", "flax") for at in (1, 2)]
    inside = {"launcher": step, "program": "jit_step", "phase": "forward", "scaled": True}
    sorting, netting = (Frame("In[1]", line, "step", "") for line in (3, 4))
    sort = site((cell(4), sorting), Kind.KERNEL, "sort", 60, "device_ns", **inside)
    dot = site((cell(4), netting, *library), Kind.KERNEL, "dot", 10, "device_ns", **inside)

    steps = np.arange(10) * 100 * MS
    for row, start_ms, length_ms in [(sin, 10, 10), (step, 20, 10), (sync, 30, 70)]:
        times = {"start_ns": steps + start_ms * MS, "duration_ns": length_ms * MS}
        builder.slices.append(Slices.of(10, site=row, track=thread, **times))
    for row, start_ms, length_ms in [(sort, 30, 60), (dot, 90, 10)]:
        times = {"start_ns": steps[:5] + start_ms * MS, "duration_ns": length_ms * MS}
        launches = steps[:5] + 20 * MS
        builder.slices.append(Slices.of(5, site=row, track=device, launch_ns=launches, **times))
    ends = steps + 100 * MS
    builder.set_table(Waits.of(10, site=sync, track=thread, start_ns=steps + 31 * MS, end_ns=ends))
    builder.set_table(Windows.of(1, start_ns=0, end_ns=500 * MS))
    builder.set_table(Steps.of(10, number=range(10), start_ns=steps, end_ns=ends, wall_ns=100 * MS))
    loss = builder.string("loss")
    builder.set_table(Counters.of(10, name=loss, time_ns=steps, value=np.arange(10, 0, -1)))
    return nbprof.Profile(builder.build(1000 * MS, has_kernels=True))


def two_devices():
    """Return 600 ms: `dot` runs twice on each of two devices, and then a loop on one.

    The data decide how often the loop's kernel `pass` runs.
    """
    builder = TraceBuilder(lambda file: (file, SOURCES.get(file, [])))
    thread = builder.track("MainThread")
    devices = [builder.track(f"cpu:{at}", device=f"cpu:{at}") for at in range(2)]
    times = {"host_ns": 600 * MS, "wait_ns": 600 * MS}
    step = builder.site((cell(4),), kind=Kind.OP, name="step", count=1, **times)
    builder.slices.append(Slices.of(1, site=step, track=thread, duration_ns=600 * MS))
    inside = {"kind": Kind.KERNEL, "launcher": step, "device_ns": 300 * MS, "cost_ns": 300 * MS}
    repeated = builder.site((cell(4),), name="pass", count=-1, scaled=True, **inside)
    dot = builder.site((cell(4),), name="dot", count=4, **inside)
    for site, device, start_ms, length_ms in [
        (dot, 0, [0, 200], [200, 100]),
        (dot, 1, [0, 200], [100, 100]),
        (repeated, 0, [300, 400, 500], [100] * 3),
    ]:
        times = {"start_ns": np.array(start_ms) * MS, "duration_ns": np.array(length_ms) * MS}
        builder.slices.append(Slices.of(len(start_ms), site=site, track=devices[device], **times))
    builder.set_table(Windows.of(1, end_ns=600 * MS))
    return nbprof.Profile(builder.build(600 * MS, has_kernels=True))


def storm(count, *, names=2, tracks=1, name_length=0):
    """Return `count` ops of random lengths, one after another, each name on a line of its own."""
    random = np.random.default_rng(0)
    noise = [random.bytes(name_length // 2).hex() for _ in range(names)]
    source = [f"x = op{at}(x)  # {text}\n" for at, text in enumerate(noise)]
    builder = TraceBuilder(lambda file: (file, source))
    for track in range(tracks):
        builder.track(f"thread {track}")
    site, lengths = np.arange(count) % names, random.integers(2_000, 8_000, count)
    ends = np.cumsum(lengths + random.integers(0, 2_000, count))
    totals, counts = np.bincount(site, lengths, names), np.bincount(site, minlength=names)
    for at in range(names):
        times = dict.fromkeys(["host_ns", "dispatch_ns", "cost_ns"], totals[at])
        name = f"op{at}{noise[at]}"
        builder.site((cell(at + 1),), kind=Kind.OP, name=name, count=counts[at], **times)
    python_ns = ends[-1] - totals.sum()
    builder.site((cell(1),), kind=Kind.PYTHON, python_ns=python_ns, cost_ns=python_ns)
    times = {"start_ns": ends - lengths, "duration_ns": lengths}
    builder.slices.append(Slices.of(count, site=site, track=np.arange(count) % tracks, **times))
    return nbprof.Profile(builder.build(int(ends[-1])))
