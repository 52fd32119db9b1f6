"""The traced program behind a call. It comes from JAX's caches: no function is traced again."""

import gc
import itertools
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import jax

from nbprof._jax import functions, jaxprs
from nbprof._nans import primitives
from nbprof._nans.primitives import Unreplayable

_GONE = "JAX no longer has its traced program"
_MAX_KEPT = 64


class Program(NamedTuple):
    jaxpr: Any  # Closed, and with values in place of refs, whose last values end its outputs.
    inputs: list[Any]  # Its constants, then its arguments.
    names: list[str]  # Empty for a constant.
    refs: list[Any]  # Their buffers.


class Programs:
    def __init__(self) -> None:
        # A function that was compiled ahead of time does not keep its jaxpr.
        self._lowered: deque[Any] = deque(maxlen=_MAX_KEPT)

    def keep(self, jaxpr: Any) -> None:
        self._lowered.append(jaxpr)

    def of(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Program:
        if isinstance(function, jax.stages.Compiled):
            jaxpr, arguments = self._search(function), jax.tree.leaves((args, kwargs))
        elif functions.is_old_pmap(function):
            raise Unreplayable("this JAX keeps no traced program of a `pmap`")
        else:
            try:
                with jax.no_tracing(True):
                    jaxpr, arguments = jaxprs.traced_call(function, args, kwargs)
            except RuntimeError as error:
                raise Unreplayable(_GONE) from error
        if not all(map(_is_all_here, arguments)):
            raise Unreplayable("a part of its arguments is on other hosts")
        given = jaxpr.debug_info.arg_names or ()
        names = [name or f"args[{at}]" for at, name in enumerate(given)]
        if len(names) != len(arguments):
            names = [f"args[{at}]" for at in range(len(arguments))]
        jaxpr, closed_over = jaxprs.without_refs(jaxpr)
        inputs = [*jaxpr.consts, *arguments, *closed_over]
        refs = [jaxprs.buffer_of(x) for x in inputs if isinstance(x, jax.Ref)]
        names = [""] * len(jaxpr.consts) + names + [""] * len(closed_over)
        return Program(jaxpr, list(map(jaxprs.buffer_of, inputs)), names, refs)

    def _search(self, compiled: Any) -> Any:
        about, avals = jaxprs.compiled_from(compiled)
        for jaxpr in itertools.chain(list(self._lowered), _holding(about)):
            if jaxpr.debug_info is about and list(jaxpr.in_avals) == list(avals):
                if jaxpr not in self._lowered:
                    self.keep(jaxpr)
                return jaxpr
        raise Unreplayable(f"{_GONE}: keep the function that it was compiled from")


def _is_all_here(value: Any) -> bool:
    return (
        not isinstance(value, jax.Array) or value.is_fully_addressable or value.is_fully_replicated
    )


def _holding(about: Any) -> Iterator[Any]:
    """Yield the closed jaxprs with this debug info that are still in some cache."""
    inner = list(filter(functions.is_jaxpr, gc.get_referrers(about)))
    found = inner + list(filter(functions.is_jaxpr, gc.get_referrers(*inner)))
    yield from (jaxpr for jaxpr in found if hasattr(jaxpr, "consts"))


def donated(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """Return the arguments whose buffers a call may take."""
    if isinstance(function, jax.stages.Compiled):
        return jax.tree.leaves((args, kwargs)) if function.donate_argnums else []
    numbers, names = jaxprs.donated_parameters(function)
    if not numbers and not names:
        return []
    taken = [args[at] for at in numbers if -len(args) <= at < len(args)]
    return jax.tree.leaves([taken, [kwargs.get(name) for name in names]])


def constants(jaxpr: Any) -> Iterator[Any]:
    """Yield the arrays that a program closes over, at any depth."""
    yield from getattr(jaxpr, "consts", ())
    for equation in primitives.nested(jaxpr.eqns):
        yield from (atom.val for atom in equation.invars if jaxprs.is_literal(atom))
        for inner in jaxprs.all_jaxprs_among(equation.params):
            yield from getattr(inner, "consts", ())
