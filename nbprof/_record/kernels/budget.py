"""How much the tracer may record, in bytes.

A traced byte costs about 0.1 µs, most of it when the window closes. The allowance grows with
time, so slow kernels are all traced, while long runs of tiny ones are only sampled.
"""

import math
from time import perf_counter_ns

FIRST_BYTES = 64_000
SPLIT_BYTES = 8_000_000  # In their place, for whoever has asked to see inside loops.
BYTES_PER_S = 150_000  # For ten seconds; then the total grows with the root of the time.
REOPEN_BYTES = 32_000
AT_ONCE_BYTES = (
    400_000  # While a window closes, which takes longer the more it holds, none can look.
)
MAX_BYTES = 1_000_000_000  # With kernels="all". Protobuf stops at 2 GB.
NS_PER_BYTE = 100


class Budget:
    def __init__(self, *, unlimited: bool, first_bytes: int = FIRST_BYTES) -> None:
        self.unlimited, self._first_bytes = unlimited, first_bytes
        self.has_accelerator = False  # Its tracer is slow to start and to stop.
        self.spent = 0.0
        self._start_ns = perf_counter_ns()
        self._opening_bytes = 0.0

    def reset(self) -> None:
        self.spent, self._start_ns = 0, perf_counter_ns()

    def credit(self) -> float:
        if self.unlimited:
            return MAX_BYTES - self.spent
        seconds = max(perf_counter_ns() - self._start_ns, 0) / 1e9  # A reset can come in between.
        earned = BYTES_PER_S * min(seconds, math.sqrt(10 * seconds))
        return self._first_bytes + earned - self.spent

    def for_window(self) -> float:
        """Return what the open window may hold: at least what the next would cost to open."""
        return max(self.credit(), self._opening_bytes) if self.has_accelerator else self.credit()

    def surplus(self, held: float) -> float:
        """Return what was saved up, as in a compile, beyond what a window should add to `held`."""
        if self.unlimited:
            return 0
        return max(self.credit() - held - max(AT_ONCE_BYTES, self._first_bytes), 0)

    def allows_reopening(self) -> bool:
        return self.credit() > REOPEN_BYTES + self._opening_bytes

    def pay_for_tracer(self, ns: int, *, opening: bool) -> None:
        """Charge the time that an accelerator's tracer took to start or to stop."""
        if self.has_accelerator and not self.unlimited:
            self.spent += ns / NS_PER_BYTE
            if opening:
                self._opening_bytes = ns / NS_PER_BYTE
