"""The temporary memory of each program that ran, as XLA planned it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from nbprof._attribute.recording import Workspace
from nbprof._formats.xplane.kernel import function_of, function_of_program
from nbprof._jax import tracer
from nbprof._program import proto
from nbprof._record.memory.usage import ProgramCall

_POINTER_BYTES = 8  # XLA counts one for each result of several.
_ANY_PROGRAM = -1


def workspaces(calls: dict[ProgramCall, int | None], *, may_search: bool) -> Iterator[Workspace]:
    """Yield what the program of each call needs on each device while it runs.

    JAX does not say which executable its fast path runs. One that was compiled before the profile
    is found by its name and the size of its results.
    """
    by_name = _live_programs() if may_search and None in calls.values() else {}
    for call, nbytes in calls.items():
        if nbytes is not None:
            yield Workspace(call.site.id, [(_ANY_PROGRAM, nbytes)])
            continue
        sizes = call.result_bytes, call.result_bytes + _POINTER_BYTES * call.results
        named = by_name.get(function_of(call.site.name), [])
        found = [one for one in named if one[0].output_size_in_bytes in sizes] or named
        found = [
            one for one in found if one[0].argument_size_in_bytes == call.argument_bytes
        ] or found
        is_open = len({stats.temp_size_in_bytes for stats, _ in found}) > 1
        candidates = [
            (_id_of(module) if is_open else _ANY_PROGRAM, int(stats.temp_size_in_bytes))
            for stats, module in found
        ]
        yield Workspace(call.site.id, candidates)


def _live_programs() -> dict[str, list[tuple[Any, Any]]]:
    by_name = defaultdict(list)
    for executable, module in tracer.live_programs():
        stats = executable.get_compiled_memory_stats()
        by_name[function_of_program(module.name)].append((stats, module))
    return by_name


def _id_of(module: Any) -> int:
    return proto.module_id(module.as_serialized_hlo_module_proto())
