"""Runs one primitive on host arrays, on one device and without side effects."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np

from nbprof._jax import jaxprs
from nbprof._nans import shortcuts
from nbprof._nans.values import is_key

CALLBACKS = ("pure_callback", "io_callback")
_PRINTS = ("debug_callback", "debug_print", "inspect_sharding")
# These move or mark values, and change none.
IDENTITIES = frozenset(
    """copy device_put layout_constraint mesh_cast name optimization_barrier preduced pvary
    reshard sharding_constraint stop_gradient""".split()  # noqa: SIM905
)


class Unreplayable(Exception):
    """A program cannot be run again. The message completes "because"."""


def compute(equation: Any, operands: list[Any]) -> list[Any]:
    primitive, parameters = equation.primitive, equation.params
    if (output := shortcuts.compute(primitive.name, operands, parameters)) is not None:
        return [output]
    unsharded = {name: None for name in ("sharding", "out_sharding") if name in parameters}
    with jaxprs.context_without_mesh(equation):
        out = jaxprs.bind(primitive, operands, parameters | unsharded)
    return on_host(out if primitive.multiple_results else [out])


def compiled(jaxpr: Any) -> Callable[[list[Any]], list[Any]]:
    """Return all of a closed `jaxpr` as one program."""
    run = jax.jit(functools.partial(jax.core.eval_jaxpr, jaxpr.jaxpr, jaxpr.consts))
    return lambda operands: on_host(run(*operands))


def on_host(arrays: Any) -> list[Any]:
    return [
        np.asarray(array) if hasattr(array, "__array__") and not is_key(array) else array
        for array in arrays
    ]


def nested(equations: Any) -> Iterator[Any]:
    """Yield `equations`, and all those inside them."""
    for equation in equations:
        yield equation
        for inner in jaxprs.all_jaxprs_among(equation.params):
            yield from nested(inner.eqns)


def has_side_effects(equations: Any) -> bool:
    return any(
        equation.primitive.name in CALLBACKS + _PRINTS or equation.params.get("has_side_effect")
        for equation in nested(equations)
    )


def needed(jaxpr: Any) -> list[tuple[Any, list[Any]]]:
    """Return the equations that the outputs need, each with the variables that it uses last."""
    live = {atom for atom in jaxpr.outvars if not jaxprs.is_literal(atom)}
    steps = []
    for equation in reversed(jaxpr.eqns):
        if not live.isdisjoint(equation.outvars):
            used = {atom for atom in equation.invars if not jaxprs.is_literal(atom)}
            steps.append((equation, list(used - live)))
            live |= used
    return steps[::-1]
