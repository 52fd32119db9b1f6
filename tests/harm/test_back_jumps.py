"""Since Python 3.12, some jumps back to the top of a loop are outside every `try` around them.

An interrupt there skips the cleanups of that frame: https://github.com/python/cpython/issues/130279
So in capture, a loop with such a jump has to be in a function of its own.
"""

import ast
import dis
import re
import sys
import types
from pathlib import Path

import pytest

from nbprof._frames import OWN_DIRECTORY

CAPTURE = "_api.py _capture.py _interrupts.py _jax _magics _nans _observe _record"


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


def atomic_steps_that_trust_a_while(source):
    """Another thread can run between the test of a `while` and its body."""
    lines = source.splitlines()
    loops = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.While)]
    steps = [loop.body[:2] for loop in loops if not isinstance(loop.body[0], ast.If)]
    return [
        one.lineno
        for step in steps
        for one in step
        if not isinstance(one, ast.If) and "# Atomic" in lines[one.lineno - 1]
    ]


def queues_that_stand_for_their_first_item(source):
    """`first := queue and queue[0]` frees the old `first`, and the queue may fill meanwhile."""
    stores = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.NamedExpr)]
    pattern = r"(\S+) and \1\[-?\d+\]"
    return [node.lineno for node in stores if re.fullmatch(pattern, ast.unparse(node.value))]


def found_in_capture(find):
    root, parts = Path(OWN_DIRECTORY), CAPTURE.split()
    paths = [path for path in root.rglob("*.py") if path.relative_to(root).parts[0] in parts]
    assert len(paths) > 50
    found = {str(path.relative_to(root)): find(path.read_text()) for path in paths}
    return {name: lines for name, lines in found.items() if lines}


@pytest.mark.skipif(sys.version_info < (3, 12), reason="Python 3.11 covers each jump")
def test_no_loop_of_capture_can_skip_a_cleanup():
    assert found_in_capture(unsafe_lines) == {}


def test_no_atomic_step_begins_at_the_test_of_a_while():
    assert atomic_steps_that_trust_a_while("while a:\n    del a[0]  # Atomic.") == [2]
    assert found_in_capture(atomic_steps_that_trust_a_while) == {}


def test_an_empty_queue_is_never_taken_for_an_item():
    assert queues_that_stand_for_their_first_item("while a := b.c and b.c[0]: pass") == [1]
    assert found_in_capture(queues_that_stand_for_their_first_item) == {}
