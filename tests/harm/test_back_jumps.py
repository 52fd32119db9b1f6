"""Since Python 3.12, some jumps back to the top of a loop are outside every `try` around them.

An interrupt there skips the cleanups of that frame: https://github.com/python/cpython/issues/130279
So in capture, a loop with such a jump has to be in a function of its own.
"""

import ast
import dis
import sys
import types
from pathlib import Path

import pytest

from nbprof._frames import OWN_DIRECTORY

CAPTURE = "_api.py _capture.py _interrupts.py _jax _magics _nans _observe _record"

pytestmark = pytest.mark.skipif(sys.version_info < (3, 12), reason="Python 3.11 covers each jump")


def lines_of_uncovered_jumps(code):
    entries = dis.Bytecode(code).exception_entries
    for one in dis.get_instructions(code):
        if one.opname == "JUMP_BACKWARD":
            # Some versions look for the handler just before the jump's target.
            places = (one.offset, one.argval - 2)
            if not all(any(e.start <= place < e.end for e in entries) for place in places):
                yield one.positions.lineno
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from lines_of_uncovered_jumps(inner)


def has_cleanup(node):
    if isinstance(node, ast.With):
        return not ast.unparse(node.items[0]).startswith(("ignoring", "contextlib.suppress"))
    return isinstance(node, ast.Try) and (
        node.finalbody or any(ast.unparse(one.type) == "BaseException" for one in node.handlers)
    )


def unsafe_lines(source):
    guarded = {
        line
        for node in filter(has_cleanup, ast.walk(ast.parse(source)))
        for line in range(node.body[0].lineno, node.body[-1].end_lineno + 1)
    }
    return sorted(guarded.intersection(lines_of_uncovered_jumps(compile(source, "", "exec"))))


def test_no_loop_of_capture_can_skip_a_cleanup():
    root, parts = Path(OWN_DIRECTORY), CAPTURE.split()
    paths = [path for path in root.rglob("*.py") if path.relative_to(root).parts[0] in parts]
    assert len(paths) > 50
    found = {str(path.relative_to(root)): unsafe_lines(path.read_text()) for path in paths}
    assert {name: lines for name, lines in found.items() if lines} == {}
