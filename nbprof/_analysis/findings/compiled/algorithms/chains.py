"""Products that are taken in a costly order."""

import ast
import itertools
import math
from collections.abc import Iterator
from functools import lru_cache

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.algorithms import orders
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure import matrices
from nbprof._analysis.findings.compiled.structure.axes import axis_after, unbroadcast, varying_axes
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._units import amount, size

_MAX_FACTORS = 7
_MAX_COST_SHARE = 0.4  # The costs are rough, so the better order has to be far better.
_MIN_PRICED_FLOPS = 1e5  # A smaller product costs what it takes to start a kernel.
_MAX_FIX_CODE = 120

_Axes = list[int | None]  # A label for each axis, or None for one of length 1.


def chains(advisor: Advisor) -> Iterator[Diagnosis]:
    """Judge together the products that share an intermediate, since all have to do without it."""
    ends = {op: _ends(op) for op in advisor.ops("dot_general", "mul") if _is_product(op)}
    inner = {op for op, found in ends.items() if found}
    groups: dict[Op, list[_Chain]] = {}
    todo = {end: None for op in ends if op in inner for end in ends[op] if end not in inner}
    for end in todo:
        if end not in advisor.explained and (chain := _Chain(end, inner)).products:
            groups.setdefault(max(chain.products, key=_cost), []).append(chain)
    for costliest, group in groups.items():
        ops = dict.fromkeys(op for chain in group for op in (chain.end, *chain.products))
        spared = [op for op in ops if op in inner and {*ends[op]} <= ops.keys()]
        if costliest in spared and (found := _judged(advisor, costliest, group, spared)):
            yield found


def _is_product(op: Op) -> bool:
    """An outer product is often written as a broadcast."""
    if op.primitive == "mul":
        return all(1 < unbroadcast(x).size < op.result.size for x in op.operands)
    return op.primitive == "dot_general"


def _is_sum(op: Op) -> bool:
    return op.primitive in ("add", "sub") and op.operands[0] is not op.operands[1]


def _ends(product: Op) -> list[Op]:
    """Return the products and sums that a product goes into, or none if it has another use."""
    found: dict[Op, None] = {}
    todo, seen = [product.result], set[Op]()
    while todo:
        if (value := todo.pop()).returned_by or len(seen) > 4 * _MAX_FACTORS:
            return []
        for op in value.users:
            if op.phase == "backward" or op in seen:
                continue
            seen.add(op)
            if op.primitive in ("dot_general", "reduce_sum"):
                found[op] = None
            elif op.results and op.result.size == value.size and _passes(op, value):
                todo.append(op.result)
            else:
                return []
    return list(found) if any(op.primitive == "dot_general" for op in found) else []


def _passes(op: Op, value: Value) -> bool:
    if flow.is_view(op):
        long = (axis for axis, length in enumerate(value.shape) if length > 1)
        return op.primitive != "rev" and all(axis_after(op, n) is not None for n in long)
    return _is_sum(op) or matrices.scaled_operand(op) is value


def _cost(op: Op) -> float:
    moved = sum(value.size for value in (*op.operands, op.result))
    return work.flops(op) + orders.FLOPS_PER_ELEMENT * moved


class _Chain:
    """An op's result as one `einsum` of the factors that its products are made from."""

    def __init__(self, end: Op, inner: set[Op]) -> None:
        self.end, self._inner = end, inner
        self.products: list[Op] = []
        self.sums: list[Op] = []  # `(w + a @ b) @ x` is `w @ x + a @ (b @ x)`.
        self.factors: list[orders.Labels] = []
        self.origins: list[tuple[Op, int]] = []  # The op that takes each factor, and on which side.
        self.sizes: dict[int, int] = {}
        self._labels = itertools.count()
        result = [self._new(length) for length in end.result.shape]
        self.result = _present(result)
        self._add_operands(end, result)

    def order(self) -> orders.Order:
        return _cheapest(tuple(self.factors), self.result, tuple(self.sizes.items()))

    def _new(self, length: int) -> int | None:
        if length == 1:
            return None
        self.sizes[label := next(self._labels)] = length
        return label

    def _add_operands(self, op: Op, axes: _Axes) -> None:
        for side, labels in enumerate(self._of_operands(op, axes)):
            self._add(op.operands[side], labels, (op, side))

    def _of_operands(self, op: Op, axes: _Axes) -> list[_Axes]:
        if op.primitive == "mul":
            return [_varying(operand, axes) for operand in op.operands]
        first, free = op.operands[0].shape, iter(axes)
        if op.primitive == "reduce_sum":
            summed = op.params["axes"]
            return [[self._new(n) if at in summed else next(free) for at, n in enumerate(first)]]
        summed, batched = op.params["dimension_numbers"]
        shared = [self._new(first[at]) for at in summed[0]] + [next(free) for _ in batched[0]]
        found = []
        for side in (0, 1):
            known = dict(zip(summed[side] + batched[side], shared, strict=True))
            rank = len(op.operands[side].shape)
            found.append([known[at] if at in known else next(free) for at in range(rank)])
        return found

    def _add(self, value: Value, axes: _Axes, origin: tuple[Op, int]) -> None:
        path = self._path_to_product(value, may_add=origin[0] is self.end)
        if not path or len(self.products) + 2 >= _MAX_FACTORS:
            self.factors.append(_present(axes))
            self.origins.append(origin)
            return
        for op, operand in itertools.pairwise(path):
            if flow.is_view(op):
                after = [axis_after(op, at) for at in range(len(operand.result.shape))]
                axes = [None if at is None else axes[at] for at in after]
            elif _is_sum(op):
                self.sums.append(op)
            else:
                # A scalar or a vector can scale any order, at a cost that does not count.
                scales = (_varying(x, axes) for x in op.operands if x is not operand.result)
                for labels in (x for x in map(_present, scales) if len(x) > 1):
                    self.factors.append(labels)
                    self.origins.append((op, -1))
        self.products.append(path[-1])
        self._add_operands(path[-1], axes)

    def _path_to_product(self, value: Value, may_add: bool, depth: int = 6) -> list[Op]:
        if (op := value.maker) is None or op in self._inner or not depth:
            return [op] if op in self._inner and op else []
        if _is_sum(op) and not may_add:
            return []
        for operand in op.operands[:2]:
            is_passed = operand.size == value.size and _passes(op, operand)
            if is_passed and (rest := self._path_to_product(operand, may_add, depth - 1)):
                return [op, *rest]
        return []


