"""Arrays that are in memory twice: arguments that are not donated, and constants."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nbprof._analysis.buffers.peaks import Peak
from nbprof._analysis.findings import copy
from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.program_memory.footprint import Footprint, Remedy
from nbprof._analysis.findings.program_memory.rebinding import rebound_arguments
from nbprof._analysis.findings.wording import code, listed
from nbprof._analysis.syntax import nodes
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Value
from nbprof._program.memory import sharing
from nbprof._program.memory.lifetimes import Buffer, leaves, part_of
from nbprof._program.memory.plan import Role
from nbprof._units import size

_MAX_ALIVE = 1.5  # Times one call's results. With more, the caller keeps the old ones.
_NOTABLE = 0.05  # Of the bytes that could be donated.

_Pair = tuple[Buffer, Buffer]  # An argument, and the result that could take its place.


def remedies(footprint: Footprint) -> Iterator[Remedy]:
    if not footprint.program.is_eager:
        yield from _donation(footprint)
        yield from _constants(footprint)


def _donation(footprint: Footprint) -> Iterator[Remedy]:
    program, peak, plan = footprint.program, footprint.peak, footprint.plan
    trace, given = program.trace, _argument_names(footprint)
    call, library = trace.location(peak.call), program.ledger.library(_call_stack(footprint))
    name_of = {
        one: re.split(r"[.\[]", plan.makers.of(one).operation)[0]
        for one in leaves(tuple(plan.lifetimes.arguments))
    }
    if trace.is_inspection or library == "flax":  # NNX changes a model in place.
        evidence = "It looks like a training step, whose results replace the old values."
        dropped = list(name_of) if _is_training_step(footprint) else []
    else:
        evidence = "The results are assigned to the same variables, so the old ones are dropped."
        rebound = rebound_arguments(trace, peak.call, given)
        dropped = [one for one in name_of if (name_of[one] in rebound if given else rebound)]
    pairs, by_name = _replaceable(footprint, dropped), defaultdict[str, list[_Pair]](list)
    for pair in pairs:
        by_name[name_of[pair[0]]].append(pair)
    total = sum(new.bytes for _, new in pairs)
    names = [x for x in by_name if sum(new.bytes for _, new in by_name[x]) >= _NOTABLE * total]
    if not names or _is_told_to_donate(footprint) or _keeps_old_results(footprint):
        return
    results = {new for name in names for _, new in by_name[name]}
    spans = [x for x in plan.spans if x.buffer in results and x.role is not Role.ARGUMENT]
    function, is_named = code(peak.function), all(name in given for name in names)
    option = f"donate_argnames={tuple(names)!r}" if is_named else "donate_argnums"
    action = f"Jit {function} with {code(option)}, so that the results reuse those buffers."
    if library == "equinox":
        action = 'Donate the arguments, with `eqx.filter_jit(donate="all")`.'
    # What cannot be written over its argument still needs a temporary, one array at a time.
    spare = max(
        (new.bytes for old, new in pairs if new in results and not _fits_over(old, new)), default=0
    )
    doubled = sum(result.bytes for result in results)
    yield Remedy(
        location=call,
        title=f"{function} holds {size(doubled)} twice, as it is not donated.",
        cause=(
            f"It returns new arrays of the same shapes as "
            f"{listed(map(code, names)) if is_named else 'its arguments'}, and without buffer "
            f"donation the old and the new are in memory at once. {evidence}"
        ),
        action=action,
        remarks="The arrays that it is given are then deleted, so use only what it returns.",
        saved_bytes=footprint.saving(dict.fromkeys(spans, 0), spare),
        spans=frozenset(spans),
        related=tuple(trace.location(peak.held(span).frame) for span in spans[:1]),
        is_trade_off=False,
    )


def _replaceable(footprint: Footprint, dropped: list[Buffer]) -> list[_Pair]:
    """Pair arguments and results of one shape in their order, as JAX does when it donates."""
    lifetimes, donations = footprint.plan.lifetimes, footprint.program.module.graph.donations
    taken = {part_of(lifetimes.arguments[x.operand], x.operand_path) for x in donations}
    taken |= {part_of(lifetimes.results, alias.result_path) for alias in donations}
    free = defaultdict[str, list[Buffer]](list)
    for argument in dropped:
        if argument not in taken:
            free[str(argument.shape)].append(argument)
    results = (x for x in dict.fromkeys(leaves(lifetimes.results)) if x not in taken)
    return [(free[shape].pop(0), new) for new in results if free[shape := str(new.shape)]]


def _fits_over(old: Buffer, new: Buffer) -> bool:
    if old.last != new.first or new.op.opcode == "copy":
        return old.last <= new.first
    return all(
        sharing.may_overwrite(new.op, at) for at, x in enumerate(new.op.operands) if x is old.op
    )


def _argument_names(footprint: Footprint) -> list[str]:
    """Return the function's parameters in order, or none if a wrapper has hidden them."""
    program = footprint.program
    steps = (op.steps[0] for op in program.jaxpr.ops if op.steps)
    step = next(steps, None)
    if step is None or program.ledger.library(_call_stack(footprint)):
        return []
    functions = (
        node
        for node in nodes(program.saved.source_of(step[:3]))
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == step.function.rpartition(".")[2]
        and node.lineno <= step.line <= (node.end_lineno or 0)
    )
    function = next(functions, None)
    return (
        [one.arg for one in (*function.args.posonlyargs, *function.args.args)] if function else []
    )


