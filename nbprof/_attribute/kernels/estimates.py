"""From the kernels that windows saw of a site to the time of each in all its launches.

A kernel's time is its usual length times its calls. Those follow from whole runs where a window
saw any, and else from the counts of the program's loops. Where the data decide a count, the kernel
has the share of the looks that found it running. The time that the host saw is the check on all.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from nbprof._attribute.kernels import callbacks, cycles, unseen
from nbprof._attribute.kernels.fit import Basis, fitted
from nbprof._attribute.kernels.host_view import HostView
from nbprof._attribute.kernels.join import Joined
from nbprof._attribute.kernels.runs import KernelKey
from nbprof._attribute.kernels.samples import mirrored
from nbprof._attribute.kernels.sightings import Sightings
from nbprof._attribute.recording import Site
from nbprof._model.intervals import united, without
from nbprof._model.table import Column
from nbprof._program.places import Place

_FEW = 3  # Sightings.
_LITTLE = 0.25  # Of a pass, or of a run.
_LOOKS_FOR_A_COUNT = 5  # A loop that fewer have found may have run for any time between them.
_SHORTEST_STALL_NS = 100_000  # A thread that loses its core is away for longer.
_MOST_SLOWNESS = 30  # For its FLOPs and bytes, against the other kernels, before it is doubted.


@dataclass
class SiteKernels:
    ns: dict[KernelKey, float] = field(default_factory=dict)
    calls: dict[KernelKey, float] = field(default_factory=dict)  # NaN when unknown.
    likely_calls: dict[KernelKey, float] = field(default_factory=dict)  # Going by their time.
    estimated: set[KernelKey] = field(default_factory=set)
    launches: int = 0
    scaled: bool = False  # Windows saw only a part of the work.
    tracer_ns: float = 0  # By which the tracer made it longer.

    @property
    def total_ns(self) -> float:
        return sum(self.ns.values())


def estimate(site: Site, joined: Joined, host: HostView) -> SiteKernels:
    seen = Sightings.of(joined.runs[site.id], joined.keys)
    if not seen.keys:
        return SiteKernels()
    tracer_ns = max(float(seen.traced_ns.sum() - seen.work_ns.sum()), 0)
    kernels = SiteKernels(launches=host.launches, tracer_ns=tracer_ns)
    kernels.scaled = sum(run.is_whole for run, _ in seen.pairs) < host.launches
    more_ns, calls = np.zeros(len(seen.keys)), seen.total()
    if kernels.scaled:
        launches = _launches_by_program(seen, host.launches, joined.launch_begins.get(site.id))
        seen, host = _set_callbacks_aside(seen, joined, host, launches, kernels)
        if not seen.keys:
            more_ns = calls = np.zeros(0)
        elif _has_long_runs(seen):
            more_ns, calls = _from_parts_of_runs(seen, joined, host, launches, kernels)
        else:
            more_ns, calls = _from_whole_runs(seen, launches)
            bases = _bases(seen) if len(launches) == 1 else len(Basis) + _program_of(seen, launches)
            room_ns = max(host.limit_ns - tracer_ns - seen.work_ns.sum(), 0)
            more_ns = _without_stalls(more_ns, seen, joined, room_ns)
            more_ns, _ = fitted(more_ns, bases, min(more_ns.sum(), room_ns), seen.windows)
    for key, ns in zip(seen.keys, (seen.total(seen.work_ns) + more_ns).tolist(), strict=True):
        kernels.ns[key] = kernels.ns.get(key, 0) + ns
    kernels.calls |= zip(seen.keys, calls.tolist(), strict=True)
    is_measured = (seen.total(seen.is_corrected) == 0) & (calls == seen.total())
    kernels.estimated = kernels.ns.keys() - set(compress(seen.keys, is_measured))
    return kernels


def limit_to(wall_ns: float, sites: list[SiteKernels]) -> None:
    """Shrink the estimates of all sites alike, if together they exceed the wall time."""
    estimated_ns = sum(one.ns[key] for one in sites for key in one.estimated)
    excess_ns = sum(one.total_ns for one in sites) - wall_ns
    if estimated_ns and excess_ns > 0:
        factor = max(1 - excess_ns / estimated_ns, 0)
        for one in sites:
            one.ns |= {key: one.ns[key] * factor for key in one.estimated}


Launches = dict[tuple[str, int], float]
"""By the name and the id of a program."""


def _launches_by_program(seen: Sightings, count: int, begins: Column | None) -> Launches:
    """Take each launch that no window saw to be like the nearest ones that were seen."""
    pairs = sorted(seen.pairs, key=lambda pair: pair[1].begin_ns)
    weights = np.ones(len(pairs))
    if begins is not None:
        at = np.searchsorted(begins, [call.begin_ns for _, call in pairs])
        firsts = np.flatnonzero(np.diff(at, prepend=-2) > 1)
        gaps = (at[firsts[1:]] - at[firsts[1:] - 1] - 1) / 2
        before, after = (
            np.append(at[0], gaps),
            np.append(gaps, max(len(begins) - 1 - int(at[-1]), 0)),
        )
        weights += mirrored(weights, firsts, before, after)
    launches: defaultdict[tuple[str, int], float] = defaultdict(float)
    for (run, _), weight in zip(pairs, (weights * count / weights.sum()).tolist(), strict=True):
        launches[run.program, run.program_id] += weight
    return launches


def _set_callbacks_aside(
    seen: Sightings, joined: Joined, host: HostView, launches: Launches, kernels: SiteKernels
) -> tuple[Sightings, HostView]:
    """Put the host callbacks into `kernels`, and return the evidence that is left for the rest."""
    runs = {program: count * host.devices for program, count in launches.items()}
    if not (found := callbacks.kernels_of(seen, joined, runs, host.callbacks)):
        return seen, host
    for key, (ns, calls) in found.items():
        joined.describe(key)
        kernels.ns[key], kernels.calls[key] = ns, calls
    in_python = united(*host.callbacks.T)
    return seen.without(found), host._replace(
        busy=without(host.busy, in_python),
        limit_ns=host.limit_ns - kernels.total_ns,
        explained_ns=kernels.total_ns - np.diff(in_python).sum(),
    )


def _bases(seen: Sightings) -> Column:
    return np.where(seen.total(seen.is_corrected) > 0, Basis.CORRECTED, Basis.COUNTED)


def _program_of(seen: Sightings, launches: Launches) -> Column:
    number = {program: at for at, program in enumerate(launches)}
    return np.array([number[key[:2]] for key in seen.keys])


def _has_long_runs(seen: Sightings) -> bool:
    """Tell whether most of the work is in runs that no window saw whole."""
    whole_ns, cut_ns = dict[tuple[str, int], int](), []
    for run, call in seen.pairs:
        program = run.program, run.program_id
        if run.is_whole:
            whole_ns[program] = max(whole_ns.get(program, 0), run.end_ns - run.start_ns)
        else:
            cut_ns.append((program, max(run.end_ns, call.watched_ns) - run.start_ns))
    # A window cuts a short run as well, if that is where it opens or closes.
    usual_ns = max(whole_ns.values(), default=0)
    return any(ns > 2 * whole_ns.get(program, usual_ns / 2) for program, ns in cut_ns)


def _from_whole_runs(seen: Sightings, launches: Launches) -> tuple[Column, Column]:
    """Return the time of each kernel that no window saw, and all its calls."""
    runs_of = defaultdict(list)
    for at, (run, _) in enumerate(seen.pairs):
        if run.is_whole:
            runs_of[run.program, run.program_id].append(at)
    usual = {program: runs[len(runs) > 2 :] for program, runs in runs_of.items()}  # One is cold.
    is_usual = np.isin(seen.run, [at for runs in usual.values() for at in runs])
    is_whole = np.isin(seen.run, [at for runs in runs_of.values() for at in runs])
    programs = [key[:2] for key in seen.keys]
    others = np.array([max(launches[one] - len(runs_of[one]), 0) for one in programs])
    in_one_run = seen.total(is_usual) / [len(usual.get(one, ())) or 1 for one in programs]
    calls = np.maximum(seen.total(is_whole) + in_one_run * others, seen.total())
    return (calls - seen.total()) * seen.usual_ns(is_usual), calls


def _from_parts_of_runs(
    seen: Sightings, joined: Joined, host: HostView, launches: Launches, kernels: SiteKernels
) -> tuple[Column, Column]:
    """Return the same as `_from_whole_runs`, and put into `kernels` one that no window saw."""
    seen_ns, seen_calls = seen.total(seen.work_ns), seen.total()
    places = [joined.place(key) or Place(key[2], 1, ("",)) for key in seen.keys]
    repeats = np.array([place.repeats for place in places])
    is_counted = np.array([not place.region for place in places])
    runs = np.array([launches[key[:2]] * host.devices for key in seen.keys])
    calls = np.where(is_counted, np.maximum(repeats * runs, seen_calls), math.nan)
    usual_ns = seen.usual_ns(np.ones(len(seen.kernel), bool))

    busy_ns = float(np.diff(host.busy).sum()) - kernels.tracer_ns - host.explained_ns
    missed = unseen.find(seen.keys, joined, has_callbacks=bool(kernels.ns))
    if missed.share > _LITTLE and not is_counted.all():
        # Nothing tells when a loop that was seen gave way to the work that was not.
        busy_ns -= _long_tail_ns(host.busy, joined.watched)
    busy_ns = max(busy_ns, seen_ns.sum())
    in_loop = np.array([bool(place.loops) and not place.holds_kernels for place in places])
    shares = seen.shares(host.busy, joined.watched, in_loop)
    # Within a pass of one loop the counts are known, which tells more than the looks do.
    numbers: dict[tuple[object, ...], int] = {}
    regions = [(*key[:2], place.region) for key, place in zip(seen.keys, places, strict=True)]
    region = np.array([numbers.setdefault(one, len(numbers)) for one in regions])
    pass_ns = np.maximum(np.bincount(region, repeats * usual_ns), 1e-9)
    by_region = cycles.blended(np.bincount(region, shares.by_kernel), seen, region)
    passes = (busy_ns * by_region / pass_ns)[region]
    more_ns = np.maximum(np.where(is_counted, calls, passes * repeats) - seen_calls, 0) * usual_ns

    bases = np.where(is_counted & (len(launches) == 1), _bases(seen), Basis.SAMPLED)
    bases = np.where(seen_calls < _FEW, Basis.GUESSED, bases)
    least_ns, silent_ns = busy_ns - seen_ns.sum(), shares.silent * busy_ns
    wanted_ns = min(max(more_ns.sum() + silent_ns, least_ns), least_ns + host.maybe_busy_ns)
    spread_ns = math.sqrt(missed.share) * busy_ns  # FLOPs and bytes tell little about time.
    more_ns = _without_stalls(more_ns, seen, joined, wanted_ns)
    more_ns, rest_ns = fitted(more_ns, bases, wanted_ns, seen.windows, silent_ns, spread_ns)
    likely_calls = seen_calls + more_ns / np.maximum(usual_ns, 1)
    # The time of small kernels is too uncertain to count them by.
    small_ns = np.bincount(region, repeats * usual_ns * (seen.total(seen.is_corrected) > 0))
    looks = np.bincount(np.unique([region[seen.kernel], seen.piece], axis=1)[0])
    is_sure = (small_ns < _LITTLE * pass_ns) & (looks >= _LOOKS_FOR_A_COUNT)
    is_told = ~is_counted & (seen_calls >= _FEW) & is_sure[region]
    kernels.likely_calls |= compress(zip(seen.keys, likely_calls.tolist(), strict=True), is_told)
    if missed.key is not None and rest_ns > 0:
        place = joined.place(missed.key)
        count = launches[missed.key[:2]] * host.devices
        joined.describe(missed.key)
        kernels.ns[missed.key] = rest_ns
        kernels.calls[missed.key] = (
            place.repeats * count if place and not place.region else math.nan
        )
    return more_ns, calls


def _long_tail_ns(busy: Column, windows: Column) -> float:
    """Return for how long the work went on after the last look, if that is much of it."""
    last_ns = windows[windows[:, 0] < busy[:, 1].max(initial=0), 1].max(initial=0)
    tail_ns = float(np.diff(np.maximum(busy, last_ns)).sum())
    return tail_ns if tail_ns > _LITTLE * np.diff(busy).sum() else 0


def _without_stalls(more_ns: Column, seen: Sightings, joined: Joined, room_ns: float) -> Column:
    """Take what the host has no room for from kernels that were hardly seen, and oddly slow.

    With one or two sightings, only the work of a kernel tells a stall from its usual time.
    """
    calls, excess_ns = seen.total(), more_ns.sum() - room_ns
    each_ns = seen.total(seen.work_ns) / np.maximum(calls, 1)
    is_doubted = (calls < _FEW) & (each_ns > _SHORTEST_STALL_NS)
    if excess_ns <= 0 or not is_doubted.any():
        return more_ns
    costs = [joined.descriptions[key].work(1) for key in seen.keys]
    work = np.array([cost["moved_bytes"] + cost["flops"] for cost in costs])
    if not (is_known := work > 0).any():
        return more_ns
    ns_per_work = np.quantile(
        (each_ns[is_known] / work[is_known]), 0.5, weights=work[is_known], method="inverted_cdf"
    )
    plausible_ns = np.maximum(_MOST_SLOWNESS * ns_per_work * work, np.median(each_ns))
    odd_ns = more_ns * np.where(is_doubted & (each_ns > plausible_ns), 1, 0)
    odd_ns *= np.nan_to_num(1 - plausible_ns / np.maximum(each_ns, 1))
    return np.asarray(more_ns - odd_ns * min(excess_ns / max(odd_ns.sum(), 1), 1))
