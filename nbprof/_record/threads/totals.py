"""What the sampler has added up. It alone changes these sums, and any thread may copy them."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from typing import Self, TypeVar

from nbprof._record.threads.followed import Who
from nbprof._record.threads.positions import State

MAX_KEYS = 100_000
Key = TypeVar("Key", bound=Hashable)
Waiter = Who | int  # Another thread, or the path at which the profiled one waits.


class Sums(dict[Key, float]):
    def add(self, key: Key, value: float) -> bool:
        """Return False if there is no room for a new key."""
        if key not in self and len(self) >= MAX_KEYS:
            return False
        self[key] = self.get(key, 0) + value
        return True


@dataclass
class Totals:
    """The numbers in keys are paths, and the values nanoseconds."""

    # By thread, its path, and the path at which the profiled thread was blocked meanwhile.
    elapsed: Sums[tuple[Who, int, int]] = field(default_factory=Sums)
    # In which the thread held the GIL with no events. The path is that of its function.
    unplaced: Sums[tuple[Who, int, int]] = field(default_factory=Sums)
    timed: Sums[tuple[Who, int]] = field(default_factory=Sums)  # Parts of `elapsed`.
    in_hot_loops: Sums[tuple[Who, int]] = field(default_factory=Sums)
    states: Sums[tuple[Who, int, State]] = field(default_factory=Sums)
    ran: Sums[Who] = field(default_factory=Sums)  # On a core.
    blocked: Sums[tuple[int, State]] = field(default_factory=Sums)  # The profiled thread.
    # By the path of the profiled thread, and the thread that held the GIL against it.
    starved: Sums[tuple[int, Who, int]] = field(default_factory=Sums)
    woken: Sums[tuple[Waiter, Who]] = field(default_factory=Sums)  # Waits, by who ended them.
    # Samples of waits whose end is not heard, by whether the wait had just ended. Under the name
    # of a pool are those in which it had run and could end such a wait, and under "" are all.
    coincided: Sums[tuple[Waiter, str, bool]] = field(default_factory=Sums)
    # The calls that would end those waits, and the ones that each thread's functions name.
    awaited: Sums[tuple[Waiter, str]] = field(default_factory=Sums)
    offered: Sums[tuple[Who, str]] = field(default_factory=Sums)

    def copy(self) -> Self:
        return type(self)(**{one.name: Sums(getattr(self, one.name)) for one in fields(self)})
