"""The report's part on layers."""

from collections.abc import Callable

import numpy as np

from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.lines import site_frames
from nbprof._analysis.scopes.folding import Fold, folded
from nbprof._analysis.scopes.pieces import flops, pieces
from nbprof._analysis.scopes.tree import PHASES, Amounts, Scope, Tree, host_ns, tree
from nbprof._clipping import clip
from nbprof._model import Location, Trace
from nbprof._units import amount, counted, duration, percent
from nbprof._views.inside.page import Page
from nbprof._views.panels.panel import Panel, Row

OUTSIDE = "(in no layer)"
_TIMES = "\N{MULTIPLICATION SIGN}"
SUMMED = (
    f"{_TIMES}N: its code was traced N times with one stack, as in a loop over layers, and these "
    'are summed. To tell them apart, call each in `jax.named_scope(f"layer_{i}")`.'
)
MAX_ROWS = 12
_WORTH_TEXT = 0.2  # Of the wall time, or of the FLOPs.
_SMALLEST_SHARE = 0.02
_ALL = 0.995
_MAX_NAME_CHARACTERS = 60
_SCOPES_PER_ROW = 10  # The scopes of a page, for each of `Page.rows`. Most are folded.
_HEADINGS = {
    "device": "Time in the kernels of this layer and of those in it. ~ is estimated.",
    "host": "Time inside the JAX calls that this layer and those in it made",
    "flops": "The FLOPs of this layer and of those in it",
}


def panel(trace: Trace) -> Panel | None:
    if not trace.sites.scope.any():
        return None
    scopes = tree(trace, with_flops=False)
    root, measure = folded(scopes), scopes.measure
    inside = sum(fold.weight for fold in root.children if fold.name)
    if not inside > _WORTH_TEXT * (root.weight if measure == "flops" else trace.wall_ns):
        return None
    smallest = _SMALLEST_SHARE * root.weight
    while len(rows := _largest(root, smallest)) > MAX_ROWS:
        smallest *= 1.15
    if sum(bool(fold.name) for *_, fold in rows) < 2:
        return None
    columns = _columns(measure, root)
    places = _costliest_lines(trace, scopes, [fold for *_, fold in rows])
    what = {"device": "the kernels' time", "host": "the calls' time", "flops": "the FLOPs"}[measure]
    return Panel(
        title="Layers",
        headline=f"{percent(inside, root.weight)} of {what} lies in layers and named scopes.",
        chart=[],
        is_on_timeline=False,
        meanings={name: _HEADINGS.get(name.lower(), "") for name in columns}
        | {"layer": "Each includes those beneath it. The line is its costliest."},
        rows=[
            Row([cell(fold.amounts) for cell in columns.values()], "\xa0\xa0" * depth + name, place)
            for (depth, name, fold), place in zip(rows, places, strict=True)
        ],
        remarks=[SUMMED] if any(_TIMES in name for _, name, _ in rows) else [],
    )


def _largest(root: Fold, smallest: float) -> list[tuple[int, str, Fold]]:
    """Return depths, names and rows. A scope shares its row with one that has all of it."""
    rows, todo = [], [(0, fold) for fold in reversed(root.children)]
    while todo:
        depth, fold = todo.pop()
        if fold.weight >= smallest:
            names = [_name(fold)]
            while fold.children and fold.children[0].weight > _ALL * fold.weight:
                names.append(_name(fold := fold.children[0]))
            rows.append((depth, clip("/".join(names), _MAX_NAME_CHARACTERS), fold))
            todo += [(depth + 1, child) for child in reversed(fold.children)]
    return rows


def _name(fold: Fold) -> str:
    return f"{fold.name} {_TIMES}{fold.copies}" if fold.copies > 1 else fold.name or OUTSIDE


def _columns(measure: str, root: Fold) -> dict[str, Callable[[Amounts], str]]:
    def time(amounts: Amounts, ns: float) -> str:
        return "~" * amounts.is_estimated + duration(ns) if ns else ""

    def work(count: float) -> str:
        return "unknown" if np.isnan(count) else amount(count, "FLOP") if count else ""

    def of_phase(phase: str) -> Callable[[Amounts], str]:
        if measure == "flops":
            return lambda x: work(x.flops.get(phase, 0))
        return lambda x: time(x, x.phase_ns(phase))

    whole, weight = root.amounts, root.tree.weight
    main: dict[str, Callable[[Amounts], str]] = {
        "flops": lambda x: work(x.total_flops),
        "device": lambda x: time(x, x.total_ns),
        "host": lambda x: duration(x.host_ns) if x.host_ns else "",
    }
    columns = {measure.replace("flops", "FLOPs"): main[measure]}
    columns["share"] = lambda x: percent(weight(x), root.weight)
    if measure == "host" and whole.device_ns:
        columns["device"] = main["device"]
    phases = [x for x in PHASES if (whole.flops if measure == "flops" else whole.device_ns).get(x)]
    if measure != "host" and len(phases) > 1:
        columns |= {phase: of_phase(phase) for phase in phases}
    return columns


