"""Why an array of which a pass writes a small part is not updated in place."""

from collections.abc import Iterator
from itertools import islice

from nbprof._analysis.findings.compiled.batching.stragglers import batch_of
from nbprof._analysis.findings.compiled.copies.reason import Reason, Words, words_of
from nbprof._analysis.findings.compiled.program import Program
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._program.jaxpr.writes import SMALL_PART, History, update_of

_MAX_READERS, _MAX_FOLLOWED = 20, 500
_NEUTRAL = {"add": "0", "subtract": "0", "multiply": "1", "mul": "1", "divide": "1"}


def explain(program: Program, loop: Op, history: History) -> Reason:
    array, write = history.root, history.writes[-1]
    words = words_of(program, write, array)
    reason = Reason((array,), write, words.array, "", "", needs_update=True)
    if loop.phase == "backward":
        return _in_gradient(program, reason, history, loop)
    late = _late_reader(history, history.path)
    if choice := history.first("select_n", "cond"):
        return _chosen(program, reason, words, choice, late)
    if batch_of(loop) > 1:
        return _in_batched_loop(reason, words, loop)
    if reader := late or _late_reader(history, history.writes[-1:]) or _any_reader(history):
        reason = reason._replace(related=(reader,))
        if "jvp" in loop.transformations and _has_backward_pass(program, loop):
            return _history_in_carry(reason._replace(rewrites=(loop,)), words)
        is_swap = late is None and len(history.writes) > 1
        return _read_late(program, reason, words, reader, is_swap=is_swap)
    if array.itemsize == 2 and "float" in array.dtype and program.platform == "cpu":
        return reason._replace(
            cause=f"On a CPU, XLA converts all of a {array.dtype} array to write a part of it.",
            fix=f"Keep `{words.array}` in float32 inside the loop, and convert it afterwards.",
            rewrites=history.writes,
        )
    return reason._replace(
        cause=f"A pass writes only {update_of(write)} of it, but XLA does not do that in place.",
        fix=f"Carry only what the next pass reads, and return `{words.value}` as an output of "
        "`jax.lax.scan`, which stacks it in place.",
        is_sure=False,
    )


def _has_backward_pass(program: Program, loop: Op) -> bool:
    return any(op.phase == "backward" and op.stack == loop.stack for op in program.ops("scan"))


def _in_gradient(program: Program, reason: Reason, history: History, loop: Op) -> Reason:
    """The gradient of a read adds to the array. That of a write clears a part of it."""
    sums = tuple(op for op in history.path if op.primitive == "add_any")
    reason = reason._replace(rewrites=(*sums, *history.writes), related=history.writes)
    if write := next((op for op in history.writes if op not in history.added), None):
        reason = reason._replace(at=write, rewrites=(*reason.rewrites, loop))
        return _history_in_carry(reason, words_of(program, write, history.root))
    return reason._replace(
        name="",
        cause="The loop indexes an array that is differentiated. The gradient of each read is an "
        "array of zeros with one part set, and all of that is added in each backward pass.",
        fix="Index once before the loop, and give the rows to `jax.lax.scan` as its `xs`: "
        "`scan(step, init, array[indices])`. If the loop decides the index, that is not possible.",
        is_sure=False,
        needs_update=False,
    )


def _history_in_carry(reason: Reason, words: Words) -> Reason:
    return reason._replace(
        name=words.array,
        cause="The whole history is the carry, and the loop is differentiated. The gradient needs "
        "the array as it was before each write, so the write cannot be in place, and the time "
        "grows with the square of the length.",
        fix=f"Carry only the latest state, not `{words.array}`, and return each new entry as an "
        "output of `jax.lax.scan`, which stacks them: `return state, state` in the body, and "
        f"`_, {words.array} = jax.lax.scan(step, start, xs)`. If a pass reads further back, "
        "carry those few entries too.",
    )


def _on_the_part(words: Words) -> str:
    array, at, value, method = words
    kept = _NEUTRAL.get(method, f"{array}[{at}]")
    return f"`{array}.at[{at}].{method}(jnp.where(wanted, {value}, {kept}))`"


