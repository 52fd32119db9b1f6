"""Keeps the HLO of the programs that run, which has the source line of each kernel."""

from typing import Any

from nbprof._attribute.recording import Program, Recording
from nbprof._interrupts import ignoring
from nbprof._jax import traced, tracer
from nbprof._program import proto
from nbprof._program.callers import holds_users_code
from nbprof._program.traced import with_traced_ops
from nbprof._record.calls import Calls
from nbprof._record.collector import Collector
from nbprof._record.sites import Site

MAX_BYTES = 64_000_000


class Programs(Collector):
    """A throwaway function's program is gone by the end, so each is copied on its first run.

    Keeping the executable or its jaxpr would keep its constants, which can be whole data sets.
    """

    def __init__(self, calls: Calls) -> None:
        self._kept: dict[int, Program] = {}  # By the hash of the bare copy.
        self._bytes = 0
        # Before a window opens, or its gauge would take the copy for a flood of events.
        calls.on_new_program.insert(0, self._keep)

    def read(self, recording: Recording, *, in_background: bool) -> None:
        """This has to follow the windows' own `read`."""
        if not recording.windows:
            return
        was_seen: dict[str, bool] = {}

        def has_run(name: str) -> bool:
            if name not in was_seen:
                was_seen[name] = any(name.encode() in one.xspace for one in recording.windows)
            return was_seen[name]

        found = {key: one for key, one in self._kept.copy().items() if has_run(one.name)}
        if not in_background:
            with ignoring(RuntimeError):
                jaxprs = _jaxprs()
                for executable, module in tracer.live_programs():
                    if has_run(module.name) and (key := hash(bare := _copy(module))) not in found:
                        found[key] = _with_jaxpr(bare, jaxprs.get(id(executable)))
        recording.programs = list(found.values())

    def _keep(self, site: Site, executable: Any) -> None:
        if executable is not None and self._bytes < MAX_BYTES:
            with ignoring(RuntimeError):  # Protobuf refuses a module of over 2 GB.
                if (module := tracer.module_of(executable)) is not None:
                    program = bare = _copy(module)
                    if holds_users_code(site.name, eager=site.eager):
                        program = _with_jaxpr(bare, _jaxprs().get(id(executable)))
                    self._kept[hash(bare)] = program
                    self._bytes += len(program.module) + len(program.text)


def _copy(module: Any) -> Program:
    data = proto.reduced(module.as_serialized_hlo_module_proto())
    return Program(module.name, data, module.to_string())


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