def _costliest_lines(trace: Trace, scopes: Tree, folds: list[Fold]) -> list[Location | None]:
    sites = (split := split_kernels(trace).trace).sites
    weights = {"host": host_ns(trace), "device": sites.device_ns, "flops": sites.flops}
    site, path, _, share, _ = zip(*pieces(trace), strict=True)
    at, every = np.array(site), {scope: at for at, scope in enumerate(scopes.root.walk())}
    index = {one: every[scopes.scope(one)] for one in set(path)}
    scope_of = np.array([index[one] for one in path])
    frames, weight = site_frames(split)[at] + 1, np.nan_to_num(weights[scopes.measure][at]) * share
    places = []
    for fold in folds:
        is_inside = np.zeros(len(every), bool)
        is_inside[[every[inner] for one in fold.scopes for inner in (one, *one.walk())]] = True
        by_line = np.bincount(frames, weight * is_inside[scope_of])
        places.append(trace.location(int(by_line.argmax()) - 1) if by_line[1:].any() else None)
    return places


def document(trace: Trace, page: Page) -> object:
    """See frontend/inside/layers.types.d.ts."""
    if not (page.is_full or trace.sites.scope.any()):
        return None
    # Counting FLOPs by layer opens the fused kernels, which would slow every cell.
    scopes = tree(trace, with_flops=page.is_full)
    if not scopes.has_scopes:
        return None
    every = list(scopes.root.walk())
    kept = _kept(scopes, every, _SCOPES_PER_ROW * page.rows)
    if len(kept) < len(every):
        page.left_out.append(f"Layers has {len(kept):,} of {counted(len(every), 'scope')}")
    index = {scope: at for at, scope in enumerate(kept)}
    nearest = {scopes.root: -1}
    for scope in every:
        assert scope.parent
        nearest[scope] = index.get(scope, nearest[scope.parent])
    has_flops = page.is_full or trace.is_inspection
    work = np.zeros((len(kept) + 1, len(PHASES) + 1))
    for (path, phase), count in flops(trace).items() if has_flops else ():
        work[nearest[scopes.scope(path)], _phase(phase)] += count
    return {
        "measure": scopes.measure,
        "phases": PHASES,
        "outside": OUTSIDE,
        "summed": SUMMED,
        "parent": np.array([nearest[scope.parent or scope] for scope in kept]),
        "flops": work[:-1].ravel() if has_flops else None,
        "pieces": _pieces(trace, page, lambda path: nearest[scopes.scope(path)]),
        "rows": _rows(folded(scopes), index, page),
    }


def _phase(phase: str) -> int:
    return PHASES.index(phase) if phase in PHASES else len(PHASES)


def _kept(scopes: Tree, every: list[Scope], limit: int) -> list[Scope]:
    """Whole levels go first, so that folded layers keep the same children."""
    if len(every) <= limit:
        return every
    ranked = sorted(every, key=lambda scope: (scope.depth, -scopes.weight(scope.amounts)))
    depth = ranked[limit].depth
    chosen = {scope for scope in ranked[:limit] if scope.depth < depth or not depth}
    return [scope for scope in every if scope in chosen]


def _pieces(trace: Trace, page: Page, index_of: Callable[[str], int]) -> dict[str, object]:
    split, found = split_kernels(trace), pieces(trace)
    site, path, phase, share, is_guess = zip(*found, strict=True) if found else [()] * 5
    at = np.array(site, np.int64)
    known = {one: index_of(one) for one in set(path)}
    labels = [page.sites[at], [known[one] for one in path], list(map(_phase, phase))]
    keys, group = np.unique(np.array(labels, np.int64), axis=1, return_inverse=True)
    device_ns = np.nan_to_num(split.trace.sites.device_ns[at]) * share
    is_rough = trace.sites.scaled[split.whole[at]] | np.array(is_guess, bool)
    times = {"device": device_ns, "rough": device_ns * is_rough, "host": host_ns(trace)[at]}
    return dict(zip(("site", "scope", "phase"), keys, strict=True)) | {
        name: np.rint(np.bincount(group.ravel(), ns)).astype(np.int64) for name, ns in times.items()
    }


def _rows(root: Fold, index: dict[Scope, int], page: Page) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    todo = [(fold, -1, False) for fold in reversed(root.children)]
    while todo:
        fold, parent, is_member = todo.pop()
        if scopes := [index[scope] for scope in fold.scopes if scope in index]:
            todo += [(one, len(rows), True) for one in reversed(fold.members)]
            todo += [(one, len(rows), False) for one in reversed(fold.children)]
            row = {"name": page.text(fold.name), "copies": fold.copies, "scopes": scopes}
            rows.append(row | {"parent": parent, "isMember": is_member})
    return rows
