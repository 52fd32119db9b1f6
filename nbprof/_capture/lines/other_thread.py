"""Reaches the stack of a thread that is running.

No Python code here ever holds one of its frames. The thread could return from that frame
meanwhile, and its variables, arrays among them, would live on.
"""

import gc
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, chain, compress, repeat, takewhile
from operator import and_, attrgetter, call, is_
from types import CodeType, FrameType
from typing import Any

from nbprof._frames import RawFrames


def stack_of(ident: int) -> RawFrames:
    """Return the code and the instruction of each of a thread's frames, innermost first."""
    return tuple(_at_once(map(attrgetter("f_code", "f_lasti"), _frames(ident))))


def trace_frames(ident: int, tracer: Any, is_wanted: Callable[[CodeType], bool]) -> None:
    """Give `tracer` to those of a thread's frames that run wanted code and have none."""
    wanted = {id(code): code for code, _ in stack_of(ident) if is_wanted(code)}
    runs_wanted = map(wanted.__contains__, map(id, map(attrgetter("f_code"), _frames(ident))))
    has_none = map(is_, map(attrgetter("f_trace"), _frames(ident)), repeat(None))
    chosen = compress(_frames(ident), map(and_, runs_wanted, has_none))
    _at_once(map(setattr, chosen, repeat("f_trace"), repeat(tracer)))


def _frames(ident: int) -> Iterator[FrameType]:
    """Return an iterator that runs no Python code, and looks only when it is first asked."""
    innermost = map(dict.get, map(call, [sys._current_frames]), [ident])
    links: Any = chain(innermost, repeat("f_back"))
    return takewhile(bool, accumulate(links, getattr))


def _at_once(items: Iterator[Any]) -> list[Any]:
    """List `items` in one call into C, so that no other thread runs or sees the collector off.

    On Python 3.11, making a frame object can start a garbage collection, which lets the thread
    run on under our feet: a deadlock or a crash. So the collector is off meanwhile.
    """
    results: list[Any] = []
    read: Any = partial(list, items)
    steps: Any = chain([gc.isenabled, gc.disable, read], compress([gc.enable], results))
    results.extend(map(call, steps))
    return list(results[2])
