"""The structure of a matrix, and what it is multiplied with."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.structure import elements
from nbprof._analysis.findings.compiled.structure.axes import is_layout, unbroadcast
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op, Value

FACTORISATIONS = ("cholesky", "eig", "eigh", "geqrf", "lu", "qr", "schur", "svd")

_SOLVES = ("custom_linear_solve", "triangular_solve")
_EDGE, _SPREAD, _REACH = 4, 16, 1024


class Sample(NamedTuple):
    """Some elements of a matrix, with its corners, its middle row and parts of its diagonals."""

    values: elements.Numbers
    below: NDArray[np.int64]  # How far each lies below the diagonal.

    def is_zero(self, where: NDArray[np.bool_]) -> bool:
        return bool(where.any() and (self.values[where] == 0).all())

    def is_banded(self, width: int) -> bool:
        return self.is_zero(abs(self.below) > width)

    @property
    def is_identity(self) -> bool:
        return bool((self.values == (self.below == 0)).all())

    @property
    def is_lower(self) -> bool:
        return self.is_zero(self.below < 0)

    @property
    def is_upper(self) -> bool:
        return self.is_zero(self.below > 0)


def sample(value: Value, axes: tuple[int, int] | None = None) -> Sample:
    """Sample the matrix that two axes span, by default the last two, at the start of the others."""
    rank = len(value.shape)
    axes = axes or (rank - 2, rank - 1)
    rows, columns = (x.ravel() for x in np.meshgrid(*(_spread(value.shape[n]) for n in axes)))
    # A grid can fall between a few far diagonals. A whole row crosses them all.
    height, width = (value.shape[n] for n in axes)
    row = np.arange(max(height // 2 - _REACH, 0), min(height // 2 + _REACH, width))
    rows, columns = np.append(rows, np.full_like(row, height // 2)), np.append(columns, row)
    positions = [rows if n == axes[0] else columns * (n == axes[1]) for n in range(rank)]
    return Sample(elements.elements(value, positions), rows - columns)


def _spread(size: int) -> NDArray[np.int64]:
    """The golden ratio spreads indices with no period that a pattern could share."""
    edge, uneven = np.arange(_EDGE), np.arange(_SPREAD) * (math.sqrt(5) - 1) / 2 % 1
    chosen = np.concatenate([edge, size - 1 - edge, size // 2 - edge, (uneven * size).astype(int)])
    return np.unique(chosen.clip(0, size - 1))


def is_identity(value: Value) -> bool:
    shape = (value := unbroadcast(value)).shape
    return len(shape) == 2 and shape[0] == shape[1] > 0 and sample(value).is_identity


def scaled_operand(op: Op) -> Value | None:
    """Return the array that an op only lays out anew, or scales by a smaller one."""
    if flow.is_view(op) or op.primitive in ("neg", "conj"):
        return op.operands[0]
    if op.primitive in ("mul", "div"):
        large = [x for x in op.operands if unbroadcast(x).size == op.result.size]
        if len(large) == 1 and (op.primitive == "mul" or large[0] is op.operands[0]):
            return large[0]
    return None


def unscaled(value: Value) -> Value:
    while (op := (value := flow.source(value)).maker) and (operand := scaled_operand(op)):
        value = operand
    return value


def _is_linear(op: Op) -> bool:
    operand = scaled_operand(op)
    others = (unbroadcast(x) for x in op.operands if x is not operand)
    return operand is not None and all(sum(n > 1 for n in x.shape) <= 1 for x in others)


def solves_with(factorisation: Op) -> list[Op]:
    """Return the ops that solve with a factor, of which a mask may first clear one half."""
    uses = flow.uses(factorisation.result, lambda op: op.primitive == "select_n" or is_layout(op))
    return list(dict.fromkeys(use for use, _ in uses if use and use.primitive in _SOLVES))


class Products(NamedTuple):
    ops: list[Op]
    vectors: float  # That the matrix is applied to in all, with each chain taken from its thin end.
    runs: float  # Of the products, with each pass of a loop.


def products_with(
    program: Program, matrix: Value, depth: int = 3, *, is_backward: bool = False
) -> Products | None:
    """Return the products that a matrix goes into, or None if it has any other use.

    A backward pass follows from the forward one, so it only counts if the matrix `is_backward`.
    """
    found = Products([], 0, 0)
    home = matrix.maker.enclosing if matrix.maker else []
    for op, value in flow.uses(matrix, _is_linear):
        if op is not None and op.phase == "backward" and not is_backward:
            continue
        if op is None or op.primitive != "dot_general" or value.size != matrix.size:
            return None
        sizes = work.product_sizes(op)
        vectors: float = sizes.columns if value is op.operands[0] else sizes.rows
        later = None
        if depth and vectors > 1:
            later = products_with(program, op.result, depth - 1, is_backward=is_backward)
        if later and all(work.product_sizes(one).batch == sizes.batch for one in later.ops):
            vectors = min(vectors, later.vectors)
        runs = math.prod(program.passes(owner) for owner in op.enclosing if owner not in home)
        found = Products([*found.ops, op], found.vectors + vectors * runs, found.runs + runs)
    return found if found.ops and math.isfinite(found.runs) else None
