"""The compiled programs that a file holds, and what they tell about its kernels."""

import math
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from nbprof._formats.xplane.descriptions import Description, describe
from nbprof._formats.xplane.kernel import Kernel
from nbprof._formats.xplane.metadata import Hlo, hlo_protos
from nbprof._formats.xplane.space import Space
from nbprof._program import proto
from nbprof._program.graph import UNREADABLE
from nbprof._program.memory import assignment
from nbprof._program.module import Module


class KernelKey(NamedTuple):
    program: str
    program_id: int
    op: str
    name: str  # Of one of the op's kernels.


def key_of(kernel: Kernel) -> KernelKey:
    return KernelKey(kernel.program, kernel.program_id, kernel.op, kernel.name)


class Programs:
    def __init__(self, space: Space) -> None:
        self.damaged: set[str] = set()
        self._data: defaultdict[str, dict[int, bytes]] = defaultdict(dict)
        self._modules: dict[tuple[str, int], Module | None] = {}
        for name, program_id, data in hlo_protos(space):
            self._data[name][program_id] = data

    def module_of(self, kernel: Kernel) -> Module | None:
        try:
            return self._module(kernel.program, kernel.program_id)
        except UNREADABLE:
            self.damaged.add(kernel.program)
            return None

    def describe(self, kernel: Kernel) -> Description:
        try:
            return describe(kernel, self.module_of(kernel))
        except UNREADABLE:
            self.damaged.add(kernel.program)
            return describe(kernel, None)

    def _module(self, name: str, program_id: int) -> Module | None:
        if (name, program_id) not in self._modules:
            self._modules[name, program_id] = None
            named = self._data[name]
            # A program from the persistent cache runs under another id.
            data = next(iter(named.values())) if len(named) == 1 else named.get(program_id)
            if data:
                hlo = Hlo.FromString(data)
                module = Module(assignment.attached(proto.reduced(hlo.module), hlo.assignment))
                module.stacks.lines()  # Damage there must show now, and not when it is saved.
                self._modules[name, program_id] = module
        return self._modules[name, program_id]


def work_of_each(
    kernels: list[Kernel], descriptions: dict[KernelKey, Description]
) -> dict[KernelKey, dict[str, Any]]:
    """Return the FLOPs and bytes of one run. Of an op's several kernels, the longest has them."""
    counts, total_ns, ops = Counter[KernelKey](), Counter[KernelKey](), Counter[object]()
    for kernel in kernels:
        counts[key := key_of(kernel)] += 1
        total_ns[key] += kernel.end_ns - kernel.start_ns
        ops[key[:3]] += not kernel.continues
    work: dict[KernelKey, dict[str, Any]] = {}
    for key, _ in total_ns.most_common():
        calls = ops.pop(key[:3], math.nan)
        work[key] = descriptions[key].work(calls / counts[key])
    return work
