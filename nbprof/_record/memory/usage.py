"""What a tracker has gathered."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbprof._jax import buffers
from nbprof._record.memory.totals import Holder, Level
from nbprof._record.sites import Site


class ProgramCall(NamedTuple):
    """A site, with what tells its program from others of the same name. Bytes are of one device."""

    site: Site
    results: int
    result_bytes: int
    argument_bytes: int

    @classmethod
    def of(cls, site: Site, given: list[Any], results: list[Any]) -> "ProgramCall":
        sizes = (sum(map(buffers.shard_bytes, arrays)) for arrays in (results, given))
        return cls(site, len(results), *sizes)


@dataclass
class Usage:
    """Times are from `perf_counter_ns`."""

    holders: list[Holder]
    levels: list[Level]
    start_bytes: int
    peak_bytes: int
    peak_ns: int
    # With the program's temporary bytes, if it was seen on its way to the device.
    calls: dict[ProgramCall, int | None] = field(default_factory=dict)
    allocators: dict[Any, dict[str, int]] = field(default_factory=dict)  # By device.

    @property
    def rise_bytes(self) -> int:
        return self.peak_bytes - self.start_bytes

    def largest(self) -> list[tuple[Site, int, int]]:
        """Return the sites that held most at the peak, with their bytes and their arrays."""
        held: Counter[Site] = Counter()
        arrays: Counter[Site] = Counter()
        for holder in self.holders:
            if holder.site is not None and holder.peak_bytes:
                held[holder.site] += holder.peak_bytes
                arrays[holder.site] = max(arrays[holder.site], holder.peak_arrays)
        return [(site, nbytes, arrays[site]) for site, nbytes in held.most_common()]
