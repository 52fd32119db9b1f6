"""Runs a script as the processes of one `jax.distributed` job, on loopback with gloo."""

import os
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import nbprof
from nbprof._analysis.merging import clocks

SKEW_NS = 5_000_000_000  # What is planted in the clocks of process 1.

# A script finds `rank` and `size`, and calls `join` and then `model`.
PRELUDE = """\
import os, sys, time
rank, size, address = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
if skew_ns := int(sys.argv[4]):  # As on another machine, every clock is off.
    for name in ("time", "monotonic", "perf_counter"):
        true = getattr(time, name + "_ns")
        setattr(time, name + "_ns", lambda true=true: true() + skew_ns)
        setattr(time, name, lambda true=true: (true() + skew_ns) / 1e9)
import jax, jax.numpy as jnp, numpy as np, nbprof
"""
MODEL = """
def join(heartbeat_s=200):
    jax.distributed.initialize(
        address, size, rank, cluster_detection_method="deactivate",
        coordinator_bind_address=address, heartbeat_timeout_seconds=heartbeat_s,
    )

def model(width=32, rows=16):
    mesh = jax.sharding.Mesh(np.array(jax.devices()), ("data",))
    whole, split = (jax.NamedSharding(mesh, spec) for spec in (jax.P(), jax.P("data")))
    data = np.random.default_rng(rank).normal(size=(rows, width)).astype("float32")
    start = np.eye(width, dtype="float32")
    w = jax.make_array_from_process_local_data(whole, start)
    x = jax.make_array_from_process_local_data(split, data)
    for _ in range(2):
        w, loss = train(w, x)
    float(loss)
    return w, x

@jax.jit
def train(w, x):
    loss, slope = jax.value_and_grad(lambda w: jnp.mean(jnp.tanh(x @ w) ** 2))(w)
    return w - 0.1 * slope, loss
"""


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def environment():
    """gRPC would send even loopback through a proxy."""
    kept = {name: value for name, value in os.environ.items() if "_proxy" not in name.lower()}
    return kept | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "1"}


def run_job(folder, size, source, *, skews_ns=None, timeout_s=240):
    """Return each process's exit status and output."""
    script, address = Path(folder, "job.py"), free_address()
    script.write_text(PRELUDE + MODEL + textwrap.dedent(source))
    logs, processes = [Path(folder, f"log-{rank}") for rank in range(size)], []
    try:
        for rank, log in enumerate(logs):
            arguments = map(str, [script, rank, size, address, (skews_ns or {}).get(rank, 0)])
            with log.open("w") as output:
                streams = {"stdout": output, "stderr": output}
                command = [sys.executable, *arguments]
                processes.append(
                    subprocess.Popen(command, cwd=folder, env=environment(), **streams)
                )
        statuses = [process.wait(timeout_s) for process in processes]
    finally:
        for process in processes:
            process.kill()
            process.wait()
    return statuses, [log.read_text() for log in logs]


def ranks(folder):
    return [nbprof.load(file) for file in sorted(folder.iterdir())]


def clock_error_ns(folder):
    """Return the true error between the clocks of processes 1 and 0, and the stated one."""
    traces = [profile._trace for profile in ranks(folder)]
    placed = clocks.align(traces)
    origins = [int(trace.processes.monotonic_ns[0]) for trace in traces]
    true_ns = origins[1] - SKEW_NS - origins[0]
    stated_ns = placed[0].error_ns + placed[1].error_ns
    return abs(placed[1].offset_ns - placed[0].offset_ns - true_ns), stated_ns
