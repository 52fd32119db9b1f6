"""Reads the stack of a thread that is running."""

import gc
import sys
from functools import partial
from itertools import accumulate, chain, compress, repeat, takewhile
from operator import call
from types import FrameType
from typing import Any


def frames_of(ident: int) -> list[FrameType]:
    """Return the frames of a thread, innermost first.

    On Python 3.11, making a frame object can start a garbage collection, which lets the thread
    run on under our feet: a deadlock or a crash. So the collector is off meanwhile. It is all one
    call into C, so that no other thread runs, or ever sees the collector off.
    """
    innermost = map(dict.get, map(call, [sys._current_frames]), [ident])
    links: Any = chain(innermost, repeat("f_back"))
    read: Any = partial(list, takewhile(bool, accumulate(links, getattr)))
    results: list[Any] = []
    steps: Any = chain([gc.isenabled, gc.disable, read], compress([gc.enable], results))
    results.extend(map(call, steps))
    # This frame may be among them, and a cycle through it would keep all their variables alive.
    return list(results.pop(2))
