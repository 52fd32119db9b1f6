"""What a kernel is and where it came from, by its program's HLO and by the trace itself."""

import math
import re
from typing import Any, NamedTuple

from nbprof._analysis.kernel_kinds import RESHARD, collective_of
from nbprof._formats.xplane.kernel import IN_FLIGHT, Kernel, Stated
from nbprof._program.module import NO_ORIGIN, Module, Origin
from nbprof._program.names import phase_of, scope_of

_LATER_PART = re.compile(r"-(done|update)\b")
# XLA names collectives that it has combined `shared/(first:second)`.
_COMBINED = re.compile(r"(.*?/|)\(([^:]*):.*\)")
_RESHARDING = ("sharding_constraint", "reshard", "device_put")


class Description(NamedTuple):
    origin: Origin
    collective: str
    bytes: int  # That one device puts into a collective; -1 for other kernels, or if unknown.
    stated: Stated
    module: Module | None  # None unless it holds the instruction.
    instruction: str

    def work(self, calls: float, runs: float = math.nan) -> dict[str, Any]:
        """Return the FLOPs and bytes of its op's `calls` on all devices. See `Module.work`."""
        work = {"flops": math.nan, "moved_bytes": math.nan}
        if self.module:
            work = self.module.work(self.instruction, calls, runs)
        # A TPU's compiler knows its own fusions best.
        stated = {"flops": self.stated.flops, "moved_bytes": self.stated.accessed_bytes}
        return work | {name: each * calls for name, each in stated.items() if each >= 0 <= calls}

    def bytes_of(self, kernel: Kernel) -> int:
        """Return what one run puts into a collective, or what a GPU's copy moves, or -1."""
        if self.collective:
            return 0 if kernel.continues else self.bytes
        return kernel.stated.bytes if kernel.lane.platform == "gpu" else -1

    def columns(self) -> dict[str, Any]:
        """Return the columns of Sites that follow from this alone."""
        names = ("phase", "operation", "copied", "transposes", "shape")
        return {name: getattr(self.origin, name) for name in names} | {
            "collective": self.collective
        }


def _instruction(kernel: Kernel, module: Module | None) -> str:
    """Return the instruction of `module` that a kernel is of, or ""."""
    name = kernel.op.removesuffix(IN_FLIGHT)
    return name if module and not kernel.in_graph and module.has({name}) else ""


def describe(kernel: Kernel, module: Module | None) -> Description:
    stated = kernel.stated
    op_name = stated.op_name if "/" in stated.op_name else ""
    name = _instruction(kernel, module)
    source = stated, module if name else None, name
    if kernel.name.endswith(IN_FLIGHT):
        source = Stated(flops=0, accessed_bytes=0), None, ""  # Its work is that of its start.
    if module and name:
        origin, parts = module.origin(name), module.parts(name, collective_of)
        if stated.stack and not any(function for *_, function in origin.stack):
            origin = origin._replace(stack=stated.stack, borrowed=False, shares=())
    else:
        origin = NO_ORIGIN._replace(
            stack=stated.stack,
            scope=scope_of(op_name),
            phase=phase_of(op_name),
            operation=stated.opcode,
            shape=stated.shape,
        )
        parts = [(stated.opcode or kernel.op, op_name, stated.bytes)]
    for opcode, op_name, size in [*parts, (kernel.name, "", -1)]:
        if collective := collective_of(opcode):
            if combined := _COMBINED.fullmatch(op_name):
                first = combined[1] + combined[2]
                origin = origin._replace(scope=scope_of(first), phase=phase_of(first))
            if (name or op_name) and _only_reshards(collective, op_name):
                origin = origin._replace(operation=RESHARD)
            # Each part of an asynchronous one names the same bytes, and only the first counts.
            is_later = _LATER_PART.search(parts[0][0]) or kernel.name.endswith(IN_FLIGHT)
            return Description(origin, collective, 0 if is_later else size, *source)
    return Description(origin, "", -1, *source)


def _only_reshards(collective: str, op_name: str) -> bool:
    """Tell whether a collective only gives an array another sharding.

    The compiler has no other use for an all-to-all. Its other collectives are part of the work.
    """
    path, _, primitive = op_name.partition(";")[0].rpartition("/")
    if collective == "all-to-all":
        return not collective_of(primitive)
    is_asked = primitive in _RESHARDING or not path  # With no op, it is for an input or output.
    return collective in ("all-gather", "collective-permute") and is_asked
