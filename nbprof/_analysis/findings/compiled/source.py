"""The user's own words for an op and its operands, from which a fix is written."""

import ast
from functools import lru_cache
from typing import NamedTuple

from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.syntax import nodes
from nbprof._program.jaxpr.graph import Op, Step, Value

_MAX_CHARACTERS = 48


class _Syntax(NamedTuple):
    by_end: dict[tuple[int | None, int | None], list[ast.expr]]
    targets: dict[ast.expr, ast.expr]  # The variable that an expression is given to.


@lru_cache(maxsize=16)
def _syntax(written: str) -> _Syntax:
    found = _Syntax({}, {})
    for node in nodes(written):
        if isinstance(node, ast.expr):
            found.by_end.setdefault((node.end_lineno, node.end_col_offset), []).append(node)
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            found.targets[node.value] = node.targets[0]
    return found


def expression(program: Program, op: Op) -> ast.expr | None:
    """Return the expression of the user's that wrote an op, such as `jnp.linalg.inv(cov)`."""
    step = program.users_step(op)
    return _node(program, step) if step else None


def text(node: ast.AST | None, default: str) -> str:
    """Return a node's source, or `default` if there is none or it is too long for a sentence."""
    written = ast.unparse(node) if node is not None else default
    return written if len(written) <= _MAX_CHARACTERS else default


def operand(program: Program, op: Op, at: int, default: str) -> str:
    """Return an argument of the call that wrote `op`, or a side of its operator.

    In a subscript or in a method's call such as `x.sum()`, what they apply to is not counted.
    """
    node = None if program.library(op) else expression(program, op)
    given = [node.left, node.right] if isinstance(node, ast.BinOp) else getattr(node, "args", [])
    return text(given[at] if isinstance(given, list) and at < len(given) else None, default)


def name_of(program: Program, value: Value, default: str) -> str:
    """Return the argument that a value is, the variable that it was given to, or its expression."""
    if (body := value.body) is not None:
        is_named = len(body.names) == len(body.parameters)
        return (is_named and body.names[body.parameters.index(value)]) or default
    step = value.maker and program.users_step(value.maker)
    if not step or (node := _node(program, step)) is None:
        return default
    return text(_syntax(program.saved.source_of(step[:3])).targets.get(node, node), default)


def whose(program: Program, op: Op) -> str:
    """Return a sentence, with a space before it, that names the library which wrote an op."""
    if not (library := program.library(op)):
        return ""
    return (
        f" The op is inside `{library}`, so to change it takes an option of that library, or your "
        "own code in place of the call."
    )


def line_calls(program: Program, op: Op, function: str) -> bool:
    """An eager op has no stack of its own, so only its line's text tells what it is a part of."""
    return program.is_eager and f"{function}(" in program.location(op).code


def _node(program: Program, step: Step) -> ast.expr | None:
    """Python starts the span of a method's call at the method, if that is on a later line."""
    by_end = _syntax(program.saved.source_of(step[:3])).by_end
    ending = (
        node
        for node in by_end.get((step.end_line, step.end_column), ())
        if (node.lineno, node.col_offset) <= (step.line, step.column)
    )
    return max(ending, key=lambda node: (node.lineno, node.col_offset), default=None)
