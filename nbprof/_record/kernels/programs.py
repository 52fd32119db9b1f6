"""Keeps the HLO of the programs that run, which has the source line of each kernel."""

from typing import Any

from nbprof._attribute.recording import Program, Recording
from nbprof._formats import hlo_graph
from nbprof._interrupts import ignoring
from nbprof._jax import tracer
from nbprof._record.calls import Calls
from nbprof._record.collector import Collector
from nbprof._record.sites import Site

MAX_BYTES = 64_000_000


class Programs(Collector):
    """A throwaway function's program is gone by the end, so each is copied on its first run.

    Keeping the executable itself would keep its constants, which can be whole data sets.
    """

    def __init__(self, calls: Calls) -> None:
        self._kept: list[Program] = []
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

        found = [program for program in self._kept[:] if has_run(program.name)]
        if not in_background:
            with ignoring(RuntimeError):
                found += (_copy(one) for _, one in tracer.live_programs() if has_run(one.name))
        recording.programs = list(dict.fromkeys(found))

    def _keep(self, site: Site, executable: Any) -> None:
        if executable is not None and self._bytes < MAX_BYTES:
            with ignoring(RuntimeError):  # Protobuf refuses a module of over 2 GB.
                if (module := tracer.module_of(executable)) is not None:
                    self._kept.append(program := _copy(module))
                    self._bytes += len(program.module) + len(program.text)


def _copy(module: Any) -> Program:
    data = hlo_graph.reduced(module.as_serialized_hlo_module_proto())
    return Program(module.name, data, module.to_string())
