"""Where the loops of a source file are. They place a finding, but are never evidence for one."""

import ast
from typing import NamedTuple

from nbprof._analysis import syntax

_LOOPS = (
    *(ast.For, ast.AsyncFor, ast.While),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Loop(NamedTuple):
    first: int
    last: int


def loops_by_line(source: str) -> dict[int, tuple[Loop, ...]]:
    """Return the loops around each line that are in the line's own function, outermost first."""
    around: dict[int, tuple[Loop, ...]] = {}
    for node in syntax.nodes(source):
        if isinstance(node, _LOOPS):
            loop = Loop(node.lineno, node.end_lineno or node.lineno)
            for line in range(loop.first, loop.last + 1):
                if loop not in (outer := around.get(line, ())):
                    around[line] = (*outer, loop)
        elif isinstance(node, _DEFINITIONS):
            for line in range(node.body[0].lineno, (node.end_lineno or 0) + 1):
                around.pop(line, None)
    return around
