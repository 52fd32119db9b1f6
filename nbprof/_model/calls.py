"""What makes a call cost more than its work: its arguments, and JAX's settings."""

from dataclasses import dataclass

import numpy as np

from nbprof._model.table import Column, Table, column, optional, text

CACHE_THRESHOLD = "jax_persistent_cache_min_compile_time_secs"
ASYNC_DISPATCH = "jax_cpu_enable_async_dispatch"
DISABLE_JIT = "jax_disable_jit"


@dataclass(frozen=True, eq=False)
class CallFacts(Table):
    """The first call of each site of a function that someone jitted."""

    site: Column = column(np.int32, refers="sites")
    inputs: Column = column(np.int64)  # Leaves, without the static arguments.
    outputs: Column = column(np.int64)
    largest: Column = text()  # The argument with most leaves.
    nodes: Column = column(np.int64)  # Of the arguments' pytrees, that Python code flattens.
    node_type: Column = text()  # The most frequent class among those.
    flatten_ns: Column = column(np.int64)  # For all arguments, if there are such nodes.
    static: Column = text()  # The static argument that is slowest to hash.
    hash_ns: Column = column(np.int64)
    slow_calls: Column = column(np.int64)  # Of all the site's calls, those off JAX's fast path,
    obstacle: Column = text()  # and why: effect or ref. Empty if it is unknown.
    transformation: Column = text()  # The outermost one around the call, such as vmap.
    depth: Column = column(np.int32)  # The frames of the site's stack that are inside that.


@dataclass(frozen=True, eq=False)
class Settings(Table):
    """The settings that cost time, for each site whose first call they held for."""

    site: Column = column(np.int32, refers="sites")
    name: Column = text()
    value: Column = column(np.float64)
    set_at: Column = optional("stacks")  # A line whose text sets it.
    in_environment: Column = column(np.bool_)
    # With jit disabled: the jitted function that the site ran in, and its frames inside that.
    function: Column = text()
    depth: Column = column(np.int32)
