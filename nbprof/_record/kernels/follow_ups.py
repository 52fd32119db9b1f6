"""When to look again at a run that was too long to trace whole. It may change what it does."""

import math
from time import perf_counter_ns

GLANCES_S = (0.00005, 0.0005)  # Windows of these lengths are tried first, until one holds enough.
ENOUGH_BYTES = 10_000  # About 80 kernels.

_FEW_KERNELS_BYTES = 1_500
_SOON_S = 0.05
_LEAST_GAP_S = 0.012
# Of the time so far. A share that rests on looks alone is then good to about 4 points.
_GAP_SHARE = 0.01
_GOLDEN_RATIO = 1.618034  # Gaps vary by its multiples, so that no loop keeps in step with them.
_MOST_GROWTH = 1.5  # Of the time so far, until the next look, however large the windows were.
_FIRST_BYTES = 300_000
_BYTES_BY_ONE_SECOND = 1_500_000  # The allowance grows with the root of the time.


class FollowUps:
    def __init__(self) -> None:
        self._start_ns = perf_counter_ns()
        self._bytes = self._looks = 0
        self._due_s = 0.0
        self._left_open_s = -math.inf
        self._floods_soon = False

    def leaves_open(self, size: int) -> bool:
        """Tell whether a window is to stay open, after glances that held as little as `size`.

        Where large and small kernels alternate quickly, it would use up the bytes of many looks.
        """
        if self._floods_soon and size >= _FEW_KERNELS_BYTES:
            return False
        self._left_open_s = self._elapsed_s()
        return True

    def note_full(self) -> None:
        self._floods_soon = self._elapsed_s() - self._left_open_s < _SOON_S

    def note(self, size: int) -> None:
        """Count a window that has just closed."""
        self._bytes += size if self._due_s else 0  # The first one is not a follow-up.
        now_s, owed = self._elapsed_s(), max(self._bytes - _FIRST_BYTES, 0)
        paid_s = min((owed / _BYTES_BY_ONE_SECOND) ** 2, _MOST_GROWTH * now_s)
        self._looks += 1
        gap_s = max(_LEAST_GAP_S, _GAP_SHARE * now_s) * (0.5 + self._looks * _GOLDEN_RATIO % 1)
        self._due_s = max(now_s + gap_s, paid_s)

    def wait_s(self) -> float:
        return self._due_s - self._elapsed_s()

    def _elapsed_s(self) -> float:
        return (perf_counter_ns() - self._start_ns) / 1e9
