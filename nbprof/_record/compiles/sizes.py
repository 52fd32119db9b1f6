"""Shares the ops of a traced program among the stacks that wrote them."""

import functools
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from nbprof._frames import RawFrames
from nbprof._jax.jaxprs import traced_frames
from nbprof._model import Frame, Path
from nbprof._record.compiles.paths import InnerPaths, inside, shortened
from nbprof._record.compiles.unrolling import Body

SMALLEST_SHARE = 0.005  # Of the program. The insides of a smaller part are not told apart.


class Written(NamedTuple):
    """See `WrittenOps` in the model. The paths begin inside the traced function."""

    operations: Counter[Path]
    copies: Counter[Path]
    repeats: dict[Path, int]


def by_stack(program: Body, paths: InnerPaths, caller: RawFrames) -> Written:
    """`caller` is the stack that is lowering the program."""

    @functools.cache
    def relative(traceback: Any) -> tuple[Path, bool]:
        """Most stacks begin at the function being traced. Tell whether this one does."""
        frames = traced_frames(traceback)
        return paths.of(own := inside(frames, caller)), len(own) == len(frames)

    def beneath(outer: Path, traceback: Any, skipped: tuple[Any, ...]) -> Path:
        if traceback in skipped:
            return outer
        path, is_relative = relative(traceback)
        return outer + path if is_relative else path

    smallest = SMALLEST_SHARE * program.size
    operations, copies, repeats = written = Written(Counter(), Counter(), {})
    todo: list[tuple[Body, Path, int, tuple[Any, ...]]] = [(program, (), 1, ())]
    while todo:
        body, outer, times, skipped = todo.pop()
        by_traceback: defaultdict[Any, list[int]] = defaultdict(list)
        for (traceback, _), count in body.own.items():
            by_traceback[traceback].append(count)
        for traceback, counts in by_traceback.items():
            operations[path := beneath(outer, traceback, skipped)] += sum(counts) * times
            repeats[path] = min(repeats.get(path, counts[0]), *counts)
        for (traceback, inner), count in body.calls.items():
            path, inner_skipped = beneath(outer, traceback, skipped), (traceback, inner.foreign)
            entry = _jaxs_function(inner.source) if inner.is_jaxs_own else ()
            if not inner.is_jaxs_own:
                firsts = (beneath((), one, inner_skipped)[:1] for one, _ in inner.own)
                entry = next(filter(None, firsts), ())
            if inner.is_jitted and entry:
                copies[path + entry] += count * times
            if inner.is_jaxs_own or inner.size * count * times < smallest:
                operations[path + entry] += inner.size * count * times
            else:
                todo.append((inner, path, count * times, inner_skipped))
    return _pruned(written, smallest)


def _jaxs_function(source: str) -> Path:
    """JAX's frames are hidden, but one of its jitted functions can be most of a program."""
    name, _, place = source.partition(" at ")
    filename, _, line = place.rpartition(":")
    return (Frame(filename, int(line), name, "jax"),) if line.isdigit() else ()


def _pruned(whole: Written, smallest: float) -> Written:
    weights = dict.fromkeys(whole.copies, 0) | whole.operations
    written = Written(Counter(), Counter(), {})
    for (path, count), cut in zip(weights.items(), shortened(weights, smallest), strict=True):
        written.operations[cut] += count
        if len(cut) == len(path) and path in whole.copies:
            written.copies[cut] = whole.copies[path]
        if repeats := whole.repeats.get(path):
            written.repeats[cut] = min(written.repeats.get(cut, repeats), repeats)
    return written
