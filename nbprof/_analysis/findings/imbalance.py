"""One device of a process that has more to do than the others, which wait for it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nbprof._analysis.devices import Activity, activities, times_of
from nbprof._analysis.findings.finding import Finding
from nbprof._analysis.findings.ledger import DEVICE, Claim, Ledger
from nbprof._analysis.findings.wording import code, listed, related
from nbprof._analysis.lines import line_frames, site_frames
from nbprof._model import Trace
from nbprof._model.intervals import exclusive_ns, overlap_ns
from nbprof._model.table import Column
from nbprof._units import counted, duration

# Devices that share cores take turns at being last, and a stall can hit any of them. So a device
# is slow if it is somewhat slower run after run, or if it does more kernels, or is far slower.
SLOWER = 1.5  # Equal work differs by less, unless it is stalled.
MIN_RUNS = 4  # Chance makes the same one of two devices the slower in one of eight such series.
MOSTLY = 0.8  # Of the runs, so that one in five may be disturbed.
FAR_SLOWER = 4  # More than a device loses by sharing its core.
FAR_NS = 200e6  # In all the runs together. A scheduler keeps a thread off its core for less.
MORE_KERNELS = 8  # Programs of equal work differ by a few copies.


class _Kernels(NamedTuple):
    """The kernels that one call site launched on several devices."""

    device: Column
    run: Column
    site: Column
    start_ns: Column
    end_ns: Column
    work_ns: Column  # 0 for a collective.
    is_cut: Column  # It lies at the edge of what was seen.


class _Lag(NamedTuple):
    work_ns: Column  # By run and device.
    slowest: Column  # By run: the device, or -1 if the run was even.
    span_ns: float


def find(ledger: Ledger) -> Iterator[Finding]:
    by_process = defaultdict(list)
    for device in activities(ledger.trace) if len(set(ledger.trace.tracks.device)) > 2 else ():
        by_process[device.process].append(device)
    for devices in by_process.values():
        for launcher, kernels in _by_launcher(ledger, devices):
            names = [devices[at].name for at in np.unique(kernels.device).tolist()]
            kernels = kernels._replace(device=np.unique(kernels.device, return_inverse=True)[1])
            if len(names) > 1 and (found := _judge(ledger, launcher, kernels, names)):
                yield found


def _by_launcher(ledger: Ledger, devices: list[Activity]) -> Iterator[tuple[int, _Kernels]]:
    trace, parts = ledger.trace, []
    for at, device in enumerate(devices):
        if len(rows := device.slices):
            starts, ends = times_of(trace, rows)
            work_ns, works = np.zeros(len(rows)), ~device.communicates & ~device.holds
            if works.any():
                no_loops = np.zeros(works.sum(), bool)
                work_ns[works] = exclusive_ns(starts[works], ends[works], no_loops)
            is_cut = overlap_ns(device.unknown, starts - 1, ends + 1) > 0
            launches, sites = trace.slices.launch_ns[rows], trace.slices.site[rows]
            parts.append((np.full(len(rows), at), launches, sites, starts, ends, work_ns, is_cut))
    if len(parts) < 2:
        return
    every = _Kernels(*map(np.concatenate, zip(*parts, strict=True)))
    launchers = np.where(every.run >= 0, trace.sites.launcher[every.site], -1)
    for launcher in np.unique(launchers[launchers >= 0]).tolist():
        if ledger.matters(ledger.waited_ns[launcher]):
            yield launcher, _Kernels(*(column[launchers == launcher] for column in every))


def _lag(trace: Trace, kernels: _Kernels) -> tuple[_Lag, Column]:
    """Return which device each run waited for, and the run of each kernel."""
    _, run = np.unique(kernels.run, return_inverse=True)
    shape = int(run.max()) + 1, int(kernels.device.max()) + 1
    cell = run * shape[1] + kernels.device
    work_ns = np.bincount(cell, kernels.work_ns, shape[0] * shape[1]).reshape(shape)
    counts = np.bincount(cell, minlength=work_ns.size).reshape(shape)
    is_shared = (counts > 0).sum(axis=1) > 1
    is_whole = is_shared & (np.bincount(run, kernels.is_cut) == 0)
    # The slowest device is held against the mean of the others that took part.
    slowest, top_ns = work_ns.argmax(axis=1), work_ns.max(axis=1)
    others = np.maximum((counts > 0).sum(axis=1) - 1, 1)
    rest_ns = (work_ns.sum(axis=1) - top_ns) / others
    top_count = counts[np.arange(shape[0]), slowest]
    rest_count = (counts.sum(axis=1) - top_count) / others
    is_slower = is_shared & (top_ns >= SLOWER * rest_ns) & (top_ns > 0)
    does_more = is_whole & (top_count >= np.maximum(SLOWER * rest_count, rest_count + MORE_KERNELS))
    is_far = is_whole & (top_ns >= FAR_SLOWER * rest_ns)
    # A stall now and then is the machine's doing.
    is_far &= is_far.sum() >= MOSTLY * is_whole.sum() and (top_ns - rest_ns)[is_far].sum() >= FAR_NS
    clear = is_slower & (does_more | is_far)
    if not trace.sites.collective[kernels.site].any() and len(set(slowest[clear])) > 1:
        clear[:] = False  # With nothing to hold them together, devices that take turns catch up.
    usual = np.bincount(slowest[is_slower], minlength=1).argmax()
    again = is_slower & (slowest == usual)
    is_habit = again.sum() >= max(MIN_RUNS, MOSTLY * is_shared.sum())
    starts, ends = np.full(shape[0], np.iinfo(np.int64).max), np.zeros(shape[0], np.int64)
    np.minimum.at(starts, run, kernels.start_ns)
    np.maximum.at(ends, run, kernels.end_ns)
    span_ns = exclusive_ns(starts, ends, np.zeros(shape[0], bool)).sum()
    work_ns = np.where(counts > 0, work_ns, np.nan)
    return _Lag(work_ns, np.where(clear | (again & is_habit), slowest, -1), span_ns), run


def _judge(ledger: Ledger, launcher: int, kernels: _Kernels, names: list[str]) -> Finding | None:
    trace, sites = ledger.trace, ledger.trace.sites
    lag, run = _lag(trace, kernels)
    if not len(late := np.flatnonzero(lag.slowest >= 0)):
        return None
    top_ns, even_ns = np.nanmax(lag.work_ns[late], axis=1), np.nanmean(lag.work_ns[late], axis=1)
    rows = np.flatnonzero(sites.launcher == launcher)
    # With even shares, each run would end when the average device does.
    share = min((top_ns - even_ns).sum() / max(lag.span_ns, 1), 1)
    ns = share * ledger.left(np.append(rows, launcher), DEVICE)
    if not ledger.matters(ns):
        return None

    others = np.maximum((~np.isnan(lag.work_ns)).sum(axis=1) - 1, 1)
    slowest = lag.slowest[run]
    weights = np.where(kernels.device == slowest, 1, -1 / others[run]) * (slowest >= 0)
    extra_ns = np.bincount(kernels.site, kernels.work_ns * weights, len(sites))
    frames = line_frames(trace)[site_frames(trace)]
    frame = int(np.bincount(frames + 1, extra_ns).argmax()) - 1
    guilty = rows[frames[rows] == frame]
    taken_ns = ledger.take([Claim(guilty, (DEVICE,), ns)])
    taken_ns += ledger.take([Claim(np.append(rows, launcher), (DEVICE,), ns - taken_ns)])

    by_device = np.bincount(lag.slowest[late], top_ns - even_ns)
    slow = [names[at] for at in np.argsort(-by_device).tolist() if by_device[at] > 0]
    rest_ns = (np.nansum(lag.work_ns[late], axis=1) - top_ns) / others[late]
    waits = (sites.collective[kernels.site] != 0) & (kernels.device != slowest) & (slowest >= 0)
    waited_ns = np.bincount(kernels.site, (kernels.end_ns - kernels.start_ns) * waits, len(sites))
    meeting = int(waited_ns.argmax())
    place = trace.location(int(frames[meeting])) if waits.any() else None
    where = "at the end of the call"
    if place:
        where = f"in {code(ledger.text(sites.collective[meeting]))}" + f" at {place}" * bool(
            place.line
        )
    name = code(ledger.text(sites.operation[launcher] or sites.name[launcher]))
    location = trace.location(frame)
    return Finding(
        kind="imbalance",
        location=location,
        related=related(location, place, ledger.regions.of_site[launcher]),
        seconds=taken_ns / 1e9,
        count=round(sites.count[launcher] * len(late) / len(lag.slowest)),
        title=(
            f"The other devices wait for {slow[0]} in {name}."
            if len(slow) == 1
            else f"The devices wait for one of them in {name}: by turns {listed(slow)}."
        ),
        cause=(
            f"In {len(late):,} of the {counted(len(lag.slowest), 'run')} seen, it computes for "
            f"{duration(top_ns.mean())} and the others for {duration(rest_ns.mean())}. Most of "
            f"the difference is on this line. They wait {where}."
        ),
        fix=(
            "Give each device as much work: shuffle or balance the data across the shards, and "
            "avoid loops and branches that depend on the device."
        ),
    )
