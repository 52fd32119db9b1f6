"""Finds, in a program's HLO, the work that must have run although no window saw it."""

import math
from itertools import takewhile
from typing import NamedTuple

from nbprof._attribute.kernels.join import Joined
from nbprof._attribute.kernels.runs import KernelKey

_MOST = 0.8  # Of the unseen work.
_NOTICEABLE = 0.01  # Of all the work.


class Missed(NamedTuple):
    share: float  # Of the program's FLOPs and bytes. It only tells much from little.
    key: KernelKey | None  # The kernel or the loop that has most of it, if there is one.


def find(seen: list[KernelKey], joined: Joined, *, has_callbacks: bool) -> Missed:
    """With `has_callbacks`, the time of the host callbacks is known already."""
    work: dict[KernelKey, float] = {}
    regions = {(*key[:2], place.region) for key in seen if (place := joined.place(key))}
    for program in {key[:2] for key in seen} & joined.modules.keys():
        module = joined.modules[program]
        for name, place in module.loops.places.items():
            is_open_ended = bool(place.region) and (*program, place.region) not in regions
            # A branch that no window saw may never have been taken.
            is_known = place.holds_kernels or place.is_skipped
            is_known |= place.calls_back and has_callbacks
            if not is_known and not (is_open_ended and place.is_optional):
                cost = module.work(name, place.repeats)
                amount = cost["moved_bytes"] + (cost["flops"] if cost["flops"] > 0 else 0)
                work[*program, name] = math.inf if math.isnan(amount) or is_open_ended else amount
    seen_work = sum(amount for key in seen if (amount := work.pop(key, 0)) < math.inf)
    if math.inf in work.values():  # Nothing bounds a callback, or a loop with no count.
        work, seen_work = {key: 1 for key, amount in work.items() if amount == math.inf}, 0
    total = sum(work.values())
    if total <= _NOTICEABLE * (total + seen_work):
        return Missed(0, None)
    return Missed(total / (total + seen_work), _holder(work, joined))


def _holder(work: dict[KernelKey, float], joined: Joined) -> KernelKey | None:
    """Return the innermost instruction that holds most of `work`."""
    paths, left = [], _MOST * sum(work.values())
    for key in sorted(work, key=work.__getitem__, reverse=True):
        if left > 0 and (place := joined.place(key)):
            paths.append([(*key[:2], name) for name in (*place.loops, key[2])])
            left -= work[key]
    shared = list(takewhile(lambda keys: len(set(keys)) == 1, zip(*paths, strict=False)))
    return shared[-1][0] if shared else None
