"""The temporary memory of each program that ran, as XLA planned it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from nbprof._attribute.recording import Workspace
from nbprof._formats.xplane.kernel import function_of, function_of_program
from nbprof._interrupts import ignoring
from nbprof._jax import tracer
from nbprof._model.programs import MemoryFigures
from nbprof._program import proto
from nbprof._record.memory.usage import ProgramCall

_POINTER_BYTES = 8  # XLA counts one for each result of several.
_ANY_PROGRAM = -1


class Live(NamedTuple):
    """A program that JAX still has."""

    executable: Any
    module: Any
    memory: MemoryFigures


class LivePrograms:
    """Finds the program of a call, since JAX does not say which one its fast path runs."""

    def __init__(self) -> None:
        self.by_name: defaultdict[str, list[tuple[Any, Any]]] = defaultdict(list)
        self._measured: dict[str, list[Live]] = {}
        for executable, module in tracer.live_programs():
            self.by_name[function_of_program(module.name)].append((executable, module))

    def named(self, call: ProgramCall) -> list[Live]:
        if (name := function_of(call.site.name)) not in self._measured:
            named = self.by_name.get(name, ())
            self._measured[name] = [Live(one, module, figures_of(one)) for one, module in named]
        return self._measured[name]

    def candidates(self, call: ProgramCall) -> list[Live]:
        """Return those that have its name, and if any do, the sizes of its arrays."""
        found = self.named(call)
        sizes = call.result_bytes, call.result_bytes + _POINTER_BYTES * call.results
        found = [one for one in found if one.memory.result_bytes in sizes] or found
        return [one for one in found if one.memory.argument_bytes == call.argument_bytes] or found


def figures_of(executable: Any) -> MemoryFigures:
    with ignoring(RuntimeError):  # Not every backend has them.
        stats = executable.get_compiled_memory_stats()
        kinds = "argument", "output", "temp", "alias"
        return MemoryFigures(*(int(getattr(stats, f"{kind}_size_in_bytes")) for kind in kinds))
    return MemoryFigures()


def assignment_of(executable: Any) -> bytes:
    """Return XLA's record of where it puts each buffer. A GPU's is empty."""
    with ignoring(RuntimeError):
        stats = executable.get_compiled_memory_stats()
        return bytes(getattr(stats, "serialized_buffer_assignment_proto", b""))
    return b""


def workspaces(calls: dict[ProgramCall, int | None], *, may_search: bool) -> Iterator[Workspace]:
    """Yield what the program of each call needs on each device while it runs."""
    live = LivePrograms() if may_search and None in calls.values() else None
    for call, nbytes in calls.items():
        if nbytes is not None:
            yield Workspace(call.site.id, [(_ANY_PROGRAM, nbytes)])
            continue
        found = live.candidates(call) if live else []
        is_open = len({one.memory.temp_bytes for one in found}) > 1
        candidates = [
            (_id_of(one.module) if is_open else _ANY_PROGRAM, one.memory.temp_bytes)
            for one in found
        ]
        yield Workspace(call.site.id, candidates)


def _id_of(module: Any) -> int:
    return proto.module_id(module.as_serialized_hlo_module_proto())
