"""What `%%opprof` costs, beside the bare cell, `jax.profiler.trace` and viztracer.

Each workload runs in a process of its own, in a real IPython shell.
The variants alternate, and each figure is the median over the rounds of a ratio or a
difference within one round. The exit status is 1 if a goal is missed.
"""

import argparse
import contextlib
import io
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Workload(NamedTuple):
    setup: str
    cell: str
    slowdown: float  # The goals.
    extra_s: float | None = None
    sooner: float | None = None
    megabytes: float | None = None
    rounds: int = 11
    peer: bool = True
    options: str = ""


def eager(count):
    return f"""\
x = a
for _ in range({count // 2}):
    x = x + a
    x = jnp.sin(x)
x.block_until_ready()
"""


EAGER_SETUP = "a = jnp.ones(8)"
# A step takes about 0.5 ms.
TRAIN_SETUP = """\
import flax.linen as nn, optax

class Net(nn.Module):
    @nn.compact
    def __call__(self, x):
        for _ in range(2):
            x = nn.relu(nn.Dense(192)(x))
        return nn.Dense(10)(x)

net, tx = Net(), optax.adam(1e-3)
x, y = jax.random.normal(jax.random.key(0), (64, 64)), jnp.ones((64, 10))
start = net.init(jax.random.key(1), x)
start = start, tx.init(start)

@jax.jit
def step(params, state, x, y):
    loss, grads = jax.value_and_grad(lambda p: jnp.mean((net.apply(p, x) - y) ** 2))(params)
    updates, state = tx.update(grads, state)
    return optax.apply_updates(params, updates), state, loss
"""
TRAIN = """\
params, state = start
for _ in range(200):
    params, state, loss = step(params, state, x, y)
loss.block_until_ready()
"""
# The sort keeps XLA from compiling the loop into a single kernel, which would be free to trace.
LOOP_SETUP = """\
@jax.jit
def loop(m):
    body = lambda _, a: jnp.tanh(a @ m) + jnp.sort(a[0])[0]
    return jax.lax.fori_loop(0, 100_000, body, m)

m = jnp.eye(16)
"""
PYTHON_SETUP = """\
def spin(count):
    total = 0
    for i in range(count):
        total += i
        total ^= 3

began = time.perf_counter()
spin(2_000_000)
count = int(2_000_000 / (time.perf_counter() - began))
"""
WORKLOADS = {
    "20,000 tiny eager ops": Workload(EAGER_SETUP, eager(20_000), 1.25, sooner=5, rounds=21),
    "200 train steps": Workload(TRAIN_SETUP, TRAIN, 1.05, extra_s=0.3, rounds=101),
    "a jitted loop of 100,000 steps": Workload(
        LOOP_SETUP, "loop(m).block_until_ready()\n", 1.04, extra_s=0.5, rounds=31
    ),
    "20,000 tiny eager ops with --memory": Workload(
        EAGER_SETUP, eager(20_000), 2.0, peer=False, options="--memory"
    ),
    "200 train steps with --memory": Workload(
        TRAIN_SETUP, TRAIN, 2.0, peer=False, options="--memory"
    ),
    "100,000 eager ops": Workload(EAGER_SETUP, eager(100_000), 1.25, extra_s=3, peer=False),
    "1M eager ops": Workload(
        EAGER_SETUP, eager(1_000_000), 1.25, extra_s=3, megabytes=80, rounds=3, peer=False
    ),
    "pure Python for 1 s": Workload(PYTHON_SETUP, "spin(count)\n", 1.06, extra_s=0.3, rounds=7),
}


PEER_S = 12  # Each peer gets as many rounds as fit into this.


@contextlib.contextmanager
def jax_trace():
    import jax

    with tempfile.TemporaryDirectory() as folder, jax.profiler.trace(folder):
        yield


