"""One running capture: it subscribes to the hub and keeps what it hears."""

import contextlib
import copy
import itertools
import sys
import threading
from array import array
from collections.abc import Iterator
from time import perf_counter_ns
from typing import Any

import numpy as np

from nbprof._capture import jax_internals, log, sources
from nbprof._capture.cluster.member import Member
from nbprof._capture.counter_log import CounterLog
from nbprof._capture.evidence import Compile, Sent
from nbprof._capture.host_time import Measured, SiteTotals, split
from nbprof._capture.in_flight import InFlight, Launch
from nbprof._capture.kernels.watcher import Watcher
from nbprof._capture.lines.clock import LineClock
from nbprof._capture.memory.failure import Failure, out_of_memory
from nbprof._capture.memory.outputs import WeakOutput, prepare_barrier
from nbprof._capture.memory.tracker import Tracker
from nbprof._capture.nans.check import Check
from nbprof._capture.readiness import is_ready, wait_quietly
from nbprof._capture.recording import Recording
from nbprof._capture.run_queue import RunQueue
from nbprof._capture.slow_steps import SlowSteps
from nbprof._capture.step_totals import StepLog
from nbprof._events import Role, Site, Subscriber, ThreadState
from nbprof._frames import Classifier
from nbprof._model import Kind
from nbprof._options import Options

_OUTSIDE_STEPS = "outside the steps"
_EXCUSED_NS = 200_000  # nbprof's own delays above this are cut out of the profile.
_SURELY_INLINE_NS = 20_000  # No other thread can have started and finished the work by then.
_pack_event = log.EVENT.pack


