"""Says in words why a function compiled again, and how to stop it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nbprof._analysis.findings.compiled import Compiled
from nbprof._analysis.findings.wording import code, listed
from nbprof._model import Location

_PAD = "Pad it to one size, or to a few sizes, and mask the padding."
_CAUSES = {
    "shape": "The shape of {argument} changed: {values}.",
    "dtype": "The dtype of {argument} changed: {values}.",
    "weak-type": "The weak type of {argument} changed: {values}. An array that is made from a "
    "Python number is weakly typed.",
    "placement": "The placement of {argument} changed: {values}.",
    "structure": "The tree structure of {argument} changed: {values}.",
    "keywords": "Different arguments were passed by keyword: {values}.",
    "setting": "JAX's setting {argument} changed: {values}.",
    "unknown": "Its arguments look the same, so the cause is unknown.",
}
_FIXES = {
    "shape": _PAD,
    "dtype": "Convert it to one dtype before the call, with `jnp.asarray(x, dtype)`.",
    "weak-type": "Give it a dtype where it is first made, as in `jnp.asarray(0.0, jnp.float32)`.",
    "placement": "Place it before the first call as it will be later, with `jax.device_put`.",
    "structure": "Give it the same structure on every call, with zeros for what is missing.",
    "keywords": "Pass each argument the same way on every call.",
    "setting": "Keep the setting the same for all calls.",
    "unknown": "Look for a call of `jax.clear_caches()` or of the function's `clear_cache()`.",
}


class Recompile(NamedTuple):
    """As much of a `Compiled` as its explanation needs, for one that is in no trace."""

    name: str
    change: str
    argument: str
    before: str
    after: str
    eager: bool
    definition: Location | None
    author: str
    earlier: bool = False


Row = Compiled | Recompile


def explain(rows: Sequence[Row], *, library: str, by_value: bool) -> tuple[str, str]:
    """Return the cause and the fix for `rows`, compiles of one function with one kind of change.

    `library` is the one that made the call. `by_value` says that the line read an array's values.
    """
    argument = Counter(row.argument for row in rows).most_common(1)[0][0]
    rows = [row for row in rows if row.argument == argument]
    first = rows[0]
    values = listed(code(value) for row in rows for value in (row.before, row.after) if value)
    if first.change == "function" or (first.eager and first.change == "hash"):
        cause, fix = _new_function(first, library)
    elif first.eager and first.change == "value" and not first.after.startswith("("):
        cause = f"A Python value is part of this op's program, and it changed: {values}."
        fix = "Move the op into a jitted function, and pass the value as an argument."
        if library:
            cause += f" The op is in {library}."
            fix = "Move this call into a function that you jit once, outside any loop."
    elif first.eager and first.change in ("shape", "value"):
        cause, fix = _eager_sizes(values, library, by_value)
    elif first.change in ("value", "hash"):
        cause, fix = _static(first, values)
    else:
        named = code(argument) if argument and not first.eager else "an argument"
        cause = _CAUSES.get(first.change, _CAUSES["unknown"]).format(argument=named, values=values)
        fix = _FIXES.get(first.change, _FIXES["unknown"])
    if first.author:
        cause += f" The function is {first.author}'s."
        if first.change != "function":
            fix = f"Keep what this line gives {first.author} the same from call to call. {fix}"
    if first.earlier:
        cause += " The earlier compile was before this profile."
    return cause, fix


def _new_function(row: Row, library: str) -> tuple[str, str]:
    if library and row.definition is None:
        return (
            f"{library} makes a new function on each call, and JAX compiles each one anew.",
            "Move this call into a function that you jit once, outside any loop.",
        )
    if row.eager:
        return (
            f"{code(row.name)} runs outside `jit`, and is given a new function each time.",
            "Move it into a function that you jit once, and pass what changes as arguments.",
        )
    return (
        "It is a new function object each time, and JAX keeps programs by object.",
        "Define and jit it once, outside the loop, function or cell that runs again. Pass the "
        "values that it closes over as arguments.",
    )


def _eager_sizes(values: str, library: str, by_value: bool) -> tuple[str, str]:
    inside = f" The ops are in {library}." if library else ""
    if by_value:
        return (
            f"Sizes here depend on an array's values, and each size compiles: {values}.{inside}",
            "Keep the shape fixed: mask with `jnp.where`, or give `jnp.nonzero` and `jnp.unique` "
            "a `size=`. Or select with NumPy.",
        )
    return (
        f"Even outside `jit`, each op compiles for each new size: {values}.{inside}",
        "Keep sizes fixed. Collect results in a list and join them once, pad inputs to one "
        "size, or do this part with NumPy.",
    )


def _static(row: Row, values: str) -> tuple[str, str]:
    named = f"Its static argument {code(row.argument)}" if row.argument else "A static argument"
    in_tree = any(mark in row.argument for mark in ".[")
    if in_tree:
        named = f"The static value {code(row.argument)}"
    if row.change == "value":
        fix = (
            "Hold it in an array, as `jnp.asarray(value)`, and in no static field."
            if in_tree
            else "Pass it as an ordinary argument: an array, not named as static."
        )
        if row.after.isdigit():
            fix += " If it sets a shape, round it up to one of a few sizes."
        return f"{named} changed: {values}.", fix
    if row.after == "function":
        return (
            f"{named} is a new function object on each call.",
            "Define that function once, outside the loop.",
        )
    return (
        f"{named} is a new {code(row.after)} on each call, and is not equal to the last one.",
        "Make it once and reuse it, or give its class `__eq__` and `__hash__`, as a frozen "
        "dataclass has.",
    )
