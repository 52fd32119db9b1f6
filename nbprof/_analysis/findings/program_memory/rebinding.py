"""Reads from a call's source which of its arguments its results replace."""

import ast

from nbprof._analysis.syntax import nodes
from nbprof._model import Trace


def rebound_arguments(trace: Trace, frame: int, parameters: list[str]) -> set[str]:
    """Return the parameters that get a variable to which the call's result is assigned.

    In `state, loss = step(state, batch)` that is the first. One with no name is given its position.
    """
    if frame < 0:
        return set()
    line = trace.location(frame).line
    tree = nodes(trace.strings[trace.files.source[trace.frames.file[frame]]])
    around = [node for node in tree if isinstance(node, ast.stmt) and _holds(node, line)]
    if not around or not isinstance(assignment := around[-1], ast.Assign):
        return set()
    replaced = {ast.unparse(one) for target in assignment.targets for one in _parts(target)}
    loops = [node for node in around if isinstance(node, ast.For | ast.While)]
    replaced -= _aliased(loops[0]) if loops else set()
    found = set()
    for call in (node for node in ast.walk(assignment.value) if isinstance(node, ast.Call)):
        # A method's own object is not among the arguments.
        is_method = isinstance(call.func, ast.Attribute) and parameters[:1] == ["self"]
        names = [*parameters[is_method:], *map(str, range(len(call.args)))]
        given = [*zip(names, call.args, strict=False), *((x.arg, x.value) for x in call.keywords)]
        found |= {name for name, value in given if name and ast.unparse(value) in replaced}
    return found


def _holds(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or node.lineno)


def _parts(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Tuple | ast.List):
        return [part for one in node.elts for part in _parts(one)]
    return [node]


def _aliased(loop: ast.stmt) -> set[str]:
    """Return the variables that get a second name, as in `previous = state`, or go into a list."""
    values = []
    for node in ast.walk(loop):
        if isinstance(node, ast.Assign):
            values += _parts(node.value)
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "append":
            values += [part for one in node.args for part in _parts(one)]
    return set(map(ast.unparse, values))
