"""Watches the device: polls the launches in flight, and opens and closes the tracer's windows."""

import sys
from collections import Counter
from time import perf_counter_ns
from typing import Any

from nbprof._capture import jax_internals
from nbprof._capture.in_flight import InFlight
from nbprof._capture.kernels.budget import MAX_BYTES, Budget
from nbprof._capture.kernels.gauge import RECHECK_S, Gauge
from nbprof._capture.kernels.session import Session, Window
from nbprof._capture.log import EventLog
from nbprof._capture.patches import Patches
from nbprof._capture.ticker import Ticker
from nbprof._events import NEVER, Hub, Site
from nbprof._model import Kind

FIRST_RUN_BYTES = 80_000  # For a program not yet seen, whatever is left.
COMPILE_BYTES = 15_000  # What a compile writes to the trace, which is not held against it.
MAX_DEBT_BYTES = 16_000_000
MAX_FIRST_RUNS = 200  # Of one name, on credit.
MAX_STRANDED_BYTES = 8_000_000
PAGE_BYTES_PER_BYTE = 150  # Fresh memory that costs as much time as one traced byte.
FOLLOW_UP_NS = 40_000_000
LEAVES_PER_TINY_OP = 4
STORM_PRICE = 4
MAX_EXECUTABLES = 500
POLL_S = 0.002
MESH_POLL_S = 0.01
IDLE_S = 0.05
_GPUS = ("gpu", "cuda", "rocm")


