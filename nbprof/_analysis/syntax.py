"""Parses the user's source, which may be a cell with magics in it."""

import ast
import re
import warnings

_IPYTHON_SYNTAX = re.compile(r"^([ \t]*)(?:[\w, ]+= *)?[%!].*$", re.MULTILINE)


def nodes(source: str) -> list[ast.AST]:
    """Return the nodes of `source`, outer ones first, or none if it is not Python."""
    tree = _parse(source) or _parse(_IPYTHON_SYNTAX.sub(r"\1pass", source))
    return list(ast.walk(tree)) if tree else []


def _parse(source: str, attempts: int = 3) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # The user has seen them already.
            return ast.parse(source)
    except SystemError:
        # Python 3.11 loses count when two threads parse at once.
        # https://github.com/python/cpython/issues/106905
        return _parse(source, attempts - 1) if attempts else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
