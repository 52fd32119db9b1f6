from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from nbprof._record.compiles import history

WASTE = ("recompile", "slow-compile", "eager-loop", "host-sync", "transfer", "copy", "mixed-order")
WASTE += ("reshard", "imbalance", "loop-copy", "batching", "wasted-work", "algorithm", "slow-op")
WASTE += ("random", "loop-latency", "callback", "call-overhead", "debug-flag")


def forget_compiles():
    """Be as in a fresh process."""
    jax.clear_caches()
    history._compiled_before.clear()


class Case(NamedTuple):
    kind: str
    says: tuple[str, ...]  # Words that the finding must hold.
    set_up: Callable

    @property
    def compiles(self):
        return self.kind in ("recompile", "slow-compile")

    def cells(self):
        """Return the slow and the fixed cell, compiled unless compiling is the point."""
        forget_compiles()
        cells = self.set_up()
        if not self.compiles:
            for cell in cells:
                jax.block_until_ready(cell())
        return cells


CASES: dict[str, Case] = {}
HEALTHY: dict[str, Callable] = {}


def case(kind, *says):
    def register(set_up):
        CASES[set_up.__name__] = Case(kind, says, set_up)

    return register


def healthy(set_up):
    HEALTHY[set_up.__name__] = set_up


def on_host(*shape, dtype="float32"):
    return np.random.default_rng(0).normal(size=shape).astype(dtype)


def normal(*shape):
    return jax.device_put(on_host(*shape) / np.float32(shape[-1] ** 0.5) if shape else 0.5)


def descend(w, x, rate=0.1):
    """One step of training a small model."""
    loss, slope = jax.value_and_grad(lambda w: jnp.mean((jnp.tanh(x @ w) - x) ** 2))(w)
    return w - rate * slope, loss