class Watcher:
    def __init__(self, hub: Hub, in_flight: InFlight, log: EventLog, setting: str) -> None:
        self.windows: list[Window] = []
        self.executables: dict[int, Any] = {}
        self.awaited: set[Site] = set()  # Sites in a call that no window has seen yet.
        self.leaves = 0  # Of the launches so far, bar short records: a measure of their events.
        self.asleep = False
        self.usable = setting != "off"
        self._hub, self._in_flight, self._log = hub, in_flight, log
        self._budget = Budget(unlimited=setting == "all")
        self._session: Session | None = None
        self._patches = Patches()
        self._ticker = Ticker("nbprof-device", self._tick, self._give_up)
        self._enabled = False
        self._first_runs: Counter[str] = Counter()
        self._bytes_per_leaf, self._bytes_per_ns = 120.0, 0.02
        self._gauge = Gauge(self._bytes_per_ns)
        self._first_run_from = 0.0  # The gauge's reading when the latest first run began.
        self._leaves_at_open = self._leaves_at_tick = self._queued_ns = 0
        self._short_records_at_open = 0
        self._follow_up_ns, self._follow_up_gap_ns = NEVER, FOLLOW_UP_NS

    def start(self) -> None:
        self._ticker.start()

    def stop(self) -> None:
        try:
            self._enabled = False
            self._ticker.stop()
            self.cut()
        finally:
            self._patches.undo()

    def enable(self, enabled: bool) -> None:
        """Allow windows or forbid them. The watcher's thread closes one that is open."""
        self._enabled = enabled
        self.wake()

    def wake(self) -> None:
        self.asleep = False
        self._ticker.wake()

    def clear(self) -> None:
        self.cut()
        self.windows = []
        self._budget.reset()

    def expect(self, site: Site, executable: Any) -> None:
        """Have a window open for a launch that is about to be made."""
        if not self.usable:
            return
        if executable is not None:
            if id(executable) in self.executables and not site.fresh:
                return
            if id(executable) not in self.executables and len(self.executables) < MAX_EXECUTABLES:
                # Kept, or the program of a throwaway function is gone before it can be read.
                self.executables[id(executable)] = executable
                self._budget.spent -= COMPILE_BYTES
        self._first_runs[site.name] += 1
        # In a recursion every call has a new stack, though it runs the same few programs.
        is_kept = id(executable) in self.executables
        is_familiar = not is_kept and self._first_runs[site.name] > MAX_FIRST_RUNS
        if self._enabled and self._budget.credit() > (0 if is_familiar else -MAX_DEBT_BYTES):
            try:
                self._open_for(site)
            except Exception as error:
                self._give_up(error)

    def cut(self) -> None:
        """Close the open window, so that its kernels can be read."""
        if self._session is None:
            return
        with self._session.lock:
            if not self._session.is_open:
                return
            self._in_flight.release()
            leaves = self._finished_leaves() - self._leaves_at_open
            self._in_flight.traced_ns = closing_ns = perf_counter_ns()
            try:
                window = self._session.close()
            except Exception as error:
                self._give_up(error)
                return
            size = len(window.xspace)
            self.windows.append(window)
            self._budget.pay_for_tracer(perf_counter_ns() - closing_ns, opening=False)
            tiny = LEAVES_PER_TINY_OP * (self._log.short_records - self._short_records_at_open)
            # Another look at a storm of tiny ops tells little, and costs them the most.
            self._budget.spent += size * (
                STORM_PRICE if self.windows[1:] and tiny > 0.9 * leaves > 50 else 1
            )
            self._bytes_per_ns = max(size / (window.close_ns - window.open_ns + 1), 0.0005)
            if leaves > 50:
                self._bytes_per_leaf = min(max(size / leaves, 50), 2000)

    def _open_for(self, site: Site) -> None:
        # Awaited first, so that the watcher does not close a window that is open just now.
        self.awaited.add(site)
        self._first_run_from = self._gauge.bytes
        if not self._open():
            self.awaited.discard(site)
            return
        self._follow_up_gap_ns = FOLLOW_UP_NS
        self._gauge.hurry()
        if self.asleep:
            self.wake()

    def _open(self) -> bool:
        if self._session is None and not self._prepare():
            return False
        assert self._session is not None
        with self._session.lock:
            if self._session.is_open:
                return True
            self._in_flight.release()
            opening_ns = perf_counter_ns()
            if not self._session.open():
                self._note_users_trace()
                return False
            self._budget.pay_for_tracer(perf_counter_ns() - opening_ns, opening=True)
            self._in_flight.traced_ns = NEVER
            self._gauge, self._first_run_from = Gauge(self._bytes_per_ns), 0
            self._leaves_at_open = self._finished_leaves()
            self._short_records_at_open = self._log.short_records
            return True

    def _prepare(self) -> bool:
        backends = jax_internals.started_backends() if "jax" in sys.modules else []
        if not backends:
            return False
        self._budget.has_accelerator = any(backend.platform != "cpu" for backend in backends)
        if any(backend.platform in _GPUS for backend in backends):
            self._hub.note("While it runs, XLA's tracer turns CUDA graphs off, which can add time.")
        self._session = Session(self._patches, self._step_aside)
        return True

    def _step_aside(self) -> None:
        self.cut()
        self._note_users_trace()

    def _note_users_trace(self) -> None:
        self._hub.note(
            "XLA has one tracer, so no kernels were seen while your own jax.profiler trace ran."
        )

    def _give_up(self, error: Exception) -> None:
        missing = isinstance(error, jax_internals.MissingName)
        cause = f"this JAX has no {error}" if missing else f"nbprof failed with {error!r}"
        self.usable = False
        self._hub.note(f"Kernels are not recorded: {cause}.")

    def _finished_leaves(self) -> int:
        in_flight = sum(launch.site.leaves for launch in self._in_flight.launches())
        return self.leaves + LEAVES_PER_TINY_OP * self._log.short_records - in_flight

    def _tick(self) -> float:
        self.asleep = True
        self._log.seal()
        self._in_flight.poll()
        session, sleep_s = self._session, IDLE_S
        if session is not None and session.is_open:
            sleep_s = self._watch_window(session)
        elif session is not None and self.usable and self._enabled:
            following = perf_counter_ns() > self._follow_up_ns and self._first_run_goes_on()
            # The tracer of an accelerator sees only what is launched after it has started.
            following &= not self._budget.has_accelerator
            if (following or self._budget.allows_reopening()) and self._open():
                sleep_s = RECHECK_S
            elif self._first_run_goes_on():
                sleep_s = 2 * POLL_S
        if self._in_flight.pending:
            self._queued_ns = perf_counter_ns()
        # A launch that has to wake this thread pays for it, so stay up while launches keep coming.
        if perf_counter_ns() - self._queued_ns < IDLE_S * 1e9:
            sleep_s = min(sleep_s, POLL_S)
        if sleep_s <= POLL_S:
            self.asleep = False
            if not (session and session.is_open) and self._only_one_sharded_call_is_queued():
                return MESH_POLL_S
        return sleep_s

    def _only_one_sharded_call_is_queued(self) -> bool:
        """A poll then tells little, asks each device, and on the CPU takes a core from one."""
        if len(self._in_flight.pending) < 2:
            return False
        sites = {launch.site for launch in self._in_flight.launches()}
        return len(sites) == 1 and len(sites.pop().devices) > 1

    def _first_run_goes_on(self) -> bool:
        return any(launch.first for launch in self._in_flight.launches()) or any(
            thread.open in self.awaited for thread in self._hub.threads
        )

    def _watch_window(self, session: Session) -> float:
        kinds = {site.kind for thread in self._hub.threads if (site := thread.open) is not None}
        leaves = self._finished_leaves()
        launching, self._leaves_at_tick = leaves != self._leaves_at_tick, leaves
        running = launching or bool(self._in_flight.pending) or Kind.OP in kinds
        self._gauge.look(running=running, compiling=Kind.COMPILE in kinds)
        with session.lock:
            credit = self._budget.for_window()
            if first_run := self._first_run_goes_on():
                over = self._gauge.bytes > max(credit, self._first_run_from) + FIRST_RUN_BYTES
            else:
                counted = (leaves - self._leaves_at_open) * self._bytes_per_leaf
                over = max(self._gauge.bytes, counted) > credit
                if not self._budget.unlimited and self._gauge.stranded_bytes > MAX_STRANDED_BYTES:
                    self._budget.spent += (
                        max(credit, 0) + self._gauge.stranded_bytes / PAGE_BYTES_PER_BYTE
                    )
                    over = True
            if not over and self._enabled and self.usable:
                return (
                    RECHECK_S if self._gauge.rechecking else POLL_S / 2 if running else 2 * POLL_S
                )
            self.cut()
        if self._budget.unlimited and over:
            self._hub.note(f"Kernels were traced up to the limit of {MAX_BYTES // 10**6} MB.")
        # A long run is looked at again and again, ever more rarely: it may change what it does.
        self._follow_up_ns = perf_counter_ns() + self._follow_up_gap_ns if first_run else NEVER
        self._follow_up_gap_ns *= 2
        return 0
