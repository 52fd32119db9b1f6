"""Processes of a made-up job."""

from dataclasses import replace

import numpy as np

import nbprof
from nbprof._model import Frame, Kind, TraceBuilder
from nbprof._model.processes import Processes, Tickets
from nbprof._model.steps import Steps
from nbprof._model.trace import Slices, Windows

MS = 1_000_000
HOUR = 3_600_000 * MS
SOURCE = [
    "for i in range(10):\n",
    "    x = load(i)\n",
    "    train(w, x).block_until_ready()\n",
    "def train(w, x):\n",
    "    y = x @ w\n",
    "    return y.sum()\n",
]
_NOW_MS = 1_700_000_000_000


def process(
    rank,
    *,
    size=2,
    load_ms=10,
    compute_ms=10,
    wait_ms=10,
    hidden_ms=0,
    steps=10,
    stall=None,
    file="train.py",
    job="job",
    machine="",
    monotonic_ms=0,
    unix_ms=0,
    finished=True,
    tickets=None,
):
    """In each step the host loads, and then waits for a kernel and for an all-reduce.

    `hidden_ms` of the kernel pass while it loads. Step 5 is 100 ms longer by the cause `stall`.
    """
    builder = TraceBuilder(lambda name: (name, SOURCE))
    thread, device = builder.track("MainThread"), builder.track("cpu:0", device="cpu:0")
    load, compute, wait, hidden = (ms * MS for ms in (load_ms, compute_ms, wait_ms, hidden_ms))
    blocked = compute - hidden + wait

    def site(lines, kind, name, **times):
        path = tuple(Frame(file, line, "f", "") for line in lines)
        totals = {
            key: steps * value if key.endswith("_ns") else value for key, value in times.items()
        }
        return builder.site(path, kind=kind, name=name, count=steps * bool(name), **totals)

    site([2], Kind.PYTHON, "", python_ns=load, cost_ns=load)
    call = site([3], Kind.OP, "train")
    sync = site([3], Kind.SYNC, "block_until_ready", wait_ns=blocked, host_ns=blocked)
    inside = {"launcher": call, "program": "jit_train"}
    dot = site([3, 5], Kind.KERNEL, "dot", device_ns=compute, cost_ns=compute - hidden, **inside)
    inside |= dict.fromkeys(["collective", "operation"], "all-reduce")
    total = site([3, 6], Kind.KERNEL, "all-reduce", device_ns=wait, cost_ns=wait, **inside)

    begins = np.arange(steps) * (load + blocked)
    for row, track, start, length in [
        (call, thread, load - hidden, 1000),
        (sync, thread, load + 1000, blocked - 1000),
        (dot, device, load - hidden, compute),
        (total, device, load + blocked - wait, wait),
    ]:
        launch = begins + load - hidden if track == device else -1
        times = {"start_ns": begins + start, "duration_ns": length, "launch_ns": launch}
        builder.slices.append(Slices.of(steps, site=row, track=track, **times))
    stalled = (np.arange(steps) == 5) * 100 * MS * bool(stall)
    builder.set_table(
        Steps.of(
            steps,
            number=range(steps),
            start_ns=begins,
            end_ns=begins + load + blocked,
            wall_ns=load + blocked + stalled,
            python_ns=load + stalled * (stall == "python"),
            wait_ns=blocked + stalled * (stall == "wait"),
        )
    )
    builder.set_table(Windows.of(1, start_ns=0, end_ns=steps * (load + blocked)))
    who = builder.row(
        job=job * (size > 1),
        rank=rank,
        size=size,
        host=f"host-{rank}",
        machine=machine,
        finished=finished,
        monotonic_ns=monotonic_ms * MS,
        unix_ns=(_NOW_MS + unix_ms) * MS,
        born_unix_ns=(_NOW_MS + unix_ms - 1000) * MS,
    )
    trace = builder.build(steps * (load + blocked), has_kernels=True)
    drawn = Tickets.of(0) if tickets is None else tickets
    return nbprof.Profile(replace(trace, processes=Processes.from_rows([who]), tickets=drawn))


def tickets(starts_ns, rates, meetings_ns, random):
    """Return the tickets of processes whose time 0 is at `starts_ns`, as their clocks read."""
    size = len(starts_ns)
    holders = np.concatenate([random.permutation(40 * size) % size for _ in meetings_ns])
    gaps = random.integers(50_000, 150_000, (len(meetings_ns), 40 * size))
    drawn_ns = (np.cumsum(gaps, axis=1) + np.array(meetings_ns)[:, None]).ravel()
    tables = []
    for rank in range(size):
        own = np.flatnonzero(holders == rank)
        before, after = random.integers(100_000, 400_000, (2, len(own)))
        read_ns = (drawn_ns[own] - starts_ns[rank]) * rates[rank]
        times = {"start_ns": read_ns - before, "end_ns": read_ns + after}
        tables.append(Tickets.of(len(own), number=own, **times))
    return tables
