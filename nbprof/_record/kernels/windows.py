"""Opens and closes the windows in which XLA's tracer records kernels.

A window opens on the launching thread, before a program's first run, and again as the budget
allows. How it closes depends on the device:

- On the CPU a background thread closes it, since the tracer can slow a compiled loop 30 times
  while the launching thread stands inside one call. That thread reads only numbers.
- On an accelerator a launching thread closes it, after the devices have drained (`draining.py`).
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from time import perf_counter_ns, sleep
from typing import Any

from nbprof._attribute.recording import CLOCK_MARK, MARKS, Recording, Window
from nbprof._interrupts import Claim, is_interrupt
from nbprof._jax import context, names, tracer
from nbprof._jax.calls import Call, Handler, Topic
from nbprof._jax.threads import local
from nbprof._jax.tracer import StartFailure, Tracer
from nbprof._record.calls import Calls
from nbprof._record.collector import Collector
from nbprof._record.kernels import draining, program_ids
from nbprof._record.kernels.budget import FIRST_BYTES, MAX_BYTES, SPLIT_BYTES, Budget
from nbprof._record.kernels.draining import Drain, LeftOpen, Patience
from nbprof._record.kernels.follow_ups import ENOUGH_BYTES, GLANCES_S, FollowUps
from nbprof._record.kernels.gauge import RECHECK_S, Gauge
from nbprof._record.launches import ALWAYS, Launches
from nbprof._record.log import ThreadLog
from nbprof._record.session import Session
from nbprof._record.sites import Site
from nbprof._record.ticker import Ticker

FIRST_RUN_BYTES = 80_000  # For a program not yet seen, whatever is left.
COMPILE_BYTES = 15_000  # What a compile writes to the trace, which is not held against it.
MAX_CREDITED_COMPILES = 500
MAX_DEBT_BYTES = 16_000_000
MAX_FIRST_RUNS = 200  # Of one name, on credit.
MAX_STRANDED_BYTES = 8_000_000
PAGE_BYTES_PER_BYTE = 150  # Fresh memory that costs as much time as one traced byte.
LEAVES_PER_TINY_OP = 4
TINY_OPS_PRICE = 12
MAX_TINY_OPS = 60  # In one window. Each costs 40 µs, and they are all alike.
TINY_TICK_NS = 300_000
LOOK_S = 0.001
RARE_LOOK_S = 0.005
IDLE_S = 0.05
# How long to wait for the background thread, which may be closing a window.
HOOK_PATIENCE_S = 2.0
READ_PATIENCE_S = 120.0
# How long to wait for an accelerator: for its next launch to finish, and in all at the end.
LAUNCH_PATIENCE_S = 2.0
STOP_PATIENCE_S = 5.0
_RETRY_GAP_NS = 10_000_000_000

_USERS_TRACE = "XLA has one tracer, so no kernels were seen while your own jax.profiler trace ran."
_LEFT_OPEN = (
    "The device's tracer can be stopped only by a thread that launches, once the device is idle. "
    "That was not so at the end, so the last kernels are missing. It stops at a later call."
)
_STILL_OPEN = "No kernels were seen while the device was busy with the work of an earlier profile."


class Windows(Collector):
    def __init__(
        self,
        session: Session,
        calls: Calls,
        launches: Launches,
        *,
        everything: bool,
        split: bool = False,
    ):
        self._session, self._launches = session, launches
        self._budget = Budget(
            unlimited=everything, first_bytes=SPLIT_BYTES if split else FIRST_BYTES
        )
        self._windows: list[Window] = []
        self._tracer: Tracer | None = None
        self._drain: Drain | None = None  # Only for an accelerator.
        self._question: program_ids.Question | None = None  # Put to the open window.
        self._retry_ns, self._retry_gap_ns = 0, _RETRY_GAP_NS
        self._claim = Claim()  # On the tracer, the gauge and the budget.
        self._ticker = Ticker("nbprof-tracer", self._watch, self._give_up)
        self._is_usable, self._is_enabled, self._is_stopped = True, False, False
        self._users_openings = 0
        self._marks_ns: list[tuple[int, int]] = []
        self._first_runs: Counter[str] = Counter()
        self._compiles = self._opened_ns = 0
        self._bytes_per_leaf, self._bytes_per_ns = 120.0, 0.02
        self._gauge = Gauge(self._bytes_per_ns)
        self._first_run_from = 0.0  # The gauge's reading when the latest first run began.
        self._withheld = 0.0  # Of the credit, from the latest first run.
        self._may_look_again = False  # Once for each first run, if the gauge was wrong.
        self._leaves_at_open = self._leaves_at_look = self._tiny_ops_at_open = 0
        self._follow_ups = FollowUps()
        self._first_run_bytes = FIRST_RUN_BYTES
        calls.on_new_program.append(self._before_first_run)

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.OPEN_TRACER: self._step_aside}

    def start(self) -> None:
        self._ticker.start()

    def switch(self, is_recording: bool) -> None:
        self._is_enabled = is_recording
        if self._is_open:
            self._ticker.wake()

    def tick(self, log: ThreadLog) -> None:
        if self._tracer is None:
            return
        if not self._budget.has_accelerator:
            self._steer_on_cpu(log)
        elif self._is_launching():
            self._steer_on_accelerator(log)

    def reset(self) -> None:
        self._close_here(READ_PATIENCE_S)
        self._windows = []
        self._budget.reset()

    def read(self, recording: Recording, *, in_background: bool) -> None:
        if not (in_background and self._budget.has_accelerator):
            self._close_here(READ_PATIENCE_S)
        recording.windows, recording.is_traced = self._windows[:], self._is_usable

    def stop(self) -> None:
        # This is repeated after an interrupt, which asks not to wait any longer.
        patience_s = draining.MARKER_PATIENCE_S if self._is_stopped else STOP_PATIENCE_S
        self._is_enabled, self._is_stopped = False, True
        self._ticker.stop(patience_s=0)
        if self._drain is None:
            self._close_here(READ_PATIENCE_S)
        else:
            self._close_for_good(patience_s)
        self._ticker.stop()

    def abandon(self) -> None:
        _abandoned.append(self._tracer)  # Its destructor would wait for threads that are gone.
        self._tracer, self._is_usable = None, False

    @property
    def _is_open(self) -> bool:
        return self._tracer is not None and self._tracer.is_open

    def _is_launching(self) -> bool:
        logs = [log for log in self._logs() if log.calls] + [self._session.logs.profiled]
        return any(log.thread is local.thread for log in logs)

    def _steer_on_accelerator(self, log: ThreadLog) -> None:
        if not self._is_open:
            if self._may_reopen():
                begin_ns = perf_counter_ns()
                self._do(self._open)
                self._session.excuse(log, begin_ns)
            return
        is_due = not self._is_enabled or self._counted_bytes() > self._allowance()
        if is_due and perf_counter_ns() >= self._retry_ns:
            self._close_here(0)
            if self._is_open:  # The device may be waiting for this thread, which would stall again.
                self._retry_ns = perf_counter_ns() + self._retry_gap_ns
                self._retry_gap_ns *= 2
            else:
                self._retry_gap_ns = _RETRY_GAP_NS

    def _steer_on_cpu(self, log: ThreadLog) -> None:
        """Among tiny ops the background thread gets the GIL too late, so they close it here."""
        if not self._is_open and self._may_reopen() and self._do(self._open):
            self._ticker.wake()
        if self._is_open and not self._budget.unlimited:
            tiny_ops = self._tiny_ops() - self._tiny_ops_at_open
            is_full = tiny_ops >= MAX_TINY_OPS or self._counted_bytes() > self._allowance()
            if tiny_ops and is_full and not self._launches.first_runs:
                self._close_here(0)
            elif not self._launches.pending:
                log.due_ns = min(log.due_ns, perf_counter_ns() + TINY_TICK_NS)

    def _before_first_run(self, site: Site, executable: Any) -> None:
        if executable is not None and self._compiles < MAX_CREDITED_COMPILES:
            self._compiles += 1
            self._budget.spent -= COMPILE_BYTES
        elif site.is_fresh or executable is not None:
            # In a recursion every call has a new stack, though it runs the same few programs.
            self._first_runs[site.name if len(self._first_runs) < 10_000 else ""] += 1
            if self._first_runs[site.name] > MAX_FIRST_RUNS and self._budget.credit() <= 0:
                return
        # Starting an accelerator's tracer once can use up the credit of minutes.
        is_owed = executable is not None and self._drain is not None and not self._budget.unlimited
        is_affordable = is_owed or self._budget.credit() > -MAX_DEBT_BYTES
        if self._is_usable and self._is_enabled and is_affordable:
            # First, so that the background thread does not close a window that is open just now.
            self._launches.first_runs.add(site.id)
            self._first_run_from, self._first_run_bytes = self._gauge.bytes, FIRST_RUN_BYTES
            self._withheld = self._budget.surplus(self._gauge.bytes * self._is_open)
            self._follow_ups = FollowUps()
            self._may_look_again = True
            if self._do(self._open, HOOK_PATIENCE_S) and self._is_open:
                self._session.logs.of(local.thread).due_ns = 0
                self._gauge.hurry()
                self._ticker.wake()
            else:
                self._launches.first_runs.discard(site.id)

    def _step_aside(self, call: Call) -> Iterator[None]:
        """A trace of the user's own that starts inside ours raises, and breaks later ones too."""
        self._users_openings += 1
        try:
            if self._drain is not None:
                self._close_when_idle(Patience(draining.USERS_TRACE_PATIENCE_S))
            else:
                self._close_here(READ_PATIENCE_S)
            if self._tracer is not None:
                self._session.notes.add(_USERS_TRACE)
            yield
        finally:
            self._users_openings -= 1

    def _do(self, work: Callable[[], object], patience_s: float = 0) -> bool:
        try:
            return self._claim.run(work, patience_s=patience_s)
        except Exception as error:
            self._give_up(error)
            return False
        finally:
            if self._is_stopped and self._is_open:  # A signal handler has stopped the session.
                if self._drain is None:
                    self._claim.run(self._close)
                else:
                    self._close_for_good(STOP_PATIENCE_S)

    def _give_up(self, error: Exception) -> None:
        if is_interrupt(error):
            raise error
        self._is_usable = False
        reason = names.explain(error)
        if isinstance(error, StartFailure):
            reason = f"the device's tracer failed to start, with {str(error)[:500]!r}"
        self._session.notes.add(f"Kernels are not recorded: {reason}.")

    def _close_here(self, patience_s: float) -> None:
        if self._drain is None:
            begin_ns = perf_counter_ns()
            self._do(self._close, patience_s)
            self._excuse(begin_ns)
        elif self._is_launching():
            patience = Patience(LAUNCH_PATIENCE_S, lambda: self._launches.finished_leaves)
            self._close_when_idle(patience, may_queue=patience_s > 0)

    def _close_when_idle(self, patience: Patience, *, may_queue: bool = True) -> None:
        """With `may_queue`, wait for another thread that is closing the window already."""
        if not self._is_open or (drain := self._drain) is None:
            return

        def is_idle() -> bool:
            return self._launches.have_finished(drain.is_idle) and drain.is_idle()

        def close() -> None:
            self._launches.drain_patiently(drain.is_idle, patience.sleep)
            begin_ns = perf_counter_ns()
            if self._is_open and patience.wait_for(is_idle):
                try:
                    self._claim.run(self._close, patience_s=HOOK_PATIENCE_S)
                except Exception as error:
                    self._give_up(error)
            self._excuse(begin_ns)

        drain.alone(close, patience.seconds if may_queue else 0)

    def _close_for_good(self, patience_s: float) -> None:
        if self._is_launching():
            self._close_when_idle(Patience(patience_s))
        if self._drain is not None and (window := self._tracer) is not None and window.is_open:
            self._session.notes.add(_LEFT_OPEN)
            LeftOpen(window, self._drain).start()
            self._tracer = None

    def _excuse(self, begin_ns: int) -> None:
        if local.thread is (log := self._session.logs.profiled).thread:
            if local.thread.busy == 1:
                self._session.excuse(log, begin_ns)
        else:
            self._excuse_elsewhere(begin_ns)

    def _excuse_elsewhere(self, begin_ns: int) -> None:
        """An accelerator's tracer holds up the profiled thread, whichever thread steers it."""
        active, profiled = self._session.active, self._session.logs.profiled.thread
        is_held_up = local.thread is not profiled and self._drain is not None
        if is_held_up and active.is_recording and begin_ns >= active.latest_edge_ns:
            try:
                active.switch(False, begin_ns)
            finally:
                active.switch(self._is_enabled)

    def _open(self) -> None:
        begin_ns = perf_counter_ns()
        if not self._is_enabled:
            return
        if self._tracer is None:
            if not (platforms := set(map(tracer.platform_of, context.started_backends()))):
                return
            self._budget.has_accelerator = platforms != {"cpu"}
            self._drain = Drain() if self._budget.has_accelerator else None
            self._tracer = Tracer()
        if self._tracer.is_open or self._users_openings:
            return
        if self._drain is not None and not self._windows:
            question = program_ids.Question()
            self._question = question if question.is_worth_asking else None
        opening_ns, self._marks_ns = perf_counter_ns(), []
        if not self._tracer.open(with_programs=self._question is not None):
            self._session.notes.add(_STILL_OPEN if draining.left_open else _USERS_TRACE)
            return
        self._launches.traced_until_ns, self._opened_ns = ALWAYS, perf_counter_ns()
        self._marks_ns = self._mark_clock(self._tracer)
        self._budget.pay_for_tracer(perf_counter_ns() - opening_ns, opening=True)
        self._gauge, self._first_run_from = Gauge(self._bytes_per_ns), 0
        self._leaves_at_open, self._tiny_ops_at_open = self._leaves(), self._tiny_ops()
        self._excuse_elsewhere(begin_ns)

    def _close(self) -> int:
        """Return the size of the window, or 0 if there was none."""
        if (open_one := self._tracer) is None or not open_one.is_open:
            return 0
        leaves = self._leaves() - self._leaves_at_open
        tiny_leaves = LEAVES_PER_TINY_OP * (self._tiny_ops() - self._tiny_ops_at_open)
        self._launches.traced_until_ns = closing_ns = perf_counter_ns()
        window = Window(self._marks_ns + self._mark_clock(open_one), open_one.close())
        if (question := self._question) is not None:
            self._question, closing_ns = None, perf_counter_ns()  # The budget is not to pay for it.
            window = window._replace(xspace=question.take_answer(window.xspace))
        if len(window.marks_ns) != 2 * MARKS:
            return 0  # An interrupt has cut its opening short.
        self._windows.append(window)
        size = len(window.xspace)
        self._budget.pay_for_tracer(perf_counter_ns() - closing_ns, opening=False)
        # Another look at a long run of tiny ops tells little, and costs them the most.
        is_repeat = tiny_leaves > 0.8 * leaves > 50
        self._budget.spent += size * (TINY_OPS_PRICE if is_repeat else 1)
        self._bytes_per_ns = max(size / (window.close_ns - window.open_ns + 1), 0.0005)
        if leaves > 50:
            self._bytes_per_leaf = min(max(size / leaves, 50), 2000)
        return size

    @staticmethod
    def _mark_clock(open_one: Tracer) -> list[tuple[int, int]]:
        # Several, since this thread may lose its core around any one of them.
        return [open_one.mark(CLOCK_MARK) for _ in range(MARKS)]

    def _may_reopen(self) -> bool:
        return self._is_usable and self._is_enabled and self._budget.allows_reopening()

    def _tiny_ops(self) -> int:
        return sum(log.short_rows + len(log.shortcuts.records) // 3 for log in self._logs())

    def _leaves(self) -> int:
        """Return the arrays of the launches that have finished, a measure of their events.

        An accelerator's window holds the launches that are made in it, however deep its queue is.
        """
        queued = self._launches.unfinished_leaves() if self._drain else 0
        return self._launches.finished_leaves + queued + LEAVES_PER_TINY_OP * self._tiny_ops()

    def _logs(self) -> list[ThreadLog]:
        return self._session.logs.all[:]

    def _counted_bytes(self) -> float:
        return (self._leaves() - self._leaves_at_open) * self._bytes_per_leaf

    def _allowance(self) -> float:
        credit = self._budget.for_window()
        if self._launches.first_runs:
            return max(credit - self._withheld, self._first_run_from) + self._first_run_bytes
        return credit

    def _watch(self) -> float:
        """One look by the background thread. It returns how long to sleep."""
        if self._tracer is None or self._budget.has_accelerator:
            return 1
        is_first_run = bool(self._launches.first_runs)
        if self._is_open:
            is_running = self._look()
            self._claim.run(self._close_if_full)
            if self._is_open:
                return self._pause_s(is_running)
        elif self._is_usable and self._is_enabled:
            if is_first_run and self._follow_ups.wait_s() <= 0:
                self._claim.run(self._follow_up)
            elif not is_first_run and self._may_reopen():
                self._claim.run(self._open)
            if self._is_open:
                return RECHECK_S
        if is_first_run:
            return min(max(self._follow_ups.wait_s(), LOOK_S), IDLE_S)
        # A thread that keeps launching opens the next window itself.
        leaves, self._leaves_at_look = self._leaves_at_look, self._leaves()
        return IDLE_S if leaves == self._leaves_at_look else 4 * IDLE_S

    def _follow_up(self) -> None:
        """Look at a long run again. A flood of kernels is closed before a gauge could tell."""
        if self._is_open or self._budget.credit() < -MAX_DEBT_BYTES:
            self._follow_ups.note(0)
            return
        for length_s in GLANCES_S:
            self._open()
            sleep(length_s)
            if (size := self._close()) >= ENOUGH_BYTES or not size:
                self._follow_ups.note(size)
                return
        if self._follow_ups.leaves_open(size):
            self._first_run_bytes, self._may_look_again = ENOUGH_BYTES, False
            self._open()
        else:
            self._follow_ups.note(size)

    def _pause_s(self, is_running: bool) -> float:
        """A look takes a core from the device, so look no sooner than the window can be full."""
        if self._gauge.rechecking:
            return RECHECK_S
        if is_running and self._launches.first_runs:
            return LOOK_S
        counted, open_s = self._counted_bytes(), (perf_counter_ns() - self._opened_ns) / 1e9
        left_s = open_s * (self._allowance() - counted) / counted if counted else open_s
        return min(max(left_s, RECHECK_S), RARE_LOOK_S)

    def _look(self) -> bool:
        """Have the gauge read, and return whether the device may be at work."""
        threads, leaves = [log.thread for log in self._logs()], self._leaves()
        is_launching, self._leaves_at_look = leaves != self._leaves_at_look, leaves
        in_call = any(thread.is_in_event and not thread.compiling for thread in threads)
        is_running = is_launching or in_call or bool(self._launches.pending)
        is_compiling, is_first = any(t.compiling for t in threads), bool(self._launches.first_runs)
        self._gauge.look(running=is_running, compiling=is_compiling, first_run=is_first)
        return is_running

    def _close_if_full(self) -> None:
        budget, gauge, allowance = self._budget, self._gauge, self._allowance()
        if is_first_run := bool(self._launches.first_runs):
            is_full = gauge.bytes > allowance
        else:
            is_full = max(gauge.bytes, self._counted_bytes()) > allowance
            if not budget.unlimited and gauge.stranded_bytes > MAX_STRANDED_BYTES:
                budget.spent += max(allowance, 0) + gauge.stranded_bytes / PAGE_BYTES_PER_BYTE
                is_full = True
        if not is_full and self._is_enabled and self._is_usable:
            return
        self._follow_ups.note_full()
        size = self._close()
        if is_first_run and self._was_false_alarm():
            self._may_look_again = False
            self._open()
            return
        if budget.unlimited and is_full:
            self._session.notes.add(
                f"Kernels were traced up to the limit of {MAX_BYTES // 10**6} MB."
            )
        self._follow_ups.note(size)

    def _was_false_alarm(self) -> bool:
        """Loading a program makes the heap grow like a flood of events, before its first kernel."""
        is_small = bool(self._windows) and len(self._windows[-1].xspace) < FIRST_RUN_BYTES / 2
        return is_small and self._may_look_again


_abandoned: list[object] = []
