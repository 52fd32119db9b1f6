"""What an NDArray holds, and who else can see its buffer.

A base array holds a `jax.Array`. A view holds its base and a window, and no data. A write
donates the base's buffer only while the base owns it: once the `jax.Array` has been handed
out, the next write makes a new one.
"""

from typing import Any

import jax
import jax.extend.core
from jax.core import Tracer

from nbprof._errors import DisposedError
from nbprof.nd._checks import Shape
from nbprof.nd._kernels import Placement, explain, kernel, order_of
from nbprof.nd._operators import Operators
from nbprof.nd._regions import WHOLE, Region, locate
from nbprof.nd._window import Window

# JAX 0.7 has it only in `jax.core`.
_core: Any = jax.extend.core if hasattr(jax.extend.core, "get_opaque_trace_state") else jax.core
get_opaque_trace_state = _core.get_opaque_trace_state


class ArrayState(Operators):
    # With these defaults, the result of a plain op needs only its `_data` set.
    _data: Any = None  # None in a view, and after `dispose`.
    _order: str | None = "C"  # None in a view, after `dispose`, and until it has been read.
    _owned = True
    _base: "ArrayState | None" = None
    _window: Window | None = None
    _view_name = ""  # The op that made a view, under which its reads show in profiles.
    # The JAX trace that an array was created under. None for the result of an op.
    _origin: object = None
    # Of a base array, kept from one access to an element for the next.
    _whole: Window | None = None
    _number_writer: Any = None
    _is_placeholder = False  # JAX's tree functions put anything, even None, in place of the data.

    def _root(self) -> "ArrayState":
        """Return the array that holds this one's data."""
        root = self if self._base is None else self._base
        if root._data is None:
            what = "This array" if root is self else "The array that this is a view of"
            raise DisposedError(
                f"{what} was disposed, and its memory freed. Take a copy() before dispose()."
            )
        return root

    def _layout(self) -> str:
        root = self._root()
        if self._window is not None:
            return self._window.order
        if root._order is None:
            root._order = order_of(root._data)
        return root._order

    def _whole_window(self) -> Window:
        root = self._root()
        if self._window is not None:
            return self._window
        self._whole = Window.whole(root._data.shape, self._layout())
        return self._whole

    def _region(self) -> tuple[Region, Shape]:
        if self._window is None:
            return WHOLE, ()
        root = self._root()
        return locate(self._window, root._data.shape, root._layout())

    def _read(self) -> Any:
        """Return the values as a `jax.Array`, which the caller must not keep."""
        root = self._root()
        if self._window is None:
            return root._data
        placement = placed_like(root._data, self._window.order, len(self._window.shape))
        return root._gather(self._view_name, *self._region(), placement)

    def _gather(self, name: str, region: Region, starts: Shape, placement: Placement | None) -> Any:
        try:
            values = kernel(name, _read_region, (("region", region),), placement)(
                self._data, *starts
            )
        except Exception as error:
            raise explain(error, name, [self._data]) from None
        if isinstance(values, Tracer):
            self._owned = False  # The trace keeps the data.
        return values

    def _share(self) -> Any:
        """Return the values as a `jax.Array` that no write will ever touch."""
        self._owned = False
        return self._read()


def _read_region(base: Any, *starts: Any, region: Region) -> Any:
    return region.read(base, starts)


def placed_like(data: Any, order: str, ndim: int) -> Placement | None:
    """Return how to get a result in `order` beside `data`. Traced values have no layout."""
    if order == "C" or ndim < 2 or isinstance(data, Tracer) or not isinstance(data, jax.Array):
        return None
    return Placement(data.sharding, ndim)
