"""Pairs the source files of two profiles, and aligns their lines."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from nbprof._analysis.lines import line_frames
from nbprof._model import Trace

MAX_PAIRS = 10_000  # Of lines or files to try one against another.
_ALIKE_FILES = 0.25
_MAX_EXACT_LINES = 2_000  # Past this, aligning ignores the most common lines.
_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|#.*""")
_CELL = re.compile(r"In ?\[|<")


class SourceLine(NamedTuple):
    file: str
    number: int
    code: str  # With its indentation, but without its comment.
    frame: int  # -1 if it did not run.


class File(NamedTuple):
    label: str
    lines: list[SourceLine]  # Those that hold code.
    texts: tuple[str, ...]  # The essence of each.


def without_comment(code: str) -> str:
    return (_COMMENT.sub(lambda found: found[1] or "", code) if "#" in code else code).rstrip()


def essence(code: str) -> str:
    """Return a line without its comment and its spacing."""
    return "".join(without_comment(code).split())


def frames_that_ran(trace: Trace) -> set[int]:
    """A program's stacks also name the cell that first called it, which need not have run."""
    return set(line_frames(trace)[trace.stacks.frame].tolist())


def files(trace: Trace) -> list[File]:
    ran: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for frame in frames_that_ran(trace):
        ran[int(trace.frames.file[frame])][int(trace.frames.line[frame])] = frame
    found = []
    for file, frames in sorted(ran.items()):
        label, source = (trace.strings[x[file]] for x in (trace.files.label, trace.files.source))
        codes = {number: trace.location(frame).code for number, frame in frames.items()}
        codes |= enumerate(source.split("\n") if source else [], 1)
        lines = [
            SourceLine(label, number, code, frames.get(number, -1))
            for number in sorted(codes)
            if (code := without_comment(codes[number]))
        ]
        found.append(File(label, lines, tuple(essence(line.code) for line in lines)))
    return found


def pair_files(olds: list[File], news: list[File]) -> Iterator[tuple[File, File]]:
    """A cell gets a new name each time that it runs, and a restart gives its name to another."""
    keys: list[Callable[[File], Hashable]] = [
        lambda file: (file.label, file.texts),
        lambda file: id(file) if _CELL.match(file.label) else file.label,
        lambda file: file.texts or id(file),
    ]
    for key in keys:
        waiting = {key(file): file for file in reversed(olds)}
        pairs = [(waiting.pop(key(file)), file) for file in news if key(file) in waiting]
        yield from pairs
        taken = {id(file) for pair in pairs for file in pair}
        olds, news = ([file for file in side if id(file) not in taken] for side in (olds, news))
    if len(olds) * len(news) > MAX_PAIRS:
        return
    scores = {
        (i, j): len(a & b) / (len(a | b) or 1)
        for (i, a), (j, b) in itertools.product(
            enumerate(map(_names, olds)), enumerate(map(_names, news))
        )
    }
    used_olds, used_news = set(), set()
    for i, j in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[i, j] >= _ALIKE_FILES and i not in used_olds and j not in used_news:
            used_olds.add(i)
            used_news.add(j)
            yield olds[i], news[j]


def _names(file: File) -> set[str]:
    return {name for line in file.lines for name in re.findall(r"\b[^\W\d]\w*", line.code)}


def align(old: File, new: File) -> Iterator[tuple[bool, list[SourceLine], list[SourceLine]]]:
    """Yield the blocks of lines that stand in each other's place, and whether they are equal."""
    if old.texts == new.texts:
        yield True, old.lines, new.lines
        return
    matcher = SequenceMatcher(None, old.texts, new.texts, len(new.texts) > _MAX_EXACT_LINES)
    for kind, i, end_i, j, end_j in matcher.get_opcodes():
        yield kind == "equal", old.lines[i:end_i], new.lines[j:end_j]
