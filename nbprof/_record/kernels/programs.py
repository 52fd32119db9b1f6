"""Keeps the HLO of the programs that run, which has the source line of each kernel."""

import functools
import re
from collections import defaultdict
from itertools import chain
from time import perf_counter_ns
from typing import Any

from nbprof._attribute.recording import Program, Recording
from nbprof._interrupts import ignoring
from nbprof._jax import buffers, traced, tracer
from nbprof._jax.calls import NO_RESULT, Call
from nbprof._model.memory import refused_sizes
from nbprof._program import proto
from nbprof._program.callers import holds_users_code
from nbprof._program.memory import assignment
from nbprof._program.traced import HEAVY_OPCODES, with_traced_ops
from nbprof._record.calls import Calls
from nbprof._record.collector import Collector
from nbprof._record.kernels.program_ids import ids_of
from nbprof._record.memory.failure import Exhaustion
from nbprof._record.memory.programs import Live, LivePrograms, assignment_of, figures_of
from nbprof._record.memory.tracker import Tracker
from nbprof._record.memory.usage import ProgramCall
from nbprof._record.sites import Site

MAX_BYTES = 64_000_000
# An eager op whose kernels were not seen is worth saving only for its memory.
LARGE_BYTES = 4_000_000

_SMALL_BYTES = 64_000
_HEAVY = re.compile(rf" ({'|'.join(sorted({*HEAVY_OPCODES, 'while'}))})\(")


def copy_program(executable: Any) -> Program | None:
    """Return XLA's executable as plain data, or None if it does not give its HLO."""
    if (module := tracer.module_of(executable)) is None:
        return None
    return _with_jaxpr(_copy(executable, module), _jaxprs().get(id(executable)))


