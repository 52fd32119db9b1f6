"""Ways of changing a little of an array that build all of it anew."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.copies.reason import Reason, name_of, words_of
from nbprof._analysis.findings.compiled.program import Program
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._program.jaxpr.writes import SMALL_PART, Histories, History, is_spread, update_of

_SLICES = ("slice", "dynamic_slice", "split", "unstack")
_JOINS = ("concatenate", "stack")
_SLICED_CAUSE = (
    "Each layer's part is sliced out of it, gets {} written, and is stacked again. The slices "
    "and the stack are copies of the whole cache."
)


def restacked(program: Program, histories: Histories, new: Value) -> Reason | None:
    """Recognise slices of one array that each get a small update, and are put together again."""
    history = histories.of(new)
    joins = [(op, update_of(op)) for op in history.writes]
    if (last := history.root.maker) and last.primitive in _JOINS:
        joins += [(last, part) for part in last.operands]
    found = []
    for join, value in joins:
        part = histories.of(value)
        if part.is_partial and (cut := part.root.maker) and cut.primitive in _SLICES:
            whole = histories.of(cut.operands[0]).root
            if whole.body and whole.shape == new.shape:
                found.append((join, cut, part, whole))
    if not found:
        return None
    join, cut, part, whole = found[0]
    write = part.writes[0]
    words, name = words_of(program, write, part.root), _sliced_name(program, cut, whole)
    ops = tuple(op for join, cut, part, _ in found for op in (join, cut, *part.writes))
    return Reason(
        *((whole, part.root), join, name, _SLICED_CAUSE.format(update_of(write))),
        fix="Keep a list with one array for each layer, which XLA updates in place, and do not "
        f"stack it. Or write straight into the whole: `cache.at[layer, {words.at}]"
        f".{words.method}({words.value})`, which still copies each slice that is read.",
        rewrites=ops,
        related=(write, cut),
    )


def scanned(program: Program, histories: Histories, scan: Op) -> Iterator[Reason]:
    """Recognise an input of a `scan` that comes back as an output, with a small update."""
    parts = flow.parts_of(scan)
    given = {inner: outer for outer, inner in parts.inputs}
    for _, output in parts.outputs:
        history = histories.of(output)
        if history.is_partial and history.root in given and scan.phase != "backward":
            write, whole = history.writes[0], given[history.root]
            words = words_of(program, write, history.root)
            yield Reason(
                *((whole, history.root), write, name_of(program, whole)),
                cause="It is an input (`xs`) and an output of the `scan`. "
                + _SLICED_CAUSE.format(update_of(write)),
                fix="Keep a list with one array for each layer, and loop over it in Python. Or "
                f"put the whole cache in the carry: `cache.at[layer, {words.at}].{words.method}"
                f"({words.value})`, which still copies each slice that is read. If the cache is "
                "an argument, also donate it.",
                is_sure=scan.loop is not None,
                rewrites=(scan, *history.writes),
                related=(scan,),
            )


def shifted(program: Program, carry: flow.Carry, history: History) -> Reason | None:
    """Recognise a window that drops its oldest entries, and takes in new ones."""
    joins = [(op, update_of(op)) for op in history.writes]
    if (last := history.root.maker) and last.primitive == "concatenate":
        is_only_rolled = all(_slice_of(part, carry.old) for part in last.operands)
        joins += [(last, part) for part in last.operands if history.writes or not is_only_rolled]
    for join, part in joins:
        cut = _slice_of(part, carry.old)
        if cut and part.size >= (1 - SMALL_PART) * carry.old.size:
            name = _sliced_name(program, cut, carry.old)
            moves = {cut, join, *history.path}
            reads = [op for op in carry.old.users + carry.new.users if op not in moves]
            return Reason(
                *((carry.old, part), join, name),
                cause="It is shifted, as by `roll` or `concatenate`, to make room for a new "
                "entry, which moves all the others.",
                fix=f"Use a ring buffer: carry a counter `t`, write `{name} = {name}.at[t % n]"
                f".set(new)`, and after that read the entry of `k` passes ago as `{name}[(t - k) "
                "% n]`. Where the order matters, `jnp.roll` once after the loop.",
                # What reads all of it in order would have to be shifted in its place.
                is_sure=all(_reads_little(op, carry.old) for op in reads),
                rewrites=(cut, join),
                related=(cut, *history.writes),
            )
    return None


def masked(program: Program, carry: flow.Carry) -> Reason | None:
    """Recognise `where(arange(n) == i, row, old)`, and `old + one_hot(i, n) * row`."""
    op = flow.source(carry.new).maker
    if op is None or all(flow.source(value) is not carry.old for value in op.operands):
        return None
    if op.primitive == "select_n":
        masks, method = op.operands[:1], "set"
    elif op.primitive in ("add", "sub"):
        terms = [flow.source(value, is_spread).maker for value in op.operands]
        products = [term for term in terms if term and term.primitive in ("mul", "dot_general")]
        masks = [*op.operands, *(value for term in products for value in term.operands)]
        method = "add" if op.primitive == "add" else "subtract"
    else:
        return None
    if not any(map(_marks_one_place, masks)):
        return None
    name = name_of(program, carry.old)
    name = source.operand(program, op, 2 if method == "set" else 0, name)
    return Reason(
        *((carry.old,), op, name),
        cause="One entry is changed through a one-hot mask, which reads and writes all the others.",
        fix=f"Write by index, which is done in place: `{name}.at[i].{method}(value)`.",
        rewrites=(op,),
    )


def reset(program: Program, histories: Histories, carry: flow.Carry) -> Reason | None:
    """Recognise `where(done, fresh, old.at[i].set(row))`, with one `done` for many entries."""
    op = flow.source(carry.new).maker
    if op is None or op.primitive != "select_n" or op.phase == "backward":
        return None
    cases = [histories.of(case) for case in op.operands[1:]]
    kept = [case for case in cases if case.root is carry.old]
    is_coarse = flow.source(op.operands[0], is_spread).size <= SMALL_PART**2 * carry.old.size
    if len(kept) != 1 or not (is_coarse and kept[0].is_partial):
        return None
    write = kept[0].writes[0]
    return Reason(
        *((carry.old,), op, words_of(program, write, carry.old).array),
        cause="A pass writes only a small part of it, but a `where` then selects between all of "
        "it and a fresh array, as for a reset.",
        fix="Reset only a count of the valid entries, and leave the stale ones in place. Outside "
        "`vmap`, a `jax.lax.cond` for the reset also does that work only when it is due.",
        is_sure=False,
        rewrites=(op,),
        related=(write,),
    )


def _marks_one_place(mask: Value) -> bool:
    test = flow.source(mask, is_spread).maker
    if test is None or test.primitive != "eq":
        return False
    sides = [flow.source(value, is_spread) for value in test.operands]
    return any(
        (places.maker and places.maker.primitive == "iota")
        and index.size <= SMALL_PART * test.result.size
        for places, index in (sides, sides[::-1])
    )


def _slice_of(part: Value, whole: Value) -> Op | None:
    cut = flow.source(part).maker
    return cut if cut and cut.primitive in _SLICES and cut.operands[0] is whole else None


def _sliced_name(program: Program, cut: Op, whole: Value) -> str:
    written = source.text(source.expression(program, cut), "").partition("[")[0]
    name = written if written.isidentifier() else source.operand(program, cut, 0, "")
    return name if name.isidentifier() else name_of(program, whole)


def _reads_little(op: Op, array: Value) -> bool:
    return op.primitive in (*_SLICES, "gather") and op.result.size <= SMALL_PART * array.size
