"""Follows the launches whose work has not finished.

No background thread looks at them. The user's own threads ask which have finished, before and
after their calls and during their waits, and so learn whose work they were waiting for.
"""

import time
import weakref
from array import array
from collections import deque
from collections.abc import Callable, Mapping
from time import perf_counter_ns
from typing import Any

import numpy as np

from nbprof._attribute.recording import Recording
from nbprof._attribute.rows import Role
from nbprof._interrupts import ignoring
from nbprof._jax import arrays
from nbprof._jax.buffers import sharding_of
from nbprof._jax.calls import Call, Handler, Topic
from nbprof._jax.threads import local
from nbprof._model import Kind
from nbprof._record import earlier_work
from nbprof._record.collector import Collector
from nbprof._record.log import ThreadLog
from nbprof._record.running import MAX_ROWS, RunningLog
from nbprof._record.session import Session
from nbprof._record.sites import Site
from nbprof._record.step_ends import StepEnds

MAX_HELD_BYTES = 64_000_000  # Of results that the user may have dropped. Others are held weakly.
MAX_PENDING = 512
MAX_QUEUED = 32  # XLA holds a launch back while a device has this many.
DEEP_QUEUE = 4  # With this many launches of one site unfinished, the host is well ahead.
MAX_UNASKED = 15
MAX_UNASKED_IN_WINDOW = 3  # A window closes by the count of finished launches.
MARKER_GAP_NS = 3_000_000  # A marker takes about 30 µs.
ALWAYS = 1 << 62

_LONGEST_DISPATCH_NS = 5_000_000  # A longer call, with nothing queued ahead, ran its own work.
_SHORTEST_POLL_S, _LONGEST_POLL_S, _POLL_SHARE = 0.00002, 0.002, 0.03


class Launch:
    """One call, or several in a row from one site. The output is that of the last."""

    __slots__ = (
        "alias", "begin_ns", "is_marked", "nbytes", "output", "repeats", "seen_ns", "sharding",
        "site", "thread",
    )  # fmt: skip

    def __init__(self, site: Site, begin_ns: int, output: Any) -> None:
        self.site, self.begin_ns, self.thread = site, begin_ns, local.thread.ident
        self.output, self.sharding = weakref.ref(output), output.sharding
        self.alias: Any = None
        self.is_marked = False  # Its alias is the result of a marker that was queued after it.
        self.repeats: list[int] = []  # The begins of the further calls.
        self.nbytes = 0  # That the alias holds.
        self.seen_ns = begin_ns  # It is known to have been unfinished until then.

    def array(self) -> Any:
        return self.output() if self.alias is None else self.alias


