"""What is noted of a program on its way to the compiler."""

import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from nbprof._jax import caches, functions
from nbprof._record.compiles import signatures
from nbprof._record.compiles.record import Repeated
from nbprof._record.compiles.signatures import Signature


class Lowered(NamedTuple):
    source: str
    signature: Signature
    jaxpr: Callable[[], Any]  # A weak reference, as is the next.
    target: Callable[[], object]  # The function, if it was lowered by `f.lower(...)`.
    operations: int
    repeated: list[Repeated]
    digest: int

    @classmethod
    def of(cls, jaxpr: Any, operations: int, repeated: list[Repeated], digest: int) -> Self:
        signature, target = signatures.of_jaxpr(jaxpr), None
        if call := caches.call_being_lowered():
            given, target = signatures.of_call(*call), functions.jitted(call[0])
            signature.statics, signature.options = given.statics, given.options
        source = functions.jaxpr_source(jaxpr)
        return cls(source, signature, weakly(jaxpr), weakly(target), operations, repeated, digest)


def weakly(target: object) -> Callable[[], object]:
    try:
        return weakref.ref(target)
    except TypeError:
        return no_target


def no_target() -> None:
    """Stand in for a weak reference to a function that is not known."""