class Recorder(Subscriber):
    def __init__(self, options: Options) -> None:
        self.options = options
        self._classifier = Classifier(options.include)
        self._hub = sources.open_hub()
        self._thread = self._hub.local.thread
        self._log = log.EventLog(self._thread.index, self._fold)
        self._folded = SiteTotals()
        self._in_flight = InFlight()
        self._watcher = Watcher(self._hub, self._in_flight, self._log, options.kernels)
        self._lines = LineClock(self._hub, self._classifier)
        self.member = Member(self._hub)
        self._run_queue = RunQueue()
        self._memory = Tracker(self._hub) if options.memory else None
        self._failure: Failure | None = None
        self.check = Check(self, self._hub, self._classifier)
        self._lock = threading.RLock()
        self._recording = False
        self._logged_thread: ThreadState | None = None  # The profiled one, while recording.
        self._launches, self._pending = self._log.launches, self._in_flight.pending
        self._holds: set[object] = set()  # The reasons for not recording.
        self._active = array("q")  # When recording began, ended, began again...
        self._unrecorded: set[Site] = set()  # Sites first used while not recording.
        self._counters = CounterLog()
        self._compiles: list[Compile] = []
        self._sends: dict[Sent, list[int]] = {}  # Count, repeats and bytes.
        self._elements: dict[Site, list[int]] = {}  # Count, and the time of the latest.
        self._steps, self._slow_steps = StepLog(), SlowSteps(self._lines)
        self._step, self._step_begin_ns = 0, 0

    def start(self) -> None:
        self._hub.wants_shapes = self.options.shapes
        _wait_for_earlier_work()
        self.member.start()
        if self._memory:
            prepare_barrier()
            self._memory.start(counting=False)
        self._hub.subscribe(self)
        self.check.start()
        self._watcher.start()
        self._lines.start()
        self._restart()

    def stop(self, *, wait: bool = True) -> None:
        """Stop, after the launched work has finished unless `wait` is False."""
        with contextlib.ExitStack() as steps:  # Each step runs, whatever the others do.
            steps.callback(self.member.stop)
            steps.callback(self._in_flight.pending.clear)
            steps.callback(self._watcher.stop)
            steps.callback(sources.disconnect, self)
            if self._memory:
                steps.callback(self._memory.stop)
            steps.callback(self.check.stop)
            steps.callback(self._lines.stop)
            steps.callback(self.hold, "stopped")
            if wait and self._recording:
                self.drain()

    @property
    def is_recording(self) -> bool:
        return self._recording

    def drain(self) -> None:
        """Wait for the launched work, as a wait of the call that launched the last of it."""
        self._in_flight.release()
        if launches := self._in_flight.unfinished():
            thread, site = self._hub.local.thread, launches[-1].site
            del launches
            entered = thread.enter(site)
            try:
                self._in_flight.drain()
            finally:
                self.on_event(thread, site, Role.WAIT, *thread.leave(site, entered))

    def note_error(self, error: BaseException | None) -> None:
        """Hear of an error that has ended the profiled code, or one of its cells."""
        with self._hub.guard():
            self._failure = out_of_memory(error) or self._failure

    def abandon(self) -> None:
        """Go quiet in a forked child, which has none of our threads."""
        self._recording, self._logged_thread = False, None
        self._lines.abandon()
        self.member.abandon()
        if self._memory:
            self._memory.detach()

    def hold(self, reason: object) -> None:
        """Stop recording until `release` is called with the same reason."""
        with self._lock:
            self._holds.add(reason)
            self._update()

    def release(self, reason: object) -> None:
        with self._lock:
            self._holds.discard(reason)
            self._update()

    def reset(self) -> None:
        with self.held():
            self._in_flight.drain()
            self._log.clear()
            self._lines.clear()
            self._run_queue.clear()
            self._watcher.clear()
            self._folded, self._active, self._counters = SiteTotals(), array("q"), CounterLog()
            self._steps, self._slow_steps = StepLog(), SlowSteps(self._lines)
            self.check.reset()
            self._compiles, self._sends, self._elements = [], {}, {}
            self._failure = None
            if self._memory:
                self._memory.restart()
            self._unrecorded.update(self._hub.sites)
            self._restart()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Keep nbprof's own work out of the profile, when it runs on the profiled thread."""
        reason = object()
        if threading.get_ident() == self._thread.ident:
            self.hold(reason)
        try:
            yield
        finally:
            self.release(reason)

    def recording(self) -> Recording:
        """Return what there is so far."""
        self._watcher.cut()
        self._read_samples()
        add_check = self.check.conclude()
        memory = self._memory.read() if self._memory else None
        with self._lock, self._log.lock:
            self._lines.count(self._recording)
            read_log, dropped = self._log.reader(), self._log.dropped
            now_ns = perf_counter_ns()
            active = self._active + array("q", [now_ns] * self._recording)
            open_events = self._open_events(active[-1] if active else 0)
            folded, steps = copy.deepcopy(self._folded), self._steps.copy()
            samples, delays = self._counters.samples(), self._slow_steps.delays()
        finished = self._in_flight.finished_by(now_ns)
        thread_times, busy_notes = self._run_queue.totals()
        return Recording(
            options=self.options,
            classifier=self._classifier,
            member=self.member,
            notes=busy_notes + self._hub.notes + self._notes(),
            has_gaps=self._hub.has_gaps,
            thread_times=thread_times,
            profiled_thread=self._thread.index,
            active=np.array(active, np.int64).reshape(-1, 2),
            read_log=lambda: itertools.chain(read_log(), [open_events]),
            dropped=dropped,
            folded=folded,
            python=self._lines.totals(),
            samples=samples,
            steps=steps,
            delays=delays,
            compiles=list(self._compiles),
            sends=[(record, *totals) for record, totals in list(self._sends.items())],
            elements=[(site, *totals) for site, totals in list(self._elements.items())],
            busy=np.array(self._in_flight.busy[:], np.int64).reshape(-1, 3),
            finished=finished,
            given_up=self._in_flight.given_up.copy(),
            add_check=add_check,
            traced=self._watcher.usable,
            windows=list(self._watcher.windows),
            executables=list(self._watcher.executables.values()),
            memory=memory,
            failure=self._failure,
            # Last, since other threads go on making what the rest refers to.
            sites=list(self._hub.sites),
            threads=list(self._hub.threads),
        )

    def on_new_program(self, thread: ThreadState, site: Site, executable: Any) -> None:
        begin_ns = perf_counter_ns()
        self._watcher.expect(site, executable)
        self.on_overhead(thread, begin_ns)  # That may have waited for the last window to close.

    def on_compile(self, record: Compile) -> None:
        if self._recording:
            self._compiles.append(record)

    def on_send(self, record: Sent, nbytes: int, again: bool) -> None:
        if self._recording:
            if (totals := self._sends.get(record)) is None:
                totals = self._sends[record] = [0, 0, 0]
            totals[0] += 1
            totals[1] += again
            totals[2] += nbytes

    def on_element(self, site: Site) -> None:
        if self._recording:
            totals = self._elements.get(site) or self._elements.setdefault(site, [0, 0])
            totals[0] += 1
            totals[1] = perf_counter_ns()

    def on_overhead(self, thread: ThreadState, begin_ns: int) -> None:
        end_ns = perf_counter_ns()
        if end_ns - begin_ns > _EXCUSED_NS and thread is self._thread:
            with self._lock:
                if self._recording and begin_ns >= self._active[-1]:
                    thread.inside_ns += end_ns - begin_ns
                    self._active.extend((begin_ns, end_ns))

    def on_launch(
        self, thread: ThreadState, site: Site, begin_ns: int, own_ns: int, call: Any, output: Any
    ) -> None:
        # Asking an array whether it is ready costs a tenth of a tiny op. With nothing pending,
        # an eager op that ran inline does so again on the same types.
        if (
            output.aval is site.inline_out
            and not self._pending
            and thread is self._logged_thread
            and (site.inline_in is None or site.inline_in is _operand_type(call))
        ):
            self._launches += site.id, begin_ns, own_ns
            return
        self._watcher.leaves += site.leaves
        role = self._follow(Launch(site, begin_ns, output, False), begin_ns + own_ns)
        if role is Role.LAUNCH and site.eager and own_ns < _SURELY_INLINE_NS:
            operand = _operand_type(call)
            site.inline_in = None if operand is output.aval else operand
            site.inline_out = output.aval
        self._write(thread, site, role, begin_ns, begin_ns + own_ns, own_ns, -1)

    def on_event(
        self,
        thread: ThreadState,
        site: Site,
        role: Role,
        begin_ns: int,
        end_ns: int,
        own_ns: int,
        nbytes: int = -1,
        output: Any = None,
    ) -> None:
        first = False
        if role is Role.LAUNCH:
            self._watcher.leaves += site.leaves
            first = site in self._watcher.awaited
            self._watcher.awaited.discard(site)
            if site.fresh and not self._recording:
                self._unrecorded.add(site)
            site.fresh = False
        if output is not None:
            followed = self._follow(Launch(site, begin_ns, output, first), end_ns)
            role = followed if role is Role.LAUNCH else role
        elif self._in_flight.pending and role is not Role.COLLECT:
            # A collection can strike while its thread holds a lock that the watcher waits for.
            self._in_flight.release()
        self._write(thread, site, role, begin_ns, end_ns, own_ns, nbytes)

    def on_counter(self, thread: ThreadState, site: Site, value: float) -> None:
        if self._recording:
            with self._lock:
                self._counters.add(site.id, thread.index, perf_counter_ns(), value)
            self._read_samples()

    def on_thread_end(self, thread: ThreadState) -> None:
        self._run_queue.on_thread_end(thread)

    def on_step(self) -> None:
        begin, end = self.options.steps or (0, None)
        if self._step + 1 == end and self._recording:
            self.drain()
        elif self._step + 1 == begin:
            self._in_flight.drain()  # The window must not wait for the steps before it.
        with self._lock:
            now_ns = perf_counter_ns()
            if self._active and (self._recording or self._active[-1] > self._step_begin_ns):
                self._steps.add(self._step, self._step_begin_ns, now_ns)
                if not self._steps.unlisted:
                    self._slow_steps.end_step(self._step, now_ns - self._step_begin_ns, now_ns)
            self._step, self._step_begin_ns = self._step + 1, now_ns
            if self._step == end:
                self.hold(_OUTSIDE_STEPS)
                self._step_begin_ns = perf_counter_ns()
            elif self._step == begin:
                self.release(_OUTSIDE_STEPS)

    def _restart(self) -> None:
        with self._lock:
            self._step, self._step_begin_ns = 0, perf_counter_ns()
            self._holds.discard(_OUTSIDE_STEPS)
            if self.options.steps and self.options.steps[0] > 0:
                self._holds.add(_OUTSIDE_STEPS)
            self._update()

    def _update(self) -> None:
        if self._recording == (recording := not self._holds):
            return
        if self._memory:
            self._memory.count(recording)
        if recording:
            while self._unrecorded:
                self._unrecorded.pop().fresh = True
            self._run_queue.count(True)
            self._watcher.enable(True)
            self._lines.count(True)
            self._active.append(perf_counter_ns())
        else:
            self._active.append(perf_counter_ns())
            self._lines.count(False)
            self._watcher.enable(False)
            self._run_queue.count(False)
        self._recording = recording
        self._logged_thread = self._thread if recording else None

    def _write(self, thread: ThreadState, site: Site, role: Role, *numbers: int) -> None:
        if self._recording:
            self._log.events += _pack_event(site.id, thread.index, role, *numbers)
            if thread is self._thread:
                self._slow_steps.recent[site] += numbers[2]

    def _follow(self, launch: Launch, returned_ns: int) -> Role:
        """Watch a launch until it finishes, and return whether it had when its call returned."""
        if is_ready(launch.output) is False:
            self._in_flight.release()
            if self._hub.result_readers:
                launch = launch._replace(output=WeakOutput(launch.output))
            self._in_flight.add(launch)
            if self._watcher.asleep:
                self._watcher.wake()
            return Role.QUEUED
        if perf_counter_ns() - returned_ns > _SURELY_INLINE_NS:
            # It may have run on another thread while this one had no core to ask with.
            self._in_flight.note_finished(launch)
            return Role.QUEUED
        return Role.LAUNCH

    def _read_samples(self) -> None:
        thread = self._hub.local.thread
        with self._lock:
            thread.callbacks += 1  # These reads are not the user's syncs.
            try:
                self._counters.read_ready()
            finally:
                thread.callbacks -= 1

    def _open_events(self, end_ns: int) -> log.Rows:
        """Return the spans that are open, and what the profiled thread stands in, so far."""
        events = [
            (site.id, thread.index, Role.TIMELESS, begin_ns)
            for thread, site, begin_ns in list(self._hub.open_spans.values())
        ]
        if self._recording and (site := self._thread.open) is not None:
            role = Role.PHASE if site.kind is Kind.COMPILE else Role.WAIT
            begin_ns = max(self._thread.ended_ns, self._lines.left_ns, self._active[-1])
            events.append((site.id, self._thread.index, role, begin_ns))
        packed = (_pack_event(*e, end_ns, end_ns - e[-1], -1) for e in events if e[-1] < end_ns)
        return log.decode_events(b"".join(packed))

    def _fold(self, rows: log.Rows) -> None:
        parts = split(rows, self._hub.sites, Measured())
        self._folded.add(rows, parts, self._thread.index)
        self._steps.fold(rows, parts, self._thread.index)

    def _notes(self) -> list[str]:
        if self.options.steps and self._step < self.options.steps[1]:
            return [
                f"steps={self.options.steps} asks for more than the {self._step} steps that "
                "ended. nbprof.step() ends a step, and so does jax.profiler.StepTraceAnnotation."
            ]
        return []


def _operand_type(call: tuple[Any, ...]) -> object:
    return getattr(call[1], "aval", None) if len(call) > 1 else None


def _wait_for_earlier_work() -> None:
    """Let the work of earlier cells finish, so that this one is not blamed for it."""
    if "jax" in sys.modules:
        with contextlib.suppress(jax_internals.MissingName):
            for client in jax_internals.started_backends():
                for one in client.live_arrays():
                    with contextlib.suppress(RuntimeError):
                        if is_ready(one) is False:
                            wait_quietly(one)
