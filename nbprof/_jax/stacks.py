"""Reads call stacks quickly, and in ways that are safe inside hooks and callbacks."""

import operator
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, islice, repeat, starmap, takewhile
from types import CodeType, FrameType
from typing import Any

from nbprof._frames import RawFrames, walk, walk_here
from nbprof._interrupts import results_of, without_collector
from nbprof._jax.names import find

Stack = Hashable
"""One of JAX's tracebacks, or `RawFrames`. Either compares by value."""

_MAX_REMEMBERED = 50_000
_is_whole: dict[Stack, bool] = {}

read: Callable[[], Stack] = walk_here
"""Return the stack of the calling function. It may be cut short: see `whole`."""


def use_tracebacks() -> None:
    """Read stacks with JAX's tracebacks, which cost a tenth of a walk in Python."""
    global read
    get_traceback = find("Traceback", "get_traceback")
    find("Traceback", "raw_frames")
    read = get_traceback
    if sys.version_info < (3, 12):
        read = partial(next, without_collector(results_of(get_traceback)))


def forget() -> None:
    global read
    read = walk_here
    _is_whole.clear()


def whole(stack: Stack) -> Stack:
    """Return `stack`, which the caller has just read, or a whole one if it was cut short.

    JAX's tracebacks end at 512 frames, and at the function that is being traced. They are None
    when the user has turned them off.
    """
    if (is_whole := _is_whole.get(stack)) is None:
        if len(_is_whole) >= _MAX_REMEMBERED:
            _is_whole.clear()
        outermost = raw_frames(stack)[-1][0] if stack else None
        is_whole = _is_whole[stack] = outermost is walk_here()[-1][0]
    return stack if is_whole else walk(sys._getframe(1))


def prepare_for_jaxlib() -> None:
    """Call this before a function of jaxlib that notes the stack, as most on arrays do.

    On Python 3.11 that makes an object for each frame that has none yet, which is unsafe with the
    garbage collector on: see `without_collector`. nbprof's frames get theirs here.
    """
    if sys.version_info < (3, 12):
        read()


def raw_frames(stack: Any) -> RawFrames:
    if isinstance(stack, tuple):
        return stack
    columns: tuple[Iterable[CodeType], Iterable[int]] = stack.raw_frames()
    return tuple(zip(*columns, strict=True))


def own_stacks() -> Iterator[RawFrames]:
    """Return an endless iterator over the stack of whoever asks it. It runs no Python code."""
    return _stacks_from(results_of(sys._getframe))


def stack_of(thread: int) -> RawFrames:
    """Return the stack of another thread, in one atomic step.

    No frame outlives that step. The thread could return from it meanwhile, and its variables,
    arrays among them, would then be freed by the caller.
    """
    stacks = _stacks_from(map(dict.get, results_of(sys._current_frames), repeat(thread)))
    return next(without_collector(stacks) if sys.version_info < (3, 12) else stacks)


def stacks_of(threads: Sequence[int]) -> tuple[RawFrames, ...]:
    """Return the stacks of several threads, in one atomic step like `stack_of`."""
    if not threads:
        return ()
    getters = map(operator.attrgetter("get"), starmap(sys._current_frames, [()]))
    # Going on to the last item frees Python's dictionary of frames, still within the step.
    innermost = chain(chain.from_iterable(map(map, getters, [threads])), [None])
    stacks = map(tuple, [islice(_stacks_from(innermost), len(threads) + 1)])
    return next(without_collector(stacks) if sys.version_info < (3, 12) else stacks)[:-1]


def _stacks_from(innermost: Iterator[FrameType | None]) -> Iterator[RawFrames]:
    """This is `map(walk, innermost)`, put together from iterators that are written in C."""
    links: Any = map(chain, map(islice, repeat(innermost), repeat(1)), repeat(repeat("f_back")))
    frames = map(takewhile, repeat(bool), map(accumulate, links, repeat(getattr)))
    return map(tuple, map(map, repeat(operator.attrgetter("f_code", "f_lasti")), frames))
