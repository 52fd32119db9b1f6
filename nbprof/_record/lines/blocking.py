"""Samples whether the profiled thread waits for another thread or process, such as a loader.

Such a wait grows when the rest of its loop gets quicker. A sleep or a read from a disk does not.
"""

import os
import sysconfig
import time
from collections import defaultdict

from nbprof._frames import RawFrames
from nbprof._jax.threads import ThreadState
from nbprof._record import system

MIN_WAITS = 3  # Fewer may be a loader's start, or the end of a thread.

_MOMENT_S = 20e-6
_WAITING_MODULES = tuple(
    os.path.join(sysconfig.get_path("stdlib"), *name.split("/"))
    for name in ("threading.py", "queue.py", "selectors.py", "multiprocessing/", "subprocess.py")
)


class _Samples:
    __slots__ = ("blocked", "every", "progress", "waits")

    def __init__(self) -> None:
        self.blocked = self.every = self.waits = 0
        self.progress = -1  # Of the thread's log, at the latest wait.


class Blocking:
    """The profiled thread makes it, and the sampler's thread changes it."""

    def __init__(self, thread: ThreadState) -> None:
        self._task, self._has_stood_still = thread.native_id, False
        self._looked_ns, self._cpu_ns = time.perf_counter_ns(), system.cpu_ns(self._task)
        self.reset()

    def reset(self) -> None:
        self._samples: defaultdict[int, _Samples] = defaultdict(_Samples)

    def share(self, path: int) -> float:
        """Return how much of a line's Python time went to repeated waits."""
        samples = self._samples.get(path)
        return samples.blocked / samples.every if samples and samples.waits >= MIN_WAITS else 0

    def has_been_busy(self) -> bool:
        """Tell whether the thread has hardly left its core since the last look."""
        now_ns, cpu_ns = time.perf_counter_ns(), system.cpu_ns(self._task)
        ran_ns, interval_ns = cpu_ns - self._cpu_ns, now_ns - self._looked_ns
        self._has_stood_still = not ran_ns and system.outlasts_gil_wait(interval_ns)
        self._looked_ns, self._cpu_ns = now_ns, cpu_ns
        return ran_ns > 0.95 * interval_ns

    def sample(self, path: int, frames: RawFrames, progress: int, *, is_prompt: bool) -> bool:
        """Take a sample between events, and return whether the thread is blocked.

        After a sample that had to wait for the GIL, the thread may only be waiting to get it back.
        """
        is_in_python = frames[0][0].co_filename.startswith(_WAITING_MODULES)
        is_blocked = is_in_python or self._waits_in_kernel(is_prompt)
        samples = self._samples[path]
        samples.every += 1
        if is_blocked:
            samples.blocked += 1
            samples.waits += progress != samples.progress
            samples.progress = progress
        return is_blocked

    def _waits_in_kernel(self, is_prompt: bool) -> bool:
        """A lock, a pipe or a loader that is written in C leaves no frame."""
        channel = system.wait_channel(self._task)
        if system.LOCK_CHANNEL in channel:
            is_waiting = self._has_stood_still or (is_prompt and self._sleeps_on_without_gil())
        else:
            is_waiting = b"poll" in channel or system.waits_for_process(channel)
        return is_waiting and system.cpu_ns(self._task) == self._cpu_ns

    def _sleeps_on_without_gil(self) -> bool:
        """A thread that only waits for the GIL wakes as soon as the sampler lets go of it."""
        time.sleep(_MOMENT_S)
        return system.LOCK_CHANNEL in system.wait_channel(self._task)
