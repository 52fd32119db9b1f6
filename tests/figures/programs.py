"""Random programs, made of what real ones do: loops, reads, sends, compiles, spans and pauses."""

import linecache
import random
import textwrap
import threading
import time

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

import nbprof


@jax.jit
def product(m):
    with jax.named_scope("product"):
        y = m @ m
    scaled = y / jnp.abs(y).max()
    return jnp.tanh(scaled)


@jax.jit
def scanned(m):
    return jax.lax.scan(lambda v, _: (jnp.sin(v @ m), None), m[0], None, 40)[0]


@jax.jit
def converging(m):
    def body(carry):
        with jax.named_scope("pass"):
            return carry[0] + 1, jnp.cos(carry[1] @ m)

    return jax.lax.while_loop(lambda carry: carry[0] < 3000 + carry[1][0], body, (0, m[0]))[1]


@jax.jit
def calling_back(m):
    jax.debug.callback(lambda row: row[0] * 2, m[0])
    return m + 1


donating = jax.jit(lambda m: jnp.sin(m @ m), donate_argnums=0)
gram = jax.jit(lambda rows: rows.T @ rows)

_STATEMENTS = [
    "m = product(m)",
    "m = product(m)",
    "m = donating(m + 0)",
    "v = scanned(m)",
    "v = converging(m)",
    "calling_back(m)",
    "product(batch)",
    "m = jax.device_put(batch)",
    "v = jnp.sin(v) + 1",
    "v = jax.grad(lambda v: jnp.sin(v).sum())(v)",
    "float(v[0])",
    "np.asarray(m)",
    "m.block_until_ready()",
    "gram(rows).block_until_ready()",
    "time.sleep(0.002)",
    "np.sort(batch)",
    "nbprof.mark('here')",
    "nbprof.pause(); product(m); time.sleep(0.003); nbprof.resume()",
    "thread = threading.Thread(target=lambda: float(scanned(m)[0])); thread.start(); thread.join()",
]
_ONCE = ["v = jax.jit(lambda v: v * 2)(v)", "jax.jit(lambda v: v + 1).lower(v)"]
_OPTIONS = [
    *[{}] * 3,
    *[{"kernels": "all"}, {"kernels": "off"}, {"shapes": True}, {"memory": True}],
    *[{"mode": "api"}, {"mode": "symbolic"}, {"steps": (1, 4)}],
]


def source_of(choose):
    def block(depth):
        lines = []
        for _ in range(choose.randint(2, 4)):
            if depth == 1 and choose.random() < 0.3:
                header = choose.choice(["with nbprof.span('part'):", "for _ in range(3):"])
                lines += [header, textwrap.indent(block(2), "    ")]
            else:
                lines.append(choose.choice(_STATEMENTS))
        return "\n".join(lines)

    body = block(1) + "\nnbprof.step()" * (choose.random() < 0.7)
    loop = f"for _ in range({choose.choice([2, 5, 12])}):\n{textwrap.indent(body, '    ')}"
    parts = [block(0), loop, *choose.sample(_ONCE, choose.randint(0, 2))]
    choose.shuffle(parts)
    return "\n".join(parts) + "\n"


def random_profile(seed):
    choose, name = random.Random(seed), f"program{seed}.py"
    source = source_of(choose)
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    batch = np.full((256, 256), 0.01, np.float32)
    sharding = NamedSharding(Mesh(jax.devices(), "rows"), PartitionSpec("rows"))
    given = {"batch": batch, "m": jnp.asarray(batch), "v": jnp.asarray(batch[0])}
    given |= {"rows": jax.device_put(np.ones((2048, 256), np.float32), sharding)}
    given |= {"time": time, "threading": threading, **globals()}
    with nbprof.profile(**choose.choice(_OPTIONS)) as p:
        exec(compile(source, name, "exec"), given)
    return p
