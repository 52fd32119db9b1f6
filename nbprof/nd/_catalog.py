"""The functions of `jax.numpy` that nd and sym offer, and their signatures.

Both are pinned here, so that the API stays the same when JAX's changes.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np

from nbprof._errors import DTypeError, OptionError
from nbprof.nd._checks import check_axes, check_dtype, check_shape, is_integer

Options = tuple[tuple[str, Any], ...]

UNARY = """
    abs absolute arccos arccosh arcsin arcsinh arctan arctanh cbrt ceil conj conjugate cos cosh
    deg2rad exp exp2 expm1 floor imag invert isfinite isinf isnan log log10 log1p log2 logical_not
    negative positive rad2deg real reciprocal rint sign signbit sin sinh sqrt square tan tanh trunc
""".split()  # noqa: SIM905
BINARY = """
    add arctan2 bitwise_and bitwise_or bitwise_xor copysign divide equal floor_divide fmax fmin
    fmod greater greater_equal hypot left_shift less less_equal logaddexp logical_and logical_or
    logical_xor maximum minimum mod multiply not_equal power remainder right_shift subtract
    true_divide
""".split()  # noqa: SIM905
_ELEMENTWISE = {
    " ".join(UNARY): "x, /",
    " ".join(BINARY): "x1, x2, /",
    "astype": "x, dtype, /",
    "clip": "a, a_min=None, a_max=None, *, min=None, max=None",
    "isclose": "a, b, rtol=1e-05, atol=1e-08, equal_nan=False",
    "nan_to_num": "x, *, nan=0.0, posinf=None, neginf=None",
    "round": "a, decimals=0",
    "where": "condition, x, y, /",
}
_OTHERS = {
    "sum prod mean nansum nanmean": "a, axis=None, dtype=None, *, keepdims=False",
    "std var": "a, axis=None, dtype=None, *, ddof=0, keepdims=False",
    "all any argmax argmin count_nonzero max median min nanmax nanmin": (
        "a, axis=None, *, keepdims=False"
    ),
    "cumsum cumprod": "a, axis=None, dtype=None",
    "sort argsort": "a, axis=-1",
    "allclose": "a, b, rtol=1e-05, atol=1e-08, equal_nan=False",
    "array_equal dot inner kron matmul outer vdot": "a, b, /",
    "tensordot": "a, b, axes=2",
    "einsum": "subscripts, /, *arrays",
    "trace diagonal": "a, offset=0, axis1=0, axis2=1",
    "diag tril triu": "a, /, k=0",
    "diff": "a, n=1, axis=-1",
    "concatenate stack": "arrays, /, axis=0",
    "hstack vstack": "arrays, /",
    "broadcast_to": "array, shape",
    "repeat": "a, repeats, axis=None",
    "roll": "a, shift, axis=None",
    "tile": "a, /, reps",
    "pad": "array, pad_width, mode='constant', *, constant_values=0",
    "take": "a, indices, axis=None",
    "take_along_axis": "arr, indices, axis=-1",
    # In nd these give views.
    "reshape": "a, /, shape, order='C'",
    "ravel": "a, order='C'",
    "transpose": "a, axes=None",
    "swapaxes": "a, axis1, axis2",
    "moveaxis": "a, source, destination",
    "squeeze flip": "a, /, axis=None",
    "expand_dims": "a, axis",
}
# The parameters that take arrays. The rest are options, for which a function is compiled anew.
_OPERANDS = {
    *("a", "a_max", "a_min", "arr", "array", "arrays", "b", "condition", "indices"),
    *("max", "min", "x", "x1", "x2", "y"),
}


class Function(NamedTuple):
    name: str
    bind: Callable[..., tuple[tuple[Any, ...], Options]]
    """Takes the arguments of a call, and returns its operands and its options."""
    compute: Callable[..., Any]
    """Takes JAX arrays by position and options by name."""
    elementwise: bool

    def split(self, args: Any, kwargs: Any) -> tuple[tuple[Any, ...], Options]:
        try:
            operands, options = self.bind(*args, **kwargs)
        except TypeError as error:
            usage = f"{self.name}{inspect.signature(self.bind)}"
            raise DTypeError(f"{error}. Call it as {usage}.") from None
        return operands, options and tuple([(key, _frozen(key, value)) for key, value in options])

    def dress(self, wrapper: Any, module: str) -> Any:
        """Give `wrapper` this function's name, signature and documentation."""
        wrapper.__name__ = wrapper.__qualname__ = self.name
        wrapper.__module__ = module
        wrapper.__doc__ = f"As `numpy.{self.name}`, computed by JAX and with JAX's dtypes."
        own = inspect.signature(wrapper).parameters.values()
        extras = [parameter for parameter in own if parameter.kind is parameter.KEYWORD_ONLY]
        parameters = [*inspect.signature(self.bind).parameters.values(), *extras]
        wrapper.__signature__ = inspect.Signature(
            [parameter.replace(annotation=parameter.empty) for parameter in parameters]
        )
        return wrapper


