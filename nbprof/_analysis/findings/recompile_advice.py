"""Says in words why a function compiled again, and how to stop it."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nbprof._analysis.findings.compile_rows import Compiled
from nbprof._analysis.findings.wording import code, listed
from nbprof._model import Location
from nbprof._model.compiles import FUNCTION, INTEGER, REAL, SEQUENCE, SIZES, Change

_PAD = "Pad it to one size, or to a few sizes, and mask the padding."
_JIT_THE_CALL = "Move this call into a function that you jit once, outside any loop."
_CAUSES = {
    "shape": "The shape of {argument} changed: {values}.",
    "dtype": "The dtype of {argument} changed: {values}.",
    "weak-type": "The weak type of {argument} changed: {values}. An array that is made from a "
    "Python number is weakly typed.",
    "placement": "The placement of {argument} changed: {values}.",
    "structure": "The tree structure of {argument} changed: {values}.",
    "keywords": "Different arguments were passed by keyword: {values}.",
    "setting": "JAX's setting {argument} changed: {values}.",
    "layout": "The layout of {argument} in memory changed: {values}.",
    "option": "It was jitted again with another {argument}.",
    "value-type": "The static value {argument} stayed equal, but its type changed: {values}.",
    "mutated": "Its static argument {argument} was changed in place, so its hash is another.",
    "evicted": "JAX no longer had the earlier program: its caches were cleared, or were full.",
    "unknown": "The cause is not known: nbprof found no difference from the earlier compile.",
}
_FIXES = {
    "shape": _PAD,
    "dtype": "Convert it to one dtype before the call, with `jnp.asarray(x, dtype)`.",
    "weak-type": "Give it a dtype where it is first made, as in `jnp.asarray(0.0, jnp.float32)`.",
    "placement": "Place it before the first call as it will be later, with `jax.device_put`.",
    "structure": "Give it the same structure on every call, with zeros for what is missing.",
    "keywords": "Pass each argument the same way on every call.",
    "setting": "Keep the setting the same for all calls.",
    "layout": "Give it one layout, with a `Format` in `jax.device_put` or in `out_shardings`.",
    "option": "Jit it once, with one set of options.",
    "value-type": "Convert it to one type before the call, as with `int()` or `float()`.",
    "mutated": "Pass the part that changes as an ordinary argument: an array.",
    "unknown": 'To have JAX say why, set `jax.config.update("jax_explain_cache_misses", True)` '
    "and run it again.",
    "evicted": "Look for a call of `jax.clear_caches()` or of the function's `clear_cache()`.",
}


class Recompile(NamedTuple):
    """As much of a `Compiled` as its explanation needs, for one that is in no trace."""

    name: str
    change: Change
    eager: bool
    definition: Location | None
    author: str
    earlier: bool = False


Row = Compiled | Recompile


def explain(rows: Sequence[Row], *, library: str, by_value: bool) -> tuple[str, str]:
    """Return the cause and the fix for `rows`, compiles of one function with one kind of change.

    `library` is the one that made the call. `by_value` says that the line read an array's values.
    """
    argument = Counter(row.change.argument for row in rows).most_common(1)[0][0]
    rows = [row for row in rows if row.change.argument == argument]
    first, change, kind = rows[0], rows[0].change, rows[0].change.kind
    values = listed(code(v) for row in rows for v in (row.change.before, row.change.after) if v)
    if kind == "function" or (first.eager and kind == "hash"):
        cause, fix = _new_function(first, library)
    elif first.eager and kind == "value" and change.after_type not in (SIZES, SEQUENCE):
        cause = f"A Python value is part of this op's program, and it changed: {values}."
        fix = "Move the op into a jitted function, and pass the value as an argument."
        if library:
            cause += f" The op is in {library}."
            fix = _JIT_THE_CALL
    elif first.eager and kind in ("shape", "value"):
        cause, fix = _eager_sizes(values, library, by_value)
    elif kind in ("value", "hash"):
        cause, fix = _static(change, values, library)
    else:
        is_named = argument and (kind == "setting" or not first.eager)
        named = code(argument) if is_named else "an argument"
        cause = _CAUSES.get(kind, _CAUSES["unknown"]).format(argument=named, values=values)
        fix = _FIXES.get(kind, _FIXES["unknown"])
    if first.author and first.author != change.maker:
        cause += f" The function is {first.author}'s."
        if kind not in ("function", "evicted", "unknown"):
            fix = f"Keep what this line gives {first.author} the same from call to call. {fix}"
    if first.earlier:
        cause += " The earlier compile was before this profile."
    return cause, fix


def _new_function(row: Row, library: str) -> tuple[str, str]:
    if library and row.definition is None:
        return (
            f"{library} makes a new function on each call, and JAX compiles each one anew.",
            _JIT_THE_CALL,
        )
    if row.eager and row.change.kind == "function" and not row.change.after:
        return (
            "JAX builds a new function each time that this runs outside `jit`, and compiles it.",
            _JIT_THE_CALL,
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


def _static(change: Change, values: str, library: str) -> tuple[str, str]:
    named = "A static argument"
    if change.argument:
        named = f"Its static argument {code(change.argument)}"
        named = f"The static value {code(change.argument)}" if change.nested else named
    if change.kind == "value":
        fix = (
            "Hold it in an array, as `jnp.asarray(value)`, and in no static field."
            if change.nested
            else "Pass it as an ordinary argument: an array, not named as static."
        )
        if change.after_type in (INTEGER, SIZES):
            fix += " If it sets a shape, round it up to one of a few sizes."
        elif change.after_type == FUNCTION:
            fix = "Use fewer functions, or choose among them inside with `jax.lax.switch`."
        is_real = change.before_type == change.after_type == REAL
        if is_real and math.isnan(change.before_number) and math.isnan(change.after_number):
            return f"{named} is NaN, which is not equal to the NaN of the last call.", fix
        return f"{named} changed: {values}.", fix
    if change.after_type != FUNCTION:
        return (
            f"{named} is a new {code(change.after)} on each call, and not equal to the last one.",
            "Make it once and reuse it, or give its class `__eq__` and `__hash__`, as a frozen "
            "dataclass has.",
        )
    cause = f"{named} is a new function object on each call."
    if not change.maker:
        return cause, "Define that function once, outside the loop."
    if change.maker != library:
        return (
            f"{cause} {change.maker} makes it.",
            f"Make the {change.maker} object that holds it once, and reuse it.",
        )
    return (
        f"{cause} {library} makes it, and then compiles for it.",
        f"Do the work in fewer calls, or look for an option of {library} that keeps its programs. "
        "With `jax_compilation_cache_dir` set, only tracing and lowering are repeated.",
    )