class Programs(Collector):
    """A throwaway function's program is gone by the end, so each is copied on its first run.

    Keeping the executable or its jaxpr would keep its constants, which can be whole data sets.
    """

    def __init__(
        self, calls: Calls, tracker: Tracker | None, exhaustion: Exhaustion, *, is_wanted: bool
    ) -> None:
        """Unless programs are wanted, they are looked for only once memory has run out."""
        self._tracker, self._exhaustion, self._is_wanted = tracker, exhaustion, is_wanted
        self._kept: dict[int, Program] = {}  # By the hash of the bare module.
        self._launched: dict[tuple[Site, int], int] = {}  # With the time of the first run.
        # What tells the program of a site, unless that has been seen on its way to the device.
        self._first_calls: dict[Site, ProgramCall | None] = {}
        self._bytes = 0
        # Before a window opens, or its gauge would take the copy for a flood of events.
        calls.on_new_program.insert(0, self._keep)
        calls.on_first_result.append(self._note_first_call)

    def read(self, recording: Recording, *, in_background: bool) -> None:
        """This has to follow the `read` of the windows, and that of the errors."""
        if not (self._is_wanted or "exhaustions" in recording.tables):
            return

        @functools.cache
        def was_seen(name: str) -> bool:
            return any(name.encode() in one.xspace for one in recording.windows)

        launched, found = self._launched.copy(), self._kept.copy()
        sites = defaultdict[int, set[int]](set)
        first_runs = defaultdict[int, list[tuple[int, int]]](list)
        for (site, key), time_ns in launched.items():
            first_runs[key].append((site.id, time_ns))
            if _is_worth_saving(site, found[key].memory.total_bytes):
                sites[key].add(site.id)
        calls, failed = self._calls(), set[int]()
        if (recording.windows or calls) and not in_background:
            live, jaxprs, keys = LivePrograms(), functools.cache(_jaxprs), dict[int, int]()

            def key_of(executable: Any, module: Any) -> int:
                if id(executable) not in keys:
                    key = keys[id(executable)] = hash((bare := _loaded(executable, module)).module)
                    if key not in found:
                        found[key] = _with_jaxpr(bare, jaxprs().get(id(executable)))
                return keys[id(executable)]

            for executable, module in chain(*live.by_name.values()):
                if was_seen(module.name):
                    with ignoring(RuntimeError):
                        key_of(executable, module)
            for call in calls:
                with ignoring(RuntimeError):
                    if len(candidates := live.candidates(call)) == 1:
                        sites[key_of(*candidates[0][:2])].add(call.site.id)
                    # A line's first call does not tell of the other shapes that it went on to.
                    refused = filter(self._was_refused, live.named(call))
                    failed.update(key_of(*one[:2]) for one in refused)
        recording.programs = [
            one._replace(
                sites=tuple(sorted(sites[key])),
                has_failed=key in failed,
                ids=ids_of(one.name, one.module),
                first_runs=tuple(first_runs[key]),
            )
            for key, one in found.items()
            if sites[key] or key in failed or was_seen(one.name)
        ]

    def _was_refused(self, program: Live) -> bool:
        sizes = refused_sizes(self._exhaustion.message)
        return program.memory.temp_bytes in sizes or program.memory.result_bytes in sizes

    def _calls(self) -> list[ProgramCall]:
        calls = [call for call in self._first_calls.copy().values() if call is not None]
        calls += self._tracker.unmatched_calls() if self._tracker else []
        return [
            call
            for call in calls
            if not call.results  # It has raised.
            or _is_worth_saving(call.site, call.argument_bytes + call.result_bytes)
        ]

    def _note_first_call(self, site: Site, call: Call) -> None:
        results = [] if call.result is NO_RESULT else buffers.among(call.result)
        if results and _is_worth_saving(site, buffers.shard_bytes(results[0])):
            self._exhaustion.watch(site, results[0])
        if site not in self._first_calls:
            given = buffers.among((call.args[1:], call.kwargs))
            self._first_calls[site] = ProgramCall.of(site, given, results)

    def _keep(self, site: Site, executable: Any) -> None:
        if executable is not None and self._is_wanted and self._bytes < MAX_BYTES:
            with ignoring(RuntimeError):  # Protobuf refuses a module of over 2 GB.
                if (module := tracer.module_of(executable)) is not None:
                    program = bare = _loaded(executable, module)
                    if holds_users_code(site.name, eager=site.eager) or _may_be_slow(bare):
                        program = _with_jaxpr(bare, _jaxprs().get(id(executable)))
                    self._kept[key := hash(bare.module)] = program
                    self._launched.setdefault((site, key), perf_counter_ns())
                    self._first_calls.setdefault(site, None)
                    self._bytes += len(program.module) + len(program.text)


def _is_worth_saving(site: Site, nbytes: int) -> bool:
    return holds_users_code(site.name, eager=site.eager) or nbytes >= LARGE_BYTES


def _may_be_slow(program: Program) -> bool:
    """Tell an eager op that a rule might have advice for."""
    return program.memory.total_bytes >= _SMALL_BYTES and bool(_HEAVY.search(program.text))


def _copy(executable: Any, module: Any) -> Program:
    data = proto.reduced(module.as_serialized_hlo_module_proto())
    data = assignment.attached(data, assignment_of(executable))
    return Program(module.name, data, module.to_string(), figures_of(executable))


def _loaded(executable: Any, module: Any) -> Program:
    """Return a copy that is the same each time. A plugin's id is not, and means nothing."""
    program = _copy(executable, module)
    if tracer.platform_of(executable.client) == "cpu":
        return program
    return program._replace(module=proto.without_id(program.module))


# Another JAX may keep its jaxprs in another way. Lines then rest on the compiled program alone,
# and those that it does not name are marked as inferred.


def _jaxprs() -> dict[int, Any]:
    with ignoring(Exception):
        return traced.jaxprs_by_executable()
    return {}


def _with_jaxpr(program: Program, jaxpr: Any) -> Program:
    with ignoring(Exception):
        if jaxpr is not None and (ops := traced.traced_ops(jaxpr)):
            return program._replace(module=with_traced_ops(program.module, ops))
    return program
