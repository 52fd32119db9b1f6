"""Follows an array through a jaxpr: past ops that only lay it out anew, and into loops."""

import heapq
from collections.abc import Callable, Container, Iterable, Iterator

from nbprof._program.jaxpr.graph import Carry as Carry
from nbprof._program.jaxpr.graph import LoopParts as LoopParts
from nbprof._program.jaxpr.graph import Op, Value

# These keep each element once. So does a broadcast that only adds axes of length 1.
_VIEWS = frozenset(
    (
        *("reshape", "squeeze", "expand_dims", "transpose", "convert_element_type", "rev"),
        *("copy", "copy_p", "stop_gradient", "name", "sharding_constraint", "reduce_precision"),
    )
)
_MAX_VISITED = 2000


def parts_of(loop: Op) -> LoopParts:
    """Sort the operands and results of a `scan` or a `while`."""
    if loop.parts is not None:
        return loop.parts
    params = loop.params
    body = next(one for one in loop.bodies if one.role != "cond_jaxpr")
    given = list(zip(loop.operands[params.get("cond_nconsts", 0) :], body.parameters, strict=True))
    made = list(zip(loop.results, body.results, strict=True))
    first = params.get("num_consts", params.get("body_nconsts", 0))
    count = params.get("num_carry", len(made))
    carried = zip(given[first : first + count], made[:count], strict=True)
    carries = [Carry(start, old, new, end) for (start, old), (end, new) in carried]
    loop.parts = LoopParts(body, given[:first], carries, given[first + count :], made[count:])
    return loop.parts


def is_view(op: Op) -> bool:
    is_reshape = op.primitive == "broadcast_in_dim" and op.result.size == op.operands[0].size
    return is_reshape or op.primitive in _VIEWS


def outside(value: Value) -> Value | None:
    """Return what a body's parameter stands for, if that is the same each time the body runs."""
    return value.outer


def source(value: Value, through: Callable[[Op], bool] = is_view) -> Value:
    """Follow a value back past the ops that pass `through`, and out of the bodies that get it."""
    while True:
        if value.maker is not None and through(value.maker):
            value = value.maker.operands[0]
        elif value.outer is not None:
            value = value.outer
        else:
            return value


def uses(
    value: Value, through: Callable[[Op], bool] = is_view
) -> Iterator[tuple[Op | None, Value]]:
    """Yield each op that works with a value, and the value as that op gets it.

    It is followed past the ops that pass `through`, and into bodies that get it unchanged. Where it
    is a result of its body, the op is None.
    """
    todo, seen = [value], {value}
    while todo:
        if (value := todo.pop()).returned_by is not None:
            yield None, value
        for op in value.users:
            passed = op.passed_to.get(value, [])
            ahead = op.results if through(op) else passed
            is_also_carried = passed and op.operands.count(value) > len(passed)
            if not ahead or is_also_carried:
                yield op, value
            todo += [one for one in ahead if one not in seen]
            seen.update(ahead)


def passed_in(op: Op) -> list[tuple[Value, Value]]:
    """Return each operand that a body gets unchanged, with the parameter that it is there."""
    if op.primitive == "scan":
        return parts_of(op).constants
    if op.primitive == "while":
        test = next(body for body in op.bodies if body.role == "cond_jaxpr")
        tested = op.operands[: op.params["cond_nconsts"]]
        return [*zip(tested, test.parameters, strict=False), *parts_of(op).constants]
    if op.primitive == "cond":
        given = op.operands[1:]
        return [pair for body in op.bodies for pair in zip(given, body.parameters, strict=True)]
    return []


def before(values: Iterable[Value], stop: Container[Value] = ()) -> list[Op]:
    """Return the ops that `values` are computed by, within their body and as far back as `stop`."""
    found: dict[Op, None] = {}
    todo = list(values)
    while todo and len(found) < _MAX_VISITED:
        if (value := todo.pop()) not in stop and (op := value.maker) and op not in found:
            found[op] = None
            todo += op.operands
    return list(found)


def only_for(ops: Iterable[Op]) -> list[Op]:
    """Return `ops`, and the ops of their body whose results nothing else needs."""
    found = dict.fromkeys(ops)
    body = next(iter(found)).body if found else None
    seen = set(found)
    todo = sorted((-op.number, at, op) for at, op in enumerate(found))
    while todo:  # The latest goes first, so an op's users are settled before it.
        *_, op = heapq.heappop(todo)
        is_kept = any(value.returned_by for value in op.results)
        users = (user for value in op.results for user in value.users)
        if op in found or (not is_kept and all(user in found for user in users)):
            found[op] = None
            for value in op.operands:
                if (maker := value.maker) and maker.body is body and maker not in seen:
                    seen.add(maker)
                    heapq.heappush(todo, (-maker.number, len(seen), maker))
    return list(found)
