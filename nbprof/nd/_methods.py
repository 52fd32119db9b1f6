"""Generates nd's functions from the pinned list, and gives NDArray its methods."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from nbprof._errors import DTypeError
from nbprof.nd import _creation, _indexing, _ops, _views, _writes
from nbprof.nd._array import NDArray
from nbprof.nd._catalog import BINARY, FUNCTIONS, UNARY, Function
from nbprof.nd._checks import check_dtype
from nbprof.nd._devices import check_device
from nbprof.nd._operators import ARITHMETIC, COMPARISONS, install

_PRODUCTS = ("dot", "inner", "kron", "matmul", "outer", "vdot")
_OPERATOR_UFUNCS = {*ARITHMETIC.values(), *COMPARISONS.values()}


def _wrapper(function: Function) -> Callable[..., Any]:
    if function.name in UNARY:
        return _ops.unary(function)
    if function.name in BINARY or function.name in _PRODUCTS:
        return _ops.binary(function)
    if function.name in ("clip", "where"):
        return _ops.ternary(function)
    return (_views.viewing if function.name in _views.VIEWING else _ops.with_options)(function)


WRAPPERS = {name: f.dress(_wrapper(f), "nbprof.nd") for name, f in FUNCTIONS.items()}


class _Methods:
    def assign(self: Any, value: Any) -> NDArray:
        """Overwrite this array with a number, a list or any array, and return it.

        The value is broadcast and converted. The dtype, the order and the device stay.
        """
        return _writes.assign(self, value)

    def fill(self: Any, value: Any) -> None:
        """As `numpy.ndarray.fill`."""
        _writes.assign(self, value, "fill")

    def sort(self: Any, axis: int = -1) -> None:
        """Sort in place."""
        _writes.update(self, FUNCTIONS["sort"], (), (("axis", axis),))

    def astype(self: Any, dtype: Any, *, order: str | None = None, copy: bool = True) -> NDArray:
        """Return a copy with another dtype."""
        if not copy and check_dtype(dtype) == self.dtype and order in (None, self.order):
            return self  # type: ignore[no-any-return]
        return _creation.copied("astype", self, dtype, order, None)

    def copy(self: Any, order: str = "C") -> NDArray:
        """Return a copy. As in NumPy, it is row-major unless "F" is asked for."""
        return _creation.copy(self, order)

    def copy_to(self: Any, device: Any) -> NDArray:
        """Return a copy on `device`, in the same order."""
        return _creation.copied("copy_to", self, None, None, check_device(device))

    def flatten(self: Any, order: str = "C") -> Any:
        """Return a copy with one dimension."""
        flat = self.ravel(order)
        return flat if flat.base is None else _creation.copied("flatten", flat, None, "C", None)

    def __copy__(self: Any) -> NDArray:
        return _creation.copy(self)

    def __deepcopy__(self: Any, memo: Any) -> NDArray:
        return _creation.copy(self)

    def __reduce__(self: Any) -> tuple[Any, ...]:
        return _creation.array, (np.asarray(self),)

    def __array_ufunc__(self: Any, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        # This is also how `numpy_array + x` arrives, which has to stay on the device.
        if method == "__call__" and not options and ufunc.__name__ in _OPERATOR_UFUNCS:
            return WRAPPERS[ufunc.__name__](*inputs)
        if method == "at" and isinstance(inputs[0], NDArray):
            raise _numpy_cannot_write(f"{ufunc.__name__}.at")
        return _on_host(getattr(ufunc, method), ufunc.__name__, inputs, options)

    def __array_function__(self: Any, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function in (np.shape, np.ndim, np.size) and len(args) == 1 and not options:
            return getattr(self, function.__name__)
        return _on_host(function, function.__name__, args, options)


def _on_host(function: Any, name: str, args: Any, options: Any) -> Any:
    """Run one of NumPy's own functions, which gives NumPy's arrays."""
    if any(map(_is_array, _leaves(options.get("out")))):
        raise _numpy_cannot_write(name)
    args, options = jax.tree.map(
        lambda x: np.asarray(x) if _is_array(x) else x, (args, options), is_leaf=_is_array
    )
    # NumPy would ask again, for ever, about arrays in a container that JAX does not know.
    return getattr(function, "_implementation", function)(*args, **options)


def _is_array(value: Any) -> bool:
    return isinstance(value, NDArray)


def _leaves(tree: Any) -> list[Any]:
    return jax.tree.leaves(tree, is_leaf=_is_array)


def _numpy_cannot_write(name: str) -> DTypeError:
    return DTypeError(f"numpy.{name} cannot write to an NDArray. Use assign on its result.")


def _attach() -> None:
    methods = {name: method for name, method in vars(_Methods).items() if callable(method)}
    methods |= {
        f"__i{short}__": _writes.in_place(FUNCTIONS[name]) for short, name in ARITHMETIC.items()
    }
    methods |= {"__getitem__": _indexing.getitem, "__setitem__": _indexing.setitem}
    for name, method in (methods | {"item": _indexing.item}).items():
        method.__qualname__ = f"NDArray.{name}"
        setattr(NDArray, name, method)
    install(NDArray, WRAPPERS, lambda name, swapped: _ops.binary(FUNCTIONS[name], swapped, True))


_attach()
