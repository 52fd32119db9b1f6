"""The threads that are followed, and the steps that each notes at its own line events.

As on the profiled thread, a loop that is too hot has its events silenced, and its time is shared
like that of its last passes. Any other line ends that stretch, as long as a credit pays for it.
"""

from collections import defaultdict, deque
from itertools import pairwise
from time import perf_counter_ns
from typing import NamedTuple

from nbprof._frames import RawFrames
from nbprof._jax.threads import ThreadState
from nbprof._model.threads import pool_of
from nbprof._record import system
from nbprof._record.lines.paths import NOWHERE
from nbprof._record.logs import SEVERAL_THREADS
from nbprof._record.threads.positions import Position

ABSENT = -1  # The path of a thread of XLA's between two callbacks.
MAX_NAMES = 100  # After these, new names lose their numbers. After as many more, they are one.
EVENT_NS = 3500
REARM_NS = 20_000

_MAX_STEPS = 50_000  # The sampler takes them long before that.
_MIN_BATCH, _MAX_BATCH = 12, 200
_HOT_LINE_NS = 15 * EVENT_NS

Shares = dict[int, float]


class Who(NamedTuple):
    """Threads of one name count as one."""

    name: str
    callback: str = ""

    @property
    def pool(self) -> str:
        return pool_of(self.name)


class Step(NamedTuple):
    time_ns: int  # On the clock that stands still in pauses.
    path: int
    # None if the next event is sure to come. Else how to share the time, if that is known.
    shares: Shares | None


class Credit:
    """Pays for the events of all other threads, since each holds the GIL against the rest."""

    MOST_NS = 3_000_000
    USEFUL_NS = 500_000  # Less would time too few passes of a loop to stand for the others.

    def __init__(self, share: float) -> None:
        self._share = share  # Of the time.
        self.ns: float = self.MOST_NS
        self._credited_ns, self._is_spent = perf_counter_ns(), False

    def lasts(self) -> bool:
        now_ns = perf_counter_ns()
        earned_ns, self._credited_ns = (now_ns - self._credited_ns) * self._share, now_ns
        self.ns = min(max(self.ns, -self.USEFUL_NS) + earned_ns, self.MOST_NS)
        self._is_spent = self.ns < (self.USEFUL_NS if self._is_spent else 0)
        return not self._is_spent


class Followed:
    """One thread, or the callbacks of one kind on it."""

    def __init__(self, who: Who, ident: int, task: int) -> None:
        self.who, self.ident, self.task = who, ident, task
        self.thread: ThreadState | None = None
        self.is_ignored = False
        # The thread itself changes these.
        self.steps: deque[Step] = deque(maxlen=_MAX_STEPS)
        self.path = NOWHERE
        self.base = 0  # How many of the user's frames lie outside the callback.
        self.hot: frozenset[int] | None = frozenset()  # None while its lines are timed.
        self.has_shares = False
        self.condition = 0  # The id of the one that it waited on last.
        self._batch: list[Step] = []
        self.woken_by: Who | None = None  # The thread that wakes it sets this.
        # These are the sampler's.
        self.latest: Step | None = None  # With the time up to which all is booked.
        self.frames: RawFrames = ()
        self.position = Position()
        self.cpu_ns, self.ran_ns = system.UNKNOWN, 0
        self.parks_ns = 0  # From then on, only its CPU clock is read, until that moves.
        self.has_moved = False  # It has run, and its stack has changed.
        self.outside_ns = 0  # Out of the user's code, and not booked until a sample finds it so.
        self.offers: frozenset[str] = frozenset()

    @property
    def is_in_jax(self) -> bool:
        thread, is_inside_call = self.thread, self.who.callback and self.base
        return bool(thread and thread.is_in_event and not is_inside_call)

    def time(self, now_ns: int, path: int) -> bool:
        """Note a line of the thread, and return whether that lies in a loop too hot to time."""
        self.steps.append(step := Step(now_ns, path, None))
        self.path, batch = path, self._batch
        if self.hot is not None:
            self.hot, batch[:] = None, []
        batch.append(step)
        if len(batch) <= _MIN_BATCH:
            return False
        # Only whole passes are a fair sample.
        first = next(at for at, one in enumerate(batch) if one.path == path)
        passes = batch[first:]
        is_quick = now_ns - batch[0].time_ns < _HOT_LINE_NS * len(batch)
        if not is_quick or len(batch) > _MAX_BATCH:
            del batch[:-1]
        if not is_quick or len(passes) < _MIN_BATCH // 2:
            return False
        self.stop_timing(now_ns, _shares(passes))
        return True

    def stop_timing(self, now_ns: int, shares: Shares) -> None:
        """Without `shares`, only samples tell where the thread is from now on."""
        self.hot, self.has_shares = frozenset(shares), bool(shares)
        self.steps.append(Step(now_ns, self.path, shares))


class Names:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._known: dict[str, None] = {}

    def get(self, name: str) -> str:
        """Return the name under which a thread is listed."""
        if name not in self._known and len(self._known) >= MAX_NAMES:
            name = pool_of(name)
        if name not in self._known and len(self._known) >= 2 * MAX_NAMES:
            name = SEVERAL_THREADS
        self._known[name] = None
        return name


def _shares(passes: list[Step]) -> Shares:
    lengths = [(a.path, b.time_ns - a.time_ns) for a, b in pairwise(passes)]
    overhead_ns = 0.9 * min(ns for _, ns in lengths)  # Most of a cheap line's time is its event.
    weights: defaultdict[int, float] = defaultdict(float)
    for path, ns in lengths:
        weights[path] += max(ns - overhead_ns, 1)
    total = sum(weights.values())
    return {path: weight / total for path, weight in weights.items()}