def _present(axes: _Axes) -> orders.Labels:
    return frozenset(label for label in axes if label is not None)


def _varying(value: Value, axes: _Axes) -> _Axes:
    varying = varying_axes(value)
    return [axes[at] if at in varying else None for at in range(len(value.shape))]


@lru_cache(maxsize=256)  # The layers of a model repeat their shapes.
def _cheapest(
    factors: tuple[orders.Labels, ...], result: orders.Labels, sizes: tuple[tuple[int, int], ...]
) -> orders.Order:
    return orders.cheapest(factors, result, dict(sizes))


def _judged(advisor: Advisor, op: Op, group: list[_Chain], spared: list[Op]) -> Diagnosis | None:
    if any(len(chain.factors) > _MAX_FACTORS + 1 for chain in group):
        return None
    ops = [*spared, *(chain.end for chain in group)]
    kept = [chain.end for chain in group if chain.sums]
    cost = sum(chain.order().cost for chain in group) + sum(map(_cost, kept))
    if (share := cost / sum(map(_cost, ops))) > _MAX_COST_SHARE:
        return None
    flops = sum(chain.order().flops for chain in group) + sum(map(work.flops, kept))
    chain = max(group, key=lambda one: len(one.factors))
    return advisor.advise(
        op,
        advisor.with_gradient(ops) + chain.sums,
        title=f"Products are taken in a costly order, through a {op.result} intermediate",
        cause=(
            f"That intermediate ({size(op.result.bytes)}) is only multiplied further. As written, "
            f"the products take {amount(sum(map(work.flops, ops)), 'FLOP')}; in the best order, "
            f"{amount(flops, 'FLOP')}. XLA keeps the order that it is given."
        ),
        fix=_fix(advisor, chain, has_row_sums=any(x.end.primitive == "reduce_sum" for x in group)),
        saving=1 - share if work.flops(op) >= _MIN_PRICED_FLOPS else math.nan,
        related=[one.end for one in group],
    )


def _fix(advisor: Advisor, chain: _Chain, *, has_row_sums: bool) -> str:
    if chain.sums:
        return (
            "Multiply each term on its own, and reorder the products: `(w + a @ b) @ x` is "
            "`w @ x + a @ (b @ x)`. Only the rounding changes."
        )
    written = _as_code(advisor, chain) or "a @ (b @ c)"
    sums = " A sum of the product is that of a factor: `a @ b.sum(-1)`." if has_row_sums else ""
    return (
        f"Reorder them with parentheses, as in `{written}`, or let one `jnp.einsum` of all the "
        f"factors or `jnp.linalg.multi_dot` choose the order.{sums} Only the rounding changes."
    )


def _as_code(advisor: Advisor, chain: _Chain) -> str:
    """Return the best order in the user's names, if they wrote a plain chain of `@`."""
    ops, order = [chain.end, *chain.products], chain.order()
    nodes = (source.expression(advisor.program, op) for op in ops)
    if not all(isinstance(x, ast.BinOp) and isinstance(x.op, ast.MatMult) for x in nodes):
        return ""
    is_direct = all({*op.result.users} & {*ops} for op in chain.products)
    if not is_direct or order.factors != tuple(range(len(chain.factors))):
        return ""
    names = [advisor.argument(op, side, "") for op, side in chain.origins]

    def written(part: orders.Order) -> str:
        if part.halves:
            return "({} @ {})".format(*map(written, part.halves))
        name = names[part.factors[0]]
        return f"({name})" if " " in name and not name.endswith(")") else name

    code = written(order)[1:-1]
    return code if all(names) and len(code) <= _MAX_FIX_CODE else ""
