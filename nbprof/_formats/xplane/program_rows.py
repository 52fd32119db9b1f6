"""Writes the programs of a file into its Trace, with the calls and the kernels of each."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nbprof._formats.xplane.descriptions import Description
from nbprof._formats.xplane.kernel import Kernel
from nbprof._formats.xplane.programs import KernelKey
from nbprof._model import Path, Trace, TraceBuilder
from nbprof._model.programs import KernelOps, Launches
from nbprof._model.table import Column
from nbprof._program.saved import ProgramWriter
from nbprof._program.stacks import SourceStack


class ProgramRows:
    """A file's sites exist only once its Trace is built, so this has two steps."""

    def __init__(self, builder: TraceBuilder) -> None:
        self._builder = builder
        self._ops: dict[KernelKey, tuple[int, int]] = {}  # The program's row, and the instruction.
        self._keys: list[KernelKey] = []
        self._kernels: list[Kernel] = []
        self._events: Column = np.zeros(0, np.int64)

    def add(
        self,
        descriptions: dict[KernelKey, Description],
        shown: Callable[[SourceStack], Path],
        keys: list[KernelKey],
        kernels: list[Kernel],
        events: Column,
    ) -> None:
        """The last three have an entry for each run of a kernel."""
        writer, string = ProgramWriter(self._builder, shown), self._builder.string
        self._ops = {
            key: (writer.add(key.program, known.module), string(known.instruction))
            for key, known in descriptions.items()
            if known.module
        }
        self._keys, self._kernels, self._events = keys, kernels, events
        writer.finish()

    def tied_to(self, trace: Trace) -> Trace:
        """Return the built trace, with the instruction of each kernel and the runs of each call."""
        ops: dict[int, tuple[int, int]] = {}
        runs = defaultdict[tuple[int, int], set[int | None]](set)
        sites, launchers = trace.slices.site[self._events].tolist(), trace.sites.launcher.tolist()
        for key, kernel, site in zip(self._keys, self._kernels, sites, strict=True):
            if op := self._ops.get(key):
                program, _ = ops.setdefault(site, op)
                runs[launchers[site], program].add(_run(kernel))
        kernel_ops = KernelOps.from_rows(
            {"site": site, "program": program, "instruction": name}
            for site, (program, name) in ops.items()
        )
        launches = Launches.from_rows(
            {"site": site, "program": program, "runs": math.nan if None in seen else len(seen)}
            for (site, program), seen in runs.items()
        )
        return replace(trace, kernel_ops=kernel_ops, launches=launches)


def _run(kernel: Kernel) -> int | None:
    """Return what tells a kernel's run from the others, if anything does."""
    if kernel.run_id == 0:  # Old releases have no ids.
        return kernel.launch if kernel.launch >= 0 else None
    return None if kernel.run_id == -1 else kernel.run_id