@contextlib.contextmanager
def viztrace():
    from viztracer import VizTracer

    tracer = VizTracer(verbose=0, register_global=False)
    tracer.start()
    yield
    tracer.stop()
    tracer.clear()


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure(workload, peer):
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance()

    def run(cell):
        with contextlib.redirect_stdout(io.StringIO()):
            shell.run_cell(cell, store_history=True).raise_error()

    def timed(prefix="", context=None):
        """Return the seconds inside the cell, and those until it has returned."""
        began = time.perf_counter()
        with context or contextlib.nullcontext():
            run(f"{prefix}t0 = time.perf_counter()\n{workload.cell}t1 = time.perf_counter()")
        return shell.user_ns["t1"] - shell.user_ns["t0"], time.perf_counter() - began

    run(f"import time, jax, jax.numpy as jnp\n{workload.setup}")
    timed()
    run("%load_ext nbprof")
    before_mb = peak_megabytes()
    rounds, megabytes = [], None
    for _ in range(workload.rounds):
        rounds.append((timed(), timed(f"%%opprof {workload.options}\n")))
        megabytes = peak_megabytes() - before_mb if megabytes is None else megabytes
    bare_s = statistics.median(bare[0] for bare, _ in rounds)
    result = {
        "bare_s": bare_s,
        "slowdown": statistics.median(ours[0] / bare[0] for bare, ours in rounds),
        "extra_s": statistics.median(ours[1] - ours[0] for _, ours in rounds),
        "megabytes": megabytes,
    }
    if peer and workload.peer:
        for name, profiler in {"jax": jax_trace, "viztracer": viztrace}.items():
            theirs, until_s = [], time.perf_counter() + PEER_S
            while len(theirs) < workload.rounds and time.perf_counter() < until_s:
                theirs.append((timed(), timed(context=profiler())))
            result[f"{name}_slowdown"] = statistics.median(p[0] / bare[0] for bare, p in theirs)
            result[f"{name}_extra_s"] = statistics.median(p[1] - p[0] for _, p in theirs)
            if name == "jax":
                returned_s = statistics.median(p[1] for _, p in theirs)
                result["sooner"] = returned_s / statistics.median(ours[1] for _, ours in rounds)
    return result


def report(name, workload, result):
    """Print one workload's figures, and return whether all its goals are met."""
    goals = [
        ("slowdown", "{:.2f}x inside the cell", workload.slowdown, 1),
        ("extra_s", "{:.2f} s more until the report", workload.extra_s, 1),
        ("sooner", "{:.1f}x sooner than jax.profiler.trace", workload.sooner, -1),
        ("megabytes", "{:.0f} MB more at the peak", workload.megabytes, 1),
        ("jax_slowdown", "jax.profiler.trace: {:.2f}x inside the cell", None, 0),
        ("jax_extra_s", "jax.profiler.trace: {:.2f} s more until it returns", None, 0),
        ("viztracer_slowdown", "viztracer: {:.2f}x inside the cell", None, 0),
    ]
    print(f"{name} (bare: {result['bare_s']:.3f} s)")
    all_met = True
    for key, form, goal, sign in goals:
        if key in result and (goal is not None or key.endswith(("slowdown", "extra_s"))):
            met = goal is None or sign * result[key] <= sign * goal
            verdict = "" if goal is None else f"  (goal {goal}: {'met' if met else 'MISSED'})"
            print(f"  {form.format(result[key])}{verdict}", flush=True)
            all_met &= met
    return all_met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="run the workloads whose names hold these words")
    parser.add_argument("--no-peer", action="store_true", help="leave out the other profilers")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.child:
        print(json.dumps(measure(WORKLOADS[args.child], not args.no_peer)))
        return 0
    verdicts = []
    with tempfile.TemporaryDirectory() as ipython_dir:
        for name, workload in WORKLOADS.items():
            if not args.only or any(word in name for word in args.only):
                command = [sys.executable, __file__, "--child", name, *["--no-peer"] * args.no_peer]
                env = os.environ | {"IPYTHONDIR": ipython_dir}
                output = subprocess.run(command, stdout=subprocess.PIPE, check=True, env=env).stdout
                verdicts.append(report(name, workload, json.loads(output.splitlines()[-1])))
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
