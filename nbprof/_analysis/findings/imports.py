"""The time of import statements, which is paid once and is no part of the code being judged."""

import ast
from functools import cache

import numpy as np

from nbprof._analysis import syntax
from nbprof._analysis.lines import site_frames
from nbprof._model import Trace
from nbprof._model.table import Column

_IMPORTERS = ("import_module", "__import__")


def import_sites(trace: Trace) -> Column:
    """Return the sites whose innermost line of the user's does nothing but import.

    What a module of the user's own runs as it is imported has lines of its own, and is judged.
    """

    @cache
    def lines_of(file: int) -> set[int]:
        return _import_lines(trace.strings[trace.files.source[file]])

    places = zip(trace.frames.file.tolist(), trace.frames.line.tolist(), strict=True)
    frames = [frame for frame, (file, line) in enumerate(places) if line in lines_of(file)]
    return np.flatnonzero(np.isin(site_frames(trace), frames))


def _import_lines(source: str) -> set[int]:
    imports, others = set[int](), set[int]()
    for node in syntax.nodes(source) if "import" in source else ():
        if isinstance(node, ast.stmt):
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            if _is_import(node):
                imports.update(lines)
            elif not hasattr(node, "body") and not isinstance(node, ast.Match):
                others.update(lines)
    return imports - others


def _is_import(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr | ast.Assign) and isinstance(statement.value, ast.Call):
        called = statement.value.func
        return getattr(called, "attr", getattr(called, "id", "")) in _IMPORTERS
    return isinstance(statement, ast.Import | ast.ImportFrom)
