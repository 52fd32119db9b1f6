"""Derivatives that are taken in the wrong mode, or in full where a product with them would do."""

import ast
import dataclasses
import math
from collections.abc import Iterator
from typing import NamedTuple

from nbprof._analysis.findings.compiled.advisor import JACOBIANS, Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.structure import matrices
from nbprof._analysis.syntax import nodes
from nbprof._model import Location
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value
from nbprof._units import counted

_MIN_PASSES = 16
_MIN_RATIO = 6
_PASS_COST = 2.5  # Of a lone pass, or one in the other mode, in passes of the batch.


class _Jacobian(NamedTuple):
    basis: Op  # It makes the identity, whose rows a `vmap` sends through the derivative.
    ops: list[Op]
    results: list[Value]
    is_forward: bool

    @property
    def passes(self) -> int:
        return self.basis.result.shape[0]

    @property
    def is_second(self) -> bool:
        """Whether the function that it differentiates is itself a gradient."""
        depth = len(self.basis.transformations) + 2
        return any("transpose" in op.transformations[depth:] for op in self.ops)


def jacobians(advisor: Advisor) -> Iterator[Diagnosis]:
    for op in advisor.ops("eq"):
        shape = op.result.shape
        is_users = "eye" in op.functions and "std_basis" not in op.functions
        if len(shape) != 2 or shape[0] < _MIN_PASSES or is_users or "inv" in op.functions:
            continue
        if matrices.is_identity(op.result) and (jacobian := _jacobian(op)):
            for rule in (_only_multiplied, _wrong_mode, _reverse_over_reverse):
                if found := rule(advisor, jacobian):
                    yield found
                    break


def _jacobian(basis: Op) -> _Jacobian | None:
    """Follow the identity through the ops that lie under one more `vmap` than it does."""
    outer = basis.transformations
    ops: dict[Op, None] = {}
    results: dict[Value, None] = {}
    todo = [(basis.result, True)]
    while todo:
        value, is_basis = todo.pop()
        for op in value.users:
            is_inside = op.transformations[: len(outer) + 1] == [*outer, "vmap"]
            is_inside = is_inside and bool(_mode(op, outer))
            # The identity is cut up for the leaves of a pytree, and so is the result.
            is_cut = op.primitive == "split" or (is_basis and op.primitive == "slice")
            if is_inside or is_cut or flow.is_view(op):
                if op not in ops:
                    ops[op] = None
                    todo += [(one, is_basis and not is_inside) for one in op.results]
            elif op.phase != "backward" or "transpose" in outer:
                results[value] = None
        if value.returned_by:
            results[value] = None
    inside = [
        op for op in ops if op.transformations[len(outer) :][:1] == ["vmap"] and _mode(op, outer)
    ]
    if not results or not any(len(op.steps) > len(basis.steps) for op in inside):
        return None
    is_forward = _mode(inside[0], outer) == "jvp"
    return _Jacobian(basis, [basis, *ops], list(results), is_forward)


def _mode(op: Op, outer: list[str]) -> str:
    mode = "".join(op.transformations[len(outer) + 1 :][:1])
    return "" if mode == "vmap" else mode


def _other_side(program: Program, jacobian: _Jacobian) -> float:
    """Return the passes that the other mode takes: the outputs, or the inputs, of one item."""
    size = sum(x.size for x in {*map(flow.source, jacobian.results)}) / jacobian.passes
    if "vmap" in jacobian.basis.transformations:
        # An outer `vmap` leaves no trace of its size, but it maps the first axis of an argument.
        lengths = list(jacobian.results[0].shape)
        if jacobian.passes in lengths:
            lengths.remove(jacobian.passes)
        leading = {x.shape[0] for x in program.jaxpr.entry.parameters if x.shape}
        size /= min((n for n in lengths if n in leading and n > 1), default=1)
    return max(size, 1)


