"""Which axes of an op's result stand for which axes of its operands."""

import math
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._program.opcodes import words

Axes = frozenset[int]
Link = tuple[list[int], list[int]]  # Axes of an operand, and those that they become.

ELEMENTWISE = words(
    "abs acos acosh add add_any and asin asinh atan atan2 atanh cbrt ceil clamp complex conj cos "
    "cosh digamma div eq erf erf_inv erfc exp exp2 expm1 floor ge gt imag integer_pow is_finite "
    "le lgamma log log1p log2 logistic lt max min mul ne neg not one_minus_square or pow real rem "
    "round rsqrt select_n sign sin sinh sqrt square sub tan tanh xor"
)
REDUCTIONS = words(
    "argmax argmin reduce_and reduce_max reduce_min reduce_or reduce_prod reduce_sum"
)

_varying: WeakKeyDictionary[Op, Axes] = WeakKeyDictionary()


def is_layout(op: Op) -> bool:
    """Tell whether an op only arranges or repeats the elements of its operand."""
    if op.primitive == "tile":  # Along axes of length 1 it is a broadcast.
        lengths = zip(op.operands[0].shape, op.result.shape, strict=True)
        return all(old in (1, new) for old, new in lengths)
    return op.primitive == "broadcast_in_dim" or (flow.is_view(op) and len(op.operands) == 1)


def unbroadcast(value: Value) -> Value:
    """Return the array that a value only arranges or repeats."""
    return flow.source(value, is_layout)


def constant(value: Value) -> float | None:
    """Return the number that fills an array, if it is written into the program."""
    return unbroadcast(value).literal


def extent(value: Value, axes: Iterable[int]) -> int:
    return math.prod(value.shape[axis] for axis in axes)


def long_axes(value: Value) -> Axes:
    return frozenset(axis for axis, length in enumerate(value.shape) if length > 1)


def links(op: Op, at: int = 0) -> list[Link]:
    """Return the axes of operand `at` that live on in the result. An unknown op has none."""
    given, made = op.operands[at], op.result
    pairs: Iterable[tuple[int, int]]
    if op.primitive == "broadcast_in_dim":
        pairs = enumerate(op.params["broadcast_dimensions"])
    elif op.primitive == "transpose":
        pairs = ((axis, to) for to, axis in enumerate(op.params["permutation"]))
    elif op.primitive == "reshape" and op.params.get("dimensions"):  # It transposes first.
        return [(sorted(long_axes(given)), sorted(long_axes(made)))]
    elif op.primitive in REDUCTIONS:
        kept = (axis for axis in range(len(given.shape)) if axis not in op.params["axes"])
        pairs = ((axis, to) for to, axis in enumerate(kept))
    elif op.primitive == "dot_general":
        batched, free = op.params["dimension_numbers"][1][at], free_axes(op, at)
        first = len(batched) + (len(free_axes(op, 0)) if at else 0)
        pairs = zip([*batched, *free], [*range(len(batched)), *range(first, 99)], strict=False)
    elif op.primitive in ELEMENTWISE or op.primitive in ("tile", "convert_element_type"):
        pairs = ((axis, axis) for axis in range(len(given.shape)))
    else:
        return _regrouped(given, made) if is_layout(op) else []
    return [([axis], [to]) for axis, to in pairs if given.shape[axis] > 1]


def forwards(op: Op, axes: Axes, at: int = 0) -> Axes:
    return frozenset(to for old, new in links(op, at) if not axes.isdisjoint(old) for to in new)


def axis_after(op: Op, axis: int) -> int | None:
    """Return what a long axis of a view's operand becomes, or None if it is split or merged."""
    return next((new[0] for old, new in links(op) if old == [axis] and len(new) == 1), None)


def free_axes(product: Op, at: int) -> list[int]:
    """Return the axes of one side of a `dot_general` that are neither summed nor shared."""
    summed, batched = (sides[at] for sides in product.params["dimension_numbers"])
    axes = range(len(product.operands[at].shape))
    return [axis for axis in axes if axis not in summed and axis not in batched]


def summed_axes(product: Op, at: int) -> Axes:
    return frozenset(product.params["dimension_numbers"][0][at])


def varying_axes(value: Value) -> Axes:
    """Return the axes along which an array may change. Along the others it only repeats."""
    if (maker := _followed_maker(value)) is None:
        return long_axes(value)
    todo = [maker]
    while todo:  # A chain of ops can be too long for recursion.
        if (op := todo.pop()) in _varying:
            continue
        if unknown := [x for x in map(_followed_maker, op.operands) if x and x not in _varying]:
            todo += [op, *unknown]
        elif op.primitive == "iota":
            _varying[op] = long_axes(op.result) & {op.params["dimension"]}
        else:
            given = frozenset[int]().union(*map(varying_axes, op.operands))
            _varying[op] = forwards(op, given) if is_layout(op) else given
    return _varying[maker]


def _followed_maker(value: Value) -> Op | None:
    """Return the op that made an array, if what varies in it follows from its operands."""
    op = value.shape and (value.maker or flow.source(value, lambda _: False).maker)
    if op and (op.primitive in ELEMENTWISE or op.primitive in ("iota", "tile") or is_layout(op)):
        return op
    return None


def _regrouped(given: Value, made: Value) -> list[Link]:
    """A reshape splits or merges runs of axes that hold equally many elements."""
    old, new = sorted(long_axes(given)), sorted(long_axes(made))
    found: list[Link] = []
    while old and new:
        these, those = [old.pop(0)], [new.pop(0)]
        while gap := extent(given, these) - extent(made, those):
            run, left = (these, old) if gap < 0 else (those, new)
            if not left:
                return []
            run.append(left.pop(0))
        found.append((these, those))
    return found
