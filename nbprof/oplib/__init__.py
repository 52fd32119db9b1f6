"""Custom operators, written in C++ against `<nbprof/op.h>` and loaded at run time.

    lib = oplib.load(oplib.build("gemm.cc"))
    lib.gemm(a, b)

An op takes JAX arrays, NDArrays and symbols, and works under jit, grad and vmap.
"""

from nbprof.oplib._build import build, include_dir
from nbprof.oplib._library import load

__all__ = ["build", "include_dir", "load"]
