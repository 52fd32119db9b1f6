"""What each scope has of each kernel and each call."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nbprof._analysis.instructions.naming import instruction_of
from nbprof._analysis.instructions.rows import (
    Kernel,
    instructions,
    outer_phase,
    outer_scope,
    scope_in,
)
from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.kernel_shares import may_hold
from nbprof._model import Kind, Trace
from nbprof._model.table import in_rows
from nbprof._program.costs import works_elsewhere
from nbprof._program.graph import Instruction
from nbprof._program.names import phase_in
from nbprof._program.opcodes import CONTROL
from nbprof._program.shares import Efforts

Label = tuple[str, str]
"""A scope and a phase. Either may be empty."""


class Piece(NamedTuple):
    site: int  # Of `split_kernels`.
    scope: str
    phase: str
    share: float  # Of the site's time.
    is_guess: bool  # Its kernel is shared among scopes, or the program names none for it.


def pieces(trace: Trace) -> list[Piece]:
    """Return the pieces of all calls and kernels that `mode` lists. A site's add up to 1."""
    return trace.derived(_Sharing).pieces


def flops(trace: Trace) -> dict[Label, float]:
    """Return the FLOPs of each scope itself. It takes longer, since fused kernels are opened."""
    return trace.derived(_flops)


class _Sharing:
    def __init__(self, trace: Trace) -> None:
        self._trace, self._split = trace, split_kernels(trace)
        self._stacks = self._split.trace.sites.stack.tolist()
        self.pieces: list[Piece] = []
        self.labels: dict[int, Label | None] = {}  # Of each kernel; None if it has several.
        sites, strings = trace.sites, trace.strings
        # PyTorch marks only its backward pass.
        phases = {strings[phase] for phase in np.unique(sites.phase).tolist()}
        self._unmarked = "forward" if trace.origin and phases == {"", "backward"} else ""
        calls = np.unique(sites.phase[sites.kind == Kind.OP]).tolist()
        self._marks_calls = any(strings[phase] == "backward" for phase in calls)
        parts = defaultdict[int, list[int]](list)
        for part, site in enumerate(self._split.whole.tolist()):
            parts[site].append(part)
        listed = np.flatnonzero(np.isin(sites.kind, (Kind.OP, Kind.KERNEL)) & sites.listed)
        columns = (sites.scope, sites.phase, sites.launcher, sites.eager, sites.kind == Kind.KERNEL)
        for site, scope, phase, launcher, is_eager, is_kernel in in_rows(
            listed, *(values[listed] for values in columns)
        ):
            label = self.label(strings[scope], strings[phase], is_eager)
            if is_kernel:
                self._add_kernel(site, parts[site], launcher, label, is_eager)
            else:
                self.pieces.append(Piece(site, *label, 1, False))

    def label(self, scope: str, phase: str, is_eager: bool) -> Label:
        """An eager op's program is the same in both passes, so only its call tells the phase."""
        is_unknown = is_eager and phase == "forward" and not self._marks_calls
        return scope, "" if is_unknown else phase or self._unmarked

    def _add_kernel(
        self, site: int, parts: list[int], launcher: int, label: Label, is_eager: bool
    ) -> None:
        program, name = instruction_of(self._trace).get(site, (None, ""))
        shares: Efforts = {}
        if program and name in program.module.graph.instructions:
            shares = program.module.shares_of(name)
        outer, called_in = outer_scope(self._trace, launcher), outer_phase(self._trace, launcher)
        labels = {
            (scope, phase): self.label(
                scope_in(self._trace, outer, scope),
                phase_in(called_in, phase),
                is_eager,
            )
            for scope, phase in {source[1:3] for source in shares}
        }
        if not program or len(labels) < 2:
            self.labels[site] = label = next(iter(labels.values()), None) or _without_span(label)
            is_guess = any(source.is_inferred for source in shares)
            self.pieces += [Piece(part, *label, 1, is_guess) for part in parts]
            return
        self.labels[site] = None
        by_path = defaultdict[tuple[int, ...], list[tuple[Label, float]]](list)
        for (stack, scope, phase, _), share in shares.items():
            path = program.path(stack, launcher) if len(parts) > 1 else ()
            by_path[path].append((labels[scope, phase], share))
        for part in parts:
            own = by_path.get(self._trace.path(self._stacks[part]))
            own = own or [one for of_path in by_path.values() for one in of_path]
            total = sum(share for _, share in own)
            self.pieces += [Piece(part, *label, share / total, True) for label, share in own]


def _without_span(label: Label) -> Label:
    """Without its graph, a kernel that spans `net/a+b` can only be given to `net`."""
    outer, _, name = label[0].rpartition("/")
    return (outer, label[1]) if "+" in name and " " not in name else label


def _flops(trace: Trace) -> dict[Label, float]:
    found = defaultdict[Label, float](float)
    for label, count in _counts(trace):
        found[label] += count
    return found


def _counts(trace: Trace) -> Iterator[tuple[Label, float]]:
    sites, known, sharing = trace.sites, instruction_of(trace), trace.derived(_Sharing)
    # These have no count because the work is that of other kernels, or no arithmetic.
    has_none = may_hold(trace) | (sites.collective != 0)
    for site, label in sharing.labels.items():
        program, name = known.get(site, (None, ""))
        op = program.module.graph.instructions.get(name) if program else None
        count = float(sites.flops[site])
        if math.isnan(count) and (_runs_others(op) if op else has_none[site]):
            continue
        if label:
            yield label, count
        elif program and op:
            kernel = Kernel(program, op, site, int(sites.launcher[site]))
            for row in instructions(trace).of(kernel):
                yield sharing.label(row.scope, row.phase, sites.eager[site]), row.flops


def _runs_others(op: Instruction) -> bool:
    return works_elsewhere(op) or (op.opcode in CONTROL and not op.is_one_kernel)