def _only_multiplied(advisor: Advisor, jacobian: _Jacobian) -> Diagnosis | None:
    found = [matrices.products_with(advisor.program, value) for value in jacobian.results]
    products = [one for one in found if one]
    vectors = max((one.vectors for one in products), default=0)
    narrowest = min(jacobian.passes, _other_side(advisor.program, jacobian))
    if len(products) < len(found) or vectors * _MIN_RATIO > narrowest:
        return None
    ops = [op for one in products for op in one.ops]
    if jacobian.is_second:
        name = "Hessian"
        fix = "Use a Hessian-vector product: `jax.jvp(jax.grad(f), (x,), (v,))[1]`."
    else:
        name = "Jacobian"
        fix = "`J @ v` is `jax.jvp(f, (x,), (v,))[1]`, and `v @ J` is `jax.vjp(f, x)[1](v)[0]`."
    return _advise(
        advisor,
        jacobian,
        ops,
        title=f"A full {name} is built only to be multiplied with a vector",
        cause=(
            f"Building {jacobian.results[0]} takes {jacobian.passes:,} passes through the "
            f"function, and it is applied to {counted(round(vectors), 'vector')}. Each product "
            "needs only one pass."
        ),
        fix=f"{fix} For several vectors, `vmap` that. Only the rounding changes.",
        saving=1 - _PASS_COST * vectors / jacobian.passes,
    )


def _wrong_mode(advisor: Advisor, jacobian: _Jacobian) -> Diagnosis | None:
    passes, others = jacobian.passes, _other_side(advisor.program, jacobian)
    inside = {one.primitive for op in jacobian.ops for one in (op, *op.inside())}
    # A `while_loop` has no reverse mode.
    if others * _MIN_RATIO > passes or (jacobian.is_forward and "while" in inside):
        return None
    if jacobian.is_forward:
        mode, sides = "forward mode (`jacfwd`)", ("input", "output")
        fix = "Use reverse mode: `jax.grad` for a scalar, or else `jax.jacrev`."
    else:
        mode, sides = "reverse mode (`jacrev`, or `jacobian`)", ("output", "input")
        fix = "Use forward mode: `jax.jacfwd`. It cannot go through a `custom_vjp`."
    return _advise(
        advisor,
        jacobian,
        [],
        title=(
            f"A Jacobian of {counted(passes, sides[0])} and {counted(round(others), sides[1])} is "
            f"taken in {mode}"
        ),
        cause=(
            f"That mode makes one pass through the function for each {sides[0]}, and the other "
            f"mode one for each {sides[1]}."
        ),
        fix=f"{fix} Only the rounding changes.",
        saving=1 - _PASS_COST * others / passes,
    )


def _reverse_over_reverse(advisor: Advisor, jacobian: _Jacobian) -> Diagnosis | None:
    if jacobian.is_forward or not jacobian.is_second:
        return None
    return _advise(
        advisor,
        jacobian,
        [],
        title="A Hessian is taken in reverse mode over reverse mode",
        cause=(
            f"The outer derivative makes {jacobian.passes:,} passes in either mode, and reverse "
            "ones also have to keep the values of the inner gradient."
        ),
        fix="Try forward over reverse: `jax.hessian(f)`, which is `jax.jacfwd(jax.jacrev(f))`.",
        saving=math.nan,
    )


def _advise(
    advisor: Advisor,
    jacobian: _Jacobian,
    products: list[Op],
    *,
    title: str,
    cause: str,
    fix: str,
    saving: float,
) -> Diagnosis:
    program, basis = advisor.program, jacobian.basis
    inside = [one for op in jacobian.ops for one in (op, *op.inside())]
    heaviest = max(jacobian.ops, key=lambda op: (program.time([op]).ns, len(op.steps)))
    return advisor.advise(
        basis,
        [*flow.before([basis.result]), *inside, *products],
        title=title,
        cause=cause,
        fix=fix,
        saving=saving,
        related=[*products[:1], heaviest],
        location=None if "std_basis" in basis.functions else _definition(program, jacobian),
    )


def _definition(program: Program, jacobian: _Jacobian) -> Location | None:
    """Find `jax.jit(jax.jacfwd(f))` in the source of `f`, since that line is on no stack."""
    depth = len(jacobian.basis.steps)
    step = next(op.steps[depth] for op in jacobian.ops if len(op.steps) > depth)
    text, name = program.saved.source_of(step[:3]), step.function.rpartition(".")[2]
    aliases = {name} | {  # A lambda goes by the name that it was given.
        ast.unparse(node.targets[0])
        for node in nodes(text)
        if isinstance(node, ast.Assign) and node.lineno == step.line and name == "<lambda>"
    }
    for node in nodes(text):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(JACOBIANS):
            names = {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}
            if names & aliases or (name == "<lambda>" and node.lineno == step.line):
                place = program.trace.location(program.saved.frame_of(step[:3]))
                code = text.splitlines()[node.lineno - 1].strip()
                return dataclasses.replace(place, line=node.lineno, function="<module>", code=code)
    return None
