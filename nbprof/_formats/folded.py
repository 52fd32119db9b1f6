"""Writes collapsed stacks for flame graph tools: on each line, frames and their nanoseconds."""

from collections import Counter
from typing import BinaryIO

from nbprof._analysis.call_tree import Step, call_tree
from nbprof._analysis.kernel_lines import split_kernels
from nbprof._formats.line_text import encoded, on_one_line
from nbprof._model import Kind, Trace
from nbprof._model.table import in_rows

_SEMICOLON = "\N{FULLWIDTH SEMICOLON}"  # A plain one would end the frame.


def write(trace: Trace, file: BinaryIO) -> None:
    trace = split_kernels(trace).trace
    tree = call_tree(trace, fold=False)
    names = {step: _name(trace, step) for step in set(tree.steps)}
    weights: Counter[str] = Counter()
    for node, (cost_ns,) in zip(tree.site_nodes, in_rows(trace.sites.cost_ns), strict=True):
        if (weight := round(cost_ns)) > 0:
            frames = []
            while node >= 0:
                frames.append(names[tree.steps[node]])
                node = tree.parents[node]
            weights[";".join(reversed(frames))] += weight
    for stack, weight in sorted(weights.items()) or [("(nothing was recorded)", 1)]:
        file.write(encoded(f"{stack} {weight}\n"))


def _name(trace: Trace, step: Step) -> str:
    if step.frame >= 0:
        name = f"{step.name} ({trace.location(step.frame)})"
    else:
        name = "compile " * (step.kind == Kind.COMPILE and not trace.origin) + step.name
    return on_one_line(name).replace(";", _SEMICOLON).strip() or "(unnamed)"
