"""What `nd` and `sym` cost, beside the same work in plain JAX.

The two sides alternate, and each figure is the median over the rounds of a ratio within one
round. The exit status is 1 if a goal is missed.
"""

import argparse
import statistics
import sys
import timeit

import jax
import jax.numpy as jnp
import numpy as np

from nbprof import nd, sym

SMALL_OP_GOAL, GRAPH_GOAL, WRITE_GOAL = 1.3, 1.1, 1000

# Each runs unchanged on both sides, with `m` as nd or as jax.numpy.
SMALL_OPS = [
    *("x + y", "x * 2.0", "1 - x", "x ** 2", "x + 1000", "x < y", "-x", "m.sin(x)", "x += y"),
    *("m.maximum(x, 0.0)", "m.clip(x, -1.0, 1.0)", "m.where(mask, x, y)", "x.astype('int32')"),
    *("x @ y", "m.dot(x, y)", "x.sum()", "m.sum(x, axis=0)", "x.mean(axis=1)", "x.argmax()"),
    *("m.concatenate([x, y])", "m.broadcast_to(x, (2, 8, 8))", "m.zeros((8, 8))", "x.copy()"),
    *("x[1, 2]", "x.item(3)", "x[1] + y[2]", "x.T @ y", "x.reshape(4, 16) * 2.0"),
    *("x + held", "x + host", "f + f"),
]  # fmt: skip


def compare(ours, theirs, rounds, seconds):
    """Time two `timeit.Timer`s. Return the seconds of one call of each, and their ratio."""
    timers = ours, theirs
    for timer in timers:
        timer.timeit(3)  # This compiles.
    counts = [max(1, round(seconds * 3 / timer.timeit(3))) for timer in timers]
    times = [
        [timer.timeit(count) / count for timer, count in zip(timers, counts, strict=True)]
        for _ in range(rounds)
    ]
    ours_s, theirs_s = map(statistics.median, zip(*times, strict=True))
    return ours_s, theirs_s, statistics.median(a / b for a, b in times)


def show(name, ours_s, theirs_s, figure, met):
    times = f"{ours_s * 1e6:9.1f} µs against {theirs_s * 1e6:9.1f} µs"
    print(f"  {name:32}{times}  {figure}{'' if met else '  MISSED'}", flush=True)
    return met


def small_ops():
    print(f"A small op (8×8) in nd, against jax.numpy (goal: at most {SMALL_OP_GOAL}×)")
    host = np.random.default_rng(0).normal(size=(8, 8)).astype(np.float32)
    held = jax.device_put(host, nd.cpu())

    def timer(statement, m):
        def make(values):
            return nd.array(values) if m is nd else jax.device_put(values, nd.cpu())

        f = nd.array(host, order="F")
        names = {"y": make(host), "mask": make(host > 0), "f": f if m is nd else f.jax}
        names |= {"m": m, "make": make, "host": host, "held": held}
        return timeit.Timer(statement, "x = make(host)", globals=names)

    for statement in SMALL_OPS:
        *times, ratio = compare(timer(statement, nd), timer(statement, jnp), 41, 0.004)
        yield show(statement, *times, f"{ratio:.2f}×", ratio <= SMALL_OP_GOAL)


def graphs():
    print(f"A bound graph (512×512), against jax.jit (goal: at most {GRAPH_GOAL}×)")
    a, b = (nd.random.normal(0, 0.05, (512, 512)) for _ in range(2))
    for source in ("m.dot(A, B)", "m.tanh(A @ B + A).sum(axis=0)", "A * B + 1"):
        graph = eval(source, {"m": sym, "A": sym.var("A"), "B": sym.var("B")})
        run = graph.bind(nd.cpu(), A=a.shape, B=b.shape)
        jitted = jax.jit(eval(f"lambda A, B: {source}", {"m": jnp}))
        ours = timeit.Timer(
            "run.forward(A=a, B=b).block_until_ready()", globals={"run": run, "a": a, "b": b}
        )
        theirs = timeit.Timer(
            "f(a, b).block_until_ready()", globals={"f": jitted, "a": a.jax, "b": b.jax}
        )
        *times, ratio = compare(ours, theirs, 101, 0.01)
        yield show(source, *times, f"{ratio:.2f}×", ratio <= GRAPH_GOAL)


def writes():
    print(f"Writing one element of 64 MB, against .at[].set (goal: {WRITE_GOAL}× as fast)")
    cases = [((1 << 24,), "C", "i"), ((4096, 4096), "C", "i, 7"), ((4096, 4096), "F", "i, 7")]
    for shape, order, index in cases:
        # The position and the value change each time, and each side waits for its writes.
        loop = "for i in range({}): {}\nx.block_until_ready()"
        ours = timeit.Timer(
            loop.format(1000, f"x[{index}] = i / 2"), globals={"x": nd.zeros(shape, order=order)}
        )
        theirs = timeit.Timer(
            loop.format(2, f"x = x.at[{index}].set(i / 2)"),
            "x = start",
            globals={"start": jnp.zeros(shape)},
        )
        ours_s, theirs_s, ratio = compare(ours, theirs, 15, 0.05)
        name, speed = f"x[{index}] = v, order {order}", 500 / ratio
        yield show(name, ours_s / 1000, theirs_s / 2, f"{speed:,.0f}× as fast", speed >= WRITE_GOAL)


PARTS = {part.__name__: part for part in (small_ops, graphs, writes)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="run one part")
    only = parser.parse_args().only
    print(f"JAX {jax.__version__}, Python {sys.version.split()[0]}")
    verdicts = [met for name, part in PARTS.items() if only in (None, name) for met in part()]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
