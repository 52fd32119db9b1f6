"""Puts the builds into a recording."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from nbprof._attribute.recording import Recording
from nbprof._model import Path
from nbprof._model.compiles import STAGES
from nbprof._record.compiles.builds import Build
from nbprof._record.compiles.paths import shortened, to_users_line
from nbprof._record.compiles.record import Compile
from nbprof._record.log import ThreadLog
from nbprof._record.session import Session
from nbprof._record.sites import Site, Sites

LARGE_SHARE = 0.01  # Of all the compile time, for a build to keep its stacks inside libraries.
SMALLEST_SHARE = 0.01  # Of a build's tracing, for the insides of a library's function to be kept.


def add(
    recording: Recording,
    session: Session,
    builds: list[tuple[Build, ThreadLog]],
    compiles: list[Compile],
) -> None:
    builds = sorted(builds, key=lambda pair: pair[0].begin_ns)
    numbers, sites = {id(record): at for at, record in enumerate(compiles)}, session.sites
    totals_ns = [build.ns.copy().total() for build, _ in builds]
    large_ns = LARGE_SHARE * sum(totals_ns)
    rows, times, written = [], list[dict[str, Any]](), list[dict[str, Any]]()
    for number, (build, log) in enumerate(builds):
        caller, is_large = sites.path(build.site), totals_ns[number] >= large_ns
        rows.append(
            {
                "stack": caller,
                "thread": "" if log is session.logs.profiled else log.name,
                "compile": numbers.get(id(build.compile), -1),
                "start_ns": max(build.begin_ns - recording.origin_ns, 0),
                "end_ns": max(build.end_ns - recording.origin_ns, 0),
                **{f"{stage}_ns": build.ns[stage] for stage in STAGES},
                **{name: getattr(build, name) for name in _COPIED},
            }
        )
        times += ({"build": number, **row} for row in _tracing(build, sites, is_large))
        if is_large and build.written:
            operations, copies, repeats = build.written
            written += (
                {"build": number, "stack": caller + path}
                | {"operations": count, "copies": copies[path], "repeats": repeats.get(path, 0)}
                for path, count in operations.items()
            )
    recording.add_rows("builds", rows)
    recording.add_rows("tracing_times", times)
    recording.add_rows("written_ops", written)


_COPIED = ("name", "eager", "count", "reached", "failed", "cache", "first_ns", "operations")


def _tracing(build: Build, sites: Sites, is_large: bool) -> Iterator[dict[str, Any]]:
    spent, weights = build.tracing.copy(), defaultdict[Path, float](float)
    for (_, path, _), ns in spent.items():
        weights[path] += ns
    smallest_ns = SMALLEST_SHARE * build.ns["trace"]
    paths = shortened(weights, smallest_ns) if is_large else map(to_users_line, weights)
    cut = dict(zip(weights, paths, strict=True))
    sums: defaultdict[tuple[Site, Path], list[float]] = defaultdict(lambda: [0, 0])
    for (site, path, is_sampled), ns in spent.items():
        if cut[path]:
            sums[site, cut[path]][is_sampled] += ns
    for (site, path), (timed_ns, sampled_ns) in sums.items():
        stack, ns = sites.path(site) + path, timed_ns + sampled_ns
        yield {"site": site.id, "stack": stack, "ns": ns, "inferred_ns": sampled_ns}
