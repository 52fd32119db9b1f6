"""The kernels that windows saw of one site, as a table."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from nbprof._attribute.kernels.runs import Call, KernelKey, Piece, Run
from nbprof._attribute.kernels.samples import clipped, mirrored
from nbprof._model.intervals import intersection, overlap_ns
from nbprof._model.table import Column

_LONGEST_LATENCY_NS = 1_000_000  # From the end of a run until the host learns of it.
_GLANCE_NS = 30_000  # The work that the shortest window sees.


class Shares(NamedTuple):
    """How the busy time of a site is divided, going by what ran when a window looked."""

    by_kernel: Column
    silent: float  # A kernel ran that had begun before the window opened.


@dataclass(frozen=True)
class Sightings:
    """A row for each time that a kernel ran, piece by piece."""

    pairs: list[tuple[Run, Call]]
    keys: list[KernelKey]
    kernel: Column  # An index into `keys`.
    run: Column  # An index into `pairs`.
    piece: Column
    start_ns: Column
    end_ns: Column
    traced_ns: Column
    work_ns: Column
    is_corrected: Column

    @classmethod
    def of(cls, pairs: list[tuple[Run, Call]], keys: list[KernelKey]) -> Self:
        """`keys` are those of all sites, to which the pieces refer."""
        pieces = [(at, piece) for at, (run, _) in enumerate(pairs) for piece in run.pieces]
        pieces.sort(key=lambda pair: pair[1].start_ns[0])
        parts = [_calls_of(piece, pairs[at][0].is_whole) for at, piece in pieces]
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        used, kernel = np.unique(columns.pop("kernels"), return_inverse=True)
        lengths = [len(part["kernels"]) for part in parts]
        run = np.repeat([at for at, _ in pieces], lengths)
        piece = np.repeat(np.arange(len(pieces)), lengths)
        return cls(pairs, [keys[at] for at in used.tolist()], kernel, run, piece, **columns)

    def without(self, keys: Collection[KernelKey]) -> Self:
        is_kept = np.array([key not in keys for key in self.keys])
        rows = is_kept[self.kernel]
        columns = {name: one[rows] for name, one in vars(self).items() if not isinstance(one, list)}
        columns["kernel"] = (np.cumsum(is_kept) - 1)[columns["kernel"]]
        return type(self)(self.pairs, [key for key in self.keys if key not in keys], **columns)

    @property
    def windows(self) -> int:
        return len({piece.window for run, _ in self.pairs for piece in run.pieces})

    def total(self, values: Column | None = None) -> Column:
        """Return the sum of a column for each kernel, or else how often it was seen."""
        return np.bincount(self.kernel, values, len(self.keys)).astype(np.float64)

    def usual_ns(self, chosen: Column) -> Column:
        """Return each kernel's time for one call, in the `chosen` rows."""
        kernel, size = self.kernel[chosen], len(self.keys)
        total_ns = np.bincount(kernel, clipped(kernel, self.work_ns[chosen], size), size)
        return np.asarray(total_ns / np.maximum(np.bincount(kernel, minlength=size), 1))

    def shares(self, busy: Column, windows: Column, repeating: Column) -> Shares:
        """Let each piece stand for the time beside it. `repeating` marks the kernels in loops."""
        firsts = np.flatnonzero(np.diff(self.piece, prepend=-1))
        begins = np.append(busy[:1, 0].min(initial=0), np.maximum.reduceat(self.end_ns, firsts))
        ends = np.maximum(np.append(self.start_ns[firsts], busy[:, 1].max(initial=0)), begins)
        gaps_ns = overlap_ns(busy, begins, ends).astype(np.float64)
        silent_ns = overlap_ns(intersection(busy, windows), begins, ends)
        # A window that opens in the middle of a kernel misses that one, too.
        longest_ns = (self.end_ns - self.start_ns)[repeating[self.kernel]].max(initial=0)
        silent_ns *= silent_ns > max(2 * longest_ns, _LONGEST_LATENCY_NS)
        gaps_ns -= silent_ns
        is_inside = np.concatenate([[False], np.diff(self.run[firsts]) == 0, [False]])
        if len(self.pairs) > 1 or is_inside.any():
            # Between runs, a long gap holds whole launches, which are not like its edges.
            usual_ns = gaps_ns[is_inside].max() if is_inside.any() else np.median(gaps_ns)
            gaps_ns = np.minimum(gaps_ns, 2 * usual_ns)
        # A window opens at a chance moment, but stays open until it meets many small kernels. So
        # a gap is taken to be like the start of the next look, unless that saw nothing at first.
        is_told = np.append(silent_ns[:-1] == 0, False)
        before = (gaps_ns * is_told)[:-1]
        after = (gaps_ns * ~is_told / (1 + (silent_ns > 0)))[1:]
        work_ns = clipped(self.kernel, self.work_ns, len(self.keys))
        by_kernel = self.total(work_ns + mirrored(work_ns, firsts, before, after, _GLANCE_NS))
        whole_ns = max(work_ns.sum() + gaps_ns.sum() + silent_ns.sum(), 1)
        return Shares(by_kernel / whole_ns, max(1 - by_kernel.sum() / whole_ns, 0))


def _calls_of(piece: Piece, is_whole: bool) -> dict[str, Column]:
    """Return a row for each call of an op that has its true length."""
    rows = np.arange(len(piece.names))
    kept = (piece.first_rows == rows) & (is_whole | piece.has_end)
    columns = {name: getattr(piece, name) for name in ("kernels", "start_ns", "end_ns")}
    for name in ("traced_ns", "work_ns"):
        columns[name] = np.bincount(piece.first_rows, getattr(piece, name), len(rows))
    columns["is_corrected"] = piece.is_corrected
    return {name: values[kept] for name, values in columns.items()}
