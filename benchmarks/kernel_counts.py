"""Times the counting of FLOPs and bytes, and sets the counts beside XLA's own cost analysis.

    python benchmarks/kernel_counts.py

XLA counts neither `exp` and its like, nor a convolution's taps on padding, nor more than one pass
of a loop. So the programs here have no loop, and the two differ by a little.
"""

import time

import jax
import jax.numpy as jnp

import nbprof
from nbprof._program.module import Module


def transformer(layers, x):
    for w in layers:
        q, k, v = jnp.split(jax.nn.standardize(x) @ w["qkv"], 3, axis=-1)
        x = x + jax.nn.softmax(q @ k.mT) @ v
        x = x + jax.nn.gelu(jax.nn.standardize(x) @ w["up"]) @ w["down"]
    return jnp.mean(x**2)


def convnet(layers, x):
    for w in layers:
        x = jax.nn.relu(jax.lax.conv(x, w, (1, 1), "SAME"))
    return jnp.mean(x**2)


BLOCK = {"qkv": (128, 384), "up": (128, 512), "down": (512, 128)}
PROGRAMS = {
    transformer: ([{name: jnp.ones(shape) for name, shape in BLOCK.items()}] * 12, (4, 64, 128)),
    convnet: ([jnp.ones((32, 32, 3, 3))] * 8, (4, 32, 64, 64)),
}


def main():
    for model, (layers, shape) in PROGRAMS.items():
        step, x = jax.jit(jax.grad(model)), jnp.ones(shape)
        executable = step.lower(layers, x).compile()
        jax.block_until_ready(step(layers, x))
        with nbprof.profile(kernels="all") as p:
            jax.block_until_ready(step(layers, x))
            ended = time.perf_counter()
        ending_s, kernels = time.perf_counter() - ended, p.kernels()
        proto = executable.runtime_executable().hlo_modules()[0].as_serialized_hlo_module_proto()
        module = Module(proto)
        for name in kernels.name:
            module.origin(name)  # Every profile needs these, with or without the counts.
        began = time.perf_counter()
        for name in kernels.name:
            module.work(name, 1)
        counting_s = time.perf_counter() - began
        xla = executable.cost_analysis()
        print(
            f"{model.__name__}: {len(kernels):,} kernels, {kernels.flops.isna().sum()} unknown. "
            f"Counting takes {counting_s * 1e3:.0f} ms of the {ending_s * 1e3:.0f} ms after the "
            f"cell. FLOPs are {kernels.flops.sum() / xla['flops']:.3f}× and "
            f"bytes {kernels.bytes.sum() / xla['bytes accessed']:.3f}× XLA's."
        )


if __name__ == "__main__":
    main()
