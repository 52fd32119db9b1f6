"""Symbolic graphs, with the functions and operators of `nd`.

    C = sym.dot(sym.var("A"), sym.var("B"), name="C")
    run = C.bind(nd.cpu(0), A=(2, 3), B=(3, 4))
    run.forward(A=a, B=b)

In profiles, each node's time shows under its name, at the line that built it.
"""

from typing import TYPE_CHECKING, Any

from nbprof.sym._executor import Executor
from nbprof.sym._symbol import WRAPPERS as _WRAPPERS
from nbprof.sym._symbol import Symbol, var

__all__ = ["Executor", "Symbol", "var"]
__all__ += sorted(_WRAPPERS)
globals().update(_WRAPPERS)

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...


def __dir__() -> list[str]:
    return list(__all__)
