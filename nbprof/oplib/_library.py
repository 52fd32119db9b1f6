"""A loaded library, and its ops as Python functions."""

import functools
import inspect
import keyword
import os
import threading
import warnings
from pathlib import Path
from typing import Any

import jax
import numpy as np

from nbprof._errors import DTypeError, LibraryError, OperatorError, OptionError, UnknownOptionError
from nbprof._options import choices, existing_file
from nbprof.nd._array import NDArray
from nbprof.nd._kernels import explain
from nbprof.nd._operands import operand
from nbprof.nd._ops import result
from nbprof.nd._reports import call_on
from nbprof.oplib import _binary
from nbprof.oplib._primitives import Attributes, OpRules
from nbprof.sym._symbol import Symbol, build

MAX_ARRAYS = 1024  # Of inputs, and of outputs.

# By content. Nothing is ever unloaded, since compiled programs point into it.
_loaded: dict[str, dict[str, "Operator"]] = {}
_lock = threading.Lock()


class Operator:
    """An op of a library. Call it with its inputs, and with its attributes by name."""

    def __init__(self, binary: _binary.Binary, op: _binary.Declaration) -> None:
        self._op, self._rules = op, OpRules(binary, op)
        self.__name__ = self.__qualname__ = op.name
        kinds = inspect.Parameter
        self.__signature__ = inspect.Signature(
            [kinds(f"input{number}", kinds.POSITIONAL_ONLY) for number in range(op.inputs)]
            + [
                kinds(key, kinds.KEYWORD_ONLY, default=kinds.empty if default is None else default)
                for key, default in op.attributes.items()
            ]
        )
        self._defaults = None if None in op.attributes.values() else self._attributes({})

    def __repr__(self) -> str:
        return f"<Operator {self.__name__}{self.__signature__}>"

    def __call__(self, /, *inputs: Any, name: str | None = None, **attributes: Any) -> Any:
        op = self._op
        if len(inputs) != op.inputs:
            raise DTypeError(
                f"{op.name} takes {op.inputs} inputs, not {len(inputs)}. "
                f"Call it as {op.name}{self.__signature__}."
            )
        texts = self._defaults
        if attributes or texts is None:
            texts = self._attributes(attributes)
        kinds = set(map(type, inputs))
        if Symbol in kinds:
            compute = functools.partial(self._run, texts)
            symbols = build(op.name, compute, inputs, name, op.outputs)
            return symbols[0] if op.outputs == 1 else tuple(symbols)
        if name is not None:
            raise UnknownOptionError(f"name is for nodes of a graph, and {op.name} got no symbol.")
        outputs = call_on(inputs, self._run, texts, *map(operand, inputs))
        if NDArray not in kinds:
            return outputs
        if op.outputs == 1:
            return result(outputs, inputs)
        return tuple([result(output, inputs) for output in outputs])

    def _run(self, attributes: Attributes, *values: Any) -> Any:
        try:
            outputs = self._rules.call(attributes, *values)
        except Exception as error:
            # JAX raises a ValueError or a RuntimeError, by whether the call took its fast path.
            if f"{self._op.name} failed: " in str(error):
                raise OperatorError(str(error).removeprefix("INTERNAL: ")) from None
            raise explain(error, self._op.name, values) from None
        return outputs[0] if self._op.outputs == 1 else tuple(outputs)

    def _attributes(self, given: dict[str, Any]) -> Attributes:
        op = self._op
        for key in given:
            if key not in op.attributes:
                known = choices(key, op.attributes) if op.attributes else "It takes none."
                raise UnknownOptionError(f"{op.name} has no attribute {key}. {known}")
        for key, default in op.attributes.items():
            if default is None and key not in given:
                raise UnknownOptionError(f"{op.name} needs its attribute {key}. Give it by name.")
        return tuple([self._text(key, given.get(key, text)) for key, text in op.attributes.items()])

    def _text(self, key: str, value: Any) -> str:
        is_array = isinstance(value, np.generic | np.ndarray | NDArray | jax.Array)
        if is_array and not value.shape and not isinstance(value, jax.core.Tracer):
            value = value.item()
        if not isinstance(value, str | int | float):
            raise DTypeError(
                f"Attribute {key} of {self._op.name} is a string or a plain number, not a "
                f"{type(value).__name__}. Pass arrays, and values that are traced, as inputs."
            )
        if "\0" in (text := str(value).lower() if isinstance(value, bool) else str(value)):
            raise OptionError(f"Attribute {key} of {self._op.name} cannot hold a NUL character.")
        return text


class _NoSuchOp(OperatorError, AttributeError):
    """A library has no op of this name."""


class Library:
    """What `oplib.load` returns. Its attributes are its ops."""

    def __init__(self, label: str, operators: dict[str, Operator]) -> None:
        self._label, self._operators = label, operators
        self._failed_build = ""  # The cell that was meant to replace it.

    def __getattr__(self, name: str) -> Operator:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._operators:
            raise _NoSuchOp(f"{self._label} has no op {name}. {choices(name, self._operators)}")
        if self._failed_build:
            warnings.warn(
                f"{self._failed_build} failed to build, so {name} is still that of {self._label}. "
                "Fix that cell, and run it again.",
                stacklevel=2,
            )
        return self._operators[name]

    def __dir__(self) -> list[str]:
        return list(self._operators)

    def __repr__(self) -> str:
        ops = ", ".join(f"{name}{op.__signature__}" for name, op in self._operators.items())
        return f"<Library {self._label}: {ops}>"


def load(path: str | os.PathLike[str]) -> Library:
    """Load an operator library. A file that has changed is loaded anew.

    Loading runs the library's code, so load only what you trust.
    """
    file = Path(existing_file(path))
    return load_as(file, os.fspath(file))


def load_as(path: Path, label: str) -> Library:
    content = _binary.read(path, label)
    with _lock:
        if (digest := _binary.digest_of(content)) not in _loaded:
            binary = _binary.open_copy(content, path, label)
            try:
                _loaded[digest] = _operators(binary)
            except ValueError as error:
                raise LibraryError(f"{label} cannot be used: {error}.") from None
    return Library(label, _loaded[digest])


def _operators(binary: _binary.Binary) -> dict[str, Operator]:
    operators = {}
    for op in binary.declarations():
        for name in (op.name, *op.attributes):
            if (
                not (name.isidentifier() and name.isascii())
                or keyword.iskeyword(name)
                or name[0] == "_"
            ):
                raise ValueError(f"Python cannot use {name!r} as a name, so choose another")
        if op.name in operators:
            raise ValueError(f"it declares {op.name} twice")
        if "name" in op.attributes:
            raise ValueError(f"{op.name} has an attribute called name, which is taken by symbols")
        if all(backward for _, backward in op.passes):
            raise ValueError(f"{op.name} has no forward pass")
        if not (op.inputs <= MAX_ARRAYS and 1 <= op.outputs <= MAX_ARRAYS) or op.inputs < 0:
            raise ValueError(
                f"{op.name} needs up to {MAX_ARRAYS} inputs and outputs, and one output"
            )
        operators[op.name] = Operator(binary, op)
    if not operators:
        raise ValueError('it declares no op, as in static auto f = nbprof::Op("f").forward(...)')
    return operators
