"""Arrays whose making shows that they are mostly zeros, or mostly repeats."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from nbprof._analysis.findings.compiled.structure.axes import (
    Axes,
    constant,
    extent,
    forwards,
    is_layout,
    long_axes,
    varying_axes,
)
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value

Form = Literal["diagonal", "banded", "one-hot", "scattered", "kron", "repeated"]

_MAX_CHAIN = 64
_MIN_SPARSITY = 32  # A scatter has to leave this many zeros for each value that it writes.


class Pattern(NamedTuple):
    form: Form
    # The two axes of a matrix, the axis of a one-hot's classes, or the axes of the repeats.
    axes: Axes
    origin: Op  # That gave it its form.
    ops: tuple[Op, ...]  # All that build it.
    is_scaled: bool = False  # Whether data were multiplied into it.
    is_zero_elsewhere: bool = True  # `where(mask, x, -inf)` is not.

    def then(self, op: Op) -> "Pattern":
        return self._replace(ops=(*self.ops[-_MAX_CHAIN:], op))

    def built(self) -> list[Op]:
        """Return the ops that build the array, or none if it is a result in its own right."""
        if any(op.result.returned_by for op in self.ops):
            return []
        makers = (value.maker for op in self.ops for value in op.operands)
        return [
            *self.ops,
            *(x for x in makers if x and x.primitive in ("iota", "broadcast_in_dim")),
        ]


def is_range(value: Value) -> bool:
    """Tell whether an array counts up along an axis, as `jnp.arange` does."""

    def keeps_counting(op: Op) -> bool:
        is_shift = op.primitive in ("add", "sub") and constant(op.operands[1]) is not None
        return is_shift or is_layout(op)

    maker = flow.source(value, keeps_counting).maker
    return maker is not None and maker.primitive == "iota"


class Patterns:
    def __init__(self, ops: Iterable[Op]) -> None:
        self._found: dict[Value, Pattern] = {}
        for op in ops:
            if op.operands and len(op.results) == 1 and op.result.shape:
                pattern = self._begun(op) or self._inherited(op)
                if pattern and pattern.axes and op.result.size > 1:
                    self._found[op.result] = pattern.then(op)

    def of(self, value: Value) -> Pattern | None:
        return self._found.get(value if value.maker else flow.source(value, lambda op: False))

    def _begun(self, op: Op) -> Pattern | None:
        given, made = op.operands[0], op.result
        if op.primitive == "eq":
            return self._compared(op)
        if op.primitive == "mul" and op.call and "kron" in op.functions:
            return Pattern("kron", long_axes(made), op, ())
        if op.primitive == "cond" and op.phase == "backward" and "diagonal" in op.functions:
            last = frozenset(range(len(made.shape))[-2:])
            return Pattern("diagonal", last, op, (), is_scaled=True)
        if op.primitive in ("scatter", "scatter-add") and constant(given) == 0:
            is_sparse = op.operands[2].size * _MIN_SPARSITY <= made.size
            axes = frozenset(op.params["dimension_numbers"]["scatter_dims_to_operand_dims"])
            return Pattern("scattered", axes, op, ()) if is_sparse else None
        if op.primitive in ("broadcast_in_dim", "tile") and made.size > given.size > 1:
            is_asked_for = not op.functions.isdisjoint(("repeat", "tile", "broadcast_to"))
            if is_asked_for and varying_axes(given) and op.phase != "backward":
                if op.primitive == "tile":
                    axes = frozenset(at for at, n in enumerate(op.params["reps"]) if n > 1)
                else:
                    axes = long_axes(made) - forwards(op, long_axes(given))
                return Pattern("repeated", axes, op, ())
        return None

    def _compared(self, op: Op) -> Pattern | None:
        left, right = map(varying_axes, op.operands)
        if not left or not right or left & right:
            return None
        ranges = [varying_axes(value) for value in op.operands if is_range(value)]
        if len(ranges) == 2:
            # The basis of a Jacobian is JAX's own affair.
            return (
                None if "std_basis" in op.functions else Pattern("diagonal", left | right, op, ())
            )
        return Pattern("one-hot", ranges[0], op, ()) if ranges else None

    def _inherited(self, op: Op) -> Pattern | None:
        given = [self.of(value) for value in op.operands]
        if not any(given):
            return None
        if is_layout(op) and (pattern := given[0]):
            return pattern._replace(axes=forwards(op, pattern.axes))
        masks = [one if one and one.form != "repeated" else None for one in given]
        if op.primitive in ("mul", "and", "div", "neg"):
            return self._scaled(op, masks if op.primitive != "div" else masks[:1])
        if op.primitive == "select_n" and (mask := masks[0]) and len(op.operands) == 3:
            fill, kept = map(constant, op.operands[1:])
            if fill is not None and mask.form in ("diagonal", "one-hot"):
                return mask._replace(is_scaled=kept is None, is_zero_elsewhere=fill == 0)
        first, second = [*masks, None][:2]
        if op.primitive in ("add", "sub") and first and second:
            forms, is_alike = {first.form, second.form}, first.axes == second.axes
            if is_alike and first.is_zero_elsewhere and second.is_zero_elsewhere:
                joined = first._replace(ops=first.ops + second.ops)
                if first.origin is second.origin:
                    return joined  # As when a matrix is made symmetric.
                if forms <= {"diagonal", "banded"}:
                    return joined._replace(form="banded")
                return joined if forms == {"kron"} else None
        if first and first.form == "diagonal":
            return self._from_diagonal(op, first)
        if first and first.form == "scattered" and op.primitive.startswith("scatter"):
            return first if op.operands[2].size * _MIN_SPARSITY <= op.result.size else None
        return None

    def _scaled(self, op: Op, masks: list[Pattern | None]) -> Pattern | None:
        for at, mask in enumerate(masks):
            others = op.operands[:at] + op.operands[at + 1 :]
            if mask and mask.is_zero_elsewhere:
                rank = max((len(varying_axes(other)) for other in others), default=0)
                # The factors of a Kronecker product outlast only a scale on its rows or columns.
                if rank <= 1 or mask.form != "kron":
                    return mask._replace(is_scaled=mask.is_scaled or rank > 0)
        return None

    def _from_diagonal(self, op: Op, diagonal: Pattern) -> Pattern | None:
        """`jnp.eye(n)[labels]` is a one-hot, and the root of a diagonal matrix is diagonal."""
        if op.primitive in ("sqrt", "square", "abs") and diagonal.is_zero_elsewhere:
            return diagonal
        if op.primitive == "gather" and len(op.operands[0].shape) == 2:
            classes = frozenset(op.params["dimension_numbers"]["offset_dims"])
            if len(classes) == 1 and extent(op.result, classes) in op.operands[0].shape:
                return diagonal._replace(form="one-hot", axes=classes, origin=op)
        return None
