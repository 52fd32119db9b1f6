"""Records the phases of compiles, and a row for each call that went through them."""

from collections.abc import Iterator, Mapping
from time import perf_counter_ns
from typing import Any

from nbprof._attribute.recording import Recording
from nbprof._attribute.rows import Role
from nbprof._jax.calls import Call, Handler, Topic
from nbprof._jax.names import MissingName, explain
from nbprof._model import Kind, Path
from nbprof._model.compiles import CHANGE_COLUMNS
from nbprof._record.collector import Collector
from nbprof._record.compiles.builds import Build
from nbprof._record.compiles.history import History
from nbprof._record.compiles.lowered import Lowered
from nbprof._record.compiles.record import Compile
from nbprof._record.compiles.stages import Stages
from nbprof._record.compiles.unrolling import count_operations
from nbprof._record.log import Child, Event, ThreadLog
from nbprof._record.session import Session

MAX_COMPILES = 20_000
MAX_REPEATED_FRAMES = 500_000  # In the stacks of unrolled loops, at 64 bytes each.

_SMALLEST_SHARE = 0.01  # Of the wall time, for a compile's ops to be worth their stacks.


class Compiles(Collector):
    def __init__(self, session: Session) -> None:
        self._session, self._history = session, History(session.classifier)
        self._lowered: dict[ThreadLog, Lowered] = {}  # The latest, on its way to the compiler.
        self._compiled: dict[ThreadLog, list[Lowered]] = {}  # By the running call.
        self._built: dict[ThreadLog, list[Build]] = {}  # Likewise.
        self._stages = Stages(session)
        self.reset()

    def handlers(self) -> Mapping[Topic, Handler]:
        return {
            Topic.PHASE: self._on_phase,
            Topic.LOWER: self._on_lower,
            Topic.BACKEND_COMPILE: self._stages.on_backend,
        }

    def count_call(self, call: Call) -> bool:
        """Count a call towards its compile, and return whether later ones are wanted too."""
        return self._history.count_call(call.name, call.args, call.kwargs)

    def explain(self, log: ThreadLog, event: Event, duration_ns: int, call: Call | None) -> bool:
        """Record why a call has compiled, and return whether it has.

        `call` is None for a compile ahead of time.
        """
        if (programs := self._compiled.pop(log, None)) is None:
            return False
        begin_ns, record = perf_counter_ns(), Compile(event.site, event.begin_ns, duration_ns)
        record.operations = sum(program.operations for program in programs)
        for build in self._built.pop(log, ()):
            build.compile = record
        args, kwargs = (call.args, call.kwargs) if call else ((), {})
        try:
            self._history.explain(record, programs, args, kwargs)
        except MissingName as error:
            self._session.notes.add_gap(f"The causes of recompiles are unknown: {explain(error)}.")
        except Exception as error:
            self._session.notes.add_fault(error)
        if self._session.active.counts():
            self._keep(record, programs)
        self._session.excuse(log, begin_ns)
        return True

    def add_gaps(self, call: Call, ns: int) -> None:
        """Take the time that a call has spent between the phases of its compile."""
        self._stages.add_gaps(call, ns)

    def reset(self) -> None:
        self._records: list[Compile] = []
        self._unlisted = self._repeated_frames = 0
        self._stages.reset()

    def stop(self) -> None:
        self._history = History(self._session.classifier)  # It holds the user's static arguments.
        self._lowered.clear()
        self._stages.stop()

    def read(self, recording: Recording, *, in_background: bool) -> None:
        records, classifier = self._records[:], self._session.classifier
        recording.add_rows("compiles", (self._row(record, recording) for record in records))
        recording.add_rows(
            "unrolled",
            (
                {"compile": number, "stack": _joined(self._session.sites.path(record.site), inside)}
                | {"repeats": entry.repeats, "operations": entry.operations, "asked": entry.asked}
                for number, record in enumerate(records)
                if record.duration_ns >= _SMALLEST_SHARE * recording.wall_ns
                for inside, entry in record.unrolled(classifier).items()
            ),
        )
        self._stages.read(recording, records)
        if self._unlisted:
            recording.notes.append(
                f"The causes of the last {self._unlisted:,} compiles were not kept, after the "
                f"limit of {MAX_COMPILES:,}. Counts and totals include them."
            )

    def _keep(self, record: Compile, programs: list[Lowered]) -> None:
        if len(self._records) >= MAX_COMPILES:
            self._unlisted += 1
            return
        if self._repeated_frames < MAX_REPEATED_FRAMES:
            record.repeated = [entry for program in programs for entry in program.repeated]
            self._repeated_frames += sum(len(entry.frames) for entry in record.repeated)
        self._records.append(record)

    def _row(self, record: Compile, recording: Recording) -> dict[str, Any]:
        return {
            "name": record.site.name,
            "stack": self._session.sites.path(record.site),
            "definition": record.definition_path(self._session.classifier),
            "eager": record.site.eager,
            "discarded": record.target is not None and record.target() is None,
            "start_ns": max(record.begin_ns - recording.origin_ns, 0),
            "typed": True,
            **dict(zip(CHANGE_COLUMNS, record.change, strict=True)),
        } | {
            name: getattr(record, name)
            for name in ("function", "mapped", "duration_ns", "calls", "operations", "earlier")
        }

    def _on_lower(self, call: Call) -> Iterator[None]:
        log, begin_ns = self._session.logs.of(call.thread), perf_counter_ns()
        jaxpr = call.args[1] if call.args[1:] else call.kwargs["jaxpr"]
        program, repeated, digest = count_operations(jaxpr)
        self._lowered[log] = Lowered.of(jaxpr, program.size, repeated, digest)
        self._session.excuse(log, begin_ns)
        return self._stages.on_lower(call, program)

    def _on_phase(self, call: Call) -> Iterator[None]:
        session, verb = self._session, call.detail
        log = session.logs.of(call.thread)
        caller = log.event_of(call.outer)
        caller = caller if caller and caller.site.kind is Kind.OP else None
        if caller:
            site = caller.site
            site = session.sites.get(Kind.COMPILE, site.name, site.stack, site.scope)
            self._history.note_thread(site.name, log.index)
        else:
            site = session.site_of(call, log)
        log.catch_up()
        event, callers = log.begin(call, site), self._callers(log, call)
        since_ns = log.python_ns(event.begin_ns)
        phase = self._stages.begin(log, event, call, callers)
        yield
        own_ns, begin_ns = log.end(event, call.end_ns), event.begin_ns
        self._stages.leave(log, phase)
        if log is session.logs.profiled and begin_ns < session.active.latest_edge_ns:
            own_ns = min(own_ns, max(log.python_ns(call.end_ns) - since_ns, 0))  # Less the pauses.
        role = Role.COMPILED if verb == "compile" else Role.PHASE
        if caller:
            if role is Role.COMPILED:  # One event stands for all the phases of the call.
                for child in reversed(caller.children):
                    if child.role is not Role.PHASE:
                        break
                    begin_ns = child.begin_ns
            caller.children.append(Child(role, event.begin_ns, own_ns))
            for outer in filter(None, map(log.event_of, callers[1:])):
                outer.children.append(Child(Role.PHASE, event.begin_ns, 0))
        elif role is Role.PHASE and event.outer is None:
            role = Role.STAGE
            site = session.sites.get(Kind.OTHER, f"{verb} {site.name}", site.stack, site.scope)
        log.write(site, role, begin_ns, call.end_ns, own_ns)
        build = self._stages.end(log, phase, site, event, own_ns)
        if role is Role.COMPILED:
            lowered = self._lowered.pop(log, None)
            if not call.thread.compiling:  # Or it is part of the tracing of another function.
                self._compiled.setdefault(log, []).extend([lowered] if lowered else [])
                self._built.setdefault(log, []).extend([build] if build else [])
                if not caller:
                    self.explain(log, event, own_ns, None)
        session.tick(log, call.end_ns)

    def _callers(self, log: ThreadLog, phase: Call) -> list[Call]:
        """Under `grad` and `vmap`, a jitted call hands over to another one from the same line."""
        callers, paths, call = list[Call](), set[Path](), phase.outer
        while call and (event := log.event_of(call)) and event.site.kind is Kind.OP:
            if callers or call.outer:
                paths.add(self._session.sites.path(event.site))
            if len(paths) > 1:
                break
            callers.append(call)
            call = call.outer
        return callers


def _joined(caller: Path, inside: Path) -> Path:
    """Depending on JAX's version, the stack of a traced op may already hold its caller's."""
    return inside if inside[:1] == caller[:1] else caller + inside
