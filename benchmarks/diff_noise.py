"""Counts how often `nbprof.diff` calls identical runs different, and how often it misses a change.

    python benchmarks/diff_noise.py [ROUNDS]

Each round profiles every cell as it is, and with more of the same work. Profiles are compared
across rounds, so seconds lie between them, as they do when you edit a cell. "If edited"
judges identical runs as if a harmless edit lay between them, which narrows the allowance.
"""

import itertools
import sys

import jax
import jax.numpy as jnp
import numpy as np

import nbprof
from nbprof._analysis.diff.noise import Noise

MORE_WORK = (1.25, 1.5, 2)
small, wide = jnp.ones(8), jnp.eye(400) + 0.001
batch, weights = jnp.ones((128, 256)), jnp.eye(256)
unsorted = jax.random.normal(jax.random.key(0), (20_000,))


@jax.jit
def train(w, x):
    loss, slope = jax.value_and_grad(lambda w: jnp.mean(jnp.tanh(x @ w) ** 2))(w)
    return w - 0.1 * slope, loss


@jax.jit
def rank(x):
    y = jnp.sort(x)
    return jnp.cos(y) + x


def eager_ops(scale):
    x = small
    for _ in range(round(2000 * scale)):
        x = jnp.sin(x)
        x = x + small


def train_steps(scale):
    w = weights
    for _ in range(round(120 * scale)):
        w, _ = train(w, batch)


def steps_with_reads(scale):
    w = weights
    for _ in range(round(100 * scale)):
        w, loss = train(w, batch)
        float(loss)


def large_ops(scale):
    for _ in range(round(40 * scale)):
        y = wide @ wide
        jnp.tanh(y)


def sorting(scale):
    for _ in range(round(20 * scale)):
        rank(unsorted).block_until_ready()


def python_and_numpy(scale):
    for _ in range(round(20 * scale)):
        sum(i * i for i in range(20_000))
        np.linalg.norm(np.arange(200_000.0) ** 1.5)


def a_few_milliseconds(scale):
    for _ in range(round(8 * scale)):
        train(weights, batch)


def compiling(scale):
    step = jax.jit(lambda x: jnp.tanh(x @ x))
    for _ in range(round(32 * scale)):
        step(wide)


CELLS = [
    *(eager_ops, train_steps, steps_with_reads, large_ops),
    *(sorting, python_and_numpy, a_few_milliseconds, compiling),
]


def record(rounds):
    profiles = {(cell.__name__, scale): [] for cell in CELLS for scale in (1, *MORE_WORK)}
    for cell in CELLS:
        cell(1)
    for _, cell, scale in itertools.product(range(rounds), CELLS, (1, *MORE_WORK)):
        with nbprof.profile() as p:
            cell(scale)
        profiles[cell.__name__, scale].append(p)
    return profiles


def judge(profiles):
    """Return for each cell the shares of false alarms, of four kinds, and then of misses."""
    for name in dict.fromkeys(name for name, _ in profiles):
        plain = profiles[name, 1]
        twins = list(itertools.combinations(plain, 2))
        same = [nbprof.diff(*pair) for pair in twins]
        shares = [
            np.mean([d.verdict != "same" for d in same]),
            np.mean([d.lines().changed.any() for d in same]),
            np.mean([bool(d.fixed or d.appeared) for d in same]),
            np.mean([Noise(a._trace, b._trace, is_same_work=False).moves_whole for a, b in twins]),
        ]
        for scale in MORE_WORK:
            pairs = itertools.product(plain, profiles[name, scale])
            shares.append(np.mean([nbprof.diff(*pair).verdict != "slower" for pair in pairs]))
        yield name, shares


def report(profiles):
    headings = [
        "verdict",
        "any line",
        "a finding",
        "if edited",
        *(f"{scale}×" for scale in MORE_WORK),
    ]
    print(f"{'':20}{'identical, but called different':>44}{'more work, but missed':>33}")
    print(f"{'cell':20}" + "".join(f"{heading:>11}" for heading in headings))
    rows = dict(judge(profiles))
    for name, shares in [*rows.items(), ("all", np.mean(list(rows.values()), axis=0))]:
        print(f"{name:20}" + "".join(f"{share:11.1%}" for share in shares))


if __name__ == "__main__":
    report(record(int(sys.argv[1]) if sys.argv[1:] else 8))
