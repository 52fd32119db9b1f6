"""Everything that the browser draws, as one document. frontend/types.d.ts describes it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from nbprof._analysis.call_tree import call_tree, short_name
from nbprof._analysis.fold_sites import fold_sites
from nbprof._analysis.foreign import op_names
from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.lanes import Role
from nbprof._analysis.lines import line_frames, site_frames, total_by_line
from nbprof._analysis.wrappers import true_callers
from nbprof._clipping import MAX_TEXT_CHARACTERS, clip, clip_apart
from nbprof._model import Kind, Location, Trace
from nbprof._model.table import Column
from nbprof._views import inside, palette
from nbprof._views.excerpts import excerpts
from nbprof._views.inside.page import Page
from nbprof._views.manual import entry_for
from nbprof._views.packing import pack
from nbprof._views.panels import Panel, layout
from nbprof._views.sites_payload import amounts
from nbprof._views.summary import MEANINGS, Summary
from nbprof._views.timeline_payload import timeline
from nbprof._views.verdict import is_waste, worth

MAX_INLINE_BYTES = 950_000  # Base64 adds a third, and the script and the static layer the rest.


class Detail(NamedTuple):
    """The most of each thing that a document holds."""

    bars: int
    rows: int
    sites: int
    lines: int

    def halved(self) -> "Detail":
        return Detail(*(max(limit // 2, 1) for limit in self))


INLINE = Detail(bars=30_000, rows=300, sites=3_000, lines=400)
# The views of a large program's inside take room that its timeline and its sites must give up.
LARGE_PROGRAM, MANY_KERNELS = INLINE._replace(bars=6_000, sites=1_500), 200
FULL = Detail(bars=2_000_000, rows=5_000, sites=100_000, lines=5_000)


class Payload(NamedTuple):
    data: bytes
    is_whole: bool


def inline_payload(trace: Trace, summary: Summary) -> Payload:
    """Return a payload that is small enough to be saved in a notebook."""
    kernels = np.count_nonzero(~trace.sites.eager[trace.kernel_ops.site])
    detail = LARGE_PROGRAM if kernels > MANY_KERNELS else INLINE
    while True:
        packed = _payload(trace, summary, detail)
        if len(packed.data) <= MAX_INLINE_BYTES or detail.sites == 1:
            return packed
        detail = detail.halved()


def full_payload(trace: Trace, summary: Summary) -> Payload:
    return _payload(trace, summary, FULL)


def _payload(trace: Trace, summary: Summary, detail: Detail) -> Payload:
    split = split_kernels(trace)
    folded, row_of = fold_sites(split.trace, detail.sites)
    document, tones = _Document(folded, summary), palette.site_tones(folded)
    drawn, left_out = timeline(trace, row_of[: len(trace.sites)], tones, detail.bars, detail.rows)
    sums = amounts(trace, split, folded, row_of)
    parts = {
        **document.headline(),
        "sites": sums | document.sites(sums["kernel"]),
        "trees": {"folded": document.tree(fold=True), "unfolded": document.tree(fold=False)},
        "source": document.source(detail.lines, inside.line_shares(trace)),
        "timeline": drawn,
        **document.inside(trace, detail, row_of),
    }
    if folded is not split.trace:
        left_out.append(f"{len(row_of):,} entries are summed into {len(folded.sites):,}")
    left_out += document.left_out
    parts |= {
        "places": document.places(),
        "strings": clip_apart(document.strings),
        "leftOut": left_out,
    }
    return Payload(pack(parts), not left_out)


class _Document:
    """Holds only the strings and the lines that something refers to."""

    def __init__(self, trace: Trace, summary: Summary) -> None:
        self._trace, self._summary = trace, summary
        self._same_line = line_frames(trace).tolist()
        self._places: dict[int, int] = {}
        self.strings = {"": 0}
        self.left_out: list[str] = []

    def headline(self) -> dict[str, Any]:
        summary, verdict = self._summary, self._summary.verdict
        return {
            "wall": summary.wall_ns,
            "title": summary.title,
            "counts": list(filter(None, [*summary.counts, summary.subject])),
            "causes": [
                {"name": cause, "time": ns, "meaning": MEANINGS[cause]}
                for cause, ns in summary.causes_ns.items()
            ],
            "verdict": verdict
            and {"title": verdict.title, "text": verdict.text, "isHealthy": verdict.is_healthy},
            "findings": [
                {
                    "title": finding.title,
                    "cause": finding.cause,
                    "fix": finding.fix,
                    "manual": (entry := entry_for(finding)) and entry._asdict(),
                    "worth": worth(finding, summary.wall_ns),
                    "isWaste": is_waste(finding),
                    "places": list(map(_located, [finding.location, *finding.related])),
                }
                for finding in summary.findings
            ],
            "otherFindings": summary.other_findings,
            "panels": _panels(summary.panels),
            "efficiency": _panels(filter(None, [summary.efficiency])),
            "deviceTables": _panels(summary.device_tables),
            "hasKernels": self._trace.has_kernels,
            "tracesAllKernels": self._trace.kernels_option == "all",
            "isForeign": bool(self._trace.origin),
            "hasShapes": self._trace.has_shapes,
            "tones": palette.TONES,
            "kinds": [kind.name.lower() for kind in Kind],
            "roles": [role.name.lower() for role in Role],
        }

    def sites(self, kernels: Column) -> dict[str, Column]:
        """`kernels` has the site that each is a part of."""
        trace = self._trace
        sites = trace.sites
        is_kernel = (sites.kind == Kind.KERNEL) & (sites.launcher >= 0)
        call = np.where(is_kernel, sites.launcher, np.arange(len(sites)))
        texts = {name: getattr(sites, name) for name in ("name", "scope", "program", "phase")}
        texts |= {"result": sites.shape, "shape": sites.shape[call]}
        frames = site_frames(trace)
        return {
            **{name: self._texts(values) for name, values in texts.items()},
            "op": _column(map(self._text, op_names(trace))),
            **{name: getattr(sites, name) for name in ("kind", "listed", "launcher")},
            "tone": palette.site_tones(trace),
            "place": _column(map(self._place, frames.tolist())),
            "kernelPlace": _column(map(self._place, frames[kernels].tolist())),
            "callPlace": _column(map(self._place, frames[call].tolist())),
        }

    def tree(self, *, fold: bool) -> dict[str, Any]:
        tree = call_tree(self._trace, fold=fold)
        steps = {step: index for index, step in enumerate(dict.fromkeys(tree.steps))}
        frames = [step.frame for step in tree.steps]
        callers = [] if fold else true_callers(self._trace, tree.parents, frames)
        return {
            "parent": _column(tree.parents),
            "caller": _column(callers),
            "step": _column(steps[step] for step in tree.steps),
            "ofSite": _column(tree.site_nodes),
            "steps": {
                "name": _column(self._text(step.name) for step in steps),
                "library": _column(self._text(step.library) for step in steps),
                "place": _column(self._place(step.frame) for step in steps),
                "kind": _column(step.kind for step in steps),
            },
        }

    def source(self, limit: int, shares: dict[int, float]) -> list[dict[str, Any]]:
        trace, totals = self._trace, total_by_line(self._trace)
        totals |= shares
        frames = sorted(totals.keys() - {-1}, key=lambda frame: (-totals[frame], frame))
        if len(frames) > limit:
            self.left_out.append(f"Source has {limit:,} of the {len(frames):,} lines that ran")
        frames = list(dict.fromkeys([*frames[:limit], *self._cited()]))
        files, numbers = trace.frames.file.tolist(), trace.frames.line.tolist()
        frame_at = {(files[frame], numbers[frame]): frame for frame in frames}
        unfolded = {line.frame: functions for line, functions in self._summary.lines}

        def row(file: int, number: int, tokens: object) -> dict[str, Any]:
            frame = frame_at.get((file, number), -1)
            beneath = [
                {
                    "depth": function.depth,
                    "name": clip(short_name(function.location.function)),
                    "where": clip(f"{function.library} {function.location}"),
                    "total": function.total_ns,
                }
                for function in (unfolded.get(frame, []) if frame >= 0 else [])
            ]
            place = self._place(frame)
            return {"line": number, "place": place, "tokens": tokens, "beneath": beneath}

        return [
            {
                "file": _clip_file(trace.strings[trace.files.label[file]]),
                "rows": [row(file, *line) for line in lines],
            }
            for file, lines in excerpts(trace, frames, limit)
        ]

    def inside(self, whole: Trace, detail: Detail, row_of: Column) -> dict[str, object]:
        page = Page(detail is FULL, detail.lines, self._place, self._text, self.left_out, row_of)
        notes = list(self._summary.notes)
        return inside.documents(whole, page, notes) | {"notes": notes}

    def places(self) -> list[dict[str, Any]]:
        return [_located(self._trace.location(frame)) for frame in self._places]

    def _cited(self) -> list[int]:
        """Return the frames that findings point to, which need not have cost anything."""
        trace, found = self._trace, self._summary.findings
        places = {(at.file, at.line) for each in found for at in (each.location, *each.related)}
        near = np.flatnonzero(np.isin(trace.frames.line, [line for _, line in places])).tolist()
        located = ((frame, trace.location(frame)) for frame in near)
        return [self._same_line[frame] for frame, at in located if (at.file, at.line) in places]

    def _place(self, frame: int) -> int:
        if frame < 0:
            return -1
        return self._places.setdefault(self._same_line[frame], len(self._places))

    def _text(self, text: str) -> int:
        return self.strings.setdefault(text, len(self.strings))

    def _texts(self, indices: Column) -> Column:
        distinct, at = np.unique(indices, return_inverse=True)
        return _column(self._text(self._trace.strings[index]) for index in distinct.tolist())[at]


def _column(values: Iterable[int]) -> Column:
    return np.fromiter(values, np.int64)


def _panels(panels: Iterable[Panel]) -> list[dict[str, Any]]:
    return [layout.as_data(panel, _located) for panel in panels]


def _located(place: Location) -> dict[str, Any]:
    place = replace(place, file=_clip_file(place.file))
    return {"file": place.file, "line": place.line, "label": str(place), "code": clip(place.code)}


def _clip_file(name: str) -> str:
    return clip(name, MAX_TEXT_CHARACTERS)
