"""The temporary memory of each program that ran, as XLA planned it."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from nbprof._capture import jax_internals
from nbprof._capture.kernels.join import Joined
from nbprof._capture.memory.usage import Call
from nbprof._formats import hlo
from nbprof._formats.xplane.kernel import function_of, function_of_program

_POINTER_BYTES = 8  # XLA counts one for each result of several.


def temporary_bytes(calls: dict[Call, Any], joined: Joined) -> Iterator[tuple[Call, int]]:
    """Yield each call with what its program needs on each device while it runs, or -1.

    JAX does not say which executable its fast path runs. One that was compiled before the profile
    is found by its name and the size of its results, and among several such by its kernels.
    """
    by_name = _live_programs() if None in calls.values() else {}
    for call, stats in calls.items():
        if stats is not None:
            yield call, int(stats.temp_size_in_bytes)
            continue
        sizes = call.result_bytes, call.result_bytes + _POINTER_BYTES * call.results
        named = by_name.get(function_of(call.site.name), [])
        found = [one for one in named if one[0].output_size_in_bytes in sizes] or named
        found = [
            one for one in found if one[0].argument_size_in_bytes == call.argument_bytes
        ] or found
        if len({stats.temp_size_in_bytes for stats, _ in found}) > 1:
            ran = {run.program_id for run, _ in joined.runs.get(call.site.id, ())}
            found = [one for one in found if _id_of(one[1]) in ran]
        needs = {int(stats.temp_size_in_bytes) for stats, _ in found}
        yield call, needs.pop() if len(needs) == 1 else -1


def _live_programs() -> dict[str, list[tuple[Any, Any]]]:
    by_name = defaultdict(list)
    for client in jax_internals.started_backends() if "jax" in sys.modules else []:
        for executable in client.live_executables():
            for module in executable.hlo_modules()[:1]:
                name = function_of_program(module.name)
                by_name[name].append((executable.get_compiled_memory_stats(), module))
    return by_name


def _id_of(module: Any) -> int:
    return hlo.Module(module.as_serialized_hlo_module_proto()).id
