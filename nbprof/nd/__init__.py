"""Mutable arrays on JAX's devices, with NumPy's names and behaviour.

    x = nd.zeros((3, 4), order="F", device=nd.cpu(0))
    x[0] = 1.0
    x += nd.random.normal(0, 1, x.shape)

Every op shows in profiles under its own name, at the line that called it.
"""

from typing import TYPE_CHECKING, Any

from nbprof.nd import random
from nbprof.nd._array import NDArray
from nbprof.nd._creation import (
    arange,
    array,
    asarray,
    copy,
    empty,
    empty_like,
    eye,
    full,
    full_like,
    linspace,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from nbprof.nd._devices import cpu, gpu, tpu, wait_all
from nbprof.nd._files import load, save
from nbprof.nd._methods import WRAPPERS as _WRAPPERS

__all__ = [
    "NDArray", "arange", "array", "asarray", "copy", "cpu", "empty", "empty_like", "eye", "full",
    "full_like", "gpu", "linspace", "load", "ones", "ones_like", "random", "save", "tpu",
    "wait_all", "zeros", "zeros_like",
]  # fmt: skip
__all__ += sorted(_WRAPPERS)
globals().update(_WRAPPERS)

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...


def __dir__() -> list[str]:
    return list(__all__)