def _chosen(program: Program, reason: Reason, words: Words, choice: Op, late: Op | None) -> Reason:
    if choice.primitive == "cond" and choice not in reason.at.enclosing:
        cause = "A `cond` chooses between the updated array and the old one, so both must exist."
    elif choice.primitive == "cond":
        cause = "It is passed through a `cond`, and XLA copies it on its way into the branches."
    elif choice.functions.isdisjoint(("cond", "switch")):
        cause = "A `where` selects between the updated array and the old one, so both must exist."
    else:
        cause = (
            "Under `vmap` the `cond` around its update has become a select between the whole "
            "updated array and the old one, so both must exist."
        )
    fix = f"Always write, with no `cond`, and choose only the part: {_on_the_part(words)}. "
    if late:
        cause += f" Line {program.location(late).line} also reads a version that is overwritten."
        fix += "Also read only after the write, and carry what the next pass needs."
    else:
        fix += "Work out `wanted` from the entries that change, before the write."
    return reason._replace(
        cause=cause,
        fix=fix,
        rewrites=(choice,),
        related=(choice, late) if late else (choice,),
        needs_update=False,
    )


def _in_batched_loop(reason: Reason, words: Words, loop: Op) -> Reason:
    return reason._replace(
        cause="Under `vmap` each element has its own end of the loop, so after each pass JAX "
        "selects between the whole updated array and the old one.",
        fix="Give the loop one bound for the whole batch, as with `jax.lax.scan` up to the "
        f"largest, and mask only the write: {_on_the_part(words)}. Or use `jax.lax.map` in place "
        "of `vmap`.",
        rewrites=(loop,),
        needs_update=False,
    )


def _read_late(
    program: Program, reason: Reason, words: Words, reader: Op, *, is_swap: bool
) -> Reason:
    array, line = words.array, program.location(reader).line
    cause = (
        f"Line {line} reads the old `{array}`, and what it reads is still needed after the write. "
        "So XLA keeps the old array, and cannot update it in place."
    )
    if _is_whole(reader, reason.arrays[0]):
        fix = (
            f"Write first, and read only the updated array: `{array} = {words.write}` before line "
            f"{line}. That line then sees the new entry too; if it must not, mask the entry, or "
            "move the write to the start of the next pass."
        )
    elif is_swap:
        fix = (
            f"Read all the old entries at once, and write them in one update: `{array}.at[both]"
            f".set({array}[both[::-1]])` swaps two, with `both = jnp.array([i, j])`. Otherwise "
            "read after the last write, and carry the value to the next pass."
        )
    else:
        fix = (
            f"Read after the write, not before it. End the pass with `{array} = {words.write}`, "
            f"read from that what the next pass needs, as in `{array}[next_index]`, and put it in "
            "the carry. Make the first read before the loop."
        )
    return reason._replace(cause=cause, fix=fix)


def _is_whole(reader: Op, array: Value) -> bool:
    is_slice = reader.primitive in ("dynamic_slice", "gather", "slice")
    return not is_slice or reader.result.size > SMALL_PART * array.size


def _readers(history: History) -> Iterator[Op]:
    """Yield the ops that read a version which is then overwritten."""
    path = set(history.path)
    readers = (op for value in history.values for op in value.users if op not in path)
    return islice(readers, _MAX_READERS)


def _any_reader(history: History) -> Op | None:
    return next(_readers(history), None)


def _late_reader(history: History, writes: tuple[Op, ...]) -> Op | None:
    return next((op for op in _readers(history) if _outlives(op, writes)), None)


def _outlives(reader: Op, writes: tuple[Op, ...]) -> bool:
    """Tell whether what an op reads gets to the end of the pass other than through `writes`."""
    todo, seen = [reader], {reader, *writes}
    while todo and len(seen) < _MAX_FOLLOWED:
        for value in todo.pop().results:
            if value.returned_by is not None:
                return True
            todo += [op for op in value.users if op not in seen]
            seen.update(value.users)
    return False
