"""The NDArray: its attributes, and its ways out to Python, NumPy and JAX.

Its ops, indexing and writes are attached in `_methods`, since they all make NDArrays.
"""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

import jax
import numpy as np
from jax.core import Tracer

from nbprof._errors import DTypeError, Error, OptionError, ShapeError
from nbprof.nd._checks import DType, Shape, is_integer
from nbprof.nd._devices import label
from nbprof.nd._kernels import deleted_error
from nbprof.nd._state import ArrayState

OUTSIDE = object()
"""The origin of an array that JAX rebuilt, as it does the result of a jitted function."""


class NDArray(ArrayState):
    """A mutable array on a JAX device, which behaves like NumPy's.

    Make one with `nd.array`, `nd.zeros` and their kin.
    """

    __module__ = "nbprof.nd"
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise DTypeError("Make an NDArray with nd.array, nd.zeros or another function of nd.")

    @property
    def shape(self) -> Shape:
        data = self._root()._data
        return data.shape if self._window is None else self._window.shape

    @property
    def dtype(self) -> DType:
        return self._root()._data.dtype  # type: ignore[no-any-return]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def order(self) -> str:
        """The layout: "F" for column-major, else "C". With under two dimensions it is "C"."""
        return self._layout()

    @property
    def device(self) -> Any:
        return self._root()._data.device

    @property
    def base(self) -> Any:
        """The array that this is a view of, or None."""
        return self._base

    @property
    def at(self) -> Any:
        """JAX's `at`, so that functions written for JAX arrays run. It never writes."""
        return self._share().at

    def __jax_array__(self) -> Any:
        return self._share()

    def dispose(self) -> None:
        """Free the memory now. Any later use of this array, or of a view of it, is an error.

        A `jax.Array` that was taken from it stays valid. Disposing a view leaves its base alone.
        """
        data, self._data, self._base, self._order = self._data, None, None, None
        if self._owned and isinstance(data, jax.Array) and not isinstance(data, Tracer):
            data.delete()

    def block_until_ready(self) -> Self:
        """Wait until the values have been computed."""
        data = self._root()._data
        if not isinstance(data, Tracer):
            _alive(data).block_until_ready()
        return self

    def tolist(self) -> Any:
        return _alive(self._read()).tolist()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        # A NumPy view pins the buffer, so that JAX copies where it would have taken a donation.
        host: np.ndarray[Any, Any] = np.asarray(_alive(self._read()))
        if self.order == "F" and not host.flags.f_contiguous:
            host = np.asfortranarray(host)
        return np.array(host, dtype, copy=copy)

    def __dlpack__(self, **options: Any) -> Any:
        return _alive(self._share()).__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self._root()._data.__dlpack_device__()

    def __len__(self) -> int:
        if not self.shape:
            raise DTypeError("An array with no dimensions has no length. Use size or item().")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: Any) -> bool:
        found: Any = self == value
        return found is not False and bool(found.any())

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ShapeError(
                f"The truth of an array of {self.size} elements is ambiguous. Use any() or all()."
            )
        return bool(self.item())

    def __float__(self) -> float:
        return float(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __index__(self) -> int:
        if not is_integer(self.dtype):
            raise DTypeError(f"An array of {self.dtype} is not an index. Convert it with int().")
        return int(self._number())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._number(), digits)

    def _number(self) -> Any:
        if self.shape:
            raise DTypeError(
                f"An array of shape {self.shape} is not a number. Index it, or use item()."
            )
        return self.item()

    def __format__(self, spec: str) -> str:
        return format(self._number(), spec) if spec else str(self)

    def __str__(self) -> str:
        return self._stand_in() or str(np.asarray(self))

    def __repr__(self) -> str:
        if stand_in := self._stand_in():
            return stand_in
        values = np.array2string(np.asarray(self), separator=", ", prefix="NDArray(")
        abridged = not 0 < self.size <= np.get_printoptions()["threshold"]
        details = [f"shape={self.shape}"] * abridged + [f"dtype={self.dtype}"]
        details += ["order='F'"] * (self.order == "F") + [f"device={label(self.device)}"]
        return f"NDArray({values}, {', '.join(details)})"

    def _stand_in(self) -> str:
        """Return what to show for an array that has no values, since showing must not fail."""
        try:
            data = _alive(self._root()._data)
        except Error:
            return "NDArray(disposed)"
        concrete = isinstance(data, jax.Array) and not isinstance(data, Tracer)
        return "" if concrete else f"NDArray({self._read()!r})"

    if TYPE_CHECKING:

        def __getitem__(self, index: Any) -> Self: ...
        def __setitem__(self, index: Any, value: Any) -> None: ...
        def assign(self, value: Any) -> Self: ...
        def item(self, *index: Any) -> Any: ...
        def copy(self, order: str = "C") -> Self: ...
        def copy_to(self, device: Any) -> Self: ...

    @property
    def jax(self) -> Any:
        """The values as a `jax.Array`, which later writes and `dispose` leave alone."""
        return _alive(self._share())


def _alive(data: Any) -> Any:
    if not isinstance(data, Tracer) and hasattr(data, "is_deleted") and data.is_deleted():
        raise deleted_error()
    return data


def holding(data: Any, order: str | None = "C", *, owned: bool = True, origin: Any = None) -> Any:
    """Return an NDArray of `data`. An order of None is read from `data` when it is needed."""
    array = object.__new__(NDArray)
    array._data, array._order, array._owned, array._origin = data, order, owned, origin
    return array


def require_array(value: Any, what: str) -> NDArray:
    if not isinstance(value, NDArray):
        raise OptionError(f"{what} has to be an NDArray, not a {type(value).__name__}.")
    return value


def _unflatten(_: None, leaves: Any) -> Any:
    (leaf,) = leaves
    # `device_get` has asked for NumPy's array, and a Jacobian nests one tree in another.
    if isinstance(leaf, np.ndarray | NDArray):
        return leaf
    array = holding(leaf, None, owned=False, origin=OUTSIDE)
    array._is_placeholder = not isinstance(leaf, jax.Array)
    return array


def _flatten(array: NDArray) -> tuple[tuple[Any], None]:
    return (array._data if array._is_placeholder else array._share(),), None


jax.tree_util.register_pytree_node(NDArray, _flatten, _unflatten)