class Launches(Collector):
    def __init__(self, session: Session) -> None:
        self._session = session
        self.pending: deque[Launch] = deque()
        # Those ahead of `pending` that cannot be asked: their result was donated or dropped.
        # They have finished once a later one has.
        self._lost: deque[Launch] = deque()
        self._lost_ns = self._asked_ns = self._marked_ns = self._held_bytes = 0
        self._has_stale = False  # The lost ones may have finished before the pending ones began.
        self._repeating = -1  # The id of a site whose next few calls need no questions.
        self._unasked = 0
        self._repeats: Launch | None = None  # It stands for those of them that have been made.
        # For the tracer's windows: the sites whose first run is under way, the arrays of the
        # finished launches, and until when a launch has to begin for a window to have seen it.
        self.first_runs: set[int] = set()
        self.finished_leaves = 0
        self.traced_until_ns = 0
        self._running, self._finished = RunningLog(), array("q")  # See `Recording`.
        self.step_ends = StepEnds()

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.LIVE_ARRAYS: _hide_aliases}

    def on_jax(self) -> None:
        if not earlier_work.wait():
            self._session.notes.add(earlier_work.STILL_RUNNING)

    def follow(self, site: Site, begin_ns: int, output: Any, *, may_have_waited: bool) -> bool:
        """Take note of a call that has just returned, and return whether its work goes on."""
        is_queued = arrays.is_ready(output) is False
        # Markers may take up half of the queue.
        if self.step_ends.pending and not may_have_waited and self._queued() >= MAX_QUEUED // 2 - 1:
            self.step_ends.look_after_full_queue(begin_ns)
        if self.pending:
            # A call that finds the queue full waits for the oldest launch, however quick it is.
            self.ask(waited=may_have_waited and (is_queued or self._queued() >= MAX_QUEUED))
        if not is_queued:
            if self._lost and self._lost_ns > begin_ns and not self.pending:
                self._finish(self._take_lost(keep=0))  # It has taken their results by donation.
            return False
        self._unasked = 0
        launch, nbytes = Launch(site, begin_ns, output), arrays.size_in_bytes(output)
        if not self.pending:
            self._held_bytes, self._has_stale = 0, self._lost_ns < begin_ns
        if self._held_bytes + nbytes <= MAX_HELD_BYTES:
            launch.alias, launch.nbytes = arrays.alias_of(output), nbytes
            self._held_bytes += nbytes
        self.pending.append(launch)
        if len(self.pending) > MAX_PENDING and self.pending and self._take(old := self.pending[0]):
            self._finish([old])
        latest = (queue := list(self.pending))[-DEEP_QUEUE:]
        if all(one.site is site for one in queue[:1] + latest) and site.kind is Kind.OP:
            is_deep = sum(1 + len(one.repeats) for one in latest) >= DEEP_QUEUE
            unasked = MAX_UNASKED_IN_WINDOW if self.traced_until_ns == ALWAYS else MAX_UNASKED
            self._repeating, self._unasked = site.id, unasked if is_deep else 0
            self._repeats = None
        return True

    def prepare(self, site: int) -> None:
        if site != self._repeating or not self._unasked:
            self.before_call(self._session.sites.all[site])

    def before_call(self, site: Site) -> None:
        """Come before a call, which may take the latest result by donation, or need its memory."""
        last = self.pending[-1] if self.pending else None
        if last and last.site is not site and (last.alias is None or site.may_donate):
            self._mark_end(last)
        self.ask()

    def follow_repeat(self, site: Site, begin_ns: int, output: Any) -> bool:
        """Take note of one more call in a deep queue of its like, or return False if it is not.

        The device has the cores and the caches meanwhile, so that asking costs about 0.1 ms.
        """
        if site.id != self._repeating or not self._unasked or not self.pending:
            return False
        last, self._unasked = self.pending[-1], self._unasked - 1
        if (sharding := sharding_of(output)) is not last.sharding and sharding != last.sharding:
            return False
        if last is not self._repeats:
            self._repeats = Launch(site, begin_ns, output)
            self.pending.append(self._repeats)
        else:
            last.output = weakref.ref(output)
            last.repeats.append(begin_ns)
        return True

    def ask(self, *, waited: bool = False) -> None:
        """Let go of the launches that have finished. With `waited`, the first did so just now."""
        first: list[Launch] = []  # One of these has run since the last look.
        finished: list[Launch] = []
        running, self._unasked = None, 0
        if self.step_ends.pending:
            self.step_ends.look(waited=waited)
        while running is None and (launch := self.pending[0] if self.pending else None):
            one = launch.array()
            if (is_ready := None if one is None else arrays.is_ready(one)) is None:
                if self._take(launch):
                    self._lost.append(launch)
                    self._lost_ns, self._has_stale = perf_counter_ns(), False
                    finished += self._take_lost(keep=MAX_QUEUED)
                continue
            first = first or ([launch] if self._has_stale else [*self._lost, launch])
            if not is_ready:
                running = launch
            elif self._take(launch):
                finished += [*self._take_lost(keep=0), launch]
        if first:
            # The device was busy throughout if work that was queued at the last look still waits.
            was_busy = running is not None and (
                running is first[-1]
                or (
                    running.begin_ns <= self._asked_ns
                    and all(launch.site is running.site for launch in finished)
                )
            )
            self._note_running(first, is_seen=waited or was_busy)
        self._finish(finished)

    def last_op(self) -> Launch | None:
        """Return the latest launch of a program that is not known to have finished."""
        for launches in (self.pending, self._lost):
            for launch in reversed(list(launches)):
                if launch.site.kind is Kind.OP:
                    return launch
        return None

    def note_finished_early(self, site: Site, begin_ns: int, end_ns: int) -> None:
        """Take note of a launch that had finished when it was first asked, after its call."""
        since_ns = max(self._asked_ns, begin_ns)
        has_run_alone = end_ns - since_ns > _LONGEST_DISPATCH_NS and not self._queued()
        if has_run_alone and self._session.active.is_recording:
            self._running.add([site.id], since_ns, end_ns, is_seen=True)
        self._note_finished(site, begin_ns, end_ns)

    def _note_finished(self, site: Site, begin_ns: int, seen_ns: int) -> None:
        self.finished_leaves += site.leaves
        self.first_runs.discard(site.id)
        if begin_ns <= self.traced_until_ns and len(self._finished) < 3 * MAX_ROWS:
            self._finished.extend((begin_ns, perf_counter_ns(), seen_ns))

    def wait_in_order(self, wanted: list[Any]) -> None:
        """Wait for the launches ahead of the unfinished arrays `wanted`, to see when each ends.

        This never takes longer than the wait for those arrays will, save for one short poll.
        """
        self.ask()
        launches, ids = list(self.pending), set(map(id, wanted))
        while launches and id(launches[-1].output()) not in ids:
            launches.pop()
        if launches and all(_runs_before(launch, launches[-1]) for launch in launches):
            self._wait_for_each(launches[:-1], then=launches[-1].site)
            self._wait_for_steps(until=launches[-1])
            return
        began_ns = perf_counter_ns()
        while self._has_several_ends() and arrays.is_ready(wanted[-1]) is False:
            pause_s = (perf_counter_ns() - began_ns) / 1e9 * _POLL_SHARE
            time.sleep(min(max(pause_s, _SHORTEST_POLL_S), _LONGEST_POLL_S))
            self.ask(waited=True)

    def drain(self) -> None:
        """Wait for all launched work, as a wait of the call that launched the last of it."""
        self._as_a_wait(self._wait_for_all)

    def drain_patiently(self, is_idle: Callable[[], bool], sleep: Callable[[], bool]) -> None:
        """Like `drain`, until `sleep` returns False. `is_idle` tells if nothing runs."""

        def poll() -> None:
            while not self.have_finished(is_idle) and sleep():
                pass

        self._as_a_wait(poll)

    def have_finished(self, is_idle: Callable[[], bool]) -> bool:
        self.ask(waited=True)
        if not self.pending and self._lost and is_idle():
            self._finish_lost()
        return not (self.pending or self._lost)

    def finished_before_ns(self) -> int:
        """All launches that began before this time are known to have finished. None is asked."""
        return min((one.begin_ns for one in [*self._lost, *self.pending]), default=ALWAYS)

    def unfinished_leaves(self) -> int:
        return sum(one.site.leaves * (1 + len(one.repeats)) for one in [*self._lost, *self.pending])

    def _as_a_wait(self, wait: Callable[[], None]) -> None:
        self.ask()
        if not (launches := [*self._lost, *self.pending]):
            return
        log = self._session.logs.of(local.thread)
        event = log.new_event(launches[-1].site, log.thread.call, perf_counter_ns())
        try:
            wait()
        finally:
            own_ns = log.end(event, end_ns := perf_counter_ns())
            log.write(event.site, Role.WAIT, event.begin_ns, end_ns, own_ns)

    def _wait_for_all(self) -> None:
        self._wait_for_each(list(self.pending), then=None)
        self._wait_for_steps(until=None)
        if last := self._lost[-1] if self._lost else None:
            with ignoring(Exception):
                arrays.wait_for_device(first_device(last))
            self._finish_lost()

    def _finish_lost(self) -> None:
        if lost := self._take_lost(keep=0):
            self._note_running(lost[-1:], is_seen=True)
            self._finish(lost)

    def tick(self, log: ThreadLog) -> None:
        self._unasked = 0

    def reset(self) -> None:
        self.drain()
        self._running, self._finished = RunningLog(), array("q")

    def read(self, recording: Recording, *, in_background: bool) -> None:
        finished, now_ns = self._finished[:], perf_counter_ns()
        if not in_background:
            for launch in [*self._lost, *self.pending]:
                for begin_ns in (launch.begin_ns, *launch.repeats):
                    finished.extend((begin_ns, now_ns, launch.seen_ns))
        recording.finished = np.array(finished, np.int64).reshape(-1, 3)
        recording.running = self._running.read()

    def stop(self) -> None:
        while launch := self.pending[0] if self.pending else None:
            if self._take(launch):
                self._lost.append(launch)

    def _mark_end(self, launch: Launch) -> None:
        """Queue a program that does nothing, to ask in place of a result that may not last.

        Else nothing would tell the time of this launch from that of the next.
        """
        begin_ns, one = perf_counter_ns(), launch.array()
        is_due = begin_ns > self._marked_ns + MARKER_GAP_NS or launch.site.id in self.first_runs
        if launch.is_marked or launch.site.kind is not Kind.OP or not is_due:
            return
        has_finished = one is not None and arrays.is_ready(one)
        if has_finished or local.thread.callbacks or self._queued() > MAX_QUEUED // 2:
            return
        launch.is_marked, self._marked_ns = True, begin_ns
        with ignoring(Exception):
            launch.alias = arrays.marker(first_device(launch))

    def _queued(self) -> int:
        return sum(1 + len(one.repeats) for one in [*self._lost, *self.pending])

    def _wait_for_each(self, launches: list[Launch], then: Site | None) -> None:
        following = [*(launch.site for launch in launches[1:]), then]
        for launch, next_site in zip(launches, following, strict=False):
            # Within a run of one site, only the last end is of interest.
            if launch.site is not next_site and (one := launch.array()) is not None:
                self._wait_for_steps(until=launch)
                arrays.wait_for(one)
                self.ask(waited=True)

    def _wait_for_steps(self, until: Launch | None) -> None:
        """Wait for the work of each step that ends no later than a launch, to see when it does."""

        def is_ahead(last: Launch) -> bool:
            return until is None or (last.begin_ns <= until.begin_ns and _runs_before(last, until))

        for _ in range(len(self.step_ends.pending)):
            if self.step_ends.wait_for_oldest(is_ahead):
                self.ask(waited=True)

    def _take(self, launch: Launch) -> bool:
        """Remove the oldest launch, unless another thread has just done so."""
        if self.pending and self.pending[0] is launch:  # Atomic with the next.
            del self.pending[0]
            launch.alias = None
            self._held_bytes -= launch.nbytes
            return True
        return False

    def _take_lost(self, *, keep: int) -> list[Launch]:
        taken = []
        while len(self._lost) > keep:
            if self._lost:  # Atomic with the next.
                taken.append(self._lost.popleft())
        return taken

    def _finish(self, launches: list[Launch]) -> None:
        for launch in launches:
            for begin_ns in (launch.begin_ns, *launch.repeats):
                self._note_finished(launch.site, begin_ns, launch.seen_ns)

    def _has_several_ends(self) -> bool:
        """Tell whether the unfinished work is of several sites or of several steps."""
        launches, ends = list(self.pending), list(self.step_ends.pending)
        has_later_step = bool(ends and launches) and ends[0].launch is not launches[-1]
        return has_later_step or len({launch.site for launch in launches}) > 1

    def _note_running(self, group: list[Launch], *, is_seen: bool) -> None:
        """Share the time since the last look among launches of which any may have had it."""
        now_ns = perf_counter_ns()
        since_ns, self._asked_ns = max(self._asked_ns, group[0].begin_ns), now_ns
        if is_seen:
            for one in group:
                one.seen_ns = now_ns
        if self._session.active.is_recording:
            sites = dict.fromkeys([one.site.id for one in group])
            self._running.add(sites, since_ns, now_ns, is_seen=is_seen)


def _runs_before(launch: Launch, later: Launch) -> bool:
    """A device runs the programs that one thread gives it in order. Transfers go their own way."""
    return (
        launch.site.kind is Kind.OP
        and launch.thread == later.thread
        and launch.sharding.device_set == later.sharding.device_set
    )


def first_device(launch: Launch) -> Any:
    return min(launch.sharding.addressable_devices, key=lambda device: device.id)


def _hide_aliases(call: Call) -> Any:
    yield
    if type(call.result) is list:
        call.result[:] = arrays.without_aliases(call.result)
