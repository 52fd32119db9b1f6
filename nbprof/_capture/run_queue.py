"""How long each thread was ready to run but had no core, from Linux's scheduler statistics."""

import os
import threading
import time
from collections import defaultdict
from time import perf_counter_ns
from typing import NamedTuple

from nbprof._events import ThreadState
from nbprof._units import duration, percent

BUSY_SHARE = 0.25  # Of the time, which a thread has to have waited for a note.
BUSY_NS = 50_000_000
# A reading costs 35 µs a thread, so a loop of pauses gets only some.
FREE_NS, READING_SHARE = 30_000_000, 0.02

_TASKS = "/proc/self/task"

Times = tuple[int, int]
"""The nanoseconds that a thread has run, and those that it has waited to run."""


class ThreadTimes(NamedTuple):
    name: str
    running_ns: int
    run_queue_ns: int
    held_up_ns: int = 0  # The most of that which other processes can explain.


class RunQueue:
    """Adds up the differences between readings, taken as a capture pauses and resumes."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._latest: dict[int, Times] = {}
        self._ended: dict[int, Times] = {}  # Since the latest reading.
        self._names: dict[int, str] = {}
        self._latest_others_ns = 0
        self._counting = self._is_behind = False
        self._start_ns = self._read_ns = self._switched_ns = perf_counter_ns()
        self._spent_ns = self._unbooked_ns = 0
        self.clear()

    def clear(self) -> None:
        with self._lock:
            self._sums: defaultdict[int, list[float]] = defaultdict(lambda: [0, 0])
            self._counted_ns = self._unbooked_ns = 0
            self._others_ns = 0.0

    def count(self, counting: bool) -> None:
        """Choose whether time counts from here on."""
        with self._lock:
            self._switch(counting)
            budget_ns = FREE_NS + READING_SHARE * (self._switched_ns - self._start_ns)
            self._is_behind = self._spent_ns > budget_ns
            if not self._is_behind:
                self._read()

    def totals(self) -> tuple[list[ThreadTimes], list[str]]:
        """Return the threads that ran, and a note if other processes held one of them up."""
        with self._lock:
            if self._counting or self._is_behind:
                self._switch(self._counting)
                self._read()
            waited_ns = sum(waited for _, waited in self._sums.values())
            theirs = min(max(self._others_ns, 0) / max(waited_ns, 1), 1)
            threads = [
                ThreadTimes(self._names[task], round(ran), round(waited), round(waited * theirs))
                for task, (ran, waited) in self._sums.items()
                if not self._names[task].startswith("nbprof-")
            ]
            return threads, busy_notes(threads, self._counted_ns, self._others_ns)

    def on_thread_end(self, thread: ThreadState) -> None:
        if times := _times_of(thread.native_id):
            self._names.setdefault(thread.native_id, thread.name)
            self._ended[thread.native_id] = times

    def _switch(self, counting: bool) -> None:
        now_ns = perf_counter_ns()
        self._unbooked_ns += (now_ns - self._switched_ns) * self._counting
        self._counting, self._switched_ns = counting, now_ns

    def _read(self) -> None:
        # Where a reading was left out, the counted time gets its share of the difference.
        share = min(self._unbooked_ns / max(self._switched_ns - self._read_ns, 1), 1)
        began_ns, alive, others_ns = time.thread_time_ns(), _read_threads(), _others_cpu_ns()
        ended, self._ended = self._ended, {}
        if share:
            self._names |= {t.native_id or 0: t.name for t in threading.enumerate()}
            for task, (ran, waited) in (ended | alive).items():
                before = self._latest.get(task, (0, 0))
                before = before if before[0] <= ran else (0, 0)  # A new thread with an old id.
                if ran > before[0] or waited > before[1]:
                    self._names[task] = self._names.get(task) or _name_of(task)
                    self._sums[task][0] += share * (ran - before[0])
                    self._sums[task][1] += share * max(waited - before[1], 0)
            self._others_ns += share * (others_ns - self._latest_others_ns)
        self._latest, self._latest_others_ns = alive, others_ns
        self._counted_ns += self._unbooked_ns
        self._unbooked_ns, self._is_behind = 0, False
        self._read_ns = self._switched_ns = perf_counter_ns()
        self._spent_ns += time.thread_time_ns() - began_ns


def busy_notes(threads: list[ThreadTimes], wall_ns: int, others_ns: float) -> list[str]:
    """`others_ns` is the CPU time of other processes: our own threads may compete as well."""
    worst = max(threads, key=lambda thread: thread.run_queue_ns, default=None)
    waited_ns = min(worst.run_queue_ns, wall_ns) if worst else 0
    if not worst or waited_ns < max(BUSY_NS, BUSY_SHARE * wall_ns) or others_ns < waited_ns / 2:
        return []
    return [
        f"The machine was busy: the thread {worst.name} waited in the run queue for "
        f"{duration(waited_ns)}, {percent(waited_ns, wall_ns)} of the time, while other processes "
        "had the CPU. That wait is inside the times here, and is not the code's fault."
    ]


def _read_threads() -> dict[int, Times]:
    try:
        tasks = list(map(int, os.listdir(_TASKS)))
    except OSError:
        return {}
    return {task: times for task in tasks if (times := _times_of(task))}


def _times_of(task: int) -> Times | None:
    fields = _content(f"{_TASKS}/{task}/schedstat").split()
    return (int(fields[0]), int(fields[1])) if len(fields) >= 2 else None


def _name_of(task: int) -> str:
    return _content(f"{_TASKS}/{task}/comm").strip() or f"thread {task}"


def _others_cpu_ns() -> int:
    """Return the time that the cores which this process may use have given to others."""
    if not (text := _content("/proc/stat")):
        return 0
    ours, ticks = {f"cpu{core}" for core in os.sched_getaffinity(0)}, 0
    for name, *fields in map(str.split, text.partition("\nintr")[0].splitlines()):
        if name in ours:
            ticks += sum(map(int, fields[:3] + fields[5:8]))  # All but idle and iowait.
    return ticks * 10**9 // os.sysconf("SC_CLK_TCK") - time.process_time_ns()


def _content(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall().decode(errors="replace")
    except OSError:  # Not Linux, or the thread has just ended.
        return ""
