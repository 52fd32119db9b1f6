"""What the browser shows of an opened kernel: its ops, its neighbours and its HLO."""

import functools
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from nbprof._analysis.instructions.naming import listing
from nbprof._analysis.instructions.rows import Kernel, OpRow, instructions
from nbprof._clipping import clip
from nbprof._model import Trace
from nbprof._program import neighbours
from nbprof._program.describe import opcode_of
from nbprof._program.graph import Instruction
from nbprof._views.inside.page import Page

_MAX_LINE_CHARACTERS = 400


class Limits(NamedTuple):
    """For one kernel."""

    ops: int
    neighbours: int  # On each side.
    hlo_lines: int


INLINE, FULL = Limits(40, 12, 80), Limits(1_000, 200, 2_000)

_OPS = ("op", "does", "shape", "place", "share", "flops", "bytes")
_NEIGHBOURS = ("site", "label", "value")
_KERNELS = ("site", "ops", "allOps", "inputs", "allInputs", "consumers", "allConsumers")
_FLOATS = ("share", "flops", "bytes")


class KernelDetails:
    """Gathers them as columns. The ops and the neighbours of one kernel follow each other."""

    def __init__(self, trace: Trace, page: Page) -> None:
        self._trace, self._page, self._instructions = trace, page, instructions(trace)
        self._limits = FULL if page.is_full else INLINE
        self._listing = functools.cache(functools.partial(listing, trace))
        self._text = functools.cache(page.text)
        self._kernels: list[tuple[float, ...]] = []
        self._ops: list[tuple[float, ...]] = []
        self._neighbours: list[tuple[int, ...]] = []
        self._hlo: list[str] = []
        self.is_cut = False  # Some kernel has more than the limits allow.

    def add(self, kernel: Kernel) -> None:
        limits, every = self._limits, self._instructions.of(kernel)
        ops = [self._op(kernel, row) for row in _costliest(every, limits.ops)]
        sides = neighbours.inputs(kernel.op), neighbours.consumers(kernel.op)
        shown = [self._side(kernel, side) for side in sides]
        lines = self._listing(kernel.program).of_kernel(kernel.op)
        hlo = [clip(line, _MAX_LINE_CHARACTERS) for line in islice(lines, limits.hlo_lines)]
        if next(lines, None) is not None:
            hlo.append(f"… Profile.hlo({kernel.program.name!r}) has the rest.")
        counts = len(ops), len(every), len(shown[0]), len(sides[0]), len(shown[1]), len(sides[1])
        work = kernel.program.module.costs.of_kernel(kernel.op)
        # Nothing is added until all of it has been read.
        self._kernels.append((kernel.site, *counts, work.flops, work.bytes))
        self._ops += ops
        self._neighbours += shown[0] + shown[1]
        self._hlo.append("\n".join(hlo))
        self.is_cut |= counts[::2] != counts[1::2] or len(hlo) > limits.hlo_lines

    def __len__(self) -> int:
        return len(self._kernels)

    def document(self) -> dict[str, Any]:
        return {
            "kernels": _columns((*_KERNELS, "flops", "bytes"), self._kernels),
            "ops": _columns(_OPS, self._ops),
            "neighbours": _columns(_NEIGHBOURS, self._neighbours),
            "hlo": self._hlo,
        }

    def _op(self, kernel: Kernel, row: OpRow) -> tuple[float, ...]:
        op, text = row.op, self._text
        opcode, name = opcode_of(op), kernel.program.module.descriptions.name(op)
        texts = text(opcode), text("" if name == op.opcode else name), text(str(op.shape))
        return *texts, self._page.place(row.frame), row.share, row.once.flops, row.once.bytes

    def _side(self, kernel: Kernel, side: list[neighbours.Neighbour]) -> list[tuple[int, ...]]:
        """Return the neighbours with the largest arrays."""
        largest = sorted(side, key=lambda one: -one.value.elements)[: self._limits.neighbours]
        describe = kernel.program.module.descriptions.of
        return [
            (
                self._site(kernel, op) if op else -1,
                self._text(describe(op) if op and not label else label),
                self._text(str(value)),
            )
            for op, value, label in largest
        ]

    def _site(self, kernel: Kernel, op: Instruction) -> int:
        """Return the site of another kernel of the same call, or -1 if it was never seen."""
        sites, launchers = kernel.program.kernels.get(op.name, ()), self._trace.sites.launcher
        return next((site for site in sites if launchers[site] == kernel.launcher), -1)


def _costliest(rows: list[OpRow], limit: int) -> list[OpRow]:
    """They stay in their order."""
    if len(rows) <= limit:
        return rows
    shares = np.nan_to_num([row.share for row in rows])
    return [rows[at] for at in np.sort(np.argsort(-shares, kind="stable")[:limit]).tolist()]


def _columns(names: tuple[str, ...], rows: list[Any]) -> dict[str, Any]:
    table = np.array(rows, np.float64).reshape(-1, len(names))
    return {
        name: values if name in _FLOATS else values.astype(np.int64)
        for name, values in zip(names, table.T, strict=True)
    }
