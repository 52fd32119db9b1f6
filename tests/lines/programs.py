"""Compiles functions, and says which lines their kernels get. Nothing has to run."""

import linecache
from collections import Counter

import jax
import jax.numpy as jnp

from nbprof._jax import traced
from nbprof._program import proto
from nbprof._program.module import Module
from nbprof._program.traced import with_traced_ops


def serialized(function, *shapes, has_jaxpr=True):
    given = [jax.ShapeDtypeStruct(x, jnp.float32) if type(x) is tuple else x for x in shapes]
    jitted = jax.jit(function)
    executable = jitted.lower(*given).compile().runtime_executable()
    data = proto.reduced(executable.hlo_modules()[0].as_serialized_hlo_module_proto())
    if not has_jaxpr:
        return data
    return with_traced_ops(data, traced.traced_ops(traced.jaxprs_by_executable()[id(executable)]))


def origins(function, *shapes, has_jaxpr=True):
    module = Module(serialized(function, *shapes, has_jaxpr=has_jaxpr))
    return [module.origin(name) for name in module.loops.places]


def mark(stack):
    """Return the comment at the end of a stack's innermost line in the tests."""
    own = [(file, line) for file, line, _ in stack if "site-packages" not in file]
    return linecache.getline(*own[-1]).partition("  # ")[2].strip() if own else ""


def shares(origin):
    found = Counter()
    for stack, share, _ in origin.shares or [(origin.stack, 1, False)]:
        found[mark(stack)] += share
    return found
