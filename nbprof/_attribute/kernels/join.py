"""Everything that the tracer's windows tell about a recording."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from nbprof._attribute.host_time import Measured
from nbprof._attribute.kernels.coverage import watched
from nbprof._attribute.kernels.matching import match
from nbprof._attribute.kernels.programs import Found, Programs
from nbprof._attribute.kernels.runs import Call, KernelKey, Run, Seen, read_runs
from nbprof._attribute.kernels.tracer_cost import remove_tracer_cost
from nbprof._attribute.recording import Program, Recording, Window
from nbprof._attribute.rows import Role
from nbprof._formats.xplane.descriptions import Description, describe
from nbprof._formats.xplane.kernel import Kernel, Lane
from nbprof._model.table import Column
from nbprof._program.module import Module
from nbprof._program.places import Place

_OPENING_NS = 10_000


@dataclass
class Joined:
    runs: dict[int, list[tuple[Run, Call]]] = field(default_factory=dict)  # By site id.
    descriptions: dict[KernelKey, Description] = field(default_factory=dict)
    keys: list[KernelKey] = field(default_factory=list)
    modules: dict[tuple[str, int], Module] = field(default_factory=dict)
    # The begins of all launches of each site that ran several programs.
    launch_begins: dict[int, Column] = field(default_factory=dict)
    lanes: list[Lane] = field(default_factory=list)
    # Those whose kernels were seen, and those that are known to have been launched.
    programs: dict[Module, Program] = field(default_factory=dict)
    measured: Measured = field(default_factory=Measured)
    # The parts of the windows in which nothing can have run unseen.
    watched: Column = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    # Site, begin and end of each run, from the first kernel that was seen to the last.
    evidence: Column = field(default_factory=lambda: np.zeros((0, 3), np.int64))
    notes: list[str] = field(default_factory=list)

    def place(self, key: KernelKey) -> Place | None:
        module = self.modules.get(key[:2])
        return module.loops.places.get(key[2]) if module else None

    def describe(self, key: KernelKey) -> None:
        """Add the description of an instruction that no window saw."""
        kernel = Kernel(key[2], key[2], *key[:2], 0, self.lanes[0], 0, 0)
        self.descriptions.setdefault(key, describe(kernel, self.modules[key[:2]]))


def join(recording: Recording) -> Joined:
    programs = Programs(recording.programs)
    joined = _join(recording, programs) if recording.windows else Joined()
    launched = (one for one in recording.programs if one.sites or one.has_failed)
    joined.programs |= {programs.module(one): one for one in launched}
    return joined


def _join(recording: Recording, programs: Programs) -> Joined:
    seen = read_runs(recording.windows)
    windows = np.array([(window.open_ns, window.close_ns) for window in recording.windows])
    calls = list(_calls_near(recording, windows))
    pairs = match(seen.runs.values(), calls)
    found = programs.of_runs(recording, seen, pairs)
    if any(kernel.in_graph for kernel in seen.samples.values()):
        # The ops inside graphs follow from the programs, which follow from the calls.
        modules = {key: programs.module(one) for key, one in found.items() if one}
        seen = read_runs(recording.windows, modules)
        pairs = match(seen.runs.values(), calls)
    stretches = watched(recording, seen, pairs)
    notes = list(dict.fromkeys(seen.notes))
    joined = Joined(keys=list(seen.keys), lanes=list(seen.lanes), notes=notes, watched=stretches)
    for run, call in pairs:
        run.is_whole = _is_whole(run, call, recording.windows, seen)
        joined.runs.setdefault(call.site.id, []).append((run, call))
    spans = [(call.site.id, run.start_ns, run.end_ns) for run, call in pairs]
    joined.evidence = np.array(spans, np.int64).reshape(-1, 3)
    joined.launch_begins = _launch_begins(recording, joined)
    _describe(programs, found, seen, joined)
    if seen.pieces:
        remove_tracer_cost(seen, joined.descriptions)
    joined.measured = _inside_calls(pairs, seen, windows)
    return joined


def _is_whole(run: Run, call: Call, windows: list[Window], seen: Seen) -> bool:
    piece, *more = run.pieces
    window = windows[piece.window]
    missed_start = piece.first_on_device and call.begin_ns < window.open_ns - _OPENING_NS
    missed_start &= run.launch_ns < window.open_ns
    missed_end = piece.last_on_device and call.finished_ns > window.close_ns
    if (lost_ns := seen.lost_since_ns.get(piece.window)) is not None:
        missed_end |= piece.last_on_device or run.end_ns >= lost_ns
    return not (more or missed_start or missed_end)


def _inside_calls(pairs: list[tuple[Run, Call]], seen: Seen, windows: Column) -> Measured:
    inline, untraced = {}, defaultdict(list)
    for run, call in pairs:
        if call.inline and run.is_whole:
            inline[call.begin_ns] = ns = run.end_ns - run.start_ns
            tracer_ns = (run.pieces[0].traced_ns - run.pieces[0].work_ns).sum()
            untraced[call.site.id].append(ns - float(tracer_ns))
    sent = np.array(sorted(seen.puts), np.int64).reshape(-1, 2)
    sent[1:, 0] = np.maximum(sent[1:, 0], np.maximum.accumulate(sent[:, 1])[:-1])
    return Measured(
        inline_begin_ns=np.array(sorted(inline), np.int64),
        inline_ns=np.array([inline[begin] for begin in sorted(inline)], np.float64),
        typical_inline_ns={key: statistics.median(ns) for key, ns in untraced.items()},
        puts=sent[sent[:, 0] < sent[:, 1]],
        windows=windows,
    )


def _launch_begins(recording: Recording, joined: Joined) -> dict[int, Column]:
    sites = [key for key, of in joined.runs.items() if len({run.program_id for run, _ in of}) > 1]
    parts = defaultdict(list)
    for rows in recording.rows() if sites else ():
        launches = rows.take(np.flatnonzero(rows.is_launch & np.isin(rows.site, sites)))
        for site in np.unique(launches.site).tolist():
            parts[site].append(launches.begin[launches.site == site])
    return {site: np.sort(np.concatenate(begins)) for site, begins in parts.items()}


def _calls_near(recording: Recording, windows: Column) -> Iterator[Call]:
    """Yield the calls whose work may have run while a window was open."""
    queued_begins = recording.finished[:, 0]
    ends_of = {begin_ns: ends for begin_ns, *ends in recording.finished.tolist()}
    for rows in recording.rows():
        inline = rows.role == Role.LAUNCH
        following = np.minimum(np.searchsorted(windows[:, 1], rows.begin), len(windows) - 1)
        overlaps = (rows.end >= windows[following, 0]) & (rows.begin <= windows[following, 1])
        near = inline & overlaps
        if (queued := rows.role == Role.QUEUED).any():
            near[queued] = np.isin(rows.begin[queued], queued_begins)
        columns = (column[near].tolist() for column in (rows.site, rows.begin, rows.end, inline))
        for site, begin_ns, end_ns, is_inline in zip(*columns, strict=True):
            finished_ns, watched_ns = (end_ns, end_ns) if is_inline else ends_of[begin_ns]
            yield Call(begin_ns, finished_ns, watched_ns, recording.sites[site], is_inline)


def _describe(programs: Programs, found: Found, seen: Seen, joined: Joined) -> None:
    for key, program in found.items():
        if program:
            module = joined.modules[key] = programs.module(program)
            joined.programs[module] = program
    for kernel_key, kernel in seen.samples.items():
        if kernel_key[:2] in found:
            joined.descriptions[kernel_key] = describe(kernel, joined.modules.get(kernel_key[:2]))
    gone = {name for (name, _), program in found.items() if not program} - programs.in_doubt
    if programs.in_doubt:
        joined.notes.append(
            f"Several programs are named {', '.join(sorted(programs.in_doubt))}, and nothing tells "
            "which one ran, so its kernels are on the line of the call."
        )
    if gone:
        joined.notes.append(
            f"{', '.join(sorted(gone))} had been freed by the end, so its kernels are on the "
            "line of the call."
        )
    if programs.matched_by_names:
        joined.notes.append(
            "Some programs came from JAX's persistent cache. Lines inside them are those of the "
            "code as it was when it was first compiled."
        )
