"""The source that a report shows: the lines that ran, in the cells and functions around them."""

import ast
import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pygments.lexers.python import PythonLexer
from pygments.token import Token, is_token_subtype

from nbprof._analysis import syntax
from nbprof._clipping import clip
from nbprof._model import Trace
from nbprof._model.location import as_typed

_WHOLE_LINES = 60  # A cell or a function up to this long is shown whole.
_STATEMENT_LINES = 12
_MAX_PARSED_CHARACTERS = 200_000
_CELL = re.compile(r"In ?\[\d+\]")
_STYLES = [
    (Token.Comment, "comment"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.String, "string"),
    (Token.Number, "number"),
    (Token.Name.Function, "definition"),
    (Token.Name.Class, "definition"),
    (Token.Name.Decorator, "definition"),
]

Tokens = tuple[tuple[str, str], ...]
"""The pieces of a line, each with its style."""


class Excerpt(NamedTuple):
    file: int
    lines: list[tuple[int, Tokens]]


class _Block(NamedTuple):
    first: int
    last: int
    header: int  # The line of the `def`; 0 for a statement.


def excerpts(trace: Trace, frames: list[int], limit: int) -> list[Excerpt]:
    """Return the source around `frames`, which come most important first.

    Past `limit` lines, a frame gets its own line alone.
    """
    texts: defaultdict[int, dict[int, str]] = defaultdict(dict)
    sources: dict[int, list[str]] = {}
    shown = 0
    for frame in frames:
        file, place = int(trace.frames.file[frame]), trace.location(frame)
        source = trace.strings[trace.files.source[file]]
        if file not in sources:
            sources[file] = source.removesuffix("\n").split("\n") if source else []
        lines, chosen = sources[file], texts[file]
        if not 0 < place.line <= len(lines):
            chosen[place.line] = place.code or place.function
            continue
        if shown >= limit:
            numbers = {place.line}
        elif place.function == "<module>" and _CELL.fullmatch(place.file):
            numbers = _whole_or_around(source, len(lines), place.line)
        else:
            numbers = _around(source, place.line)
        shown += len(numbers - chosen.keys())
        chosen.update(
            (number, as_typed(lines[number - 1])) for number in numbers if number <= len(lines)
        )
    return [Excerpt(file, list(_highlighted(chosen))) for file, chosen in texts.items()]


def _whole_or_around(source: str, length: int, line: int) -> set[int]:
    first = len(source) - len(source.lstrip("\n")) + 1  # %opprof pads its line with empty ones.
    return set(range(first, length + 1)) if length - first < _WHOLE_LINES else _around(source, line)


def _around(source: str, line: int) -> set[int]:
    """Return the function that holds `line`, or only its header and the statement if it is long."""
    numbers = {line}
    holders = [block for block in _blocks(source) if block.first <= line <= block.last]
    for block in holders:
        if block.last - block.first < (_WHOLE_LINES if block.header else _STATEMENT_LINES):
            numbers.update(range(block.first, block.last + 1))
        elif block.header:
            numbers.add(block.header)
    return numbers


@functools.lru_cache(maxsize=32)
def _blocks(source: str) -> list[_Block]:
    if len(source) > _MAX_PARSED_CHARACTERS:
        return []
    blocks = []
    for node in syntax.nodes(source):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = min(part.lineno for part in [node, *node.decorator_list])
            blocks.append(_Block(first, node.end_lineno or first, node.lineno))
        elif isinstance(node, ast.ClassDef):
            blocks.append(_Block(node.lineno, node.end_lineno or 0, node.lineno))
        elif isinstance(node, ast.stmt):
            blocks.append(_Block(node.lineno, node.end_lineno or 0, 0))
    return blocks


def _highlighted(lines: dict[int, str]) -> Iterator[tuple[int, Tokens]]:
    runs: list[list[int]] = []
    for number in sorted(lines):
        if number - 1 not in lines:
            runs.append([])
        runs[-1].append(number)
    for run in runs:
        text = "\n".join(_as_typed(lines[number]) for number in run)
        yield from zip(run, _tokens(text), strict=True)


def _as_typed(line: str) -> str:
    """Undo the comment that the magic's line was compiled as."""
    line = line.rstrip().expandtabs(4)
    return clip(line[2:] if line.startswith("# %%opprof") else line)


@functools.lru_cache(maxsize=256)
def _tokens(text: str) -> tuple[Tokens, ...]:
    lines: list[list[tuple[str, str]]] = [[]]
    for _, token, value in PythonLexer().get_tokens_unprocessed(text):
        style = next((name for family, name in _STYLES if is_token_subtype(token, family)), "")
        for index, piece in enumerate(value.split("\n")):
            if index:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == style:
                piece = lines[-1].pop()[1] + piece
            if piece:
                lines[-1].append((style, piece))
    return tuple(map(tuple, lines))
