"""Where the loops of a source file are. They place a finding, but are never evidence for one."""

import ast
import re
import warnings
from typing import NamedTuple

_LOOPS = (
    *(ast.For, ast.AsyncFor, ast.While),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IPYTHON_SYNTAX = re.compile(r"^([ \t]*)(?:[\w, ]+= *)?[%!].*$", re.MULTILINE)


class Loop(NamedTuple):
    first: int
    last: int


def loops_by_line(source: str) -> dict[int, tuple[Loop, ...]]:
    """Return the loops around each line that are in the line's own function, outermost first."""
    around: dict[int, tuple[Loop, ...]] = {}
    tree = _parse(source) or _parse(_IPYTHON_SYNTAX.sub(r"\1pass", source))
    # Breadth first, so that an outer node is always seen before those inside it.
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, _LOOPS):
            loop = Loop(node.lineno, node.end_lineno or node.lineno)
            for line in range(loop.first, loop.last + 1):
                if loop not in (outer := around.get(line, ())):
                    around[line] = (*outer, loop)
        elif isinstance(node, _DEFINITIONS):
            for line in range(node.body[0].lineno, (node.end_lineno or 0) + 1):
                around.pop(line, None)
    return around


def _parse(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
