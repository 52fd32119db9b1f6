"""How long each thread was ready to run but had no core, from Linux's scheduler statistics."""

import os
import threading
import time
from dataclasses import dataclass, field, replace
from time import perf_counter_ns
from typing import NamedTuple

from nbprof._attribute.recording import Recording
from nbprof._interrupts import ignoring
from nbprof._record import ticker
from nbprof._record.collector import Collector
from nbprof._record.log import ThreadLog

# A reading costs 35 µs a thread, so a loop of pauses gets only some.
FREE_NS, READING_SHARE = 30_000_000, 0.02
MAX_THREADS = 2000

_MAX_FILE_BYTES = 100_000  # The lines of about a thousand cores.
_TASKS = "/proc/self/task"


class ThreadTimes(NamedTuple):
    name: str
    running_ns: float
    run_queue_ns: float
    held_up_ns: float = 0  # The most of that which other processes can explain.


@dataclass(frozen=True)
class _Totals:
    """It is replaced as a whole, so that an interrupt or a reader never sees half a reading."""

    is_counting: bool = False
    switched_ns: int = 0
    read_ns: int = 0
    unbooked_ns: int = 0  # Counted since the latest reading.
    latest: dict[int, ThreadTimes] = field(default_factory=dict)
    latest_others_ns: int = 0
    sums: dict[int, ThreadTimes] = field(default_factory=dict)
    others_ns: float = 0  # The CPU time of other processes.


class RunQueue(Collector):
    """Adds up the differences between readings, taken as a session pauses and resumes."""

    def __init__(self) -> None:
        self._start_ns, self._spent_ns = perf_counter_ns(), 0
        self._totals = _Totals(switched_ns=self._start_ns, read_ns=self._start_ns)
        self._ended: dict[int, ThreadTimes] = {}  # Threads that have, since the latest reading.

    def switch(self, is_recording: bool) -> None:
        totals = self._switched(self._totals, is_recording)
        if self._spent_ns <= FREE_NS + READING_SHARE * (totals.switched_ns - self._start_ns):
            began_ns, ended, self._ended = time.thread_time_ns(), self._ended, {}
            totals = _with_reading(totals, ended)
            self._spent_ns += time.thread_time_ns() - began_ns
        self._totals = totals

    def on_thread_end(self, log: ThreadLog) -> None:
        task = log.thread.native_id
        if len(self._ended) < MAX_THREADS and (times := _times_of(task)):
            self._ended[task] = times._replace(name=log.name)

    def reset(self) -> None:
        self._totals = replace(self._totals, sums={}, others_ns=0, unbooked_ns=0)

    def read(self, recording: Recording, *, in_background: bool) -> None:
        recording.add_rows("threads", (times._asdict() for times in self.threads()))

    def threads(self) -> list[ThreadTimes]:
        totals = self._totals
        if totals.is_counting or totals.unbooked_ns:
            totals = _with_reading(self._switched(totals, totals.is_counting), self._ended.copy())
        waited_ns = sum(times.run_queue_ns for times in totals.sums.values())
        theirs = min(max(totals.others_ns, 0) / max(waited_ns, 1), 1)
        return [one._replace(held_up_ns=one.run_queue_ns * theirs) for one in totals.sums.values()]

    @staticmethod
    def _switched(totals: _Totals, is_counting: bool) -> _Totals:
        now_ns = perf_counter_ns()
        unbooked_ns = totals.unbooked_ns + (now_ns - totals.switched_ns) * totals.is_counting
        return replace(totals, is_counting=is_counting, switched_ns=now_ns, unbooked_ns=unbooked_ns)


def _with_reading(totals: _Totals, ended: dict[int, ThreadTimes]) -> _Totals:
    # Where a reading was left out, the counted time gets its share of the difference.
    share = min(totals.unbooked_ns / max(totals.switched_ns - totals.read_ns, 1), 1)
    alive, others_ns, sums = _read_threads(), _others_cpu_ns(), dict(totals.sums)
    # `threading.enumerate` takes a lock, which an interrupt can leave held on Python 3.14.
    threads = list(vars(threading)["_active"].values())
    names = {thread.native_id: thread.name for thread in threads}
    names |= {task: times.name for task, times in ended.items()}
    for task, (_, ran_ns, waited_ns, _) in (ended | alive).items() if share else ():
        before = totals.latest.get(task)
        if before is not None and before.running_ns <= ran_ns:  # Else its id is a new thread's.
            ran_ns, waited_ns = ran_ns - before.running_ns, max(waited_ns - before.run_queue_ns, 0)
        if (ran_ns or waited_ns) and (task in sums or len(sums) < MAX_THREADS):
            so_far = sums.get(task) or ThreadTimes(names.get(task) or _name_of(task), 0, 0)
            sums[task] = so_far._replace(
                running_ns=so_far.running_ns + share * ran_ns,
                run_queue_ns=so_far.run_queue_ns + share * waited_ns,
            )
    all_others_ns = totals.others_ns + share * (others_ns - totals.latest_others_ns)
    now_ns = perf_counter_ns()
    return _Totals(totals.is_counting, now_ns, now_ns, 0, alive, others_ns, sums, all_others_ns)


def _read_threads() -> dict[int, ThreadTimes]:
    with ignoring(OSError):
        tasks = set(map(int, os.listdir(_TASKS))).difference(list(ticker.running))
        return {task: times for task in sorted(tasks) if (times := _times_of(task))}
    return {}


def _times_of(task: int) -> ThreadTimes | None:
    fields = _content(f"{_TASKS}/{task}/schedstat").split()
    return ThreadTimes("", int(fields[0]), int(fields[1])) if len(fields) >= 2 else None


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
    # Not with `open`, whose file would warn if an interrupt left it unclosed.
    with ignoring(OSError):  # This is not Linux, or the thread has just ended.
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, _MAX_FILE_BYTES).decode(errors="replace")
        finally:
            os.close(descriptor)
    return ""
