"""Splits each compile into tracing, lowering and XLA's own time, and looks into the first two."""

import itertools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from time import perf_counter_ns
from typing import Any

from nbprof._attribute.recording import Recording
from nbprof._jax import bodies, stacks
from nbprof._jax.calls import NO_RESULT, Call
from nbprof._jax.names import jax
from nbprof._model import Kind
from nbprof._record.compiles import build_rows, sizes
from nbprof._record.compiles.builds import Build, ThreadBuilds
from nbprof._record.compiles.lowered import weakly
from nbprof._record.compiles.paths import InnerPaths
from nbprof._record.compiles.record import Compile
from nbprof._record.compiles.tracing import Tracing, TracingClock
from nbprof._record.compiles.unrolling import Body
from nbprof._record.log import Event, ThreadLog
from nbprof._record.session import Session
from nbprof._record.sites import Site

MAX_BUILDS = 20_000
MAX_MODULES = 2000  # Lowered programs that may still be compiled.
MAX_WRITTEN_FRAMES = 4_000_000  # In the stacks of the programs' ops, at 8 bytes each.
MIN_OPERATIONS = 10  # In a program whose ops are worth their stacks.


@dataclass(eq=False)
class Phase:
    """What is heard while a phase runs."""

    call: Call
    callers: list[Call]  # The jitted calls that it is a part of, innermost first.
    gaps_ns: int  # The time that the first of them has had for itself so far.
    error: BaseException | None  # That was being handled when it began.
    tracing: Tracing | None = None
    interrupted: Tracing | None = None
    nested_ns: int = 0  # Of the tracing inside it that JAX reports apart.
    program: Body | None = None
    written: sizes.Written | None = None
    module: Any = None
    cache: str = ""
    first_ns: int = -1


@dataclass(eq=False)
class _Gaps:
    """Each phase of a call, with the time that the call had had for itself before it."""

    marks: list[tuple[Build, str, int]] = field(default_factory=list)


