"""Cost by call stack, with the outermost frames at the top."""

from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes

from nbprof._analysis.call_tree import Step, call_tree
from nbprof._analysis.foreign import unsplit_ns
from nbprof._analysis.instructions.naming import descriptions
from nbprof._analysis.kernel_lines import split_kernels
from nbprof._model import CAUSES, Kind, Trace
from nbprof._views.palette import TONES
from nbprof._views.plots import canvas

MAX_DEPTH = 40
_NARROWEST_SHARE = 0.001
_PARTS = (*(cause for cause in CAUSES if cause != "wait"), "host", "device")


def draw(trace: Trace, ax: Axes | None) -> Axes:
    whole, split = trace, split_kernels(trace)
    trace = split.trace
    tree, sites = call_tree(trace), trace.sites
    own = np.array([getattr(sites, f"{cause}_ns") for cause in _PARTS[:-2]])
    parts = np.zeros((len(tree.parents) + 1, len(_PARTS)))  # The last row is the root's.
    unsplit = unsplit_ns(trace)
    by_site = np.vstack([own, unsplit, sites.handed_ns - unsplit]).T
    np.add.at(parts, np.array(tree.site_nodes, int), by_site)
    children = defaultdict(list)
    for node, parent in reversed(list(enumerate(tree.parents))):
        parts[parent] += parts[node]
        children[parent].append(node)
    totals = parts.sum(axis=1)

    placed, todo = [], [(-1, 0.0, 0)]
    for parent, left_ns, depth in todo:
        for node in sorted(children[parent], key=lambda node: -totals[node]):
            if totals[node] > _NARROWEST_SHARE * totals[-1] and depth < MAX_DEPTH:
                placed.append((node, left_ns, depth))
                todo.append((node, left_ns, depth + 1))
                left_ns += totals[node]

    ax = canvas.prepare(ax, max((depth + 1 for _, _, depth in placed), default=0), 0.2)
    unit_ns = canvas.time_axis(ax, "cost", totals[-1])
    if not placed:
        canvas.say(ax, "Nothing was recorded.")
        return ax
    nodes, lefts, depths = map(np.array, zip(*placed, strict=True))
    lefts, rights = lefts / unit_ns, (lefts + totals[nodes]) / unit_ns
    steps = [tree.steps[node] for node in nodes]
    causes = [_PARTS[part] for part in parts[nodes].argmax(axis=1)]
    tones = ["step" if step.library else cause for step, cause in zip(steps, causes, strict=True)]
    colours = [TONES[tone] for tone in tones]
    canvas.boxes(
        ax, lefts, rights, depths, 0.94, facecolors=colours, edgecolors="w", linewidths=0.4
    )
    site_of = dict(zip(tree.site_nodes, split.whole.tolist(), strict=True))
    for at in np.flatnonzero(totals[nodes] > 0.015 * totals[-1]).tolist():
        [does] = descriptions(whole, [site_of.get(nodes[at], -1)])
        label = does or _label(trace, steps[at])
        ax.add_artist(canvas.BoxLabel(label, lefts[at], rights[at], depths[at] + 0.47, colours[at]))
    canvas.legend(ax, set(tones) - {"step"})
    return ax


def _label(trace: Trace, step: Step) -> str:
    if step.library:
        return f"{step.library}: {step.name}"
    if step.frame < 0:
        return "compile " * (step.kind == Kind.COMPILE) + step.name
    place = trace.location(step.frame)
    return f"{place}  {place.code or step.name}"
