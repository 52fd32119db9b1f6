"""From the runs that the windows saw to each site's time by kernel."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from nbprof._attribute.kernels.runs import Call, KernelKey, Piece, Run
from nbprof._attribute.recording import Window

_PROMPT_NS = 1_000_000


@dataclass
class SiteKernels:
    ns: defaultdict[KernelKey, float] = field(default_factory=lambda: defaultdict(float))
    calls: defaultdict[KernelKey, float] = field(default_factory=lambda: defaultdict(float))
    launches: int = 0
    scaled: bool = False
    calls_known: bool = True

    @property
    def total_ns(self) -> float:
        return sum(self.ns.values())

    def add(self, other: "SiteKernels", ns_factor: float = 1, calls_factor: float = 1) -> None:
        for key, ns in other.ns.items():
            self.ns[key] += ns * ns_factor
            self.calls[key] += other.calls[key] * calls_factor
        self.scaled |= other.scaled
        self.calls_known &= other.calls_known


def is_whole(run: Run, call: Call, windows: list[Window]) -> bool:
    """Tell whether one window saw `run` from its first kernel to its last."""
    piece, *more = run.pieces
    window = windows[piece.window]
    missed_start = piece.first_on_device and call.begin_ns < window.open_ns - _PROMPT_NS // 100
    missed_end = piece.last_on_device and call.finished_ns > window.close_ns
    return not (more or missed_start or missed_end)


def estimate(
    pairs: list[tuple[Run, Call]], windows: list[Window], launches: int, limit_ns: float
) -> SiteKernels:
    """Sum the runs of one site, and scale them up to its `launches`, but not past `limit_ns`."""
    whole, cut = [], []
    for run, call in pairs:
        if is_whole(run, call, windows):
            whole.append(_sum_pieces(run, [1.0]))
        else:
            cut.append(_sum_pieces(run, _stretches(run, call, windows)))
            cut[-1].scaled, cut[-1].calls_known = True, False
    # A short run that was cut says less than the whole ones do.
    longest_ns = max((run.total_ns for run in whole), default=0)
    known = whole + [run for run in cut if run.total_ns > 2 * longest_ns]
    total = SiteKernels(launches=launches)
    for kernels in known:
        total.add(kernels)
    if known and (unseen := launches - len(known)) > 0:
        sample = whole[1:] if len(whole) > 2 else whole or known  # The first run is cold.
        pooled = SiteKernels(scaled=True)
        for kernels in sample:
            pooled.add(kernels)
        typical_ns = statistics.median(run.total_ns for run in sample)
        unseen_ns = min(typical_ns * unseen, max(limit_ns - total.total_ns, 0))
        total.add(pooled, unseen_ns / max(pooled.total_ns, 1), unseen / len(sample))
    return total


def _sum_pieces(run: Run, stretches: list[float]) -> SiteKernels:
    total = SiteKernels()
    for piece, stretch in zip(run.pieces, stretches, strict=True):
        for name, ns in zip(piece.names, piece.own_ns.tolist(), strict=True):
            total.ns[run.program, run.program_id, name] += ns * stretch
        for name, count in piece.calls.items():
            total.calls[run.program, run.program_id, name] += count
    return total


def _stretches(run: Run, call: Call, windows: list[Window]) -> list[float]:
    """Return by how much each piece must grow to stand for the unseen time that follows it.

    A piece stands for that time only if kernels were still coming when its window closed, and
    were again when the next one opened. Silence means one long kernel that nobody saw.
    """
    by_window = {piece.window: piece for piece in run.pieces}
    stretches = []
    for piece in run.pieces:
        window, after = windows[piece.window], piece.window + 1
        patience_ns = _patience_ns(piece)
        until_ns = call.watched_ns
        goes_on = piece.last_on_device and window.close_ns - piece.end_ns.max() < patience_ns
        if after < len(windows) and until_ns > windows[after].open_ns + 4 * patience_ns:
            until_ns, following = windows[after].open_ns, by_window.get(after)
            goes_on &= following is not None and following.start_ns.min() - until_ns < patience_ns
        elif after in by_window:
            until_ns = windows[after].open_ns
        gap_ns = max(until_ns - window.close_ns, 0) if goes_on else 0
        # Tracing a dense loop leaves more time between its kernels than in them.
        seen_ns = int(piece.end_ns.max() - piece.start_ns.min()) if goes_on else piece.own_ns.sum()
        stretches.append((seen_ns + gap_ns) / max(float(piece.own_ns.sum()), 1))
    return stretches


def _patience_ns(piece: Piece) -> int:
    return max(_PROMPT_NS, 3 * int((piece.end_ns - piece.start_ns).max()))
