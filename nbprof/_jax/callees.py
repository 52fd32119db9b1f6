"""Reads from the source which attribute of `self` a frame is calling, since that names a layer."""

import ast
import inspect
import linecache
from functools import lru_cache
from itertools import islice
from types import CodeType

from nbprof._program.layers import PASSES_ON, SUPER, class_of

_MAX_LINES = 20

Span = tuple[int | None, int | None, int | None, int | None]
"""The first line and column of an expression, and the last."""


def callee_at(code: CodeType, offset: int) -> str:
    """Like `callee`, for the instruction at `offset`."""
    first, last, start, end = next(islice(code.co_positions(), max(offset, 0) // 2, None), (0,) * 4)
    return callee(code, (first, start, last, end))


def callee(code: CodeType, span: Span) -> str:
    """Return `Caller.callee` for the call at `span` in `code`."""
    if code.co_flags & inspect.CO_VARARGS and code.co_argcount <= bool(class_of(code.co_qualname)):
        return PASSES_ON
    first, start, last, end = span
    is_method = "self" in code.co_varnames[:1] or "self" in code.co_freevars
    if not (is_method and first and last and last - first < _MAX_LINES):
        return ""
    # Columns count bytes.
    lines = [line.encode() for line in linecache.getlines(code.co_filename)[first - 1 : last]]
    if not lines:
        return ""
    lines[-1] = lines[-1][:end]
    lines[0] = lines[0][start:]
    return _called(b"".join(lines))


@lru_cache(maxsize=1024)
def _called(source: bytes) -> str:
    if b"self" not in source and b"super" not in source:
        return ""
    try:
        node = ast.parse(b"(" + source + b")", mode="eval").body
    except (SyntaxError, ValueError):  # The file has changed.
        return ""
    return _attribute(node.func) if isinstance(node, ast.Call) else ""


def _attribute(node: ast.expr) -> str:
    match node:
        case ast.Attribute(ast.Name("self"), name):
            return name
        case ast.Attribute(ast.Call(ast.Name("super"))):
            return SUPER
        case ast.Subscript(owner, index) if name := _attribute(owner):
            is_number = (text := ast.unparse(index)).removeprefix("-").isdecimal()
            return f"{name}[{text}]" if is_number else name
        case ast.Call(_, [transformed, *_]):  # As in `jax.vmap(self.head)(x)`.
            return _attribute(transformed)
    return ""
