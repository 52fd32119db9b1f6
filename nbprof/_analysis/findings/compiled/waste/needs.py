"""Which part of each array is ever used. It is worked out from the results backwards."""

from typing import Literal, NamedTuple

from nbprof._analysis.findings.compiled.structure.axes import (
    ELEMENTWISE,
    REDUCTIONS,
    Axes,
    extent,
    free_axes,
    is_layout,
    links,
    long_axes,
    summed_axes,
    varying_axes,
)
from nbprof._analysis.findings.compiled.waste.survey import Survey
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value

SMALL_SHARE = 0.25  # Where no more of an array is used, computing only that part pays.

_RESIDUAL_DEPTH = 200


class Need(NamedTuple):
    """Only `places` of the positions along `axes` are used, with all that lies at each."""

    form: Literal["slice", "diagonal", "gather"]
    axes: Axes
    places: int
    picker: Op
    picked: Value  # What `picker` takes its part of.

    def share(self, value: Value) -> float:
        return min(self.places / max(extent(value, self.axes), 1), 1)


def picked_by(survey: Survey, op: Op, at: int) -> Need | None:
    """Return what an op takes of one operand, if that is at most half of it."""
    need = None if op.phase == "backward" else _indexed(op, at) or _masked(survey, op, at)
    return need if need and need.share(op.operands[at]) <= 0.5 else None


def needs_of(survey: Survey) -> dict[Value, Need]:
    """Return the values of which only a part is used."""
    needs: dict[Value, Need | None] = {}
    for op in reversed(survey.program.jaxpr.ops):
        wanted = None
        if len(op.results) == 1 and not op.result.returned_by:
            wanted = needs.get(op.result)
        for at, value in enumerate(op.operands):
            need = picked_by(survey, op, at) or (wanted and _passed_back(op, at, wanted))
            needs[value] = _joined(needs[value], need) if value in needs else need
    return {
        value: need
        for value, need in needs.items()
        if need and not value.returned_by and need.share(value) < 1
    }


def _indexed(op: Op, at: int) -> Need | None:
    given = op.operands[at]
    if op.primitive == "cond" and "diagonal" in op.functions:
        # `jnp.diagonal` has a branch for each platform.
        gathers = (one for one in op.inside() if one.primitive == "gather")
        inner = next((_indexed(one, 0) for one in gathers), None)
        if inner and flow.outside(inner.picked) is given:
            return inner._replace(form="diagonal", picker=op, picked=given)
    if at or op.primitive not in ("slice", "dynamic_slice", "gather"):
        return None
    sizes = op.params["slice_sizes"] if op.primitive == "gather" else op.result.shape
    axes = frozenset(axis for axis, n in enumerate(sizes) if n < given.shape[axis])
    places = op.result.size * extent(given, axes) // max(given.size, 1)
    if op.primitive != "gather" or op.operands[1].size == 1:
        return Need("slice", axes, places, op, given)
    is_square = [given.shape[axis] for axis in axes] == [places, places]
    is_diagonal = is_square and ("diagonal" in op.functions or _is_counted(op.operands[1]))
    return Need("diagonal" if is_diagonal else "gather", axes, places, op, given)


def _is_counted(indices: Value) -> bool:
    """Tell whether indices come from `arange` alone, as in `x[i, i]`."""
    ops = flow.before([indices])
    given = (value for op in ops for value in op.operands if value.maker is None)
    return bool(ops) and all(value.literal is not None for value in given)


def _masked(survey: Survey, op: Op, at: int) -> Need | None:
    if op.primitive == "dot_general" and at < 2:
        return _combined(survey, op, at)
    if (op.primitive, at) not in (("mul", 0), ("mul", 1), ("select_n", 2)):
        return None
    given, mask = op.operands[at], op.operands[1 - at if op.primitive == "mul" else 0]
    pattern = survey.patterns.of(mask)
    if not pattern or not pattern.is_zero_elsewhere or not pattern.axes <= long_axes(given):
        return None
    if pattern.form == "diagonal" and len(pattern.axes) == 2:
        places = min(given.shape[axis] for axis in pattern.axes)
        return Need("diagonal", pattern.axes, places, op, given)
    if pattern.form == "one-hot" and (axes := varying_axes(mask)) <= long_axes(given):
        return Need("gather", axes, extent(given, axes - pattern.axes), op, given)
    return None


def _combined(survey: Survey, op: Op, at: int) -> Need | None:
    """A one-hot may pick an entry for each example in a product, as in `"te,tef->tf"`."""
    pattern, given = survey.patterns.of(op.operands[1 - at]), op.operands[at]
    batch = frozenset(op.params["dimension_numbers"][1][at])
    if not pattern or pattern.form != "one-hot" or not pattern.is_zero_elsewhere or not batch:
        return None
    if pattern.axes != summed_axes(op, 1 - at) or free_axes(op, 1 - at):
        return None
    return Need("gather", batch | summed_axes(op, at), extent(given, batch), op, given)


def _passed_back(op: Op, at: int, need: Need) -> Need | None:
    """Return what is needed of an operand, for the needed part of the result."""
    is_known = op.primitive in ELEMENTWISE or op.primitive in REDUCTIONS or is_layout(op)
    if not (is_known or op.primitive == "dot_general") or _is_residual(op):
        return None
    used = [(old, new) for old, new in links(op, at) if not need.axes.isdisjoint(new)]
    whole = extent(op.result, (axis for _, new in used for axis in new if axis not in need.axes))
    axes = frozenset(axis for old, _ in used for axis in old)
    return need._replace(axes=axes, places=need.places * whole) if axes else None


def _is_residual(op: Op) -> bool:
    """Tell `x + block(x)`. Nobody is asked to take a network's last block apart."""
    if op.primitive != "add" or op.operands[0].shape != op.operands[1].shape:
        return False
    for skipped, value in (op.operands, op.operands[::-1]):
        todo = [value]
        seen = {value}
        for one in todo:
            ahead = [x for x in one.maker.operands if x not in seen] if one.maker else []
            todo += ahead if len(todo) < _RESIDUAL_DEPTH else []
            seen.update(ahead)
        if skipped is not value and skipped in seen:
            return True
    return False


def _joined(one: Need | None, other: Need | None) -> Need | None:
    if one is None or other is None or one.axes != other.axes:
        return None
    if one.picker is other.picker:
        return max(one, other, key=lambda need: need.places)
    return other._replace(places=one.places + other.places)
