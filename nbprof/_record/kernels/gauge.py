"""Guesses how much an open tracer session has recorded.

XLA does not say, and stopping the session to look would lose the kernel that is running.
Its events live on the C heap, though, which they make grow steadily. Arrays make it jump.

They also fill the scraps beside freed arrays, whose memory glibc before 2.38 then can't use for
the next ones. Each call takes fresh pages, and runs several times slower, until the session ends.
"""

import ctypes
import functools
from collections.abc import Callable
from time import perf_counter_ns

HEAP_BYTES_PER_TRACE_BYTE = 5
RECHECK_S = 0.0003
_QUIET_BYTES_PER_NS = 0.004
_TOP_BYTES_PER_NS = 0.5  # No tracer writes faster.
_STEADY_LOOKS = 3
# Reading the heap's size walks its free lists. That takes 0.2 ms, but 15 ms after a large compile.
_LOOK_SHARE = 0.04  # Of the time.
_SLOW_LOOK_NS = 2_000_000
_GROWTH_BYTES = 1 << 19
_COMPILER_BYTES = 128 << 20


class _Mallinfo(ctypes.Structure):
    _fields_ = (
        ("before", ctypes.c_size_t * 7),
        ("in_use", ctypes.c_size_t),
        ("free", ctypes.c_size_t),
        ("after", ctypes.c_size_t),
    )


@functools.cache
def _heap_reader() -> Callable[[], _Mallinfo] | None:
    try:
        mallinfo = ctypes.CFUNCTYPE(_Mallinfo)(("mallinfo2", ctypes.CDLL(None)))
    except (AttributeError, OSError, TypeError):
        return None
    for _ in range(3):  # With another allocator preloaded, the figure never moves.
        before = mallinfo().in_use
        probe = bytes(50_000)
        if mallinfo().in_use - before >= len(probe):
            return mallinfo
        del probe
    return None


class Gauge:
    """Estimates the bytes of one window. Without a heap to read, it goes by time alone."""

    def __init__(self, assumed_bytes_per_ns: float) -> None:
        self.bytes = 0.0
        self._read = _heap_reader()
        self._assumed_bytes_per_ns = assumed_bytes_per_ns
        self._heap: int | None = None
        self._read_ns = perf_counter_ns()
        self._next_ns = self._hurried_ns = 0
        self._streak: list[tuple[float, int]] = []  # Rate and length of the latest growths.
        self._compile_growth = 0
        self._sizes: list[tuple[int, int]] = []  # The whole heap and its free part, as it grew.

    @property
    def stranded_bytes(self) -> int:
        """By how much the heap keeps growing although that much of it is free."""
        if len(self._sizes) <= _STEADY_LOOKS:
            return 0
        (size_then, free_then), (size, free) = self._sizes[0], self._sizes[-1]
        return max(min(size - size_then, free - free_then), 0)

    @property
    def rechecking(self) -> bool:
        """Whether the heap is growing, so that the next look should come soon."""
        return bool(self._streak)

    def hurry(self) -> None:
        self._next_ns, self._hurried_ns = 0, perf_counter_ns()

    def look(self, *, running: bool, compiling: bool, first_run: bool) -> None:
        now_ns = perf_counter_ns()
        if self._read is None or not running:
            if running:
                self.bytes += (now_ns - self._read_ns) * self._assumed_bytes_per_ns
            self._heap, self._read_ns, self._streak = None, now_ns, []
            return
        if now_ns < self._next_ns and not self.rechecking:
            return
        heap = self._read()
        before, self._heap = self._heap, heap.in_use
        if compiling:
            self._sizes.clear()
        elif not self._sizes or heap.in_use + heap.free > self._sizes[-1][0] + _GROWTH_BYTES:
            self._sizes.append((heap.in_use + heap.free, heap.free))
        elapsed_ns, self._read_ns = now_ns - self._read_ns, now_ns
        if before is None:
            return
        look_ns = perf_counter_ns() - now_ns
        gap_ns = int(look_ns / _LOOK_SHARE)
        if first_run and not compiling:  # Most floods begin early in a run.
            gap_ns = min(gap_ns, now_ns - self._hurried_ns)
        self._next_ns = now_ns + gap_ns
        growth = heap.in_use - before
        if compiling:
            # The compiler's heap grows steadily too, so only a flood says anything.
            self._compile_growth += growth
            if self._compile_growth > _COMPILER_BYTES:
                self.bytes += self._compile_growth / HEAP_BYTES_PER_TRACE_BYTE
        if compiling or growth < _QUIET_BYTES_PER_NS * elapsed_ns:
            self._streak.clear()
            return
        self._streak.append((growth / elapsed_ns, elapsed_ns))
        steady_looks = _STEADY_LOOKS - (look_ns > _SLOW_LOOK_NS)
        if len(self._streak) >= steady_looks:
            slowest = min(rate for rate, _ in self._streak)
            # The first time, the looks that led up to this one count as well.
            looks = self._streak if len(self._streak) == steady_looks else [self._streak[-1]]
            grown = sum(min(rate, 3 * slowest, _TOP_BYTES_PER_NS) * ns for rate, ns in looks)
            self.bytes += grown / HEAP_BYTES_PER_TRACE_BYTE
            del self._streak[:-steady_looks]
