"""Counts how often `nbprof.diff` calls a harmless edit a change, and how often it misses one.

    python benchmarks/diff_noise.py [ROUNDS] [FOLDER]

Each round profiles every cell as it is, after a harmless edit, with more passes of its loop, and
with more work in each pass. Profiles are compared across rounds, so seconds lie between them, as
they do when you edit a cell. FOLDER keeps the profiles, and those that it has are used again.
The peer is the plain ratio of the wall times, with a limit of 25%.
"""

import functools
import inspect
import itertools
import sys
import tempfile
import time
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

import nbprof

GOAL = 0.05
FACTORS = (1.25, 1.5, 2)
VERSIONS = {
    "plain": (1, 1),
    "edited": (1, 1),
    **{f"{factor}× passes": (factor, 1) for factor in FACTORS},
    **{f"{factor}× work": (1, factor) for factor in FACTORS},
}
small, square, weights = jnp.ones(8), jnp.eye(400) + 0.001, jnp.eye(256)


@functools.cache
def rows(count, width):
    return jax.random.normal(jax.random.key(0), (round(count), width))


@jax.jit
def train(w, x):
    loss, slope = jax.value_and_grad(lambda w: jnp.mean(jnp.tanh(x @ w) ** 2))(w)
    return w - 0.1 * slope, loss


@jax.jit
def rank(x):
    y = jnp.sort(x)
    return jnp.cos(y) + x


def eager_ops(passes, work):
    x = small
    for _ in range(round(500 * passes)):
        x = jnp.sin(x)
        for _ in range(round(8 * work) - 1):
            x = x + small


def train_steps(passes, work):
    w, batch = weights, rows(256 * work, 256)
    for _ in range(round(100 * passes)):
        w, _ = train(w, batch)


def steps_with_reads(passes, work):
    w, batch = weights, rows(256 * work, 256)
    for _ in range(round(80 * passes)):
        w, loss = train(w, batch)
        float(loss)


def marked_steps(passes, work):
    w, batch = weights, rows(1024 * work, 256)
    for _ in range(round(40 * passes)):
        w, _ = train(w, batch)
        nbprof.step()


def large_ops(passes, work):
    tall = rows(400 * work, 400)
    for _ in range(round(40 * passes)):
        y = tall @ square
        jnp.tanh(y)


def sorting(passes, work):
    unsorted = rows(8 * work, 2500)
    for _ in range(round(20 * passes)):
        rank(unsorted).block_until_ready()


def slow_loader(passes, work):
    for _ in range(round(20 * passes)):
        time.sleep(0.004 * work)
        jnp.sin(small)


def python_and_numpy(passes, work):
    for _ in range(round(20 * passes)):
        sum(i * i for i in range(round(20_000 * work)))
        np.linalg.norm(np.arange(200_000.0 * work) ** 1.5)


def one_call(passes, work):
    rank(rows(64 * passes * work, 2500))


def a_few_milliseconds(passes, work):
    batch = rows(256 * work, 256)
    for _ in range(round(8 * passes)):
        train(weights, batch)


def compiling(passes, work):
    step, tall = jax.jit(lambda x: jnp.tanh(x @ square)), rows(400 * work, 400)
    for _ in range(round(32 * passes)):
        step(tall)


CELLS = [
    *(eager_ops, train_steps, steps_with_reads, marked_steps, large_ops, sorting, slow_loader),
    *(python_and_numpy, one_call, a_few_milliseconds, compiling),
]


def version_of(cell, version, folder):
    """Return the cell from a file of its own. All versions but the plain one have an edit."""
    source = inspect.getsource(cell)
    if version != "plain":
        source = source.replace("    for _", "    unused = 0\n    for _", 1)
        source = source.replace("passes", "count")
    path = folder / f"{cell.__name__} {version}.py"
    path.write_text(source)
    exec(compile(source, path, "exec"), globals(), made := {})
    return functools.partial(made[cell.__name__], *VERSIONS[version])


def record(rounds, folder):
    cells = {
        (cell.__name__, version): version_of(cell, version, folder)
        for cell, version in itertools.product(CELLS, VERSIONS)
    }
    profiles = {key: [] for key in cells}
    for number, (key, cell) in itertools.product(range(rounds), cells.items()):
        if not (path := folder / f"{' '.join(key)} {number}.nbprof").exists():
            cell()
            with nbprof.profile(save=path):
                cell()
        profiles[key].append(nbprof.load(path))
    return profiles


def judge(profiles):
    """Return for each cell the shares of false alarms, of four kinds, and then of misses."""
    for name in dict.fromkeys(name for name, _ in profiles):
        plain = profiles[name, "plain"]
        harmless = [nbprof.diff(a, b) for a in plain for b in profiles[name, "edited"]]
        shares = [
            np.mean([{d.verdict, d.wall_verdict} != {"same"} for d in harmless]),
            np.mean([d.lines().changed.any() or d.kernels().changed.any() for d in harmless]),
            np.mean([bool(d.fixed or d.appeared) for d in harmless]),
            np.mean([max(d.wall_s) > 1.25 * min(d.wall_s) for d in harmless]),
        ]
        for version in list(VERSIONS)[2:]:
            pairs = itertools.product(plain, profiles[name, version])
            shares.append(np.mean([nbprof.diff(*pair).verdict != "slower" for pair in pairs]))
        yield name, shares


def report(profiles):
    headings = ["verdict", "any row", "finding", "peer", *[f"{factor}×" for factor in FACTORS] * 2]
    print(f"{'':20}{'harmless, but a change':>32}{'more passes, missed':>24}", end="")
    print(f"{'more work, missed':>24}")
    print(f"{'cell':20}" + "".join(f"{heading:>8}" for heading in headings))
    by_cell = dict(judge(profiles))
    overall = np.mean(list(by_cell.values()), axis=0)
    for name, shares in [*by_cell.items(), ("all", overall)]:
        print(f"{name:20}" + "".join(f"{share:8.1%}" for share in shares))
    print(f"The goal of {GOAL:.0%} is {'met' if overall[0] <= GOAL else 'MISSED'}.")
    return int(overall[0] > GOAL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[2] if sys.argv[2:] else scratch)
        kept.mkdir(exist_ok=True)
        sys.exit(report(record(int(sys.argv[1]) if sys.argv[1:] else 8, kept)))
