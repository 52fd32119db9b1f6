"""The user's own words for an op and its operands, from which a fix is written."""

import ast
from functools import lru_cache

from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.syntax import nodes
from nbprof._program.jaxpr.graph import Op, Step, Value

_MAX_CHARACTERS = 48

_nodes = lru_cache(maxsize=16)(nodes)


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
    around = _nodes(program.saved.source_of(step[:3]))
    assignments = (one for one in around if isinstance(one, ast.Assign))
    targets = (one.targets[0] for one in assignments if one.value is node)
    return text(next((one for one in targets if isinstance(one, ast.Name)), node), default)


def _node(program: Program, step: Step) -> ast.expr | None:
    """Python starts the span of a method's call at the method, if that is on a later line."""
    ending = (
        node
        for node in _nodes(program.saved.source_of(step[:3]))
        if isinstance(node, ast.expr)
        and (node.end_lineno, node.end_col_offset) == (step.end_line, step.end_column)
        and (node.lineno, node.col_offset) <= (step.line, step.column)
    )
    return max(ending, key=lambda node: (node.lineno, node.col_offset), default=None)
