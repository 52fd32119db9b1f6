"""Pairs the lines of two profiles, although cells were run again and their code was edited."""

import itertools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from difflib import SequenceMatcher

from nbprof._analysis.diff import sources
from nbprof._analysis.lines import line_frames
from nbprof._model import Location, Trace

_ALIKE_IN_PLACE, _ALIKE_ELSEWHERE = 0.4, 0.6
_WORD = re.compile(r"\w+|[^\w\s(),]")
_MAX_WORDS = 200

Block = tuple[list[int], list[int]]


class Matching:
    """A line that ran goes by its first frame. Side 0 is before, and side 1 after.

    Attributes:
        pairs: For the lines after, the same lines before.
        idle: By side, the lines whose twin is in the other source but did not run there.
        is_edited: Some code was changed or moved.
    """

    def __init__(self, before: Trace, after: Trace, sure: Iterable[tuple[int, int]] = ()) -> None:
        """`sure` has pairs of frames that are known to stand for each other."""
        self._traces = before, after
        self._left = list(map(sources.frames_that_ran, self._traces))
        self.pairs = {-1: -1}
        self.idle: tuple[dict[int, Location], dict[int, Location]] = {}, {}
        self.is_edited = False
        self._add(sure)
        paired = sources.pair_files(sources.files(before), sources.files(after))
        # The surest evidence comes first: a line that moved must not pass for an edit of another.
        unchanged: list[tuple[sources.SourceLine, sources.SourceLine]] = []
        by_file = [self._add_unchanged(old, new, unchanged) for old, new in paired]
        in_place = len(self.pairs)
        self._add_equal(with_function=True)
        self._add_equal(with_function=False)
        self._add_idle(unchanged)
        blocks = [block for file in by_file for block in file]
        for block in blocks:
            self._add_alike(block, _ALIKE_IN_PLACE)
        for file in by_file:  # Edited and moved, as when a loop's body becomes a function.
            olds, news = ([frame for block in file for frame in block[side]] for side in (0, 1))
            self._add_alike((olds, news), _ALIKE_ELSEWHERE)
        # Rewritten, but in the place of the old line.
        self._add((olds[0], news[0]) for olds, news in blocks if len(olds) == len(news) == 1)
        self.is_edited |= any(
            before.location(old).code and before.location(old) != after.location(new)
            for new, old in list(self.pairs.items())[in_place:]
        )
        # The lines that only programs name have no times, but they have memory and FLOPs.
        taken = set(self.pairs.values()), set(self.pairs)
        self._left = [
            set(line_frames(t).tolist()) - x for t, x in zip(self._traces, taken, strict=True)
        ]
        self._add_equal(with_function=True)

    def _add(self, pairs: Iterable[tuple[int, int]]) -> None:
        olds, news = self._left
        for old, new in pairs:
            if old in olds and new in news:
                olds.remove(old)
                news.remove(new)
                self.pairs[new] = old

    def _add_unchanged(
        self,
        old: sources.File,
        new: sources.File,
        unchanged: list[tuple[sources.SourceLine, sources.SourceLine]],
    ) -> list[Block]:
        """Return the lines that ran in each block that was changed."""
        self.is_edited |= [line.code for line in old.lines] != [line.code for line in new.lines]
        blocks = []
        for is_equal, olds, news in sources.align(old, new):
            if is_equal:
                unchanged += zip(olds, news, strict=True)
                self._add((a.frame, b.frame) for a, b in zip(olds, news, strict=True))
            else:
                blocks.append((_frames(olds), _frames(news)))
        return blocks

    def _add_equal(self, *, with_function: bool) -> None:
        groups: defaultdict[Hashable, Block] = defaultdict(lambda: ([], []))
        for side, trace in enumerate(self._traces):
            places = {frame: trace.location(frame) for frame in sorted(self._left[side])}
            for frame, at in sorted(places.items(), key=lambda item: item[1].line):
                code = sources.essence(at.code)
                # Another tool's file may name lines but hold no source.
                key = (code, at.function * with_function) if code else (at.file, at.line)
                groups[key][side].append(frame)
        for olds, news in groups.values():
            self._add(zip(olds, news, strict=False))

    def _add_idle(self, unchanged: list[tuple[sources.SourceLine, sources.SourceLine]]) -> None:
        for pair, side in itertools.product(unchanged, (0, 1)):
            frame, twin = pair[side].frame, pair[1 - side]
            if frame in self._left[side] and twin.frame < 0:
                self._left[side].remove(frame)
                function = self._traces[side].location(frame).function
                self.idle[side][frame] = Location(
                    twin.file, twin.number, function, twin.code.strip()
                )

    def _add_alike(self, block: Block, least: float) -> None:
        olds, news = (
            {frame: _words(trace, frame) for frame in frames if frame in left}
            for trace, frames, left in zip(self._traces, block, self._left, strict=True)
        )
        if len(olds) * len(news) <= sources.MAX_PAIRS:
            scores = {
                (old, new): SequenceMatcher(None, olds[old], news[new]).ratio()
                for old, new in itertools.product(olds, news)
            }
            ranked = sorted(scores, key=scores.__getitem__, reverse=True)
            self._add(pair for pair in ranked if scores[pair] >= least)


def _frames(lines: list[sources.SourceLine]) -> list[int]:
    return [line.frame for line in lines if line.frame >= 0]


def _words(trace: Trace, frame: int) -> list[str]:
    return _WORD.findall(sources.without_comment(trace.location(frame).code))[:_MAX_WORDS]
