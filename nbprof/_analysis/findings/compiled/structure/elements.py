"""Works out some elements of an array that a program makes from indices and numbers.

That tells an identity, a mask or a sliding window, however it was spelled. An element that depends
on the data is NaN.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbprof._analysis.findings.compiled.structure.axes import ELEMENTWISE, constant
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value

Numbers = NDArray[np.float64]
Positions = Sequence[NDArray[np.int64]]  # One array for each axis, all of one length.

_MAX_OPS = 200
_MAX_SCATTERED = 20_000
_SAME = ("copy", "copy_p", "stop_gradient", "name", "sharding_constraint", "reduce_precision")
_FUNCTIONS: dict[str, Any] = (
    {"add": np.add, "sub": np.subtract, "neg": np.negative, "abs": np.abs, "rem": np.fmod}
    | {"max": np.maximum, "min": np.minimum, "floor": np.floor, "ceil": np.ceil, "sign": np.sign}
    | {"eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal, "exp": np.exp}
    | {"gt": np.greater, "ge": np.greater_equal, "and": np.logical_and, "or": np.logical_or}
    | {"not": np.logical_not, "pow": np.power, "sqrt": np.sqrt, "conj": np.conj}
)


def elements(value: Value, positions: Positions) -> Numbers:
    """Return the elements of `value` at some positions. A scalar has one."""
    with np.errstate(all="ignore"):
        return _Evaluation().at(value, positions, len(positions[0]) if positions else 1)


class _Evaluation:
    def __init__(self) -> None:
        self._ops_left = _MAX_OPS

    def at(self, value: Value, where: Positions, count: int) -> Numbers:
        value = flow.source(value, lambda op: op.primitive in _SAME)
        self._ops_left -= 1
        if value.literal is not None:
            return np.full(count, float(value.literal))
        if (op := value.maker) is None or self._ops_left < 0 or not value.size:
            return np.full(count, math.nan)
        if op.primitive == "iota":
            return np.asarray(where[op.params["dimension"]], float)
        if op.primitive in ELEMENTWISE or op.primitive == "convert_element_type":
            return self._elementwise(op, where, count)
        if op.primitive == "concatenate":
            return self._joined(op, where, count)
        if op.primitive in ("scatter", "scatter-add", "scatter_add"):
            return self._scattered(op, where, count)
        if (earlier := _positions_before(op, where, count)) is not None:
            return self.at(op.operands[0], earlier, count)
        return np.full(count, math.nan)

    def _elementwise(self, op: Op, where: Positions, count: int) -> Numbers:
        def of(value: Value) -> Numbers:
            own = [at * (size > 1) for at, size in zip(where, value.shape, strict=False)]
            return self.at(value, own, count)

        first = of(op.operands[0])
        if op.primitive == "select_n" and len(op.operands) == 3:
            if np.isnan(first).all():
                return first
            no, yes = map(of, op.operands[1:])
            return np.where(first == 0, no, np.where(first == 1, yes, math.nan))
        given = [first, *map(of, op.operands[1:])]
        is_whole = "int" in op.result.dtype
        if op.primitive == "mul":
            return np.asarray(np.where((first == 0) | (given[1] == 0), 0, first * given[1]))
        if op.primitive == "div":
            quotient = np.where(first == 0, 0, first / given[1])
            return np.asarray(np.trunc(quotient) if is_whole else quotient)
        if op.primitive == "convert_element_type":
            return np.trunc(first) if is_whole else first
        if op.primitive in ("integer_pow", "square"):
            return np.asarray(first ** op.params.get("y", 2), float)
        if op.primitive == "clamp":
            return np.asarray(np.clip(given[1], first, given[2]), float)
        if op.primitive not in _FUNCTIONS:
            return np.full(count, math.nan)
        made = _FUNCTIONS[op.primitive](*given).astype(float)
        return np.asarray(np.where(np.isnan(np.stack(given)).any(axis=0), math.nan, made))

    def _joined(self, op: Op, where: Positions, count: int) -> Numbers:
        found, axis, start = np.full(count, math.nan), op.params["dimension"], 0
        for part in op.operands:
            is_inside = (where[axis] >= start) & (where[axis] < start + part.shape[axis])
            if is_inside.any():
                own = [at[is_inside] - start * (n == axis) for n, at in enumerate(where)]
                found[is_inside] = self.at(part, own, len(own[0]))
            start += part.shape[axis]
        return found

    def _scattered(self, op: Op, where: Positions, count: int) -> Numbers:
        """What is written is unknown, unless it is a zero that replaces what was there."""
        target, indices, updates = op.operands
        numbers = op.params["dimension_numbers"]
        axes = numbers["scatter_dims_to_operand_dims"]
        if not axes or not 0 < indices.size <= _MAX_SCATTERED:
            return np.full(count, math.nan)
        everywhere = np.unravel_index(np.arange(indices.size), indices.shape)
        starts = self.at(indices, everywhere, indices.size).reshape(-1, len(axes))
        if np.isnan(starts).any() or not {*axes} <= {*numbers["inserted_window_dims"]}:
            return np.full(count, math.nan)
        steps = np.array([math.prod(target.shape[axis + 1 :]) for axis in axes])
        is_written = np.isin(steps @ np.array([where[axis] for axis in axes]), starts @ steps)
        is_cleared = op.primitive == "scatter" and constant(updates) == 0
        return np.where(is_written, 0 if is_cleared else math.nan, self.at(target, where, count))


def _positions_before(op: Op, where: Positions, count: int) -> Positions | None:
    """Return where the elements come from, for an op that only moves them."""
    params, shape = op.params, op.operands[0].shape if op.operands else ()
    if op.primitive == "broadcast_in_dim":
        axes = params["broadcast_dimensions"]
        return [where[axis] * (size > 1) for axis, size in zip(axes, shape, strict=True)]
    if op.primitive == "transpose":
        return [where[params["permutation"].index(axis)] for axis in range(len(shape))]
    if op.primitive == "tile":
        return [at % size for at, size in zip(where, shape, strict=True)]
    if op.primitive == "rev":
        turned = params["dimensions"]
        return [shape[n] - 1 - at if n in turned else at for n, at in enumerate(where)]
    if op.primitive == "slice":
        strides = params.get("strides") or [1] * len(shape)
        return [
            a + at * b for at, a, b in zip(where, params["start_indices"], strides, strict=True)
        ]
    if op.primitive == "squeeze" or (op.primitive == "reshape" and not params.get("dimensions")):
        flat = (
            np.ravel_multi_index(tuple(where), op.result.shape) if where else np.zeros(count, int)
        )
        return np.unravel_index(flat, shape) if shape else []
    return None


def is_from_indices(value: Value) -> bool:
    """Tell whether an array is made of indices and scalars alone."""
    todo, seen = [value], set()
    while todo:
        if (value := flow.source(todo.pop())) in seen or value.size == 1:
            continue
        seen.add(value)
        if value.maker is None or len(seen) > _MAX_OPS // 4:
            return False
        todo += value.maker.operands
    return True
