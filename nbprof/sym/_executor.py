"""A graph that has been compiled for one device and one set of shapes."""

from collections.abc import Mapping
from typing import Any

import jax
import numpy as np
from jax.core import Tracer

from nbprof._errors import DTypeError, ShapeError, StateError
from nbprof.nd._array import OUTSIDE, NDArray, holding
from nbprof.nd._checks import check_cast, is_inexact
from nbprof.nd._creation import asarray, ones
from nbprof.nd._devices import check_device, label
from nbprof.nd._kernels import Placement, explain
from nbprof.nd._operands import operand
from nbprof.sym._graph import Graph


class Executor:
    """What `Symbol.bind` returns."""

    __module__ = "nbprof.sym"

    def __init__(self, graph: Graph, device: Any, shapes: Mapping[str, Any]) -> None:
        self._graph, self._device = graph, check_device(device)
        self._sharding = Placement.on(self._device).sharding
        declared = graph.declare(shapes)
        self._variables = dict(zip(graph.variables, map(self._placed, declared), strict=True))
        self._constants = [asarray(c, order="C", device=self._device).jax for c in graph.constants]
        self._inputs: list[Any] | None = None
        self._backward: Any = None
        self._functions: list[Any] = []
        count = len(declared)

        def forward(*arguments: Any) -> Any:
            return graph.evaluate(arguments[:count], arguments[count:])

        self._forward = self._compile(forward)
        self._output = self._placed(self._forward.out_info)

    def forward(self, /, **arrays: Any) -> NDArray:
        """Compute the graph. Inputs are copied to its device and converted, if they need to be."""
        if arrays.keys() != self._variables.keys():
            self._graph.check_names(arrays, "array")
        inputs = [self._input(name, arrays[name], like) for name, like in self._variables.items()]
        try:
            data = self._forward(*inputs, *self._constants)
        except Exception as error:
            raise explain(error, "forward", inputs) from None
        self._inputs = inputs
        return holding(data, origin=OUTSIDE)  # type: ignore[no-any-return]

    def backward(self, cotangent: Any = None) -> dict[str, NDArray]:
        """Return the gradient by each float variable, at the inputs of the last `forward`.

        `cotangent` has the shape of the output, and is all ones if it is left out.
        The first call compiles.
        """
        if self._inputs is None:
            raise StateError("backward needs the inputs of a forward pass. Call forward first.")
        if not is_inexact(self._output.dtype):
            raise DTypeError(f"The graph gives {self._output.dtype}, which has no gradient.")
        if cotangent is None:
            cotangent = ones(self._output.shape, self._output.dtype, device=self._device)
        cotangent = self._input("The cotangent", cotangent, self._output)
        if self._backward is None:
            self._backward = self._compile(self._backward_function(), self._output)
        try:
            gradients = self._backward(cotangent, *self._inputs, *self._constants)
        except Exception as error:
            raise explain(error, "backward", [cotangent, *self._inputs]) from None
        names = [name for name in self._variables if name in gradients]
        return {name: holding(gradients[name], origin=OUTSIDE) for name in names}

    def __repr__(self) -> str:
        shapes = ", ".join(f"{name}={like.shape}" for name, like in self._variables.items())
        return f"<Executor ({shapes}) -> {self._output.shape} on {label(self._device)}>"

    def _backward_function(self) -> Any:
        graph, count = self._graph, len(self._variables)

        def backward(cotangent: Any, *arguments: Any) -> Any:
            inputs = dict(zip(graph.variables, arguments[:count], strict=True))
            floats = {name: x for name, x in inputs.items() if is_inexact(x.dtype)}

            def evaluate(floats: dict[str, Any]) -> Any:
                return graph.evaluate(list((inputs | floats).values()), arguments[count:])

            # `forward` keeps only its inputs. This marks what runs again as recomputed.
            return jax.vjp(jax.checkpoint(evaluate, prevent_cse=False), floats)[1](cotangent)[0]

        return backward

    def _placed(self, like: Any) -> Any:
        return jax.ShapeDtypeStruct(like.shape, like.dtype, sharding=self._sharding)

    def _compile(self, function: Any, *first: Any) -> Any:
        self._functions.append(function)  # JAX keeps its traced program, which `check` reads.
        jitted = jax.jit(function, out_shardings=self._sharding)
        return jitted.lower(*first, *self._variables.values(), *self._constants).compile()

    def _input(self, name: str, given: Any, like: Any) -> Any:
        if type(given) is NDArray and given._order == "C":
            data = given._data
            if (
                not isinstance(data, Tracer)
                and data.shape == like.shape
                and data.dtype == like.dtype
                and data.sharding == self._sharding
            ):
                given._owned = False  # `backward` will need these values.
                return data
        value = given if isinstance(given, NDArray) else operand(given)
        if isinstance(value._root()._data if isinstance(value, NDArray) else value, Tracer):
            raise StateError(
                "A bound graph is compiled already, so it cannot run inside jit, grad or vmap. "
                "Use backward for its gradients."
            )
        if np.shape(value) != like.shape:
            raise ShapeError(
                f"{name} has the shape {np.shape(value)}, but the graph was bound for "
                f"{like.shape}. Bind it again for other shapes."
            )
        check_cast(name, jax.numpy.result_type(getattr(value, "dtype", value)), like.dtype)
        if isinstance(value, jax.Array):
            value = asarray(value)
        return asarray(value, like.dtype, order="C", device=self._device).jax