class Stages:
    def __init__(self, session: Session) -> None:
        self._session, self._paths = session, InnerPaths(session.classifier)
        self._clock = TracingClock(session, self._paths)
        self.reset()

    def reset(self) -> None:
        self._threads: dict[ThreadLog, ThreadBuilds] = {}
        self._modules: dict[int, tuple[Callable[[], object], Build, ThreadLog]] = {}
        self._count, self._written_frames = itertools.count(), 0

    def stop(self) -> None:
        self._clock.stop()
        self._modules.clear()

    def read(self, recording: Recording, compiles: list[Compile]) -> None:
        threads = self._threads.copy().items()
        builds = [(build, log) for log, own in threads for build in own.read()]
        build_rows.add(recording, self._session, builds, compiles)

    def begin(self, log: ThreadLog, event: Event, call: Call, callers: list[Call]) -> Phase:
        outer, gaps_ns = log.event_of(callers[0]) if callers else None, 0
        if outer:
            gaps_ns = event.begin_ns - outer.begin_ns - (event.inside_ns - outer.inside_ns)
        phase = call.state[self] = Phase(call, callers, gaps_ns, sys.exception())
        if self._session.looks_into_compiles:
            if call.detail == "trace" and (callers or event.outer is None):
                phase.tracing = self._clock.begin(log, call)
            phase.interrupted = self._clock.follow(log, phase.tracing)
        return phase

    def leave(self, log: ThreadLog, phase: Phase) -> None:
        """The phase has ended, and is not in the log yet."""
        del phase.call.state[self]  # Or the cycle would keep the arguments of its callers alive.
        self._clock.follow(log, phase.interrupted)
        if phase.tracing:
            self._clock.end(log, phase.tracing, phase.call.end_ns)

    def end(self, log: ThreadLog, phase: Phase, site: Site, event: Event, ns: int) -> Build | None:
        """Add a phase, which has `ns` in the log under `site`, to its build."""
        call, stage = phase.call, phase.call.detail
        if not self._session.active.counts():
            return None
        if stage == "trace" and not phase.callers and (around := self._phase_of(call.outer)):
            around.nested_ns += ns + phase.nested_ns
            return None
        build = self._build_of(log, phase, Build(site, event.site.name, event.begin_ns))
        build.ns[stage] += ns + phase.nested_ns
        build.end_ns = call.end_ns
        build.failed |= sys.exception() is not phase.error
        if stage == "trace":
            build.source = build.source or bodies.source_of(call)
            spent = phase.tracing.spent(ns) if phase.tracing else ()
            build.add_tracing(((site, one.path, one.is_sampled), one.ns) for one in spent)
        else:
            build.site, build.name, build.reached = site, event.site.name, stage
            build.cache, build.first_ns = phase.cache, phase.first_ns
        if stage == "lower" and phase.program:
            self._note_program(log, build, phase, phase.program)
        for depth, caller in enumerate(phase.callers):
            gaps = caller.state.setdefault(self, _Gaps())
            # A call that hands over to another one has transformed the function before that.
            gaps.marks.append((build, "trace", 0) if depth else (build, stage, phase.gaps_ns))
        if phase.callers and (outermost := log.event_of(phase.callers[-1])):
            build.eager = outermost.site.eager
        return build

    def add_gaps(self, call: Call, ns: int) -> None:
        """Give each gap to the phase that it leads up to, and the last one to the last phase."""
        if (gaps := call.state.get(self)) is None or not self._session.active.counts():
            return
        given_ns, (build, stage, _) = 0, gaps.marks[-1]
        marks = [*gaps.marks, (build, stage, ns)]
        for build, stage, until_ns in marks:
            part_ns = max(min(until_ns, ns) - given_ns, 0)
            build.ns[stage] += part_ns
            given_ns += part_ns

    def on_lower(self, call: Call, program: Body) -> Iterator[None]:
        if (phase := self._phase_of(call.outer)) is None:
            return
        phase.program = program
        has_room = self._written_frames < MAX_WRITTEN_FRAMES
        if self._session.looks_into_compiles and program.size >= MIN_OPERATIONS and has_room:
            begin_ns = perf_counter_ns()
            caller = stacks.raw_frames(phase.call.stack)
            phase.written = sizes.by_stack(program, self._paths, caller)
            self._written_frames += sum(map(len, phase.written.operations))
            self._session.excuse(self._session.logs.of(call.thread), begin_ns)
        yield
        phase.module = getattr(call.result, "module", None)

    def on_backend(self, call: Call) -> Iterator[None]:
        if (phase := self._phase_of(call.outer)) is None:
            return
        is_on = (
            bool(jax.config.jax_compilation_cache_dir) and jax.config.jax_enable_compilation_cache
        )
        if call.name != "cache":
            phase.module = call.args[1] if call.args[1:] else call.kwargs.get("computation")
            phase.cache = "" if is_on else "off"
            return
        yield
        if call.result is not NO_RESULT and is_on:
            executable, first_s = call.result
            phase.cache = "miss" if executable is None else "hit"
            phase.first_ns = round(first_s * 1e9) if first_s else -1

    def _phase_of(self, call: Call | None) -> Phase | None:
        return call.state.get(self) if call and call.kind is Kind.COMPILE else None

    def _build_of(self, log: ThreadLog, phase: Phase, new: Build) -> Build:
        builds, stage = self._threads.setdefault(log, ThreadBuilds()), phase.call.detail
        gaps = phase.callers[-1].state.get(self) if phase.callers else None
        held: Build | None = gaps.marks[-1][0] if gaps else None
        if stage == "trace":
            new.is_body = bodies.is_body(phase.call) and not phase.callers
            self._session.sites.path(new.site)
            return held or builds.add_traced(new)
        build = held if held and held.reached == "trace" else new
        known = self._modules.get(id(phase.module)) if stage == "compile" else None
        if known and known[0]() is phase.module:
            _, lowered, its_log = known
            if lowered.reached == "lower" and its_log is log:
                return lowered
            build.operations, build.written = lowered.operations, lowered.written
        builds.add_program(build, is_listed=next(self._count) < MAX_BUILDS)
        return build

    def _note_program(self, log: ThreadLog, build: Build, phase: Phase, program: Body) -> None:
        build.operations, build.written = program.size, phase.written
        inner = {body.source for _, body in program.calls}
        path = self._session.sites.path(build.site)
        self._threads[log].join_tracing(build, program.source, inner, path)
        if phase.module is not None:
            if len(self._modules) >= MAX_MODULES:
                self._modules.pop(next(iter(self._modules.copy())), None)
            self._modules[id(phase.module)] = weakly(phase.module), build, log