def _frozen(name: str, value: Any) -> Any:
    """Return an option as something hashable, which no later write can change."""
    if value is None or type(value) in (bool, int):
        return value
    if name == "dtype":
        return check_dtype(value)
    if isinstance(value, list | tuple | range):
        return tuple([_frozen(name, item) for item in value])
    if hasattr(value, "tolist"):
        return _frozen(name, value.tolist())
    if not isinstance(value, float | complex | str):
        raise DTypeError(f"{name} cannot be a {type(value).__name__}. Give a number or a tuple.")
    return value


def _binder(name: str, signature: str) -> Any:
    """Write a real function, which binds arguments 20 times as fast as `inspect` does."""
    names = [part.strip(" *").partition("=")[0] for part in signature.split(",")]
    names = [word for word in names if word.isidentifier()]
    operands = "".join(f"{'*' * (word == 'arrays')}{word}," for word in names if word in _OPERANDS)
    options = "".join(f"({word!r}, {word})," for word in names if word not in _OPERANDS)
    binder = eval(f"lambda {signature}: (({operands}), ({options}))")
    binder.__qualname__ = name
    return binder


def _clip(a: Any, a_min: Any, a_max: Any, low: Any = None, high: Any = None) -> Any:
    if (a_min is not None and low is not None) or (a_max is not None and high is not None):
        raise OptionError("clip got one bound under two names. Give min and max only.")
    return jnp.clip(a, low if a_min is None else a_min, high if a_max is None else a_max)


def _pad(array: Any, *, pad_width: Any, mode: str, constant_values: Any) -> Any:
    values = {"constant_values": constant_values} if mode == "constant" else {}
    return jnp.pad(array, pad_width, mode, **values)


def _power(x1: Any, x2: Any = None, *, exponent: int | None = None) -> Any:
    return jnp.power(x1, x2 if exponent is None else exponent)


def _floor_divide(x1: Any, x2: Any) -> Any:
    quotient = jnp.floor_divide(x1, x2)
    # XLA's integer division by zero gives -1, where NumPy's gives 0.
    return jnp.where(x2 == 0, 0, quotient) if is_integer(quotient.dtype) else quotient


def _joining(name: str) -> Callable[..., Any]:
    return lambda *arrays, **options: getattr(jnp, name)(arrays, **options)


def _repeat(a: Any, *, repeats: Any, axis: int | None) -> Any:
    check_shape(repeats)
    return jnp.repeat(a, np.array(repeats) if isinstance(repeats, tuple) else repeats, axis)


def _plain(name: str, /, *operands: Any, **options: Any) -> Any:
    if options.get("axis") is not None and name != "expand_dims":
        check_axes(options["axis"] if name != "roll" else (), jnp.ndim(operands[0]))
    return getattr(jnp, name)(*operands, **options)


_ADAPTED: dict[str, Callable[..., Any]] = {
    **{name: _joining(name) for name in ("concatenate", "stack", "hstack", "vstack")},
    "astype": lambda x, *, dtype: jnp.astype(x, dtype),
    "clip": _clip,
    "einsum": lambda *arrays, subscripts: jnp.einsum(subscripts, *arrays),
    "floor_divide": _floor_divide,
    "pad": _pad,
    "power": _power,
    "repeat": _repeat,
}
FUNCTIONS = {
    name: Function(
        name,
        _binder(name, signature),
        _ADAPTED.get(name) or functools.partial(_plain, name),
        elementwise=table is _ELEMENTWISE,
    )
    for table in (_ELEMENTWISE, _OTHERS)
    for names, signature in table.items()
    for name in names.split()
}
