"""What was done from each call stack, and what it took."""

from dataclasses import dataclass

import numpy as np

from nbprof._model.table import Column, ColumnEnum, Table, column, optional, text

CAUSES = ("python", "compile", "dispatch", "transfer", "wait")
CONVERTERS = ("stage", "convert_element_type")  # The ops that `jnp.array` ends in.


class Kind(ColumnEnum):
    """What a site does. The values are saved in files."""

    OP = 0
    KERNEL = 1
    COMPILE = 2
    SYNC = 3
    TRANSFER = 4
    CALLBACK = 5
    SPAN = 6
    MARK = 7
    OTHER = 8
    PYTHON = 9  # Time between events. It has totals, but no slices.


@dataclass(frozen=True, eq=False)
class Sites(Table):
    """One thing done from one call stack, with its totals.

    The totals are complete even where slices were dropped. The five causes and `cost_ns`
    cover the profiled thread alone, and each adds up to the wall time.
    """

    kind: Column = column(np.int8, refers="kinds")
    name: Column = text()
    stack: Column = optional("stacks")
    scope: Column = text()
    shape: Column = text()
    listed: Column = column(np.bool_, missing=True)  # False when `mode` leaves it out.
    eager: Column = column(np.bool_)  # One of JAX's own ops, not a function that was jitted.
    scalars: Column = column(np.int32)  # Python numbers among the arguments of its first call.
    mixed_order: Column = column(np.bool_)  # An op whose operands differ in layout.
    count: Column = column(np.int64)  # -1 when unknown.
    bytes: Column = column(np.int64)
    host_ns: Column = column(np.int64)  # On any thread, less the events inside.
    min_ns: Column = column(np.int64)
    max_ns: Column = column(np.int64)
    python_ns: Column = column(np.float64)
    # Parts of a line's Python time: inside JAX or a library that calls it, and in repeated waits
    # for another thread or process. Both are scaled up from some of its passes.
    jax_ns: Column = column(np.float64, missing=np.nan)
    blocked_ns: Column = column(np.float64)
    # What nbprof itself has added to the host's time here, and to the waiting for a call's work.
    overhead_ns: Column = column(np.float64)
    wait_overhead_ns: Column = column(np.float64)
    compile_ns: Column = column(np.float64)
    dispatch_ns: Column = column(np.float64)
    transfer_ns: Column = column(np.float64)
    wait_ns: Column = column(np.float64)
    cost_ns: Column = column(np.float64)
    inferred_ns: Column = column(np.float64)  # The part of the cost that was not timed directly.
    # A kernel holds its own time. Its op holds 0, or NaN when its kernels were never seen.
    device_ns: Column = column(np.float64)
    scaled: Column = column(np.bool_)  # Device time was scaled up from some of the calls.
    parent: Column = optional("sites")  # In a foreign trace, what it lies in or was launched by.
    # Of kernels only.
    launcher: Column = optional("sites")
    likely_count: Column = column(np.float64, missing=np.nan)  # Where `count` is unknown.
    program: Column = text()
    phase: Column = text()
    operation: Column = text()
    collective: Column = text()  # Such as all-reduce. Empty for a kernel that computes.
    copied: Column = text()  # The argument that the kernel copies, to change little or none of it.
    transposes: Column = column(np.bool_)  # It moves elements into another order.
    flops: Column = column(np.float64, missing=np.nan)  # Of all its calls, as is the next.
    moved_bytes: Column = column(np.float64, missing=np.nan)  # From and to memory.
    precision: Column = text()  # The type that most of the FLOPs are in, such as f32.

    @property
    def handed_ns(self) -> Column:
        """The part of the cost that was waited for, here or elsewhere."""
        host_ns = self.python_ns + self.compile_ns + self.dispatch_ns + self.transfer_ns
        return np.asarray(np.maximum(self.cost_ns - host_ns, 0))


EVENT_KINDS = {kind.name.lower(): kind for kind in Kind if kind is not Kind.PYTHON}
