"""Follows an array back through the updates that each write a part of it."""

from typing import NamedTuple

from nbprof._program.jaxpr.flow import is_view, parts_of, source
from nbprof._program.jaxpr.graph import LOOPS, Op, Value

SMALL_PART = 1 / 4
_MAX_DEPTH = 12  # Of choices and loops, each of which has several ways back.
_MAX_STEPS = 2000


class History(NamedTuple):
    """How an array came about. Lists begin with the latest."""

    root: Value  # What it was before the first write.
    writes: tuple[Op, ...] = ()
    path: tuple[Op, ...] = ()  # All ops on the way, those of inner bodies too.
    values: tuple[Value, ...] = ()  # Each version of it that was then changed.
    added: tuple[Op, ...] = ()  # The writes that went into zeros, which were then added to it.

    def first(self, *primitives: str) -> Op | None:
        return next((op for op in self.path if op.primitive in primitives), None)

    @property
    def is_partial(self) -> bool:
        """Whether it was written, and most of it was left as it was."""
        written = sum(update_of(op).size for op in self.writes)
        return bool(self.writes) and written <= SMALL_PART * self.root.size


def is_write(op: Op) -> bool:
    return op.primitive.startswith(("scatter", "dynamic_update_slice"))


def update_of(write: Op) -> Value:
    return write.operands[1 if write.primitive == "dynamic_update_slice" else 2]


def is_spread(op: Op) -> bool:
    return is_view(op) or op.primitive == "broadcast_in_dim"


class Histories:
    def __init__(self) -> None:
        self._known: dict[Value, History] = {}

    def of(self, value: Value, depth: int = 0) -> History:
        if value not in self._known:
            self._known[value] = self._follow(value, depth)
        return self._known[value]

    def _follow(self, value: Value, depth: int) -> History:
        writes, path, added, values = list[Op](), list[Op](), list[Op](), list[Value]()
        while (op := value.maker) is not None and len(path) < _MAX_STEPS:
            if is_view(op) or is_write(op):
                step = History(op.operands[0], (op,) if is_write(op) else ())
            elif depth < _MAX_DEPTH and (found := self._through(op, value, depth + 1)):
                step = found
            else:
                break
            value = step.root
            writes += step.writes
            added += step.added
            path += (op, *step.path)
            values += (*step.values, value) if writes else ()
        return History(value, tuple(writes), tuple(path), tuple(values), tuple(added))

    def _through(self, op: Op, value: Value, depth: int) -> History | None:
        if op.primitive == "optimization_barrier":
            return History(op.operands[op.results.index(value)])
        if op.primitive == "select_n":
            cases = [self.of(case, depth) for case in op.operands[1:]]
            if all(case.root is cases[0].root for case in cases):
                return max(cases, key=lambda case: len(case.writes))
        elif op.primitive in ("add", "add_any"):
            # The gradient of a read is written into zeros, which are then added.
            for kept, added in (op.operands, op.operands[::-1]):
                if kept.shape == added.shape and (writes := self._into_zeros(added, depth)):
                    return History(kept, writes, writes, added=writes)
        elif op.primitive == "cond":
            at = op.results.index(value)
            branches = [self.of(body.results[at], depth) for body in op.bodies]
            passed = [one._replace(root=outer) for one in branches if (outer := _given(op, one))]
            # The write may also come before the `cond`, whose branches then only choose.
            counts = {x: (len(x.writes), len(self.of(x.root, depth).writes)) for x in passed}
            return max(passed, key=counts.__getitem__, default=None)
        elif op.primitive in LOOPS:
            for carry in parts_of(op).carries:
                if carry.end is value and (inner := self.of(carry.new, depth)).root is carry.old:
                    return History(carry.start, inner.writes, added=inner.added)
        return None

    def _into_zeros(self, value: Value, depth: int) -> tuple[Op, ...]:
        history = self.of(value, depth)
        if (cond := history.root.maker) and cond.primitive == "cond" and depth < _MAX_DEPTH:
            ends = (body.results[cond.results.index(history.root)] for body in cond.bodies)
            return tuple(op for end in ends for op in self._into_zeros(end, depth + 1))
        return history.writes if source(history.root, is_spread).literal == 0 else ()


def _given(cond: Op, branch: History) -> Value | None:
    body = branch.root.body
    return cond.operands[1 + body.parameters.index(branch.root)] if body else None
