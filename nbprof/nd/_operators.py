"""The operators and methods that arrays and symbols share."""

import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

ARITHMETIC = {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power",
    "floordiv": "floor_divide", "mod": "remainder", "matmul": "matmul", "and": "bitwise_and",
    "or": "bitwise_or", "xor": "bitwise_xor", "lshift": "left_shift", "rshift": "right_shift",
}  # fmt: skip
COMPARISONS = {
    "eq": "equal", "lt": "less", "gt": "greater",
    "ne": "not_equal", "le": "less_equal", "ge": "greater_equal",
}  # fmt: skip
_SIGNS = {"neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert"}
_METHODS = (
    *("all", "any", "argmax", "argmin", "argsort", "astype", "broadcast_to", "clip", "conj"),
    *("cumprod", "cumsum", "diagonal", "dot", "max", "mean", "min", "prod", "ravel", "repeat"),
    *("round", "squeeze", "std", "sum", "swapaxes", "take", "trace", "var"),
)


class Operators:
    """`install` gives a subclass its operators, from the functions of its module."""

    __slots__ = ()
    _functions: Mapping[str, Callable[..., Any]]

    def reshape(self, *shape: Any, **options: Any) -> Any:
        """As `numpy.ndarray.reshape`."""
        return self._functions["reshape"](self, *_packed(shape), **options)

    def transpose(self, *axes: Any, **options: Any) -> Any:
        """As `numpy.ndarray.transpose`."""
        return self._functions["transpose"](self, *_packed(axes), **options)

    @property
    def T(self) -> Any:
        """The transpose."""
        return self.transpose()

    @property
    def real(self) -> Any:
        """A copy of the real part."""
        return self._functions["real"](self)

    @property
    def imag(self) -> Any:
        """A copy of the imaginary part."""
        return self._functions["imag"](self)

    def __divmod__(self, other: Any) -> tuple[Self, Self]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Self, Self]:
        return self._functions["floor_divide"](other, self), self._functions["mod"](other, self)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def _binary(self, other: Any, /) -> Self: ...
        def _unary(self) -> Self: ...

        __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _binary
        __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = _binary
        __matmul__ = __and__ = __or__ = __xor__ = __lshift__ = __rshift__ = _binary
        __rpow__ = __rmatmul__ = __rand__ = __ror__ = __rxor__ = _binary
        __rlshift__ = __rrshift__ = __lt__ = __le__ = __gt__ = __ge__ = _binary
        __neg__ = __pos__ = __abs__ = __invert__ = _unary


def _packed(sizes: tuple[Any, ...]) -> tuple[Any, ...]:
    return (sizes,) if len(sizes) > 1 else sizes


def install(
    cls: type[Operators],
    functions: Mapping[str, Callable[..., Any]],
    operator: Callable[[str, bool], Callable[..., Any]],
) -> None:
    """`operator` makes a method from a function's name and whether the operands are swapped."""
    cls._functions = functions
    for short, name in (ARITHMETIC | COMPARISONS).items():
        setattr(cls, f"__{short}__", operator(name, False))
    for short, name in ARITHMETIC.items():
        setattr(cls, f"__r{short}__", operator(name, True))
    for short, name in _SIGNS.items():
        setattr(cls, f"__{short}__", functions[name])
    for name in _METHODS:
        if inspect.getattr_static(cls, name, None) is None:
            setattr(cls, name, functions[name])
