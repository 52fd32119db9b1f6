"""A set of collectors that listen to JAX together, and pause, reset and stop together."""

import functools
from collections import defaultdict
from collections.abc import Callable
from time import perf_counter_ns
from typing import TypeVar

from nbprof._attribute.recording import Recording
from nbprof._errors import BadValueError
from nbprof._frames import Classifier, read_source
from nbprof._interrupts import atomic_entry, ignoring, run_all
from nbprof._jax import annotations, context, hooks
from nbprof._jax.calls import Call, Handler, Listener, Topic
from nbprof._jax.names import MissingName, explain, is_imported
from nbprof._jax.threads import guarded, local
from nbprof._model import Kind
from nbprof._record import sources
from nbprof._record.active_time import MAX_PAUSES, ActiveTime
from nbprof._record.collector import Collector
from nbprof._record.log import ThreadLog
from nbprof._record.logs import Logs
from nbprof._record.notes import Notes
from nbprof._record.sites import Site, Sites

TICK_NS = 8_000_000

_EXCUSED_NS = 200_000  # nbprof's own delays above this are cut out of the profile.
_STOPPED = "stopped"
# Findings do not rely on what these bring.
_OPTIONAL_TOPICS = (
    *(Topic.VIEW, Topic.MOVE, Topic.LIVE_ARRAYS, Topic.OPEN_TRACER, Topic.JOIN_JOB),
    Topic.BACKEND_COMPILE,
)

Some = TypeVar("Some", bound=Collector)

running: list["Session"] = []


