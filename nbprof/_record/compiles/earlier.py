"""Compares a compile with those from before the capture, which only JAX's caches remember."""

from collections.abc import Iterable
from typing import Any

from nbprof._jax import caches, functions
from nbprof._record.compiles import signatures
from nbprof._record.compiles.changes import Difference, differences
from nbprof._record.compiles.lowered import Lowered
from nbprof._record.compiles.signatures import Signature


def difference(
    function: Any, new: Signature, program: Lowered | None, arguments: dict[str, Any]
) -> Difference | None:
    """Return None if `function`, which has just compiled, is not known to have done so before.

    JAX traces, lowers and compiles, and has a cache for each. The latest stage at which it has an
    entry for the same input tells the nearest earlier compile.
    """
    if caches.compiled_count(function) <= 1:
        return None  # It may have been traced, as a part of another function.
    if functions.is_old_pmap(function):
        return Difference("unknown")
    if program is None:
        found = _other_devices(function, new)
    elif len(lowerings := list(signatures.lowerings(program.jaxpr()))) > 1:
        found = _other_placement(lowerings, new)
    else:
        found = _nearest(signatures.traces(function, new), new, arguments)
    return found or Difference("unknown")


def is_gone(function: Any) -> bool:
    """Tell whether JAX remembers nothing of `function` but the call that has just compiled."""
    if functions.is_old_pmap(function):
        return False
    return caches.compiled_count(function) == 1 and len(list(caches.traced_for(function))) == 1


def _nearest(
    others: Iterable[Signature], new: Signature, arguments: dict[str, Any]
) -> Difference | None:
    found = [some for old in others if (some := differences(old, new, arguments))]
    return min(found, key=len)[0] if found else None


def _other_placement(lowerings: list[Signature], new: Signature) -> Difference | None:
    def likeness(one: Signature) -> int:
        given = ((array, new.arrays.get(path)) for path, array in one.arrays.items())
        return sum((a.placement == b.placement) + (a.layout == b.layout) for a, b in given if b)

    # One of them is this call's own.
    return _nearest(lowerings, max(lowerings, key=likeness), {})


def _other_devices(function: Any, new: Signature) -> Difference | None:
    """Nothing was lowered, so a program that JAX had already was compiled once more."""
    for devices in caches.compiled_for(functions.function_name(function)):
        places = list(map(signatures.describe_devices, devices))
        for path, array in new.arrays.items():
            if array.placement in places and (others := set(places) - {array.placement}):
                return Difference("placement", path, array._replace(placement=min(others)), array)
    return None