def _call_stack(footprint: Footprint) -> int:
    site = footprint.program.calls.site
    return int(footprint.program.trace.sites.stack[site]) if site >= 0 else -1


def _is_told_to_donate(footprint: Footprint) -> bool:
    """An argument that is copied, to change little of it, has a finding of its own."""
    program = footprint.program
    copies = program.trace.sites.copied[program.calls.all_sites] != 0
    moved = program.trace.sites.moved_bytes[program.calls.all_sites][copies].sum()
    is_judged = program.trace.is_inspection or program.count >= copy.MIN_CALLS
    return bool(is_judged and moved >= footprint.peak.figures.result_bytes)


def _is_training_step(footprint: Footprint) -> bool:
    """Tell whether a program with a gradient returns an argument with something added to it."""
    jaxpr = footprint.program.jaxpr
    arguments = set(jaxpr.entry.parameters)

    def is_update(value: Value) -> bool:
        op = flow.source(value).maker
        operands = op.operands if op and op.primitive in ("add", "sub") else []
        return any(flow.source(x) in arguments and x.shape == value.shape for x in operands)

    has_gradient = any(op.phase == "backward" for op in jaxpr.ops)
    updates = (x for x in jaxpr.entry.results if x.maker and not x.maker.transformations)
    return has_gradient and any(map(is_update, updates))


def _keeps_old_results(footprint: Footprint) -> bool:
    trace = footprint.program.trace
    stacks = [trace.sites.stack[x.site] for x in footprint.peak.program.launches if x.site >= 0]
    own = np.isin(trace.holders.stack, stacks)
    alive = np.bincount(trace.holders.device[own], trace.holders.live_bytes[own]).max(initial=0)
    return bool(alive > _MAX_ALIVE * footprint.peak.figures.result_bytes)


def constant_bytes(peak: Peak) -> float:
    """Count those inside fusions too."""
    ops = peak.program.module.graph.instructions.values()
    return sum(op.shape.bytes for op in ops if op.opcode == "constant")


def _constants(footprint: Footprint) -> Iterator[Remedy]:
    """Some releases of JAX pass what a function closes over as arguments, and copy nothing."""
    program, embedded = footprint.program, constant_bytes(footprint.peak)
    if not embedded:
        return
    read = {value: op for op in reversed(program.jaxpr.ops) for value in op.operands}
    constants = [value for value in read if not (value.maker or value.body) and value.size > 1]
    if not constants:
        return
    largest = max(constants, key=lambda value: value.bytes)
    reader, nbytes = read[largest], min(embedded, sum(value.bytes for value in constants))
    name = source.operand(program, reader, reader.operands.index(largest), "")
    array = f"{code(name)}, {code(repr(largest))}" if name.isidentifier() else code(repr(largest))
    yield Remedy(
        location=program.location(reader),
        title=f"{code(footprint.peak.function)} has {size(nbytes)} of constants built in.",
        cause=(
            f"It closes over {array}. A captured array is embedded in the compiled program, which "
            "keeps its own copy for as long as it exists, and takes longer to compile."
        ),
        action="Pass the array to the jitted function as an argument.",
        remarks="",
        saved_bytes=nbytes,
        is_trade_off=False,
    )