class Session:
    """The thread that makes a session is its profiled thread."""

    def __init__(self, classifier: Classifier, *, is_timing: bool, wants_shapes: bool) -> None:
        self.classifier, self.wants_shapes, self._is_timing = classifier, wants_shapes, is_timing
        self.notes = Notes()
        self.sites = Sites(classifier, self.notes)
        self.active = ActiveTime()
        self.logs = Logs(self.sites, self.active, self._on_thread_end)
        self._collectors: list[Collector] = []
        self._listener: Listener | None = None
        self._holds: dict[object, None] = {_STOPPED: None}  # The reasons for not recording.
        self._told_recording = False
        self.has_scopes = False
        self.looks_into_compiles = is_timing  # For the lines that were traced, and their ops.
        self.sees_every_result = False  # If so, not even a tiny op is recorded without a look.

    def add(self, collector: Some, *, first: bool = False) -> Some:
        """Earlier collectors hear of a call first, and of its end last."""
        self._collectors.insert(0 if first else len(self._collectors), collector)
        return collector

    def start(self) -> None:
        """If this raises, `stopping_steps` still have to run."""
        handlers: defaultdict[Topic, list[Handler]] = defaultdict(list)
        for collector in self._collectors:
            for topic, handler in collector.handlers().items():
                handlers[topic].append(handler)
        self._listener = Listener(
            handlers, self.notes.add_fault, self._on_gap, self._on_jax, self._is_timing
        )
        self._listener.raises = (BadValueError,)
        running.append(self)
        self.logs.open()
        hooks.listen(self._listener)
        guarded(self._each, lambda collector: collector.start())
        self.release(_STOPPED)

    def stopping_steps(self) -> list[Callable[[], object]]:
        """Return what `run_all` has to do to stop the session."""
        stops = [functools.partial(guarded, each.stop) for each in reversed(self._collectors)]
        return [functools.partial(self.hold, _STOPPED), *stops, self._stop_listening]

    def abandon(self) -> None:
        self.active.is_recording = self.active.others_count = False
        self._holds[_STOPPED] = None
        self._each(lambda collector: collector.abandon())
        self._stop_listening()

    @atomic_entry
    def hold(self, reason: object) -> None:
        """Stop recording until `release` is called with the same reason."""
        self._holds[reason] = None
        guarded(run_all, [self._update], self.notes.add_fault)

    @atomic_entry
    def release(self, reason: object) -> None:
        if reason in self._holds:
            del self._holds[reason]
        guarded(run_all, [self._update], self.notes.add_fault)

    def reset(self) -> None:
        reason = object()
        try:
            self.hold(reason)
            steps: list[Callable[[], object]] = [self.logs.clear, self.active.clear]
            steps += [collector.reset for collector in self._collectors]
            guarded(run_all, steps, self.notes.add_fault)
        finally:
            self.release(reason)

    def read(self, *, in_background: bool = False) -> Recording:
        """Return what there is so far. Any thread may, even in the middle of a hook."""
        return guarded(self._read, in_background)

    def site_of(self, call: Call, log: ThreadLog, shape: str = "") -> Site:
        """Return the site of a call that is an event."""
        return self.sites.get(call.kind or Kind.OP, call.name, call.stack, self.scope(log), shape)

    def scope(self, log: ThreadLog) -> str:
        return "/".join([*log.spans, *context.named_scopes()] if self.has_scopes else log.spans)

    def tick(self, log: ThreadLog, now_ns: int) -> None:
        """Do what is due on the calling thread, which has just ended an event."""
        if now_ns >= log.due_ns:
            log.due_ns = now_ns + TICK_NS
            log.catch_up()
            self.logs.seal(log)
            if log.thread.call is None:
                for collector in self._collectors:
                    collector.tick(log)
        may_skip = self.active.is_recording and not self.sees_every_result
        log.shortcuts.due_ns = log.due_ns if may_skip else 0

    def excuse(self, log: ThreadLog, begin_ns: int) -> None:
        """Leave the time since `begin_ns`, which was nbprof's own, out of the profile."""
        end_ns, active = perf_counter_ns(), self.active
        if end_ns - begin_ns > _EXCUSED_NS and log is self.logs.profiled:
            while log.collections and log.collections[-1][0] >= begin_ns:
                log.collections.pop()  # It is part of what is left out.
            log.catch_up()
            if active.is_recording and begin_ns >= active.latest_edge_ns:
                try:
                    active.switch(False, begin_ns)
                finally:
                    active.switch(not self._holds, end_ns)
                log.inside_ns += end_ns - begin_ns
                log.thread.exempt_ns += end_ns - begin_ns

    def _update(self) -> None:
        self.active.others_count = all(type(reason) is Unrecorded for reason in list(self._holds))
        while {not self._holds} != {self._told_recording, self.active.is_recording}:
            if not (wanted := not self._holds):
                if local.thread is self.logs.profiled.thread and local.thread.busy == 1:
                    self.logs.profiled.catch_up()
                self.active.switch(False)
                for log in self.logs.all[:]:
                    log.shortcuts.due_ns = 0
            self._each(lambda collector: collector.switch(wanted))
            self._told_recording = wanted
            if wanted:
                self.active.switch(True)

    def _read(self, in_background: bool) -> Recording:
        recording = Recording(self.classifier.roots, self.active.stretches())
        recording.has_shapes = self.wants_shapes
        if pause_ns := self.active.unlisted_pause_ns:
            recording.unlisted_pause_ns = pause_ns
            recording.notes.append(f"Only the first {MAX_PAUSES:,} pauses are on the timeline.")
        self.logs.read(recording)
        self._each(lambda collector: collector.read(recording, in_background=in_background))
        # These come last, since other threads go on making what the rest refers to.
        recording.sites = self.sites.read()
        recording.threads = [log.name for log in self.logs.all[:]]
        recording.notes[:0], recording.has_gaps = self.notes.texts, bool(self.notes.gaps)
        recording.sources = {name: read_source(name) for name in sources.filenames(recording)}
        return recording

    def _each(self, action: Callable[[Collector], None]) -> None:
        for collector in self._collectors:
            try:
                action(collector)
            except Exception as error:
                self.notes.add_fault(error)

    def _stop_listening(self) -> None:
        with ignoring(ValueError):
            running.remove(self)
        self.logs.close()
        if self._listener is not None:
            hooks.stop_listening(self._listener)
            annotations.leave_open_spans(self._listener)

    def _on_jax(self) -> None:
        try:
            self.has_scopes = is_imported() and context.has_scopes()
        except MissingName as error:
            self.notes.add_gap(f"Eager ops have no named scopes: {explain(error)}.")
        self._each(lambda collector: collector.on_jax())

    def _on_gap(self, topic: Topic | None, note: str) -> None:
        (self.notes.add if topic in _OPTIONAL_TOPICS else self.notes.add_gap)(note)

    def _on_thread_end(self, log: ThreadLog) -> None:
        log.catch_up()
        self._each(lambda collector: collector.on_thread_end(log))


class Unrecorded:
    """Keeps a block of nbprof's own work out of a session, if it runs on the profiled thread.

    The events of other threads go on being recorded.
    """

    def __init__(self, session: Session) -> None:
        self._session = session

    def __enter__(self) -> None:
        if local.thread is self._session.logs.profiled.thread:
            try:
                self._session.hold(self)
            except BaseException:
                self._session.release(self)
                raise

    @atomic_entry
    def __exit__(self, *error: object) -> None:
        self._session.release(self)
